/* Writes folded stacks in byte order, straight from the call tree. */
#include "formats/folded.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"

#define TAIL_SIZE sizeof(" 18446744073709551615 18446744073709551615")

void folded_spell(struct out *out, const char *text)
{
	size_t start = out->length, end = strlen(text);

	/* "Worker 2 5" would read as the two weights of a differential line. */
	while (end && strchr("0123456789.", text[end - 1]))
		end--;

	bool bracketed = text[end] && end && text[end - 1] == ' ';
	if (bracketed)
		out_char(out, '[');
	out_printable(out, text);
	if (bracketed)
		out_char(out, ']');
	for (size_t i = start; i < out->length; i++)
		if (out->data[i] == ';')
			out->data[i] = ':';
}

/*
 * Lines are sorted without ever being in memory together, since they are many times the size of the
 * tree. A node's own line continues with "LABEL 12" and its children's lines with "LABEL;", and a
 * sibling's lines can sort between the two. So the own line and the children are separate entries
 * among the siblings.
 */
struct entry {
	uint32_t node : 31;
	uint32_t descends : 1;
};

struct folded_writer {
	const struct view *view;
	struct entry *entries; /* grouped by parent */
	uint32_t *ends;        /* by node: where the entries of its children end */
	struct out line;
};

static const struct node *nodes_of(const struct view *view)
{
	return view->profile->tree.nodes.items;
}

static const struct interned *text_of(const struct view *view, uint32_t node)
{
	return labels_text(&view->profile->labels, nodes_of(view)[node].frame);
}

static bool has_line(const struct view *view, uint32_t node)
{
	struct diff_value weight = view_weight(view, node);

	return weight.before || weight.after;
}

/* A label and the text after it on the line: ";", or the weights. */
struct piece {
	const struct interned *label;
	uint32_t weighed; /* the node whose weights end the line; 0 if more frames follow */
};

static void spell_tail(const struct view *view, struct piece piece, char tail[static TAIL_SIZE])
{
	struct diff_value weight = view_weight(view, piece.weighed);

	if (!piece.weighed)
		memcpy(tail, ";", 2);
	else if (view->base)
		snprintf(tail, TAIL_SIZE, " %" PRIu64 " %" PRIu64, weight.before, weight.after);
	else
		snprintf(tail, TAIL_SIZE, " %" PRIu64, weight.after);
}

static int compare_pieces(const struct view *view, struct piece a, struct piece b)
{
	size_t shared = a.label->length < b.label->length ? a.label->length : b.label->length;
	int order = a.label == b.label ? 0 : memcmp(a.label->text, b.label->text, shared);
	char a_tail[TAIL_SIZE], b_tail[TAIL_SIZE];

	if (order)
		return order;
	if (a.label == b.label && !(a.weighed && b.weighed))
		return COMPARE(!a.weighed, !b.weighed);
	spell_tail(view, a, a_tail);
	spell_tail(view, b, b_tail);
	for (size_t i = shared;; i++) {
		const char *x =
			i < a.label->length ? a.label->text + i : a_tail + (i - a.label->length);
		const char *y =
			i < b.label->length ? b.label->text + i : b_tail + (i - b.label->length);

		if (*x != *y || !*x)
			return memcmp(x, y, 1);
	}
}

static struct piece piece_of(const struct view *view, uint32_t node, uint32_t weighed)
{
	return (struct piece){text_of(view, node), weighed};
}

static int compare_entries(const void *left, const void *right, void *view)
{
	const struct entry *a = left, *b = right;

	return compare_pieces(view, piece_of(view, a->node, a->descends ? 0 : a->node),
	                      piece_of(view, b->node, b->descends ? 0 : b->node));
}

static bool group_entries(struct folded_writer *walk)
{
	const struct view *view = walk->view;
	const struct node *nodes = nodes_of(view);
	uint32_t count = (uint32_t)view->profile->tree.nodes.count, total = 0;
	uint32_t *ends = walk->ends = calloc(count, sizeof(*ends));
	uint32_t *sizes = calloc(count, sizeof(*sizes));

	if (!ends || !sizes) {
		free(sizes);
		return false;
	}
	for (uint32_t i = count - 1; i; i--)
		sizes[nodes[i].parent] += (sizes[i] ? 1U : 0U) + (has_line(view, i) ? 1U : 0U);
	for (uint32_t i = 0; i < count; i++) {
		ends[i] = total;
		total += sizes[i];
	}
	walk->entries = calloc(total + 1U, sizeof(*walk->entries));
	for (uint32_t i = 1; walk->entries && i < count; i++) {
		if (has_line(view, i))
			walk->entries[ends[nodes[i].parent]++] =
				(struct entry){i & INT32_MAX, false};
		if (sizes[i])
			walk->entries[ends[nodes[i].parent]++] =
				(struct entry){i & INT32_MAX, true};
	}
	for (uint32_t i = 0; walk->entries && i < count; i++)
		if (sizes[i] > 1)
			qsort_r(walk->entries + ends[i] - sizes[i], sizes[i], sizeof(struct entry),
			        compare_entries, (void *)view);
	free(sizes);
	return walk->entries;
}

static void end_line(const struct view *view, uint32_t node, struct out *out)
{
	struct diff_value weight = view_weight(view, node);

	if (view->base) {
		out_char(out, ' ');
		out_unsigned(out, weight.before);
	}
	out_char(out, ' ');
	out_unsigned(out, weight.after);
	out_char(out, '\n');
}

static bool write_root_first(struct folded_writer *walk, struct out *out)
{
	VEC(uint32_t) resume = {0}; /* the next entry of each ancestor's group */
	uint32_t parent = CALLTREE_ROOT, next = 0;
	bool ok = group_entries(walk);

	while (ok && !out->errnum && !walk->line.errnum) {
		if (next == walk->ends[parent]) {
			if (!resume.count)
				break;
			walk->line.length -= text_of(walk->view, parent)->length + 1;
			parent = nodes_of(walk->view)[parent].parent;
			next = resume.items[--resume.count];
			continue;
		}

		struct entry entry = walk->entries[next++];
		const struct interned *label = text_of(walk->view, entry.node);
		if (entry.descends) {
			out_bytes(&walk->line, label->text, label->length);
			out_char(&walk->line, ';');
			ok = vec_push(&resume, next);
			parent = entry.node;
			next = walk->ends[parent - 1];
		} else {
			out_bytes(out, out_string(&walk->line), walk->line.length);
			out_bytes(out, label->text, label->length);
			end_line(walk->view, entry.node, out);
		}
	}
	free(resume.items);
	return ok && !walk->line.errnum;
}

static int compare_reversed(const void *left, const void *right, void *context)
{
	const struct view *view = context;
	const struct node *nodes = nodes_of(view);
	uint32_t a = ((const struct entry *)left)->node, b = ((const struct entry *)right)->node;
	uint32_t a_leaf = a, b_leaf = b;

	for (; nodes[a].frame == nodes[b].frame && nodes[a].parent && nodes[b].parent;
	     b = nodes[b].parent)
		a = nodes[a].parent;
	return compare_pieces(view, piece_of(view, a, nodes[a].parent ? 0 : a_leaf),
	                      piece_of(view, b, nodes[b].parent ? 0 : b_leaf));
}

static bool write_leaf_first(struct folded_writer *walk, struct out *out)
{
	const struct view *view = walk->view;
	const struct node *nodes = nodes_of(view);
	size_t count = 0;

	walk->entries = calloc(view->profile->tree.nodes.count, sizeof(*walk->entries));
	if (!walk->entries)
		return false;
	for (uint32_t i = 1; i < view->profile->tree.nodes.count; i++)
		if (has_line(view, i))
			walk->entries[count++].node = i & INT32_MAX;
	qsort_r(walk->entries, count, sizeof(struct entry), compare_reversed, (void *)view);
	for (size_t i = 0; i < count && !out->errnum; i++) {
		for (uint32_t node = walk->entries[i].node; node; node = nodes[node].parent) {
			out_bytes(out, text_of(view, node)->text, text_of(view, node)->length);
			if (nodes[node].parent)
				out_char(out, ';');
		}
		end_line(view, walk->entries[i].node, out);
	}
	return true;
}

int folded_write(const struct view *view, struct out *out, struct mlpd_error *error)
{
	struct folded_writer walk = {.view = view};
	bool ok = view->reverse ? write_leaf_first(&walk, out) : write_root_first(&walk, out);

	free(walk.entries);
	free(walk.ends);
	out_free(&walk.line);
	return ok ? 0 : error_memory(error);
}
