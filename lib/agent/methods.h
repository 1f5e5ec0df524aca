/*
 * Methods go by small numbers, which take fewer bytes than pointers and are never reused. Each is
 * named when it gets its number.
 */
#ifndef AGENT_METHODS_H
#define AGENT_METHODS_H

#include "agent/agent.h"

/* Made-up methods. */
enum {
	METHOD_TRUNCATED = 1, /* the root of a stack that was cut */
	METHOD_UNKNOWN = 2,
	METHOD_TRANSITION = 3, /* between a native callee and its managed caller */
	METHOD_NO_STACK = 4    /* the one frame of time that was counted but not seen */
};

struct method_table {
	size_t mask;
	struct method_slot {
		MonoMethod *_Atomic method;
		_Atomic uint32_t id; /* 0 once the method is freed, and another may take the slot */
	} slots[];
};

extern struct method_table *_Atomic method_table;

/* Names the made-up methods. It needs no Mono, and nor does methods_new_id. */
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

/* 0 if it has no number yet. Safe in a signal handler. */
static inline uint32_t methods_find(const MonoMethod *method)
{
	struct method_slot *slot =
		methods_slot(atomic_load_explicit(&method_table, memory_order_acquire), method);

	uint32_t id = atomic_load_explicit(&slot->id, memory_order_acquire);

	/* A free slot may be in the middle of being filled for another. */
	return slot->method == method ? id : 0;
}

uint32_t methods_add(MonoMethod *method);

static inline uint32_t methods_id(MonoMethod *method)
{
	uint32_t id = methods_find(method);

	return id ? id : methods_add(method);
}

/* Adds code that no event has announced to the code map, and returns its method's number. */
uint32_t methods_add_code(MonoJitInfo *info);

/* Grows whenever code may have been freed, and its addresses can come to mean something else. */
extern _Atomic uint32_t methods_freed;

/* Whether the interpreter has run a method, whose frames only Mono can find. */
extern _Atomic bool methods_interpreted;

#endif
