/* Sums by key, and for --traces the stacks that each key's sums came from. */
#ifndef REPORT_TALLY_H
#define REPORT_TALLY_H

#include "report/section.h"

/* Each section uses only the sums that it has a meaning for. */
struct row {
	uint64_t key; /* a label, or an id or enum value */
	uint64_t count, bytes;
	uint64_t total_ns, self_ns, max_ns;
};

/* The keys under which the sums of rows go into the document. A sum with no key is left out. */
struct columns {
	const char *count, *bytes, *total_ns, *self_ns, *max_ns;
	const char *traces;
	const struct enum_entry
		*words; /* the names of the rows; if NULL, the rows' keys are labels */
};

/* All zero is empty. */
struct tally {
	TABLE(struct row) rows;
	struct row spare;
	struct calltree traces; /* keys, and under them frames from the innermost on */
	json_t *lists;          /* a list of traces for each key, built on first use */
};

/* Finds or adds a row, valid until the next call. When memory runs out, returns a dummy row. */
struct row *tally_row(struct tally *tally, struct report *report, uint64_t key);

static inline struct row *tally_add(struct tally *tally, struct report *report, uint64_t key,
                                    uint64_t count, uint64_t bytes)
{
	struct row *row = tally_row(tally, report, key);

	row->count += count;
	row->bytes += bytes;
	return row;
}

/* Adds a duration to `total_ns`, and keeps the longest in `max_ns`. */
void tally_time(struct tally *tally, struct report *report, uint64_t key, uint64_t ns);

/* The sums of all rows, and the largest `max_ns`. */
struct row tally_total(const struct tally *tally);

/* Sorts the rows by key. No row can be looked up afterwards. */
void tally_sort(struct tally *tally);

/* As in mprof-report, traces show wrappers too, unless the names are those of C#. */
static inline bool tally_folds_traces(const struct report *report)
{
	return report->options->frames.csharp;
}

/* With --traces, adds the weight to the key's trace for the event's innermost frames. */
void tally_trace(struct tally *tally, struct report *report, uint64_t key,
                 const struct mlpd_event *event, uint64_t weight);

/* tally_trace in two halves, for a caller that caches traces. 0 when memory runs out. */
uint32_t tally_find_trace(struct tally *tally, struct report *report, uint64_t key,
                          struct stack_view view);

static inline void tally_add_trace(struct tally *tally, uint32_t trace, uint64_t weight)
{
	if (trace) {
		tally->traces.nodes.items[trace].count++;
		tally->traces.nodes.items[trace].amount += weight;
	}
}

/* Adds the row's sums to the object. */
void tally_describe_row(const struct row *row, const struct columns *columns, json_t *to);

/* Appends an object with a "name" for each row. If `rank` is not NULL, sorts by that column. */
void tally_describe(struct tally *tally, struct report *report, const struct columns *columns,
                    json_t *list, const char *rank);

/* With --traces, puts the key's traces into the object. Call after all traces are added. */
void tally_describe_traces(struct tally *tally, struct report *report, uint64_t key, json_t *to,
                           const char *name);

/* Prints "N `words` from:" and the frames, for each trace in the object's list `name`. */
void tally_print_traces(const json_t *object, const char *name, const char *words,
                        const struct report_options *options, struct out *out);

void tally_free(struct tally *tally);

#endif
