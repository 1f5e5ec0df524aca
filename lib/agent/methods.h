/*
 * Gives each method a small id, which takes fewer bytes than a pointer and is never reused. A
 * method's name is written when the method gets its id.
 */
#ifndef AGENT_METHODS_H
#define AGENT_METHODS_H

#include "agent/agent.h"

/* The ids of synthetic methods. */
enum {
	METHOD_TRUNCATED = 1, /* the root of a truncated stack */
	METHOD_UNKNOWN = 2,
	METHOD_TRANSITION = 3, /* between a native callee and its managed caller */
	METHOD_NO_STACK = 4,   /* the only frame of a sample whose stack was not captured */
	METHOD_BLOCKED = 5,    /* the root of a sample of a thread that was not running */
	METHOD_READY = 6       /* likewise, if the thread waited only for a core */
};

struct method_table {
	size_t mask;
	struct method_slot {
		MonoMethod *_Atomic method;
		_Atomic uint32_t id; /* 0 once the method is freed; the slot can then be reused */
	} slots[];
};

extern struct method_table *_Atomic method_table;

/* Writes the names of the synthetic methods. Neither this nor methods_new_id needs Mono. */
void methods_begin(void);
uint32_t methods_new_id(void);

/* False when memory runs out. */
bool methods_install(void);

static inline size_t methods_hash(const MonoMethod *method)
{
	return (size_t)((uintptr_t)method * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

static inline struct method_slot *methods_slot(struct method_table *table, const MonoMethod *method)
{
	for (size_t i = methods_hash(method);; i++) {
		struct method_slot *slot = &table->slots[i & table->mask];
		const MonoMethod *found = atomic_load_explicit(&slot->method, memory_order_acquire);

		if (found == method || !found)
			return slot;
	}
}

/* 0 if the method has no id yet. Safe in a signal handler. */
static inline uint32_t methods_find(const MonoMethod *method)
{
	struct method_slot *slot =
		methods_slot(atomic_load_explicit(&method_table, memory_order_acquire), method);

	uint32_t id = atomic_load_explicit(&slot->id, memory_order_acquire);

	/* Another thread may be filling a free slot for a different method. */
	return slot->method == method ? id : 0;
}

uint32_t methods_add(MonoMethod *method);

static inline uint32_t methods_id(MonoMethod *method)
{
	uint32_t id = methods_find(method);

	return id ? id : methods_add(method);
}

/* Adds code that no JIT event has announced to the code map, and returns its method's id. */
uint32_t methods_add_code(MonoJitInfo *info);

/* Incremented whenever code may have been freed, after which its addresses can be reused. */
extern _Atomic uint32_t methods_freed;

/* Whether the interpreter has run a method. Only Mono can find interpreted frames. */
extern _Atomic bool methods_interpreted;

#endif
