/* Plans which native allocations and frees to keep, and applies the plan. */
#include "filter/native.h"

#include <stdlib.h>

#include "base/error.h"
#include "trace/native_events.h"
#include "wire/kinds.h"

#define EVENTS_PER_BYTE 4

enum {
	KEPT_ALLOC = 1, /* the event is a selected allocation */
	KEPT_FREE = 2   /* the event frees a selected block */
};

static void set_plan_bits(struct native_filter *blocks, uint64_t event, unsigned bits)
{
	blocks->plan.items[event / EVENTS_PER_BYTE] |=
		(uint8_t)(bits << event % EVENTS_PER_BYTE * 2);
}

static unsigned plan_bits(const struct native_filter *blocks, uint64_t event)
{
	return event / EVENTS_PER_BYTE < blocks->plan.count
	               ? (unsigned)blocks->plan.items[event / EVENTS_PER_BYTE] >>
	                         event % EVENTS_PER_BYTE * 2
	               : 0;
}

int native_filter_plan(struct native_filter *blocks, struct filter_state *state,
                       const struct mlpd_event *e, struct mlpd_error *error)
{
	uint64_t event = blocks->native_heap.events;
	bool is_kept = e->kind == KIND_MALLOC && filter_state_keeps_event(state, 0, e);

	if (event % EVENTS_PER_BYTE == 0 && !vec_push(&blocks->plan, 0))
		return error_memory(error);
	set_plan_bits(blocks, event, is_kept ? KEPT_ALLOC : 0);
	return native_heap_add(&blocks->native_heap, e, is_kept, error);
}

static void on_free(void *context, uint64_t event, uint32_t is_kept)
{
	set_plan_bits(context, event, is_kept ? KEPT_FREE : 0);
}

int native_filter_finish(struct native_filter *blocks, const struct filter_state *state,
                         struct mlpd_error *error)
{
	struct native_heap *native_heap = &blocks->native_heap;

	native_heap->context = blocks;
	native_heap->on_free = on_free;

	int result = native_heap_finish(native_heap, state->process, error);
	blocks->peak_ns = native_heap->peak_ns;
	native_heap_free(native_heap);
	return result;
}

void native_filter_rewind(struct native_filter *blocks)
{
	blocks->events = 0;
	map_free(&blocks->shown);
}

static void keep_free(struct filter_state *state, const struct mlpd_event *like, uint64_t block)
{
	filter_state_keep(state, &(struct mlpd_event){.kind = KIND_FREE,
	                                              .time_ns = like->time_ns,
	                                              .thread = like->thread,
	                                              .finalize = {block}});
}

void native_filter_on_event(struct native_filter *blocks, struct filter_state *state,
                            const struct mlpd_event *e)
{
	unsigned plan = plan_bits(blocks, blocks->events++);
	bool allocates = e->kind == KIND_MALLOC;

	if (plan & KEPT_ALLOC) {
		state->failed |= !map_set(&blocks->shown, e->thread, 1);
		filter_state_select(state, e);
		return;
	}
	if (plan & KEPT_FREE)
		keep_free(state, e, allocates ? e->alloc.object : e->finalize.object);
	if ((allocates || e->finalize.object == NATIVE_UNSEEN) &&
	    map_get(&blocks->shown, e->thread)) {
		map_remove(&blocks->shown, e->thread);
		if (kind_exists(&state->process->dialect, MLPD_FINALIZE_END))
			keep_free(state, e, NATIVE_UNSEEN);
	}
}

void native_filter_free(struct native_filter *blocks)
{
	native_heap_free(&blocks->native_heap);
	free(blocks->plan.items);
	map_free(&blocks->shown);
}
