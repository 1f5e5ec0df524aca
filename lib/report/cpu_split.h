/* Decides whose time a sample is: the program's, the class library's or the runtime's. */
#ifndef REPORT_CPU_SPLIT_H
#define REPORT_CPU_SPLIT_H

#include "report/section.h"

/* The kinds of event that cpu_split_preview learns from. */
#define CPU_SPLIT_KINDS (KIND_BIT(MLPD_HEADER) | KIND_BIT(MLPD_SYMBOL) | KIND_BIT(MLPD_GC_PHASE))

enum cpu_use {
	CPU_OWN,
	CPU_LIBRARY,
	CPU_COMPILING,
	CPU_COLLECTING,
	CPU_NATIVE,
	CPU_WAITING, /* in a trace of wall time */
	CPU_UNSEEN,  /* the agent knew that the thread ran, but not where */
	CPU_USES
};

/* A time in which a thread ran the JIT compiler or the collector. */
struct runtime_span {
	size_t process;
	enum cpu_use use;
	uint64_t thread, from_ns, to_ns;
};

/* All zero is empty. */
struct cpu_split {
	VEC(struct runtime_span) spans;
	bool is_sorted;
	struct gc_cycles cycles;
	size_t previewed, begun; /* the numbers of processes */
};

/* Call in the first pass. False when memory runs out. */
bool cpu_split_preview(struct cpu_split *split, const struct mlpd_event *event);

/* Call at the start of each process. Returns whether the process says when the JIT compiler ran. */
bool cpu_split_begin(struct cpu_split *split);

/* `hit` is the label of the sample's address. */
enum cpu_use cpu_split_use(const struct cpu_split *split, struct report *report,
                           const struct mlpd_event *sample, uint32_t hit);

void cpu_split_free(struct cpu_split *split);

#endif
