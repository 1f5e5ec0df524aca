/* The monitor section: waits for locks, by the lock and by the method that waited. */
#include "report/tally.h"

#define USUAL_SITES 20
#define NAMED_WAITS 10

struct monitors {
	uint64_t acquired, failed;
	struct tally objects; /* of this process */
	json_t *locks;
	struct tally sites;
	json_t *open_waits;
};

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
	struct doc *doc = &report->doc;
	uint64_t ns = wait->end.time_ns - wait->start_ns;

	tally_time(&monitors->objects, report, wait->object, ns);
	tally_time(&monitors->sites, report, wait->site, ns);
	if (wait->end.outcome != WAIT_STILL_ON)
		return;

	json_t *row = doc_object(doc, doc_kept_list(&monitors->open_waits), NULL);
	doc_text(doc, row, "name", report_text(report, wait->site));
	doc_text(doc, row, "thread",
	         report_text(report, report_thread(report, wait->thread, wait->start_ns)));
	doc_number(doc, row, "process", report->processes);
	doc_address(doc, row, "object", wait->object);
	doc_signed(doc, row, "from_ns", report_time(report, wait->start_ns));
	doc_number(doc, row, "wait_ns", ns);
}

static void describe_waits(struct doc *doc, const struct row *row, json_t *to)
{
	doc_number(doc, to, "contentions", row->count);
	doc_number(doc, to, "wait_ns", row->total_ns);
	doc_number(doc, to, "max_wait_ns", row->max_ns);
}

static void end(void *state, struct report *report)
{
	struct monitors *monitors = state;

	vec_each(row, &monitors->objects.rows) {
		json_t *lock = doc_object(&report->doc, doc_kept_list(&monitors->locks), NULL);

		doc_address(&report->doc, lock, "object", row->key);
		describe_waits(&report->doc, row, lock);
		tally_describe_traces(&monitors->objects, report, row->key, lock, "traces");
	}
	tally_free(&monitors->objects);
}

static void describe(void *state, struct report *report, json_t *figures)
{
	struct monitors *monitors = state;
	struct doc *doc = &report->doc;
	struct row total = tally_total(&monitors->sites);

	describe_waits(doc, &total, figures);
	doc_number(doc, figures, "acquired", monitors->acquired);
	doc_number(doc, figures, "failures", monitors->failed);
	doc_rank(doc, doc_share(doc, figures, "locks", &monitors->locks), "wait_ns");

	json_t *list = doc_list(doc, figures, "sites");
	vec_each(row, &monitors->sites.rows)
		describe_waits(doc, row, tally_describe(report, row->key, list));
	doc_rank(doc, list, "wait_ns");
	doc_rank(doc, doc_share(doc, figures, "still_waiting", &monitors->open_waits), "wait_ns");
}

static void print(const json_t *figures, const struct report_options *options, struct out *out)
{
	if (!flag_at(figures, "recorded"))
		return;
	out_text(out, "\nMonitor lock summary\n");
	doc_each_top(lock, figures, "locks", report_top(options, SIZE_MAX)) {
		uint64_t count = number_at(lock, "contentions");

		out_format(out,
		           "\tLock object %s: %" PRIu64 " contentions\n"
		           "\t\t%.6f secs total wait time, %.6f max, %.6f average\n",
		           pointer_at(lock, "object"), count, seconds_at(lock, "wait_ns"),
		           seconds_at(lock, "max_wait_ns"),
		           seconds_at(lock, "wait_ns") / (double)count);
		tally_print_traces(lock, "traces", "contentions", options, out);
	}
	print_figure(out, "Lock contentions", figures, "contentions");
	print_figure(out, "Lock acquired", figures, "acquired");
	print_figure(out, "Lock failures", figures, "failures");
	if (length_at(figures, "sites"))
		out_format(out, "\t%10s %10s %10s Waiting in\n", "Total(s)", "Max(s)", "Waits");
	doc_each_top(site, figures, "sites", report_top(options, USUAL_SITES))
		out_format(out, "\t%10.6f %10.6f %10" PRIu64 " %s\n", seconds_at(site, "wait_ns"),
		           seconds_at(site, "max_wait_ns"), number_at(site, "contentions"),
		           text_at(site, "name"));
	if (length_at(figures, "still_waiting"))
		out_format(out, "\tThreads " STILL_WAITING " at the end of the trace: %zu\n",
		           length_at(figures, "still_waiting"));
	doc_each_top(wait, figures, "still_waiting", report_top(options, USUAL_SITES)) {
		out_format(out, "\t%10.6f secs for lock object %s: [%s] %s",
		           seconds_at(wait, "wait_ns"), pointer_at(wait, "object"),
		           text_at(wait, "thread"), text_at(wait, "name"));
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
	json_decref(monitors->locks);
	json_decref(monitors->open_waits);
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
	.describe = describe,
	.print = print,
	.explain = explain,
	.free = release,
};
