/* Turns the dominator tree into a profile, so that the writers of stacks can draw it. */
#include "formats/heap.h"

#include <stdlib.h>

#include "base/error.h"
#include "formats/flame.h"
#include "formats/folded.h"

static const struct weight retained = {
	.name = "retained-bytes", .measure = MEASURE_LIVE, .unit = "bytes"};

static bool add_paths(struct profile *profile, const struct calltree *paths,
                      const struct labels *labels)
{
	uint32_t root = CALLTREE_ROOT;

	if (profile->options.by_thread) {
		uint32_t label = labels_add(&profile->labels, FRAME_THREAD, "all");

		root = label != NO_LABEL ? calltree_child(&profile->tree, root, NODE_LABEL, label)
		                         : 0;
		if (!root)
			return false;
	}

	uint32_t *nodes = profile_import(profile, root, paths, labels);
	if (!nodes)
		return false;
	for (size_t i = 1; i < paths->nodes.count; i++)
		profile->tree.nodes.items[nodes[i]].amount += paths->nodes.items[i].amount;
	free(nodes);
	return true;
}

static int fill_profile(struct profile *profile, const struct profile_options *options,
                        const struct loaded_snapshot *loaded, struct mlpd_error *error)
{
	struct labels *labels = loaded->analysis->labels;
	struct path_tree tree;
	int result = path_tree_init(&tree, labels) ? profile_init(profile, options, error)
	                                           : error_memory(error);

	if (result == 0)
		result = retained_path_tree(&tree, &loaded->heap, &loaded->dominators, labels,
		                            error);
	if (result == 0 && !add_paths(profile, &tree.tree, labels))
		result = error_memory(error);
	path_tree_free(&tree);
	return result;
}

static int write_tree(const struct heap_query *query, view_writer *write, bool by_thread,
                      struct out *out, struct mlpd_error *error)
{
	struct profile profile = {0}, base = {0};
	struct view view = {.profile = &profile,
	                    .title = query->title ? query->title : "Retained bytes",
	                    .reverse = query->reverse,
	                    .of_heap = true};
	struct profile_options options = {.weight = &retained, .by_thread = by_thread};
	int result = fill_profile(&profile, &options, &query->now, error);

	if (result == 0 && query->base.snapshot)
		result = fill_profile(&base, &options, &query->base, error);
	if (result == 0 && query->base.snapshot)
		result = view_compare(&view, &base, error);
	if (result == 0 && !profile_total(&profile) && !profile_total(&base))
		result = error_set(
			error, MLPD_ERROR_INVALID, 0,
			"nothing to draw: the snapshot has no objects; --list shows the others");
	if (result == 0)
		result = write(&view, out, error);
	free(view.base);
	profile_free(&base);
	profile_free(&profile);
	return result;
}

int heap_query_write_folded(const struct heap_query *query, struct out *out,
                            struct mlpd_error *error)
{
	return write_tree(query, folded_write, false, out, error);
}

int heap_query_write_svg(const struct heap_query *query, struct out *out, struct mlpd_error *error)
{
	return write_tree(query, flame_write_svg, false, out, error);
}

int heap_query_write_html(const struct heap_query *query, struct out *out, struct mlpd_error *error)
{
	return write_tree(query, flame_write_html, true, out, error);
}
