#include "report/stops.h"

bool stops_step(struct stops *stops, struct report *report, const struct mlpd_event *e,
                struct stop *stop)
{
	struct row *open = tally_row(&stops->open, report, e->thread);
	struct pause pause;

	if (!report_check(report, pauses_step(&stops->pauses, e, &pause)))
		return false;
	if (e->gc.phase == MLPD_GC_STOPPING) {
		open->count = 1;
		open->amount = e->time_ns;
	}
	if (e->gc.phase != MLPD_GC_RESTARTED || !open->count)
		return false;
	open->count = 0;
	*stop = (struct stop){open->amount, e->time_ns,
	                      pause.time_ns < open->amount ? pause.time_ns : open->amount};
	return stop->end_ns >= stop->start_ns;
}

void stops_free(struct stops *stops)
{
	pauses_free(&stops->pauses);
	tally_free(&stops->open);
	*stops = (struct stops){0};
}
