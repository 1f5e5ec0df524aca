/*
 * The numbered files of a long recording. No file is ever replaced, and only files that this
 * recording has written are removed.
 */
#ifndef RECORD_SERIES_H
#define RECORD_SERIES_H

#include "record/file.h"

struct series_file {
	char *path;
	struct stat status; /* when it was closed */
	uint64_t closed_ns;
};

struct record_series {
	struct cli *cli;
	struct extent keep;
	struct out pattern;
	size_t folder_length; /* of the pattern's start, which has no placeholders */
	pid_t pid;
	uint64_t number;                /* of the latest file */
	int fd;                         /* of the file that is being written, or -1 */
	struct out path;                /* of that file, or of the latest attempt */
	VEC(struct series_file) closed; /* oldest first, without those that were removed */
	uint64_t closed_bytes, removed;
};

/* `pid` is the recorded process. Running out of memory ends the program. */
void record_series_open(struct record_series *series, const struct record_file *file, pid_t pid);

/* Creates the next file, and returns its descriptor or -1. */
int record_series_create(struct record_series *series, struct mlpd_error *error);

/* The size of the open file. */
uint64_t record_series_size(const struct record_series *series);

/* Closes the open file, and removes it if it is empty. */
int record_series_close(struct record_series *series, struct mlpd_error *error);

/* Closes the open file after a failure, and keeps only its first bytes. */
void record_series_abandon(struct record_series *series, uint64_t good_bytes);

/* Removes the files that --keep does not keep. The newest file always stays. */
void record_series_prune(struct record_series *series, uint64_t now_ns);

/* Appends a shell's pattern for the files. */
void record_series_glob(const struct record_series *series, struct out *glob);

void record_series_free(struct record_series *series);

#endif
