/* The inner half of filter.c: decides on each event of a process, and collects the kept events. */
#ifndef FILTER_CALLS_H
#define FILTER_CALLS_H

#include "filter/selection.h"
#include "runtime/annotations.h"
#include "trace/callstack.h"

struct filter_thread {
	struct callstack stack;
	bool is_shown;   /* the stack's frames are open in the output too */
	bool keeps_wait; /* the start of the open lock wait is in the output */
	/* How many frames from the root have been in the output, and so count as calls. */
	size_t counted;
	/* The depth of the stack at the first frame that matches a pattern, or 0 if none does. */
	size_t included_depth, excluded_depth;
};

struct filter_state {
	struct name_matches matches;
	uint64_t types;   /* the kinds selected, as opposed to those kept for their names */
	bool gives_steps; /* else they are expanded */
	bool knows_spans; /* the spans of the processes have been read */
	/* The current process. */
	struct process *process;
	uint64_t from_ns, to_ns;
	struct callstacks stacks;
	struct thread thread; /* the thread last looked up, if thread_known */
	bool thread_known, thread_kept;
	struct map shown_spans;   /* by thread, the span that it works for in the output */
	bool has_open_span;       /* in the output */
	struct mlpd_event buffer; /* held back until one of its events is kept; else kind 0 */
	/* The output. */
	VEC(struct mlpd_event) events;
	struct arena arena;
	bool failed;   /* memory ran out */
	bool selected; /* some event matched the selection */
};

struct filter_state filter_state_create(void);

static inline bool filter_state_in_window(const struct filter_state *state, uint64_t time_ns)
{
	return time_ns >= state->from_ns && time_ns < state->to_ns;
}

/* Both output the event, and filter_state_select also notes that the selection has matched. */
void filter_state_keep(struct filter_state *state, const struct mlpd_event *event);
void filter_state_select(struct filter_state *state, const struct mlpd_event *event);

/* Outputs an annotation with the time and thread of `like`, if the version can hold it. */
void filter_state_annotate(struct filter_state *state, const struct mlpd_event *like,
                           enum annotation_kind kind, uint64_t value);

bool filter_state_keeps_thread(struct filter_state *state, uint64_t id, uint64_t time_ns);

/* Whether the thread is kept, and so is the span that it works for at that time. */
bool filter_state_keeps_work(struct filter_state *state, uint64_t thread, uint64_t time_ns);

/* Whether the calls of a stack with those match bits are selected, ignoring the window. */
bool filter_state_wants_calls(struct filter_state *state, const struct callstack *stack,
                              uint32_t match, uint64_t time_ns);

/* Whether the patterns let the sample's stack pass. */
bool filter_state_keeps_sampled(struct filter_state *state, const struct mlpd_event *sample);

/* Whether an allocation, a throw or the like is wanted, given the match of its thread's frames. */
bool filter_state_keeps_event(struct filter_state *state, uint32_t open_frames_match,
                              const struct mlpd_event *event);

/* Call with every event. Keeps calls and the events under them; fails on too deep a stack. */
int filter_state_thread_event(struct filter_state *state, const struct mlpd_event *event,
                              struct mlpd_error *error);

/* Closes the frames that are still open, and forgets the process. */
void filter_state_end_process(struct filter_state *state);

void filter_state_free(struct filter_state *state);

#endif
