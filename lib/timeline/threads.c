/*
 * What threads did: calls, samples, lock waits, throws, finalizers and allocations. In a stack,
 * root_node is its thread's first track, wait_node is 1 + the label of a wait, and a frame's node
 * is 1 + its label once its slice has begun.
 */
#include "base/hash.h"
#include "runtime/method_name.h"
#include "timeline/builder.h"
#include "trace/lock_waits.h"
#include "wire/kinds.h"

/* The first of the thread's tracks. Check draft->failed. */
static uint32_t thread_track(struct draft *draft, const struct thread *thread)
{
	static const char *const categories[] = {"call", "sample", "event"};
	uint64_t key[2] = {thread->id, thread->ordinal};
	int64_t number = intern_number(&draft->thread_keys, key, sizeof(key));
	uint32_t first = (uint32_t)draft->tracks.count;

	if (!draft_check(draft, number >= 0))
		return 0;
	if ((size_t)number < draft->thread_tracks.count)
		return draft->thread_tracks.items[number];
	for (enum lane lane = LANE_CALLS; lane <= LANE_EVENTS; lane++) {
		thread_spell(thread, &draft->text);

		uint32_t track = draft_track(draft, lane, categories[lane]);
		draft->tracks.items[track].limit_ns = thread->last_ns;
	}
	draft_check(draft, vec_push(&draft->thread_tracks, first));
	return first;
}

static uint32_t method_label(struct draft *draft, uint64_t method, uint64_t time_ns)
{
	return labels_method(&draft->labels, names_get(draft->names, ROLE_METHOD, method, time_ns),
	                     method);
}

static bool is_hidden(const struct draft *draft, uint32_t label)
{
	return label != NO_LABEL && draft->labels.kinds.items[label] == LABEL_WRAPPER &&
	       !draft->timeline->options.wrappers;
}

/* ---- Calls ---- */

static void add_edge(struct draft *draft, const struct stack *stack, const struct frame *frame,
                     enum record_kind kind, uint64_t time_ns)
{
	if (!is_hidden(draft, frame->node - 1))
		draft_add(draft, (struct record){time_ns, .track = stack->root_node + LANE_CALLS,
		                                 frame->node - 1, kind & 7});
}

/* A slice begins only when it or one within it has proved long enough. */
static void begin_frames(struct draft *draft, struct stack *stack, size_t depth)
{
	struct frame *frames = stack->frames.items;
	size_t begun = depth;

	while (begun && !frames[begun - 1].node)
		begun--;
	for (struct frame *frame = frames + begun; frame < frames + depth; frame++) {
		frame->node = method_label(draft, frame->method, frame->time_ns) + 1;
		add_edge(draft, stack, frame, RECORD_BEGIN, frame->time_ns);
	}
}

/* Ends the slices of the frames above that depth, at the thread's latest event. */
static void end_frames(struct draft *draft, struct stack *stack, size_t depth)
{
	for (size_t top = stack->frames.count; top > depth; top--) {
		const struct frame *frame = &stack->frames.items[top - 1];

		if (stack->last_ns - frame->time_ns < draft->timeline->options.min_duration_ns) {
			draft->timeline->remarks.short_slices++;
			continue;
		}
		begin_frames(draft, stack, top);
		add_edge(draft, stack, frame, RECORD_END, stack->last_ns);
	}
}

static void enter(struct draft *draft, struct stack *stack, const struct mlpd_event *e)
{
	draft->timeline->remarks.mixed_threads |= !e->thread;
	draft->failed = stack_enter(stack, e->call.method, stack->last_ns, draft->error) < 0;
}

static void leave(struct draft *draft, struct stack *stack, uint64_t method)
{
	size_t depth = stack_depth_after_leave(stack, method);

	end_frames(draft, stack, depth);
	stack->frames.count = depth;
}

/* ---- Stacks as nodes ---- */

static uint32_t push(struct draft *draft, uint32_t node, uint32_t label)
{
	if (is_hidden(draft, label) || !draft_check(draft, label != NO_LABEL))
		return node;
	node = calltree_child(&draft->tree, node, NODE_LABEL, label);
	draft_check(draft, node);
	return node;
}

static uint32_t push_remark(struct draft *draft, const char *text)
{
	return push(draft, CALLTREE_ROOT, labels_add(&draft->labels, LABEL_REMARK, text));
}

static uint32_t backtrace_node(struct draft *draft, const struct mlpd_stack *backtrace,
                               uint64_t time_ns)
{
	uint32_t node = CALLTREE_ROOT;

	for (size_t i = 0; i < backtrace->depth; i++)
		node = push(draft, node, method_label(draft, backtrace->methods[i], time_ns));
	return node;
}

/* The stack of an event is its backtrace or else the open frames. */
static size_t site_depth(const struct stack *stack, const struct mlpd_event *e)
{
	const struct mlpd_stack *backtrace = kind_stack(e);

	return backtrace && backtrace->depth ? backtrace->depth : stack->frames.count;
}

static uint64_t site_method(const struct stack *stack, const struct mlpd_event *e, size_t index)
{
	const struct mlpd_stack *backtrace = kind_stack(e);

	return backtrace && backtrace->depth ? backtrace->methods[index]
	                                     : stack->frames.items[index].method;
}

/* ---- Samples ---- */

/* The same frames as in a profile. */
static uint32_t sample_node(struct draft *draft, const struct mlpd_event *e,
                            const struct place *place)
{
	const struct mlpd_stack *backtrace = &e->sample.stack;
	uint32_t node = backtrace_node(draft, backtrace, e->time_ns);
	bool in_method = place->kind == PLACE_METHOD;

	if (in_method && place->id == code_innermost(backtrace))
		return node ? node
		            : push_remark(draft, backtrace->depth ? RUNTIME_LABEL : NO_STACK_LABEL);
	if (!node && backtrace->depth && !in_method)
		node = push_remark(draft, RUNTIME_LABEL);
	node = push(draft, node, labels_place(&draft->labels, place));
	return node ? node : push_remark(draft, RUNTIME_LABEL);
}

static void add_thread_sample(struct draft *draft, const struct mlpd_event *e, uint32_t node)
{
	struct thread thread = threads_at(&draft->names->threads, e->thread, e->time_ns);
	uint32_t index = thread_track(draft, &thread) + LANE_SAMPLES;

	if (draft->failed)
		return;

	struct track *track = &draft->tracks.items[index];
	if (track->sample_ns && e->time_ns > track->sample_ns)
		gaps_note(&draft->gaps, e->time_ns - track->sample_ns);
	track->sample_ns = e->time_ns;
	draft_add(draft, (struct record){e->time_ns, .track = index, .kind = RECORD_SAMPLE,
	                                 node & CALLTREE_MAX});
}

static void take_sample(struct draft *draft, const struct mlpd_event *e)
{
	struct timeline_remarks *remarks = &draft->timeline->remarks;
	struct place place = code_locate_sample(draft->names, e);
	bool waits = idle_at(draft->names, &place), idle = waits && !draft->timeline->options.idle;
	uint32_t node = idle ? 0 : sample_node(draft, e, &place);

	if (!waits)
		doubts_note_sample(&remarks->doubts, draft->names, e);
	remarks->samples++;
	remarks->idle_samples += idle;
	if (thread_of(e)) {
		add_thread_sample(draft, e, node);
	} else if (node) {
		remarks->threadless_samples++;
		draft_add(draft, (struct record){e->time_ns, .track = TRACK_THREADLESS,
		                                 (uint32_t)draft->tree.nodes.items[node].frame,
		                                 RECORD_INSTANT, node & CALLTREE_MAX});
	}
}

/* ---- Allocations and throws ---- */

static struct newborn *newborn_at(struct draft *draft, uint64_t object)
{
	return &draft->newborns[hash_mix(0, object) % COUNT_OF(draft->newborns)];
}

static void add_allocated(struct draft *draft)
{
	if (draft->allocated.value > 0)
		draft_add(draft, draft->allocated);
}

static void take_alloc(struct draft *draft, const struct mlpd_event *e)
{
	int64_t since_zero = (int64_t)(e->time_ns - draft->names->header.zero_ns);
	int64_t into_step = (since_zero % ALLOC_STEP_NS + ALLOC_STEP_NS) % ALLOC_STEP_NS;
	uint64_t step_ns = e->time_ns - (uint64_t)into_step;

	if (draft->allocated.value <= 0 || draft->allocated.time_ns - step_ns >= ALLOC_STEP_NS) {
		add_allocated(draft);
		draft->allocated = (struct record){e->time_ns, .track = TRACK_ALLOCATION,
		                                   .kind = RECORD_VALUE};
	}
	draft->allocated.value +=
		(double)sampling_allocated(draft->names->sampling.alloc_mean, e).bytes;
	*newborn_at(draft, e->alloc.object) =
		(struct newborn){e->alloc.object, e->thread, e->alloc.klass, e->alloc.vtable};
}

/* Appends " in METHOD", for the innermost frame that is neither glue nor the lock itself. */
static void spell_site(struct draft *draft, const struct stack *stack, const struct mlpd_event *e)
{
	for (size_t i = site_depth(stack, e); i--;) {
		uint64_t method = site_method(stack, e, i);
		const char *name = names_get(draft->names, ROLE_METHOD, method, e->time_ns);

		if (name && (method_is_wrapper(name) || strstr(name, METHOD_MONITOR_CLASS)))
			continue;

		uint32_t label = labels_method(&draft->labels, name, method);
		draft_check(draft, label != NO_LABEL);
		out_text(&draft->text, " in ");
		out_text(&draft->text, draft_spell(draft, label));
		return;
	}
}

static void take_throw(struct draft *draft, const struct stack *stack, const struct mlpd_event *e)
{
	const struct newborn *born = newborn_at(draft, e->thrown.object);
	uint32_t node = CALLTREE_ROOT;

	for (size_t i = 0, depth = site_depth(stack, e); i < depth; i++)
		node = push(draft, node, method_label(draft, site_method(stack, e, i), e->time_ns));
	out_text(&draft->text, "throw");
	if (born->object && born->object == e->thrown.object && born->thread == e->thread) {
		uint32_t label = labels_class(
			&draft->labels, draft->names, born->vtable ? ROLE_VTABLE : ROLE_CLASS,
			born->vtable ? born->vtable : born->klass, e->time_ns);

		draft_check(draft, label != NO_LABEL);
		out_char(&draft->text, ' ');
		out_text(&draft->text, draft_spell(draft, label));
	}
	spell_site(draft, stack, e);
	draft_add(draft, (struct record){stack->last_ns, .track = stack->root_node + LANE_EVENTS,
	                                 draft_label(draft), RECORD_INSTANT, node & CALLTREE_MAX});
}

/* ---- Locks and finalizers ---- */

static void end_wait(struct draft *draft, struct stack *stack, const char *outcome,
                     uint64_t time_ns)
{
	if (!stack->wait_node)
		return;
	out_text(&draft->text, draft_spell(draft, stack->wait_node - 1));
	out_text(&draft->text, outcome);
	draft_span(draft, stack->root_node + LANE_EVENTS, draft_label(draft), stack->wait_ns,
	           time_ns);
	stack->wait_node = 0;
}

/* For a wait that has no end of its own. */
static void cut_wait(struct draft *draft, struct stack *stack, struct wait_end end)
{
	static const char *const outcomes[] = {[WAIT_END_LOST] = " (end not recorded)",
	                                       [WAIT_THREAD_ENDED] = " (thread ended)",
	                                       [WAIT_STILL_ON] = (" (" STILL_WAITING ")")};

	end_wait(draft, stack, outcomes[end.outcome], end.time_ns);
}

/* A thread waits for one lock at a time, and its object may move meanwhile. */
static void take_monitor(struct draft *draft, struct stack *stack, const struct mlpd_event *e)
{
	if (e->monitor.phase != MLPD_MONITOR_CONTENTION) {
		end_wait(draft, stack, e->monitor.phase == MLPD_MONITOR_FAILED ? " (gave up)" : "",
		         e->time_ns > stack->wait_ns ? e->time_ns : stack->wait_ns);
		return;
	}
	cut_wait(draft, stack, (struct wait_end){WAIT_END_LOST, stack->wait_ns});
	out_text(&draft->text, "lock wait");
	spell_site(draft, stack, e);
	stack->wait_ns = stack->last_ns;
	stack->wait_node = draft_label(draft) + 1;
	draft_check(draft, stack->wait_node);
}

static void take_finalizers(struct draft *draft, const struct stack *stack, bool begin)
{
	out_text(&draft->text, "finalizers");
	draft_add(draft, (struct record){stack->last_ns, .track = stack->root_node + LANE_EVENTS,
	                                 draft_label(draft), begin ? RECORD_BEGIN : RECORD_END});
}

/* ---- Threads ---- */

/* The thread has no more events: it has ended, or else the trace has. */
static void end_slices(struct draft *draft, struct stack *stack)
{
	end_frames(draft, stack, 0);
	if (stack->wait_node)
		cut_wait(draft, stack,
		         waits_end_with_trace(stack, &draft->names->threads, draft->end_ns));
}

/* Up to version 10 an id can change hands with frames open, which go on as the new thread's. */
static void change_thread(struct draft *draft, struct stack *stack, uint64_t time_ns)
{
	struct thread thread = threads_at(&draft->names->threads, stack->thread, time_ns);

	draft->failed = draft->failed || stacks_hand_over(&draft->stacks, stack, draft->error) < 0;
	end_slices(draft, stack);
	vec_each(frame, &stack->frames)
		*frame = (struct frame){.method = frame->method, .time_ns = time_ns};
	stack->root_node = thread_track(draft, &thread);
	stack->root_last_ns = thread.last_ns;
}

/*
 * The event's stack, whose last_ns is then the event's time and never goes back. NULL on failure.
 */
static struct stack *stack_at(struct draft *draft, const struct mlpd_event *e)
{
	struct stack *stack = stacks_at(&draft->stacks, e->thread, e->time_ns);

	if (!stack) {
		draft_check(draft, false);
		return NULL;
	}
	if (!stack->root_node || e->time_ns > stack->root_last_ns)
		change_thread(draft, stack, e->time_ns);
	if (e->time_ns > stack->last_ns)
		stack->last_ns = e->time_ns;
	return draft->failed ? NULL : stack;
}

void draft_thread_event(struct draft *draft, const struct mlpd_event *e)
{
	if (e->kind == MLPD_SAMPLE)
		take_sample(draft, e);
	if (e->kind == MLPD_THREAD_START)
		draft_check(draft, stacks_start(&draft->stacks, e->thread, e->time_ns));
	if (kinds[e->kind].owner != OWNER_THREAD && e->kind != MLPD_THREAD_END)
		return;

	struct stack *stack = stack_at(draft, e);
	if (!stack)
		return;
	waits_note(stack, e);
	switch (e->kind) {
	case MLPD_ENTER:
		enter(draft, stack, e);
		break;
	case MLPD_LEAVE:
	case MLPD_UNWIND:
		leave(draft, stack, e->call.method);
		break;
	case MLPD_ALLOC:
		take_alloc(draft, e);
		break;
	case MLPD_THROW:
		take_throw(draft, stack, e);
		break;
	case MLPD_MONITOR:
		take_monitor(draft, stack, e);
		break;
	case MLPD_FINALIZERS_START:
	case MLPD_FINALIZERS_END:
		take_finalizers(draft, stack, e->kind == MLPD_FINALIZERS_START);
		break;
	case MLPD_THREAD_END:
		cut_wait(draft, stack, waits_end_with_thread(stack, e->time_ns));
		end_slices(draft, stack);
		stacks_end(&draft->stacks, stack);
		break;
	default:
		break;
	}
}

void draft_end_threads(struct draft *draft)
{
	vec_each(newest, &draft->stacks.newest)
		for (struct stack *stack = *newest; stack; stack = stack->older)
			end_slices(draft, stack);
	add_allocated(draft);
}
