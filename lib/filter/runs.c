/* Decides on many events at once, and leaves the thread as calls.c would after each in turn. */
#include "filter/runs.h"

#include "trace/gc_cycles.h"

/* ---- Steps ---- */

/* Follows the steps up to the first that does not nest well, and returns that one. */
static ALWAYS_INLINE const struct mlpd_step *follow_steps(struct filter_thread *thread,
                                                          const struct mlpd_step *step,
                                                          const struct mlpd_step *end,
                                                          bool is_shown)
{
	struct callstack *stack = &thread->stack;
	struct call_frame *root = stack->frames.items, *top = root + stack->frames.count - 1,
			  *lowest = top;
	const struct call_frame *highest = root + stack->frames.capacity - 1;

	/* There is no branch on the kind of the step, which no processor could predict. */
	for (; step < end && top != highest; step++) {
		uint64_t enters = step->kind == MLPD_ENTER;

		__builtin_prefetch(step + 32);
		if (unlikely(((top->method ^ step->method) | (top == root)) & (enters - 1)))
			break;
		top[1].method = step->method;
		top[1].is_indexed = false;
		top += 2 * (ptrdiff_t)enters - 1;
		if (!is_shown)
			lowest = MIN(lowest, top);
	}
	stack->frames.count = (size_t)(top + 1 - root);
	thread->counted =
		is_shown ? stack->frames.count : MIN(thread->counted, (size_t)(lowest + 1 - root));
	return step;
}

/* Follows calls that nest well and come before `until_ns`. */
static void follow_until(struct filter_thread *thread, struct step_run *steps,
                         const struct mlpd_step *end, uint64_t until_ns)
{
	const struct mlpd_step *step = steps->next;
	uint64_t time_ns = steps->time_ns;

	if (!thread->stack.frames.count)
		return;
	if (steps->last_ns >= until_ns) {
		for (; step < end && (time_ns += step->elapsed_ns) < until_ns; step++)
			;
		end = step;
	}
	step = thread->is_shown ? follow_steps(thread, steps->next, end, true)
	                        : follow_steps(thread, steps->next, end, false);
	if (step == steps->end)
		steps->time_ns = steps->last_ns;
	else
		for (; steps->next < step; steps->next++)
			steps->time_ns += steps->next->elapsed_ns;
	steps->next = step;
	thread->stack.last_ns = steps->time_ns;
}

/* The steps up to the first enter become events, and that enter may bring the rest. */
static void keep_steps(struct filter_state *state, struct step_run steps, uint64_t last_ns)
{
	while (steps.next < steps.end &&
	       !(state->failed |= !vec_reserve(&state->events, state->events.count + 1))) {
		struct mlpd_event *e = &state->events.items[state->events.count++];

		e->kind = steps.next->kind;
		e->flags = 0;
		e->time_ns = steps.time_ns += steps.next->elapsed_ns;
		e->thread = steps.thread;
		e->call = (struct mlpd_call){.method = steps.next++->method};
		if (state->gives_steps && e->kind == MLPD_ENTER && steps.next < steps.end) {
			e->flags = MLPD_HAS_STEPS;
			e->call = (struct mlpd_call){e->call.method, steps.next,
			                             (size_t)(steps.end - steps.next), last_ns};
			return;
		}
	}
}

void runs_take_steps(struct filter_state *state, struct step_run *steps)
{
	struct callstack *stack = state->stacks.recent;
	struct filter_thread *thread = (struct filter_thread *)stack;
	struct step_run before = *steps;

	if (!stack || stack->thread != steps->thread || stack->last_ns != steps->time_ns ||
	    stack->last_ns < stack->first_ns || state->matches.given[TARGET_METHOD] ||
	    state->matches.given[TARGET_SPAN])
		return;
	if (stack->last_ns >= state->to_ns && !thread->is_shown) {
		/* Past the window nothing needs the stack. */
		steps->next = steps->end;
	} else if (stack->last_ns < state->from_ns) {
		follow_until(thread, steps, steps->end, state->from_ns);
	} else if (filter_state_wants_calls(state, stack, 0, stack->last_ns) == thread->is_shown &&
	           !(thread->is_shown && state->buffer.kind)) {
		bool thread_ends = state->thread_known && state->thread.last_ns < state->to_ns;

		follow_until(thread, steps,
		             state->gives_steps
		                     ? steps->end
		                     : steps->next + MIN(steps->end - steps->next, KIND_MAX_RUN),
		             thread_ends ? state->thread.last_ns : state->to_ns);
		before.end = steps->next;
		if (thread->is_shown)
			keep_steps(state, before, steps->time_ns);
	}
}

/* ---- Allocations ---- */

static bool has_name_patterns(const struct filter_state *state)
{
	return state->matches.given[TARGET_METHOD] || state->matches.given[TARGET_CLASS] ||
	       state->matches.given[TARGET_SPAN];
}

/* The last time at which filter_state_keeps_thread gives its latest answer. */
static uint64_t end_of_choice(const struct filter_state *state)
{
	return state->thread_known ? state->thread.last_ns : UINT64_MAX;
}

/* Hidden frames would have to be shown before a call, or become the backtrace of other events. */
static bool has_no_hidden_frames(const struct filter_thread *thread)
{
	return thread->is_shown || !thread->stack.frames.count;
}

size_t runs_take_allocs(struct filter_state *state, const struct mlpd_event *events,
                        const struct mlpd_event *end)
{
	struct callstack *stack = state->stacks.recent;
	const struct mlpd_event *e = events;

	if (!stack || stack->thread != e->thread || e->time_ns < stack->first_ns ||
	    state->buffer.kind || has_name_patterns(state) ||
	    !(state->types & KIND_BIT(MLPD_ALLOC)) ||
	    !has_no_hidden_frames((struct filter_thread *)stack) ||
	    !filter_state_in_window(state, e->time_ns) ||
	    !filter_state_keeps_thread(state, e->thread, e->time_ns))
		return 0;

	uint64_t time_ns = stack->last_ns, last_ns = MIN(state->to_ns - 1, end_of_choice(state));
	for (; e < end && e->kind == MLPD_ALLOC && e->thread == events->thread &&
	       e->time_ns >= time_ns && e->time_ns <= last_ns;
	     e++)
		time_ns = e->time_ns;
	stack->last_ns = time_ns;
	stack->wait.has_run_on |= e != events;
	state->selected |= e != events;
	return (size_t)(e - events);
}

/* ---- Whole buffers ---- */

static bool keeps_all_collections(const struct filter_state *state)
{
	return !state->from_ns && state->to_ns == UINT64_MAX &&
	       state->process->last_ns < UINT64_MAX && !(GC_CYCLE_KINDS & ~state->types);
}

/*
 * A digest has only the times of the thread's own events, and names are kept at any time. The
 * collector's events have other times, and go with their whole collection.
 */
static enum buffer_fate fate_if_selected(const struct filter_state *state,
                                         const struct digest *digest)
{
	return digest->may_copy && !(digest->kinds & ~state->types) &&
	                       (!(digest->kinds & ~(KINDS_STACKED | KINDS_NAMING)) ||
	                        keeps_all_collections(state))
	               ? BUFFER_COPIED
	               : BUFFER_DECODED;
}

enum buffer_fate runs_fate_of(struct filter_state *state, const struct digest *digest,
                              const struct thread_span *thread)
{
	if (has_name_patterns(state) ||
	    (state->knows_spans && digest->kinds & KIND_BIT(MLPD_SYMBOL)))
		return BUFFER_DECODED;
	if (!digest_has_thread_events(digest))
		return fate_if_selected(state, digest);

	bool kept = filter_state_keeps_thread(state, digest->thread, digest->first_ns);
	if (digest->last_ns > end_of_choice(state) ||
	    (thread->goes_back && digest->last_ns >= state->to_ns))
		return BUFFER_DECODED;
	if (!kept || digest->last_ns < state->from_ns || digest->first_ns >= state->to_ns ||
	    !(state->types & (digest->kinds | KINDS_CALL)))
		return digest->kinds & ~KINDS_STACKED ? BUFFER_DECODED : BUFFER_DROPPED;
	return digest->first_ns >= state->from_ns && digest->last_ns < state->to_ns
	               ? fate_if_selected(state, digest)
	               : BUFFER_DECODED;
}

/* Leaves and enters the frames of a digest. False, with the stack unchanged, if they do not fit. */
static bool change_frames(struct callstack *stack, const struct digest *digest,
                          const uint64_t *methods)
{
	size_t depth = stack->frames.count;

	if (digest->left > depth || depth + digest->most_entered > MLPD_MAX_FRAMES)
		return false;
	for (size_t i = 0; i < digest->left; i++)
		if (stack->frames.items[--depth].method != *methods++)
			return false;

	/* callstack_grow finds the limit by the capacity, so that must stay a power of two. */
	while (stack->frames.capacity < depth + digest->entered)
		if (!vec_reserve(&stack->frames, stack->frames.capacity + 1))
			return false;
	for (size_t i = 0; i < digest->entered; i++)
		stack->frames.items[depth++] = (struct call_frame){.method = *methods++};
	stack->frames.count = depth;
	return true;
}

static bool follow_digest(struct filter_state *state, const struct digest *digest,
                          const uint64_t *methods)
{
	struct callstack *stack = callstacks_at(&state->stacks, digest->thread, digest->first_ns);
	struct filter_thread *thread = (struct filter_thread *)stack;
	bool copies = digest->fate == BUFFER_COPIED, is_late = digest->first_ns >= state->to_ns;

	if (!stack || stack != state->stacks.recent || digest->first_ns < stack->last_ns ||
	    (copies ? !has_no_hidden_frames(thread) : thread->is_shown))
		return false;
	/* The end of the window may yet show the stack, but after that nothing needs it. */
	if (is_late && stack->last_ns < state->to_ns)
		return false;
	if (!is_late && !change_frames(stack, digest, methods))
		return false;
	if (copies) {
		thread->counted = stack->frames.count;
		thread->is_shown = stack->frames.count;
	} else if (!is_late) {
		thread->counted = MIN(thread->counted, stack->frames.count - digest->entered);
	}
	stack->last_ns = digest->last_ns;
	stack->wait.has_run_on |= !!(digest->kinds & (KIND_BIT(MLPD_ENTER) | KIND_BIT(MLPD_ALLOC) |
	                                              KIND_BIT(MLPD_THROW)));
	return true;
}

bool runs_take_digest(struct filter_state *state, const struct digest *digest,
                      const uint64_t *methods)
{
	if (digest_has_thread_events(digest) && !follow_digest(state, digest, methods))
		return false;
	state->selected |= digest->fate == BUFFER_COPIED;
	return true;
}
