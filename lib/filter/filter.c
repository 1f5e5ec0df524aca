#include "filter/filter.h"

#include <stdlib.h>

#include "base/error.h"
#include "wire/kinds.h"

#define KEPT_EVENTS 192 /* make a batch */

/* A time since zero on the trace's own clock. */
static uint64_t edge(uint64_t zero_ns, int64_t since_ns)
{
	uint64_t time_ns;

	if (since_ns == INT64_MIN || since_ns == INT64_MAX ||
	    __builtin_add_overflow(zero_ns, since_ns, &time_ns))
		return since_ns < 0 ? 0 : UINT64_MAX;
	return time_ns;
}

/* ---- The first reading ---- */

static bool look_at(struct filter *filter, const struct mlpd_event *events, size_t count,
                    struct map *thread_ids)
{
	if (events->kind == MLPD_HEADER)
		return vec_push(&filter->outlooks, (struct outlook){0});

	struct outlook *outlook = &filter->outlooks.items[filter->outlooks.count - 1];
	uint64_t zero_ns =
		filter->survey.processes.items[filter->outlooks.count - 1]->header.zero_ns;
	int64_t first_ns = filter->first_ns, last_ns = filter->last_ns;
	for (const struct mlpd_event *e = events; e < events + count; e++) {
		int64_t since_ns = (int64_t)(e->time_ns - zero_ns);
		struct pause pause;

		first_ns = since_ns < first_ns ? since_ns : first_ns;
		if (e->flags & MLPD_HAS_STEPS)
			since_ns = (int64_t)(e->call.last_ns - zero_ns);
		last_ns = since_ns > last_ns ? since_ns : last_ns;
		if ((e == events || e->thread != e[-1].thread) &&
		    !map_set(thread_ids, e->thread, 1))
			return false;
		if (KIND_BIT(e->kind) & PAUSES_KINDS && !pauses_step(&outlook->pauses, e, &pause))
			return false;
		if (e->kind == MLPD_COUNTER_VALUES &&
		    !carry_note(&outlook->carry, e, edge(zero_ns, filter->selection->from_ns)))
			return false;
	}
	filter->first_ns = first_ns;
	filter->last_ns = last_ns;
	return true;
}

static int look_ahead(struct filter *filter, struct map *thread_ids, struct mlpd_error *error)
{
	const struct mlpd_event *events;
	size_t count;
	int result;

	while ((result = filter->source->next(filter->source, &events, &count, error)) > 0) {
		if (survey_note(&filter->survey, events, count, error) < 0)
			return -1;
		if (!look_at(filter, events, count, thread_ids))
			return error_memory(error);
	}
	return result < 0 ? -1 : survey_settle(&filter->survey, error);
}

/* Without --type, a choice of classes or methods is one of allocations or of what has a stack. */
static uint64_t wanted_types(const struct selection *selection, const struct verdicts *verdicts)
{
	uint64_t types = selection->types;

	if (!types && verdicts->given[TARGET_CLASS])
		types = KIND_BIT(MLPD_ALLOC) | TYPES_NATIVE;
	if (!types)
		types = verdicts->given[TARGET_METHOD] & WANTED ? TYPES_STACKED : TYPES_ALL;
	return types & ~selection->not_types;
}

/* Sets the sieve to the process of the next header. */
static int next_process(struct filter *filter, struct mlpd_error *error)
{
	struct sieve *sieve = &filter->sieve;

	sieve->names = survey_next_process(&filter->survey, &filter->headers_seen, error);
	if (!sieve->names)
		return -1;
	sieve->from_ns = edge(sieve->names->header.zero_ns, filter->selection->from_ns);
	sieve->to_ns = edge(sieve->names->header.zero_ns, filter->selection->to_ns);
	sieve->last_ns = filter->survey.extents.items[filter->headers_seen - 1].last_ns;
	sieve->thread_known = false;
	filter->outlook = &filter->outlooks.items[filter->headers_seen - 1];
	return 0;
}

static int settle_blocks(struct filter *filter, struct mlpd_error *error)
{
	return filter->outlook
	               ? sieve_blocks_settle(&filter->outlook->blocks, &filter->sieve, error)
	               : 0;
}

static int plan_blocks(struct filter *filter, struct mlpd_error *error)
{
	const struct mlpd_event *events;
	size_t count;
	int result;

	if (filter->source->rewind(filter->source, error) < 0)
		return -1;
	while ((result = filter->source->next(filter->source, &events, &count, error)) > 0) {
		if (events->kind == MLPD_HEADER &&
		    (settle_blocks(filter, error) < 0 || next_process(filter, error) < 0))
			return -1;
		for (size_t i = 0; i < count; i++)
			if (KIND_BIT(events[i].kind) & TYPES_NATIVE &&
			    sieve_blocks_plan(&filter->outlook->blocks, &filter->sieve, &events[i],
			                      error) < 0)
				return -1;
	}
	return result < 0 ? -1 : settle_blocks(filter, error);
}

/* ---- Each later reading ---- */

static void keep_marks(struct filter *filter, const struct mlpd_event *like)
{
	struct sieve *sieve = &filter->sieve;
	const struct verdicts *verdicts = &sieve->verdicts;
	bool windowed = sieve->from_ns || sieve->to_ns != UINT64_MAX;

	if (sieve->from_ns)
		sieve_mark(sieve, like, (struct mark){MARK_FROM, sieve->from_ns});
	if (sieve->to_ns != UINT64_MAX)
		sieve_mark(sieve, like, (struct mark){MARK_TO, sieve->to_ns});

	if (filter->outlook->blocks.peak_ns && !sieve->names->peak_ns)
		sieve_mark(sieve, like, (struct mark){MARK_PEAK, filter->outlook->blocks.peak_ns});

	/* Else a limit on what was dropped would pass, as a recorded zero. */
	uint64_t dropped =
		filter->survey.kinds & TYPES_ALL & ~(sieve->types | TYPES_NAMING | TYPES_NATIVE);
	if (dropped)
		sieve_mark(sieve, like, (struct mark){MARK_WITHOUT, dropped});

	/* The samples that show an address to be a wait may be among those dropped. */
	if (sieve->types & KIND_BIT(MLPD_SAMPLE) &&
	    (windowed || verdicts->given[TARGET_THREAD] || verdicts->given[TARGET_METHOD]))
		vec_each(ip, &sieve->names->idle.waits)
			sieve_mark(sieve, like, (struct mark){MARK_IDLE, *ip});
}

static void keep_if(struct sieve *sieve, const struct mlpd_event *e, bool kept)
{
	sieve->selected |= kept;
	if (kept)
		sieve_keep(sieve, e);
}

static void take_sample(struct filter *filter, const struct mlpd_event *e)
{
	struct sieve *sieve = &filter->sieve;

	if (!(sieve->types & KIND_BIT(MLPD_SAMPLE)) || !sieve_in_window(sieve, e->time_ns))
		return;
	if (sieve_keeps_thread(sieve, thread_of(e), e->time_ns))
		keep_if(sieve, e, sieve_keeps_sampled(sieve, e));
	else if (!thread_of(e))
		filter->threadless_samples++;
}

/* A pause stops every thread, so it is no one thread's. */
static void take_paused(struct filter *filter, const struct mlpd_event *e)
{
	struct sieve *sieve = &filter->sieve;
	uint64_t types = sieve->types;
	struct pause pause = {0};

	sieve->failed |= !pauses_step(&filter->outlook->pauses, e, &pause);
	if (pause.has_snapshot && types & TYPES_SNAPSHOT) {
		types |= KIND_BIT(MLPD_ROOTS) | KIND_BIT(MLPD_GC_MOVES);
		/* Older roots are found through the moves, up to the last phase of the pause. */
		if (!dialect_has(&sieve->names->dialect, HAS_ROOT_RANGES))
			types |= KIND_BIT(MLPD_GC_PHASE);
	}
	keep_if(sieve, e, types & KIND_BIT(e->kind) && sieve_in_window(sieve, pause.time_ns));
}

static void take_name(struct filter *filter, const struct mlpd_event *e)
{
	struct sieve *sieve = &filter->sieve;
	uint64_t bit = KIND_BIT(e->kind);
	struct mark mark = mark_read(e);

	if (mark.kind == MARK_AGAIN)
		sieve_again(sieve, e);
	else if (mark.kind || bit & (sieve->types | filter->naming_types))
		sieve_keep(sieve, e);
	sieve->selected |= bit & sieve->types && !mark.kind && sieve_in_window(sieve, e->time_ns);
}

static int take(struct filter *filter, const struct mlpd_event *e, struct mlpd_error *error)
{
	struct sieve *sieve = &filter->sieve;
	uint64_t bit = KIND_BIT(e->kind);

	if (e->kind == MLPD_BUFFER) {
		/* Nothing may hide the change to another layout. */
		sieve->buffer = *e;
		if (e->buffer.variant) {
			sieve->buffer.kind = 0;
			sieve_keep(sieve, e);
		}
		return 0;
	}
	if (unlikely(filter->needs_marks))
		keep_marks(filter, e);
	filter->needs_marks = false;
	if (kinds[e->kind].owner == OWNER_THREAD ||
	    bit & KIND_RANGE(MLPD_THREAD_START, MLPD_THREAD_END)) {
		if (sieve_thread_event(sieve, e, error) < 0)
			return -1;
		if (bit & TYPES_NATIVE)
			sieve_blocks_take(&filter->outlook->blocks, sieve, e);
		if (!(bit & (TYPES_NAMING | PAUSES_KINDS)))
			return 0;
	}

	struct mlpd_event copy = *e;
	if (e->kind == MLPD_COUNTER_VALUES)
		sieve->failed |= !carry_apply(&filter->outlook->carry, &sieve->names->counters,
		                              &copy, &sieve->arena);
	if (bit & TYPES_NAMING)
		take_name(filter, e);
	else if (bit & PAUSES_KINDS)
		take_paused(filter, e);
	else if (e->kind == MLPD_SAMPLE)
		take_sample(filter, e);
	else if (bit & TYPES_COVERAGE &&
	         sieve->types & bit) /* of the whole run, whenever written */
		sieve_keep(sieve, e);
	else
		keep_if(sieve, &copy, sieve->types & bit && sieve_in_window(sieve, e->time_ns));
	sieve->selected |= bit & TYPES_COVERAGE & filter->selection->types;
	return 0;
}

static bool has_more(const struct filter *filter)
{
	return filter->next != filter->end || filter->steps.next != filter->steps.end;
}

static int take_next(struct filter *filter, struct mlpd_error *error)
{
	struct sieve_steps *steps = &filter->steps;
	struct mlpd_event call;

	if (steps->next != steps->end) {
		sieve_steps(&filter->sieve, steps);
		if (steps->next == steps->end)
			return 0;
		call = feed_step(steps->thread, steps->time_ns, steps->next++);
		steps->time_ns = call.time_ns;
		return take(filter, &call, error);
	}

	const struct mlpd_event *e = filter->next++;
	if (!(e->flags & MLPD_HAS_STEPS))
		return take(filter, e, error);
	*steps = (struct sieve_steps){e->call.steps, e->call.steps + e->call.count, e->thread,
	                              e->time_ns};
	call = feed_step(e->thread, e->time_ns, &(struct mlpd_step){e->call.method, 0, e->kind});
	return take(filter, &call, error);
}

static int begin_process(struct filter *filter, struct mlpd_error *error)
{
	if (next_process(filter, error) < 0)
		return -1;
	sieve_blocks_rewind(&filter->outlook->blocks);
	filter->outlook->carry.count = 0;
	pauses_rewind(&filter->outlook->pauses);
	filter->needs_marks = true;
	sieve_keep(&filter->sieve, filter->next++);
	return 0;
}

/* Takes some of the source's batch, which must outlive what is kept of it. 0 at the end. */
static int step(struct filter *filter, struct mlpd_error *error)
{
	size_t count = 0;

	if (!has_more(filter)) {
		if (filter->source->next(filter->source, &filter->next, &count, error) < 0)
			return -1;
		filter->end = count ? filter->next + count : filter->next;
	}

	bool ended = !has_more(filter);
	if (filter->outlook && (ended || (count && filter->next->kind == MLPD_HEADER))) {
		sieve_end_process(&filter->sieve);
		filter->outlook = NULL;
	} else if (ended) {
		return 0;
	} else if (!filter->outlook) {
		return begin_process(filter, error) < 0 ? -1 : 1;
	}
	while (filter->outlook && has_more(filter) && filter->sieve.events.count < KEPT_EVENTS)
		if (take_next(filter, error) < 0)
			return -1;
	return 1;
}

static int next(struct feed *feed, const struct mlpd_event **events, size_t *count,
                struct mlpd_error *error)
{
	struct filter *filter = (struct filter *)feed;
	struct sieve *sieve = &filter->sieve;
	int result = 1;

	sieve->events.count = 0;
	arena_reset(&sieve->arena);
	while (result > 0 && !sieve->events.count && !sieve->failed)
		result = step(filter, error);
	*events = sieve->events.items;
	*count = sieve->events.count;
	return sieve->failed ? error_memory(error) : result;
}

static int rewind_filter(struct feed *feed, struct mlpd_error *error)
{
	struct filter *filter = (struct filter *)feed;

	sieve_end_process(&filter->sieve);
	filter->next = filter->end = NULL;
	filter->steps = (struct sieve_steps){0};
	filter->outlook = NULL;
	filter->headers_seen = filter->threadless_samples = 0;
	return filter->source->rewind(filter->source, error);
}

int filter_open(struct filter *filter, struct feed *source, struct selection *selection,
                struct mlpd_error *error)
{
	struct sieve *sieve = &filter->sieve;
	struct map thread_ids = {0};

	*filter = (struct filter){{next, rewind_filter}, source, selection, .outlook = NULL};

	int result = look_ahead(filter, &thread_ids, error);
	if (result == 0 &&
	    !selection_match(selection, &filter->survey, &thread_ids, &sieve->verdicts))
		result = error_memory(error);
	map_free(&thread_ids);
	sieve->types = wanted_types(selection, &sieve->verdicts);
	filter->naming_types = types_needed_by(sieve->types & filter->survey.kinds);
	if (result == 0 && sieve->types & filter->survey.kinds & TYPES_NATIVE)
		result = plan_blocks(filter, error);
	return result < 0 ? -1 : rewind_filter(&filter->feed, error);
}

void filter_free(struct filter *filter)
{
	vec_each(outlook, &filter->outlooks) {
		pauses_free(&outlook->pauses);
		carry_free(&outlook->carry);
		sieve_blocks_free(&outlook->blocks);
	}
	free(filter->outlooks.items);
	sieve_free(&filter->sieve);
	survey_free(&filter->survey);
}
