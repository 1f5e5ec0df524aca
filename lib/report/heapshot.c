/* The heapshot section: each snapshot by class, and how it differs from the previous snapshot. */
#include "heap/histogram.h"
#include "report/tally.h"

#define USUAL_CLASSES 30

struct heapshots {
	struct class_histogram histogram;
	struct tally live; /* by class, in the last snapshot of each process */
	bool cut;          /* one of those snapshots is not whole */
};

static void on_event(void *state, struct report *report, const struct mlpd_event *e)
{
	struct heapshots *snapshots = state;

	snapshots->histogram.with_links = report->options->traces;
	if (!report->failed)
		report_check(report,
		             class_histogram_add(&snapshots->histogram, e, 1, &report->error) == 0);
}

/* Links are sorted by the row that they lead to, so *next only advances. */
static void describe_links(struct report *report, const struct snapshot_histogram *counts,
                           const struct class_histogram_row *row, size_t *next, json_t *klass)
{
	doc_number(klass, "roots", row->roots);
	doc_number(klass, "pinning_roots", row->pinning_roots);

	json_t *list = doc_list(klass, "referrers");
	for (; *next < counts->links.count && counts->links.items[*next].to <= row->label;
	     ++*next) {
		json_t *referrer = doc_object(list, NULL);

		doc_text(referrer, "name", report_text(report, counts->links.items[*next].from));
		doc_number(referrer, "references", counts->links.items[*next].count);
	}
	doc_rank(list, "references");
}

static void describe_classes(struct report *report, const struct snapshot_histogram *counts,
                             const struct snapshot_histogram *before, json_t *list)
{
	size_t next_link = 0;

	vec_each(row, &counts->rows) {
		const struct class_histogram_row *old =
			before ? class_histogram_find(before, row->label) : NULL;
		json_t *klass = doc_object(list, NULL);

		doc_text(klass, "name", report_text(report, row->label));
		doc_number(klass, "count", row->count);
		doc_number(klass, "bytes", row->bytes);
		if (old) {
			doc_signed(klass, "count_change", (int64_t)(row->count - old->count));
			doc_signed(klass, "bytes_change", (int64_t)(row->bytes - old->bytes));
		}
		if (report->options->traces)
			describe_links(report, counts, row, &next_link, klass);
	}
	doc_rank(list, report->options->class_rank);
}

static void describe_snapshots(const struct class_histogram *histogram, struct report *report)
{
	json_t *list = report_list(report, &section_heapshot, "snapshots");

	for (size_t i = 0; i < histogram->snapshots.all.count; i++) {
		const struct snapshot *snapshot = &histogram->snapshots.all.items[i];
		json_t *entry = doc_object(list, NULL);

		doc_number(entry, "process", report->processes);
		doc_number(entry, "number", i);
		doc_signed(entry, "time_ns", report_time(report, snapshot->time_ns));
		doc_flag(entry, "whole", snapshot->whole);
		doc_number(entry, "count", snapshot->objects);
		doc_number(entry, "bytes", snapshot->bytes);
		doc_number(entry, "roots", snapshot->roots);
		report->missing.rootless_snapshots += snapshot_lacks_roots(snapshot);
		describe_classes(report, class_histogram_of(histogram, snapshot),
		                 i ? class_histogram_of(histogram, snapshot - 1) : NULL,
		                 doc_list(entry, "classes"));
	}
}

static void end(void *state, struct report *report)
{
	struct heapshots *snapshots = state;
	struct class_histogram *histogram = &snapshots->histogram;

	if (!report_check(report, class_histogram_finish(histogram, &report->labels,
	                                                 report->process, &report->error) == 0))
		return;
	describe_snapshots(histogram, report);

	const struct snapshot *last = snapshots_pick(&histogram->snapshots, SNAPSHOTS_LAST, NULL);
	if (last) {
		snapshots->cut |= !last->whole;
		vec_each(row, &class_histogram_of(histogram, last)->rows)
			tally_add(&snapshots->live, report, row->label, row->count, row->bytes);
	}
	class_histogram_free(histogram);
	*histogram = (struct class_histogram){0};
}

static void describe(void *state, struct report *report, json_t *figures)
{
	struct heapshots *snapshots = state;
	struct columns columns = {.count = "count", .bytes = "bytes"};
	struct row total = tally_total(&snapshots->live);
	bool known = snapshots->live.rows.count && !snapshots->cut;

	doc_maybe(figures, "count", known, total.count);
	doc_maybe(figures, "bytes", known, total.bytes);
	tally_describe(&snapshots->live, report, &columns, doc_list(figures, "classes"),
	               report->options->class_rank);
}

static void print_class(const json_t *klass, const struct report_options *options, struct out *out)
{
	uint64_t bytes = number_at(klass, "bytes"), count = number_at(klass, "count");

	out_format(out, "\t%10" PRIu64 " %10" PRIu64 " %8" PRIu64 " %s", bytes, count,
	           average(bytes, count), text_at(klass, "name"));
	if (knows(klass, "bytes_change"))
		out_format(out, " (bytes: %+" PRId64 ", count: %+" PRId64 ")",
		           signed_at(klass, "bytes_change"), signed_at(klass, "count_change"));
	out_char(out, '\n');
	if (number_at(klass, "roots"))
		doc_print(out, klass,
		          "\t\t%(roots)d root references (%(pinning_roots)d pinning)\n");
	doc_each_top(referrer, klass, "referrers", report_top(options, SIZE_MAX))
		doc_print(out, referrer, "\t\t%(references)d references from: %(name)s\n");
}

static void print(const json_t *figures, const struct report_options *options, struct out *out)
{
	if (length_at(figures, "snapshots"))
		out_text(out, "\nHeap shot summary\n");
	doc_each(entry, figures, "snapshots") {
		doc_print(out, entry,
		          "\n\tHeap shot %(number)d at %(time_ns).3f secs: size: %(bytes)d, "
		          "object count: %(count)d, class count: %(classes)n, roots: %(roots)d\n");
		if (!flag_at(entry, "whole"))
			out_text(out, "\t(the trace holds only a part of it)\n");
		out_format(out, "\t%10s %10s %8s Class name\n", "Bytes", "Count", "Average");
		doc_each_top(klass, entry, "classes", report_top(options, USUAL_CLASSES))
			print_class(klass, options, out);
	}
}

static void release(void *state)
{
	struct heapshots *snapshots = state;

	class_histogram_free(&snapshots->histogram);
	tally_free(&snapshots->live);
}

const struct section section_heapshot = {
	.name = "heapshot",
	.needs = KIND_BIT(MLPD_HEAP_OBJECT),
	.events = "heap snapshots",
	.recording = TO_RECORD_SNAPSHOTS,
	.size = sizeof(struct heapshots),
	.kinds = SNAPSHOTS_KINDS,
	.on_event = on_event,
	.end = end,
	.lists = {"snapshots"},
	.describe = describe,
	.print = print,
	.free = release,
};
