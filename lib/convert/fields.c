/* Converts single events: drops the events and fields that the target version lacks. */
#include "base/units.h"
#include "convert/plan.h"
#include "runtime/annotations.h"
#include "wire/legacy_time.h"

#define OLD_GENERATION 1

const struct loss_words loss_words[LOSS_COUNT] = {
	[LOSS_ARGS] = {"the options, architecture and system in ", "header"},
	[LOSS_MARK_PHASE] = {"", "mark or reclaim phase"},
	[LOSS_LOCK_PHASE] = {"", "GC lock phase"},
	[LOSS_EMPTY_SNAPSHOT] = {"the start and end of ", "empty snapshot"},
	[LOSS_EXCEPTION_HELPER] = {"", "exception-handling helper"},
	[LOSS_PERFORMANCE_COUNTER] = {"", "performance counter"},
	[LOSS_PERFORMANCE_READING] = {"", "performance counter reading"},
	[LOSS_OUT_OF_RANGE] = {"", "out-of-range event"},
	[LOSS_TIME] = {"the times of ", "heap, symbol, description or coverage event"},
	[LOSS_SAMPLE_KIND] = {"the perf event of ", "sample"},
	[LOSS_SAMPLE_THREAD] = {"the thread of ", "sample"},
	[LOSS_SAMPLE_FRAMES] = {"the frames of ", "sample"},
	[LOSS_FRAME_OFFSETS] = {"the code offsets of ", "sample"},
	[LOSS_COUNTER_UNIT] = {"the unit and variance of ", "counter"},
	[LOSS_COUNTER_TIME] = {"the time below 1 ms of ", "counter_values event"},
	[LOSS_HANDLE_STACK] = {"the backtrace of ", "handle event"},
	[LOSS_MONITOR_STACK] = {"the backtrace of ", "acquired or failed lock"},
	[LOSS_CLAUSE_OBJECT] = {"the exception of ", "clause event"},
	[LOSS_ASSEMBLY_IMAGE] = {"the image of ", "assembly event"},
	[LOSS_MVID] = {"the mvid of ", "image"},
	[LOSS_GENERATION] = {"the generation of ", "heap object"},
	[LOSS_ROOT_KIND] = {"the kind of ", "root"},
	[LOSS_ROOT_FLAGS] = {"the flags of ", "root"},
	[LOSS_ROOT_ADDRESS] = {"the address of ", "root"},
};

static bool lacks(const struct conversion *run, enum feature feature)
{
	return !dialect_has(&run->plan->to, feature);
}

/* Counts the loss if there is something to lose and the target lacks the feature. */
static bool loses(struct conversion *run, bool present, enum feature feature, enum loss loss)
{
	bool lost = present && lacks(run, feature);

	if (lost)
		run->report->lost[loss]++;
	return lost;
}

static void fit_sample(struct conversion *run, struct mlpd_event *e)
{
	struct mlpd_sample *sample = &e->sample;
	bool by_perf = e->time_ns - sample->stamp == run->header.zero_ns;

	/* A perf timestamp is also the only sign that the thread id means nothing. */
	if (e->flags & MLPD_HAS_STAMP && !(by_perf && lacks(run, HAS_ALL_TIMES))) {
		e->flags &= ~(uint32_t)MLPD_HAS_STAMP;
		e->thread = sample->stamp = 0;
	}
	loses(run, thread_of(e), HAS_SAMPLE_THREAD, LOSS_SAMPLE_THREAD);
	if (lacks(run, HAS_SAMPLE_THREAD))
		e->thread = 0;
	loses(run, sample->kind > MLPD_SAMPLE_CYCLES, HAS_SAMPLE_KIND, LOSS_SAMPLE_KIND);
	if (!sample->kind && plan_gains(run->plan, HAS_SAMPLE_KIND))
		sample->kind = MLPD_SAMPLE_CYCLES;
	if (loses(run, sample->stack.depth, HAS_SAMPLE_FRAMES, LOSS_SAMPLE_FRAMES))
		sample->stack = (struct mlpd_stack){0};

	bool has_offsets = false;
	for (size_t i = 0; sample->stack.offsets && i < sample->stack.depth; i++)
		has_offsets |= sample->stack.offsets[i].native != 0;
	loses(run, has_offsets, HAS_FRAME_OFFSETS, LOSS_FRAME_OFFSETS);
	if (lacks(run, HAS_FRAME_OFFSETS))
		sample->stack.offsets = NULL;
}

bool plan_counters(struct plan *plan, const struct mlpd_counter_info *info)
{
	for (size_t i = 0; i < info->count; i++)
		if (info->items[i].section == MLPD_SECTION_PERFORMANCE &&
		    !map_set(&plan->performance, info->items[i].index, 1))
			return false;
	return true;
}

static bool fit_counter_info(struct conversion *run, struct mlpd_counter_info *info)
{
	struct mlpd_counter *kept = arena_alloc(&run->batch->arena, info->count, sizeof(*kept));
	size_t count = 0, before = info->count;

	if (!convert_check(run, kept))
		return false;
	for (size_t i = 0; i < before; i++) {
		struct mlpd_counter counter = info->items[i];

		if (loses(run, counter.section == MLPD_SECTION_PERFORMANCE,
		          HAS_PERFORMANCE_COUNTERS, LOSS_PERFORMANCE_COUNTER))
			continue;
		if (loses(run, counter.kind > INT8_MAX, HAS_COUNTER_UNITS, LOSS_OUT_OF_RANGE))
			continue;
		if (loses(run, counter.unit || counter.variance, HAS_COUNTER_UNITS,
		          LOSS_COUNTER_UNIT))
			counter.unit = counter.variance = 0;
		kept[count++] = counter;
	}
	*info = (struct mlpd_counter_info){kept, count};
	return count || !before;
}

static bool fit_counter_values(struct conversion *run, struct mlpd_event *e)
{
	struct mlpd_counter_values *values = &e->counter_values;
	struct mlpd_counter_value *kept =
		arena_alloc(&run->batch->arena, values->count, sizeof(*kept));
	size_t count = 0, before = values->count;

	if (!convert_check(run, kept))
		return false;
	for (size_t i = 0; i < before; i++)
		if (!loses(run, map_get(&run->plan->performance, values->items[i].index),
		           HAS_PERFORMANCE_COUNTERS, LOSS_PERFORMANCE_READING))
			kept[count++] = values->items[i];
	if (before && !count)
		return false;
	values->items = kept;
	values->count = count;
	if (!lacks(run, HAS_ALL_TIMES)) {
		e->flags &= ~(uint32_t)MLPD_HAS_STAMP;
	} else if (!(e->flags & MLPD_HAS_STAMP)) {
		legacy_time_encode(run->header.zero_ns, e);

		uint64_t time_ns = run->header.zero_ns + values->stamp * NS_PER_MS;
		run->report->lost[LOSS_COUNTER_TIME] += time_ns != e->time_ns;
		e->time_ns = time_ns;
	}
	return true;
}

static bool fit_phase(struct conversion *run, uint32_t phase)
{
	/* If both versions lack mark phases, a mark phase that occurs anyway is kept. */
	const struct dialect *from = &run->plan->from;
	bool marks = phase >= MLPD_GC_MARK_START && phase <= MLPD_GC_RECLAIM_END;
	bool locks = phase == MLPD_GC_STOPPING_LOCKED || phase == MLPD_GC_RESTARTED_UNLOCKED;

	if (marks && dialect_has(from, HAS_MARK_PHASES))
		return !loses(run, true, HAS_MARK_PHASES, LOSS_MARK_PHASE);
	return !loses(run, locks, HAS_LOCK_PHASES, LOSS_LOCK_PHASE);
}

static void fit_root(struct conversion *run, struct mlpd_root *root)
{
	const struct plan *plan = run->plan;

	if (loses(run, root->flags, HAS_ROOT_FLAGS, LOSS_ROOT_FLAGS))
		root->flags = 0;
	if (loses(run, root->address, HAS_ROOT_RANGES, LOSS_ROOT_ADDRESS))
		root->address = 0;
	if (plan_gains(plan, HAS_ROOT_RANGES)) {
		run->report->lost[LOSS_ROOT_KIND]++;
	} else if (plan_loses(plan, HAS_ROOT_RANGES)) {
		root->kind = MLPD_ROOT_OTHER;
	} else if (root->kind >= MLPD_ROOT_UNKNOWN) {
		/* An unknown kind's number could mean something else in the target. */
		run->report->lost[LOSS_ROOT_KIND]++;
		root->kind = MLPD_ROOT_OTHER;
	}
}

static bool fit_roots(struct conversion *run, struct mlpd_roots *roots)
{
	struct mlpd_root *copy = arena_alloc(&run->batch->arena, roots->count, sizeof(*copy));

	if (!convert_check(run, copy))
		return false;
	for (size_t i = 0; i < roots->count; i++) {
		copy[i] = roots->items[i];
		fit_root(run, &copy[i]);
	}
	roots->items = copy;
	return true;
}

/*
 * Differences of 4-byte pointers wrap, but a 64-bit mprof-report adds them up without wrapping.
 * With one base for all buffers, mprof-report at least computes the same id each time.
 */
static void fit_buffer(const struct plan *plan, struct mlpd_buffer *buffer)
{
	buffer->variant = MLPD_VARIANT_NONE;
	if (plan->to.address_mask == UINT32_MAX)
		buffer->pointer_base = buffer->method_base = plan->first_method;
}

static bool fit_helper(struct conversion *run, uint32_t kind)
{
	/* The shifted numbering has no "unknown" kind, and reaches one higher. */
	bool fits =
		lacks(run, HAS_SHIFTED_HELPERS) ? kind <= INT8_MAX : kind != MLPD_HELPER_UNKNOWN;

	run->report->lost[LOSS_OUT_OF_RANGE] += !fits;
	return fits && !loses(run, kind == MLPD_HELPER_EXCEPTION_HANDLING, HAS_EXCEPTION_HELPERS,
	                      LOSS_EXCEPTION_HELPER);
}

static bool fit_monitor(struct conversion *run, struct mlpd_event *e)
{
	uint32_t phase = e->monitor.phase;

	if (loses(run, phase < MLPD_MONITOR_CONTENTION || phase > MLPD_MONITOR_FAILED,
	          HAS_MONITOR_BYTE, LOSS_OUT_OF_RANGE))
		return false;
	/* Old tags allow a backtrace in any phase; old readers expect one only on contention. */
	if (loses(run, e->flags & MLPD_HAS_STACK && phase != MLPD_MONITOR_CONTENTION,
	          HAS_MONITOR_BYTE, LOSS_MONITOR_STACK))
		e->flags &= ~(uint32_t)MLPD_HAS_STACK;
	return true;
}

/*
 * Returns whether the event is kept. The encoder skips a field that the target lacks, so most
 * losses need only be counted.
 */
static bool fit(struct conversion *run, struct mlpd_event *e)
{
	switch (e->kind) {
	case MLPD_BUFFER:
		fit_buffer(run->plan, &e->buffer);
		return true;
	case MLPD_GC_PHASE:
		return fit_phase(run, e->gc.phase);
	case MLPD_GC_RESIZE:
		return !loses(run, e->resize.size > UINT32_MAX, HAS_WIDE_RESIZE, LOSS_OUT_OF_RANGE);
	case MLPD_HANDLE_CREATE:
	case MLPD_HANDLE_DESTROY:
		if (loses(run, e->flags & MLPD_HAS_STACK, HAS_HANDLE_STACKS, LOSS_HANDLE_STACK))
			e->flags &= ~(uint32_t)MLPD_HAS_STACK;
		return true;
	case MLPD_IMAGE_LOAD:
		loses(run, *e->image.mvid, HAS_MVID, LOSS_MVID);
		return true;
	case MLPD_ASSEMBLY_LOAD:
	case MLPD_ASSEMBLY_UNLOAD:
		loses(run, e->assembly.image, HAS_ASSEMBLY_IMAGE, LOSS_ASSEMBLY_IMAGE);
		return true;
	case MLPD_CLAUSE:
		loses(run, e->clause.object, HAS_CLAUSE_OBJECT, LOSS_CLAUSE_OBJECT);
		return true;
	case MLPD_MONITOR:
		return fit_monitor(run, e);
	case MLPD_HEAP_OBJECT:
		if (plan_gains(run->plan, HAS_GENERATION))
			e->heap_object.generation = OLD_GENERATION;
		if (plan_loses(run->plan, HAS_GENERATION))
			run->report->lost[LOSS_GENERATION] += e->heap_object.size != 0;
		return true;
	case MLPD_ROOTS:
		return fit_roots(run, &e->roots);
	case MLPD_SAMPLE:
		fit_sample(run, e);
		return true;
	case MLPD_COUNTER_INFO:
		return fit_counter_info(run, &e->counter_info);
	case MLPD_COUNTER_VALUES:
		return fit_counter_values(run, e);
	case MLPD_HELPER:
		return fit_helper(run, e->helper.kind);
	default:
		return true;
	}
}

/*
 * An event that the target stores without a time gets the running time of its buffer, since keeping
 * its own time takes a new buffer. A filter's annotations are few, and worth that cost.
 */
static void fit_time(struct conversion *run, struct mlpd_event *e)
{
	const struct kind *kind = &kinds[e->kind];

	if (lacks(run, (enum feature)kind->timed)) {
		if (legacy_time_applies(&run->plan->to, e->kind))
			return;
		if (e->thread == run->thread && !annotation_read(e).kind) {
			run->report->lost[LOSS_TIME] += plan_loses(run->plan, HAS_ALL_TIMES);
			e->time_ns = run->time_ns;
		}
	}
	run->time_ns = e->time_ns;
	if (kind->owner != OWNER_SUBJECT)
		run->thread = e->thread;
}

void convert_emit(struct conversion *run, const struct mlpd_event *event)
{
	struct mlpd_event e = *event;

	if (lacks(run, (enum feature)kinds[e.kind].needs) ||
	    (e.kind == MLPD_IMAGE_UNLOAD && lacks(run, HAS_SAFE_UNLOADS))) {
		run->report->dropped[e.kind]++;
	} else if (fit(run, &e)) {
		fit_time(run, &e);
		convert_check(run, vec_push(&run->batch->events, e));
	}
}
