/* The inner half of filter.c: judges the events of one process, and collects those that stay. */
#ifndef FILTER_CALLS_H
#define FILTER_CALLS_H

#include "filter/selection.h"
#include "runtime/annotations.h"
#include "trace/callstack.h"

struct sieve {
	struct verdicts verdicts;
	uint64_t types; /* that are wanted for their own sake */
	/* The process. */
	struct names *names;
	uint64_t from_ns, to_ns;
	uint64_t last_ns; /* of all its events */
	struct stacks stacks;
	struct thread thread; /* the latest one judged, if thread_known */
	bool thread_known, thread_kept;
	struct mlpd_event buffer; /* held back until something in it is kept; else of kind 0 */
	/* What is kept. */
	VEC(struct mlpd_event) events;
	struct arena arena;
	bool failed;   /* memory ran out */
	bool selected; /* some event was kept for its own sake */
};

static inline bool sieve_in_window(const struct sieve *sieve, uint64_t time_ns)
{
	return time_ns >= sieve->from_ns && time_ns < sieve->to_ns;
}

void sieve_keep(struct sieve *sieve, const struct mlpd_event *event);

/* Keeps a mark with the time and thread of `like`, if the version can hold one. */
void sieve_mark(struct sieve *sieve, const struct mlpd_event *like, struct mark mark);

bool sieve_keeps_thread(struct sieve *sieve, uint64_t id, uint64_t time_ns);

/* Whether the patterns let the sample's stack pass. */
bool sieve_keeps_sampled(struct sieve *sieve, const struct mlpd_event *sample);

/* Whether an allocation, throw or the like is wanted, on a thread with that stack. */
bool sieve_keeps_deed(struct sieve *sieve, const struct stack *stack,
                      const struct mlpd_event *event);

/* Takes what a thread did itself, its start and its end. Fails only past the limit of a stack. */
int sieve_thread_event(struct sieve *sieve, const struct mlpd_event *event,
                       struct mlpd_error *error);

/* What is left of an event's steps. */
struct sieve_steps {
	const struct mlpd_step *next, *end;
	uint64_t thread, time_ns; /* of the call before `next` */
};

/* A short cut: takes the first steps, as long as they all stay or all go. It may take none. */
void sieve_steps(struct sieve *sieve, struct sieve_steps *steps);

/* Takes a MARK_AGAIN that an earlier filter left. */
void sieve_again(struct sieve *sieve, const struct mlpd_event *mark);

/* Closes the frames that are still open, and forgets the process. */
void sieve_end_process(struct sieve *sieve);

void sieve_free(struct sieve *sieve);

#endif
