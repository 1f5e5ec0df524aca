/* Keeps samples, pauses, throws and spans until they are older than the window. */
#include "top/recent.h"

#include "base/error.h"

#define MIN_PRUNED 1024

/* Names can come after the samples that use them, so a sample is resolved when it is shown. */
static struct mlpd_event *copy_sample(const struct mlpd_event *e)
{
	size_t depth = e->sample.stack.depth, ips = MIN(e->sample.count, 1);
	struct mlpd_event *copy = malloc(sizeof(*copy) + (depth + ips) * sizeof(uint64_t));

	if (!copy)
		return NULL;

	uint64_t *lists = (uint64_t *)(copy + 1);
	*copy = *e;
	copy->sample.stack = (struct mlpd_stack){.methods = lists, .depth = depth};
	copy->sample.ips = lists + depth;
	copy->sample.count = ips;
	if (depth)
		memcpy(lists, e->sample.stack.methods, depth * sizeof(*lists));
	if (ips)
		lists[depth] = e->sample.ips[0];
	return copy;
}

static bool add_sample(struct recent *recent, const struct mlpd_event *e)
{
	struct recent_event event = {RECENT_SAMPLE, e->time_ns, .sample = copy_sample(e)};

	if (event.sample && vec_push(&recent->events, event))
		return true;
	free(event.sample);
	return false;
}

static bool add_phase(struct recent *recent, const struct mlpd_event *e)
{
	struct gc_step step;

	if (!gc_cycles_add(&recent->cycles, e, &step))
		return false;

	struct recent_event pause = {RECENT_PAUSE, e->time_ns,
	                             .duration_ns = e->time_ns - step.start_ns};
	return step.interval != GC_PAUSE || !step.completes || vec_push(&recent->events, pause);
}

static bool add_span_edge(struct recent *recent, const struct annotation *edge)
{
	int64_t name = edge->kind == ANNOTATION_BEGIN
	                       ? intern_number(&recent->span_names, edge->text, strlen(edge->text))
	                       : 0;
	struct timed_span span;

	if (name < 0 || !span_timer_add(&recent->spans, edge, (uint64_t)name + 1, &span))
		return false;
	if (!span.tag)
		return true;

	struct recent_event event = {RECENT_SPAN, span.to_ns, span.to_ns - span.from_ns,
	                             .span_name =
	                                     recent->span_names.strings.items[span.tag - 1].text};
	return vec_push(&recent->events, event);
}

static bool add_event(struct recent *recent, const struct mlpd_event *e)
{
	struct annotation annotation;

	switch (e->kind) {
	case MLPD_SAMPLE:
		return add_sample(recent, e);
	case MLPD_GC_PHASE:
		return add_phase(recent, e);
	case MLPD_THROW:
		return vec_push(&recent->events, ((struct recent_event){.kind = RECENT_THROW,
		                                                        .time_ns = e->time_ns}));
	case MLPD_GC_RESIZE:
		if (e->time_ns >= recent->heap_ns) {
			recent->heap_bytes = e->resize.size;
			recent->heap_ns = e->time_ns;
		}
		return true;
	case MLPD_SYMBOL:
		annotation = annotation_read(e);
		return (annotation.kind != ANNOTATION_BEGIN && annotation.kind != ANNOTATION_END) ||
		       add_span_edge(recent, &annotation);
	default:
		return true;
	}
}

static void prune(struct recent *recent)
{
	size_t count = 0;

	vec_each(event, &recent->events) {
		if (event->is_held ||
		    event->time_ns + recent->window_ns >= recent->process->last_ns)
			recent->events.items[count++] = *event;
		else
			free(event->sample);
	}
	recent->pruned_count = recent->events.count = count;
}

int recent_add(struct recent *recent, const struct mlpd_event *events, size_t count,
               struct mlpd_error *error)
{
	if (events->kind == MLPD_HEADER)
		recent_free(recent);
	if (trace_index_add(&recent->index, events, count, error) < 0)
		return -1;
	recent->process = recent->index.processes.items[0];
	for (size_t i = 0; i < count; i++)
		if (!add_event(recent, &events[i]))
			return error_memory(error);
	if (recent->events.count >= 2 * recent->pruned_count + MIN_PRUNED)
		prune(recent);
	return 0;
}

void recent_hold(struct recent *recent, bool holds)
{
	recent->held_ns = holds && recent->process ? recent->process->last_ns : 0;
	recent->held_heap_bytes = recent->heap_bytes;
	vec_each(event, &recent->events)
		event->is_held = holds;
}

uint64_t recent_to_ns(const struct recent *recent)
{
	const struct process *process = recent->process;

	return MIN(recent->held_ns ? recent->held_ns : process->last_ns, process->to_ns);
}

uint64_t recent_from_ns(const struct recent *recent)
{
	const struct process *process = recent->process;
	uint64_t to_ns = recent_to_ns(recent);
	uint64_t first_ns = MIN(MAX(process->header.zero_ns, process->from_ns), to_ns);

	return to_ns - MIN(to_ns - first_ns, recent->window_ns);
}

void recent_free(struct recent *recent)
{
	vec_each(event, &recent->events)
		free(event->sample);
	free(recent->events.items);
	trace_index_free(&recent->index);
	gc_cycles_free(&recent->cycles);
	span_timer_free(&recent->spans);
	intern_free(&recent->span_names);
	*recent = (struct recent){.window_ns = recent->window_ns};
}
