/* Writes an lcov tracefile from the coverage section of a report. */
#include "formats/lcov.h"

#include <inttypes.h>

/* A comma would end the name. */
static void write_name(const json_t *method, struct out *out)
{
	for (const char *c = text_at(method, "name"); *c; c++)
		out_char(out, (char)(*c == ',' ? ';' : *c));
	out_char(out, '\n');
}

static void write_methods(const json_t *file, struct out *out)
{
	size_t hit = 0;

	doc_each(method, file, "methods") {
		out_format(out, "FN:%" PRIu64 ",", number_at(method, "line"));
		write_name(method, out);
	}
	doc_each(method, file, "methods") {
		out_format(out, "FNDA:%" PRIu64 ",", number_at(method, "hits"));
		write_name(method, out);
		hit += number_at(method, "hits") ? 1 : 0;
	}
	out_format(out, "FNF:%zu\nFNH:%zu\n", length_at(file, "methods"), hit);
}

static void write_lines(const json_t *file, struct out *out)
{
	size_t hit = 0;

	doc_each(line, file, "lines") {
		out_format(out, "DA:%" PRIu64 ",%" PRIu64 "\n", number_at(line, "line"),
		           number_at(line, "hits"));
		hit += number_at(line, "hits") ? 1 : 0;
	}
	out_format(out, "LF:%zu\nLH:%zu\n", length_at(file, "lines"), hit);
}

void lcov_write(const json_t *coverage, struct out *out)
{
	doc_each(file, coverage, "files") {
		out_format(out, "TN:\nSF:%s\n", text_at(file, "name"));
		write_methods(file, out);
		write_lines(file, out);
		out_text(out, "end_of_record\n");
	}
}
