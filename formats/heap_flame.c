/* Turns the dominator tree into a profile, so that the writers of stacks can draw it. */
#include "formats/heap.h"

#include <stdlib.h>

#include "base/error.h"
#include "formats/flame.h"
#include "formats/folded.h"
#include "profile/diff.h"

typedef int view_writer(const struct view *view, struct out *out, struct mlpd_error *error);

static const struct weight retained = {
	.name = "retained-bytes", .measure = MEASURE_LIVE, .unit = "bytes"};

static uint32_t add_frame(struct profile *profile, uint32_t parent, enum label_kind kind,
                          const char *text)
{
	uint32_t label = labels_add(&profile->labels, kind, text);

	return label != NO_LABEL ? calltree_child(&profile->tree, parent, NODE_LABEL, label) : 0;
}

static bool add_paths(struct profile *profile, const struct path_tree *tree,
                      const struct labels *labels)
{
	size_t count = tree->tree.nodes.count;
	uint32_t *nodes = calloc(count, sizeof(*nodes));
	bool ok = nodes;

	if (ok && profile->options.by_thread) {
		nodes[CALLTREE_ROOT] = add_frame(profile, CALLTREE_ROOT, LABEL_THREAD, "[all]");
		ok = nodes[CALLTREE_ROOT];
	}
	for (size_t i = 1; ok && i < count; i++) {
		const struct node *node = &tree->tree.nodes.items[i];

		nodes[i] = add_frame(profile, nodes[node->parent], labels->kinds.items[node->frame],
		                     labels_text(labels, node->frame)->text);
		profile->tree.nodes.items[nodes[i]].amount += node->amount;
		ok = nodes[i];
	}
	free(nodes);
	return ok;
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
	if (result == 0 && !add_paths(profile, &tree, labels))
		result = error_memory(error);
	path_tree_free(&tree);
	return result;
}

static int write_tree(const struct heap_query *query, struct profile_options options,
                      view_writer *write, struct out *out, struct mlpd_error *error)
{
	struct profile profile = {0}, base = {0};
	struct view view = {.profile = &profile,
	                    .title = query->title ? query->title : "Retained bytes",
	                    .reverse = query->reverse,
	                    .of_heap = true};

	options.weight = &retained;

	int result = fill_profile(&profile, &options, &query->now, error);
	if (result == 0 && query->base.snapshot)
		result = fill_profile(&base, &options, &query->base, error);
	if (result == 0 && query->base.snapshot)
		result = diff_merge(&view, &profile, &base, error);
	if (result == 0 && !profile_total(&profile) && !profile_total(&base))
		result = error_set(
			error, MLPD_ERROR_INVALID, 0,
			"nothing to draw: the snapshot has no objects; --list shows the others");
	if (result == 0)
		result = write(&view, out, error);
	diff_free(&view);
	profile_free(&base);
	profile_free(&profile);
	return result;
}

int heap_query_write_folded(const struct heap_query *query, struct out *out,
                            struct mlpd_error *error)
{
	return write_tree(query, (struct profile_options){.escape = folded_escape}, folded_write,
	                  out, error);
}

int heap_query_write_svg(const struct heap_query *query, struct out *out, struct mlpd_error *error)
{
	return write_tree(query, (struct profile_options){.escape = out_printable}, flame_write_svg,
	                  out, error);
}

int heap_query_write_html(const struct heap_query *query, struct out *out, struct mlpd_error *error)
{
	return write_tree(query,
	                  (struct profile_options){.by_thread = true, .escape = out_printable},
	                  flame_write_html, out, error);
}
