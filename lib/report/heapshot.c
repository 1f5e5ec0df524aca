/* The heapshot section: each snapshot by class, and how it differs from the one before. */
#include "heap/histogram.h"
#include "report/tally.h"

#define USUAL_CLASSES 30

struct heapshots {
	struct census census;
	json_t *snapshots;
	struct tally live; /* by class, in the last snapshot of each process */
	bool cut;          /* one of those is not whole */
};

static void take(void *state, struct report *report, const struct mlpd_event *e)
{
	struct heapshots *shots = state;

	shots->census.with_links = report->options->traces;
	if (!report->doc.failed)
		report_check(report, census_note(&shots->census, e, 1, &report->error) == 0);
}

/* Links are in the order of the rows that they lead to, so `next` only moves on. */
static void describe_links(struct report *report, const struct census_sheet *sheet,
                           const struct census_row *row, size_t *next, json_t *klass)
{
	struct doc *doc = &report->doc;

	doc_number(doc, klass, "roots", row->roots);
	doc_number(doc, klass, "pinning_roots", row->pinning_roots);

	json_t *list = doc_list(doc, klass, "referrers");
	for (; *next < sheet->links.count && sheet->links.items[*next].to <= row->label; ++*next) {
		json_t *referrer = doc_object(doc, list, NULL);

		doc_text(doc, referrer, "name",
		         report_text(report, sheet->links.items[*next].from));
		doc_number(doc, referrer, "references", sheet->links.items[*next].count);
	}
	doc_rank(doc, list, "references");
}

static void describe_classes(struct report *report, const struct census_sheet *sheet,
                             const struct census_sheet *before, json_t *list)
{
	struct doc *doc = &report->doc;
	size_t next_link = 0;

	vec_each(row, &sheet->rows) {
		const struct census_row *old = before ? census_find(before, row->label) : NULL;
		json_t *klass = doc_object(doc, list, NULL);

		doc_text(doc, klass, "name", report_text(report, row->label));
		doc_number(doc, klass, "count", row->count);
		doc_number(doc, klass, "bytes", row->bytes);
		if (old) {
			doc_signed(doc, klass, "count_change", (int64_t)(row->count - old->count));
			doc_signed(doc, klass, "bytes_change", (int64_t)(row->bytes - old->bytes));
		}
		if (report->options->traces)
			describe_links(report, sheet, row, &next_link, klass);
	}
	doc_rank(doc, list, report->options->class_rank);
}

static void describe_snapshots(struct heapshots *shots, struct report *report)
{
	const struct census *census = &shots->census;
	struct doc *doc = &report->doc;

	for (size_t i = 0; i < census->shots.all.count; i++) {
		const struct shot *shot = &census->shots.all.items[i];
		json_t *snapshot = doc_object(doc, doc_kept_list(&shots->snapshots), NULL);

		doc_number(doc, snapshot, "process", report->processes);
		doc_number(doc, snapshot, "number", i);
		doc_signed(doc, snapshot, "time_ns", report_time(report, shot->time_ns));
		doc_flag(doc, snapshot, "whole", shot->whole);
		doc_number(doc, snapshot, "count", shot->objects);
		doc_number(doc, snapshot, "bytes", shot->bytes);
		doc_number(doc, snapshot, "roots", shot->roots);
		report->doubts.rootless_snapshots += shot_lacks_roots(shot);
		describe_classes(report, census_of(census, shot),
		                 i ? census_of(census, shot - 1) : NULL,
		                 doc_list(doc, snapshot, "classes"));
	}
}

static void end(void *state, struct report *report)
{
	struct heapshots *shots = state;
	struct census *census = &shots->census;

	if (!report_check(report, census_settle(census, &report->labels, report->names,
	                                        &report->error) == 0))
		return;
	describe_snapshots(shots, report);

	const struct shot *last = shots_pick(&census->shots, SHOTS_LAST, NULL);
	if (last) {
		shots->cut |= !last->whole;
		vec_each(row, &census_of(census, last)->rows)
			tally_add(&shots->live, report, row->label, row->count, row->bytes);
	}
	census_free(census);
	*census = (struct census){0};
}

static void describe(void *state, struct report *report, json_t *figures)
{
	struct heapshots *shots = state;
	struct doc *doc = &report->doc;
	struct row total = tally_total(&shots->live);
	bool known = shots->live.rows.count && !shots->cut;

	doc_maybe(doc, figures, "count", known, total.count);
	doc_maybe(doc, figures, "bytes", known, total.amount);

	json_t *list = doc_list(doc, figures, "classes");
	vec_each(row, &shots->live.rows) {
		json_t *klass = tally_describe(report, row, list);

		doc_number(doc, klass, "count", row->count);
		doc_number(doc, klass, "bytes", row->amount);
	}
	doc_rank(doc, list, report->options->class_rank);
	doc_share(doc, figures, "snapshots", &shots->snapshots);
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
	doc_each(snapshot, figures, "snapshots") {
		out_format(out,
		           "\n\tHeap shot %" PRIu64 " at %.3f secs: size: %" PRIu64
		           ", object count: %" PRIu64 ", class count: %zu, roots: %" PRIu64 "\n",
		           number_at(snapshot, "number"), seconds_at(snapshot, "time_ns"),
		           number_at(snapshot, "bytes"), number_at(snapshot, "count"),
		           length_at(snapshot, "classes"), number_at(snapshot, "roots"));
		if (!flag_at(snapshot, "whole"))
			out_text(out, "\t(the trace holds only a part of it)\n");
		out_format(out, "\t%10s %10s %8s Class name\n", "Bytes", "Count", "Average");
		doc_each_top(klass, snapshot, "classes", report_top(options, USUAL_CLASSES))
			print_class(klass, options, out);
	}
}

static void release(void *state)
{
	struct heapshots *shots = state;

	census_free(&shots->census);
	json_decref(shots->snapshots);
	tally_free(&shots->live);
}

const struct section section_heapshot = {
	"heapshot",
	.needs = KIND_BIT(MLPD_HEAP_OBJECT),
	.events = "heap snapshots",
	.recording = TO_RECORD_SNAPSHOTS,
	.size = sizeof(struct heapshots),
	.kinds = SHOTS_KINDS,
	.take = take,
	.end = end,
	.describe = describe,
	.print = print,
	.free = release,
};
