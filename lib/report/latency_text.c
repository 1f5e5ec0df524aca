/* Prints the latency section: a table by name, histograms, and the slowest spans. */
#include "base/units.h"
#include "base/utf8.h"
#include "report/latency.h"
#include "report/percentiles.h"

#define USUAL_NAMES 20
#define USUAL_HISTOGRAMS 5
#define BAR_COLUMNS 40

/* The samples that a span must have room for, if they are to tell work from waiting. */
#define FEWEST_SAMPLES 2

static const struct part_of_time {
	const char *key, *title, *cause;
	bool is_measured; /* and not estimated from samples */
} parts[] = {{"cpu_ns", "CPU", "work", false},
             {"pause_ns", "GC", "GC pause", true},
             {"lock_ns", "Locks", "lock wait", true},
             {"other_ns", "Waiting", "waiting", false}};

static double ms_at(const json_t *row, const char *key)
{
	return seconds_at(row, key) * 1e3;
}

static void print_table(const json_t *figures, const struct report_options *options,
                        struct out *out)
{
	size_t most = report_top(options, USUAL_NAMES);

	out_format(out, "\nLatency of spans (ms)\n\t%9s", "Count");
	for (const struct percentile *rank = percentiles; rank->key; rank++)
		out_format(out, " %9s", rank->title);
	out_text(out, " Span\n");
	doc_each_top(row, figures, "spans", most) {
		doc_print(out, row, "\t%(count)9d");
		for (const struct percentile *rank = percentiles; rank->key; rank++)
			out_format(out, " %9.3f", ms_at(row, rank->key));
		doc_print(out, row,
		          number_at(row, "open") ? " %(name)s (%(open)d open)\n" : " %(name)s\n");
	}
	if (length_at(figures, "spans") > most)
		out_format(out, "\tAnd %zu more names; -n 0 shows all.\n",
		           length_at(figures, "spans") - most);
}

/* The slow tail is what matters, so even one span in a million gets a bar. */
static void print_histogram(const json_t *row, struct out *out)
{
	uint64_t highest = 1;

	doc_each(bucket, row, "histogram")
		highest = MAX(highest, number_at(bucket, "count"));
	doc_print(out, row, "\nHistogram of %(name)s\n");
	doc_each(bucket, row, "histogram") {
		uint64_t count = number_at(bucket, "count");

		out_format(out, "\t<= %8g ms %9" PRIu64 "%s", ms_at(bucket, "up_to_ns"), count,
		           count ? " " : "");
		for (uint64_t i = 0; i < (count * BAR_COLUMNS + highest - 1) / highest; i++)
			out_char(out, '#');
		out_char(out, '\n');
	}
}

/* The CPU time of threads that ran at once is more than their share of the span. */
static uint64_t share_ns(const json_t *row, const struct part_of_time *part)
{
	uint64_t left_ns = number_at(row, "duration_ns");

	for (const struct part_of_time *other = parts; other < parts + COUNT_OF(parts); other++)
		left_ns -= other == part || other == parts ? 0 : number_at(row, other->key);
	return MIN(number_at(row, part->key), left_ns);
}

/* "?" if the figures are too rough to tell, or a part that is unknown could be the largest. */
static const char *main_cause(const json_t *row)
{
	const struct part_of_time *most = parts;
	uint64_t duration_ns = number_at(row, "duration_ns"), step_ns = number_at(row, "sample_ns");

	for (const struct part_of_time *part = parts; part < parts + COUNT_OF(parts); part++)
		if (share_ns(row, part) > share_ns(row, most))
			most = part;
	if (most->is_measured && number_at(row, most->key) > duration_ns / 2)
		return most->cause;
	return step_ns && duration_ns >= FEWEST_SAMPLES * step_ns ? most->cause : "?";
}

/* A character that could not be printed is matched by a glob. */
static void print_span_option(const char *name, struct out *out)
{
	char pattern[ANNOTATION_BYTES], *end = pattern;
	const char *next = name;

	while (*next && end < pattern + sizeof(pattern) - 2) {
		bool is_replaced = strncmp(next, UTF8_REPLACEMENT, strlen(UTF8_REPLACEMENT)) == 0;

		*end++ = *(is_replaced ? "*" : next);
		next += is_replaced ? strlen(UTF8_REPLACEMENT) : 1;
	}
	*end = '\0';
	if (!*name)
		return;
	out_text(out, " --span ");
	out_shell_word(out, *next ? name : pattern);
}

static void print_slow(const json_t *row, struct out *out)
{
	out_format(out, "\t%9.3f", ms_at(row, "duration_ns"));
	for (size_t i = 0; i < COUNT_OF(parts); i++)
		if (knows(row, parts[i].key))
			out_format(out, " %8.1f", ms_at(row, parts[i].key));
		else
			out_format(out, " %8s", "?");
	out_format(out, "  %-9s ", flag_at(row, "open") ? "open" : main_cause(row));
	print_span_option(text_at(row, knows(row, "method") ? "method" : "name"), out);
	print_time_option(out, "--began-at", signed_at(row, "from_ns"));
	print_process(out, row);
	out_char(out, '\n');
}

static void print_slowest(const json_t *figures, struct out *out)
{
	uint64_t step_ns = 0;
	bool lacks_cpu = false;

	out_format(out, "\nSlowest spans (ms)\n\t%9s", "Time");
	for (size_t i = 0; i < COUNT_OF(parts); i++)
		out_format(out, " %8s", parts[i].title);
	out_format(out, "  %-9s  Options that select it\n", "Mostly");
	doc_each(row, figures, "slowest") {
		print_slow(row, out);
		step_ns = MAX(step_ns, number_at(row, "sample_ns"));
		lacks_cpu |= !knows(row, "cpu_ns");
	}
	if (step_ns)
		out_format(out,
		           "\tCPU is an estimate, in samples of %g ms, and Waiting is the rest.\n",
		           (double)step_ns / NS_PER_MS);
	if (lacks_cpu)
		out_text(out, "\tCPU and Waiting need all samples of a span; record with "
		              "mlpd-record --cpu=1000.\n");
}

static void print_earlier(const json_t *figures, struct out *out)
{
	if (knows(figures, "earlier_ns"))
		out_format(out, "\tNot counted, as it began earlier: %s, of %.3f ms.\n",
		           text_at(figures, "earlier_name"), ms_at(figures, "earlier_ns"));
}

void latency_print(const json_t *figures, const struct report_options *options, struct out *out)
{
	if (!flag_at(figures, "recorded"))
		return;
	if (!number_at(figures, "count")) {
		out_text(out, "\nLatency of spans\n\tNo span began in the selected part.\n");
		print_earlier(figures, out);
		return;
	}
	print_table(figures, options, out);
	print_earlier(figures, out);
	doc_each_top(row, figures, "spans", report_top(options, USUAL_HISTOGRAMS))
		print_histogram(row, out);
	print_slowest(figures, out);
}
