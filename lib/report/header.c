/* The header section: who recorded each process, how and when. */
#include <time.h>

#include "report/section.h"

struct headers {
	json_t *processes;
};

static void end(void *state, struct report *report)
{
	struct headers *headers = state;
	const struct mlpd_header *header = &report->process->header;
	bool has_strings = dialect_header_has_strings(header);
	struct doc *doc = &report->doc;
	json_t *process = doc_object(doc, doc_kept_list(&headers->processes), NULL);

	doc_number(doc, process, "profiler_major", header->major);
	doc_number(doc, process, "profiler_minor", header->minor);
	doc_number(doc, process, "data_version", header->data_version);
	doc_number(doc, process, "pointer_size", header->pointer_size);
	doc_text(doc, process, "arguments", has_strings ? header->args : NULL);
	doc_text(doc, process, "architecture", has_strings ? header->arch : NULL);
	doc_text(doc, process, "os", has_strings ? header->os : NULL);
	doc_number(doc, process, "timer_overhead_ns", header->timer_overhead_ns);
	doc_number(doc, process, "start_unix_ms", header->start_ms);
	doc_number(doc, process, "pid", header->pid);
	doc_number(doc, process, "port", header->port);
}

static void describe(void *state, struct report *report, json_t *figures)
{
	struct headers *headers = state;

	doc_share(&report->doc, figures, "processes", &headers->processes);
}

static void print_start(const json_t *process, struct out *out)
{
	time_t seconds = (time_t)(signed_at(process, "start_unix_ms") / 1000);
	char text[64] = "";
	struct tm parts;

	if (gmtime_r(&seconds, &parts))
		strftime(text, sizeof(text), "%a %b %e %H:%M:%S %Y", &parts);
	out_format(out, "\tProgram startup: %s\n", text);
}

static void print(const json_t *figures, const struct report_options *options, struct out *out)
{
	(void)options;
	doc_each(process, figures, "processes") {
		out_format(
			out,
			"\nMono log profiler data\n\tProfiler version: %" PRIu64 ".%" PRIu64 "\n",
			number_at(process, "profiler_major"), number_at(process, "profiler_minor"));
		print_figure(out, "Data version", process, "data_version");
		if (knows(process, "arguments"))
			out_format(out,
			           "\tArguments: %s\n\tArchitecture: %s\n\tOperating system: %s\n",
			           text_at(process, "arguments"), text_at(process, "architecture"),
			           text_at(process, "os"));
		out_format(out, "\tMean timer overhead: %" PRIu64 " nanoseconds\n",
		           number_at(process, "timer_overhead_ns"));
		print_start(process, out);
		if (number_at(process, "pid"))
			print_figure(out, "Program ID", process, "pid");
		if (number_at(process, "port"))
			print_figure(out, "Server listening on", process, "port");
	}
}

static void release(void *state)
{
	json_decref(((struct headers *)state)->processes);
}

const struct section section_header = {
	.name = "header",
	.size = sizeof(struct headers),
	.end = end,
	.describe = describe,
	.print = print,
	.free = release,
};
