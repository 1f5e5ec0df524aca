/* Adds thread events to a timeline: calls, samples, waits, throws, finalizers and allocations. */
#include "timeline/builder.h"
#include "trace/sample.h"

struct timeline_thread {
	struct callstack stack;
	uint32_t first_track;   /* 0 until the stack is tied to a thread instance */
	uint64_t limit_ns;      /* when that instance ends */
	VEC(uint32_t) slices;   /* the labels of the frames whose slices have begun, root first */
	uint32_t wait_label;    /* of the open lock wait's site */
	uint64_t wait_slice_ns; /* where that wait's slice begins */
};

static void free_thread(struct callstack *stack)
{
	free(((struct timeline_thread *)stack)->slices.items);
}

void builder_begin_threads(struct timeline_builder *builder)
{
	builder->stacks = (struct callstacks){.stack_size = sizeof(struct timeline_thread),
	                                      .free_stack = free_thread};
}

/* Returns the first of the thread's tracks, which are added if need be. Check builder->failed. */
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

	uint32_t label = labels_thread(&builder->labels, thread);
	if (!builder_check(builder, label != NO_LABEL))
		return 0;
	for (enum lane lane = LANE_CALLS; lane <= LANE_EVENTS; lane++) {
		const char *name = labels_frame(&builder->labels, label)->name;
		uint32_t track = builder_track(builder, lane, name, categories[lane]);

		builder->tracks.items[track].limit_ns = thread->last_ns;
	}
	builder_check(builder, vec_push(&builder->thread_tracks, first));
	return first;
}

static bool is_hidden(const struct timeline_builder *builder, uint32_t label)
{
	return label != NO_LABEL && labels_fold(&builder->labels, label);
}

static void add_edge(struct timeline_builder *builder, const struct timeline_thread *thread,
                     uint32_t label, enum record_kind kind, uint64_t time_ns)
{
	if (!is_hidden(builder, label))
		builder_mark(builder, thread->first_track + LANE_CALLS, time_ns, kind, label);
}

/* A slice begins only when it, or a slice within it, has proved long enough. */
static bool begin_slices(struct timeline_builder *builder, struct timeline_thread *thread,
                         size_t depth)
{
	while (thread->slices.count < depth) {
		const struct call_frame *frame = &thread->stack.frames.items[thread->slices.count];
		uint32_t label = builder_method(builder, frame->method, frame->time_ns);

		if (!builder_check(builder, vec_push(&thread->slices, label)))
			return false;
		add_edge(builder, thread, label, RECORD_BEGIN, frame->time_ns);
	}
	return true;
}

/* Ends the slices of the frames above that depth, at the thread's latest event. */
static void end_slices(struct timeline_builder *builder, struct timeline_thread *thread,
                       size_t depth)
{
	const struct callstack *stack = &thread->stack;

	for (size_t top = stack->frames.count; top > depth; top--) {
		if (stack->last_ns - stack->frames.items[top - 1].time_ns <
		    builder->timeline->options.min_duration_ns)
			builder->timeline->remarks.short_slices++;
		else if (begin_slices(builder, thread, top))
			add_edge(builder, thread, thread->slices.items[top - 1], RECORD_END,
			         stack->last_ns);
	}
	thread->slices.count = MIN(thread->slices.count, depth);
}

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
	return push(builder, CALLTREE_ROOT, labels_add(&builder->labels, FRAME_REMARK, text));
}

static uint32_t backtrace_node(struct timeline_builder *builder, const struct mlpd_stack *backtrace,
                               uint64_t time_ns)
{
	uint32_t node = CALLTREE_ROOT;

	for (size_t i = 0; i < backtrace->depth; i++)
		node = push(builder, node, builder_method(builder, backtrace->methods[i], time_ns));
	return node;
}

/* A sample gets the same frames as in a profile. */
static uint32_t sample_node(struct timeline_builder *builder, const struct mlpd_event *e,
                            const struct code_location *location)
{
	const struct mlpd_stack *backtrace = &e->sample.stack;
	uint32_t node = backtrace_node(builder, backtrace, e->time_ns);
	bool in_method = location->kind == LOCATION_METHOD;

	if (in_method && location->id == code_map_innermost(backtrace))
		return node ? node
		            : push_remark(builder,
		                          backtrace->depth ? RUNTIME_LABEL : NO_STACK_LABEL);
	if (!node && backtrace->depth && !in_method)
		node = push_remark(builder, RUNTIME_LABEL);
	node = push(builder, node, labels_location(&builder->labels, builder->process, location));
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
	builder_add(builder, index, e->time_ns,
	            (struct record){.kind = RECORD_SAMPLE, .node = node});
}

static void on_sample(struct timeline_builder *builder, const struct mlpd_event *e)
{
	struct timeline_remarks *remarks = &builder->timeline->remarks;
	struct sample sample = sample_read(builder->process, e);
	bool idle = sample.is_idle && !builder->timeline->options.idle;
	uint32_t node = idle ? 0 : sample_node(builder, &sample.event, &sample.location);

	if (!sample.is_idle)
		missing_data_add_sample(&remarks->missing, builder->process, &sample.event);
	remarks->samples++;
	remarks->idle_samples += idle;
	if (thread_of(e)) {
		add_thread_sample(builder, e, node);
	} else if (node) {
		remarks->threadless_samples++;
		builder_add(
			builder, TRACK_THREADLESS, e->time_ns,
			(struct record){.kind = RECORD_INSTANT,
		                        .label = (uint32_t)builder->tree.nodes.items[node].frame,
		                        .node = node});
	}
}

static void flush_allocated(struct timeline_builder *builder)
{
	if (builder->allocated > 0)
		builder_add_value(builder, TRACK_ALLOCATION, builder->allocated_ns,
		                  builder->allocated);
}

static void on_alloc(struct timeline_builder *builder, const struct mlpd_event *e)
{
	int64_t since_zero = (int64_t)(e->time_ns - builder->process->header.zero_ns);
	int64_t into_step = (since_zero % ALLOC_STEP_NS + ALLOC_STEP_NS) % ALLOC_STEP_NS;
	uint64_t step_ns = e->time_ns - (uint64_t)into_step;

	if (builder->allocated <= 0 || builder->allocated_ns - step_ns >= ALLOC_STEP_NS) {
		flush_allocated(builder);
		builder->allocated_ns = e->time_ns;
		builder->allocated = 0;
	}
	builder->allocated +=
		(double)sampling_allocated(builder->process->sampling.alloc_mean, e).bytes;
}

/* Labels " in METHOD", or the empty text if the stack has no method to blame. */
static uint32_t site_label(struct timeline_builder *builder, const struct stack_view *view,
                           const struct mlpd_event *e)
{
	struct call_frame site;

	if (!site_find(builder->process, view,
	               site_rule_of(builder->process, &builder->labels.options, e), &site))
		return labels_add(&builder->labels, FRAME_REMARK, "");
	return labels_remark(
		&builder->labels, " in %s",
		builder_text(builder, builder_method(builder, site.method, site.time_ns)));
}

/* A thrown_callback. The context's label is from site_label. */
static void add_throw(void *client, const struct throw_context *context, struct class_id klass,
                      uint64_t named_ns)
{
	struct timeline_builder *builder = client;
	const char *name = "", *site = builder_text(builder, context->label);

	if (klass.id)
		name = builder_text(builder, labels_class(&builder->labels, builder->process,
		                                          klass.role, klass.id, named_ns));

	uint32_t label =
		labels_remark(&builder->labels, "throw%s%s%s", klass.id ? " " : "", name, site);
	builder_add(builder, context->track, context->time_ns,
	            (struct record){.kind = RECORD_INSTANT, .label = label, .node = context->node});
}

static void on_throw(struct timeline_builder *builder, const struct timeline_thread *thread,
                     const struct mlpd_event *e)
{
	struct stack_view view = site_stack(&thread->stack, e);
	struct throw_context context = {.time_ns = thread->stack.last_ns,
	                                .track = thread->first_track + LANE_EVENTS,
	                                .node = CALLTREE_ROOT};

	for (size_t i = view.depth; i--;) {
		struct call_frame frame = stack_view_frame(&view, i);

		context.node = push(builder, context.node,
		                    builder_method(builder, frame.method, frame.time_ns));
	}
	context.label = site_label(builder, &view, e);
	if (!builder_check(builder, context.label != NO_LABEL))
		return;
	if (builder->thrown->kinds)
		builder->failed =
			thrown_classes_add_throw(builder->thrown, e, context, builder->error) < 0;
	else
		add_throw(builder, &context, (struct class_id){0}, 0);
}

static void begin_wait(struct timeline_builder *builder, struct timeline_thread *thread,
                       const struct mlpd_event *e)
{
	struct stack_view view = site_stack(&thread->stack, e);

	thread->wait_slice_ns = thread->stack.last_ns;
	thread->wait_label = site_label(builder, &view, e);
}

static void end_wait(struct timeline_builder *builder, const struct timeline_thread *thread,
                     struct wait_end end)
{
	static const char *const suffixes[] = {[WAIT_ACQUIRED] = "",
	                                       [WAIT_GAVE_UP] = " (gave up)",
	                                       [WAIT_END_LOST] = " (end not recorded)",
	                                       [WAIT_THREAD_ENDED] = " (thread ended)",
	                                       [WAIT_STILL_ON] = (" (" STILL_WAITING ")")};

	if (end.outcome == WAIT_NONE)
		return;

	uint32_t label =
		labels_remark(&builder->labels, "lock wait%s%s",
	                      builder_text(builder, thread->wait_label), suffixes[end.outcome]);
	builder_span(builder, thread->first_track + LANE_EVENTS, label, thread->wait_slice_ns,
	             end.time_ns);
}

/* Closes the slices and the wait of a thread instance whose end is not in the trace. */
static void cut_thread(struct timeline_builder *builder, struct timeline_thread *thread)
{
	end_slices(builder, thread, 0);
	end_wait(builder, thread, callstack_cut_wait(&thread->stack, builder->process));
}

/* Up to version 10 an id can pass to a new thread with frames open; the new thread keeps them. */
static void change_instance(struct timeline_builder *builder, struct timeline_thread *thread,
                            uint64_t time_ns)
{
	struct thread instance =
		threads_at(&builder->process->threads, thread->stack.thread, time_ns);

	if (!builder->failed)
		builder->failed =
			callstacks_hand_over(&builder->stacks, &thread->stack, builder->error) < 0;
	cut_thread(builder, thread);
	vec_each(frame, &thread->stack.frames)
		frame->time_ns = time_ns;
	thread->first_track = thread_track(builder, &instance);
	thread->limit_ns = instance.last_ns;
}

static void follow_stack(struct timeline_builder *builder, struct timeline_thread *thread,
                         const struct mlpd_event *e)
{
	struct stack_change change = callstack_prepare(&thread->stack, e);

	end_wait(builder, thread, change.wait_end);
	if (change.action == STACK_PUSH)
		builder->timeline->remarks.mixed_threads |= !e->thread;
	else if (change.action == STACK_POP || change.action == STACK_END_THREAD)
		end_slices(builder, thread, change.depth);
	else if (change.action == STACK_BEGIN_WAIT)
		begin_wait(builder, thread, e);
	else if (e->kind == MLPD_ALLOC)
		on_alloc(builder, e);
	else if (e->kind == MLPD_THROW)
		on_throw(builder, thread, e);
	else if (e->kind == MLPD_FINALIZERS_START || e->kind == MLPD_FINALIZERS_END)
		builder_mark(builder, thread->first_track + LANE_EVENTS, thread->stack.last_ns,
		             e->kind == MLPD_FINALIZERS_START ? RECORD_BEGIN : RECORD_END,
		             labels_remark(&builder->labels, "finalizers"));
	if (!builder->failed)
		builder->failed = callstacks_commit(&builder->stacks, &thread->stack, e, &change,
		                                    builder->error) < 0;
}

void builder_thread_event(struct timeline_builder *builder, const struct mlpd_event *e)
{
	struct callstack *stack;

	if (e->kind == MLPD_SAMPLE)
		on_sample(builder, e);
	else if (KIND_BIT(e->kind) & builder->thrown->kinds)
		builder->failed =
			thrown_classes_add_objects(builder->thrown, e, builder->error) < 0;
	if (!builder_check(builder, callstacks_select(&builder->stacks, e, &stack)) || !stack)
		return;

	struct timeline_thread *thread = (struct timeline_thread *)stack;
	if (!thread->first_track || e->time_ns > thread->limit_ns)
		change_instance(builder, thread, e->time_ns);
	if (!builder->failed)
		follow_stack(builder, thread, e);
}

void builder_end_threads(struct timeline_builder *builder)
{
	callstacks_each(stack, &builder->stacks)
		cut_thread(builder, (struct timeline_thread *)stack);
	flush_allocated(builder);
	if (!builder->failed &&
	    thrown_classes_finish(builder->thrown, add_throw, builder, builder->error) < 0)
		builder->failed = true;
}
