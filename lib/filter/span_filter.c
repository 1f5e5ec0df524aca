/* A span that is picked brings the spans inside it along, and so does a span that is excluded. */
#include "filter/span_filter.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/units.h"
#include "trace/advice.h"

/* ---- Planning ---- */

static bool has_wanted_times(const struct selection *selection, const struct process *process,
                             const struct span *span)
{
	const struct span_times *times = &selection->span_times;

	return (!times->has_slower || span_duration(span) > times->slower_ns) &&
	       (!times->has_faster || span_duration(span) <= times->faster_ns) &&
	       (!times->has_start ||
	        span->from_ns - process->header.zero_ns == (uint64_t)times->start_ns);
}

/* Without a name, a duration is that of an outermost span. */
static uint32_t match_name(const struct selection *selection, const struct name_matches *matches,
                           const struct spans *spans, const struct span *span)
{
	if (selection_names_spans(selection))
		return name_matches_get(matches, TARGET_SPAN, span_name(spans, span));
	return !span->parent || selection->span_times.has_start ? INCLUDED : 0;
}

static void mark_spans(struct selection *selection, const struct name_matches *matches,
                       const struct process *process, struct window window, struct spans *spans)
{
	vec_each(span, &spans->all) {
		const struct span *parent = span_parent(spans, span);
		uint32_t named = match_name(selection, matches, spans, span);
		uint32_t match = has_wanted_times(selection, process, span) ? named : 0;
		uint32_t inherited = parent ? parent->match : 0;

		span->match = (uint8_t)(match | inherited);
		if (!(named & INCLUDED) || span->from_ns >= window.to_ns ||
		    span->to_ns < window.from_ns)
			continue;
		selection->longest_span_ns = MAX(selection->longest_span_ns, span_duration(span));
		selection->named_spans++;
		selection->picked_spans += match & ~inherited & INCLUDED;
	}
}

int span_filter_plan(struct event_source *source, struct trace_index *index,
                     struct selection *selection, const struct window *windows,
                     struct name_matches *matches, struct mlpd_error *error)
{
	bool is_windowed = window_is_limited(&selection->window);
	bool picks = selection_picks_spans(selection);
	struct span_request request = {.needs_some = picks};

	if (!picks && !(is_windowed && trace_index_marks_spans(index)))
		return 0;

	int result = selection_request_spans(selection, &request)
	                     ? span_reader_run(source, index, &request, error)
	                     : error_memory(error);
	free(request.patterns.items);
	if (result < 0 || !picks)
		return result < 0 ? -1 : 1;
	if (!selection_match_spans(selection, index, matches))
		return error_memory(error);
	for (size_t i = 0; i < index->processes.count; i++) {
		struct process *process = index->processes.items[i];

		for (enum span_kind kind = 0; kind < SPAN_KINDS; kind++)
			mark_spans(selection, matches, process, windows[i], &process->spans[kind]);
	}
	return 1;
}

/* ---- Annotations ---- */

/* If a call was picked, a span of the program's own goes with the call in which it began. */
static bool keeps_span(struct filter_state *state, const struct span *span)
{
	struct spans *spans = state->process->spans;
	const struct span *call =
		spans_at(&spans[SPANS_CALLS], spans[SPANS_OWN].threads.items[span->thread],
	                 span->from_ns)
			.span;

	return span->from_ns < state->to_ns && (span->is_open || span->to_ns >= state->from_ns) &&
	       name_matches_keep(&state->matches, TARGET_SPAN,
	                         span->match | (call ? call->match : 0U));
}

/* Makes the thread work for the span in the output, or else for the nearest kept span around it. */
static void keep_switch(struct filter_state *state, const struct span *span, uint64_t time_ns,
                        const struct mlpd_event *like)
{
	struct mlpd_event event = {.time_ns = like->time_ns, .thread = like->thread};

	while (span && !keeps_span(state, span))
		span = span_parent(&state->process->spans[SPANS_OWN], span);

	struct annotation work = {ANNOTATION_WORK,
	                          .span = {.time_ns = time_ns, .id = span ? span->id : 0}};
	if (time_ns >= state->to_ns || map_get(&state->shown_spans, like->thread) == work.span.id)
		return;
	if (!span)
		map_remove(&state->shown_spans, like->thread);
	state->failed |= (span && !map_set(&state->shown_spans, like->thread, span->id)) ||
	                 !annotation_write(&event, work, &state->arena);
	if (!state->failed)
		filter_state_keep(state, &event);
}

static void keep_begin(struct filter_state *state, const struct span *span,
                       const struct mlpd_event *event)
{
	state->failed |= span->id && !map_set(&state->shown_spans, event->thread, span->id);
	state->selected |= filter_state_in_window(state, span->from_ns);
	filter_state_keep(state, event);
}

void span_filter_on_annotation(struct filter_state *state, struct annotation annotation,
                               const struct mlpd_event *e)
{
	uint64_t time_ns = annotation.span.time_ns;

	if (annotation.kind == ANNOTATION_MARK) {
		if (filter_state_in_window(state, time_ns) &&
		    filter_state_keeps_work(state, e->thread, time_ns))
			filter_state_keep(state, e);
		return;
	}
	if (!state->knows_spans) {
		filter_state_keep(state, e);
		return;
	}

	const struct span *span = spans_find(&state->process->spans[SPANS_OWN], annotation.span.id);
	bool is_kept = span && keeps_span(state, span);
	if (annotation.kind == ANNOTATION_END && is_kept)
		filter_state_keep(state, e);
	else if (annotation.kind == ANNOTATION_BEGIN && is_kept)
		keep_begin(state, span, e);
	else if (annotation.kind != ANNOTATION_END)
		keep_switch(state, span, time_ns, e);
	state->has_open_span |= is_kept && span->is_open;
}

/* ---- Messages ---- */

static bool has_any_spans(const struct trace_index *index)
{
	vec_each(process, &index->processes)
		if (process_has_spans(*process))
			return true;
	return false;
}

static void complain_of_name(const struct trace_index *index, const char *pattern, struct out *out)
{
	struct candidates names = {0};

	span_reader_list_names(index, SPANS_OWN, &names);
	if (names.names.count)
		match_complain(&names, "span", pattern, out);
	else
		out_format(out, "the trace has no spans, and no calls of '%s'; record with %s",
		           pattern, TO_RECORD_SPANS);
	free(names.names.items);
}

bool span_filter_complain(const struct selection *selection, const struct trace_index *index,
                          struct out *out)
{
	bool includes = !selection_names_spans(selection);

	vec_each(pattern, &selection->patterns) {
		if (pattern->target == TARGET_SPAN && !pattern->matched) {
			complain_of_name(index, pattern->text, out);
			return true;
		}
		includes |= pattern->target == TARGET_SPAN && pattern->match == INCLUDED;
	}
	if (!selection_picks_spans(selection) || !includes || selection->picked_spans)
		return false;
	if (selection->named_spans && selection->span_times.has_slower)
		out_format(out, "no span is selected: the slowest of the %" PRIu64 " took %.3f ms",
		           selection->named_spans, (double)selection->longest_span_ns / NS_PER_MS);
	else if (selection->named_spans)
		out_format(out, "no span is selected: none of the %" PRIu64 " %s",
		           selection->named_spans,
		           selection->span_times.has_start ? "began then" : "is that fast");
	else if (has_any_spans(index))
		out_text(out, "no such span is in the window");
	else
		out_text(out, "the trace has no spans; record with " TO_RECORD_SPANS);
	return true;
}
