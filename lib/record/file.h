/*
 * Where mlpd-record's trace goes. Unlike another tool's output it grows in place, so the file that
 * was there is kept as .old. Nothing is touched until there is something to write,
 * and the file is locked until it is whole.
 */
#ifndef RECORD_FILE_H
#define RECORD_FILE_H

#include <sys/stat.h>

#include "record/plan.h"

struct record_file {
	struct cli *cli;
	const struct record_plan *plan;
	const char *name; /* for messages */
	char *path;       /* of a regular file, behind links; NULL for a stream */
	bool is_stdout;
	int fd;            /* -1 until a regular file is made */
	int spool;         /* the trace before conversion, or -1 */
	struct stat found; /* what was at the path at first; all zero if nothing was */
	char *asked_path;  /* if another recording has taken that, and `path` is beside it */
};

/* The name's own extension, if it is one of a trace; else its end. */
const char *record_file_suffix(const char *name);

/* Makes sure that the trace can be written. A failure ends the program. */
void record_file_open(struct record_file *file, struct cli *cli, const struct record_plan *plan);

/* The descriptor that the agent's trace goes to, or -1. */
int record_file_begin(struct record_file *file, struct mlpd_error *error);

/* Brings a converted file up to date; a stream can be written only once, by record_file_close. */
int record_file_update(struct record_file *file, struct mlpd_error *error);

int record_file_close(struct record_file *file, struct mlpd_error *error);

void record_file_free(struct record_file *file);

#endif
