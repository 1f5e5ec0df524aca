/* Describes and prints the methods that explain the difference between two profiles. */
#include "formats/explanation.h"

#include <math.h>

#include "base/units.h"
#include "report/section.h"

#define USUAL_ROWS 15
#define USUAL_NOISE 5

/* The largest double that converts to a number of the document. */
#define MAX_FIGURE 0x1.fffffffffffffp62

static void describe_shift(struct shift shift, json_t *to)
{
	int64_t base = llround(fmin(shift.before, MAX_FIGURE));
	int64_t value = llround(fmin(shift.after, MAX_FIGURE));

	doc_signed(to, "base", base);
	doc_signed(to, "value", value);
	doc_signed(to, "change", value - base);
}

void explanation_describe(const struct explanation *explanation, const struct profile *profile,
                          json_t *figures)
{
	doc_text(figures, "weight", profile->weight->name);
	doc_text(figures, "unit", profile->weight->unit);
	doc_put(figures, "base_scale", json_real(explanation->scale));
	describe_shift(explanation->total, figures);

	json_t *list = doc_list(figures, "methods");
	vec_each(cause, &explanation->causes) {
		json_t *row = doc_object(list, NULL);

		doc_text(row, "name", labels_text(&profile->labels, cause->label));
		describe_shift(cause->shift, row);
		doc_flag(row, "noise", cause->is_noise);
		doc_text(row, "mostly",
		         cause->detail == NO_LABEL ? NULL
		                                   : labels_text(&profile->labels, cause->detail));
	}
}

static void print_row(const json_t *row, const json_t *totals, const char *name, struct out *out)
{
	out_format(out, "%11" PRId64 " %5.1f%% %11" PRId64 " %5.1f%% %+11" PRId64 " %s%s\n",
	           signed_at(row, "base"),
	           percent(number_at(row, "base"), number_at(totals, "base")),
	           signed_at(row, "value"),
	           percent(number_at(row, "value"), number_at(totals, "value")),
	           signed_at(row, "change"), name, flag_at(row, "noise") ? " (within noise)" : "");
	if (knows(row, "mostly"))
		out_format(out, "%52s%s\n", "mostly ", text_at(row, "mostly"));
}

void explanation_print(const json_t *figures, const struct report_options *options, struct out *out)
{
	double scale = json_real_value(json_object_get(figures, "base_scale"));
	size_t noise_left = report_top(options, USUAL_NOISE), real = 0;

	doc_print(out, figures, "Changes in %(weight)s, by total weight");
	if (strcmp(text_at(figures, "unit"), "ns") == 0)
		out_text(out, " in ns");
	if (scale != 1)
		out_format(out, ", with the base scaled by %.3g", scale);
	out_format(out, "\n%18s %18s %11s Method\n", "Base", "Now", "Change");
	print_row(figures, figures, "[all]", out);
	doc_each_top(row, figures, "methods", report_top(options, USUAL_ROWS)) {
		if (!flag_at(row, "noise"))
			real++;
		else if (!noise_left--)
			break;
		print_row(row, figures, text_at(row, "name"), out);
	}
	if (!real)
		out_text(out, length_at(figures, "methods")
		                      ? "No method has changed by more than sampling noise.\n"
		                      : "No method has changed.\n");
}
