/* The counters section: the last value of each counter, and with --verbose every reading. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "base/units.h"
#include "report/section.h"
#include "wire/enum_names.h"

#define TICKS_PER_MS 1e4
#define US_PER_MS 1e3

struct reading {
	uint64_t time_ns;
	size_t counter; /* an index into the process's counters */
	size_t order;
	struct mlpd_counter_value value;
};

struct readings {
	VEC(struct reading) all; /* of this process; without --verbose only each counter's latest */
	struct map latest;       /* 1 + an index into all, by counter */
	struct intern text;
};

/* The counters shown without --verbose, as in mprof-report. */
static const char *const usual_names[] = {"User Time",
                                          "System Time",
                                          "Total Time",
                                          "Working Set",
                                          "Private Bytes",
                                          "Virtual Bytes",
                                          "Page Faults",
                                          "CPU Load Average - 1min",
                                          "CPU Load Average - 5min",
                                          "CPU Load Average - 15min",
                                          "Methods from AOT",
                                          "Methods JITted using mono JIT",
                                          "Methods JITted using LLVM",
                                          "Total time spent JITting (sec)"};

static const struct enum_entry section_titles[] = {{MLPD_SECTION_JIT, "Mono JIT"},
                                                   {MLPD_SECTION_GC, "Mono GC"},
                                                   {MLPD_SECTION_METADATA, "Mono Metadata"},
                                                   {MLPD_SECTION_GENERICS, "Mono Generics"},
                                                   {MLPD_SECTION_SECURITY, "Mono Security"},
                                                   {MLPD_SECTION_RUNTIME, "Mono Runtime"},
                                                   {MLPD_SECTION_SYSTEM, "Mono System"},
                                                   {MLPD_SECTION_PROFILER, "Mono Profiler"},
                                                   {MLPD_SECTION_INTERPRETER, "Mono Interp"},
                                                   {MLPD_SECTION_TIERED, "Mono Tiered"},
                                                   {0}};

static const struct enum_entry kind_titles[] = {{MLPD_COUNTER_INT, "Int"},
                                                {MLPD_COUNTER_UINT, "UInt"},
                                                {MLPD_COUNTER_WORD, "Word"},
                                                {MLPD_COUNTER_LONG, "Long"},
                                                {MLPD_COUNTER_ULONG, "ULong"},
                                                {MLPD_COUNTER_DOUBLE, "Double"},
                                                {MLPD_COUNTER_STRING, "String"},
                                                {MLPD_COUNTER_INTERVAL, "Time Interval"},
                                                {0}};

static const struct enum_entry unit_titles[] = {
	{MLPD_UNIT_RAW, "Raw"},     {MLPD_UNIT_BYTES, "Bytes"},           {MLPD_UNIT_TIME, "Time"},
	{MLPD_UNIT_COUNT, "Count"}, {MLPD_UNIT_PERCENTAGE, "Percentage"}, {0}};

static const struct enum_entry variance_titles[] = {{MLPD_VARIANCE_MONOTONIC, "Monotonic"},
                                                    {MLPD_VARIANCE_CONSTANT, "Constant"},
                                                    {MLPD_VARIANCE_VARIABLE, "Variable"},
                                                    {0}};

static bool keep(struct readings *readings, bool all, struct reading reading)
{
	uint64_t number = all ? 0 : map_get(&readings->latest, reading.counter);

	if (!number)
		return vec_push(&readings->all, reading) &&
		       map_set(&readings->latest, reading.counter, readings->all.count);
	if (reading.time_ns >= readings->all.items[number - 1].time_ns)
		readings->all.items[number - 1] = reading;
	return true;
}

static void on_event(void *state, struct report *report, const struct mlpd_event *e)
{
	struct readings *readings = state;
	struct counters *counters = &report->process->counters;

	for (size_t i = 0; i < e->counter_values.count; i++) {
		struct mlpd_counter_value value = e->counter_values.items[i];
		struct counter *counter = counters_find(counters, value.index);

		if (!counter)
			continue;
		counter_run(counter, report->process->header.pointer_size, e->time_ns, &value);
		if (value.kind == MLPD_COUNTER_STRING && value.text)
			report_check(report,
			             (value.text = intern_text(&readings->text, value.text)));

		struct reading reading = {e->time_ns, (size_t)(counter - counters->all.items),
		                          readings->all.count, value};
		report_check(report, keep(readings, report->options->verbose, reading));
	}
}

static int by_counter(const void *left, const void *right)
{
	const struct reading *a = left, *b = right;

	if (a->counter != b->counter)
		return COMPARE(a->counter, b->counter);
	return a->time_ns != b->time_ns ? COMPARE(a->time_ns, b->time_ns)
	                                : COMPARE(a->order, b->order);
}

static void describe_value(const struct mlpd_counter_value *value, json_t *to)
{
	if (value->kind == MLPD_COUNTER_STRING)
		doc_text(to, "value", value->text);
	else if (value->kind == MLPD_COUNTER_DOUBLE)
		doc_put(to, "value", isfinite(value->real) ? json_real(value->real) : json_null());
	else if (value->kind == MLPD_COUNTER_ULONG && value->natural > INT64_MAX)
		doc_put(to, "value", json_real((double)value->natural));
	else
		doc_signed(to, "value", value->integer);
}

static json_t *describe_counter(struct report *report, const struct reading *reading)
{
	const struct mlpd_counter *info =
		&report->process->counters.all.items[reading->counter].info;
	bool own = info->section == MLPD_SECTION_PERFORMANCE;
	json_t *counter = doc_object(report_list(report, &section_counters, "counters"), NULL);

	if (info->name)
		doc_text(counter, "name", info->name);
	else
		doc_address(counter, "name", info->index);
	if (own)
		doc_text(counter, "category", info->category);
	else
		doc_word(counter, "category", section_titles, info->section);
	doc_number(counter, "process", report->processes);
	doc_word(counter, "type", kind_titles, reading->value.kind);
	doc_word(counter, "unit", unit_titles, info->unit);
	doc_word(counter, "variance", variance_titles, info->variance);
	return counter;
}

static void end(void *state, struct report *report)
{
	struct readings *readings = state;
	json_t *counter = NULL, *list = NULL;

	vec_sort(&readings->all, by_counter);
	vec_each(reading, &readings->all) {
		bool first =
			reading == readings->all.items || reading[-1].counter != reading->counter;

		if (first)
			counter = describe_counter(report, reading);
		describe_value(&reading->value, counter);
		if (!report->options->verbose)
			continue;
		if (first)
			list = doc_list(counter, "readings");

		json_t *entry = doc_object(list, NULL);
		doc_signed(entry, "time_ns", report_time(report, reading->time_ns));
		describe_value(&reading->value, entry);
	}
	readings->all.count = 0;
	map_free(&readings->latest);
}

/* ---- Text ---- */

struct line {
	const json_t *counter, *reading;
	uint64_t process;
	int64_t ms;   /* 0 unless the lines go by time */
	size_t group; /* of the category, in the order of first appearance */
	size_t order;
};

struct counter_lines {
	VEC(struct line) all;
	struct intern categories;
};

static bool is_usual(const json_t *counter)
{
	for (size_t i = 0; i < COUNT_OF(usual_names); i++)
		if (strcmp(text_at(counter, "name"), usual_names[i]) == 0)
			return true;
	return false;
}

static bool add_lines(struct counter_lines *lines, const json_t *counter,
                      const struct report_options *options)
{
	const char *category = text_at(counter, "category");
	int64_t group = intern_number(&lines->categories, category, strlen(category));
	struct line line = {.counter = counter,
	                    .reading = counter,
	                    .process = number_at(counter, "process"),
	                    .group = (size_t)group,
	                    .order = lines->all.count};

	if (group < 0)
		return false;
	if (!options->verbose || options->counters_by_category)
		return vec_push(&lines->all, line);
	doc_each(reading, counter, "readings") {
		line.reading = reading;
		line.ms = signed_at(reading, "time_ns") / NS_PER_MS;
		line.order = lines->all.count;
		if (!vec_push(&lines->all, line))
			return false;
	}
	return true;
}

static int by_place(const void *left, const void *right)
{
	const struct line *a = left, *b = right;

	if (a->process != b->process)
		return COMPARE(a->process, b->process);
	if (a->ms != b->ms)
		return COMPARE(a->ms, b->ms);
	return a->group != b->group ? COMPARE(a->group, b->group) : COMPARE(a->order, b->order);
}

/* Prints days, hours, minutes and seconds. */
static void print_time(int64_t ms, struct out *out)
{
	uint64_t length = (uint64_t)llabs(ms), seconds = length / 1000;

	out_format(out, "%s%" PRIu64 ":%02" PRIu64 ":%02" PRIu64 ":%02" PRIu64 ".%03" PRIu64,
	           ms < 0 ? "-" : "", seconds / 86400, seconds / 3600 % 24, seconds / 60 % 60,
	           seconds % 60, length % 1000);
}

static void print_value(const json_t *counter, const json_t *reading, struct out *out)
{
	const json_t *value = json_object_get(reading, "value");
	const char *type = text_at(counter, "type");

	if (strcmp(type, "Time Interval") == 0)
		out_format(out, " : %.3fms\n", json_number_value(value) / US_PER_MS);
	else if (strcmp(type, "Long") == 0 && strcmp(text_at(counter, "unit"), "Time") == 0)
		out_format(out, " : %.3fms\n", json_number_value(value) / TICKS_PER_MS);
	else if (json_is_integer(value))
		doc_print(out, reading, " : %(value)d\n");
	else if (json_is_real(value))
		out_format(out, " : %f\n", json_real_value(value));
	else
		out_format(out, " : %s\n", json_is_string(value) ? text_of(value) : "(null)");
}

static void print_history(const json_t *counter, struct out *out)
{
	doc_print(out, counter,
	          "\t\t%(name)s: [type: %(type)s, unit: %(unit)s, variance: %(variance)s]\n");
	doc_each(reading, counter, "readings") {
		out_text(out, "\t\t\t");
		print_time(signed_at(reading, "time_ns") / NS_PER_MS, out);
		print_value(counter, reading, out);
	}
}

static void print_line(const struct line *line, bool first, const struct report_options *options,
                       struct out *out)
{
	bool by_time = options->verbose && !options->counters_by_category;
	const char *indent = by_time ? "\t\t" : "\t";

	first = first || line[-1].process != line->process;
	if (first)
		out_text(out, "\nCounters:\n");
	first = first || line[-1].ms != line->ms;
	if (first && by_time) {
		out_char(out, '\t');
		print_time(line->ms, out);
		out_text(out, ":\n");
	}
	if (first || line[-1].group != line->group)
		out_format(out, "%s%s:\n", indent, text_at(line->counter, "category"));
	if (options->verbose && !by_time) {
		print_history(line->counter, out);
		return;
	}
	out_format(out, "%s\t%-30s", indent, text_at(line->counter, "name"));
	print_value(line->counter, line->reading, out);
}

static void print(const json_t *figures, const struct report_options *options, struct out *out)
{
	struct counter_lines lines = {0};

	doc_each(counter, figures, "counters")
		if ((options->verbose || is_usual(counter)) && !add_lines(&lines, counter, options))
			out->errnum = ENOMEM;
	vec_sort(&lines.all, by_place);
	vec_each(line, &lines.all)
		print_line(line, line == lines.all.items, options, out);
	free(lines.all.items);
	intern_free(&lines.categories);
}

static void release(void *state)
{
	struct readings *readings = state;

	free(readings->all.items);
	map_free(&readings->latest);
	intern_free(&readings->text);
}

const struct section section_counters = {
	.name = "counters",
	.needs = KIND_BIT(MLPD_COUNTER_VALUES),
	.events = "counters",
	.recording = "mlpd-record, or mono --profile=log:counter",
	.size = sizeof(struct readings),
	.kinds = KIND_BIT(MLPD_COUNTER_VALUES),
	.on_event = on_event,
	.end = end,
	.lists = {"counters"},
	.print = print,
	.free = release,
};
