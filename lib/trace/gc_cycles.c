/* Follows the phases of the collector. */
#include "trace/gc_cycles.h"

/* Besides the values of enum mlpd_gc_phase. */
enum {
	PHASE_NONE = -1,
	PHASE_HEAP_START = -2,
	PHASE_HEAP_END = -3
};

static int phase_of(const struct mlpd_event *event)
{
	if (event->kind == MLPD_GC_PHASE)
		return (int)event->gc.phase;
	if (event->kind == MLPD_HEAP_START)
		return PHASE_HEAP_START;
	return event->kind == MLPD_HEAP_END ? PHASE_HEAP_END : PHASE_NONE;
}

/* SGen stops the world first and Boehm starts the collection first; a snapshot can stand alone. */
static int closer_of(int phase)
{
	switch (phase) {
	case MLPD_GC_STOPPING:
		return MLPD_GC_RESTARTED;
	case MLPD_GC_START:
		return MLPD_GC_END;
	case PHASE_HEAP_START:
		return PHASE_HEAP_END;
	default:
		return PHASE_NONE;
	}
}

static bool find_cycle(struct gc_cycles *cycles, const struct mlpd_event *event, int phase,
                       struct gc_step *step)
{
	struct gc_cycle *latest =
		table_get(&cycles->latest, event->thread,
	                  (struct gc_cycle){.opener = PHASE_NONE, .closer = PHASE_NONE});

	if (!latest)
		return false;
	if (closer_of(phase) != PHASE_NONE &&
	    (latest->closer == PHASE_NONE || latest->opener == phase))
		*latest = (struct gc_cycle){.number = ++cycles->count,
		                            .time_ns = event->time_ns,
		                            .opener = phase,
		                            .closer = closer_of(phase)};
	if (phase == PHASE_HEAP_START && !map_get(&cycles->snapshots, latest->number) &&
	    !map_set(&cycles->snapshots, latest->number, event->time_ns + 1))
		return false;
	if (latest->closer != PHASE_NONE ||
	    (phase == MLPD_GC_RESTARTED_UNLOCKED && latest->number)) {
		uint64_t snapshot = map_get(&cycles->snapshots, latest->number);

		step->has_snapshot = snapshot != 0;
		step->cycle_ns = snapshot ? snapshot - 1 : latest->time_ns;
	}
	if (phase == latest->closer)
		latest->closer = PHASE_NONE;
	return true;
}

static bool pair_phase(struct gc_cycles *cycles, const struct mlpd_event *event, int phase,
                       struct gc_step *step)
{
	struct gc_start *start;

	if (phase == MLPD_GC_STOPPING || phase == MLPD_GC_RESTARTED) {
		step->interval = GC_PAUSE;
		start = table_get(&cycles->pauses, event->thread, (struct gc_start){0});
	} else if (phase == MLPD_GC_START || phase == MLPD_GC_END) {
		step->interval = GC_COLLECTION;
		start = table_get(&cycles->collections, event->gc.generation, (struct gc_start){0});
	} else {
		return true;
	}
	if (!start)
		return false;
	step->begins = closer_of(phase) != PHASE_NONE;
	step->completes = !step->begins && start->is_open && event->time_ns >= start->time_ns;
	step->start_ns = start->time_ns;
	*start = (struct gc_start){.is_open = step->begins, .time_ns = event->time_ns};
	return true;
}

bool gc_cycles_add(struct gc_cycles *cycles, const struct mlpd_event *event, struct gc_step *step)
{
	int phase = phase_of(event);

	*step = (struct gc_step){.cycle_ns = event->time_ns};
	return find_cycle(cycles, event, phase, step) && pair_phase(cycles, event, phase, step);
}

void gc_cycles_rewind(struct gc_cycles *cycles)
{
	table_free(&cycles->latest);
	table_free(&cycles->pauses);
	table_free(&cycles->collections);
	cycles->count = 0;
}

void gc_cycles_free(struct gc_cycles *cycles)
{
	gc_cycles_rewind(cycles);
	map_free(&cycles->snapshots);
}
