/* Adds up the events of the window by method, thread and span. */
#include "top/tables.h"

#include "base/error.h"
#include "base/hash.h"
#include "trace/sample.h"

#define NO_CALLER_LABEL "[no caller]"

/* A frame that the options hide leaves its samples to its caller. */
static bool push_frame(struct top_tables *tables, uint32_t label)
{
	return label != NO_LABEL &&
	       (labels_fold(&tables->labels, label) || vec_push(&tables->stack, label));
}

static bool find_stack(struct top_tables *tables, struct process *process,
                       const struct sample *sample)
{
	const struct mlpd_stack *stack = &sample->event.sample.stack;
	struct labels *labels = &tables->labels;
	uint32_t hit = labels_location(labels, process, &sample->location), label = NO_LABEL;

	tables->stack.count = 0;
	for (size_t i = 0; i < stack->depth; i++) {
		uint64_t id = stack->methods[i];

		label = labels_method(labels, process,
		                      process_name(process, ROLE_METHOD, id, sample->event.time_ns),
		                      id);
		if (!push_frame(tables, label))
			return false;
	}
	if (hit == NO_LABEL || (hit != label && !push_frame(tables, hit)))
		return false;
	return tables->stack.count ||
	       push_frame(tables, labels_add(labels, FRAME_REMARK, RUNTIME_LABEL));
}

/* A method counts once for a sample, however often the method is on the stack. */
static bool count_method(struct top_tables *tables, uint32_t label, bool is_self)
{
	if (label == NO_LABEL)
		return false;

	struct top_method *method =
		table_get(&tables->methods, label,
	                  (struct top_method){.name = labels_text(&tables->labels, label)});
	if (!method)
		return false;
	method->self += is_self;
	method->total += method->last_sample != tables->chosen_samples;
	method->last_sample = tables->chosen_samples;
	return true;
}

static bool count_stack(struct top_tables *tables, const char *callee)
{
	const uint32_t *stack = tables->stack.items;
	bool ok = true;

	tables->chosen_samples++;
	for (size_t i = 0; ok && i < tables->stack.count; i++) {
		bool is_leaf = i + 1 == tables->stack.count;

		if (!callee)
			ok = count_method(tables, stack[i], is_leaf);
		else if (strcmp(labels_text(&tables->labels, stack[i]), callee) == 0)
			ok = count_method(
				tables,
				i ? stack[i - 1]
				  : labels_add(&tables->labels, FRAME_REMARK, NO_CALLER_LABEL),
				is_leaf);
	}
	return ok;
}

static bool add_sample(struct top_tables *tables, struct process *process,
                       const struct mlpd_event *event, const struct top_choice *choice)
{
	struct sample sample = sample_read(process, event);

	if (sample.state != THREAD_RUNNING)
		return true;

	struct thread instance = threads_at(&process->threads, thread_of(event), event->time_ns);
	uint64_t key = hash_mix(hash_mix(0, instance.id), instance.ordinal) | 1;
	uint32_t name = labels_thread(&tables->labels, &instance);
	struct top_thread *thread =
		table_get(&tables->threads, key, (struct top_thread){.key = key});
	if (name == NO_LABEL || !thread)
		return false;
	thread->name = labels_frame(&tables->labels, name)->name;
	thread->samples++;
	thread->ns += sample.ns;
	tables->samples++;
	tables->cpu_ns += sample.ns;
	return (choice->thread && choice->thread != key) ||
	       (find_stack(tables, process, &sample) && count_stack(tables, choice->callee));
}

static void add_duration(struct top_durations *durations, uint64_t ns)
{
	durations->count++;
	durations->total_ns += ns;
	durations->max_ns = MAX(durations->max_ns, ns);
}

static bool add_span(struct top_tables *tables, const struct recent_event *event)
{
	struct top_durations *span =
		table_get(&tables->spans, (uintptr_t)event->span_name, (struct top_durations){0});

	if (!span)
		return false;
	if (!span->name) {
		uint32_t label = labels_add(&tables->labels, FRAME_REMARK, event->span_name);

		if (label == NO_LABEL)
			return false;
		span->name = labels_text(&tables->labels, label);
	}
	add_duration(span, event->duration_ns);
	return true;
}

static bool add_event(struct top_tables *tables, struct process *process,
                      const struct recent_event *event, const struct top_choice *choice)
{
	switch (event->kind) {
	case RECENT_SAMPLE:
		return add_sample(tables, process, event->sample, choice);
	case RECENT_SPAN:
		return add_span(tables, event);
	case RECENT_PAUSE:
		add_duration(&tables->pauses, event->duration_ns);
		return true;
	default:
		tables->throws++;
		return true;
	}
}

static int by_self(const void *left, const void *right)
{
	const struct top_method *a = left, *b = right;
	int order = a->self != b->self ? COMPARE(b->self, a->self) : COMPARE(b->total, a->total);

	return order ? order : strcmp(a->name, b->name);
}

static int by_total(const void *left, const void *right)
{
	const struct top_method *a = left, *b = right;

	return a->total != b->total ? COMPARE(b->total, a->total) : by_self(a, b);
}

static int by_samples(const void *left, const void *right)
{
	const struct top_thread *a = left, *b = right;

	return a->samples != b->samples ? COMPARE(b->samples, a->samples) : COMPARE(a->key, b->key);
}

static int by_total_time(const void *left, const void *right)
{
	const struct top_durations *a = left, *b = right;

	return a->total_ns != b->total_ns ? COMPARE(b->total_ns, a->total_ns)
	                                  : strcmp(a->name, b->name);
}

static void describe_process(struct top_tables *tables, const struct recent *recent)
{
	const struct process *process = recent->process;
	uint64_t to_ns = recent_to_ns(recent);

	tables->has_process = true;
	tables->knows_cpu = sampling_each_ns(&process->sampling);
	tables->has_pauses = process->kinds & KIND_BIT(MLPD_GC_PHASE);
	tables->has_throws = process->kinds & KIND_BIT(MLPD_THROW);
	tables->pid = process->header.pid;
	tables->age_ns = to_ns - MIN(to_ns, process->header.zero_ns);
	tables->window_ns = to_ns - recent_from_ns(recent);
	tables->heap_bytes = recent->held_ns ? recent->held_heap_bytes : recent->heap_bytes;
}

int top_tables_fill(struct top_tables *tables, struct recent *recent,
                    const struct top_choice *choice, struct mlpd_error *error)
{
	top_tables_free(tables);
	tables->labels =
		(struct labels){.options = {.csharp = true, .no_native = true}, .printable = true};
	if (!recent->process)
		return 0;
	if (trace_index_finish(&recent->index, error) < 0)
		return -1;
	describe_process(tables, recent);

	/* An event can be a little earlier than the start of its trace. */
	uint64_t to_ns = recent_to_ns(recent), from_ns = to_ns - MIN(to_ns, recent->window_ns);
	vec_each(event, &recent->events)
		if (event->time_ns >= from_ns && event->time_ns <= to_ns &&
		    (event->is_held || !recent->held_ns) &&
		    !add_event(tables, recent->process, event, choice))
			return error_memory(error);
	vec_sort(&tables->methods, choice->by_total || choice->callee ? by_total : by_self);
	vec_sort(&tables->threads, by_samples);
	vec_sort(&tables->spans, by_total_time);
	return 0;
}

void top_tables_free(struct top_tables *tables)
{
	table_free(&tables->methods);
	table_free(&tables->threads);
	table_free(&tables->spans);
	labels_free(&tables->labels);
	free(tables->stack.items);
	*tables = (struct top_tables){0};
}
