/*
 * Finds the class of each exception. A throw gives only an address, so its class is that of the
 * object that was last annotated, allocated or moved there. Memory does not grow with the number of
 * events.
 */
#ifndef TRACE_THROWN_CLASSES_H
#define TRACE_THROWN_CLASSES_H

#include "base/external_sort.h"
#include "trace/process.h"

#define THROWN_CLASS_KINDS (KIND_BIT(MLPD_ALLOC) | KIND_BIT(MLPD_GC_MOVES) | KIND_BIT(MLPD_SYMBOL))

/* The client's data about a throw, which the callback gets back. */
struct throw_context {
	uint64_t time_ns;
	uint32_t track, label, node;
};

/* `klass` has the id 0 if the class is unknown. Look up its name as of `named_ns`. */
typedef void thrown_callback(void *client, const struct throw_context *context,
                             struct class_id klass, uint64_t named_ns);

/* All zero is empty. */
struct thrown_classes {
	uint64_t *addresses;  /* a Bloom filter of all addresses that were thrown */
	struct sorter sorter; /* the process's throws, and the allocations and moves to them */
	uint64_t kinds;       /* the kinds of event that tell the classes; 0 if none does */
	bool has_moves;
};

/* Call for each throw of a first pass. False when memory runs out. */
bool thrown_classes_preview(struct thrown_classes *thrown, const struct mlpd_event *event);

/* Call as a process begins in a later pass. Skip the calls below if `kinds` is 0. */
void thrown_classes_begin(struct thrown_classes *thrown, const struct process *process);

/* Call for each event of the `kinds`. */
int thrown_classes_add_objects(struct thrown_classes *thrown, const struct mlpd_event *event,
                               struct mlpd_error *error);

int thrown_classes_add_throw(struct thrown_classes *thrown, const struct mlpd_event *event,
                             struct throw_context context, struct mlpd_error *error);

/* After the last event of a process: calls back for each of its throws, in no useful order. */
int thrown_classes_finish(struct thrown_classes *thrown, thrown_callback *callback, void *client,
                          struct mlpd_error *error);

void thrown_classes_free(struct thrown_classes *thrown);

#endif
