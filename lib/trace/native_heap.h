/*
 * Classifies one process's native blocks as leaked, live at the peak or temporary. Any thread may
 * free a block, and a file is not in time order, so the events are sorted first. Memory use is
 * proportional to the number of blocks that are live at one time.
 */
#ifndef TRACE_NATIVE_HEAP_H
#define TRACE_NATIVE_HEAP_H

#include "base/external_sort.h"
#include "trace/process.h"

enum block_category {
	CATEGORY_ANY,
	CATEGORY_LEAKED,    /* never freed */
	CATEGORY_PEAK,      /* live at the first maximum, or at the time that a filter annotated */
	CATEGORY_TEMPORARY, /* freed before its thread's next allocation */
	CATEGORY_COUNT
};

struct native_heap_site {
	struct allocated categories[CATEGORY_COUNT];
	uint64_t peaks_seen; /* private: the number of peaks at the site's last change */
};

/* All zero is empty. The hooks are called by native_heap_finish, in time order. */
struct native_heap {
	VEC(struct native_heap_site) sites; /* the result */
	uint64_t peak_ns;                   /* also a result */
	void *context;
	void (*on_level)(void *context, uint64_t time_ns, uint64_t bytes);
	void (*on_free)(void *context, uint64_t event, uint32_t site); /* events count from 0 */
	uint64_t events;
	struct sorter sorter;
	struct map threads; /* 1 + an index for each id */
};

/* False, with the reason, if the trace was converted to a version that cannot hold frees. */
bool native_heap_has_frees(const struct process *process, struct mlpd_error *error);

/* Adds a KIND_FREE, or a KIND_MALLOC with a small number that identifies its site. */
int native_heap_add(struct native_heap *heap, const struct mlpd_event *event, uint32_t site,
                    struct mlpd_error *error);

/* Call once, after the process's last event. */
int native_heap_finish(struct native_heap *heap, const struct process *process,
                       struct mlpd_error *error);

/* Leaves the heap empty and ready for reuse. */
void native_heap_free(struct native_heap *heap);

#endif
