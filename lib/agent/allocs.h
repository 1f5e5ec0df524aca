/* Writes the allocation event of a managed object or of a native block. */
#ifndef AGENT_ALLOCS_H
#define AGENT_ALLOCS_H

#include "agent/thread.h"

/* Sets the callback for managed allocations, if the settings ask for them. */
void allocs_install(void);

/* The slow path of allocs_put, for a stack that must be truncated or a size over INT32_MAX. */
void allocs_put_slowly(struct agent_thread *thread, const struct mlpd_alloc *alloc,
                       const struct encoded_stack *frames, enum ring_counter counter);

/*
 * Makes room for an event, or returns false if the event is dropped. A new chunk takes its base
 * addresses from `near`, so that similar addresses encode in fewer bytes.
 */
static inline bool allocs_make_room(struct stream *stream, size_t bytes, uint64_t now_ns,
                                    const struct mlpd_alloc *near)
{
	if (!unlikely(!stream_has_room(stream, bytes)))
		return true;
	stream->bases = (struct mlpd_buffer){.pointer_base = near->vtable,
	                                     .object_base = near->object >> 3};
	return stream_renew_for(stream, now_ns, bytes);
}

static ALWAYS_INLINE void allocs_put(struct agent_thread *thread, const struct mlpd_alloc *alloc,
                                     const struct encoded_stack *frames, enum ring_counter counter)
{
	struct stream *stream = &thread->events;
	uint64_t now_ns = thread_now(thread);

	if (unlikely(frames->depth > agent.settings.max_frames || alloc->size > INT32_MAX)) {
		allocs_put_slowly(thread, alloc, frames, counter);
	} else if (allocs_make_room(stream, FAST_ALLOC_BYTES + frames->length, now_ns, alloc)) {
		stream_commit(stream, fast_alloc(&stream->encoder, stream_end(stream), now_ns,
		                                 alloc, frames->depth ? frames : NULL));
		stream->chunk->counters[counter]++;
	}
}

#endif
