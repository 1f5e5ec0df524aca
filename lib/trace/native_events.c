/* Translates between the stored form of the native heap and KIND_MALLOC and KIND_FREE. */
#include "trace/native_events.h"

#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"
#include "base/error.h"

/* Makes the batch one that can be changed. NULL when memory runs out. */
static struct mlpd_event *own(struct native_source *native, const struct mlpd_event **events,
                              size_t count)
{
	if (*events == native->events.items)
		return native->events.items;
	if (!vec_reserve(&native->events, count))
		return NULL;
	*events = memcpy(native->events.items, *events, count * sizeof(**events));
	return native->events.items;
}

static void forget(struct native_source *native)
{
	native->klass = native->vtable = 0;
	map_free(&native->finalizing);
}

/* 0 when memory runs out. */
static uint32_t true_kind(struct native_source *native, const struct mlpd_event *e)
{
	switch (e->kind) {
	case MLPD_VTABLE_LOAD:
		if (e->vtable.klass == native->klass)
			native->vtable = e->vtable.id;
		break;
	case MLPD_ALLOC:
		if (e->alloc.vtable ? e->alloc.vtable == native->vtable
		                    : e->alloc.klass == native->klass)
			return KIND_MALLOC;
		break;
	case MLPD_FINALIZE_START:
		if (e->finalize.object &&
		    !map_set(&native->finalizing, e->thread, e->finalize.object))
			return 0;
		break;
	case MLPD_FINALIZE_END:
		if (!e->finalize.object ||
		    map_get(&native->finalizing, e->thread) != e->finalize.object)
			return KIND_FREE;
		map_remove(&native->finalizing, e->thread);
		break;
	default:
		break;
	}
	return e->kind;
}

static int next_true(struct event_source *source, const struct mlpd_event **events, size_t *count,
                     struct mlpd_error *error)
{
	struct native_source *native = (struct native_source *)source;
	int result = native->upstream->next(native->upstream, events, count, error);
	size_t i = 0;

	if (result <= 0)
		return result;
	if ((*events)->kind == MLPD_HEADER)
		forget(native);
	for (; !native->klass && i < *count; i++)
		if (unlikely((*events)[i].kind == MLPD_CLASS_LOAD) &&
		    strcmp((*events)[i].klass.name, NATIVE_CLASS) == 0)
			native->klass = (*events)[i].klass.id;
	if (i == *count)
		return result;

	struct mlpd_event *all = own(native, events, *count);
	for (; all && i < *count; i++)
		if (!(all[i].kind = true_kind(native, &all[i])))
			return error_memory(error);
	return all ? result : error_memory(error);
}

static int next_plain(struct event_source *source, const struct mlpd_event **events, size_t *count,
                      struct mlpd_error *error)
{
	struct native_source *native = (struct native_source *)source;
	int result = native->upstream->next(native->upstream, events, count, error);

	for (size_t i = 0; result > 0 && i < *count; i++) {
		if ((*events)[i].kind < KIND_COUNT)
			continue;

		struct mlpd_event *all = own(native, events, *count);
		if (!all)
			return error_memory(error);
		all[i].kind = native_plain_kind(all[i].kind);
	}
	return result;
}

static int rewind_native(struct event_source *source, struct mlpd_error *error)
{
	struct native_source *native = (struct native_source *)source;

	return native->upstream->rewind(native->upstream, error);
}

/* Only a caller that has met no native events may ask, since those are found by decoding. */
static int keep_encoded(struct event_source *source, const uint64_t *offsets, size_t count,
                        struct mlpd_error *error)
{
	return event_source_keep_encoded(((struct native_source *)source)->upstream, offsets, count,
	                                 error);
}

void native_source_open(struct native_source *native, struct event_source *upstream)
{
	*native = (struct native_source){.source = {next_true, rewind_native, keep_encoded},
	                                 .upstream = upstream};
}

void native_source_open_plain(struct native_source *native, struct event_source *upstream)
{
	*native = (struct native_source){.source = {next_plain, rewind_native, NULL},
	                                 .upstream = upstream};
}

void native_source_free(struct native_source *native)
{
	forget(native);
	free(native->events.items);
}
