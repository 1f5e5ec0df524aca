/* Expands the compact steps of calls into enter, leave and unwind events. */
#include "stream/steps.h"

static size_t expand_steps(struct steps *steps, size_t count)
{
	const struct mlpd_step *step = steps->step, *last = steps->last;
	uint64_t time_ns = steps->time_ns, thread = steps->next[-1].thread;

	for (; step != last && count < BATCH_EVENTS; step++) {
		struct mlpd_event *event = &steps->events[count++];

		event->kind = step->kind;
		event->flags = 0;
		event->time_ns = time_ns += step->elapsed_ns;
		event->thread = thread;
		event->call.method = step->method;
	}
	steps->step = step;
	steps->time_ns = time_ns;
	return count;
}

size_t steps_next(struct steps *steps, const struct mlpd_event **events)
{
	const struct mlpd_event *plain = steps->next;
	size_t count = 0;

	while (steps->step == steps->last && plain != steps->end &&
	       !(plain->flags & MLPD_HAS_STEPS))
		plain++;
	if (steps->step == steps->last && plain == steps->end) {
		*events = steps->next;
		steps->next = plain;
		return plain == *events ? 0 : (size_t)(plain - *events);
	}

	*events = steps->events;
	while ((count = steps->step == steps->last ? count : expand_steps(steps, count)) <
	               BATCH_EVENTS &&
	       steps->next != steps->end) {
		struct mlpd_event *event = &steps->events[count++];

		*event = *steps->next++;
		if (event->flags & MLPD_HAS_STEPS) {
			event->flags = 0;
			steps->step = event->call.steps;
			steps->last =
				event->call.count ? steps->step + event->call.count : steps->step;
			steps->time_ns = event->time_ns;
		}
	}
	return count;
}
