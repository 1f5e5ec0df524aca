/* The functions here that return a node return 0 when memory runs out, and pass a 0 on. */
#include "profile/aggregate.h"

#include "base/error.h"
#include "runtime/annotations.h"
#include "trace/lock_waits.h"
#include "trace/native_events.h"
#include "wire/kinds.h"

#define NO_ALLOC_LABEL "[allocation not recorded]"

static uint32_t label_node(struct aggregator *w, uint32_t parent, uint32_t label)
{
	return parent && label != NO_LABEL
	               ? calltree_child(&w->profile->tree, parent, NODE_LABEL, label)
	               : 0;
}

static inline uint32_t method_node(struct aggregator *w, uint32_t parent, uint64_t method,
                                   uint64_t time_ns)
{
	if (unlikely(w->process && w->process->methods.varies)) {
		const char *name = process_name(w->process, ROLE_METHOD, method, time_ns);

		return label_node(w, parent, labels_method(&w->profile->labels, name, method));
	}
	return parent ? calltree_child(&w->profile->tree, parent, NODE_METHOD, method) : 0;
}

static uint32_t class_node(struct aggregator *w, uint32_t parent, const struct mlpd_event *e)
{
	bool vtable = e->alloc.vtable;
	uint64_t id = vtable ? e->alloc.vtable : e->alloc.klass;

	if (unlikely(w->process && (w->process->classes.varies || w->process->vtables.varies)))
		return label_node(w, parent,
		                  labels_class(&w->profile->labels, w->process,
		                               vtable ? ROLE_VTABLE : ROLE_CLASS, id, e->time_ns));
	return parent ? calltree_child(&w->profile->tree, parent, vtable ? NODE_VTABLE : NODE_CLASS,
	                               id)
	              : 0;
}

static inline bool guesses_threads(const struct aggregator *w)
{
	return w->profile->options.by_thread && !w->process;
}

static inline void see_holder(struct aggregator *w, const struct stack *stack, uint64_t time_ns)
{
	if (guesses_threads(w) && stack->root_node)
		thread_roots_see(&w->thread_roots, &w->profile->tree.nodes.items[stack->root_node],
		                 time_ns);
}

/* Hangs the stack under the node of whichever thread has its id at that time. */
static void find_root(struct aggregator *w, struct stack *stack, uint64_t time_ns)
{
	stack->root_node = w->process_node;
	stack->root_last_ns = UINT64_MAX;
	if (guesses_threads(w)) {
		stack->root_node =
			thread_roots_add(&w->thread_roots, &w->profile->tree, w->process_node,
		                         &w->process_names->threads, stack->thread);
	} else if (w->profile->options.by_thread) {
		struct thread thread = threads_at(&w->process->threads, stack->thread, time_ns);

		stack->root_node =
			label_node(w, w->process_node, labels_thread(&w->profile->labels, &thread));
		stack->root_first_ns = thread.first_ns;
		stack->root_last_ns = thread.last_ns;
	}
	vec_each(frame, &stack->frames)
		frame->node = 0;
}

/* NULL also past the limit of stacks_hand_over, which aggregator_add_batch then tells. */
static inline struct stack *stack_at(struct aggregator *w, uint64_t thread, uint64_t time_ns)
{
	struct stack *stack = stacks_at(&w->stacks, thread, time_ns);

	if (unlikely(stack && (!stack->root_node || time_ns < stack->root_first_ns ||
	                       time_ns > stack->root_last_ns))) {
		if (stacks_hand_over(&w->stacks, stack, NULL) < 0)
			return NULL;
		find_root(w, stack, time_ns);
	}
	if (stack)
		see_holder(w, stack, time_ns);
	return stack;
}

/* Frames get their nodes only when an event needs them, which for most measures is seldom. */
static uint32_t settle_frames(struct aggregator *w, struct stack *stack)
{
	struct frame *frames = stack->frames.items;
	size_t depth = stack->frames.count;

	while (depth && !frames[depth - 1].node)
		depth--;

	uint32_t node = depth ? frames[depth - 1].node : stack->root_node;
	for (; depth < stack->frames.count; depth++)
		node = frames[depth].node =
			method_node(w, node, frames[depth].method, frames[depth].time_ns);
	return node;
}

/* The stack must not be empty. */
static inline uint32_t top_node(struct aggregator *w, struct stack *stack)
{
	uint32_t node = stack->frames.items[stack->frames.count - 1].node;

	return node ? node : settle_frames(w, stack);
}

static uint32_t follow_frames(struct aggregator *w, uint32_t node,
                              const struct mlpd_stack *backtrace, bool offsets, uint64_t time_ns)
{
	for (size_t i = 0; i < backtrace->depth; i++) {
		uint64_t method = backtrace->methods[i];

		if (offsets)
			node = label_node(w, node,
			                  labels_method_offset(&w->profile->labels,
			                                       process_name(w->process, ROLE_METHOD,
			                                                    method, time_ns),
			                                       method,
			                                       backtrace->offsets[i].native));
		else
			node = method_node(w, node, method, time_ns);
	}
	return node;
}

static uint32_t backtrace_node(struct aggregator *w, uint32_t root,
                               const struct mlpd_stack *backtrace, uint64_t time_ns)
{
	bool offsets = backtrace->offsets && w->profile->options.offsets;
	uint32_t *known = NULL;

	w->profile->remarks.has_offsets |= offsets;
	if (!offsets && !(w->process && w->process->methods.varies))
		known = stack_cache_find(&w->backtraces, root, backtrace->methods,
		                         backtrace->depth);
	if (known && *known)
		return *known;

	uint32_t node = follow_frames(w, root, backtrace, offsets, time_ns);
	if (known)
		*known = node;
	return node;
}

static uint32_t no_stack_node(struct aggregator *w, const struct stack *stack)
{
	return label_node(w, stack->root_node,
	                  labels_add(&w->profile->labels, LABEL_REMARK, NO_STACK_LABEL));
}

/* Where an allocation, throw or lock wait happened. */
static uint32_t site_node(struct aggregator *w, struct stack *stack, const struct mlpd_event *e)
{
	const struct mlpd_stack *backtrace = kind_stack(e);

	if (backtrace && backtrace->depth)
		return backtrace_node(w, stack->root_node, backtrace, e->time_ns);
	return stack->frames.count ? top_node(w, stack) : no_stack_node(w, stack);
}

static inline bool add(struct aggregator *w, uint32_t node, uint64_t count, uint64_t amount)
{
	w->profile->tree.nodes.items[node].count += count;
	w->profile->tree.nodes.items[node].amount += amount;
	return node;
}

static bool weigh_sample(struct aggregator *w, const struct mlpd_event *e)
{
	const struct mlpd_sample *sample = &e->sample;
	struct code_location place = code_map_locate_sample(w->process, e);

	if (!idle_at(w->process, &place)) {
		missing_data_add_sample(&w->profile->remarks.missing, w->process, e);
	} else if (!w->profile->options.idle) {
		w->profile->remarks.idle_samples++;
		return true;
	}

	struct stack *stack = stack_at(w, thread_of(e), e->time_ns);
	if (!stack)
		return false;

	uint32_t node = backtrace_node(w, stack->root_node, &sample->stack, e->time_ns);
	if (place.kind != LOCATION_METHOD || place.id != code_map_innermost(&sample->stack))
		node = label_node(w, node, labels_location(&w->profile->labels, &place));
	else if (!sample->stack.depth)
		node = no_stack_node(w, stack);
	return add(w, node, 1, 0);
}

static inline bool weigh_alloc(struct aggregator *w, struct stack *stack,
                               const struct mlpd_event *e)
{
	struct allocated allocated = sampling_allocated(w->alloc_mean, e);

	return add(w, class_node(w, site_node(w, stack, e), e), allocated.objects, allocated.bytes);
}

/* Takes the object off the stack that had it, if any. */
static bool place_object(struct aggregator *w, struct live_object *object, uint32_t node,
                         struct allocated weight)
{
	add(w, object->node, -object->weight.objects, -object->weight.bytes);
	object->node = node;
	object->weight = weight;
	return add(w, node, weight.objects, weight.bytes);
}

static bool weigh_live(struct aggregator *w, struct stack *stack, const struct mlpd_event *e)
{
	struct live_object *object = live_match(w->live, e);

	return !object || place_object(w, object, class_node(w, site_node(w, stack, e), e),
	                               w->alloc_mean ? sampling_estimate(w->alloc_mean, e)
	                                             : (struct allocated){1, object->size});
}

static int weigh_block(struct aggregator *w, enum measure measure, struct stack *stack,
                       const struct mlpd_event *e, struct mlpd_error *error)
{
	uint32_t node = e->kind == KIND_MALLOC ? site_node(w, stack, e) : w->process_node;

	if (!node)
		return error_memory(error);
	if (measure != MEASURE_NATIVE)
		return native_heap_add(&w->native_heap, e, node - w->process_node, error);
	if (e->kind == KIND_MALLOC) {
		struct allocated weight =
			sampling_allocated(w->process_names->sampling.native_mean, e);

		add(w, node, weight.objects, weight.bytes);
	}
	return 0;
}

static bool weigh_monitor(struct aggregator *w, struct stack *stack, const struct mlpd_event *e)
{
	uint32_t node = stack->wait_node;

	/* A thread waits for one lock at a time, and its object may move meanwhile. */
	if (e->monitor.phase == MLPD_MONITOR_CONTENTION) {
		stack->wait_ns = e->time_ns;
		stack->wait_node = site_node(w, stack, e);
		return add(w, stack->wait_node, 1, 0);
	}
	stack->wait_node = 0;
	return !node || e->time_ns < stack->wait_ns || add(w, node, 0, e->time_ns - stack->wait_ns);
}

/* For a wait that has no end of its own. */
static bool cut_wait(struct aggregator *w, struct stack *stack, struct wait_end end)
{
	uint32_t node = stack->wait_node;

	stack->wait_node = 0;
	if (end.outcome != WAIT_STILL_ON)
		return add(w, node, 0, end.time_ns - stack->wait_ns);
	w->profile->remarks.open_waits++;
	add(w, node, -(uint64_t)1, 0);
	node = label_node(w, node,
	                  labels_add(&w->profile->labels, LABEL_REMARK, "[" STILL_WAITING "]"));
	return add(w, node, 1, end.time_ns - stack->wait_ns);
}

static bool end_thread(struct aggregator *w, struct stack *stack, uint64_t time_ns)
{
	bool ok =
		!stack->wait_node || cut_wait(w, stack, lock_wait_end_with_thread(stack, time_ns));

	stacks_end(&w->stacks, stack);
	return ok;
}

/* The time since the thread's last event is the self time of its top frame. */
static inline bool charge_time(struct aggregator *w, struct stack *stack, uint64_t time_ns)
{
	uint64_t last_ns = stack->last_ns;

	if (time_ns <= last_ns)
		return true;
	stack->last_ns = time_ns;
	return !stack->frames.count || add(w, top_node(w, stack), 0, time_ns - last_ns);
}

static ALWAYS_INLINE int weigh_enter(struct aggregator *w, enum measure measure,
                                     struct stack *stack, const struct mlpd_event *e,
                                     struct mlpd_error *error)
{
	if (unlikely(!e->thread))
		w->profile->remarks.mixed_threads = true;
	if (stack_enter(stack, e->call.method, e->time_ns, error) < 0)
		return -1;
	if (measure != MEASURE_CALLS)
		return 0;

	struct frame *frame = &stack->frames.items[stack->frames.count - 1];
	uint32_t parent = stack->frames.count > 1 ? frame[-1].node : stack->root_node;
	frame->node = parent ? method_node(w, parent, frame->method, e->time_ns)
	                     : settle_frames(w, stack);
	return add(w, frame->node, 1, 0) ? 0 : error_memory(error);
}

/* A filter has entered the open frames only to give what follows its stack. */
static bool uncount_frames(struct aggregator *w, const struct mlpd_event *mark)
{
	struct stack *stack = stacks_at(&w->stacks, mark->thread, mark->time_ns);

	if (!stack)
		return false;
	for (size_t depth = stack_uncount(stack); depth < stack->frames.count; depth++) {
		struct node *node = &w->profile->tree.nodes.items[stack->frames.items[depth].node];

		node->count -= node->count != 0;
	}
	return true;
}

/* For what no thread did itself. */
static bool note_event(struct aggregator *w, enum measure measure, const struct mlpd_event *e)
{
	if (e->kind == MLPD_THREAD_START)
		return stacks_start(&w->stacks, e->thread, e->time_ns);
	return measure != MEASURE_CALLS || annotation_read(e).kind != ANNOTATION_AGAIN ||
	       uncount_frames(w, e);
}

/* For any measure but samples. */
static ALWAYS_INLINE int weigh_event(struct aggregator *w, enum measure measure,
                                     const struct mlpd_event *e, struct mlpd_error *error)
{
	if (kinds[e->kind].owner != OWNER_THREAD && e->kind != MLPD_THREAD_END)
		return note_event(w, measure, e) ? 0 : error_memory(error);

	struct stack *stack = stack_at(w, e->thread, e->time_ns);
	bool ok = true;
	if (!stack || (measure == MEASURE_CALLS && !charge_time(w, stack, e->time_ns)))
		return error_memory(error);
	if (measure == MEASURE_LOCKS)
		lock_wait_on_event(stack, e);
	if (e->kind == MLPD_ENTER)
		return weigh_enter(w, measure, stack, e, error);
	if (measure_is_native(measure) && KIND_BIT(e->kind) & KINDS_NATIVE)
		return weigh_block(w, measure, stack, e, error);
	if (e->kind == MLPD_LEAVE || e->kind == MLPD_UNWIND)
		stack->frames.count = stack_depth_after_leave(stack, e->call.method);
	else if (e->kind == MLPD_THREAD_END)
		ok = end_thread(w, stack, e->time_ns);
	else if (measure == MEASURE_ALLOCS && e->kind == MLPD_ALLOC)
		ok = weigh_alloc(w, stack, e);
	else if (measure == MEASURE_LIVE && e->kind == MLPD_ALLOC)
		ok = weigh_live(w, stack, e);
	else if (measure == MEASURE_THROWS && e->kind == MLPD_THROW)
		ok = add(w, site_node(w, stack, e), 1, 0);
	else if (measure == MEASURE_LOCKS && e->kind == MLPD_MONITOR)
		ok = weigh_monitor(w, stack, e);
	return ok ? 0 : error_memory(error);
}

/*
 * A short cut through the steps of a thread, which are most of any large trace. Moves *time_ns on,
 * and returns the first step that it leaves to weigh_event.
 */
static const struct mlpd_step *weigh_calls(struct aggregator *w, struct stack *stack,
                                           const struct mlpd_step *step,
                                           const struct mlpd_step *end, uint64_t *time_ns)
{
	const struct calltree tree = w->profile->tree;
	struct frame *root = stack->frames.items, *top = root + stack->frames.count - 1;
	const struct frame *highest = root + stack->frames.capacity - 1;
	uint64_t now_ns = *time_ns;
	uint32_t child = top->node;

	for (; step < end; step++) {
		uint32_t node = top->node;

		if (step->kind == MLPD_ENTER) {
			child = calltree_follow(&tree, child, node, step->method);
			if (unlikely(!child || top == highest))
				break;
			tree.nodes.items[child].count++;
			*++top = (struct frame){step->method, now_ns + step->elapsed_ns,
			                        .node = child};
		} else if (unlikely(top == root || top->method != step->method)) {
			break;
		} else {
			top--;
		}
		tree.nodes.items[node].amount += step->elapsed_ns;
		now_ns += step->elapsed_ns;
	}
	stack->frames.count = (size_t)(top + 1 - root);
	stack->last_ns = *time_ns = now_ns;
	see_holder(w, stack, now_ns);
	return step;
}

/* The stack that has taken the latest call, if the short cut is open to it up to `last_ns`. */
static struct stack *short_cut_stack(struct aggregator *w, enum measure measure,
                                     const struct mlpd_event *enter, uint64_t time_ns)
{
	struct stack *stack = w->stacks.recent;

	if (measure != MEASURE_CALLS || (w->process && w->process->methods.varies) || !stack ||
	    stack->thread != enter->thread || stack->last_ns != time_ns ||
	    stack->root_last_ns < enter->call.last_ns || !stack->frames.count)
		return NULL;
	/* If the top frame has a node, all have. */
	return stack->frames.items[stack->frames.count - 1].node ? stack : NULL;
}

static int weigh_steps(struct aggregator *w, enum measure measure, const struct mlpd_event *enter,
                       struct mlpd_error *error)
{
	const struct mlpd_step *step = enter->call.steps, *end = step + enter->call.count;

	for (uint64_t time_ns = enter->time_ns; step < end; time_ns += step++->elapsed_ns) {
		struct stack *stack = short_cut_stack(w, measure, enter, time_ns);

		if (stack && (step = weigh_calls(w, stack, step, end, &time_ns)) == end)
			break;

		struct mlpd_event e = event_from_step(enter->thread, time_ns, step);
		if (weigh_event(w, measure, &e, error) < 0)
			return -1;
	}
	return 0;
}

static int weigh_batch(struct aggregator *aggregator, const struct mlpd_event *events, size_t count,
                       struct mlpd_error *error)
{
	enum measure measure = aggregator->profile->weight->measure;

	for (const struct mlpd_event *e = events; e < events + count; e++) {
		if (measure == MEASURE_SAMPLES) {
			if (e->kind == MLPD_SAMPLE && !weigh_sample(aggregator, e))
				return error_memory(error);
		} else if (weigh_event(aggregator, measure, e, error) < 0 ||
		           (e->flags & MLPD_HAS_STEPS &&
		            weigh_steps(aggregator, measure, e, error) < 0)) {
			return -1;
		}
	}
	return 0;
}

int aggregator_add_batch(struct aggregator *aggregator, const struct mlpd_event *events,
                         size_t count, struct mlpd_error *error)
{
	int result = weigh_batch(aggregator, events, count, error);

	return stacks_check(&aggregator->stacks, error) < 0 ? -1 : result;
}

int aggregator_begin(struct aggregator *aggregator, size_t process_index, bool first_pass,
                     struct mlpd_error *error)
{
	struct process *process = aggregator->index->processes.items[process_index];

	aggregator->process_number = process_index;
	stacks_free(&aggregator->stacks);
	native_heap_free(&aggregator->native_heap);
	aggregator->process_names = process;
	aggregator->process = first_pass ? NULL : process;
	aggregator->alloc_mean = process->sampling.alloc_mean;
	aggregator->process_node = calltree_child(&aggregator->profile->tree, CALLTREE_ROOT,
	                                          NODE_PROCESS, process_index);
	return aggregator->process_node ? 0 : error_memory(error);
}

/* Each object waits under a remark until its allocation comes, so that none is lost. */
int aggregator_begin_live(struct aggregator *aggregator, struct live *live,
                          struct mlpd_error *error)
{
	aggregator->live = live;
	if (live->partial || !live->snapshot)
		return 0;

	struct mlpd_event e = {MLPD_ALLOC, .time_ns = live->snapshot->walk_ns};
	struct stack *stack = stack_at(aggregator, 0, e.time_ns);
	uint32_t label = labels_add(&aggregator->profile->labels, LABEL_REMARK, NO_ALLOC_LABEL);
	uint32_t node = label_node(aggregator, stack ? stack->root_node : 0, label);
	vec_each(object, &live->objects) {
		*(live->has_vtables ? &e.alloc.vtable : &e.alloc.klass) = object->id;
		if (!place_object(aggregator, object, class_node(aggregator, node, &e),
		                  (struct allocated){1, object->size}))
			return error_memory(error);
	}
	return 0;
}

static bool cut_waits(struct aggregator *w)
{
	vec_each(newest, &w->stacks.newest) {
		struct threads *threads = &w->process_names->threads;
		uint64_t last_ns = w->index->summaries.items[w->process_number].last_ns;

		for (struct stack *stack = *newest; stack; stack = stack->older)
			if (stack->wait_node &&
			    (!threads_finish(threads) ||
			     !cut_wait(w, stack,
			               lock_wait_end_with_trace(stack, threads, last_ns))))
				return false;
	}
	return true;
}

int aggregator_end(struct aggregator *aggregator, struct mlpd_error *error)
{
	struct native_heap *native_heap = &aggregator->native_heap;

	if (!cut_waits(aggregator))
		return error_memory(error);
	if (!native_heap->events)
		return 0;

	enum block_category category =
		(enum block_category)(aggregator->profile->weight->measure - MEASURE_NATIVE);
	int result = native_heap_finish(native_heap, aggregator->process_names, error);
	for (uint32_t site = 0; site < native_heap->sites.count; site++)
		add(aggregator, aggregator->process_node + site,
		    native_heap->sites.items[site].categories[category].objects,
		    native_heap->sites.items[site].categories[category].bytes);
	native_heap_free(native_heap);
	return result;
}

void aggregator_truncate(struct aggregator *aggregator, size_t count)
{
	calltree_truncate(&aggregator->profile->tree, count);
	aggregator->thread_roots.all.count = 0;
	stack_cache_free(&aggregator->backtraces);
}

void aggregator_free(struct aggregator *aggregator)
{
	free(aggregator->thread_roots.all.items);
	native_heap_free(&aggregator->native_heap);
	stacks_free(&aggregator->stacks);
	stack_cache_free(&aggregator->backtraces);
}
