/* The heapshot section: each snapshot by class, and how it differs from the previous snapshot. */
#include "heap/histogram.h"
#include "report/tally.h"

#define USUAL_CLASSES 30

struct heapshots {
	struct class_histogram histogram;
	json_t *snapshots;
	struct tally live; /* by class, in the last snapshot of each process */
	bool cut;          /* one of those snapshots is not whole */
};

static void on_event(void *state, struct report *report, const struct mlpd_event *e)
{
	struct heapshots *snapshots = state;

	snapshots->histogram.with_links = report->options->traces;
	if (!report->doc.failed)
		report_check(report,
		             class_histogram_add(&snapshots->histogram, e, 1, &report->error) == 0);
}

/* Links are sorted by the row that they lead to, so *next only advances. */
static void describe_links(struct report *report, const struct snapshot_histogram *counts,
                           const struct class_histogram_row *row, size_t *next, json_t *klass)
{
	struct doc *doc = &report->doc;

	doc_number(doc, klass, "roots", row->roots);
	doc_number(doc, klass, "pinning_roots", row->pinning_roots);

	json_t *list = doc_list(doc, klass, "referrers");
	for (; *next < counts->links.count && counts->links.items[*next].to <= row->label;
	     ++*next) {
		json_t *referrer = doc_object(doc, list, NULL);

		doc_text(doc, referrer, "name",
		         report_text(report, counts->links.items[*next].from));
		doc_number(doc, referrer, "references", counts->links.items[*next].count);
	}
	doc_rank(doc, list, "references");
}

static void describe_classes(struct report *report, const struct snapshot_histogram *counts,
                             const struct snapshot_histogram *before, json_t *list)
{
	struct doc *doc = &report->doc;
	size_t next_link = 0;

	vec_each(row, &counts->rows) {
		const struct class_histogram_row *old =
			before ? class_histogram_find(before, row->label) : NULL;
		json_t *klass = doc_object(doc, list, NULL);

		doc_text(doc, klass, "name", report_text(report, row->label));
		doc_number(doc, klass, "count", row->count);
		doc_number(doc, klass, "bytes", row->bytes);
		if (old) {
			doc_signed(doc, klass, "count_change", (int64_t)(row->count - old->count));
			doc_signed(doc, klass, "bytes_change", (int64_t)(row->bytes - old->bytes));
		}
		if (report->options->traces)
			describe_links(report, counts, row, &next_link, klass);
	}
	doc_rank(doc, list, report->options->class_rank);
}

static void describe_snapshots(struct heapshots *snapshots, struct report *report)
{
	const struct class_histogram *histogram = &snapshots->histogram;
	struct doc *doc = &report->doc;

	for (size_t i = 0; i < histogram->snapshots.all.count; i++) {
		const struct snapshot *snapshot = &histogram->snapshots.all.items[i];
		json_t *entry = doc_object(doc, doc_kept_list(&snapshots->snapshots), NULL);

		doc_number(doc, entry, "process", report->processes);
		doc_number(doc, entry, "number", i);
		doc_signed(doc, entry, "time_ns", report_time(report, snapshot->time_ns));
		doc_flag(doc, entry, "whole", snapshot->whole);
		doc_number(doc, entry, "count", snapshot->objects);
		doc_number(doc, entry, "bytes", snapshot->bytes);
		doc_number(doc, entry, "roots", snapshot->roots);
		report->missing.rootless_snapshots += snapshot_lacks_roots(snapshot);
		describe_classes(report, class_histogram_of(histogram, snapshot),
		                 i ? class_histogram_of(histogram, snapshot - 1) : NULL,
		                 doc_list(doc, entry, "classes"));
	}
}

static void end(void *state, struct report *report)
{
	struct heapshots *snapshots = state;
	struct class_histogram *histogram = &snapshots->histogram;

	if (!report_check(report, class_histogram_finish(histogram, &report->labels,
	                                                 report->process, &report->error) == 0))
		return;
	describe_snapshots(snapshots, report);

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
	struct doc *doc = &report->doc;
	struct row total = tally_total(&snapshots->live);
	bool known = snapshots->live.rows.count && !snapshots->cut;

	doc_maybe(doc, figures, "count", known, total.count);
	doc_maybe(doc, figures, "bytes", known, total.bytes);

	json_t *list = doc_list(doc, figures, "classes");
	vec_each(row, &snapshots->live.rows) {
		json_t *klass = tally_describe(report, row->key, list);

		doc_number(doc, klass, "count", row->count);
		doc_number(doc, klass, "bytes", row->bytes);
	}
	doc_rank(doc, list, report->options->class_rank);
	doc_share(doc, figures, "snapshots", &snapshots->snapshots);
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
		out_format(out, "\t\t%" PRIu64 " root references (%" PRIu64 " pinning)\n",
		           number_at(klass, "roots"), number_at(klass, "pinning_roots"));
	doc_each_top(referrer, klass, "referrers", report_top(options, SIZE_MAX))
		out_format(out, "\t\t%" PRIu64 " references from: %s\n",
		           number_at(referrer, "references"), text_at(referrer, "name"));
}

static void print(const json_t *figures, const struct report_options *options, struct out *out)
{
	if (length_at(figures, "snapshots"))
		out_text(out, "\nHeap shot summary\n");
	doc_each(entry, figures, "snapshots") {
		out_format(out,
		           "\n\tHeap shot %" PRIu64 " at %.3f secs: size: %" PRIu64
		           ", object count: %" PRIu64 ", class count: %zu, roots: %" PRIu64 "\n",
		           number_at(entry, "number"), seconds_at(entry, "time_ns"),
		           number_at(entry, "bytes"), number_at(entry, "count"),
		           length_at(entry, "classes"), number_at(entry, "roots"));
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
	json_decref(snapshots->snapshots);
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
	.describe = describe,
	.print = print,
	.free = release,
};
