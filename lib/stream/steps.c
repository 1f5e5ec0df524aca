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

static bool any_has_steps(const struct mlpd_event *event, const struct mlpd_event *end)
{
	while (event != end && !(event->flags & MLPD_HAS_STEPS))
		event++;
	return event != end;
}

size_t steps_next(struct steps *steps, const struct mlpd_event **events)
{
	size_t count = 0;

	/* Events without steps need no copy. */
	if (steps->step == steps->last && !any_has_steps(steps->next, steps->end)) {
		*events = steps->next;
		steps->next = steps->end;
		return *events == steps->end ? 0 : (size_t)(steps->end - *events);
	}

	*events = steps->events;
	if (steps->step != steps->last)
		count = expand_steps(steps, 0);
	while (count < BATCH_EVENTS && steps->next != steps->end) {
		struct mlpd_event *event = &steps->events[count++];

		*event = *steps->next++;
		if (event->flags & MLPD_HAS_STEPS) {
			event->flags = 0;
			steps->step = event->call.steps;
			steps->last =
				event->call.count ? steps->step + event->call.count : steps->step;
			steps->time_ns = event->time_ns;
			count = expand_steps(steps, count);
		}
	}
	return count;
}
