/* The monitor section: waits for locks, by the lock and by the method that waited. */
#include "report/tally.h"

#define USUAL_SITES 20
#define NAMED_WAITS 10

struct monitors {
	uint64_t acquired, failed;
	struct tally objects; /* of this process */
	struct tally sites;
};

static const struct columns columns = {
	.count = "contentions", .total_ns = "wait_ns", .max_ns = "max_wait_ns"};

static void on_event(void *state, struct report *report, const struct mlpd_event *e)
{
	struct monitors *monitors = state;

	if (e->monitor.phase == MLPD_MONITOR_CONTENTION) {
		tally_add(&monitors->objects, report, e->monitor.object, 1, 0);
		tally_add(&monitors->sites, report, report_site(report, e), 1, 0);
		tally_trace(&monitors->objects, report, e->monitor.object, e, 1);
	}
	monitors->acquired += e->monitor.phase == MLPD_MONITOR_ACQUIRED;
	monitors->failed += e->monitor.phase == MLPD_MONITOR_FAILED;
}

static void on_wait(void *state, struct report *report, const struct wait *wait)
{
	struct monitors *monitors = state;
	uint64_t ns = wait->end.time_ns - wait->start_ns;

	tally_time(&monitors->objects, report, wait->object, ns);
	tally_time(&monitors->sites, report, wait->site, ns);
	if (wait->end.outcome != WAIT_STILL_ON)
		return;

	json_t *row = doc_object(report_list(report, &section_monitor, "still_waiting"), NULL);
	doc_text(row, "name", report_text(report, wait->site));
	doc_text(row, "thread",
	         report_text(report, report_thread(report, wait->thread, wait->start_ns)));
	doc_number(row, "process", report->processes);
	doc_address(row, "object", wait->object);
	doc_signed(row, "from_ns", report_time(report, wait->start_ns));
	doc_number(row, "wait_ns", ns);
}

static void end(void *state, struct report *report)
{
	struct monitors *monitors = state;

	vec_each(row, &monitors->objects.rows) {
		json_t *lock = doc_object(report_list(report, &section_monitor, "locks"), NULL);

		doc_address(lock, "object", row->key);
		tally_describe_row(row, &columns, lock);
		tally_describe_traces(&monitors->objects, report, row->key, lock, "traces");
	}
	tally_free(&monitors->objects);
}

static void describe(void *state, struct report *report, json_t *figures)
{
	struct monitors *monitors = state;
	struct row total = tally_total(&monitors->sites);

	tally_describe_row(&total, &columns, figures);
	doc_number(figures, "acquired", monitors->acquired);
	doc_number(figures, "failures", monitors->failed);
	doc_rank(report_list(report, &section_monitor, "locks"), "wait_ns");
	tally_describe(&monitors->sites, report, &columns,
	               report_list(report, &section_monitor, "sites"), "wait_ns");
	doc_rank(report_list(report, &section_monitor, "still_waiting"), "wait_ns");
}

static void print(const json_t *figures, const struct report_options *options, struct out *out)
{
	if (!flag_at(figures, "recorded"))
		return;
	out_text(out, "\nMonitor lock summary\n");
	doc_each_top(lock, figures, "locks", report_top(options, SIZE_MAX)) {
		doc_print(out, lock,
		          "\tLock object %(object)p: %(contentions)d contentions\n"
		          "\t\t%(wait_ns).6f secs total wait time, %(max_wait_ns).6f max, ");
		out_format(out, "%.6f average\n",
		           seconds_at(lock, "wait_ns") / (double)number_at(lock, "contentions"));
		tally_print_traces(lock, "traces", "contentions", options, out);
	}
	doc_print(out, figures,
	          "\tLock contentions: %(contentions)d\n"
	          "\tLock acquired: %(acquired)d\n"
	          "\tLock failures: %(failures)d\n");
	if (length_at(figures, "sites"))
		out_format(out, "\t%10s %10s %10s Waiting in\n", "Total(s)", "Max(s)", "Waits");
	doc_each_top(site, figures, "sites", report_top(options, USUAL_SITES))
		doc_print(out, site,
		          "\t%(wait_ns)10.6f %(max_wait_ns)10.6f %(contentions)10d %(name)s\n");
	if (length_at(figures, "still_waiting"))
		out_format(out, "\tThreads " STILL_WAITING " at the end of the trace: %zu\n",
		           length_at(figures, "still_waiting"));
	doc_each_top(wait, figures, "still_waiting", report_top(options, USUAL_SITES)) {
		doc_print(
			out, wait,
			"\t%(wait_ns)10.6f secs for lock object %(object)p: [%(thread)s] %(name)s");
		print_process(out, wait);
		out_char(out, '\n');
	}
}

static void explain(const json_t *figures, struct out *out)
{
	size_t count = length_at(figures, "still_waiting");

	doc_each_top(wait, figures, "still_waiting", NAMED_WAITS)
		out_format(out, "%s[%s] in %s", wait_index ? ", " : STILL_WAITING ": ",
		           text_at(wait, "thread"), text_at(wait, "name"));
	if (count > NAMED_WAITS)
		out_format(out, " and %zu more", count - NAMED_WAITS);
}

static void release(void *state)
{
	struct monitors *monitors = state;

	tally_free(&monitors->objects);
	tally_free(&monitors->sites);
}

const struct section section_monitor = {
	.name = "monitor",
	.needs = KIND_BIT(MLPD_MONITOR),
	.events = "lock waits",
	.recording = TO_RECORD_LOCKS,
	.size = sizeof(struct monitors),
	.kinds = KIND_BIT(MLPD_MONITOR),
	.needs_stacks = true,
	.on_event = on_event,
	.on_wait = on_wait,
	.end = end,
	.lists = {"locks", "sites", "still_waiting"},
	.describe = describe,
	.print = print,
	.explain = explain,
	.free = release,
};
