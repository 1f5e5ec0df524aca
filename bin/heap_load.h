/* Reads the traces of mlpd-heap, and prints the messages about their snapshots. */
#ifndef BIN_HEAP_LOAD_H
#define BIN_HEAP_LOAD_H

#include "cli/input.h"
#include "heap/query.h"

/* How much of a snapshot to load. Each level includes the levels before it. */
enum heap_need {
	NEED_HISTOGRAM,
	NEED_GRAPH,
	NEED_DOMINATORS
};

/* A failure in any of these calls ends the program, and so does a trace without snapshots. */
void heap_load_analysis(struct heap_analysis *analysis, struct input *input);

/* `number` is as for snapshots_pick. */
void heap_load_pick(struct loaded_snapshot *loaded, struct heap_analysis *analysis,
                    struct input *input, size_t number);

void heap_load_snapshot(struct loaded_snapshot *loaded, struct input *input, enum heap_need need);

#endif
