/* Runs a trial filter beside the first pass of the real one, and compares their choices. */
#include "filter/guess.h"

#include "base/error.h"

#define PREFIX_EVENTS SMALLER_FOR_FUZZING(32U << 10, 24)

static struct guess *guess_of_tap(struct event_source *tap)
{
	return (struct guess *)((char *)tap - offsetof(struct guess, tap));
}

bool guess_suits(const struct selection *selection)
{
	struct selection rest = *selection;

	vec_each(pattern, &selection->patterns)
		if (pattern->target != TARGET_THREAD)
			return false;
	rest.patterns.count = 0;
	return selection_is_everything(&rest);
}

/* Whether the filter's output depends on nothing of its plan but the threads and the last time. */
static bool is_simple(const struct filter *filter)
{
	const struct process *process =
		filter->index.processes.count == 1 ? filter->index.processes.items[0] : NULL;

	return process && !(process->kinds & KINDS_NATIVE) && !process->idle.waits.count &&
	       process->last_ns != UINT64_MAX;
}

static int read_prefix(struct guess *guess, const struct mlpd_event **events, size_t *count,
                       struct mlpd_error *error)
{
	struct event_source *upstream = guess->real->upstream;
	int result = guess->prefix_left ? upstream->next(upstream, events, count, error) : 0;

	for (size_t i = 0; result > 0 && i < *count; i++) {
		const struct mlpd_event *e = &(*events)[i];
		size_t weight = 1 + (e->flags & MLPD_HAS_STEPS ? e->call.count : 0);

		guess->prefix_left -= MIN(guess->prefix_left, weight);
	}
	return result;
}

static bool choose_alike(struct filter_state *a, struct filter_state *b, struct thread_span span)
{
	for (uint64_t time_ns = span.first_ns;; time_ns++) {
		if (filter_state_keeps_thread(a, span.id, time_ns) !=
		    filter_state_keeps_thread(b, span.id, time_ns))
			return false;
		time_ns = MIN(a->thread.last_ns, b->thread.last_ns);
		if (time_ns >= span.last_ns)
			return true;
	}
}

static bool was_right(struct guess *guess)
{
	if (!is_simple(guess->real))
		return false;

	struct process *guessed = guess->trial.index.processes.items[0];
	struct filter_state trial = {.matches = guess->trial.state.matches, .process = guessed};
	struct filter_state real = {.matches = guess->real->state.matches,
	                            .process = guess->real->index.processes.items[0]};

	/* The trial has yet to end the process, for which it needs this time. */
	guessed->last_ns = real.process->last_ns;
	vec_each(span, &guess->real->plans.items[0].threads.all)
		if (!choose_alike(&trial, &real, *span))
			return false;
	return true;
}

/* Reads a batch for the real filter's plan. At the end, completes that plan and judges the guess.
 */
static int plan_next(struct guess *guess, const struct mlpd_event **events, size_t *count,
                     struct mlpd_error *error)
{
	struct filter *real = guess->real;
	int result = real->upstream->next(real->upstream, events, count, error);

	if (result > 0 && filter_plan_batch(real, *events, *count, error) < 0)
		result = -1;
	if (result == 0 && (result = filter_end_plan(real, error)) == 0)
		guess->stage = was_right(guess) ? GUESS_RIGHT : GUESS_WRONG;
	if (result < 0)
		guess->stage = GUESS_FAILED;
	return result;
}

static int next_tapped(struct event_source *tap, const struct mlpd_event **events, size_t *count,
                       struct mlpd_error *error)
{
	struct guess *guess = guess_of_tap(tap);

	if (guess->stage == GUESS_PLANNING)
		return read_prefix(guess, events, count, error);

	int result = guess->stage == GUESS_RUNNING ? plan_next(guess, events, count, error) : 0;
	if (result >= 0 && (guess->stage == GUESS_WRONG || !is_simple(guess->real)))
		return error_set(error, MLPD_ERROR_INVALID, 0, "the threads were guessed wrongly");
	return result;
}

static int rewind_tap(struct event_source *tap, struct mlpd_error *error)
{
	struct event_source *upstream = guess_of_tap(tap)->real->upstream;

	return upstream->rewind(upstream, error);
}

static int next_real(struct event_source *source, const struct mlpd_event **events, size_t *count,
                     struct mlpd_error *error)
{
	struct event_source *real = &((struct guess *)source)->real->source;

	return real->next(real, events, count, error);
}

static int next_trial(struct event_source *source, const struct mlpd_event **events, size_t *count,
                      struct mlpd_error *error)
{
	struct guess *guess = (struct guess *)source;
	int result = guess->trial.source.next(&guess->trial.source, events, count, error);

	if (result == 0) {
		guess->real->state.selected = guess->trial.state.selected;
		guess->real->threadless_samples = guess->trial.threadless_samples;
	}
	return result;
}

static int rewind_real(struct event_source *source, struct mlpd_error *error)
{
	struct event_source *real = &((struct guess *)source)->real->source;

	source->next = next_real;
	return real->rewind(real, error);
}

static bool has_matched_all(const struct selection *selection)
{
	vec_each(pattern, &selection->patterns)
		if (!pattern->matched)
			return false;
	return true;
}

int guess_open(struct guess *guess, struct filter *real, struct mlpd_error *error)
{
	*guess = (struct guess){.source = {.next = next_trial, .rewind = rewind_real},
	                        .tap = {.next = next_tapped, .rewind = rewind_tap},
	                        .real = real,
	                        .prefix_left = PREFIX_EVENTS};
	filter_create(&guess->trial, &guess->tap, &guess->selection, real->output);
	vec_each(pattern, &real->selection->patterns)
		if (!vec_push(&guess->selection.patterns, *pattern))
			return error_memory(error);
	if (filter_plan(&guess->trial, error) < 0)
		return -1;
	if (!guess->prefix_left && is_simple(&guess->trial) && has_matched_all(&guess->selection)) {
		guess->stage = GUESS_RUNNING;
		return 0;
	}
	guess->source.next = next_real;
	guess->stage = GUESS_RIGHT;
	return filter_plan(real, error);
}

int guess_settle(struct guess *guess, struct mlpd_error *error)
{
	const struct mlpd_event *events;
	size_t count;

	if (guess->stage == GUESS_RIGHT)
		return 0;
	while (guess->stage == GUESS_RUNNING)
		if (plan_next(guess, &events, &count, error) < 0)
			return -1;
	return rewind_real(&guess->source, error) < 0 ? -1 : 1;
}

void guess_free(struct guess *guess)
{
	filter_free(&guess->trial);
	free(guess->selection.patterns.items);
}
