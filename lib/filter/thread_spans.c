/* Widens the spans of threads by a batch of events. */
#include "filter/thread_spans.h"

#include "trace/threads.h"
#include "wire/kinds.h"

bool thread_spans_add(struct thread_spans *spans, const struct mlpd_event *events, size_t count)
{
	struct thread_span *span = NULL;

	for (const struct mlpd_event *e = events; e < events + count; e++) {
		uint64_t id = thread_of(e);
		uint64_t last_ns = e->flags & MLPD_HAS_STEPS ? e->call.last_ns : e->time_ns;

		if (kinds[e->kind].owner == OWNER_NONE)
			continue;
		if (unlikely(!span || span->id != id) &&
		    !(span = table_get(&spans->all, id,
		                       (struct thread_span){.id = id, .first_ns = UINT64_MAX})))
			return false;
		span->first_ns = MIN(span->first_ns, e->time_ns);
		span->last_ns = MAX(span->last_ns, last_ns);
		if (kinds[e->kind].owner == OWNER_THREAD) {
			span->goes_back |= e->time_ns < span->own_ns;
			span->own_ns = last_ns;
		}
	}
	return true;
}
