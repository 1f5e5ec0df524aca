/* Sums by key, and for --traces the stacks that each key's sums came from. */
#ifndef REPORT_TALLY_H
#define REPORT_TALLY_H

#include "report/section.h"

struct row {
	uint64_t key; /* mostly a label */
	uint64_t count, amount;
	uint64_t extra; /* the section's own */
};

/* All zero is empty. */
struct tally {
	TABLE(struct row) rows;
	struct row spare;
	struct calltree traces; /* keys, and under them frames from the innermost on */
	json_t *lists;          /* of each key's traces, once they are described */
	struct map by_list;     /* 1 + an index into those */
};

/* Valid until the next call. When memory runs out it is a row that counts for nothing. */
struct row *tally_row(struct tally *tally, struct report *report, uint64_t key);

static inline struct row *tally_add(struct tally *tally, struct report *report, uint64_t key,
                                    uint64_t count, uint64_t amount)
{
	struct row *row = tally_row(tally, report, key);

	row->count += count;
	row->amount += amount;
	return row;
}

/* Adds a duration to `amount`, and keeps the longest in `extra`. */
void tally_time(struct tally *tally, struct report *report, uint64_t key, uint64_t ns);

/* The sums of all rows, and the largest `extra`. */
struct row tally_total(const struct tally *tally);

/* Puts the rows in the order of their keys. No row can be looked up after that. */
void tally_sort(struct tally *tally);

/* With --traces, files the weight under the innermost frames of the event. */
void tally_trace(struct tally *tally, struct report *report, uint64_t key,
                 const struct mlpd_event *event, uint64_t weight);

/* tally_trace in two halves, for a caller that remembers traces. 0 when memory runs out. */
uint32_t tally_find_trace(struct tally *tally, struct report *report, uint64_t key,
                          struct stack_view trail);

static inline void tally_add_trace(struct tally *tally, uint32_t trace, uint64_t weight)
{
	if (trace) {
		tally->traces.nodes.items[trace].count++;
		tally->traces.nodes.items[trace].amount += weight;
	}
}

/* Appends an object to the list, with the row's label as its "name". */
json_t *tally_describe(struct report *report, const struct row *row, json_t *list);

/* With --traces, puts the key's traces into the object. Call it once all are filed. */
void tally_describe_traces(struct tally *tally, struct report *report, uint64_t key, json_t *to,
                           const char *name);

/* "N `words` from:" and the frames, for each trace in the object's list of that name. */
void tally_print_traces(const json_t *object, const char *name, const char *words,
                        const struct report_options *options, struct out *out);

void tally_free(struct tally *tally);

#endif
