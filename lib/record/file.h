/*
 * The output file of mlpd-record. Unlike another tool's output the trace grows in place, so an
 * existing file is kept as .old. Nothing is touched until there is something to write, and the file
 * is locked until the trace is complete.
 */
#ifndef RECORD_FILE_H
#define RECORD_FILE_H

#include <sys/stat.h>

#include "record/plan.h"

struct record_file {
	struct cli *cli;
	const struct record_plan *plan;
	const char *name; /* for messages */
	char *path;       /* of a regular file, with links resolved, or NULL; the caller frees it */
	bool is_stdout;
	int fd;            /* -1 until a regular file is made */
	int spool;         /* the trace before conversion, or -1 */
	struct stat found; /* the file that was at the path at first; zeroed if none */
};

#define RECORD_LONGEST_SUFFIX ".mlpd.gz"

/* Points to the path's extension if that is a trace's extension, or else to the path's end. */
const char *record_file_suffix(const char *path);

/* Whether two statuses are those of one file, with no write between them. */
bool record_file_is_unchanged(const struct stat *now, const struct stat *before);

/* Makes sure that the trace can be written. A failure ends the program. */
void record_file_open(struct record_file *file, struct cli *cli, const struct record_plan *plan);

/* Returns the descriptor that the agent's trace goes to, or -1. */
int record_file_begin(struct record_file *file, struct mlpd_error *error);

/* Brings a converted file up to date; a stream can be written only once, by record_file_close. */
int record_file_update(struct record_file *file, struct mlpd_error *error);

int record_file_close(struct record_file *file, struct mlpd_error *error);

#endif
