/* Computes and prints the changes in each metric between a base report and a new one. */
#include "report/compare.h"

#include "report/metrics.h"

#define USUAL_ROWS 10

static const char *const units[] = {
	[METRIC_COUNT] = "count", [METRIC_BYTES] = "bytes", [METRIC_NS] = "ns"};

/* Figures are from 0 to INT64_MAX, so their difference fits. */
static void describe_change(json_t *to, int64_t base, int64_t value)
{
	doc_signed(to, "base", base);
	doc_signed(to, "value", value);
	doc_signed(to, "change", value - base);
}

static int64_t figure_at(const json_t *object, const char *key)
{
	return MAX(signed_at(object, key), 0);
}

static void describe_row(json_t *list, const char *name, int64_t base, int64_t value)
{
	if (base == value)
		return;

	json_t *row = doc_object(list, NULL);
	doc_text(row, "name", name);
	describe_change(row, base, value);
}

static void describe_rows(const struct metric_place *place, const json_t *now, const json_t *before,
                          json_t *list)
{
	json_t *unmatched = json_object(), *old;
	const char *name;

	doc_each(row, before, place->table)
		doc_put(unmatched, text_at(row, "name"), json_incref(row));
	doc_each(row, now, place->table) {
		name = text_at(row, "name");
		describe_row(list, name, figure_at(json_object_get(unmatched, name), place->column),
		             figure_at(row, place->column));
		json_object_del(unmatched, name);
	}
	json_object_foreach(unmatched, name, old)
		describe_row(list, name, figure_at(old, place->column), 0);
	json_decref(unmatched);
	doc_rank(list, "change");
}

void compare_describe(json_t *root, const json_t *base)
{
	json_t *list = doc_list(root, "diff");
	struct out why = {0};

	for (const struct metric *metric = report_metrics; metric->name; metric++) {
		const struct metric_place *place = metric_place(metric);
		const json_t *now = metric_figures(metric, root, &why);
		const json_t *before = metric_figures(metric, base, &why);

		if (!now || !before)
			continue;

		json_t *entry = doc_object(list, NULL);
		doc_text(entry, "name", metric->name);
		doc_text(entry, "unit", units[metric->unit]);
		describe_change(entry, signed_at(before, place->key), signed_at(now, place->key));
		/* Where classes are unknown, a class would seem to have changed. */
		if (place->table && !number_at(now, "unknown_class") &&
		    !number_at(before, "unknown_class"))
			describe_rows(place, now, before, doc_list(entry, "rows"));
	}
	out_free(&why);
}

static void print_heading(const char *name, struct out *out)
{
	out_format(out, "%14s %14s %14s %8s %s\n", "Base", "Now", "Change", "%", name);
}

static void print_row(const json_t *row, bool timed, struct out *out)
{
	int64_t base = signed_at(row, "base"), change = signed_at(row, "change");

	if (timed)
		out_format(out, "%12.3fms %12.3fms %+12.3fms", seconds_at(row, "base") * 1e3,
		           seconds_at(row, "value") * 1e3, seconds_at(row, "change") * 1e3);
	else
		out_format(out, "%14" PRId64 " %14" PRId64 " %+14" PRId64, base,
		           signed_at(row, "value"), change);
	if (base)
		out_format(out, " %+7.1f%%", 100 * (double)change / (double)base);
	else
		out_format(out, " %8s", change ? "new" : "");
	out_format(out, " %s\n", text_at(row, "name"));
}

static bool is_timed(const json_t *metric)
{
	return strcmp(text_at(metric, "unit"), units[METRIC_NS]) == 0;
}

/* Rows go from most growth to most shrinkage, so print both ends of the list. */
static void print_rows(const json_t *metric, size_t most, struct out *out)
{
	size_t count = length_at(metric, "rows");

	if (!count)
		return;
	out_format(out, "\nChanges in %s\n", text_at(metric, "name"));
	print_heading("Name", out);
	doc_each(row, metric, "rows")
		if (signed_at(row, "change") > 0 ? row_index < most : count - row_index <= most)
			print_row(row, is_timed(metric), out);
}

void compare_print(const json_t *root, const struct report_options *options, struct out *out)
{
	out_text(out, "\nChanges from the base\n");
	print_heading("Metric", out);
	doc_each(metric, root, "diff")
		print_row(metric, is_timed(metric), out);
	doc_each(metric, root, "diff")
		print_rows(metric, report_top(options, USUAL_ROWS), out);
}
