/* The slowest section: the longest single calls, pauses and lock waits, each with its window. */
#include <stdlib.h>

#include "report/section.h"

#define USUAL_ENTRIES 10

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

struct entry {
	uint64_t ns;
	int64_t from_ns, to_ns; /* since time zero */
	size_t process, order;
	uint32_t label, thread;
	bool still_waiting;
};

struct ranking {
	VEC(struct entry) all; /* candidates, which include the longest entries */
	uint64_t floor_ns;     /* a shorter entry cannot be among the longest */
	size_t offered;
};

struct slowest {
	struct ranking lists[LIST_COUNT];
	struct gc_cycles cycles;
};

static const struct {
	const char *key, *title;
} lists[] = {[CALLS] = {"calls", "Slowest calls"},
             [PAUSES] = {"pauses", "Longest GC pauses"},
             [WAITS] = {"waits", "Longest lock waits"}};

static size_t wanted(const struct report *report)
{
	return report_top(report->options, USUAL_ENTRIES);
}

static int by_length(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return a->ns != b->ns ? COMPARE(b->ns, a->ns) : COMPARE(a->order, b->order);
}

static void trim(struct ranking *ranking, size_t count)
{
	vec_sort(&ranking->all, by_length);
	if (ranking->all.count > count) {
		ranking->all.count = count;
		ranking->floor_ns = ranking->all.items[count - 1].ns + 1;
	}
}

/* A window excludes its end, so `to_ns` is a nanosecond past the last event. */
static void offer(struct slowest *slowest, struct report *report, size_t list,
                  struct interval interval, uint64_t thread, uint32_t label, bool still_waiting)
{
	struct ranking *ranking = &slowest->lists[list];
	struct entry entry = {.ns = interval.end_ns - interval.start_ns,
	                      .from_ns = report_time(report, interval.first_ns),
	                      .to_ns = report_time(report, interval.end_ns + 1),
	                      .process = report->processes,
	                      .order = ranking->offered++,
	                      .label = label,
	                      .still_waiting = still_waiting};

	if (entry.ns < ranking->floor_ns)
		return;
	entry.thread = report_thread(report, thread, interval.start_ns);
	report_check(report, vec_push(&ranking->all, entry));
	if (ranking->all.count / 2 >= wanted(report))
		trim(ranking, wanted(report));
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
		vec_each(entry, &slowest->lists[i].all) {
			json_t *row = doc_object(list, NULL);

			if (i != PAUSES)
				doc_text(row, "name", report_text(report, entry->label));
			doc_text(row, "thread", report_text(report, entry->thread));
			doc_number(row, "process", entry->process);
			doc_number(row, "duration_ns", entry->ns);
			doc_signed(row, "from_ns", entry->from_ns);
			doc_signed(row, "to_ns", entry->to_ns);
			if (entry->still_waiting)
				doc_flag(row, "still_waiting", true);
		}
	}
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
			print_time_option(out, "--from", signed_at(row, "from_ns"));
			print_time_option(out, "--to", signed_at(row, "to_ns"));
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
