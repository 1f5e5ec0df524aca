/* The size of the native heap, as a counter. */
#include "timeline/builder.h"

/* Of the levels within a step, the highest and the last are shown. */
struct step {
	struct draft *draft;
	struct record highest, last;
	bool begun;
};

static void end_step(struct step *step)
{
	if (step->begun)
		draft_add(step->draft, step->highest);
	if (step->begun && step->last.time_ns != step->highest.time_ns)
		draft_add(step->draft, step->last);
	step->begun = false;
}

static void on_level(void *context, uint64_t time_ns, uint64_t bytes)
{
	struct step *step = context;

	if (!draft_shows(step->draft, time_ns))
		return;
	if (time_ns / ALLOC_STEP_NS != step->last.time_ns / ALLOC_STEP_NS)
		end_step(step);
	step->last =
		(struct record){time_ns, (double)bytes, TRACK_NATIVE_BYTES, .kind = RECORD_VALUE};
	if (!step->begun || step->last.value > step->highest.value)
		step->highest = step->last;
	step->begun = true;
}

void draft_native_event(struct draft *draft, const struct mlpd_event *event)
{
	if (!draft->failed)
		draft->failed = ledger_add(&draft->ledger, event, 0, draft->error) < 0;
}

void draft_end_native(struct draft *draft)
{
	struct step step = {.draft = draft};

	draft->ledger.context = &step;
	draft->ledger.on_level = on_level;
	if (!draft->failed && ledger_settle(&draft->ledger, draft->names, draft->error) < 0)
		draft->failed = true;
	end_step(&step);
	ledger_free(&draft->ledger);
}
