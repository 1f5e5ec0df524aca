/* The header section: who recorded each process, how and when. */
#include <time.h>

#include "report/section.h"

static void end(void *state, struct report *report)
{
	const struct mlpd_header *header = &report->process->header;
	bool has_strings = dialect_header_has_strings(header);
	json_t *process = doc_object(report_list(report, &section_header, "processes"), NULL);

	(void)state;
	doc_number(process, "profiler_major", header->major);
	doc_number(process, "profiler_minor", header->minor);
	doc_number(process, "data_version", header->data_version);
	doc_number(process, "pointer_size", header->pointer_size);
	doc_text(process, "arguments", has_strings ? header->args : NULL);
	doc_text(process, "architecture", has_strings ? header->arch : NULL);
	doc_text(process, "os", has_strings ? header->os : NULL);
	doc_number(process, "timer_overhead_ns", header->timer_overhead_ns);
	doc_number(process, "start_unix_ms", header->start_ms);
	doc_number(process, "pid", header->pid);
	doc_number(process, "port", header->port);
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
		doc_print(out, process,
		          "\nMono log profiler data\n"
		          "\tProfiler version: %(profiler_major)d.%(profiler_minor)d\n"
		          "\tData version: %(data_version)d\n");
		if (knows(process, "arguments"))
			doc_print(out, process,
			          "\tArguments: %(arguments)s\n"
			          "\tArchitecture: %(architecture)s\n"
			          "\tOperating system: %(os)s\n");
		doc_print(out, process,
		          "\tMean timer overhead: %(timer_overhead_ns)d nanoseconds\n");
		print_start(process, out);
		if (number_at(process, "pid"))
			doc_print(out, process, "\tProgram ID: %(pid)d\n");
		if (number_at(process, "port"))
			doc_print(out, process, "\tServer listening on: %(port)d\n");
	}
}

const struct section section_header = {
	.name = "header",
	.end = end,
	.lists = {"processes"},
	.print = print,
};
