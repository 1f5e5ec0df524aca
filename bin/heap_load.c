/* Loads the snapshots of mlpd-heap, and explains missing or incomplete snapshots. */
#include "bin/heap_load.h"

#include <inttypes.h>

#include "cli/load_profile.h"
#include "trace/advice.h"

void heap_load_analysis(struct heap_analysis *analysis, struct input *input)
{
	struct mlpd_error error;
	struct out contents = {0};

	input_check(input, heap_analysis_read(analysis, input->source, &error), &error);
	if (analysis->process)
		return;
	if (input->selects && input->filter.index.kinds & KIND_BIT(MLPD_HEAP_OBJECT))
		cli_fail(
			input->cli,
			"%s: no heap snapshots in the selected part; --list alone shows their times",
			input->name);
	cli_fail(input->cli,
	         "%s: no heap snapshots: the %s holds %s; record with " TO_RECORD_SNAPSHOTS,
	         input->name, input->selects ? "selected part" : "trace",
	         describe_contents(analysis->index.kinds, false, &contents));
}

void heap_load_pick(struct loaded_snapshot *loaded, struct heap_analysis *analysis,
                    struct input *input, size_t number)
{
	const struct snapshots *snapshots = &analysis->histogram.snapshots;
	struct mlpd_error error;

	loaded->analysis = analysis;
	loaded->snapshot = snapshots_pick(snapshots, number, &error);
	if (!loaded->snapshot)
		cli_fail(input->cli, "%s: %s", input->name, error.message);

	size_t picked = heap_analysis_number(analysis, loaded->snapshot);
	if (!loaded->snapshot->whole) {
		cli_error(input->cli, "%s: snapshot %zu is incomplete, so objects are missing",
		          input->name, picked);
		input->cli->status = STATUS_DAMAGED;
	} else if (number == SNAPSHOTS_LAST && picked + 1 < snapshots->all.count) {
		cli_note(input->cli,
		         "%s: snapshot %zu is the last whole one; --snapshot %zu shows what "
		         "there is of the next",
		         input->name, picked, picked + 1);
	}
}

void heap_load_snapshot(struct loaded_snapshot *loaded, struct input *input, enum heap_need need)
{
	struct heap *heap = &loaded->heap;
	struct mlpd_error error;

	if (need >= NEED_GRAPH)
		input_check(input,
		            heap_analysis_load(loaded->analysis, input->source, loaded->snapshot,
		                               heap, &error),
		            &error);
	cli_clear_progress(input->cli);
	if (heap->graph.dangling && loaded->snapshot->whole)
		cli_note(input->cli,
		         "%s: left out references that lead to no object of snapshot %zu: %" PRIu64,
		         input->name, heap_analysis_number(loaded->analysis, loaded->snapshot),
		         heap->graph.dangling);
	if (need >= NEED_DOMINATORS)
		input_check(input,
		            dominators_find(&loaded->dominators, &heap->graph, heap->top, &error),
		            &error);
}
