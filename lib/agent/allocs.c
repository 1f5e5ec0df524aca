/* Allocations: all of them, or a sample in which every byte has the same chance. */
#include <math.h>
#include <stdlib.h>

#include "agent/backtrace.h"
#include "agent/methods.h"

#define ALIGNMENT 8

static int64_t draw_gap(struct thread *thread)
{
	return (int64_t)fmin(-log(1 - erand48(thread->random)) * (double)agent.settings.alloc_mean,
	                     0x1p62) +
	       1;
}

static bool is_sampled(struct thread *thread, uint64_t size)
{
	if (unlikely(!thread->bytes_to_sample)) {
		uint64_t seed = clock_ns() * 0x9e3779b97f4a7c15U;

		memcpy(thread->random, &seed, sizeof(thread->random));
		thread->bytes_to_sample = draw_gap(thread);
	}
	thread->bytes_to_sample -= (int64_t)size;
	if (thread->bytes_to_sample > 0)
		return false;
	thread->bytes_to_sample = draw_gap(thread);
	return true;
}

static void tally(struct stream *stream)
{
	if (stream->chunk)
		stream->chunk->tallies[TALLY_ALLOCS]++;
}

/* For what the quick way cannot do: a stack that is cut or is Mono's to walk, or a huge size. */
static __attribute__((noinline)) void put_slowly(struct thread *thread, struct mlpd_alloc alloc,
                                                 const struct quick_frames *frames)
{
	struct mlpd_event event = {MLPD_ALLOC, .alloc = alloc};
	size_t count = 0;

	if (frames) {
		for (; count < frames->depth && count <= agent.settings.max_frames; count++)
			thread->backtrace[count] =
				thread->unwinder.methods[frames->depth - 1 - count];
		event.alloc.stack = backtrace_finish(thread->backtrace, count);
		event.flags = MLPD_HAS_STACK;
	} else {
		backtrace_take(thread, &event, &event.alloc.stack);
	}
	thread_put(thread, &event);
	tally(&thread->events);
}

static inline void put(struct thread *thread, const struct mlpd_alloc *alloc,
                       const struct quick_frames *frames)
{
	struct stream *stream = &thread->events;
	uint64_t now_ns = thread_now(thread);

	if (unlikely(!stream_has_room(stream, QUICK_ALLOC_BYTES + (frames ? frames->length : 0)))) {
		stream->bases = (struct mlpd_buffer){.pointer_base = alloc->vtable,
		                                     .object_base = alloc->object >> 3};
		if (!stream_renew(stream, now_ns))
			return;
	}
	stream_commit(stream,
	              quick_alloc(&stream->encoder, stream_end(stream), now_ns, alloc, frames));
	tally(stream);
}

static void on_allocation(PROFILER, MonoObject *object)
{
	struct thread *thread = thread_recording();

	if (!thread)
		return;

	uint64_t size =
		((uint64_t)mono_object_get_size(object) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
	if (agent.settings.alloc_mean && !is_sampled(thread, size))
		return;

	struct mlpd_alloc alloc = {.vtable = (uintptr_t)mono_object_get_vtable(object),
	                           .object = (uintptr_t)object,
	                           .size = size};
	struct quick_frames frames = {0};
	bool found = true;
	if (agent.backtraces && atomic_load_explicit(&agent.running, memory_order_relaxed) &&
	    !thread->walking) {
		const uintptr_t *own = __builtin_frame_address(0);

		thread->walking = true;
		found = CAN_UNWIND &&
		        unwind(&thread->unwinder,
		               (struct registers){own[1], (uintptr_t)(own + 2), own[0]}, &frames);
		if (unlikely(agent.settings.check))
			backtrace_check(thread, found ? &frames : NULL);
		thread->walking = false;
	}
	if (unlikely(!found || frames.depth > agent.settings.max_frames || size > INT32_MAX))
		put_slowly(thread, alloc, found ? &frames : NULL);
	else
		put(thread, &alloc, frames.depth ? &frames : NULL);
}

void allocs_install(void)
{
	if (agent_records(RECORD_ALLOCS) && mono_profiler_enable_allocations())
		mono_profiler_set_gc_allocation_callback(agent.handle, on_allocation);
}
