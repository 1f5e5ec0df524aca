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
	VEC(const struct section *) sections; /* each once, in the order to show them */
	bool traces, verbose, idle, wrappers, short_names;
	bool counters_by_category;
	bool list_classes; /* fill `classes` in */
	uint64_t max_frames;
	size_t top;                           /* 0: what is usual for each table */
	const char *method_rank, *class_rank; /* the keys to sort by */
	struct selection *methods;            /* of the slowest calls; no patterns is all */
	/* The objects to follow. */
	VEC(uint64_t) tracked;
	const char *find_name;
	uint64_t find_size;
};

/* A section at work. */
struct part {
	const struct section *section;
	void *state;
	size_t recorded; /* in how many processes */
};

struct report {
	const struct report_options *options;
	struct doc doc;          /* its `failed` stands for all work on the report */
	struct mlpd_error error; /* if its code is set, the reason; else memory ran out */
	VEC(struct part) parts;
	struct labels labels;
	VEC(uint32_t) classes; /* the labels of all that were loaded, perhaps repeated */
	size_t processes;      /* that are done, so also the number of this one */
	uint64_t kinds;        /* of event that occur */
	struct out complaint;  /* about a pattern of `methods` that has matched nothing */
	struct missing_data missing;
	/* The process being read. */
	struct process *process;
	bool names_known;               /* else they are still coming in */
	struct process_summary summary; /* once the names are known */
	struct filter_state selected;
	struct name_matches methods;
	struct method_label {
		uint64_t method;
		uint32_t label;                  /* 0: none */
	} method_labels[1 << METHOD_LABEL_BITS]; /* of recent methods, unless ids are reused */
	struct method_times walk;
};

int report_init(struct report *report, const struct report_options *options,
                struct mlpd_error *error);

/*
 * Reads the feed, twice if need be. `filter` is the feed's, or NULL if it is a whole file. After a
 * failure the report can only be freed.
 */
int report_add(struct report *report, struct event_source *source, const struct filter *filter,
               struct mlpd_error *error);

/* The document, with an object for each section; NULL when memory runs out. Call it once. */
json_t *report_describe(struct report *report);

void report_free(struct report *report);

#endif
