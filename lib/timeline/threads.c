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
static uint32_t thread_track(struct timeline_builder *builder, const struct thread *thread)
{
	static const char *const categories[] = {"call", "sample", "event"};
	uint64_t key[2] = {thread->id, thread->ordinal};
	int64_t number = intern_number(&builder->thread_keys, key, sizeof(key));
	uint32_t first = (uint32_t)builder->tracks.count;

	if (!builder_check(builder, number >= 0))
		return 0;
	if ((size_t)number < builder->thread_tracks.count)
		return builder->thread_tracks.items[number];
	for (enum lane lane = LANE_CALLS; lane <= LANE_EVENTS; lane++) {
		thread_spell(thread, &builder->text);

		uint32_t track = builder_track(builder, lane, categories[lane]);
		builder->tracks.items[track].limit_ns = thread->last_ns;
	}
	builder_check(builder, vec_push(&builder->thread_tracks, first));
	return first;
}

static uint32_t method_label(struct timeline_builder *builder, uint64_t method, uint64_t time_ns)
{
	return labels_method(&builder->labels,
	                     process_name(builder->process, ROLE_METHOD, method, time_ns), method);
}

static bool is_hidden(const struct timeline_builder *builder, uint32_t label)
{
	return label != NO_LABEL && builder->labels.kinds.items[label] == LABEL_WRAPPER &&
	       !builder->timeline->options.wrappers;
}

/* ---- Calls ---- */

static void add_edge(struct timeline_builder *builder, const struct stack *stack,
                     const struct frame *frame, enum record_kind kind, uint64_t time_ns)
{
	if (!is_hidden(builder, frame->node - 1))
		builder_add(builder,
		            (struct record){time_ns, .track = stack->root_node + LANE_CALLS,
		                            frame->node - 1, kind & 7});
}

/* A slice begins only when it or one within it has proved long enough. */
static void begin_frames(struct timeline_builder *builder, struct stack *stack, size_t depth)
{
	struct frame *frames = stack->frames.items;
	size_t begun = depth;

	while (begun && !frames[begun - 1].node)
		begun--;
	for (struct frame *frame = frames + begun; frame < frames + depth; frame++) {
		frame->node = method_label(builder, frame->method, frame->time_ns) + 1;
		add_edge(builder, stack, frame, RECORD_BEGIN, frame->time_ns);
	}
}

/* Ends the slices of the frames above that depth, at the thread's latest event. */
static void end_frames(struct timeline_builder *builder, struct stack *stack, size_t depth)
{
	for (size_t top = stack->frames.count; top > depth; top--) {
		const struct frame *frame = &stack->frames.items[top - 1];

		if (stack->last_ns - frame->time_ns < builder->timeline->options.min_duration_ns) {
			builder->timeline->remarks.short_slices++;
			continue;
		}
		begin_frames(builder, stack, top);
		add_edge(builder, stack, frame, RECORD_END, stack->last_ns);
	}
}

static void enter(struct timeline_builder *builder, struct stack *stack, const struct mlpd_event *e)
{
	builder->timeline->remarks.mixed_threads |= !e->thread;
	builder->failed = stack_enter(stack, e->call.method, stack->last_ns, builder->error) < 0;
}

static void leave(struct timeline_builder *builder, struct stack *stack, uint64_t method)
{
	size_t depth = stack_depth_after_leave(stack, method);

	end_frames(builder, stack, depth);
	stack->frames.count = depth;
}

/* ---- Stacks as nodes ---- */

static uint32_t push(struct timeline_builder *builder, uint32_t node, uint32_t label)
{
	if (is_hidden(builder, label) || !builder_check(builder, label != NO_LABEL))
		return node;
	node = calltree_child(&builder->tree, node, NODE_LABEL, label);
	builder_check(builder, node);
	return node;
}

static uint32_t push_remark(struct timeline_builder *builder, const char *text)
{
	return push(builder, CALLTREE_ROOT, labels_add(&builder->labels, LABEL_REMARK, text));
}

static uint32_t backtrace_node(struct timeline_builder *builder, const struct mlpd_stack *backtrace,
                               uint64_t time_ns)
{
	uint32_t node = CALLTREE_ROOT;

	for (size_t i = 0; i < backtrace->depth; i++)
		node = push(builder, node, method_label(builder, backtrace->methods[i], time_ns));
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
static uint32_t sample_node(struct timeline_builder *builder, const struct mlpd_event *e,
                            const struct code_location *place)
{
	const struct mlpd_stack *backtrace = &e->sample.stack;
	uint32_t node = backtrace_node(builder, backtrace, e->time_ns);
	bool in_method = place->kind == LOCATION_METHOD;

	if (in_method && place->id == code_map_innermost(backtrace))
		return node ? node
		            : push_remark(builder,
		                          backtrace->depth ? RUNTIME_LABEL : NO_STACK_LABEL);
	if (!node && backtrace->depth && !in_method)
		node = push_remark(builder, RUNTIME_LABEL);
	node = push(builder, node, labels_location(&builder->labels, place));
	return node ? node : push_remark(builder, RUNTIME_LABEL);
}

static void add_thread_sample(struct timeline_builder *builder, const struct mlpd_event *e,
                              uint32_t node)
{
	struct thread thread = threads_at(&builder->process->threads, e->thread, e->time_ns);
	uint32_t index = thread_track(builder, &thread) + LANE_SAMPLES;

	if (builder->failed)
		return;

	struct track *track = &builder->tracks.items[index];
	if (track->sample_ns && e->time_ns > track->sample_ns)
		log_histogram_add(&builder->gaps, e->time_ns - track->sample_ns);
	track->sample_ns = e->time_ns;
	builder_add(builder, (struct record){e->time_ns, .track = index, .kind = RECORD_SAMPLE,
	                                     node & CALLTREE_MAX});
}

static void take_sample(struct timeline_builder *builder, const struct mlpd_event *e)
{
	struct timeline_remarks *remarks = &builder->timeline->remarks;
	struct code_location place = code_map_locate_sample(builder->process, e);
	bool waits = idle_at(builder->process, &place),
	     idle = waits && !builder->timeline->options.idle;
	uint32_t node = idle ? 0 : sample_node(builder, e, &place);

	if (!waits)
		missing_data_add_sample(&remarks->missing, builder->process, e);
	remarks->samples++;
	remarks->idle_samples += idle;
	if (thread_of(e)) {
		add_thread_sample(builder, e, node);
	} else if (node) {
		remarks->threadless_samples++;
		builder_add(builder,
		            (struct record){e->time_ns, .track = TRACK_THREADLESS,
		                            (uint32_t)builder->tree.nodes.items[node].frame,
		                            RECORD_INSTANT, node & CALLTREE_MAX});
	}
}

/* ---- Allocations and throws ---- */

static struct recent_alloc *recent_alloc_at(struct timeline_builder *builder, uint64_t object)
{
	return &builder->recent_allocs[hash_mix(0, object) % COUNT_OF(builder->recent_allocs)];
}

static void add_allocated(struct timeline_builder *builder)
{
	if (builder->allocated.value > 0)
		builder_add(builder, builder->allocated);
}

static void take_alloc(struct timeline_builder *builder, const struct mlpd_event *e)
{
	int64_t since_zero = (int64_t)(e->time_ns - builder->process->header.zero_ns);
	int64_t into_step = (since_zero % ALLOC_STEP_NS + ALLOC_STEP_NS) % ALLOC_STEP_NS;
	uint64_t step_ns = e->time_ns - (uint64_t)into_step;

	if (builder->allocated.value <= 0 ||
	    builder->allocated.time_ns - step_ns >= ALLOC_STEP_NS) {
		add_allocated(builder);
		builder->allocated = (struct record){e->time_ns, .track = TRACK_ALLOCATION,
		                                     .kind = RECORD_VALUE};
	}
	builder->allocated.value +=
		(double)sampling_allocated(builder->process->sampling.alloc_mean, e).bytes;
	*recent_alloc_at(builder, e->alloc.object) =
		(struct recent_alloc){e->alloc.object, e->thread, e->alloc.klass, e->alloc.vtable};
}

/* Appends " in METHOD", for the innermost frame that is neither glue nor the lock itself. */
static void spell_site(struct timeline_builder *builder, const struct stack *stack,
                       const struct mlpd_event *e)
{
	for (size_t i = site_depth(stack, e); i--;) {
		uint64_t method = site_method(stack, e, i);
		const char *name = process_name(builder->process, ROLE_METHOD, method, e->time_ns);

		if (name && (method_is_wrapper(name) || strstr(name, METHOD_MONITOR_CLASS)))
			continue;

		uint32_t label = labels_method(&builder->labels, name, method);
		builder_check(builder, label != NO_LABEL);
		out_text(&builder->text, " in ");
		out_text(&builder->text, builder_format(builder, label));
		return;
	}
}

static void take_throw(struct timeline_builder *builder, const struct stack *stack,
                       const struct mlpd_event *e)
{
	const struct recent_alloc *born = recent_alloc_at(builder, e->thrown.object);
	uint32_t node = CALLTREE_ROOT;

	for (size_t i = 0, depth = site_depth(stack, e); i < depth; i++)
		node = push(builder, node,
		            method_label(builder, site_method(stack, e, i), e->time_ns));
	out_text(&builder->text, "throw");
	if (born->object && born->object == e->thrown.object && born->thread == e->thread) {
		uint32_t label = labels_class(
			&builder->labels, builder->process, born->vtable ? ROLE_VTABLE : ROLE_CLASS,
			born->vtable ? born->vtable : born->klass, e->time_ns);

		builder_check(builder, label != NO_LABEL);
		out_char(&builder->text, ' ');
		out_text(&builder->text, builder_format(builder, label));
	}
	spell_site(builder, stack, e);
	builder_add(builder,
	            (struct record){stack->last_ns, .track = stack->root_node + LANE_EVENTS,
	                            builder_label(builder), RECORD_INSTANT, node & CALLTREE_MAX});
}

/* ---- Locks and finalizers ---- */

static void end_wait(struct timeline_builder *builder, struct stack *stack, const char *outcome,
                     uint64_t time_ns)
{
	if (!stack->wait_node)
		return;
	out_text(&builder->text, builder_format(builder, stack->wait_node - 1));
	out_text(&builder->text, outcome);
	builder_span(builder, stack->root_node + LANE_EVENTS, builder_label(builder),
	             stack->wait_ns, time_ns);
	stack->wait_node = 0;
}

/* For a wait that has no end of its own. */
static void cut_wait(struct timeline_builder *builder, struct stack *stack, struct wait_end end)
{
	static const char *const outcomes[] = {[WAIT_END_LOST] = " (end not recorded)",
	                                       [WAIT_THREAD_ENDED] = " (thread ended)",
	                                       [WAIT_STILL_ON] = (" (" STILL_WAITING ")")};

	end_wait(builder, stack, outcomes[end.outcome], end.time_ns);
}

/* A thread waits for one lock at a time, and its object may move meanwhile. */
static void take_monitor(struct timeline_builder *builder, struct stack *stack,
                         const struct mlpd_event *e)
{
	if (e->monitor.phase != MLPD_MONITOR_CONTENTION) {
		end_wait(builder, stack,
		         e->monitor.phase == MLPD_MONITOR_FAILED ? " (gave up)" : "",
		         e->time_ns > stack->wait_ns ? e->time_ns : stack->wait_ns);
		return;
	}
	cut_wait(builder, stack, (struct wait_end){WAIT_END_LOST, stack->wait_ns});
	out_text(&builder->text, "lock wait");
	spell_site(builder, stack, e);
	stack->wait_ns = stack->last_ns;
	stack->wait_node = builder_label(builder) + 1;
	builder_check(builder, stack->wait_node);
}

static void take_finalizers(struct timeline_builder *builder, const struct stack *stack, bool begin)
{
	out_text(&builder->text, "finalizers");
	builder_add(builder,
	            (struct record){stack->last_ns, .track = stack->root_node + LANE_EVENTS,
	                            builder_label(builder), begin ? RECORD_BEGIN : RECORD_END});
}

/* ---- Threads ---- */

/* The thread has no more events: it has ended, or else the trace has. */
static void end_slices(struct timeline_builder *builder, struct stack *stack)
{
	end_frames(builder, stack, 0);
	if (stack->wait_node)
		cut_wait(builder, stack,
		         lock_wait_end_with_trace(stack, &builder->process->threads,
		                                  builder->end_ns));
}

/* Up to version 10 an id can change hands with frames open, which go on as the new thread's. */
static void change_thread(struct timeline_builder *builder, struct stack *stack, uint64_t time_ns)
{
	struct thread thread = threads_at(&builder->process->threads, stack->thread, time_ns);

	builder->failed =
		builder->failed || stacks_hand_over(&builder->stacks, stack, builder->error) < 0;
	end_slices(builder, stack);
	vec_each(frame, &stack->frames)
		*frame = (struct frame){.method = frame->method, .time_ns = time_ns};
	stack->root_node = thread_track(builder, &thread);
	stack->root_last_ns = thread.last_ns;
}

/*
 * The event's stack, whose last_ns is then the event's time and never goes back. NULL on failure.
 */
static struct stack *stack_at(struct timeline_builder *builder, const struct mlpd_event *e)
{
	struct stack *stack = stacks_at(&builder->stacks, e->thread, e->time_ns);

	if (!stack) {
		builder_check(builder, false);
		return NULL;
	}
	if (!stack->root_node || e->time_ns > stack->root_last_ns)
		change_thread(builder, stack, e->time_ns);
	if (e->time_ns > stack->last_ns)
		stack->last_ns = e->time_ns;
	return builder->failed ? NULL : stack;
}

void builder_thread_event(struct timeline_builder *builder, const struct mlpd_event *e)
{
	if (e->kind == MLPD_SAMPLE)
		take_sample(builder, e);
	if (e->kind == MLPD_THREAD_START)
		builder_check(builder, stacks_start(&builder->stacks, e->thread, e->time_ns));
	if (kinds[e->kind].owner != OWNER_THREAD && e->kind != MLPD_THREAD_END)
		return;

	struct stack *stack = stack_at(builder, e);
	if (!stack)
		return;
	lock_wait_on_event(stack, e);
	switch (e->kind) {
	case MLPD_ENTER:
		enter(builder, stack, e);
		break;
	case MLPD_LEAVE:
	case MLPD_UNWIND:
		leave(builder, stack, e->call.method);
		break;
	case MLPD_ALLOC:
		take_alloc(builder, e);
		break;
	case MLPD_THROW:
		take_throw(builder, stack, e);
		break;
	case MLPD_MONITOR:
		take_monitor(builder, stack, e);
		break;
	case MLPD_FINALIZERS_START:
	case MLPD_FINALIZERS_END:
		take_finalizers(builder, stack, e->kind == MLPD_FINALIZERS_START);
		break;
	case MLPD_THREAD_END:
		cut_wait(builder, stack, lock_wait_end_with_thread(stack, e->time_ns));
		end_slices(builder, stack);
		stacks_end(&builder->stacks, stack);
		break;
	default:
		break;
	}
}

void builder_end_threads(struct timeline_builder *builder)
{
	vec_each(newest, &builder->stacks.newest)
		for (struct stack *stack = *newest; stack; stack = stack->older)
			end_slices(builder, stack);
	add_allocated(builder);
}
