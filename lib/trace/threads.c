/* Splits each thread id into thread instances, by its starts, ends and names. */
#include "trace/threads.h"

#include <stdlib.h>

/* A step is STEP_START, STEP_END, or STEP_NAME plus the number of a name. */
enum {
	STEP_START,
	STEP_END,
	STEP_NAME
};

bool threads_add_event(struct threads *threads, const struct mlpd_event *event)
{
	uint64_t step = event->kind == MLPD_THREAD_START ? STEP_START : STEP_END;

	if (!event->thread)
		return true;
	if (event->kind == MLPD_THREAD_NAME) {
		const char *name = event->thread_name.name;
		int64_t number = intern_number(&threads->names, name, strlen(name));

		if (number < 0)
			return false;
		step = STEP_NAME + (uint64_t)number;
	}
	threads->is_finished = false;
	if (!table_find(&threads->steps.lists, event->thread) &&
	    !vec_push(&threads->ids, event->thread))
		return false;
	return time_map_add(&threads->steps, event->thread, event->time_ns, step);
}

/* Stores *thread, and resets it to the id's next instance, which begins at `next_ns`. */
static bool end_instance(struct threads *threads, struct thread *thread, uint64_t next_ns)
{
	thread->last_ns = next_ns - 1;
	if (!time_map_add(&threads->lifetimes, thread->id, thread->first_ns, threads->all.count) ||
	    !vec_push(&threads->all, *thread))
		return false;
	*thread = (struct thread){.id = thread->id,
	                          .first_ns = next_ns,
	                          .last_ns = UINT64_MAX,
	                          .ordinal = thread->ordinal + 1};
	return true;
}

static bool split_into_instances(struct threads *threads, uint64_t id)
{
	const struct time_map_entries *steps = time_map_of(&threads->steps, id);
	struct thread thread = {.id = id, .last_ns = UINT64_MAX, .ordinal = 1};
	bool started = false;

	for (size_t i = 0; steps && i < steps->all.count; i++) {
		const struct time_map_entry *step = &steps->all.items[i];
		bool ends = step->value == STEP_END, named = step->value >= STEP_NAME;
		bool ends_instance =
			named ? thread.name && !threads->has_lifetimes : ends || started;

		/* The time of an end belongs to the old thread, unless another step shares it. */
		bool last_of_its_time =
			i + 1 == steps->all.count || step[1].time_ns > step->time_ns;
		if (ends_instance &&
		    !end_instance(threads, &thread,
		                  step->time_ns + (ends && last_of_its_time ? 1 : 0)))
			return false;
		if (!named)
			started = !ends;
		else if (threads->names.strings.items[step->value - STEP_NAME].length)
			thread.name = threads->names.strings.items[step->value - STEP_NAME].text;
	}
	return end_instance(threads, &thread, 0);
}

bool threads_finish(struct threads *threads)
{
	if (threads->is_finished)
		return true;
	time_map_free(&threads->lifetimes);
	threads->all.count = 0;
	vec_each(id, &threads->ids)
		if (!split_into_instances(threads, *id))
			return false;
	threads->is_finished = true;
	return true;
}

struct thread threads_at(struct threads *threads, uint64_t id, uint64_t time_ns)
{
	const struct time_map_entry *lifetime = time_map_at(&threads->lifetimes, id, time_ns);

	return lifetime ? threads->all.items[lifetime->value]
	                : (struct thread){.id = id, .last_ns = UINT64_MAX, .ordinal = 1};
}

void thread_format(const struct thread *thread, struct out *out)
{
	if (thread->name || !thread->id) {
		out_text(out, thread->name ? thread->name : "unknown thread");
		return;
	}
	out_text(out, "thread ");
	out_hex(out, thread->id);
	if (thread->ordinal > 1)
		out_format(out, " #%zu", thread->ordinal);
}

void threads_free(struct threads *threads)
{
	intern_free(&threads->names);
	time_map_free(&threads->steps);
	time_map_free(&threads->lifetimes);
	free(threads->all.items);
	free(threads->ids.items);
}
