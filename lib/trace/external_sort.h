/* Puts any number of records in order of track, time and arrival, in a fixed amount of memory. */
#ifndef TRACE_EXTERNAL_SORT_H
#define TRACE_EXTERNAL_SORT_H

#include "base/vec.h"
#include "mlpd.h"
#include "trace/calltree.h"

enum record_kind {
	RECORD_BEGIN,
	RECORD_END,
	RECORD_INSTANT,
	RECORD_SAMPLE,
	RECORD_VALUE
};

struct record {
	uint64_t time_ns;
	double value;
	uint32_t track;
	uint32_t label;
	uint32_t kind : 3;
	uint32_t node : CALLTREE_BITS; /* the stack of a sample or instant; 0 if it has none */
	uint32_t order;                /* for the sorter */
	uint64_t address, number;      /* of a native block, and of its event */
};

/* A sorted stretch of the temporary file, and the part of it that is in memory. */
struct sorted_run {
	const struct record *next, *end;
	struct record *window;
	uint64_t first, left; /* of the records that are not in memory yet */
};

/* All zero is empty. */
struct sorter {
	VEC(struct record) records;  /* the newest run; while merging, the windows of all */
	VEC(struct sorted_run) runs; /* while merging, a heap */
	size_t window_size;
	uint64_t spilled; /* records in the file */
	bool has_file;
	int fd;
};

int sorter_add(struct sorter *sorter, const struct record *record, struct mlpd_error *error);

/* Call once, between the last sorter_add and the first sorter_next. */
int sorter_finish(struct sorter *sorter, struct mlpd_error *error);

/* Returns 1 and the next record, 0 at the end, or -1. */
int sorter_next(struct sorter *sorter, struct record *record, struct mlpd_error *error);

void sorter_free(struct sorter *sorter);

#endif
