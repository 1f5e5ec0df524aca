/* Records managed allocations: all of them, or a random sample. */
#include "agent/allocs.h"

#include "agent/survivors.h"
#include "unwind/backtrace.h"

void allocs_put_slowly(struct agent_thread *thread, const struct mlpd_alloc *alloc,
                       const struct encoded_stack *frames, enum ring_counter counter)
{
	struct mlpd_event event = {.kind = MLPD_ALLOC,
	                           .flags = !frames || frames->depth ? MLPD_HAS_STACK : 0,
	                           .alloc = *alloc};

	event.alloc.stack = backtrace_stack(thread, frames);
	thread_put(thread, &event);
	stream_count(&thread->events, counter);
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
	if (!backtrace_is_wanted(thread) || backtrace_unwind(thread, MLPD_ALLOC, &frames)) {
		allocs_put(thread, &alloc, &frames, COUNTER_ALLOCS);
	} else {
		caveats_add(&agent.ring->caveats, CAVEAT_SLOW_WALKS, 1);
		allocs_put_slowly(thread, &alloc, NULL, COUNTER_ALLOCS);
	}
}

void allocs_install(void)
{
	if (agent_records(RECORD_ALLOCS) && mono_profiler_enable_allocations())
		mono_profiler_set_gc_allocation_callback(agent.handle, on_allocation);
}
