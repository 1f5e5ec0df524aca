/*
 * The interface of a report section, and the helpers that it may call. A new section is a file with
 * a struct section, and a row in sections.c. Its functions report failure through report_check.
 */
#ifndef REPORT_SECTION_H
#define REPORT_SECTION_H

#include <inttypes.h>

#include "base/hash.h"
#include "report/report.h"
#include "trace/advice.h"
#include "trace/sample.h"

/* A section has `print` or `print_root`. Any other function may be NULL. */
struct section {
	const char *name;
	bool on_request; /* else the section is shown by default */
	/* The section counts as recorded if any of these kinds is recorded; with 0, always. */
	uint64_t needs;
	/* Counts as recorded if there are spans. As a default, it is left out if there are none. */
	bool needs_spans;
	const char *events, *recording; /* `needs` in words, and the commands to record them */

	size_t size;       /* of the section's state, which starts as zeros */
	uint64_t kinds;    /* the kinds that `on_event` is called for */
	bool needs_stacks; /* needs report->method_times even without --traces */
	bool traces;       /* needs report->method_times, and `on_return`, only with --traces */

	/* The first pass calls `preview` for these kinds, before any name is known. */
	uint64_t previews;
	void (*preview)(void *state, struct report *report, const struct mlpd_event *event);

	void (*begin)(void *state, struct report *report); /* at the start of each process */
	void (*on_event)(void *state, struct report *report, const struct mlpd_event *event);
	/* The top frame of report->method_times.stack is about to close. */
	void (*on_return)(void *state, struct report *report, const struct call_frame *frame);
	/* A lock wait, its thread or the trace has ended. Needs `on_event` and no `discard`. */
	void (*on_wait)(void *state, struct report *report, const struct wait *wait);
	/* After the last event of a process. */
	void (*end)(void *state, struct report *report);
	/*
	 * Set if `on_event` can do without names, which saves a pass. Called in place of `end` if
	 * ids turn out to have been reused, and the process is then read again.
	 */
	void (*discard)(void *state);

	/* The keys of lists that exist from the start, for report_list. They end the figures. */
	const char *lists[3];
	/* Adds the section's results to `figures`, which already has "recorded". */
	void (*describe)(void *state, struct report *report, json_t *figures);
	void (*print)(const json_t *figures, const struct report_options *options, struct out *out);
	/* For a section that draws on others: those, up to a NULL, and what it does with them. */
	const struct section *const *sources;
	void (*conclude)(json_t *figures, const json_t *root);
	void (*print_root)(const json_t *root, const struct report_options *options,
	                   struct out *out);
	/* Appends any details for the message about a limit on one of the section's metrics. */
	void (*explain)(const json_t *figures, struct out *out);
	void (*free)(void *state);
};

extern const struct section section_header, section_jit, section_gc, section_sample, section_alloc,
	section_call, section_metadata, section_exception, section_monitor, section_thread,
	section_domain, section_context, section_heapshot, section_counters, section_coverage,
	section_native, section_latency, section_stats, section_slowest, section_summary,
	section_track;

/* The sections that --reports can name, in their default order. Ends with NULL. */
extern const struct section *const sections[];

/* Appends "no calls; record with ...". */
void section_format_lack(const struct section *section, struct out *out);

/* For a section that prints zeros even if not recorded: prints a line that says so. */
void section_print_lack(const struct section *section, const json_t *figures, struct out *out);

static inline bool report_check(struct report *report, bool ok)
{
	report->failed |= !ok;
	return ok;
}

/* One of the section's `lists`. */
static inline json_t *report_list(const struct report *report, const struct section *section,
                                  const char *key)
{
	return json_object_get(json_object_get(report->lists, section->name), key);
}

/* Whether an event is selected; a filter also keeps names from other times and threads. */
bool report_selects(struct report *report, const struct mlpd_event *event);

/* The time since the time zero of the process. */
static inline int64_t report_time(const struct report *report, uint64_t time_ns)
{
	return (int64_t)(time_ns - report->process->header.zero_ns);
}

/* A sample that has neither an address nor a frame is at an unnamed native location. */
struct sample report_sample(struct report *report, const struct mlpd_event *event);

/*
 * Labels the innermost method of the sample that is the program's own, or else its innermost
 * managed method, or else returns 0. `hit` is the label of the sample's address.
 */
uint32_t report_payer(struct report *report, const struct mlpd_event *sample, uint32_t hit);

/* Whether the samples that the report counts stand for wall time, and not for CPU time. */
static inline bool report_counts_wall_time(const struct report *report)
{
	return report->process->sampling.wall ||
	       (report->options->idle && sample_has_two_clocks(report->process));
}

/* These functions return labels. When memory runs out they return the empty label, 0. */
uint32_t report_label(struct report *report, uint32_t label);
uint32_t report_class(struct report *report, struct class_id klass, uint64_t time_ns);
uint32_t report_thread(struct report *report, uint64_t id, uint64_t time_ns);

uint32_t report_location(struct report *report, const struct code_location *location);

uint32_t report_look_up(struct report *report, uint64_t method, uint64_t time_ns,
                        struct method_label *recent);

static inline uint32_t report_method(struct report *report, uint64_t method, uint64_t time_ns)
{
	struct method_label *recent =
		&report->method_labels[hash_mix(0, method) >> (64 - METHOD_LABEL_BITS)];

	return recent->method == method && recent->label
	               ? recent->label
	               : report_look_up(report, method, time_ns, recent);
}

/* Labels the innermost method on the event's stack that is not runtime or locking code. */
uint32_t report_site(struct report *report, const struct mlpd_event *event);

static inline const char *report_text(const struct report *report, uint64_t label)
{
	return labels_text(&report->labels, label);
}

static inline enum frame_kind report_kind(const struct report *report, uint64_t label)
{
	return labels_frame(&report->labels, label)->kind;
}

/* How many rows of a table to print; `usual` applies without --top and --verbose. */
static inline size_t report_top(const struct report_options *options, size_t usual)
{
	if (options->top)
		return options->top;
	return options->verbose ? SIZE_MAX : usual;
}

static inline uint64_t average(uint64_t total, uint64_t count)
{
	return count ? total / count : 0;
}

/* Appends an option with a time since time zero, which is exact to the nanosecond. */
void print_time_option(struct out *out, const char *option, int64_t ns);

/* Appends the row's process number, except for the first process. */
static inline void print_process(struct out *out, const json_t *row)
{
	if (number_at(row, "process"))
		doc_print(out, row, " (process %(process)d)");
}

#endif
