/* Reads the program's spans from annotations, and makes spans of calls. */
#include "trace/span_reader.h"

#include "base/error.h"
#include "runtime/annotations.h"
#include "runtime/method_name.h"
#include "trace/callstack.h"
#include "trace/pass.h"

/* A call that is a span, and has not returned yet. */
struct open_span {
	uint64_t id;
	const char *name;
	size_t depth; /* of its frame */
};

struct span_thread {
	struct callstack stack;
	struct open_span open[SPAN_MAX_DEPTH];
	size_t count;
};

struct span_reader {
	struct trace_index *index;
	struct process *process;
	struct map
		methods; /* the addresses of the names that are wanted; if empty, any outermost */
	struct callstacks stacks;
	VEC(uint64_t) cut; /* the ids of the calls that are only context */
};

bool span_reader_list_names(const struct trace_index *index, enum span_kind kind,
                            struct candidates *names)
{
	names->qualified = kind == SPANS_CALLS;
	vec_each(process, &index->processes)
		vec_each(name, &(*process)->spans[kind].names.strings)
			if (!vec_push(&names->names, name->text))
				return false;
	return true;
}

static int begin_process(void *context, size_t number, struct mlpd_error *error)
{
	struct span_reader *reader = context;

	(void)error;
	reader->process = reader->index->processes.items[number];
	return 0;
}

/* ---- The program's own spans ---- */

static bool add_annotation(struct spans *spans, const struct mlpd_event *e)
{
	struct annotation annotation = annotation_read(e);
	uint64_t id = annotation.span.id, time_ns = annotation.span.time_ns;

	switch (annotation.kind) {
	case ANNOTATION_BEGIN:
		return spans_begin(spans, (struct span_start){id, annotation.span.parent, e->thread,
		                                              time_ns, annotation.text});
	case ANNOTATION_END:
		return spans_end(spans, id, time_ns);
	case ANNOTATION_WORK:
		return switches_add(&spans->switches, e->thread, (struct span_switch){time_ns, id});
	default:
		return true;
	}
}

static int add_annotations(void *context, const struct mlpd_event *events, size_t count,
                           struct mlpd_error *error)
{
	struct span_reader *reader = context;

	for (const struct mlpd_event *e = events; e < events + count; e++)
		if (e->kind == MLPD_SYMBOL &&
		    !add_annotation(&reader->process->spans[SPANS_OWN], e))
			return error_memory(error);
	return 0;
}

static int finish_annotations(void *context, struct mlpd_error *error)
{
	struct process *process = ((struct span_reader *)context)->process;

	(void)error;
	spans_finish(&process->spans[SPANS_OWN], process->last_ns);
	return 0;
}

/* ---- Calls ---- */

/* A method that calls itself has one span. */
static bool is_wanted(const struct span_reader *reader, const struct span_thread *thread,
                      const char *name)
{
	if (!reader->methods.count)
		return !thread->count && !method_is_wrapper(name);
	if (thread->count == SPAN_MAX_DEPTH || !map_get(&reader->methods, (uintptr_t)name))
		return false;
	for (size_t i = 0; i < thread->count; i++)
		if (thread->open[i].name == name)
			return false;
	return true;
}

static bool begin_call(struct span_reader *reader, struct span_thread *thread, uint64_t method)
{
	struct spans *spans = &reader->process->spans[SPANS_CALLS];
	const struct callstack *stack = &thread->stack;
	const char *name = process_name(reader->process, ROLE_METHOD, method, stack->last_ns);

	if (!name || !is_wanted(reader, thread, name))
		return true;

	struct span_start start = {spans->all.count + 1,
	                           thread->count ? thread->open[thread->count - 1].id : 0,
	                           stack->thread, stack->last_ns, name};
	thread->open[thread->count++] = (struct open_span){start.id, name, stack->frames.count};
	return spans_begin(spans, start);
}

static bool follow_change(struct span_reader *reader, struct span_thread *thread,
                          const struct mlpd_event *e, const struct stack_change *change)
{
	bool ok = true;

	if (change->action == STACK_PUSH)
		return begin_call(reader, thread, e->call.method);
	for (size_t i = thread->count; ok && i && thread->open[i - 1].depth >= change->depth; i--) {
		if (change->action == STACK_MARK_CONTEXT)
			ok = vec_push(&reader->cut, thread->open[i - 1].id);
		else
			ok = spans_end(&reader->process->spans[SPANS_CALLS],
			               thread->open[--thread->count].id, thread->stack.last_ns);
	}
	return ok;
}

static int add_call(struct span_reader *reader, const struct mlpd_event *e,
                    struct mlpd_error *error)
{
	struct callstack *stack;

	if (!callstacks_select(&reader->stacks, e, &stack))
		return error_memory(error);
	if (!stack)
		return 0;

	struct stack_change change = callstack_prepare(stack, e);
	if (!follow_change(reader, (struct span_thread *)stack, e, &change))
		return error_memory(error);
	return callstacks_commit(&reader->stacks, stack, e, &change, error);
}

static int add_calls(void *reader, const struct mlpd_event *events, size_t count,
                     struct mlpd_error *error)
{
	for (const struct mlpd_event *e = events; e < events + count; e++) {
		struct mlpd_event step = *e;

		if (add_call(reader, e, error) < 0)
			return -1;
		for (size_t i = 0; e->flags & MLPD_HAS_STEPS && i < e->call.count; i++) {
			step = event_from_step(e->thread, step.time_ns, &e->call.steps[i]);
			if (add_call(reader, &step, error) < 0)
				return -1;
		}
	}
	return 0;
}

/* The open frames are entered and left at the very edges of a window, or of a recording. */
static int finish_calls(void *context, struct mlpd_error *error)
{
	struct span_reader *reader = context;
	struct process *process = reader->process;
	struct spans *spans = &process->spans[SPANS_CALLS];

	(void)error;
	spans_finish(spans, process->last_ns);
	vec_each(span, &spans->all)
		span->is_cut = (process->from_ns && span->from_ns == process->from_ns) ||
		               span->to_ns == process->to_ns ||
		               process_toggles_within(process, span->from_ns, span->to_ns);
	vec_each(id, &reader->cut)
		spans->all.items[*id - 1].is_cut = true;
	reader->cut.count = 0;
	callstacks_free(&reader->stacks);
	return 0;
}

/* Adds the methods that the pattern names, unless it names spans of the program's own. */
static bool add_methods(struct span_reader *reader, const char *pattern,
                        const struct candidates *own, const struct candidates *methods)
{
	bool *matches = calloc(MAX(own->names.count, methods->names.count) + 1, sizeof(*matches));
	int64_t own_count = matches ? match_names(own, pattern, matches) : -1;
	int64_t count = own_count ? 0 : match_names(methods, pattern, matches);
	bool ok = own_count >= 0 && count >= 0;

	for (size_t i = 0; ok && count && i < methods->names.count; i++)
		ok = !matches[i] ||
		     map_set(&reader->methods, (uintptr_t)methods->names.items[i], 1);
	free(matches);
	return ok;
}

static bool choose_methods(struct span_reader *reader, const struct span_request *request)
{
	struct candidates own = {0}, methods = {.qualified = true};
	bool ok = span_reader_list_names(reader->index, SPANS_OWN, &own);

	vec_each(process, &reader->index->processes)
		ok = ok && process_list_names(*process, &(*process)->methods, &methods);
	vec_each(pattern, &request->patterns)
		ok = ok && add_methods(reader, *pattern, &own, &methods);
	free(own.names.items);
	free(methods.names.items);
	return ok;
}

int span_reader_run(struct event_source *source, struct trace_index *index,
                    const struct span_request *request, struct mlpd_error *error)
{
	struct span_reader reader = {.index = index,
	                             .stacks.stack_size = sizeof(struct span_thread)};
	struct pass own = {begin_process, add_annotations, finish_annotations, &reader};
	struct pass calls = {begin_process, add_calls, finish_calls, &reader};
	bool has_own = trace_index_marks_spans(index);
	int result = 0;

	if (has_own && pass_again(source, index->processes.count, own, error) < 0)
		return -1;
	if (!(index->kinds & KIND_BIT(MLPD_ENTER)))
		return 0;
	if (request->patterns.count && !choose_methods(&reader, request))
		result = error_memory(error);
	else if (request->patterns.count ? reader.methods.count : request->needs_some && !has_own)
		result = pass_again(source, index->processes.count, calls, error);
	map_free(&reader.methods);
	callstacks_free(&reader.stacks);
	free(reader.cut.items);
	return result;
}
