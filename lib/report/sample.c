/* The sample section: hits by address as mprof-report gives them, and shares by stack. */
#include <fnmatch.h>
#include <stdlib.h>

#include "base/units.h"
#include "report/tally.h"
#include "runtime/method_name.h"

#define USUAL_SHARES 30
#define USUAL_WAITS 10
#define LEADERS 10
#define LEADING_UNNAMED 3

struct share {
	uint32_t label;
	uint64_t self, total;
	uint64_t last_sample; /* the number of the latest sample in `total` */
};

struct samples {
	uint32_t kind;
	uint64_t total, managed, unresolved, idle;
	uint64_t inferred; /* outside all JIT ranges, but in a method according to their frames */
	uint64_t counted, counted_ns; /* for the shares: without idle samples, unless --idle */
	bool untimed, on_wall, on_cpu;
	uint64_t blocked, ready; /* as the agent has marked them */
	struct tally hits, waits;
	TABLE(struct share) shares; /* by label */
};

/* A method counts once for a sample, however often the method is on the stack. */
static void add_share(struct samples *samples, struct report *report, uint32_t label, uint64_t self)
{
	struct share *share = table_get(&samples->shares, label, (struct share){.label = label});

	if (!report_check(report, share))
		return;
	if (share->last_sample != samples->counted)
		share->total++;
	share->last_sample = samples->counted;
	share->self += self;
}

/* As in a flame graph, the share of a hidden frame goes to its caller. */
static uint32_t find_self(struct report *report, const struct mlpd_event *e, uint32_t hit)
{
	uint32_t label = hit;

	for (size_t i = e->sample.stack.depth; i-- && labels_fold(&report->labels, label);)
		label = report_method(report, e->sample.stack.methods[i], e->time_ns);
	if (!labels_fold(&report->labels, label))
		return label;
	return report->options->frames.no_native
	               ? report_label(report,
	                              labels_add(&report->labels, FRAME_REMARK, RUNTIME_LABEL))
	               : hit;
}

static void add_shares(struct samples *samples, struct report *report, const struct sample *sample,
                       uint32_t self)
{
	const struct mlpd_event *e = &sample->event;

	samples->counted++;
	samples->counted_ns += sample->ns;
	samples->untimed |= !sample->ns;
	samples->on_wall |= report_counts_wall_time(report);
	samples->on_cpu |= !report_counts_wall_time(report);
	for (size_t i = 0; i < e->sample.stack.depth; i++) {
		uint32_t label = report_method(report, e->sample.stack.methods[i], e->time_ns);

		if (!labels_fold(&report->labels, label) &&
		    !(sample->is_marked && report_kind(report, label) == FRAME_NATIVE))
			add_share(samples, report, label, 0);
	}
	add_share(samples, report, self, 1);
}

/* All waits end in the same few system calls, so a wait counts for the method that waited. */
static uint32_t add_wait(struct samples *samples, struct report *report,
                         const struct sample *sample, uint32_t hit)
{
	uint32_t waiter = report_payer(report, &sample->event, hit);

	samples->blocked += sample->state == THREAD_BLOCKED;
	samples->ready += sample->state == THREAD_READY;
	if (!waiter)
		return report_label(report,
		                    labels_add(&report->labels, FRAME_REMARK, RUNTIME_LABEL));
	tally_add(&samples->hits, report, waiter, 1, 0);
	tally_add(&samples->waits, report, waiter, 1, 0)->total_ns += sample->ns;
	return waiter;
}

/* Returns the frame that the sample is a self sample of. */
static uint32_t add_hit(struct samples *samples, struct report *report, const struct mlpd_event *e,
                        uint32_t hit, bool unresolved)
{
	uint32_t self = find_self(report, e, hit);

	if (report->options->frames.no_native && report_kind(report, hit) != FRAME_WRAPPER)
		tally_add(&samples->hits, report, self, 1, 0);
	else if (!unresolved)
		tally_add(&samples->hits, report, hit, 1, 0);
	return self;
}

static void on_event(void *state, struct report *report, const struct mlpd_event *event)
{
	struct samples *samples = state;
	struct sample sample = report_sample(report, event);
	const struct mlpd_event *e = &sample.event;
	struct code_location location = sample.location;
	bool unresolved = location.kind == LOCATION_NATIVE && !location.name, idle = sample.is_idle;
	uint32_t label = report_location(report, &location);

	samples->kind = e->sample.kind;
	samples->total++;
	if (location.kind == LOCATION_METHOD && report_kind(report, label) != FRAME_NATIVE) {
		bool placed = e->sample.count &&
		              ranges_find(&report->process->code.methods, e->sample.ips[0]);

		samples->managed += placed;
		samples->inferred += !placed;
	}
	samples->unresolved += unresolved;
	samples->idle += idle;
	if (!idle)
		missing_data_add_sample(&report->missing, report->process, e);

	uint32_t self = sample.is_marked ? add_wait(samples, report, &sample, label)
	                                 : add_hit(samples, report, e, label, unresolved);
	if (!idle || report->options->idle)
		add_shares(samples, report, &sample, self);
}

static const char *kind_name(uint32_t kind)
{
	static const char *const names[] = {"cycles",
	                                    "cycles",
	                                    "instructions retired",
	                                    "cache misses",
	                                    "cache references",
	                                    "executed branches",
	                                    "unpredicted branches"};

	return kind < COUNT_OF(names) ? names[kind] : "unknown";
}

/* The symbolizer names a function that has no symbol by its file and offset: "mono+0x1c". */
static bool is_unnamed_runtime(const struct frame *frame)
{
	return frame->kind == FRAME_NATIVE && fnmatch("*mono*+0x*", frame->name, 0) == 0;
}

/* Whether unnamed parts of Mono have the most self samples, or several of the first places. */
static bool is_led_by_unnamed(const struct samples *samples, const struct report *report)
{
	const struct share *leaders[LEADERS + 1] = {0};
	size_t unnamed = 0;

	vec_each(row, &samples->shares) {
		size_t place = LEADERS;

		for (; place && (!leaders[place - 1] || leaders[place - 1]->self < row->self);
		     place--)
			leaders[place] = leaders[place - 1];
		leaders[place] = row;
	}
	for (size_t i = 0; i < LEADERS && leaders[i] && leaders[i]->self; i++)
		if (is_unnamed_runtime(labels_frame(&report->labels, leaders[i]->label)))
			unnamed += i ? 1 : LEADING_UNNAMED;
	return unnamed >= LEADING_UNNAMED;
}

static void describe(void *state, struct report *report, json_t *figures)
{
	struct samples *samples = state;

	report->is_led_by_unnamed = is_led_by_unnamed(samples, report);
	doc_text(figures, "kind", kind_name(samples->kind));
	doc_number(figures, "total", samples->total);
	doc_number(figures, "managed", samples->managed);
	doc_number(figures, "unmanaged", samples->total - samples->managed);
	doc_number(figures, "inferred", samples->inferred);
	doc_number(figures, "unresolved", samples->unresolved);
	doc_number(figures, "idle", samples->idle);
	doc_number(figures, "counted", samples->counted);
	doc_maybe(figures, "counted_ns",
	          !samples->untimed && !(samples->on_wall && samples->on_cpu), samples->counted_ns);
	tally_describe(&samples->hits, report, &(struct columns){.count = "hits"},
	               doc_list(figures, "methods"), "hits");
	if (samples->blocked || samples->ready) {
		doc_number(figures, "blocked", samples->blocked);
		doc_number(figures, "ready", samples->ready);
		tally_describe(&samples->waits, report,
		               &(struct columns){.count = "hits", .total_ns = "wait_ns"},
		               doc_list(figures, "waits"), "hits");
	}

	json_t *list = doc_list(figures, "shares");
	vec_each(row, &samples->shares) {
		json_t *share = doc_object(list, NULL);

		doc_text(share, "name", report_text(report, row->label));
		doc_number(share, "self", row->self);
		doc_number(share, "total", row->total);
	}
	doc_rank(list, strcmp(report->options->method_rank, "self_ns") == 0 ? "self" : "total");
}

static void print_hits(const json_t *figures, const char *title, const char *key, struct out *out)
{
	out_format(out, "\t%-16s %6" PRIu64 " (%4.1f%%)\n", title, number_at(figures, key),
	           percent(number_at(figures, key), number_at(figures, "total")));
}

static void print_shares(const json_t *figures, const struct report_options *options,
                         struct out *out)
{
	uint64_t counted = number_at(figures, "counted");

	if (!counted)
		return;
	out_format(out, "\nShares of %" PRIu64 " samples%s\n\t%7s %7s Method\n", counted,
	           counted < number_at(figures, "total") ? ", without the idle ones" : "", "Self",
	           "Total");
	doc_each_top(row, figures, "shares", report_top(options, USUAL_SHARES))
		out_format(out, "\t%6.2f%% %6.2f%% %s\n", percent(number_at(row, "self"), counted),
		           percent(number_at(row, "total"), counted), text_at(row, "name"));
}

static void print_waits(const json_t *figures, const struct report_options *options,
                        struct out *out)
{
	if (!knows(figures, "blocked"))
		return;
	print_hits(figures, "Blocked hits:", "blocked", out);
	print_hits(figures, "Ready hits:", "ready", out);
	if (length_at(figures, "waits"))
		out_format(out, "\t%6s %9s Waiting in\n", "Hits", "Time(s)");
	doc_each_top(row, figures, "waits", report_top(options, USUAL_WAITS))
		doc_print(out, row, "\t%(hits)6d %(wait_ns)9.3f %(name)s\n");
}

static void print(const json_t *figures, const struct report_options *options, struct out *out)
{
	uint64_t total = number_at(figures, "total");

	if (!flag_at(figures, "recorded"))
		return;
	out_format(out, "\nStatistical samples summary\n\tSample type: %s\n",
	           text_at(figures, "kind"));
	print_hits(figures, "Unmanaged hits:", "unmanaged", out);
	print_hits(figures, "Managed hits:", "managed", out);
	print_hits(figures, "Unresolved hits:", "unresolved", out);
	if (number_at(figures, "inferred"))
		print_hits(figures, "Inferred hits:", "inferred", out);
	print_hits(figures, "Idle hits:", "idle", out);
	print_waits(figures, options, out);
	out_format(out, "\t%6s %6s Method name\n", "Hits", "%");
	doc_each_top(row, figures, "methods", report_top(options, SIZE_MAX)) {
		const char *name = text_at(row, "name");

		if (method_is_native(name))
			name += strlen(METHOD_NATIVE_TAG);
		out_format(out, "\t%6" PRIu64 " %6.2f %s\n", number_at(row, "hits"),
		           percent(number_at(row, "hits"), total), name);
	}
	print_shares(figures, options, out);
}

static void release(void *state)
{
	struct samples *samples = state;

	tally_free(&samples->hits);
	tally_free(&samples->waits);
	table_free(&samples->shares);
}

const struct section section_sample = {
	.name = "sample",
	.needs = KIND_BIT(MLPD_SAMPLE),
	.events = "samples",
	.recording = TO_RECORD_SAMPLES,
	.size = sizeof(struct samples),
	.kinds = KIND_BIT(MLPD_SAMPLE),
	.on_event = on_event,
	.describe = describe,
	.print = print,
	.free = release,
};
