/* Takes the state of a thread from a sample's root frame, or else infers it. */
#include "trace/sample.h"

static enum thread_state marked_state(const struct process *process, const struct mlpd_stack *stack)
{
	if (!stack->depth || !stack->methods[0])
		return THREAD_RUNNING;
	if (stack->methods[0] == process->blocked_id)
		return THREAD_BLOCKED;
	return stack->methods[0] == process->ready_id ? THREAD_READY : THREAD_RUNNING;
}

/* Whoever records only wall time wants the waiting threads in every result. */
struct sample sample_read(struct process *process, const struct mlpd_event *event)
{
	struct sample sample = {.event = *event,
	                        .state = marked_state(process, &event->sample.stack),
	                        .ns = sampling_each_ns(&process->sampling)};
	struct mlpd_stack *stack = &sample.event.sample.stack;

	if (sample.state != THREAD_RUNNING) {
		*stack = (struct mlpd_stack){stack->methods + 1,
		                             stack->offsets ? stack->offsets + 1 : NULL,
		                             stack->depth - 1};
		sample.is_marked = true;
		sample.is_idle = !process->sampling.wall;
		sample.ns = process->sampling.wait_period_ns;
	}
	sample.location = code_map_locate_sample(process, &sample.event);
	if (!sample.is_marked && idle_at(process, &sample.location)) {
		sample.state = THREAD_BLOCKED;
		sample.is_idle = true;
	}
	return sample;
}
