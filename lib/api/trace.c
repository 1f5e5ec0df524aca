/* The public mlpd_trace calls: a reader that also knows names, stacks and the native heap. */
#include <stdlib.h>

#include "base/error.h"
#include "trace/native_events.h"
#include "trace/sample.h"
#include "trace/site.h"
#include "trace/trace_index.h"
#include "trace/windows_clock.h"

struct mlpd_trace {
	/* The sources are stacked in this order. */
	struct event_source file;
	struct windows_clock_source clock;
	struct native_source native;

	struct mlpd_reader *reader;
	struct mlpd_error damage; /* that the caller has yet to hear of, if its code is set */
	bool has_failed;
	struct trace_index index;
	size_t headers_seen;
	struct process *process;
	const struct mlpd_event *next, *end;

	/* The current event. */
	struct mlpd_event event;
	bool is_native;
	struct callstacks stacks;
	struct callstack *stack;    /* of the event's thread, or NULL */
	struct stack_change change; /* which is committed when the next event is asked for */
	VEC(uint64_t) methods;
	struct mlpd_stack open_frames;
	struct out text;
};

static int read_batch(struct event_source *source, const struct mlpd_event **events, size_t *count,
                      struct mlpd_error *error)
{
	struct mlpd_trace *trace = (struct mlpd_trace *)source;
	int result;

	while ((result = mlpd_reader_next_batch(trace->reader, events, count, error)) < 0 &&
	       error_is_passable(error))
		if (!trace->damage.code)
			trace->damage = *error;
	return result;
}

static int rewind_file(struct event_source *source, struct mlpd_error *error)
{
	struct mlpd_trace *trace = (struct mlpd_trace *)source;

	trace->damage.code = 0;
	return mlpd_reader_rewind(trace->reader, error);
}

/* Takes the reader over, which is NULL if it could not be opened. */
static struct mlpd_trace *open_trace(struct mlpd_reader *reader, struct mlpd_error *error)
{
	struct mlpd_trace *trace = reader ? calloc(1, sizeof(*trace)) : NULL;
	struct mlpd_error unwanted;

	if (!trace) {
		if (reader)
			error_memory(error);
		mlpd_reader_close(reader);
		return NULL;
	}
	trace->reader = reader;
	trace->file = (struct event_source){.next = read_batch, .rewind = rewind_file};
	trace->stacks.stack_size = sizeof(struct callstack);
	windows_clock_source_open(&trace->clock, &trace->file, true);
	native_source_open(&trace->native, &trace->clock.source);
	if (trace_index_read(&trace->index, &trace->native.source, error ? error : &unwanted) == 0)
		return trace;
	mlpd_trace_close(trace);
	return NULL;
}

static const struct mlpd_reader_options rewindable = {.size = sizeof(rewindable),
                                                      .flags = MLPD_READ_REWINDABLE};

struct mlpd_trace *mlpd_trace_open(const char *path, struct mlpd_error *error)
{
	return open_trace(mlpd_reader_open(path, &rewindable, error), error);
}

struct mlpd_trace *mlpd_trace_open_fd(int fd, struct mlpd_error *error)
{
	return open_trace(mlpd_reader_open_fd(fd, &rewindable, error), error);
}

static int make_current(struct mlpd_trace *trace, const struct mlpd_event *event,
                        struct mlpd_error *error)
{
	trace->event = *event;
	trace->event.kind = native_plain_kind(event->kind);
	trace->is_native = trace->event.kind != event->kind;
	if (event->kind == MLPD_HEADER) {
		callstacks_free(&trace->stacks);
		trace->process =
			trace_index_next_process(&trace->index, &trace->headers_seen, error);
		return trace->process ? 1 : -1;
	}
	if (!callstacks_select(&trace->stacks, event, &trace->stack))
		return error_memory(error);
	if (!trace->stack)
		return 1;
	trace->change = callstack_prepare(trace->stack, event);
	if (trace->change.action != STACK_PUSH)
		return 1;

	/* The stack of an enter includes the method, as that of a leave does. */
	int result = callstacks_commit(&trace->stacks, trace->stack, event, &trace->change, error);
	trace->change.action = STACK_STAY;
	return result < 0 ? -1 : 1;
}

static int advance(struct mlpd_trace *trace, struct mlpd_error *error)
{
	struct event_source *source = &trace->native.source;
	int result = 1;

	if (trace->stack)
		callstacks_commit(&trace->stacks, trace->stack, &trace->event, &trace->change,
		                  NULL);
	trace->stack = NULL;
	trace->event = (struct mlpd_event){0};
	trace->is_native = false;
	if (trace->next == trace->end) {
		const struct mlpd_event *events;
		size_t count;

		result = source->next(source, &events, &count, error);
		if (result > 0) {
			trace->next = events;
			trace->end = events + count;
		}
	}
	if (result >= 0 && trace->damage.code) {
		*error = trace->damage;
		trace->damage.code = 0;
		return -1;
	}
	return result > 0 ? make_current(trace, trace->next++, error) : result;
}

int mlpd_trace_next(struct mlpd_trace *trace, const struct mlpd_event **event,
                    struct mlpd_error *error)
{
	struct mlpd_error unwanted;

	if (trace->has_failed)
		return 0;
	if (!error)
		error = &unwanted;

	int result = advance(trace, error);
	trace->has_failed = result < 0 && !error_is_passable(error);
	*event = result > 0 ? &trace->event : NULL;
	return result;
}

static const char *find_name(const struct mlpd_trace *trace, enum role role, uint64_t id,
                             uint64_t time_ns)
{
	return trace->process ? process_name(trace->process, role, id, time_ns) : NULL;
}

const char *mlpd_trace_method_name(struct mlpd_trace *trace, uint64_t method, uint64_t time_ns)
{
	return find_name(trace, ROLE_METHOD, method, time_ns);
}

const char *mlpd_trace_class_name(struct mlpd_trace *trace, uint64_t klass, uint64_t vtable,
                                  uint64_t time_ns)
{
	struct class_id id = class_id_of(klass, vtable);

	return find_name(trace, id.role, id.id, time_ns);
}

const char *mlpd_trace_thread_name(struct mlpd_trace *trace, uint64_t thread, uint64_t time_ns)
{
	return find_name(trace, ROLE_THREAD, thread, time_ns);
}

const char *mlpd_trace_address_name(struct mlpd_trace *trace, uint64_t address, uint64_t time_ns)
{
	const struct mlpd_sample *sample = &trace->event.sample;
	bool was_hit =
		trace->event.kind == MLPD_SAMPLE && sample->count && sample->ips[0] == address;

	if (!trace->process)
		return NULL;

	struct code_location location = code_map_locate(
		trace->process, address, was_hit ? code_map_innermost(&sample->stack) : 0, time_ns);
	if (location.kind == LOCATION_METHOD ||
	    (location.kind == LOCATION_NATIVE && !location.name))
		return location.name;
	trace->text.length = 0;
	code_location_format(&location, &trace->text);

	const char *name = out_string(&trace->text);
	return trace->text.errnum ? NULL : intern_text(&trace->process->text, name);
}

const struct mlpd_stack *mlpd_trace_stack(struct mlpd_trace *trace)
{
	struct stack_view view = site_stack(trace->stack, &trace->event);

	if (view.is_backtrace)
		return kind_stack(&trace->event);
	if (!vec_reserve(&trace->methods, view.depth + 1))
		return NULL;
	for (size_t i = 0; i < view.depth; i++)
		trace->methods.items[i] = view.frames[i].method;
	trace->open_frames =
		(struct mlpd_stack){.methods = trace->methods.items, .depth = view.depth};
	return &trace->open_frames;
}

int mlpd_trace_is_native(struct mlpd_trace *trace)
{
	return trace->is_native;
}

int mlpd_trace_is_idle(struct mlpd_trace *trace)
{
	return trace->event.kind == MLPD_SAMPLE &&
	       sample_read(trace->process, &trace->event).is_idle;
}

void mlpd_trace_close(struct mlpd_trace *trace)
{
	if (!trace)
		return;
	out_free(&trace->text);
	free(trace->methods.items);
	callstacks_free(&trace->stacks);
	trace_index_free(&trace->index);
	native_source_free(&trace->native);
	windows_clock_source_free(&trace->clock);
	mlpd_reader_close(trace->reader);
	free(trace);
}
