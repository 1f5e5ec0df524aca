/* Prints the summary on one screen. Each part ends with the command that shows more of it. */
#include <errno.h>

#include "base/path.h"
#include "base/units.h"
#include "base/utf8.h"
#include "report/summary.h"

#define USUAL_METHODS 5
#define USUAL_CLASSES 3
#define USUAL_SITES 2

/* The characters of a name that fit a row of 80 columns. */
#define NAME_COLUMNS 64

struct page {
	const struct report_options *options;
	struct out *out;
};

/* --verbose shows whole names. */
static void print_name(const struct page *page, const char *name)
{
	size_t length = 0;
	uint32_t character;

	for (size_t i = 0; name[length] && i < NAME_COLUMNS; i++)
		length += utf8_next(name + length, &character);
	if (page->options->verbose || strlen(name + length) <= strlen("..."))
		out_text(page->out, name);
	else
		out_format(page->out, "%.*s...", (int)length, name);
}

static void print_command(const struct page *page, const char *command)
{
	out_format(page->out, "  more: %s %s\n", command, page->options->files);
}

static void print_share(const struct page *page, uint64_t part, uint64_t whole, const char *name)
{
	out_format(page->out, "%7.1f%% ", percent(part, whole));
	print_name(page, name);
}

static void print_cpu(const struct page *page, const json_t *summary)
{
	const json_t *cpu = json_object_get(summary, "cpu");
	struct out *out = page->out;

	out_text(out, flag_at(summary, "on_wall") ? "Time: " : "CPU: ");
	if (knows(summary, "sampled_ns"))
		doc_print(out, summary, "%(sampled_ns).2f s in ");
	doc_print(out, summary, "%(samples)d samples");
	if (number_at(summary, "idle"))
		doc_print(out, summary, ", without %(idle)d idle ones");
	doc_print(out, summary, ", of a run of %(duration_ns).2f s\n");
	for (const struct cpu_use_name *use = cpu_use_names; use < cpu_use_names + CPU_USES;
	     use++) {
		if (use > &cpu_use_names[CPU_NATIVE] && !number_at(cpu, use->key))
			continue;
		if (knows(cpu, use->key))
			print_share(page, number_at(cpu, use->key), number_at(summary, "samples"),
			            use->words);
		else
			out_format(out, "%8s %s: not recorded, so a part of the native code", "?",
			           use->words);
		out_char(out, '\n');
	}
}

/* The name without its signature is shorter to type, and matches all parts of the method. */
static void print_source_command(const struct page *page, const char *name)
{
	struct out command = {0}, method = {0};
	size_t length = strcspn(name, "(");

	out_bytes(&method, name, length - (length && name[length - 1] == ' '));
	out_text(&command, "mlpd-report --source ");
	out_shell_word(&command, length ? out_string(&method) : name);
	print_command(page, out_string(&command));
	if ((command.errnum || method.errnum) && !page->out->errnum)
		page->out->errnum = ENOMEM;
	out_free(&command);
	out_free(&method);
}

static void print_methods(const struct page *page, const json_t *summary)
{
	const json_t *with_line = NULL;

	if (!length_at(summary, "methods"))
		return;
	out_text(page->out, "Methods, each with the library and native code that it calls:\n");
	doc_each_top(row, summary, "methods", report_top(page->options, USUAL_METHODS)) {
		print_share(page, number_at(row, "samples"), number_at(summary, "samples"),
		            text_at(row, "name"));
		if (knows(row, "line"))
			out_format(page->out, " %s:%" PRIu64, path_file_name(text_at(row, "file")),
			           number_at(row, "line"));
		if (knows(row, "line") && !with_line)
			with_line = row;
		out_char(page->out, '\n');
	}
	if (with_line)
		print_source_command(page, text_at(with_line, "name"));
	else
		print_command(page, "mlpd-report --reports=sample --csharp --no-native");
}

/* Prints the rows of `list` with the highest `key`, as shares of that figure in `figures`. */
static void print_top(const struct page *page, const json_t *figures, const char *list,
                      const char *key, size_t usual)
{
	json_t *ranked = json_copy(json_object_get(figures, list));
	size_t count = MIN(json_array_size(ranked), report_top(page->options, usual));

	doc_rank(ranked, key);
	for (size_t i = 0; i < count; i++) {
		const json_t *row = json_array_get(ranked, i);

		print_share(page, number_at(row, key), number_at(figures, key),
		            text_at(row, "name"));
		out_char(page->out, '\n');
	}
	json_decref(ranked);
}

static void print_calls(const struct page *page, const json_t *call, bool with_methods)
{
	if (!number_at(call, "calls"))
		return;
	doc_print(page->out, call, "Calls: %(calls)d in %(self_ns).2f s");
	out_text(page->out, with_methods ? ", by self time:\n" : "\n");
	if (with_methods)
		print_top(page, call, "methods", "self_ns", USUAL_METHODS);
	print_command(page, "mlpd-report --reports=call --csharp -n 20");
}

static void print_classes(const struct page *page, const json_t *alloc)
{
	if (!flag_at(alloc, "recorded")) {
		out_text(page->out, "Classes allocated: not recorded; use mlpd-record --alloc\n");
		return;
	}

	out_format(page->out, "Classes allocated: %s", flag_at(alloc, "estimated") ? "about " : "");
	out_size(page->out, number_at(alloc, "bytes"));
	out_format(page->out, " in %" PRIu64 " objects\n", number_at(alloc, "count"));
	print_top(page, alloc, "classes", "bytes", USUAL_CLASSES);
	print_command(page, "mlpd-report --reports=alloc --traces --csharp -n 5");
}

/* Prints the heading of a part, and returns whether the part has anything to show. */
static bool begin_part(const struct page *page, const char *title, const json_t *figures,
                       const char *key)
{
	if (number_at(figures, key))
		out_format(page->out, "%s: %" PRIu64, title, number_at(figures, key));
	else
		out_format(page->out, "%s: %s\n", title,
		           flag_at(figures, "recorded") ? "none" : "not recorded");
	return number_at(figures, key);
}

static void print_times(const struct page *page, const json_t *figures, const char *total,
                        const char *longest)
{
	out_format(page->out, ", %.1f ms in all, the longest %.1f ms\n",
	           seconds_at(figures, total) * 1e3, seconds_at(figures, longest) * 1e3);
}

static void print_pauses(const struct page *page, const json_t *gc)
{
	if (!begin_part(page, "GC pauses", gc, "pauses"))
		return;
	print_times(page, gc, "pause_total_ns", "pause_max_ns");
	print_command(page, "mlpd-report --reports=gc,slowest");
}

static void print_waits(const struct page *page, const json_t *monitor)
{
	if (!begin_part(page, "Lock waits", monitor, "contentions"))
		return;
	print_times(page, monitor, "wait_ns", "max_wait_ns");
	print_top(page, monitor, "sites", "wait_ns", USUAL_SITES);
	print_command(page, "mlpd-report --reports=monitor --traces --csharp");
}

static void print_throws(const struct page *page, const json_t *exception)
{
	if (!begin_part(page, "Throws", exception, "throws"))
		return;
	out_char(page->out, '\n');
	print_top(page, exception, number_at(exception, "unknown_class") ? "sites" : "classes",
	          "throws", 1);
	print_command(page, "mlpd-report --reports=exception --csharp");
}

static void print_spans(const struct page *page, const json_t *latency)
{
	const json_t *slowest = json_array_get(json_object_get(latency, "slowest"), 0);

	if (!slowest)
		return;
	out_format(page->out, "Spans: %" PRIu64 ", the slowest %.1f ms in ",
	           number_at(latency, "count"), seconds_at(slowest, "duration_ns") * 1e3);
	print_name(page, text_at(slowest, "name"));
	out_char(page->out, '\n');
	print_command(page, "mlpd-report --reports=latency");
}

static void print_rest(const struct page *page, const json_t *summary)
{
	static const struct {
		const char *key, *start;
	} others[] = {{"has_waits", "Waiting threads: mlpd-report --reports=sample --csharp -n 10"},
	              {"has_snapshots", "Heap snapshots: mlpd-heap"},
	              {"has_native", "Native allocations: mlpd-report --reports=native"},
	              {"has_coverage", "Coverage: mlpd-report --reports=coverage"}};
	size_t count = length_at(summary, "without_symbols");
	size_t most = report_top(page->options, USUAL_METHODS);

	for (size_t i = 0; i < COUNT_OF(others); i++)
		if (flag_at(summary, others[i].key))
			out_format(page->out, "%s %s\n", others[i].start, page->options->files);
	doc_each_top(name, summary, "without_symbols", most)
		out_format(page->out, "%s%s",
		           name_index ? ", " : "No symbols, and so no lines: ", text_of(name));
	if (count > most)
		out_format(page->out, " and %zu more", count - most);
	out_text(page->out, count ? "\n" : "");
}

void summary_print(const json_t *root, const struct report_options *options, struct out *out)
{
	const json_t *summary = json_object_get(root, section_summary.name);
	struct page page = {options, out};

	if (number_at(summary, "samples"))
		print_cpu(&page, summary);
	else if (number_at(summary, "idle"))
		doc_print(out, summary,
		          "CPU: only idle samples, in a run of %(duration_ns).2f s\n");
	else
		doc_print(
			out, summary,
			"CPU: no samples in a run of %(duration_ns).2f s; use mlpd-record --cpu\n");
	print_methods(&page, summary);
	print_calls(&page, json_object_get(root, section_call.name),
	            !length_at(summary, "methods"));
	print_classes(&page, json_object_get(root, section_alloc.name));
	print_pauses(&page, json_object_get(root, section_gc.name));
	print_waits(&page, json_object_get(root, section_monitor.name));
	print_throws(&page, json_object_get(root, section_exception.name));
	print_spans(&page, json_object_get(root, section_latency.name));
	print_rest(&page, summary);
}
