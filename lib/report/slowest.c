/* The slowest section: the longest single calls, pauses and lock waits, each with its window. */
#include <stdlib.h>

#include "base/units.h"
#include "report/section.h"

#define USUAL_SPANS 10

enum {
	CALLS,
	PAUSES,
	WAITS,
	LIST_COUNT
};

struct interval {
	uint64_t start_ns, end_ns;
	uint64_t first_ns; /* the latest start of a filter's window that holds the whole interval */
};

struct span {
	uint64_t ns;
	int64_t from_ns, to_ns; /* since time zero */
	size_t process, order;
	uint32_t label, thread;
	bool still_waiting;
};

struct spans {
	VEC(struct span) all; /* candidates, which include the longest spans */
	uint64_t floor_ns;    /* a shorter span cannot be among the longest */
	size_t offered;
};

struct slowest {
	struct spans lists[LIST_COUNT];
	struct gc_cycles cycles;
};

static const struct {
	const char *key, *title;
} lists[] = {[CALLS] = {"calls", "Slowest calls"},
             [PAUSES] = {"pauses", "Longest GC pauses"},
             [WAITS] = {"waits", "Longest lock waits"}};

static size_t wanted(const struct report *report)
{
	return report->options->top ? report->options->top : USUAL_SPANS;
}

static int by_length(const void *left, const void *right)
{
	const struct span *a = left, *b = right;

	return a->ns != b->ns ? COMPARE(b->ns, a->ns) : COMPARE(a->order, b->order);
}

static void trim(struct spans *spans, size_t count)
{
	vec_sort(&spans->all, by_length);
	if (spans->all.count > count) {
		spans->all.count = count;
		spans->floor_ns = spans->all.items[count - 1].ns + 1;
	}
}

/* A window excludes its end, so `to_ns` is a nanosecond past the last event. */
static void offer(struct slowest *slowest, struct report *report, size_t list,
                  struct interval interval, uint64_t thread, uint32_t label, bool still_waiting)
{
	struct spans *spans = &slowest->lists[list];
	struct span span = {.ns = interval.end_ns - interval.start_ns,
	                    .from_ns = report_time(report, interval.first_ns),
	                    .to_ns = report_time(report, interval.end_ns + 1),
	                    .process = report->processes,
	                    .order = spans->offered++,
	                    .label = label,
	                    .still_waiting = still_waiting};

	if (span.ns < spans->floor_ns)
		return;
	span.thread = report_thread(report, thread, interval.start_ns);
	report_check(report, vec_push(&spans->all, span));
	if (spans->all.count / 2 >= wanted(report))
		trim(spans, wanted(report));
}

static void on_return(void *state, struct report *report, const struct call_frame *frame)
{
	struct slowest *slowest = state;
	const struct callstack *stack = report->method_times.stack;

	if (stack->last_ns - frame->time_ns < slowest->lists[CALLS].floor_ns || frame->is_context)
		return;

	uint32_t label = report_method(report, frame->method, frame->time_ns);
	const char *name =
		process_name(report->process, ROLE_METHOD, frame->method, frame->time_ns);
	if (report->methods.given[TARGET_METHOD]
	            ? name_matches_get(&report->methods, TARGET_METHOD, name)
	            : !labels_fold(&report->labels, label))
		offer(slowest, report, CALLS,
		      (struct interval){frame->time_ns, stack->last_ns, frame->time_ns},
		      stack->thread, label, false);
}

static void on_wait(void *state, struct report *report, const struct wait *wait)
{
	offer(state, report, WAITS,
	      (struct interval){wait->start_ns, wait->end.time_ns, wait->start_ns}, wait->thread,
	      wait->site, wait->end.outcome == WAIT_STILL_ON);
}

static void on_event(void *state, struct report *report, const struct mlpd_event *e)
{
	struct slowest *slowest = state;
	struct gc_step step;

	if (!report_check(report, gc_cycles_add(&slowest->cycles, e, &step)) ||
	    step.interval != GC_PAUSE || !step.completes)
		return;

	uint64_t first_ns = MIN(step.cycle_ns, step.start_ns);
	offer(slowest, report, PAUSES, (struct interval){step.start_ns, e->time_ns, first_ns},
	      e->thread, 0, false);
}

static void end(void *state, struct report *report)
{
	(void)report;
	gc_cycles_free(&((struct slowest *)state)->cycles);
}

static void describe(void *state, struct report *report, json_t *figures)
{
	struct slowest *slowest = state;

	for (size_t i = 0; i < LIST_COUNT; i++) {
		json_t *list = doc_list(figures, lists[i].key);

		trim(&slowest->lists[i], wanted(report));
		vec_each(span, &slowest->lists[i].all) {
			json_t *row = doc_object(list, NULL);

			if (i != PAUSES)
				doc_text(row, "name", report_text(report, span->label));
			doc_text(row, "thread", report_text(report, span->thread));
			doc_number(row, "process", span->process);
			doc_number(row, "duration_ns", span->ns);
			doc_signed(row, "from_ns", span->from_ns);
			doc_signed(row, "to_ns", span->to_ns);
			if (span->still_waiting)
				doc_flag(row, "still_waiting", true);
		}
	}
}

static void print_edge(const char *option, int64_t ns, struct out *out)
{
	uint64_t length = ns < 0 ? -(uint64_t)ns : (uint64_t)ns;

	out_format(out, " %s %s%" PRIu64 ".%09" PRIu64, option, ns < 0 ? "-" : "",
	           length / NS_PER_SECOND, length % NS_PER_SECOND);
}

static void print(const json_t *figures, const struct report_options *options, struct out *out)
{
	(void)options;
	for (size_t i = 0; i < LIST_COUNT; i++) {
		if (length_at(figures, lists[i].key))
			out_format(out, "\n%s\n\t%10s  %-35s  %s\n", lists[i].title, "Time(ms)",
			           "Window", i == PAUSES ? "[Thread]" : "[Thread] Method");
		doc_each(row, figures, lists[i].key) {
			out_format(out, "\t%10.3f ", seconds_at(row, "duration_ns") * 1e3);
			print_edge("--from", signed_at(row, "from_ns"), out);
			print_edge("--to", signed_at(row, "to_ns"), out);
			out_format(out, "  [%s]%s%s", text_at(row, "thread"),
			           i == PAUSES ? "" : " ", text_at(row, "name"));
			if (flag_at(row, "still_waiting"))
				out_text(out, " (" STILL_WAITING ")");
			print_process(out, row);
			out_char(out, '\n');
		}
	}
}

static void release(void *state)
{
	struct slowest *slowest = state;

	for (size_t i = 0; i < LIST_COUNT; i++)
		free(slowest->lists[i].all.items);
	gc_cycles_free(&slowest->cycles);
}

const struct section section_slowest = {
	.name = "slowest",
	.on_request = true,
	.needs = KIND_BIT(MLPD_ENTER) | KIND_BIT(MLPD_GC_PHASE) | KIND_BIT(MLPD_MONITOR),
	.events = "calls, pauses or lock waits",
	.recording = "mlpd-record --calls, or mono --profile=log:calls,gc,monitor",
	.size = sizeof(struct slowest),
	.kinds = KIND_BIT(MLPD_GC_PHASE),
	.needs_stacks = true,
	.on_event = on_event,
	.on_return = on_return,
	.on_wait = on_wait,
	.end = end,
	.describe = describe,
	.print = print,
	.free = release,
};
