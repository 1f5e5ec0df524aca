/*
 * Where mlpd-record's trace goes. Unlike another tool's output it grows in place, so the file that
 * was there is kept as .old. Nothing is touched until there is something to write.
 */
#ifndef BIN_RECORD_FILE_H
#define BIN_RECORD_FILE_H

#include "bin/record_plan.h"

struct record_file {
	struct cli *cli;
	const struct record_plan *plan;
	const char *name; /* for messages */
	char *path;       /* of a regular file, behind links; NULL for a stream */
	bool is_stdout;
	int fd;    /* -1 until a regular file is made */
	int spool; /* the trace before conversion, or -1 */
};

/* Makes sure that the trace can be written. A failure ends the program. */
void record_file_open(struct record_file *file, struct cli *cli, const struct record_plan *plan);

/* The descriptor that the agent's trace goes to, or -1. */
int record_file_begin(struct record_file *file, struct mlpd_error *error);

/* Brings a converted file up to date; a stream can be written only once, by record_file_close. */
int record_file_update(struct record_file *file, struct mlpd_error *error);

int record_file_close(struct record_file *file, struct mlpd_error *error);

void record_file_free(struct record_file *file);

#endif
