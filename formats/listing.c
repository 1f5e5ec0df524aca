/* Describes and prints the source of methods, with the weights beside each line. */
#include "formats/listing.h"

#include <inttypes.h>

#include "base/units.h"

#define TAB_COLUMNS 4

#define MAX_HEADING_LINES 4

struct lister {
	line_reader *read;
	const void *file;
	const char *name; /* the last part of the method's name */
	json_t *list;
	struct out text;
};

static void describe_line(struct lister *lister, struct line_weight line)
{
	const char *text = lister->read(lister->file, line.number);
	json_t *row = doc_object(lister->list, NULL);

	lister->text.length = 0;
	for (const char *at = text; at && *at; at++)
		if (*at == '\t')
			out_format(&lister->text, "%*s",
			           TAB_COLUMNS - (int)(lister->text.length % TAB_COLUMNS), "");
		else
			out_char(&lister->text, *at);
	doc_maybe(row, "line", line.number, line.number);
	doc_number(row, "self", line.self);
	doc_number(row, "total", line.total);
	doc_text(row, "text", text ? out_string(&lister->text) : NULL);
}

/* The symbols begin a method at its first statement. Its heading is the line that has its name. */
static uint64_t find_heading(const struct lister *lister, uint64_t first)
{
	for (uint64_t number = first; number && first - number <= MAX_HEADING_LINES; number--) {
		const char *text = lister->read(lister->file, number);

		if (text && strstr(text, lister->name))
			return number;
	}
	return first;
}

/* Lists the lines from *next on that have no weight, up to `end` and as far as the spans go. */
static void describe_plain(struct lister *lister, const struct listing *listing, uint64_t *next,
                           uint64_t end)
{
	vec_each(span, &listing->spans) {
		for (uint64_t number = MAX(*next, find_heading(lister, span->first));
		     number < end && number <= span->last && lister->read(lister->file, number);
		     *next = ++number)
			describe_line(lister, (struct line_weight){.number = (uint32_t)number});
	}
}

bool listing_describe(const struct listing *listing, line_reader *read, const void *file,
                      json_t *method)
{
	struct lister lister = {.read = read, .file = file};
	uint64_t next = 1;

	csharp_name(listing->method, CSHARP_OWNER, NULL, &lister.text);
	doc_text(method, "name", out_string(&lister.text));

	const char *name = text_at(method, "name"), *dot = strrchr(name, '.');
	lister.name = dot ? dot + 1 : name;
	doc_text(method, "file", listing->path);
	doc_number(method, "self", listing->all.self);
	doc_number(method, "total", listing->all.total);
	lister.list = doc_list(method, "lines");
	vec_each(line, &listing->lines) {
		if (!line->total)
			continue;
		describe_plain(&lister, listing, &next, line->number);
		describe_line(&lister, *line);
		next = (uint64_t)line->number + 1;
	}
	describe_plain(&lister, listing, &next, UINT64_MAX);

	bool ok = !lister.text.errnum;
	out_free(&lister.text);
	return ok;
}

static void print_weight(struct out *out, int width, uint64_t weight)
{
	if (weight)
		out_format(out, "%*" PRIu64 " ", width, weight);
	else
		out_format(out, "%*s ", width, ".");
}

static void print_method(const json_t *method, const json_t *figures, struct out *out)
{
	uint64_t all = number_at(figures, "total"), previous = 0;
	int width = (int)strlen("Total");

	for (uint64_t rest = number_at(method, "total") / 100000; rest; rest /= 10)
		width++;
	doc_print(out, method, "%(name)s in %(file)s: %(self)d self, %(total)d total");
	out_format(out, " of %" PRIu64 " %s (%.1f%%)\n%*s %*s %6s %5s\n", all,
	           text_at(figures, "unit"), percent(number_at(method, "total"), all), width,
	           "Self", width, "Total", "%", "Line");
	doc_each(row, method, "lines") {
		uint64_t number = number_at(row, "line"), total = number_at(row, "total");

		if (previous && number != previous + 1 && knows(row, "text"))
			out_format(out, "%*s\n", 2 * width + 14, "...");
		previous = number;
		print_weight(out, width, number_at(row, "self"));
		print_weight(out, width, total);
		if (total)
			out_format(out, "%5.1f%% ", percent(total, all));
		else
			out_format(out, "%7s", "");
		if (number)
			out_format(out, "%5" PRIu64, number);
		else
			out_format(out, "%5s  [no line]", "?");
		out_format(out, "%s%s\n", *text_at(row, "text") ? "  " : "", text_at(row, "text"));
	}
}

void listing_print(const json_t *figures, struct out *out)
{
	doc_each(method, figures, "methods") {
		out_text(out, method_index ? "\n" : "");
		print_method(method, figures, out);
	}
}
