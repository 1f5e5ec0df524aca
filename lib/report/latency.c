/* The latency section: the durations of spans by name, and where the slowest spent their time. */
#include "report/latency.h"

#include "report/percentiles.h"
#include "trace/sample.h"

#define USUAL_SLOWEST 10

/* The spans of one name. */
struct latency_row {
	uint32_t label, method; /* `method` labels Mono's own name of a method, or is 0 */
	uint64_t open;
	struct durations durations;
};

struct slow_span {
	const struct span *span;
	enum span_kind kind;
	struct breakdown breakdown;
};

struct latency {
	TABLE(struct latency_row) rows; /* by label */
	/* The longest span that ends in the window, and does not count as it began before. */
	uint64_t earlier_ns;
	uint32_t earlier_label;
	/* Of the current process. */
	VEC(struct slow_span) slowest;
	struct map slow_numbers; /* 1 + an index into `slowest`, by the address of the span */
	struct gc_cycles cycles;
	struct time_ranges pauses;
};

static size_t wanted(const struct report *report)
{
	return report_top(report->options, USUAL_SLOWEST);
}

static uint32_t label_of(struct report *report, enum span_kind kind, const struct span *span)
{
	return report_label(report, labels_span_name(&report->labels, report->process, kind, span));
}

/* As with lock waits, a span counts whole if it began in the window. */
static bool counts(const struct report *report, const struct span *span)
{
	return !span->is_cut && filter_state_in_window(&report->selected, span->from_ns);
}

static void add_to_row(struct latency *latency, struct report *report, enum span_kind kind,
                       const struct span *span)
{
	uint32_t label = label_of(report, kind, span);
	struct latency_row *row =
		table_get(&latency->rows, label, (struct latency_row){.label = label});

	if (!report_check(report, row && vec_push(&row->durations.all, span_duration(span))))
		return;
	row->open += span->is_open;
	if (kind == SPANS_CALLS && !row->method)
		row->method = report_label(
			report, labels_add(&report->labels, FRAME_REMARK,
		                           span_name(&report->process->spans[kind], span)));
}

static int by_duration(const void *left, const void *right)
{
	const struct slow_span *a = left, *b = right;
	int order = COMPARE(span_duration(b->span), span_duration(a->span));

	order = order ? order : COMPARE(a->kind, b->kind);
	return order ? order : COMPARE(a->span->id, b->span->id);
}

/* Returns the least duration that can still be among the slowest. */
static uint64_t keep_slowest(struct latency *latency, size_t count)
{
	vec_sort(&latency->slowest, by_duration);
	if (latency->slowest.count <= count)
		return 0;
	latency->slowest.count = count;
	return span_duration(latency->slowest.items[count - 1].span);
}

static void note_earlier(struct latency *latency, struct report *report)
{
	vec_each(span, &report->process->spans[SPANS_OWN].all) {
		if (span->is_open || span->from_ns >= report->selected.from_ns ||
		    !filter_state_in_window(&report->selected, span->to_ns) ||
		    span_duration(span) <= latency->earlier_ns)
			continue;
		latency->earlier_ns = span_duration(span);
		latency->earlier_label = label_of(report, SPANS_OWN, span);
	}
}

static void begin(void *state, struct report *report)
{
	struct latency *latency = state;
	uint64_t least_ns = 0;

	for (enum span_kind kind = 0; kind < SPAN_KINDS; kind++) {
		vec_each(span, &report->process->spans[kind].all) {
			if (!counts(report, span))
				continue;
			add_to_row(latency, report, kind, span);
			if (span_duration(span) >= least_ns)
				report_check(report,
				             vec_push(&latency->slowest,
				                      ((struct slow_span){span, .kind = kind})));
			if (latency->slowest.count / 2 >= wanted(report))
				least_ns = keep_slowest(latency, wanted(report));
		}
	}
	note_earlier(latency, report);
	keep_slowest(latency, wanted(report));
	for (size_t i = 0; i < latency->slowest.count; i++)
		report_check(report, map_set(&latency->slow_numbers,
		                             (uintptr_t)latency->slowest.items[i].span, i + 1));
}

/* Lists the breakdowns of the slow spans that a thread works for, and returns their number. */
static size_t find_breakdowns(struct latency *latency, struct report *report, uint64_t thread,
                              uint64_t time_ns, struct breakdown **found)
{
	size_t count = 0;

	for (enum span_kind kind = 0; latency->slowest.count && kind < SPAN_KINDS; kind++) {
		struct spans *spans = &report->process->spans[kind];

		for (const struct span *span = spans_at(spans, thread, time_ns).span; span;
		     span = span_parent(spans, span)) {
			uint64_t number = map_get(&latency->slow_numbers, (uintptr_t)span);

			if (number && time_ns <= span->to_ns)
				found[count++] = &latency->slowest.items[number - 1].breakdown;
		}
	}
	return count;
}

static void on_sample(struct latency *latency, struct report *report, const struct mlpd_event *e)
{
	struct breakdown *found[SPAN_KINDS * SPAN_MAX_DEPTH];
	size_t count = find_breakdowns(latency, report, thread_of(e), e->time_ns, found);

	if (!count)
		return;

	struct sample sample = sample_read(report->process, e);
	for (size_t i = 0; sample.state == THREAD_RUNNING && i < count; i++)
		report_check(report,
		             breakdown_add_sample(found[i], e->thread, e->time_ns, sample.ns));
}

static void on_event(void *state, struct report *report, const struct mlpd_event *e)
{
	struct latency *latency = state;
	struct gc_step step;

	if (e->kind == MLPD_SAMPLE)
		on_sample(latency, report, e);
	else if (latency->slowest.count &&
	         report_check(report, gc_cycles_add(&latency->cycles, e, &step)) &&
	         step.interval == GC_PAUSE && step.completes)
		report_check(report, vec_push(&latency->pauses.all,
		                              ((struct time_range){step.start_ns, e->time_ns})));
}

static void on_wait(void *state, struct report *report, const struct wait *wait)
{
	struct breakdown *found[SPAN_KINDS * SPAN_MAX_DEPTH];
	struct time_range range = {wait->start_ns, wait->end.time_ns};

	for (size_t i = find_breakdowns(state, report, wait->thread, wait->start_ns, found); i--;)
		report_check(report, vec_push(&found[i]->lock_waits.all, range));
}

/* In a wall trace without states, any sample may be of a thread that waited. */
static bool knows_cpu(const struct report *report)
{
	const struct process *process = report->process;

	return report->recorded & KIND_BIT(MLPD_SAMPLE) && sampling_each_ns(&process->sampling) &&
	       (!process->sampling.wall || sample_knows_waits(process));
}

static void describe_times(const struct report *report, struct breakdown_times times,
                           const struct span *span, json_t *row)
{
	const struct filter_state *selected = &report->selected;
	bool in_window = span->to_ns < selected->to_ns &&
	                 !process_toggles_within(report->process, span->from_ns, span->to_ns);
	bool is_whole = in_window && !report->process->is_partial &&
	                !selected->matches.given[TARGET_METHOD];
	bool has_cpu = is_whole && knows_cpu(report);

	doc_maybe(row, "cpu_ns", has_cpu, times.cpu_ns);
	doc_maybe(row, "pause_ns", in_window && report->recorded & KIND_BIT(MLPD_GC_PHASE),
	          times.pause_ns);
	doc_maybe(row, "lock_ns", is_whole && report->recorded & KIND_BIT(MLPD_MONITOR),
	          times.lock_ns);
	doc_maybe(row, "other_ns", has_cpu, times.other_ns);
	doc_maybe(row, "sample_ns", has_cpu, sampling_each_ns(&report->process->sampling));
}

static void describe_slow(struct latency *latency, struct report *report, struct slow_span *slow)
{
	json_t *row = doc_object(report_list(report, &section_latency, "slowest"), NULL);
	const struct span *span = slow->span;
	uint64_t thread = report->process->spans[slow->kind].threads.items[span->thread];

	doc_text(row, "name", report_text(report, label_of(report, slow->kind, span)));
	doc_text(row, "method",
	         slow->kind == SPANS_CALLS ? span_name(&report->process->spans[slow->kind], span)
	                                   : NULL);
	doc_text(row, "thread", report_text(report, report_thread(report, thread, span->from_ns)));
	doc_number(row, "process", report->processes);
	doc_signed(row, "from_ns", report_time(report, span->from_ns));
	doc_number(row, "duration_ns", span_duration(span));
	doc_flag(row, "open", span->is_open);
	describe_times(report, breakdown_split(&slow->breakdown, span, &latency->pauses), span,
	               row);
}

static void forget_process(struct latency *latency)
{
	vec_each(slow, &latency->slowest)
		breakdown_free(&slow->breakdown);
	latency->slowest.count = latency->pauses.all.count = 0;
	map_free(&latency->slow_numbers);
	gc_cycles_free(&latency->cycles);
}

static void end(void *state, struct report *report)
{
	struct latency *latency = state;

	time_ranges_merge(&latency->pauses);
	vec_each(slow, &latency->slowest)
		describe_slow(latency, report, slow);
	forget_process(latency);
}

/* The bounds of the buckets are 1, 2 and 5 times the powers of ten. The durations are sorted. */
static void describe_histogram(const struct durations *durations, json_t *list)
{
	const uint64_t *next = durations->all.items, *end = next + durations->all.count;
	uint64_t bound_ns = 1;

	for (unsigned step = 0; next < end; step++) {
		const uint64_t *first = next;

		while (next < end && *next <= bound_ns)
			next++;
		if (next > durations->all.items) {
			json_t *bucket = doc_object(list, NULL);

			doc_number(bucket, "up_to_ns", bound_ns);
			doc_number(bucket, "count", (uint64_t)(next - first));
		}
		if (bound_ns > UINT64_MAX / 5)
			bound_ns = UINT64_MAX;
		else
			bound_ns = step % 3 == 1 ? bound_ns / 2 * 5 : bound_ns * 2;
	}
}

static void describe_row(const struct report *report, struct latency_row *row, json_t *to)
{
	doc_text(to, "name", report_text(report, row->label));
	doc_text(to, "method", row->method ? report_text(report, row->method) : NULL);
	doc_number(to, "count", row->durations.all.count);
	doc_number(to, "open", row->open);
	percentiles_describe(&row->durations, "", to);
	describe_histogram(&row->durations, doc_list(to, "histogram"));
}

static void describe(void *state, struct report *report, json_t *figures)
{
	struct latency *latency = state;
	json_t *list = report_list(report, &section_latency, "spans");
	json_t *slowest = report_list(report, &section_latency, "slowest");
	uint64_t count = 0;

	vec_each(row, &latency->rows) {
		describe_row(report, row, doc_object(list, NULL));
		count += row->durations.all.count;
	}
	doc_rank(list, "total_ns");
	doc_number(figures, "count", count);
	/* Percentiles of unlike spans together would hide the rare kinds. */
	for (const struct percentile *rank = percentiles; rank->key; rank++) {
		uint64_t worst_ns = 0;

		for (size_t i = 0; i < json_array_size(list); i++)
			worst_ns = MAX(worst_ns, number_at(json_array_get(list, i), rank->key));
		doc_maybe(figures, rank->key, count, worst_ns);
	}
	if (latency->earlier_ns) {
		doc_text(figures, "earlier_name", report_text(report, latency->earlier_label));
		doc_number(figures, "earlier_ns", latency->earlier_ns);
	}
	doc_rank(slowest, "duration_ns");
	while (json_array_size(slowest) > wanted(report))
		json_array_remove(slowest, json_array_size(slowest) - 1);
}

static void release(void *state)
{
	struct latency *latency = state;

	forget_process(latency);
	vec_each(row, &latency->rows)
		free(row->durations.all.items);
	table_free(&latency->rows);
	free(latency->slowest.items);
	free(latency->pauses.all.items);
}

const struct section section_latency = {
	.name = "latency",
	.needs_spans = true,
	.events = "spans",
	.recording = TO_RECORD_SPANS,
	.size = sizeof(struct latency),
	.kinds = KIND_BIT(MLPD_SAMPLE) | KIND_BIT(MLPD_GC_PHASE),
	.needs_stacks = true,
	.begin = begin,
	.on_event = on_event,
	.on_wait = on_wait,
	.end = end,
	.lists = {"spans", "slowest"},
	.describe = describe,
	.print = latency_print,
	.free = release,
};
