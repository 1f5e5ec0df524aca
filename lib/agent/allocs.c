/* Records managed allocations: all of them, or a random sample. */
#include "agent/allocs.h"

#include "agent/survivors.h"
#include "unwind/backtrace.h"

static void put_event(struct agent_thread *thread, struct mlpd_event *event,
                      enum ring_counter counter)
{
	thread_put(thread, event);
	if (thread->events.chunk)
		thread->events.chunk->counters[counter]++;
}

void allocs_put_slowly(struct agent_thread *thread, const struct mlpd_alloc *alloc,
                       const struct encoded_stack *frames, enum ring_counter counter)
{
	struct mlpd_event event = {
		.kind = MLPD_ALLOC, .flags = frames->depth ? MLPD_HAS_STACK : 0, .alloc = *alloc};

	event.alloc.stack = backtrace_of_frames(thread, frames);
	put_event(thread, &event, counter);
}

static __attribute__((noinline)) void put_by_monos_walk(struct agent_thread *thread,
                                                        const struct mlpd_alloc *alloc)
{
	struct mlpd_event event = {.kind = MLPD_ALLOC, .flags = MLPD_HAS_STACK, .alloc = *alloc};

	caveats_add(&agent.ring->caveats, CAVEAT_SLOW_WALKS, 1);
	event.alloc.stack = backtrace_by_mono(thread);
	put_event(thread, &event, COUNTER_ALLOCS);
}

static void on_allocation(PROFILER, MonoObject *object)
{
	struct agent_thread *thread = thread_recording();
	uint64_t mean = agent.settings.alloc_mean;

	if (!thread)
		return;

	uint64_t size = roundup(mono_object_get_size(object), OBJECT_ALIGNMENT);
	if (mean && !poisson_sampler_select(&thread->objects, mean, size))
		return;
	if (mean && agent_records(RECORD_MOVES))
		survivors_add((uintptr_t)object);

	struct mlpd_alloc alloc = {.vtable = (uintptr_t)mono_object_get_vtable(object),
	                           .object = (uintptr_t)object,
	                           .size = size};
	struct encoded_stack frames = {0};
	bool found = true;
	if (backtrace_is_wanted(thread)) {
		thread->walking = true;
		found = CAN_UNWIND && unwind(&thread->unwinder, UNWIND_CALLER, &frames);
		if (unlikely(agent.settings.check))
			backtrace_check(thread, found ? &frames : NULL);
		thread->walking = false;
	}
	if (found)
		allocs_put(thread, &alloc, &frames, COUNTER_ALLOCS);
	else
		put_by_monos_walk(thread, &alloc);
}

void allocs_install(void)
{
	if (agent_records(RECORD_ALLOCS) && mono_profiler_enable_allocations())
		mono_profiler_set_gc_allocation_callback(agent.handle, on_allocation);
}
