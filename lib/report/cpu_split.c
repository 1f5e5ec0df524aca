/*
 * Mono is often stripped of its symbols, so a native address does not show which part of the
 * runtime it is in. What the thread was doing at the time of the sample does.
 */
#include "report/cpu_split.h"

#include "runtime/method_name.h"

#define COLLECTOR_THREAD "SGen worker"

static bool add_span(struct cpu_split *split, enum cpu_use use, uint64_t thread, uint64_t from_ns,
                     uint64_t to_ns)
{
	struct runtime_span span = {split->previewed, use, thread, from_ns, to_ns};

	split->is_sorted = false;
	return vec_push(&split->spans, span);
}

bool cpu_split_preview(struct cpu_split *split, const struct mlpd_event *e)
{
	struct annotation annotation = annotation_read(e);
	struct gc_step step;

	if (e->kind == MLPD_HEADER) {
		split->previewed++;
		gc_cycles_free(&split->cycles);
	}
	if (annotation.kind == ANNOTATION_COMPILING)
		return add_span(split, CPU_COMPILING, e->thread, annotation.interval.from_ns,
		                annotation.interval.to_ns);
	if (e->kind != MLPD_GC_PHASE)
		return true;
	if (!gc_cycles_add(&split->cycles, e, &step))
		return false;
	return step.interval != GC_PAUSE || !step.completes ||
	       add_span(split, CPU_COLLECTING, e->thread, step.start_ns, e->time_ns);
}

/* Orders the series of spans, each of which has one process, use and thread. */
static int by_series(const struct runtime_span *a, const struct runtime_span *b)
{
	if (a->process != b->process)
		return COMPARE(a->process, b->process);
	return a->use != b->use ? COMPARE(a->use, b->use) : COMPARE(a->thread, b->thread);
}

static int by_start(const void *left, const void *right)
{
	const struct runtime_span *a = left, *b = right;
	int order = by_series(a, b);

	return order ? order : COMPARE(a->from_ns, b->from_ns);
}

/* Compilations nest, and a binary search needs spans that do not overlap. */
static void sort_and_merge(struct cpu_split *split)
{
	size_t count = 0;

	vec_sort(&split->spans, by_start);
	vec_each(span, &split->spans) {
		struct runtime_span *last = &split->spans.items[count ? count - 1 : 0];

		if (count && by_series(last, span) == 0 && span->from_ns <= last->to_ns)
			last->to_ns = MAX(last->to_ns, span->to_ns);
		else
			split->spans.items[count++] = *span;
	}
	split->spans.count = count;
	split->is_sorted = true;
}

static int by_process_and_use(const void *left, const void *right)
{
	const struct runtime_span *a = left, *b = right;

	return a->process != b->process ? COMPARE(a->process, b->process) : COMPARE(a->use, b->use);
}

static int by_overlap(const void *left, const void *right)
{
	const struct runtime_span *moment = left, *span = right;

	return by_series(moment, span) == 0 && moment->from_ns >= span->from_ns &&
	                       moment->from_ns <= span->to_ns
	               ? 0
	               : by_start(moment, span);
}

static bool has_span(const struct cpu_split *split, struct runtime_span key,
                     int (*compare)(const void *, const void *))
{
	key.process = split->begun;
	return split->spans.count &&
	       bsearch(&key, split->spans.items, split->spans.count, sizeof(key), compare);
}

bool cpu_split_begin(struct cpu_split *split)
{
	if (!split->is_sorted)
		sort_and_merge(split);
	split->begun++;
	return has_span(split, (struct runtime_span){.use = CPU_COMPILING}, by_process_and_use);
}

static bool is_during(const struct cpu_split *split, enum cpu_use use,
                      const struct mlpd_event *sample)
{
	struct runtime_span moment = {
		.use = use, .thread = thread_of(sample), .from_ns = sample->time_ns};

	return has_span(split, moment, by_overlap);
}

static enum cpu_use runtime_use(const struct cpu_split *split, struct report *report,
                                const struct mlpd_event *sample, enum cpu_use otherwise)
{
	const char *thread =
		threads_at(&report->process->threads, thread_of(sample), sample->time_ns).name;

	if (is_during(split, CPU_COLLECTING, sample) ||
	    (thread && strcmp(thread, COLLECTOR_THREAD) == 0))
		return CPU_COLLECTING;
	return is_during(split, CPU_COMPILING, sample) ? CPU_COMPILING : otherwise;
}

/* As in a flame graph, a wrapper's time is its caller's. */
enum cpu_use cpu_split_use(const struct cpu_split *split, struct report *report,
                           const struct mlpd_event *sample, uint32_t hit)
{
	const struct mlpd_stack *stack = &sample->sample.stack;
	const struct frame *frame = labels_frame(&report->labels, hit);

	for (size_t i = stack->depth; i-- && method_is_wrapper(frame->name);) {
		uint32_t label = report_method(report, stack->methods[i], sample->time_ns);

		frame = labels_frame(&report->labels, label);
	}
	if ((frame->kind != FRAME_METHOD && frame->kind != FRAME_WRAPPER) ||
	    method_is_wrapper(frame->name) || frame->is_extern)
		return runtime_use(split, report, sample, CPU_NATIVE);
	if (frame_is_unseen(frame))
		return runtime_use(split, report, sample, CPU_UNSEEN);
	return frame->is_own ? CPU_OWN : CPU_LIBRARY;
}

void cpu_split_free(struct cpu_split *split)
{
	free(split->spans.items);
	gc_cycles_free(&split->cycles);
}
