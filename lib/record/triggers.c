/* Measures pauses, spans and calls as they end, and compares each with its tightest limit. */
#include "record/triggers.h"

#include "base/error.h"
#include "base/hash.h"
#include "runtime/annotations.h"

/* A program may give every span a name of its own. */
#define MAX_CACHED_NAMES 4096

void triggers_open(struct triggers *triggers, const struct retention *retention)
{
	*triggers = (struct triggers){.retention = retention,
	                              .stacks.stack_size = sizeof(struct callstack)};
}

static bool matches(const char *pattern, const char *name, bool is_method)
{
	struct candidates one = {.names = {&name, 1, 1}, .qualified = is_method};
	bool matched = false;

	return pattern ? match_names(&one, pattern, &matched) > 0 : !is_method;
}

/* Returns 1 + the index of the trigger with the lowest limit for this name, or 0. */
static uint64_t find_tightest(struct triggers *triggers, enum trigger_metric metric,
                              const char *name, bool is_method)
{
	const struct limit *all = triggers->retention->triggers.items;
	size_t best = 0;

	for (size_t i = 0; i < triggers->retention->triggers.count; i++) {
		if (retention_trigger_metric(&all[i]) != metric ||
		    !matches(all[i].klass, name, is_method))
			continue;
		/* Without memory for this, only a note at the end is wrong. */
		map_set(&triggers->named, i,
		        map_get(&triggers->named, i) | (is_method ? NAMED_METHOD : NAMED_SPAN));
		if (!best || all[i].amount < all[best - 1].amount)
			best = i + 1;
	}
	return best;
}

static void measure(struct triggers *triggers, uint64_t number, uint64_t from_ns, uint64_t to_ns)
{
	if (!number || to_ns < from_ns)
		return;

	const struct limit *trigger = &triggers->retention->triggers.items[number - 1];
	if (to_ns - from_ns > MAX(trigger->amount, triggers->fired_ns)) {
		triggers->fired = trigger;
		triggers->fired_ns = to_ns - from_ns;
	}
}

static bool add_phase(struct triggers *triggers, const struct mlpd_event *e)
{
	struct gc_step step;

	if (!gc_cycles_add(&triggers->cycles, e, &step))
		return false;
	if (step.interval == GC_PAUSE && step.completes)
		measure(triggers, find_tightest(triggers, TRIGGER_PAUSE, "", false), step.start_ns,
		        e->time_ns);
	return true;
}

/* False when memory runs out. */
static bool find_for_span(struct triggers *triggers, const char *name, uint64_t *number)
{
	uint64_t hash = hash_bytes(0, name, strlen(name));
	uint64_t cached = map_get(&triggers->by_name, hash);

	*number = cached ? cached - 1 : find_tightest(triggers, TRIGGER_LATENCY, name, false);
	if (!cached && triggers->by_name.count >= MAX_CACHED_NAMES)
		map_free(&triggers->by_name);
	return cached || map_set(&triggers->by_name, hash, *number + 1);
}

static bool add_span_edge(struct triggers *triggers, const struct annotation *edge)
{
	struct timed_span span;
	uint64_t number = 0;

	if ((edge->kind == ANNOTATION_BEGIN && !find_for_span(triggers, edge->text, &number)) ||
	    !span_timer_add(&triggers->spans, edge, number, &span))
		return false;
	measure(triggers, span.tag, span.from_ns, span.to_ns);
	return true;
}

static bool add_method(struct triggers *triggers, const struct mlpd_jit *jit)
{
	uint64_t number = find_tightest(triggers, TRIGGER_LATENCY, jit->name, true);

	map_remove(&triggers->by_method, jit->method);
	return !number || map_set(&triggers->by_method, jit->method, number);
}

static int add_call(struct triggers *triggers, const struct mlpd_event *e, struct mlpd_error *error)
{
	struct callstack *stack;

	if (!callstacks_select(&triggers->stacks, e, &stack))
		return error_memory(error);
	if (!stack)
		return 0;

	struct stack_change change = callstack_prepare(stack, e);
	triggers->has_timed_call |= change.action == STACK_PUSH;
	for (size_t i = change.depth; change.action == STACK_POP && i < stack->frames.count; i++)
		measure(triggers, map_get(&triggers->by_method, stack->frames.items[i].method),
		        stack->frames.items[i].time_ns, stack->last_ns);
	return callstacks_commit(&triggers->stacks, stack, e, &change, error);
}

int triggers_add(struct triggers *triggers, const struct mlpd_event *e, struct mlpd_error *error)
{
	struct annotation annotation = annotation_read(e);
	bool ok = true;

	if (e->kind == MLPD_GC_PHASE)
		ok = add_phase(triggers, e);
	else if (e->kind == MLPD_JIT)
		ok = add_method(triggers, &e->jit);
	else if (annotation.kind == ANNOTATION_BEGIN || annotation.kind == ANNOTATION_END)
		ok = add_span_edge(triggers, &annotation);
	else if (triggers->by_method.count && (kind_is_call(e->kind) || e->kind == MLPD_THREAD_END))
		return add_call(triggers, e, error);
	return ok ? 0 : error_memory(error);
}

void triggers_settle(struct triggers *triggers)
{
	span_timer_settle(&triggers->spans);
}

bool triggers_is_unmatched(const struct triggers *triggers, size_t index)
{
	uint64_t wanted = NAMED_SPAN | (triggers->has_timed_call ? NAMED_METHOD : 0);

	return retention_trigger_metric(&triggers->retention->triggers.items[index]) ==
	               TRIGGER_LATENCY &&
	       !(map_get(&triggers->named, index) & wanted);
}

void triggers_free(struct triggers *triggers)
{
	gc_cycles_free(&triggers->cycles);
	map_free(&triggers->by_name);
	map_free(&triggers->by_method);
	map_free(&triggers->named);
	span_timer_free(&triggers->spans);
	callstacks_free(&triggers->stacks);
}
