#include "bin/heap_load.h"

#include <inttypes.h>

#include "cli/load_profile.h"
#include "trace/advice.h"

void heap_load_study(struct study *study, struct input *input)
{
	struct mlpd_error error;
	struct out contents = {0};

	input_check(input, study_read(study, input->feed, &error), &error);
	if (study->names)
		return;
	if (input->selects && input->filter.survey.kinds & KIND_BIT(MLPD_HEAP_OBJECT))
		cli_fail(
			input->cli,
			"%s: no heap snapshots in the selected part; --list alone shows their times",
			input->name);
	cli_fail(input->cli,
	         "%s: no heap snapshots: the %s holds %s; record with " TO_RECORD_SNAPSHOTS,
	         input->name, input->selects ? "selected part" : "trace",
	         gather_contents(study->survey.kinds, false, &contents));
}

void heap_load_pick(struct subject *subject, struct study *study, struct input *input,
                    size_t number)
{
	const struct shots *shots = &study->census.shots;
	struct mlpd_error error;

	subject->study = study;
	subject->shot = shots_pick(shots, number, &error);
	if (!subject->shot)
		cli_fail(input->cli, "%s: %s", input->name, error.message);

	size_t picked = study_number(study, subject->shot);
	if (!subject->shot->whole) {
		cli_error(input->cli, "%s: snapshot %zu is incomplete, so objects are missing",
		          input->name, picked);
		input->cli->status = STATUS_DAMAGED;
	} else if (number == SHOTS_LAST && picked + 1 < shots->all.count) {
		cli_note(input->cli,
		         "%s: snapshot %zu is the last whole one; --snapshot %zu shows what "
		         "there is of the next",
		         input->name, picked, picked + 1);
	}
}

void heap_load_subject(struct subject *subject, struct input *input, enum heap_need need)
{
	struct heap *heap = &subject->heap;
	struct mlpd_error error;

	if (need >= NEED_GRAPH)
		input_check(input,
		            study_load(subject->study, input->feed, subject->shot, heap, &error),
		            &error);
	cli_clear_progress(input->cli);
	if (heap->graph.dangling && subject->shot->whole)
		cli_note(input->cli,
		         "%s: left out references that lead to no object of snapshot %zu: %" PRIu64,
		         input->name, study_number(subject->study, subject->shot),
		         heap->graph.dangling);
	if (need >= NEED_DOMINATORS)
		input_check(input,
		            dominators_find(&subject->dominators, &heap->graph, heap->top, &error),
		            &error);
}
