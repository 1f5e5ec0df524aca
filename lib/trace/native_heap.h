/*
 * What became of one process's native blocks. Any thread may free one, and a file is not in time
 * order, so the events are sorted first. Memory follows the blocks that are live at one time.
 */
#ifndef TRACE_NATIVE_HEAP_H
#define TRACE_NATIVE_HEAP_H

#include "trace/external_sort.h"
#include "trace/process.h"

enum fate {
	FATE_ANY,
	FATE_LEAKED,    /* never freed */
	FATE_PEAK,      /* live when the most bytes first were, or at the time of a filter's mark */
	FATE_TEMPORARY, /* freed before its thread's next allocation */
	FATE_COUNT
};

struct ledger_site {
	struct allocated fates[FATE_COUNT];
	uint64_t peaks_seen; /* for the ledger */
};

/* All zero is empty. The hooks are called by ledger_settle, in time order. */
struct ledger {
	VEC(struct ledger_site) sites; /* the result */
	uint64_t peak_ns;              /* likewise */
	void *context;
	void (*on_level)(void *context, uint64_t time_ns, uint64_t bytes);
	void (*on_free)(void *context, uint64_t event, uint32_t site); /* events count from 0 */
	uint64_t events;
	struct sorter sorter;
	struct map threads; /* 1 + an index for each id */
};

/* False, with the reason, if the trace was converted to a version that has no place for them. */
bool ledger_has_frees(const struct names *names, struct mlpd_error *error);

/* Takes a KIND_MALLOC, with a small number for where it was made, or a KIND_FREE. */
int ledger_add(struct ledger *ledger, const struct mlpd_event *event, uint32_t site,
               struct mlpd_error *error);

/* Call once, after the process's last event. */
int ledger_settle(struct ledger *ledger, const struct names *names, struct mlpd_error *error);

/* Leaves it empty. */
void ledger_free(struct ledger *ledger);

#endif
