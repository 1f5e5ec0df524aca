#include "trace/pauses.h"

#include <stdlib.h>

/* Steps are the phases of a collection, and these. */
enum {
	STEP_NONE = -1,
	STEP_HEAP_START = -2,
	STEP_HEAP_END = -3
};

static int step_of(const struct mlpd_event *event)
{
	if (event->kind == MLPD_GC_PHASE)
		return (int)event->gc.phase;
	return event->kind == MLPD_HEAP_START ? STEP_HEAP_START
	       : event->kind == MLPD_HEAP_END ? STEP_HEAP_END
	                                      : STEP_NONE;
}

/* SGen stops the world first and Boehm starts the collection first; a snapshot can stand alone. */
static int closer_of(int step)
{
	switch (step) {
	case MLPD_GC_STOPPING:
		return MLPD_GC_RESTARTED;
	case MLPD_GC_START:
		return MLPD_GC_END;
	case STEP_HEAP_START:
		return STEP_HEAP_END;
	default:
		return STEP_NONE;
	}
}

bool pauses_step(struct pauses *pauses, const struct mlpd_event *event, struct pause *pause)
{
	struct pause *latest = table_get(&pauses->latest, event->thread,
	                                 (struct pause){.opener = STEP_NONE, .closer = STEP_NONE});
	int step = step_of(event);

	if (!latest)
		return false;
	if (closer_of(step) != STEP_NONE && (latest->closer == STEP_NONE || latest->opener == step))
		*latest = (struct pause){event->time_ns, false, ++pauses->count, step,
		                         closer_of(step)};
	if (step == STEP_HEAP_START && !map_get(&pauses->snapshots, latest->number) &&
	    !map_set(&pauses->snapshots, latest->number, event->time_ns + 1))
		return false;

	uint64_t snapshot = map_get(&pauses->snapshots, latest->number);
	bool inside = latest->closer != STEP_NONE ||
	              (step == MLPD_GC_RESTARTED_UNLOCKED && latest->number);
	*pause = inside ? *latest : (struct pause){.time_ns = event->time_ns};
	if (inside && snapshot) {
		pause->time_ns = snapshot - 1;
		pause->has_snapshot = true;
	}
	if (step == latest->closer)
		latest->closer = STEP_NONE;
	return true;
}

void pauses_rewind(struct pauses *pauses)
{
	table_free(&pauses->latest);
	pauses->count = 0;
}

void pauses_free(struct pauses *pauses)
{
	table_free(&pauses->latest);
	map_free(&pauses->snapshots);
}
