/*
 * Caches the node that an analysis has for a backtrace. Programs repeat themselves, and recognising
 * a whole backtrace is much faster than following it frame by frame. Any entry may be evicted.
 */
#ifndef TRACE_STACK_CACHE_H
#define TRACE_STACK_CACHE_H

#include "base/compiler.h"
#include "wire/event_extras.h"

#define STACK_CACHE_ID_BITS 16

/* What the node depends on besides the backtrace. */
struct stack_context {
	uint64_t subject; /* such as the class of an allocation */
	uint32_t root;
};

struct stack_cache_slot {
	uint64_t id, subject;
	uint32_t root, node;
};

/* For the events of one reader. All zero is empty. */
struct stack_cache {
	struct stack_cache_slot *by_id;      /* for backtraces that the decoder has recognised */
	struct stack_cache_table *by_frames; /* for the others */
};

/* For stack_cache_find. */
uint32_t *stack_cache_find_slowly(struct stack_cache *cache, struct stack_context context,
                                  const struct mlpd_event *event);

static inline struct stack_cache_slot *stack_cache_slot(const struct stack_cache *cache,
                                                        struct stack_context context, uint64_t id)
{
	/* Ids count up, so those of one context have neighbouring slots. */
	uint64_t first = (context.subject + context.root) * 0x9e3779b97f4a7c15U >>
	                 (64 - STACK_CACHE_ID_BITS);

	return &cache->by_id[(first + id) % (1U << STACK_CACHE_ID_BITS)];
}

/*
 * Returns the place for the node of the event's backtrace or sampled stack. It holds 0 unless a
 * node was stored for the same context and methods, and is valid until the next call. NULL if the
 * event has no frames, or if there is no room.
 */
static inline uint32_t *stack_cache_find(struct stack_cache *cache, struct stack_context context,
                                         const struct mlpd_event *event)
{
	uint64_t id = event_stack_id(event);

	if (id && cache->by_id) {
		struct stack_cache_slot *slot = stack_cache_slot(cache, context, id);

		if (slot->id == id && slot->subject == context.subject &&
		    slot->root == context.root)
			return &slot->node;
	}
	return stack_cache_find_slowly(cache, context, event);
}

/* Leaves the cache empty. */
void stack_cache_free(struct stack_cache *cache);

#endif
