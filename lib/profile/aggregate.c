/* The functions here that return a node return 0 when memory runs out, and pass a 0 on. */
#include "profile/aggregate.h"

#include "base/error.h"
#include "runtime/annotations.h"
#include "trace/lock_waits.h"
#include "trace/native_events.h"
#include "wire/kinds.h"

#define NO_ALLOC_LABEL "[allocation not recorded]"

static uint32_t label_node(struct weigher *w, uint32_t parent, uint32_t label)
{
	return parent && label != NO_LABEL
	               ? calltree_child(&w->profile->tree, parent, NODE_LABEL, label)
	               : 0;
}

static inline uint32_t method_node(struct weigher *w, uint32_t parent, uint64_t method,
                                   uint64_t time_ns)
{
	if (unlikely(w->names && w->names->methods.varies)) {
		const char *name = names_get(w->names, ROLE_METHOD, method, time_ns);

		return label_node(w, parent, labels_method(&w->profile->labels, name, method));
	}
	return parent ? calltree_child(&w->profile->tree, parent, NODE_METHOD, method) : 0;
}

static uint32_t class_node(struct weigher *w, uint32_t parent, const struct mlpd_event *e)
{
	bool vtable = e->alloc.vtable;
	uint64_t id = vtable ? e->alloc.vtable : e->alloc.klass;

	if (unlikely(w->names && (w->names->classes.varies || w->names->vtables.varies)))
		return label_node(w, parent,
		                  labels_class(&w->profile->labels, w->names,
		                               vtable ? ROLE_VTABLE : ROLE_CLASS, id, e->time_ns));
	return parent ? calltree_child(&w->profile->tree, parent, vtable ? NODE_VTABLE : NODE_CLASS,
	                               id)
	              : 0;
}

static inline bool guesses_threads(const struct weigher *w)
{
	return w->profile->options.by_thread && !w->names;
}

static inline void see_holder(struct weigher *w, const struct stack *stack, uint64_t time_ns)
{
	if (guesses_threads(w) && stack->root_node)
		holders_see(&w->holders, &w->profile->tree.nodes.items[stack->root_node], time_ns);
}

/* Hangs the stack under the node of whichever thread has its id at that time. */
static void find_root(struct weigher *w, struct stack *stack, uint64_t time_ns)
{
	stack->root_node = w->process;
	stack->root_last_ns = UINT64_MAX;
	if (guesses_threads(w)) {
		stack->root_node = holders_add(&w->holders, &w->profile->tree, w->process,
		                               &w->process_names->threads, stack->thread);
	} else if (w->profile->options.by_thread) {
		struct thread thread = threads_at(&w->names->threads, stack->thread, time_ns);

		stack->root_node =
			label_node(w, w->process, labels_thread(&w->profile->labels, &thread));
		stack->root_first_ns = thread.first_ns;
		stack->root_last_ns = thread.last_ns;
	}
	vec_each(frame, &stack->frames)
		frame->node = 0;
}

/* NULL also past the limit of stacks_hand_over, which weigher_take then tells. */
static inline struct stack *stack_at(struct weigher *w, uint64_t thread, uint64_t time_ns)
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
static uint32_t settle_frames(struct weigher *w, struct stack *stack)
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
static inline uint32_t top_node(struct weigher *w, struct stack *stack)
{
	uint32_t node = stack->frames.items[stack->frames.count - 1].node;

	return node ? node : settle_frames(w, stack);
}

static uint32_t follow_frames(struct weigher *w, uint32_t node, const struct mlpd_stack *backtrace,
                              bool offsets, uint64_t time_ns)
{
	for (size_t i = 0; i < backtrace->depth; i++) {
		uint64_t method = backtrace->methods[i];

		if (offsets)
			node = label_node(w, node,
			                  labels_method_offset(
						  &w->profile->labels,
						  names_get(w->names, ROLE_METHOD, method, time_ns),
						  method, backtrace->offsets[i].native));
		else
			node = method_node(w, node, method, time_ns);
	}
	return node;
}

static uint32_t backtrace_node(struct weigher *w, uint32_t root, const struct mlpd_stack *backtrace,
                               uint64_t time_ns)
{
	bool offsets = backtrace->offsets && w->profile->options.offsets;
	uint32_t *known = NULL;

	w->profile->remarks.has_offsets |= offsets;
	if (!offsets && !(w->names && w->names->methods.varies))
		known = memo_find(&w->backtraces, root, backtrace->methods, backtrace->depth);
	if (known && *known)
		return *known;

	uint32_t node = follow_frames(w, root, backtrace, offsets, time_ns);
	if (known)
		*known = node;
	return node;
}

static uint32_t no_stack_node(struct weigher *w, const struct stack *stack)
{
	return label_node(w, stack->root_node,
	                  labels_add(&w->profile->labels, LABEL_REMARK, NO_STACK_LABEL));
}

/* Where an allocation, throw or lock wait happened. */
static uint32_t site_node(struct weigher *w, struct stack *stack, const struct mlpd_event *e)
{
	const struct mlpd_stack *backtrace = kind_stack(e);

	if (backtrace && backtrace->depth)
		return backtrace_node(w, stack->root_node, backtrace, e->time_ns);
	return stack->frames.count ? top_node(w, stack) : no_stack_node(w, stack);
}

static inline bool add(struct weigher *w, uint32_t node, uint64_t count, uint64_t amount)
{
	w->profile->tree.nodes.items[node].count += count;
	w->profile->tree.nodes.items[node].amount += amount;
	return node;
}

static bool weigh_sample(struct weigher *w, const struct mlpd_event *e)
{
	const struct mlpd_sample *sample = &e->sample;
	struct place place = code_locate_sample(w->names, e);

	if (!idle_at(w->names, &place)) {
		doubts_note_sample(&w->profile->remarks.doubts, w->names, e);
	} else if (!w->profile->options.idle) {
		w->profile->remarks.idle_samples++;
		return true;
	}

	struct stack *stack = stack_at(w, thread_of(e), e->time_ns);
	if (!stack)
		return false;

	uint32_t node = backtrace_node(w, stack->root_node, &sample->stack, e->time_ns);
	if (place.kind != PLACE_METHOD || place.id != code_innermost(&sample->stack))
		node = label_node(w, node, labels_place(&w->profile->labels, &place));
	else if (!sample->stack.depth)
		node = no_stack_node(w, stack);
	return add(w, node, 1, 0);
}

static inline bool weigh_alloc(struct weigher *w, struct stack *stack, const struct mlpd_event *e)
{
	struct allocated allocated = sampling_allocated(w->alloc_mean, e);

	return add(w, class_node(w, site_node(w, stack, e), e), allocated.objects, allocated.bytes);
}

/* Takes the object off the stack that had it, if any. */
static bool place_object(struct weigher *w, struct live_object *object, uint32_t node,
                         struct allocated weight)
{
	add(w, object->node, -object->weight.objects, -object->weight.bytes);
	object->node = node;
	object->weight = weight;
	return add(w, node, weight.objects, weight.bytes);
}

static bool weigh_live(struct weigher *w, struct stack *stack, const struct mlpd_event *e)
{
	struct live_object *object = live_match(w->live, e);

	return !object || place_object(w, object, class_node(w, site_node(w, stack, e), e),
	                               w->alloc_mean ? sampling_estimate(w->alloc_mean, e)
	                                             : (struct allocated){1, object->size});
}

static int weigh_block(struct weigher *w, enum measure measure, struct stack *stack,
                       const struct mlpd_event *e, struct mlpd_error *error)
{
	uint32_t node = e->kind == KIND_MALLOC ? site_node(w, stack, e) : w->process;

	if (!node)
		return error_memory(error);
	if (measure != MEASURE_NATIVE)
		return ledger_add(&w->ledger, e, node - w->process, error);
	if (e->kind == KIND_MALLOC) {
		struct allocated weight =
			sampling_allocated(w->process_names->sampling.native_mean, e);

		add(w, node, weight.objects, weight.bytes);
	}
	return 0;
}

static bool weigh_monitor(struct weigher *w, struct stack *stack, const struct mlpd_event *e)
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
static bool cut_wait(struct weigher *w, struct stack *stack, struct wait_end end)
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

static bool end_thread(struct weigher *w, struct stack *stack, uint64_t time_ns)
{
	bool ok = !stack->wait_node || cut_wait(w, stack, waits_end_with_thread(stack, time_ns));

	stacks_end(&w->stacks, stack);
	return ok;
}

/* The time since the thread's last event is the self time of its top frame. */
static inline bool charge_time(struct weigher *w, struct stack *stack, uint64_t time_ns)
{
	uint64_t last_ns = stack->last_ns;

	if (time_ns <= last_ns)
		return true;
	stack->last_ns = time_ns;
	return !stack->frames.count || add(w, top_node(w, stack), 0, time_ns - last_ns);
}

static ALWAYS_INLINE int weigh_enter(struct weigher *w, enum measure measure, struct stack *stack,
                                     const struct mlpd_event *e, struct mlpd_error *error)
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
static bool uncount_frames(struct weigher *w, const struct mlpd_event *mark)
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
static bool note_event(struct weigher *w, enum measure measure, const struct mlpd_event *e)
{
	if (e->kind == MLPD_THREAD_START)
		return stacks_start(&w->stacks, e->thread, e->time_ns);
	return measure != MEASURE_CALLS || mark_read(e).kind != MARK_AGAIN || uncount_frames(w, e);
}

/* For any measure but samples. */
static ALWAYS_INLINE int weigh_event(struct weigher *w, enum measure measure,
                                     const struct mlpd_event *e, struct mlpd_error *error)
{
	if (kinds[e->kind].owner != OWNER_THREAD && e->kind != MLPD_THREAD_END)
		return note_event(w, measure, e) ? 0 : error_memory(error);

	struct stack *stack = stack_at(w, e->thread, e->time_ns);
	bool ok = true;
	if (!stack || (measure == MEASURE_CALLS && !charge_time(w, stack, e->time_ns)))
		return error_memory(error);
	if (measure == MEASURE_LOCKS)
		waits_note(stack, e);
	if (e->kind == MLPD_ENTER)
		return weigh_enter(w, measure, stack, e, error);
	if (measure_is_native(measure) && KIND_BIT(e->kind) & TYPES_NATIVE)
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
static const struct mlpd_step *weigh_calls(struct weigher *w, struct stack *stack,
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
static struct stack *short_cut_stack(struct weigher *w, enum measure measure,
                                     const struct mlpd_event *enter, uint64_t time_ns)
{
	struct stack *stack = w->stacks.recent;

	if (measure != MEASURE_CALLS || (w->names && w->names->methods.varies) || !stack ||
	    stack->thread != enter->thread || stack->last_ns != time_ns ||
	    stack->root_last_ns < enter->call.last_ns || !stack->frames.count)
		return NULL;
	/* If the top frame has a node, all have. */
	return stack->frames.items[stack->frames.count - 1].node ? stack : NULL;
}

static int weigh_steps(struct weigher *w, enum measure measure, const struct mlpd_event *enter,
                       struct mlpd_error *error)
{
	const struct mlpd_step *step = enter->call.steps, *end = step + enter->call.count;

	for (uint64_t time_ns = enter->time_ns; step < end; time_ns += step++->elapsed_ns) {
		struct stack *stack = short_cut_stack(w, measure, enter, time_ns);

		if (stack && (step = weigh_calls(w, stack, step, end, &time_ns)) == end)
			break;

		struct mlpd_event e = feed_step(enter->thread, time_ns, step);
		if (weigh_event(w, measure, &e, error) < 0)
			return -1;
	}
	return 0;
}

static int weigh_batch(struct weigher *weigher, const struct mlpd_event *events, size_t count,
                       struct mlpd_error *error)
{
	enum measure measure = weigher->profile->weight->measure;

	for (const struct mlpd_event *e = events; e < events + count; e++) {
		if (measure == MEASURE_SAMPLES) {
			if (e->kind == MLPD_SAMPLE && !weigh_sample(weigher, e))
				return error_memory(error);
		} else if (weigh_event(weigher, measure, e, error) < 0 ||
		           (e->flags & MLPD_HAS_STEPS &&
		            weigh_steps(weigher, measure, e, error) < 0)) {
			return -1;
		}
	}
	return 0;
}

int weigher_take(struct weigher *weigher, const struct mlpd_event *events, size_t count,
                 struct mlpd_error *error)
{
	int result = weigh_batch(weigher, events, count, error);

	return stacks_check(&weigher->stacks, error) < 0 ? -1 : result;
}

int weigher_begin(struct weigher *weigher, size_t process, bool first_pass,
                  struct mlpd_error *error)
{
	struct names *names = weigher->survey->processes.items[process];

	weigher->process_number = process;
	stacks_free(&weigher->stacks);
	ledger_free(&weigher->ledger);
	weigher->process_names = names;
	weigher->names = first_pass ? NULL : names;
	weigher->alloc_mean = names->sampling.alloc_mean;
	weigher->process =
		calltree_child(&weigher->profile->tree, CALLTREE_ROOT, NODE_PROCESS, process);
	return weigher->process ? 0 : error_memory(error);
}

/* Each object waits under a remark until its allocation comes, so that none is lost. */
int weigher_begin_live(struct weigher *weigher, struct live *live, struct mlpd_error *error)
{
	weigher->live = live;
	if (live->partial || !live->shot)
		return 0;

	struct mlpd_event e = {MLPD_ALLOC, .time_ns = live->shot->walk_ns};
	struct stack *stack = stack_at(weigher, 0, e.time_ns);
	uint32_t label = labels_add(&weigher->profile->labels, LABEL_REMARK, NO_ALLOC_LABEL);
	uint32_t node = label_node(weigher, stack ? stack->root_node : 0, label);
	vec_each(object, &live->objects) {
		*(live->has_vtables ? &e.alloc.vtable : &e.alloc.klass) = object->id;
		if (!place_object(weigher, object, class_node(weigher, node, &e),
		                  (struct allocated){1, object->size}))
			return error_memory(error);
	}
	return 0;
}

static bool cut_waits(struct weigher *w)
{
	vec_each(newest, &w->stacks.newest) {
		struct threads *threads = &w->process_names->threads;
		uint64_t last_ns = w->survey->extents.items[w->process_number].last_ns;

		for (struct stack *stack = *newest; stack; stack = stack->older)
			if (stack->wait_node &&
			    (!threads_settle(threads) ||
			     !cut_wait(w, stack, waits_end_with_trace(stack, threads, last_ns))))
				return false;
	}
	return true;
}

int weigher_end(struct weigher *weigher, struct mlpd_error *error)
{
	struct ledger *ledger = &weigher->ledger;

	if (!cut_waits(weigher))
		return error_memory(error);
	if (!ledger->events)
		return 0;

	enum fate fate = (enum fate)(weigher->profile->weight->measure - MEASURE_NATIVE);
	int result = ledger_settle(ledger, weigher->process_names, error);
	for (uint32_t site = 0; site < ledger->sites.count; site++)
		add(weigher, weigher->process + site, ledger->sites.items[site].fates[fate].objects,
		    ledger->sites.items[site].fates[fate].bytes);
	ledger_free(ledger);
	return result;
}

void weigher_truncate(struct weigher *weigher, size_t count)
{
	calltree_truncate(&weigher->profile->tree, count);
	weigher->holders.all.count = 0;
	memo_free(&weigher->backtraces);
}

void weigher_free(struct weigher *weigher)
{
	free(weigher->holders.all.items);
	ledger_free(&weigher->ledger);
	stacks_free(&weigher->stacks);
	memo_free(&weigher->backtraces);
}
