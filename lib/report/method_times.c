#include "report/method_times.h"

#include <stdlib.h>

#include "base/error.h"
#include "report/section.h"
#include "runtime/annotations.h"
#include "wire/kinds.h"

bool method_times_begin(struct method_times *walk, struct report *report,
                        void (*on_return)(struct report *report, const struct frame *frame),
                        void (*on_wait)(struct report *report, const struct wait *wait))
{
	*walk = (struct method_times){report, on_return, on_wait,
	                              .by_label = report->names_known &&
	                                          report->process->methods.varies};
	return calltree_init(&walk->tree) && vec_push(&walk->spent, (struct method_totals){0});
}

/* 0 when memory runs out. */
static inline uint32_t child_of(struct method_times *walk, uint32_t parent, enum node_kind kind,
                                uint64_t frame)
{
	uint32_t node = calltree_child(&walk->tree, parent, kind, frame);

	if (unlikely(node >= walk->spent.count) &&
	    (node > walk->spent.count || !vec_push(&walk->spent, (struct method_totals){0})))
		return 0;
	return node;
}

static uint32_t lane_of(const struct method_times *walk, const struct stack *stack)
{
	return walk->lanes.items[stack->root_node - 1];
}

static uint32_t method_node(struct method_times *walk, const struct stack *stack,
                            const struct mlpd_event *e)
{
	uint32_t lane = lane_of(walk, stack);

	if (walk->by_label)
		return child_of(walk, lane, NODE_LABEL,
		                report_method(walk->report, e->call.method, e->time_ns));
	return child_of(walk, lane, NODE_METHOD, e->call.method);
}

static bool take_lane(struct method_times *walk, struct stack *stack)
{
	if (walk->free_lanes.count) {
		stack->root_node = walk->free_lanes.items[--walk->free_lanes.count];
		return true;
	}

	uint32_t lane = child_of(walk, CALLTREE_ROOT, NODE_PROCESS, walk->lanes.count);
	if (!lane || !vec_push(&walk->lanes, lane))
		return false;
	stack->root_node = (uint32_t)walk->lanes.count;
	return true;
}

static inline void count_call(struct method_totals *spent, const struct frame *frame,
                              uint64_t end_ns)
{
	spent->calls += !(frame->note & FRAME_UNCOUNTED);
	spent->total_ns += --spent->open ? 0 : end_ns - frame->time_ns;
}

/* Closes the top frame, and returns its node. */
static uint32_t close_frame(struct method_times *walk, struct stack *stack)
{
	const struct frame *frame = &stack->frames.items[stack->frames.count - 1];

	if (walk->on_return)
		walk->on_return(walk->report, frame);
	count_call(&walk->spent.items[frame->node], frame, stack->last_ns);
	stack->frames.count--;
	return frame->node;
}

static void close_all(struct method_times *walk, struct stack *stack)
{
	walk->stack = stack;
	while (stack->frames.count)
		close_frame(walk, stack);
}

static int enter(struct method_times *walk, struct stack *stack, const struct mlpd_event *e,
                 struct mlpd_error *error)
{
	uint32_t node = method_node(walk, stack, e);

	if (!node)
		return error_memory(error);
	if (stack_enter(stack, e->call.method, stack->last_ns, error) < 0)
		return -1;
	stack->frames.items[stack->frames.count - 1].node = node;
	walk->spent.items[node].open++;
	walk->mixed_threads |= !e->thread;
	return 0;
}

/* Closes the method's nearest frame and all above it. A stray leave costs no search. */
static bool leave(struct method_times *walk, struct stack *stack, const struct mlpd_event *e)
{
	size_t depth = stack->frames.count;

	if (depth && stack->frames.items[depth - 1].method == e->call.method)
		return close_frame(walk, stack);

	uint32_t node = method_node(walk, stack, e);
	if (node && walk->spent.items[node].open)
		while (close_frame(walk, stack) != node)
			continue;
	return node;
}

static void end_wait(struct method_times *walk, struct stack *stack, struct wait_end end)
{
	struct wait wait = {stack->thread, stack->wait_ns, stack->wait_object, stack->wait_node - 1,
	                    end};

	if (stack->wait_node && end.outcome != WAIT_END_LOST && end.time_ns >= wait.start_ns)
		walk->on_wait(walk->report, &wait);
	stack->wait_node = 0;
}

/* A thread waits for one lock at a time. */
static void take_monitor(struct method_times *walk, struct stack *stack, const struct mlpd_event *e)
{
	if (e->monitor.phase != MLPD_MONITOR_CONTENTION) {
		end_wait(walk, stack, (struct wait_end){WAIT_ENDED, e->time_ns});
		return;
	}
	stack->wait_ns = e->time_ns;
	stack->wait_object = e->monitor.object;
	stack->wait_node = report_site(walk->report, e) + 1;
}

static bool end_thread(struct method_times *walk, struct stack *stack, uint64_t time_ns)
{
	uint32_t lane = stack->root_node;

	end_wait(walk, stack, lock_wait_end_with_thread(stack, time_ns));
	close_all(walk, stack);
	stacks_end(&walk->stacks, stack);
	walk->stack = NULL;
	return vec_push(&walk->free_lanes, lane);
}

/* A filter has entered the open frames only to give what follows its stack. */
static bool uncount_frames(struct method_times *walk, const struct mlpd_event *mark)
{
	struct stack *stack = stacks_at(&walk->stacks, mark->thread, mark->time_ns);

	if (stack)
		stack_uncount(stack);
	return stack;
}

/* For what no thread did itself. */
static bool note_event(struct method_times *walk, const struct mlpd_event *e)
{
	walk->stack = NULL;
	if (e->kind == MLPD_THREAD_START)
		return stacks_start(&walk->stacks, e->thread, e->time_ns);
	return e->kind != MLPD_SYMBOL || annotation_read(e).kind != ANNOTATION_AGAIN ||
	       uncount_frames(walk, e);
}

/* The time since the thread's last event is the self time of its top frame. */
static void pass_time(struct method_times *walk, struct stack *stack, uint64_t time_ns)
{
	if (time_ns <= stack->last_ns)
		return;
	if (stack->frames.count)
		walk->spent.items[stack->frames.items[stack->frames.count - 1].node].self_ns +=
			time_ns - stack->last_ns;
	stack->last_ns = time_ns;
}

int method_times_step(struct method_times *walk, const struct mlpd_event *e,
                      struct mlpd_error *error)
{
	if (kinds[e->kind].owner != OWNER_THREAD && e->kind != MLPD_THREAD_END)
		return note_event(walk, e) ? 0 : error_memory(error);

	struct stack *stack = walk->stack = stacks_at(&walk->stacks, e->thread, e->time_ns);
	bool ok = true;
	if (unlikely(!stack || (!stack->root_node && !take_lane(walk, stack))))
		return error_memory(error);
	pass_time(walk, stack, e->time_ns);
	lock_wait_on_event(stack, e);
	if (e->kind == MLPD_ENTER)
		return enter(walk, stack, e, error);
	if (e->kind == MLPD_LEAVE || e->kind == MLPD_UNWIND)
		ok = leave(walk, stack, e);
	else if (e->kind == MLPD_THREAD_END)
		ok = end_thread(walk, stack, e->time_ns);
	else if (e->kind == MLPD_MONITOR && walk->report->names_known)
		take_monitor(walk, stack, e);
	return ok ? 0 : error_memory(error);
}

static ALWAYS_INLINE const struct mlpd_step *run(struct method_times *walk,
                                                 const struct mlpd_step *step,
                                                 const struct mlpd_step *end, uint64_t *time_ns,
                                                 bool tells)
{
	struct stack *stack = walk->stack;
	const struct calltree tree = walk->tree;
	struct method_totals *spent = walk->spent.items;
	uint64_t now_ns = *time_ns;
	uint32_t lane = lane_of(walk, stack);
	struct frame *root = stack->frames.items, *top = root + stack->frames.count - 1;
	const struct frame *highest = root + stack->frames.capacity - 1;
	for (; step < end; step++) {
		struct method_totals *running = &spent[top->node];
		uint64_t method = step->method, elapsed_ns = step->elapsed_ns;

		if (step->kind == MLPD_ENTER) {
			uint32_t child = calltree_glance(&tree, lane, NODE_METHOD, method);

			if (unlikely(!child || top == highest))
				break;
			spent[child].open++;
			*++top = (struct frame){method, now_ns + elapsed_ns, .node = child};
		} else if (unlikely(top == root || top->method != method)) {
			break;
		} else {
			if (tells) {
				stack->frames.count = (size_t)(top + 1 - root);
				stack->last_ns = now_ns + elapsed_ns;
				walk->on_return(walk->report, top);
			}
			count_call(running, top--, now_ns + elapsed_ns);
		}
		running->self_ns += elapsed_ns;
		now_ns += elapsed_ns;
	}
	stack->frames.count = (size_t)(top + 1 - root);
	stack->last_ns = *time_ns = now_ns;
	return step;
}

const struct mlpd_step *method_times_run(struct method_times *walk, const struct mlpd_step *step,
                                         const struct mlpd_step *end, uint64_t *time_ns)
{
	const struct stack *stack = walk->stack;

	if (stack != walk->stacks.recent || !stack->frames.count || stack->last_ns != *time_ns ||
	    walk->by_label)
		return step;
	return walk->on_return ? run(walk, step, end, time_ns, true)
	                       : run(walk, step, end, time_ns, false);
}

void method_times_end(struct method_times *walk)
{
	const struct report *report = walk->report;

	vec_each(newest, &walk->stacks.newest) {
		for (struct stack *stack = *newest; stack; stack = stack->older) {
			if (stack->wait_node)
				end_wait(walk, stack,
				         lock_wait_end_with_trace(stack, &report->process->threads,
				                                  report->summary.last_ns));
			close_all(walk, stack);
		}
	}
}

struct stack_view method_times_trail(const struct method_times *walk,
                                     const struct mlpd_event *event)
{
	const struct mlpd_stack *backtrace = kind_stack(event);

	if (backtrace && backtrace->depth)
		return (struct stack_view){backtrace->methods, NULL, backtrace->depth,
		                           event->time_ns};
	if (!walk->stack)
		return (struct stack_view){0};
	return (struct stack_view){.frames = walk->stack->frames.items, walk->stack->frames.count};
}

void method_times_free(struct method_times *walk)
{
	stacks_free(&walk->stacks);
	free(walk->lanes.items);
	free(walk->free_lanes.items);
	calltree_free(&walk->tree);
	free(walk->spent.items);
	*walk = (struct method_times){0};
}
