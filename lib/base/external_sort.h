/* An external merge sort, which orders any number of records in a fixed amount of memory. */
#ifndef BASE_EXTERNAL_SORT_H
#define BASE_EXTERNAL_SORT_H

#include "base/vec.h"
#include "mlpd.h"

/* The first member of every record. Records are ordered by group, then time, then arrival. */
struct sort_key {
	uint64_t time_ns;
	uint32_t group;
	uint32_t arrival; /* set by the sorter */
};

/* A sorted stretch of the temporary file, and the part of that stretch which is in memory. */
struct sorted_run {
	const char *next, *end;
	char *window;
	uint64_t offset, left; /* of the bytes that are not in memory yet */
};

/* All zero is empty. */
struct sorter {
	size_t record_size;
	VEC(char) records;           /* the newest run; while merging, the windows of all runs */
	VEC(struct sorted_run) runs; /* while merging, a binary heap */
	uint32_t run_length;         /* of the newest run, in records */
	size_t window_size;
	uint64_t file_size;
	bool has_file;
	int fd;
};

/* Adds the record that begins with `key`. All records of one sorter have the same size. */
int sorter_add(struct sorter *sorter, const struct sort_key *key, size_t record_size,
               struct mlpd_error *error);

/* Call once, between the last sorter_add and the first sorter_next. */
int sorter_finish(struct sorter *sorter, struct mlpd_error *error);

/* Copies the next record and returns 1. Returns 0 at the end, or -1. */
int sorter_next(struct sorter *sorter, void *record, struct mlpd_error *error);

/* Leaves the sorter empty. */
void sorter_free(struct sorter *sorter);

#endif
