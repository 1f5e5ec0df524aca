/* Writes the allocation event of a managed object or of a native block. */
#ifndef AGENT_ALLOCS_H
#define AGENT_ALLOCS_H

#include "agent/thread.h"

/* Sets the callback for managed allocations, if the settings ask for them. */
void allocs_install(void);

/*
 * The slow path of allocs_put, for a stack that must be truncated or a size over INT32_MAX. If
 * `frames` is NULL, Mono walks the stack.
 */
void allocs_put_slowly(struct agent_thread *thread, const struct mlpd_alloc *alloc,
                       const struct encoded_stack *frames, enum ring_counter counter);

static ALWAYS_INLINE void allocs_put(struct agent_thread *thread, const struct mlpd_alloc *alloc,
                                     const struct encoded_stack *frames, enum ring_counter counter)
{
	struct stream *stream = &thread->events;
	uint64_t now_ns = thread_now(thread);
	size_t bytes = FAST_ALLOC_BYTES + frames->length;

	if (unlikely(frames->depth > agent.settings.max_frames || alloc->size > INT32_MAX)) {
		allocs_put_slowly(thread, alloc, frames, counter);
	} else if (stream_has_room(stream, bytes) ||
	           stream_renew_near(stream, now_ns, bytes, alloc->vtable, alloc->object)) {
		stream_commit(stream, fast_alloc(&stream->encoder, stream_end(stream), now_ns,
		                                 alloc, frames->depth ? frames : NULL));
		stream->chunk->counters[counter]++;
	}
}

#endif
