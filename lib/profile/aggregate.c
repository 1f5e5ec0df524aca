/* Adds the weights of events to a call tree. Node 0 means out of memory, and propagates. */
#include "profile/aggregate.h"

#include "base/error.h"
#include "runtime/method_name.h"
#include "trace/native_events.h"
#include "trace/sample.h"
#include "trace/site.h"

#define NO_ALLOC_LABEL "[allocation not recorded]"

struct profile_thread {
	struct callstack stack;
	uint32_t root_node;                   /* the parent of the thread's stacks, or 0 */
	uint64_t root_first_ns, root_last_ns; /* the times for which `root_node` holds */
	uint32_t wait_node;                   /* where the open lock wait began */
};

struct aggregator aggregator_create(struct profile *profile, const struct trace_index *index)
{
	return (struct aggregator){.profile = profile,
	                           .index = index,
	                           .stacks.stack_size = sizeof(struct profile_thread)};
}

static uint32_t label_node(struct aggregator *agg, uint32_t parent, uint32_t label)
{
	return parent && label != NO_LABEL
	               ? calltree_child(&agg->profile->tree, parent, NODE_LABEL, label)
	               : 0;
}

static inline uint32_t method_node(struct aggregator *agg, uint32_t parent, uint64_t method,
                                   uint64_t time_ns)
{
	if (unlikely(agg->process && agg->process->methods.varies)) {
		const char *name = process_name(agg->process, ROLE_METHOD, method, time_ns);

		return label_node(agg, parent,
		                  labels_method(&agg->profile->labels, agg->process, name, method));
	}
	return parent ? calltree_child(&agg->profile->tree, parent, NODE_METHOD, method) : 0;
}

static uint32_t class_node(struct aggregator *agg, uint32_t parent, const struct mlpd_event *e)
{
	struct class_id klass = class_id_of(e->alloc.klass, e->alloc.vtable);
	enum node_kind kind = klass.role == ROLE_VTABLE ? NODE_VTABLE : NODE_CLASS;

	if (unlikely(agg->process && process_reuses_classes(agg->process)))
		return label_node(agg, parent,
		                  labels_class(&agg->profile->labels, agg->process, klass.role,
		                               klass.id, e->time_ns));
	return parent ? calltree_child(&agg->profile->tree, parent, kind, klass.id) : 0;
}

static inline bool guesses_threads(const struct aggregator *agg)
{
	return agg->profile->options.by_thread && !agg->process;
}

static inline void record_root_time(struct aggregator *agg, const struct profile_thread *thread,
                                    uint64_t time_ns)
{
	if (guesses_threads(agg) && thread->root_node)
		thread_roots_see(&agg->thread_roots,
		                 &agg->profile->tree.nodes.items[thread->root_node], time_ns);
}

struct span_heading {
	const struct span *span;
	enum span_kind kind;
};

/* Lists the spans of both kinds, the latest to begin first, and returns their number. */
static size_t merge_spans(const struct process *process, const struct span *innermost[SPAN_KINDS],
                          struct span_heading *headings)
{
	size_t count = 0;

	while (innermost[SPANS_OWN] || innermost[SPANS_CALLS]) {
		const struct span *own = innermost[SPANS_OWN], *call = innermost[SPANS_CALLS];
		enum span_kind kind =
			call && (!own || call->from_ns >= own->from_ns) ? SPANS_CALLS : SPANS_OWN;

		headings[count++] = (struct span_heading){innermost[kind], kind};
		innermost[kind] = span_parent(&process->spans[kind], innermost[kind]);
	}
	return count;
}

/* Moves the root down to the spans that the thread works for at that time. */
static void root_in_spans(struct aggregator *agg, struct profile_thread *thread, uint64_t time_ns)
{
	struct span_heading headings[SPAN_KINDS * SPAN_MAX_DEPTH];
	struct labels *labels = &agg->profile->labels;
	const struct span *innermost[SPAN_KINDS];

	for (enum span_kind kind = 0; kind < SPAN_KINDS; kind++) {
		struct span_moment moment =
			spans_at(&agg->process->spans[kind], thread->stack.thread, time_ns);

		innermost[kind] = moment.span;
		thread->root_first_ns = MAX(thread->root_first_ns, moment.first_ns);
		thread->root_last_ns = MIN(thread->root_last_ns, moment.last_ns);
	}

	size_t count = merge_spans(agg->process, innermost, headings);
	if (!count)
		thread->root_node =
			label_node(agg, thread->root_node, labels_heading(labels, NO_SPAN_LABEL));
	while (count--)
		thread->root_node =
			label_node(agg, thread->root_node,
		                   labels_span(labels, agg->process, headings[count].kind,
		                               headings[count].span));
}

/* Roots the stack at the node of the thread instance that has its id at that time. */
static void find_root(struct aggregator *agg, struct profile_thread *thread, uint64_t time_ns)
{
	thread->root_node = agg->process_node;
	thread->root_first_ns = 0;
	thread->root_last_ns = UINT64_MAX;
	if (guesses_threads(agg)) {
		thread->root_node =
			thread_roots_add(&agg->thread_roots, &agg->profile->tree, agg->process_node,
		                         &agg->process_names->threads, thread->stack.thread);
	} else if (agg->profile->options.by_thread) {
		struct thread instance =
			threads_at(&agg->process->threads, thread->stack.thread, time_ns);

		thread->root_node = label_node(agg, agg->process_node,
		                               labels_thread(&agg->profile->labels, &instance));
		thread->root_first_ns = instance.first_ns;
		thread->root_last_ns = instance.last_ns;
	}
	if (agg->by_span)
		root_in_spans(agg, thread, time_ns);
	vec_each(frame, &thread->stack.frames)
		frame->node = 0;
}

/* False when memory runs out, or past the limit of callstacks_hand_over. */
static inline bool update_root(struct aggregator *agg, struct profile_thread *thread,
                               uint64_t time_ns)
{
	if (unlikely(!thread->root_node || time_ns < thread->root_first_ns ||
	             time_ns > thread->root_last_ns)) {
		if (!agg->by_span && callstacks_hand_over(&agg->stacks, &thread->stack, NULL) < 0)
			return false;
		find_root(agg, thread, time_ns);
		if (!thread->root_node)
			return false;
	}
	record_root_time(agg, thread, time_ns);
	return true;
}

/* NULL on failure. */
static struct profile_thread *thread_at(struct aggregator *agg, uint64_t id, uint64_t time_ns)
{
	struct profile_thread *thread =
		(struct profile_thread *)callstacks_at(&agg->stacks, id, time_ns);

	return thread && update_root(agg, thread, time_ns) ? thread : NULL;
}

/* Frames get their nodes only when an event needs them, which for most measures is seldom. */
static uint32_t assign_frame_nodes(struct aggregator *agg, struct profile_thread *thread)
{
	struct call_frame *frames = thread->stack.frames.items;
	size_t depth = thread->stack.frames.count;

	while (depth && !frames[depth - 1].node)
		depth--;

	uint32_t node = depth ? frames[depth - 1].node : thread->root_node;
	for (; depth < thread->stack.frames.count; depth++)
		node = frames[depth].node =
			method_node(agg, node, frames[depth].method, frames[depth].time_ns);
	return node;
}

/* The node of the top frame, or else the thread's root. */
static inline uint32_t top_node(struct aggregator *agg, struct profile_thread *thread)
{
	size_t depth = thread->stack.frames.count;
	uint32_t node = depth ? thread->stack.frames.items[depth - 1].node : thread->root_node;

	return node ? node : assign_frame_nodes(agg, thread);
}

static uint32_t follow_frames(struct aggregator *agg, uint32_t node,
                              const struct mlpd_stack *backtrace, bool offsets, uint64_t time_ns)
{
	for (size_t i = 0; i < backtrace->depth; i++) {
		uint64_t method = backtrace->methods[i];

		if (offsets)
			node = label_node(
				agg, node,
				labels_method_offset(
					&agg->profile->labels, agg->process,
					process_name(agg->process, ROLE_METHOD, method, time_ns),
					method, backtrace->offsets[i].native));
		else
			node = method_node(agg, node, method, time_ns);
	}
	return node;
}

static uint32_t backtrace_node(struct aggregator *agg, uint32_t root, const struct mlpd_event *e,
                               const struct mlpd_stack *backtrace)
{
	bool offsets = backtrace->offsets && agg->profile->options.offsets;
	uint32_t *known = NULL;

	agg->profile->remarks.has_offsets |= offsets;
	if (!offsets && !(agg->process && agg->process->methods.varies))
		known = stack_cache_find(&agg->backtraces, (struct stack_context){.root = root}, e);
	if (known && *known)
		return *known;

	uint32_t node = follow_frames(agg, root, backtrace, offsets, e->time_ns);
	if (known)
		*known = node;
	return node;
}

static uint32_t remark_node(struct aggregator *agg, uint32_t parent, const char *text)
{
	return label_node(agg, parent, labels_add(&agg->profile->labels, FRAME_REMARK, text));
}

/* Where an allocation, throw or lock wait happened. */
static uint32_t site_node(struct aggregator *agg, struct profile_thread *thread,
                          const struct mlpd_event *e)
{
	struct stack_view view = site_stack(&thread->stack, e);

	if (view.is_backtrace)
		return backtrace_node(agg, thread->root_node, e, kind_stack(e));
	return view.depth ? top_node(agg, thread)
	                  : remark_node(agg, thread->root_node, NO_STACK_LABEL);
}

static inline bool add(struct aggregator *agg, uint32_t node, uint64_t count, uint64_t amount)
{
	agg->profile->tree.nodes.items[node].count += count;
	agg->profile->tree.nodes.items[node].amount += amount;
	return node;
}

static bool takes_sample(struct aggregator *agg, const struct sample *sample)
{
	struct profile *profile = agg->profile;

	if (profile->weight->of_waits)
		return sample->state != THREAD_RUNNING;
	if (!sample->is_idle) {
		missing_data_add_sample(&profile->remarks.missing, agg->process, &sample->event);
	} else if (!profile->options.idle) {
		profile->remarks.idle_samples++;
		profile->remarks.knows_waits |= sample->is_marked;
		return false;
	}
	return true;
}

static bool aggregate_sample(struct aggregator *agg, const struct mlpd_event *e)
{
	struct sample sample = sample_read(agg->process, e);
	const struct mlpd_stack *stack = &sample.event.sample.stack;
	const struct code_location *location = &sample.location;

	if (!takes_sample(agg, &sample))
		return true;

	struct profile_thread *thread = thread_at(agg, thread_of(e), e->time_ns);
	if (!thread)
		return false;

	uint32_t root = thread->root_node;
	if (agg->profile->weight->of_waits)
		root = label_node(
			agg, root,
			labels_heading(&agg->profile->labels, sample.state == THREAD_READY
		                                                      ? METHOD_READY_NAME
		                                                      : METHOD_BLOCKED_NAME));

	uint32_t node = root ? backtrace_node(agg, root, &sample.event, stack) : 0;
	if (location->kind != LOCATION_METHOD || location->id != code_map_innermost(stack))
		node = label_node(agg, node,
		                  labels_location(&agg->profile->labels, agg->process, location));
	else if (!stack->depth)
		node = remark_node(agg, root, NO_STACK_LABEL);
	return add(agg, node, 1, sample.ns);
}

/* The node of the class, under the node of the site. */
static inline uint32_t alloc_node(struct aggregator *agg, struct profile_thread *thread,
                                  const struct mlpd_event *e)
{
	struct stack_context context = {e->alloc.klass | e->alloc.vtable, thread->root_node};
	uint32_t *known = NULL;

	if (event_stack_id(e) && !agg->ids_vary)
		known = stack_cache_find(&agg->allocs, context, e);
	if (known && *known)
		return *known;

	uint32_t node = class_node(agg, site_node(agg, thread, e), e);
	if (known)
		*known = node;
	return node;
}

static inline bool aggregate_alloc(struct aggregator *agg, struct profile_thread *thread,
                                   const struct mlpd_event *e)
{
	struct allocated allocated = sampling_allocated(agg->alloc_mean, e);

	return add(agg, alloc_node(agg, thread, e), allocated.objects, allocated.bytes);
}

/* Moves the object's weight to `node`, from the node that had it, if any. */
static bool charge_object(struct aggregator *agg, struct live_object *object, uint32_t node,
                          struct allocated weight)
{
	add(agg, object->node, -object->weight.objects, -object->weight.bytes);
	object->node = node;
	object->weight = weight;
	return add(agg, node, weight.objects, weight.bytes);
}

static bool aggregate_live(struct aggregator *agg, struct profile_thread *thread,
                           const struct mlpd_event *e)
{
	struct live_object *object = live_match(agg->live, e);

	return !object || charge_object(agg, object, class_node(agg, site_node(agg, thread, e), e),
	                                agg->alloc_mean ? sampling_estimate(agg->alloc_mean, e)
	                                                : (struct allocated){1, object->size});
}

static int aggregate_native(struct aggregator *agg, enum measure measure,
                            struct profile_thread *thread, const struct mlpd_event *e,
                            struct mlpd_error *error)
{
	uint32_t node = e->kind == KIND_MALLOC ? site_node(agg, thread, e) : agg->process_node;

	if (!node)
		return error_memory(error);
	if (measure != MEASURE_NATIVE)
		return native_heap_add(&agg->native_heap, e, node - agg->process_node, error);
	if (e->kind == KIND_MALLOC) {
		struct allocated weight =
			sampling_allocated(agg->process_names->sampling.native_mean, e);

		add(agg, node, weight.objects, weight.bytes);
	}
	return 0;
}

/* The wait was counted when it began, so add only its length. */
static bool end_wait(struct aggregator *agg, const struct profile_thread *thread,
                     struct wait_end end)
{
	uint32_t node = thread->wait_node;
	uint64_t length_ns = end.time_ns - thread->stack.wait.start_ns;

	if (end.outcome == WAIT_NONE)
		return true;
	if (end.outcome != WAIT_STILL_ON)
		return add(agg, node, 0, length_ns);
	agg->profile->remarks.open_waits++;
	add(agg, node, -(uint64_t)1, 0);
	node = remark_node(agg, node, "[" STILL_WAITING "]");
	return add(agg, node, 1, length_ns);
}

static bool aggregate_wait(struct aggregator *agg, struct profile_thread *thread,
                           const struct mlpd_event *e, const struct stack_change *change)
{
	if (!end_wait(agg, thread, change->wait_end))
		return false;
	if (change->action != STACK_BEGIN_WAIT)
		return true;
	thread->wait_node = site_node(agg, thread, e);
	return add(agg, thread->wait_node, 1, 0);
}

/* The time since the thread's previous event is the self time of its top frame. */
static ALWAYS_INLINE bool aggregate_call(struct aggregator *agg, struct profile_thread *thread,
                                         const struct mlpd_event *e, struct stack_change *change)
{
	uint64_t elapsed_ns = thread->stack.last_ns - change->previous_ns;

	if (elapsed_ns && thread->stack.frames.count &&
	    !add(agg, top_node(agg, thread), 0, elapsed_ns))
		return false;
	if (change->action == STACK_PUSH) {
		change->node = method_node(agg, top_node(agg, thread), e->call.method, e->time_ns);
		return add(agg, change->node, 1, 0);
	}
	if (change->action != STACK_MARK_CONTEXT)
		return true;
	for (size_t depth = change->depth; depth < thread->stack.frames.count; depth++) {
		struct node *node =
			&agg->profile->tree.nodes.items[thread->stack.frames.items[depth].node];

		if (node->count)
			node->count--;
	}
	return true;
}

/* Charges the spans that the thread has left since its previous event with their part of the time.
 */
static bool split_self_time(struct aggregator *agg, struct profile_thread *thread,
                            struct stack_change *change)
{
	while (thread->stack.frames.count && update_root(agg, thread, change->previous_ns) &&
	       thread->root_last_ns < thread->stack.last_ns) {
		uint64_t end_ns = thread->root_last_ns + 1;

		if (!add(agg, top_node(agg, thread), 0, end_ns - change->previous_ns))
			return false;
		change->previous_ns = end_ns;
	}
	return !thread->stack.frames.count || thread->root_node;
}

/* For any measure but samples. */
static ALWAYS_INLINE int aggregate_event(struct aggregator *agg, enum measure measure,
                                         const struct mlpd_event *e, struct mlpd_error *error)
{
	struct callstack *selected;

	if (!callstacks_select(&agg->stacks, e, &selected))
		return error_memory(error);
	if (!selected)
		return 0;

	struct profile_thread *thread = (struct profile_thread *)selected;
	struct stack_change change = callstack_prepare(selected, e);
	bool ok = true;
	if (unlikely(agg->by_span) && measure == MEASURE_CALLS &&
	    !split_self_time(agg, thread, &change))
		return error_memory(error);
	if (!update_root(agg, thread, e->time_ns))
		return error_memory(error);
	if (unlikely(!e->thread && e->kind == MLPD_ENTER))
		agg->profile->remarks.mixed_threads = true;
	if (measure == MEASURE_CALLS)
		ok = aggregate_call(agg, thread, e, &change);
	else if (measure == MEASURE_ALLOCS && e->kind == MLPD_ALLOC)
		ok = aggregate_alloc(agg, thread, e);
	else if (measure == MEASURE_LIVE && e->kind == MLPD_ALLOC)
		ok = aggregate_live(agg, thread, e);
	else if (measure == MEASURE_THROWS && e->kind == MLPD_THROW)
		ok = add(agg, site_node(agg, thread, e), 1, 0);
	else if (measure == MEASURE_LOCKS)
		ok = aggregate_wait(agg, thread, e, &change);
	else if (measure_is_native(measure) && KIND_BIT(e->kind) & KINDS_NATIVE)
		return aggregate_native(agg, measure, thread, e, error);
	return ok ? callstacks_commit(&agg->stacks, selected, e, &change, error)
	          : error_memory(error);
}

/*
 * A fast path for the steps of a thread, which are most of any large trace. Advances *time_ns, and
 * returns the first step that it leaves to aggregate_event.
 */
static const struct mlpd_step *aggregate_steps_fast(struct aggregator *agg,
                                                    struct profile_thread *thread,
                                                    const struct mlpd_step *step,
                                                    const struct mlpd_step *end, uint64_t *time_ns)
{
	const struct calltree tree = agg->profile->tree;
	struct call_frame *root = thread->stack.frames.items,
			  *top = root + thread->stack.frames.count - 1;
	const struct call_frame *highest = root + thread->stack.frames.capacity - 1;
	uint64_t now_ns = *time_ns;
	uint32_t child = top->node;

	for (; step < end; step++) {
		uint64_t method = step->method, elapsed_ns = step->elapsed_ns;
		uint32_t node = top->node;

		if (step->kind == MLPD_ENTER) {
			child = calltree_follow(&tree, child, node, method);
			if (unlikely(!child || top == highest))
				break;
			tree.nodes.items[child].count++;
			if (step_is_leaf_call(step, end)) {
				step++;
				tree.nodes.items[child].amount += step->elapsed_ns;
				now_ns += step->elapsed_ns;
			} else {
				*++top = (struct call_frame){.method = method,
				                             .time_ns = now_ns + elapsed_ns,
				                             .node = child};
			}
		} else if (unlikely(top == root || top->method != method)) {
			break;
		} else {
			top--;
		}
		tree.nodes.items[node].amount += elapsed_ns;
		now_ns += elapsed_ns;
	}
	thread->stack.frames.count = (size_t)(top + 1 - root);
	thread->stack.last_ns = *time_ns = now_ns;
	record_root_time(agg, thread, now_ns);
	return step;
}

/* The thread of the latest call, if the fast path can handle its steps up to `last_ns`. */
static struct profile_thread *fast_path_thread(struct aggregator *agg, enum measure measure,
                                               const struct mlpd_event *enter, uint64_t time_ns)
{
	struct profile_thread *thread = (struct profile_thread *)agg->stacks.recent;

	if (measure != MEASURE_CALLS || (agg->process && agg->process->methods.varies) || !thread ||
	    thread->stack.thread != enter->thread || thread->stack.last_ns != time_ns ||
	    thread->root_last_ns < enter->call.last_ns || !thread->stack.frames.count)
		return NULL;
	/* If the top frame has a node, all frames have nodes. */
	return thread->stack.frames.items[thread->stack.frames.count - 1].node ? thread : NULL;
}

static int aggregate_steps(struct aggregator *agg, enum measure measure,
                           const struct mlpd_event *enter, struct mlpd_error *error)
{
	const struct mlpd_step *step = enter->call.steps, *end = step + enter->call.count;

	for (uint64_t time_ns = enter->time_ns; step < end; time_ns += step++->elapsed_ns) {
		struct profile_thread *thread = fast_path_thread(agg, measure, enter, time_ns);

		if (thread &&
		    (step = aggregate_steps_fast(agg, thread, step, end, &time_ns)) == end)
			break;

		struct mlpd_event e = event_from_step(enter->thread, time_ns, step);
		if (aggregate_event(agg, measure, &e, error) < 0)
			return -1;
	}
	return 0;
}

/*
 * A fast path for the allocations that follow one of the same thread. Returns the first event that
 * it leaves to aggregate_event.
 */
static const struct mlpd_event *aggregate_allocs_fast(struct aggregator *agg,
                                                      const struct mlpd_event *e,
                                                      const struct mlpd_event *end)
{
	struct profile_thread *thread = (struct profile_thread *)agg->stacks.recent;

	if (!thread || thread->stack.thread != e[-1].thread ||
	    thread->stack.last_ns != e[-1].time_ns || e[-1].time_ns < thread->stack.first_ns)
		return e;
	for (; e < end && e->kind == MLPD_ALLOC && e->thread == e[-1].thread &&
	       e->time_ns >= e[-1].time_ns && e->time_ns <= thread->root_last_ns;
	     e++)
		if (unlikely(!aggregate_alloc(agg, thread, e)))
			break;
	thread->stack.last_ns = e[-1].time_ns;
	record_root_time(agg, thread, e[-1].time_ns);
	return e;
}

static int aggregate_batch(struct aggregator *agg, const struct mlpd_event *events, size_t count,
                           struct mlpd_error *error)
{
	enum measure measure = agg->profile->weight->measure;

	for (const struct mlpd_event *e = events; e < events + count; e++) {
		if (measure == MEASURE_SAMPLES) {
			if (e->kind == MLPD_SAMPLE && !aggregate_sample(agg, e))
				return error_memory(error);
		} else if (aggregate_event(agg, measure, e, error) < 0 ||
		           (e->flags & MLPD_HAS_STEPS &&
		            aggregate_steps(agg, measure, e, error) < 0)) {
			return -1;
		} else if (measure == MEASURE_ALLOCS && e->kind == MLPD_ALLOC) {
			e = aggregate_allocs_fast(agg, e + 1, events + count) - 1;
		}
	}
	return 0;
}

int aggregator_add_batch(struct aggregator *agg, const struct mlpd_event *events, size_t count,
                         struct mlpd_error *error)
{
	int result = aggregate_batch(agg, events, count, error);

	return callstacks_check(&agg->stacks, error) < 0 ? -1 : result;
}

int aggregator_begin(struct aggregator *agg, size_t process_index, bool first_pass,
                     struct mlpd_error *error)
{
	struct process *process = agg->index->processes.items[process_index];

	agg->process_number = process_index;
	callstacks_free(&agg->stacks);
	native_heap_free(&agg->native_heap);
	agg->process_names = process;
	agg->process = first_pass ? NULL : process;
	agg->ids_vary = !first_pass && (process->methods.varies || process_reuses_classes(process));
	agg->by_span = !first_pass && process_has_spans(process);
	agg->profile->remarks.has_spans |= agg->by_span;
	agg->alloc_mean = process->sampling.alloc_mean;
	agg->process_node =
		calltree_child(&agg->profile->tree, CALLTREE_ROOT, NODE_PROCESS, process_index);
	return agg->process_node ? 0 : error_memory(error);
}

/* Each object is filed under NO_ALLOC_LABEL until its allocation comes, so that none is lost. */
int aggregator_begin_live(struct aggregator *agg, struct live *live, struct mlpd_error *error)
{
	agg->live = live;
	if (live->partial || !live->snapshot)
		return 0;

	struct mlpd_event e = {.kind = MLPD_ALLOC, .time_ns = live->snapshot->walk_ns};
	struct profile_thread *thread = thread_at(agg, 0, e.time_ns);
	uint32_t node = remark_node(agg, thread ? thread->root_node : 0, NO_ALLOC_LABEL);
	vec_each(object, &live->objects) {
		*(live->has_vtables ? &e.alloc.vtable : &e.alloc.klass) = object->id;
		if (!charge_object(agg, object, class_node(agg, node, &e),
		                   (struct allocated){1, object->size}))
			return error_memory(error);
	}
	return 0;
}

static bool cut_waits(struct aggregator *agg)
{
	struct process *process = agg->process_names;

	callstacks_each(open, &agg->stacks) {
		if (!open->wait.is_open || agg->profile->weight->measure != MEASURE_LOCKS)
			continue;
		if (!threads_finish(&process->threads) ||
		    !end_wait(agg, (struct profile_thread *)open,
		              callstack_cut_wait(open, process)))
			return false;
	}
	return true;
}

int aggregator_end(struct aggregator *agg, struct mlpd_error *error)
{
	struct native_heap *native_heap = &agg->native_heap;

	if (!cut_waits(agg))
		return error_memory(error);
	if (!native_heap->events)
		return 0;

	enum block_category category =
		(enum block_category)(agg->profile->weight->measure - MEASURE_NATIVE);
	int result = native_heap_finish(native_heap, agg->process_names, error);
	for (uint32_t site = 0; site < native_heap->sites.count; site++)
		add(agg, agg->process_node + site,
		    native_heap->sites.items[site].categories[category].objects,
		    native_heap->sites.items[site].categories[category].bytes);
	native_heap_free(native_heap);
	return result;
}

void aggregator_truncate(struct aggregator *agg, size_t count)
{
	calltree_truncate(&agg->profile->tree, count);
	agg->thread_roots.all.count = 0;
	stack_cache_free(&agg->backtraces);
	stack_cache_free(&agg->allocs);
}

void aggregator_free(struct aggregator *agg)
{
	free(agg->thread_roots.all.items);
	native_heap_free(&agg->native_heap);
	callstacks_free(&agg->stacks);
	stack_cache_free(&agg->backtraces);
	stack_cache_free(&agg->allocs);
}
