/* The table of a report's metrics, and their look-up in its document. */
#include "report/metrics.h"

#include <stdlib.h>

#define AT(name, ...) (&(const struct metric_place){.section = &section_##name, __VA_ARGS__})

#define OF_SPANS(key) AT(latency, key, "spans", key, "no span began in the selected part")

#define NO_PERIOD \
	"the trace does not tell what time a sample stands for; record with mlpd-record --cpu"
#define TO_SAVE_CALLS "a saved report has the calls of a method only if --span or a limit named it"
#define NO_FREES "below data version 13 a trace has no native frees"
#define NO_RESIZES "the trace has no heap sizes; record with mlpd-record"
#define NO_WHOLE_SNAPSHOT "the trace has no whole heap snapshot; record with mlpd-record --heapshot"

/* clang-format off */
const struct metric report_metrics[] = {
	{"samples", METRIC_COUNT, NULL, "samples, without idle ones",
	 AT(sample, "counted", "shares", "self")},
	{"sample-time", METRIC_NS, NULL, "the time that those stand for",
	 AT(sample, "counted_ns", .lack = NO_PERIOD)},
	{"call-time", METRIC_NS, NULL, "the self time of all calls",
	 AT(call, "self_ns", "methods", "self_ns")},
	{"calls", METRIC_COUNT, NULL, "calls, those of wrappers too",
	 AT(call, "calls", "methods", "calls")},
	{"alloc-bytes", METRIC_BYTES, "CLASS", "bytes allocated",
	 AT(alloc, "bytes", "classes", "bytes")},
	{"alloc-count", METRIC_COUNT, "CLASS", "objects allocated",
	 AT(alloc, "count", "classes", "count")},
	{"throws", METRIC_COUNT, "CLASS", "exceptions thrown",
	 AT(exception, "throws", "classes", "throws")},
	{"lock-wait", METRIC_NS, NULL, "time spent waiting for locks",
	 AT(monitor, "wait_ns", "sites", "wait_ns")},
	{"lock-wait-max", METRIC_NS, NULL, "the longest such wait", AT(monitor, "max_wait_ns")},
	{"lock-count", METRIC_COUNT, NULL, "waits for locks", AT(monitor, "contentions")},
	{"gc-count", METRIC_COUNT, NULL, "collections", AT(gc, "collections")},
	{"gc-major-count", METRIC_COUNT, NULL, "major collections", AT(gc, "major_collections")},
	{"gc-pause-total", METRIC_NS, NULL, "time with the world stopped", AT(gc, "pause_total_ns")},
	{"gc-pause-p50", METRIC_NS, NULL, "the median pause", AT(gc, "pause_p50_ns")},
	{"gc-pause-p90", METRIC_NS, NULL, "the 90th percentile of pauses", AT(gc, "pause_p90_ns")},
	{"gc-pause-p99", METRIC_NS, NULL, "the 99th percentile of pauses", AT(gc, "pause_p99_ns")},
	{"gc-pause-max", METRIC_NS, NULL, "the longest pause", AT(gc, "pause_max_ns")},
	{"heap-size-max", METRIC_BYTES, NULL, "the largest size of the heap",
	 AT(gc, "max_heap_bytes", .lack = NO_RESIZES)},
	{"live-bytes", METRIC_BYTES, "CLASS", "bytes in the last heap snapshot",
	 AT(heapshot, "bytes", "classes", "bytes", NO_WHOLE_SNAPSHOT)},
	{"live-count", METRIC_COUNT, "CLASS", "objects in the last heap snapshot",
	 AT(heapshot, "count", "classes", "count", NO_WHOLE_SNAPSHOT)},
	{"native-bytes", METRIC_BYTES, NULL, "native bytes allocated",
	 AT(native, "bytes", "sites", "bytes")},
	{"native-count", METRIC_COUNT, NULL, "native allocations",
	 AT(native, "count", "sites", "count")},
	{"native-leaked", METRIC_BYTES, NULL, "native bytes never freed",
	 AT(native, "leaked_bytes", "sites", "leaked_bytes", NO_FREES)},
	{"native-peak", METRIC_BYTES, NULL, "the native heap at its highest",
	 AT(native, "peak_bytes", "sites", "peak_bytes", NO_FREES)},
	{"native-temporary", METRIC_COUNT, NULL, "native blocks freed before the next",
	 AT(native, "temporary_count", "sites", "temporary_count", NO_FREES)},
	{"latency-p50", METRIC_NS, "SPAN", "the median duration of spans", OF_SPANS("p50_ns")},
	{"latency-p90", METRIC_NS, "SPAN", "the 90th percentile of spans", OF_SPANS("p90_ns")},
	{"latency-p99", METRIC_NS, "SPAN", "the 99th percentile of spans", OF_SPANS("p99_ns")},
	{"latency-max", METRIC_NS, "SPAN", "the slowest span", OF_SPANS("max_ns")},
	{"jit-count", METRIC_COUNT, NULL, "compiled methods", AT(jit, "compiled_methods")},
	{"jit-bytes", METRIC_BYTES, NULL, "the size of their code", AT(jit, "code_bytes")},
	{0},
};
/* clang-format on */

bool metrics_use(const struct section *section)
{
	for (const struct metric *metric = report_metrics; metric->name; metric++)
		if (metric_place(metric)->section == section)
			return true;
	return false;
}

const json_t *metric_figures(const struct metric *metric, const json_t *root, struct out *why)
{
	const struct metric_place *place = metric_place(metric);
	const struct section *section = place->section;
	const json_t *figures = json_object_get(root, section->name);
	const json_t *figure = json_object_get(figures, place->key);

	if (!figures && section->needs_spans) {
		out_text(why, "the report has no spans; " TO_SAVE_CALLS);
	} else if (!figures) {
		out_format(why, "the saved report has no %s section; save it without --reports",
		           section->name);
	} else if (!flag_at(figures, "recorded") || flag_at(figures, "partial")) {
		out_text(why, flag_at(figures, "recorded") ? "one of the traces has "
		                                           : "the trace has ");
		section_format_lack(section, why);
	} else if (json_is_null(figure) && place->lack) {
		out_text(why, place->lack);
	} else if (!json_is_integer(figure) || json_integer_value(figure) < 0) {
		out_format(why,
		           "the saved report has no good \"%s\" in its %s section; save it again",
		           place->key, section->name);
	} else {
		return figures;
	}
	return NULL;
}

/* Lists the classes of the table first, and then the classes of `known`. */
static bool list_classes(const json_t *figures, const char *table, const struct report *known,
                         struct candidates *classes)
{
	doc_each(row, figures, table)
		if (!vec_push(&classes->names, text_at(row, "name")))
			return false;
	for (size_t i = 0; known && i < known->classes.count; i++)
		if (!vec_push(&classes->names, report_text(known, known->classes.items[i])))
			return false;
	return true;
}

/* Of several names that match, the worst counts. A call has Mono's name whatever the options. */
static bool metric_of_span(const struct metric_place *place, const json_t *figures,
                           const char *pattern, bool is_base, uint64_t *value, struct out *why)
{
	struct candidates names = {.qualified = true};
	bool ok = true;

	doc_each(row, figures, place->table)
		ok = ok &&
		     vec_push(&names.names, text_at(row, knows(row, "method") ? "method" : "name"));

	bool *matches = ok ? calloc(names.names.count + 1, sizeof(*matches)) : NULL;
	int64_t count = matches ? match_names(&names, pattern, matches) : -1;
	*value = 0;
	doc_each_top(row, figures, place->table, count > 0 ? SIZE_MAX : 0)
		*value = MAX(*value, matches[row_index] ? number_at(row, place->column) : 0);
	if (count < 0)
		out_text(why, "out of memory");
	else if (!count)
		match_complain(&names, "span", pattern, why);
	if (!count && is_base)
		out_text(why, "; " TO_SAVE_CALLS);
	free(matches);
	free(names.names.items);
	return count > 0;
}

bool metric_of_class(const struct metric *metric, const json_t *figures, const char *pattern,
                     const struct report *known, uint64_t *value, struct out *why)
{
	const struct metric_place *place = metric_place(metric);
	struct candidates classes = {.qualified = true};

	if (place->section->needs_spans)
		return metric_of_span(place, figures, pattern, !known, value, why);
	if (number_at(figures, "unknown_class")) {
		out_format(why, "the class of %" PRIu64 " of them is unknown; record with %s",
		           number_at(figures, "unknown_class"), section_alloc.recording);
		return false;
	}

	bool *matches = list_classes(figures, place->table, known, &classes)
	                        ? calloc(classes.names.count + 1, sizeof(*matches))
	                        : NULL;
	int64_t count = matches ? match_names(&classes, pattern, matches) : -1;
	*value = 0;
	doc_each_top(row, figures, place->table, count > 0 ? SIZE_MAX : 0)
		*value += matches[row_index] ? number_at(row, place->column) : 0;
	if (count < 0)
		out_text(why, "out of memory");
	else if (!count && known)
		match_complain(&classes, "class", pattern, why);
	free(matches);
	free(classes.names.items);
	return count > 0 || (count == 0 && !known);
}
