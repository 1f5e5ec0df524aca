/* Where an allocation, a throw or a lock wait happened: its stack, and the method to blame. */
#ifndef TRACE_SITE_H
#define TRACE_SITE_H

#include "trace/callstack.h"
#include "trace/process.h"

/* A stack that is either a backtrace or a thread's open frames. */
struct stack_view {
	bool is_backtrace;
	union { /* root first */
		const uint64_t *methods;
		const struct call_frame *frames;
	};
	size_t depth;
	uint64_t time_ns; /* of a backtrace */
};

/* The stack of an event is its backtrace, or else the open frames of `stack`, which may be NULL. */
static inline struct stack_view site_stack(const struct callstack *stack,
                                           const struct mlpd_event *event)
{
	const struct mlpd_stack *backtrace = kind_stack(event);

	if (backtrace && backtrace->depth)
		return (struct stack_view){.is_backtrace = true,
		                           .methods = backtrace->methods,
		                           .depth = backtrace->depth,
		                           .time_ns = event->time_ns};
	if (!stack)
		return (struct stack_view){0};
	return (struct stack_view){.frames = stack->frames.items, .depth = stack->frames.count};
}

/* The innermost frame has the index 0. */
static inline struct call_frame stack_view_frame(const struct stack_view *view, size_t index)
{
	index = view->depth - 1 - index;
	if (!view->is_backtrace)
		return view->frames[index];
	return (struct call_frame){.method = view->methods[index], .time_ns = view->time_ns};
}

enum site_rule {
	SITE_USUAL,        /* the innermost frame that is not a wrapper, a P/Invoke or Monitor's */
	SITE_PAST_THROWERS /* nor one of the class library's throw helpers */
};

/* Without C# names, a trace of an earlier recorder keeps the sites that it has always had. */
static inline enum site_rule site_rule_of(const struct process *process,
                                          const struct frame_options *options,
                                          const struct mlpd_event *event)
{
	return event->kind == MLPD_THROW && (process->has_thrown_classes || options->csharp)
	               ? SITE_PAST_THROWERS
	               : SITE_USUAL;
}

/* Finds the frame to blame. False if the stack has none. */
bool site_find(struct process *process, const struct stack_view *view, enum site_rule rule,
               struct call_frame *site);

#endif
