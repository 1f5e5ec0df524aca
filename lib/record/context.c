/* Decodes a recording's buffers to follow its state, and writes that state as events. */
#include "record/context.h"

#include "base/error.h"
#include "runtime/annotations.h"
#include "trace/kind_set.h"

void record_context_open(struct record_context *context, const uint8_t *header, size_t length)
{
	*context = (struct record_context){.stacks.stack_size = sizeof(struct callstack)};
	buffer_reader_open(&context->reader, header, length);
}

void record_context_find_zero(struct record_context *context, struct drain_buffer buffer)
{
	struct mlpd_event head;

	if (context->zero_ns)
		return;
	decode_buffer(buffer.head, &head);
	context->zero_ns = head.time_ns;
}

static int add_call(struct callstacks *stacks, const struct mlpd_event *e, struct mlpd_error *error)
{
	struct callstack *stack;

	if (!callstacks_select(stacks, e, &stack))
		return error_memory(error);
	if (!stack)
		return 0;

	struct stack_change change = callstack_prepare(stack, e);
	return callstacks_commit(stacks, stack, e, &change, error);
}

static int add_event(void *client, const struct mlpd_event *e, struct mlpd_error *error)
{
	struct record_context *context = client;
	bool ok = true;

	cut_guard_add(&context->guard, e);
	if (e->kind == MLPD_COUNTER_INFO)
		ok = counters_add(&context->counters, e);
	else if (e->kind == MLPD_COUNTER_VALUES)
		ok = counter_baseline_add(&context->readings, e, UINT64_MAX);
	else if (KIND_BIT(e->kind) & KINDS_NAMING)
		ok = definitions_add(&context->definitions, e);
	if (!ok)
		return error_memory(error);
	return kind_is_call(e->kind) || e->kind == MLPD_THREAD_START || e->kind == MLPD_THREAD_END
	               ? add_call(&context->stacks, e, error)
	               : 0;
}

void record_context_add(struct record_context *context, struct drain_buffer buffer)
{
	buffer_reader_run(&context->reader, buffer, add_event, context);
}

int record_context_end_round(struct record_context *context, struct drain_round round,
                             struct mlpd_error *error)
{
	if (round.is_complete && !definitions_prune(&context->definitions))
		return error_memory(error);
	return buffer_reader_check(&context->reader, error);
}

static int annotate(struct mlpd_writer *writer, struct mlpd_event like, enum annotation_kind kind,
                    uint64_t value, struct mlpd_error *error)
{
	char room[ANNOTATION_BYTES];

	annotation_format(&like, &(struct annotation){.kind = kind, .value = value}, room);
	return mlpd_writer_write(writer, &like, error);
}

static int write_counters(struct record_context *context, struct mlpd_writer *writer,
                          uint64_t time_ns, struct mlpd_error *error)
{
	size_t described = context->counters.all.count, read = context->readings.all.count;
	struct mlpd_counter *infos =
		arena_alloc(&context->reader.arena, described + 1, sizeof(*infos));
	struct mlpd_counter_value *values =
		arena_alloc(&context->reader.arena, read + 1, sizeof(*values));
	const struct mlpd_event events[] = {
		{.kind = MLPD_COUNTER_INFO, .time_ns = time_ns, .counter_info = {infos, described}},
		{.kind = MLPD_COUNTER_VALUES,
	         .time_ns = time_ns,
	         .counter_values = {.items = values, .count = read}}};

	if (!infos || !values)
		return error_memory(error);
	for (size_t i = 0; i < described; i++)
		infos[i] = context->counters.all.items[i].info;
	counter_baseline_get(&context->readings, &context->counters, values);
	return described ? mlpd_writer_write_batch(writer, events, read ? 2 : 1, error) : 0;
}

static int write_stack(const struct callstack *stack, struct mlpd_writer *writer, uint64_t from_ns,
                       struct mlpd_error *error)
{
	struct mlpd_event enter = {.kind = MLPD_ENTER, .time_ns = from_ns, .thread = stack->thread};

	vec_each(frame, &stack->frames) {
		enter.call.method = frame->method;
		if (mlpd_writer_write(writer, &enter, error) < 0)
			return -1;
	}
	return stack->frames.count ? annotate(writer, enter, ANNOTATION_AGAIN, 0, error) : 0;
}

static int write_state(struct record_context *context, struct mlpd_writer *writer, uint64_t from_ns,
                       struct mlpd_error *error)
{
	if (annotate(writer, (struct mlpd_event){.time_ns = context->zero_ns}, ANNOTATION_FROM,
	             from_ns, error) < 0 ||
	    definitions_write(&context->definitions, writer, from_ns, error) < 0 ||
	    write_counters(context, writer, from_ns - 1, error) < 0)
		return -1;
	vec_each(newest, &context->stacks.newest)
		if (*newest && write_stack(*newest, writer, from_ns, error) < 0)
			return -1;
	return 0;
}

static int write_start(struct record_context *context, struct mlpd_writer *writer,
                       struct record_start start, struct mlpd_error *error)
{
	struct mlpd_event header = {.kind = MLPD_HEADER, .header = &context->reader.header};
	struct mlpd_event first = {.time_ns = context->zero_ns};
	struct mlpd_event last = {.time_ns = MAX(first.time_ns, start.from_ns)};

	context->reader.header.zero_ns = context->zero_ns;
	if (mlpd_writer_write(writer, &header, error) < 0 ||
	    (start.part && annotate(writer, first, ANNOTATION_PART, start.part, error) < 0) ||
	    (start.from_ns && write_state(context, writer, start.from_ns, error) < 0))
		return -1;
	return start.part ? annotate(writer, last, ANNOTATION_RESUME, 0, error) : 0;
}

int record_context_write(struct record_context *context, int fd, struct record_start start,
                         struct mlpd_error *error)
{
	struct mlpd_writer_options options = {.size = sizeof(options),
	                                      .flags = start.gzip ? MLPD_WRITE_GZIP : 0};
	struct mlpd_writer *writer = mlpd_writer_open_fd(fd, &options, error);
	int result = writer ? write_start(context, writer, start, error) : -1;

	return mlpd_writer_close(writer, result < 0 ? NULL : error) < 0 ? -1 : result;
}

void record_context_free(struct record_context *context)
{
	buffer_reader_free(&context->reader);
	definitions_free(&context->definitions);
	counters_free(&context->counters);
	counter_baseline_free(&context->readings);
	callstacks_free(&context->stacks);
}
