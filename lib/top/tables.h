/* The figures that mlpd-top shows for one window, sorted. Every text is printable. */
#ifndef TOP_TABLES_H
#define TOP_TABLES_H

#include "top/recent.h"
#include "trace/labels.h"

/* What the user has chosen. */
struct top_choice {
	bool by_total;
	uint64_t thread; /* the key of the only thread whose methods count, or 0 */
	char *callee;    /* the method whose callers are listed in place of all methods, or NULL */
};

struct top_method {
	const char *name;
	uint64_t self, total; /* samples; for a caller, `total` is those in which it calls */
	uint64_t last_sample; /* the number of the latest sample in `total` */
};

struct top_thread {
	const char *name;
	uint64_t key;
	uint64_t samples, ns; /* while it ran */
};

struct top_durations {
	const char *name;
	uint64_t count, total_ns, max_ns;
};

/* All zero is empty. */
struct top_tables {
	bool has_process;
	bool knows_cpu;              /* the samples stand for a known time */
	bool has_pauses, has_throws; /* the trace has had any, so it records them */
	uint32_t pid;
	uint64_t age_ns, window_ns;
	uint64_t heap_bytes; /* 0 if unknown */
	uint64_t samples, cpu_ns, throws;
	uint64_t chosen_samples; /* of the chosen thread, or else of all */
	struct top_durations pauses;
	TABLE(struct top_method) methods;
	TABLE(struct top_thread) threads;
	TABLE(struct top_durations) spans;
	struct labels labels;
	VEC(uint32_t) stack; /* of the current sample, root first */
};

/* Replaces the figures. They do not depend on `recent` afterwards. */
int top_tables_fill(struct top_tables *tables, struct recent *recent,
                    const struct top_choice *choice, struct mlpd_error *error);

void top_tables_free(struct top_tables *tables);

#endif
