/* The summaries of mlpd-report, added up by name over any number of traces. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "filter/filter.h"
#include "report/doc.h"
#include "report/method_times.h"
#include "trace/labels.h"
#include "trace/missing_data.h"

/* The first key of a report, whose value is the version of its schema. */
#define REPORT_KEY "mlpd_report"
#define REPORT_SCHEMA 1

#define METHOD_LABEL_BITS 10

struct section;

struct report_options {
	VEC(const struct section *) sections; /* without repeats, in output order */
	struct frame_options frames;
	bool traces, verbose, idle;
	bool counters_by_category;
	bool list_classes; /* fill in report->classes */
	uint64_t max_frames;
	size_t top;                           /* the rows to print; 0: each table's default */
	const char *method_rank, *class_rank; /* the keys to sort by */
	struct selection *methods; /* for the slowest calls; no patterns means all methods */
	struct span_request spans; /* `needs_some` if the user has asked for a section of spans */
	const char *files;         /* the traces, as the words of a command that is suggested */
	/* The objects to follow. */
	VEC(uint64_t) tracked;
	const char *find_name;
	uint64_t find_size;
};

/* A section of this report, with its state. */
struct part {
	const struct section *section;
	void *state;
	bool takes_returns; /* the section's `on_return` is called */
	size_t recorded;    /* the number of processes that recorded the section's events */
};

struct report {
	const struct report_options *options;
	bool failed;
	struct mlpd_error error; /* the failure, if its code is set; else memory ran out */
	VEC(struct part) parts;
	json_t *lists; /* the `lists` of each section, by its name */
	struct labels labels;
	VEC(uint32_t) classes; /* the labels of all loaded classes, perhaps repeated */
	size_t processes;      /* the number finished, which is also the current process's number */
	uint64_t kinds;        /* the kinds of event that occur */
	struct out complaint;  /* about a pattern of `methods` that has matched nothing */
	struct missing_data missing;
	bool is_led_by_unnamed; /* the hottest functions are parts of Mono that have no symbols */
	bool has_lines;         /* some process has source lines */
	bool names_known;       /* false in the first pass */
	/* The process that the sections have begun and not ended, or NULL. */
	struct process *process;
	uint64_t recorded; /* the kinds that it has recorded; known only at its end */
	struct filter_state selected;
	struct name_matches methods;
	struct method_label {
		uint64_t method;
		uint32_t label;                  /* 0: none */
	} method_labels[1 << METHOD_LABEL_BITS]; /* of recent methods, unless ids are reused */
	struct method_times method_times;
};

/* False when memory runs out. */
bool report_init(struct report *report, const struct report_options *options);

/*
 * Reads the source, twice if need be. `filter` is the filter behind the source, or NULL for a whole
 * file. After a failure the report can only be freed.
 */
int report_add(struct report *report, struct event_source *source, const struct filter *filter,
               struct mlpd_error *error);

/* Returns the document, with an object for each section. Call only once. */
json_t *report_describe(struct report *report);

void report_free(struct report *report);

#endif
