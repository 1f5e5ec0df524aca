/* Writes folded stacks in byte order, straight from the call tree. */
#include "formats/folded.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"

#define TAIL_SIZE sizeof(" 18446744073709551615 18446744073709551615")

/* The format has no escapes, so unsafe bytes are replaced. */
static void escape(struct out *out, const char *text)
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
struct folded_entry {
	uint32_t node : 31;
	uint32_t descends : 1;
};

struct folded_writer {
	const struct view *view;
	struct folded_entry *entries; /* grouped by parent */
	uint32_t *ends;               /* by node: where the entries of its children end */
	struct out line;
};

static const struct node *nodes_of(const struct view *view)
{
	return view->profile->tree.nodes.items;
}

static const struct interned *text_of(const struct view *view, uint32_t node)
{
	return &labels_frame(&view->profile->labels, nodes_of(view)[node].frame)->text;
}

static bool has_line(const struct view *view, uint32_t node)
{
	struct diff_value weight = view_weight(view, node);

	return weight.before || weight.after;
}

/* A label and the text after it on the line: ";", or the weights. */
struct piece {
	const struct interned *label;
	uint32_t leaf; /* the node whose weights end the line; 0 if more frames follow */
};

static void format_tail(const struct view *view, struct piece piece, char tail[static TAIL_SIZE])
{
	struct diff_value weight = view_weight(view, piece.leaf);

	if (!piece.leaf)
		memcpy(tail, ";", 2);
	else if (view->base)
		snprintf(tail, TAIL_SIZE, " %" PRIu64 " %" PRIu64, weight.before, weight.after);
	else
		snprintf(tail, TAIL_SIZE, " %" PRIu64, weight.after);
}

static int compare_pieces(const struct view *view, struct piece a, struct piece b)
{
	size_t shared = MIN(a.label->length, b.label->length);
	int order = a.label == b.label ? 0 : memcmp(a.label->text, b.label->text, shared);
	char a_tail[TAIL_SIZE], b_tail[TAIL_SIZE];

	if (order)
		return order;
	if (a.label == b.label && !(a.leaf && b.leaf))
		return COMPARE(!a.leaf, !b.leaf);
	format_tail(view, a, a_tail);
	format_tail(view, b, b_tail);
	for (size_t i = shared;; i++) {
		const char *x =
			i < a.label->length ? a.label->text + i : a_tail + (i - a.label->length);
		const char *y =
			i < b.label->length ? b.label->text + i : b_tail + (i - b.label->length);

		if (*x != *y || !*x)
			return memcmp(x, y, 1);
	}
}

static struct piece piece_of(const struct view *view, uint32_t node, uint32_t leaf)
{
	return (struct piece){text_of(view, node), leaf};
}

static int compare_entries(const void *left, const void *right, void *view)
{
	const struct folded_entry *a = left, *b = right;

	return compare_pieces(view, piece_of(view, a->node, a->descends ? 0 : a->node),
	                      piece_of(view, b->node, b->descends ? 0 : b->node));
}

static bool group_entries(struct folded_writer *writer)
{
	const struct view *view = writer->view;
	const struct node *nodes = nodes_of(view);
	uint32_t count = (uint32_t)view->profile->tree.nodes.count, total = 0;
	uint32_t *ends = writer->ends = calloc(count, sizeof(*ends));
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
	writer->entries = calloc(total + 1U, sizeof(*writer->entries));
	for (uint32_t i = 1; writer->entries && i < count; i++) {
		if (has_line(view, i))
			writer->entries[ends[nodes[i].parent]++] =
				(struct folded_entry){i & INT32_MAX, false};
		if (sizes[i])
			writer->entries[ends[nodes[i].parent]++] =
				(struct folded_entry){i & INT32_MAX, true};
	}
	for (uint32_t i = 0; writer->entries && i < count; i++)
		if (sizes[i] > 1)
			qsort_r(writer->entries + ends[i] - sizes[i], sizes[i],
			        sizeof(struct folded_entry), compare_entries, (void *)view);
	free(sizes);
	return writer->entries;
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

static bool write_root_first(struct folded_writer *writer, struct out *out)
{
	VEC(uint32_t) resume = {0}; /* the next entry of each ancestor's group */
	uint32_t parent = CALLTREE_ROOT, next = 0;
	bool ok = group_entries(writer);

	while (ok && !out->errnum && !writer->line.errnum) {
		if (next == writer->ends[parent]) {
			if (!resume.count)
				break;
			writer->line.length -= text_of(writer->view, parent)->length + 1;
			parent = nodes_of(writer->view)[parent].parent;
			next = resume.items[--resume.count];
			continue;
		}

		struct folded_entry entry = writer->entries[next++];
		const struct interned *label = text_of(writer->view, entry.node);
		if (entry.descends) {
			out_bytes(&writer->line, label->text, label->length);
			out_char(&writer->line, ';');
			ok = vec_push(&resume, next);
			parent = entry.node;
			next = writer->ends[parent - 1];
		} else {
			out_bytes(out, out_string(&writer->line), writer->line.length);
			out_bytes(out, label->text, label->length);
			end_line(writer->view, entry.node, out);
		}
	}
	free(resume.items);
	return ok && !writer->line.errnum;
}

static int compare_reversed(const void *left, const void *right, void *context)
{
	const struct view *view = context;
	const struct node *nodes = nodes_of(view);
	uint32_t a = ((const struct folded_entry *)left)->node,
		 b = ((const struct folded_entry *)right)->node;
	uint32_t a_leaf = a, b_leaf = b;

	for (; nodes[a].frame == nodes[b].frame && nodes[a].parent && nodes[b].parent;
	     b = nodes[b].parent)
		a = nodes[a].parent;
	return compare_pieces(view, piece_of(view, a, nodes[a].parent ? 0 : a_leaf),
	                      piece_of(view, b, nodes[b].parent ? 0 : b_leaf));
}

static bool write_leaf_first(struct folded_writer *writer, struct out *out)
{
	const struct view *view = writer->view;
	const struct node *nodes = nodes_of(view);
	size_t count = 0;

	writer->entries = calloc(view->profile->tree.nodes.count, sizeof(*writer->entries));
	if (!writer->entries)
		return false;
	for (uint32_t i = 1; i < view->profile->tree.nodes.count; i++)
		if (has_line(view, i))
			writer->entries[count++].node = i & INT32_MAX;
	qsort_r(writer->entries, count, sizeof(struct folded_entry), compare_reversed,
	        (void *)view);
	for (size_t i = 0; i < count && !out->errnum; i++) {
		for (uint32_t node = writer->entries[i].node; node; node = nodes[node].parent) {
			out_bytes(out, text_of(view, node)->text, text_of(view, node)->length);
			if (nodes[node].parent)
				out_char(out, ';');
		}
		end_line(view, writer->entries[i].node, out);
	}
	return true;
}

int folded_write(struct view *view, struct out *out, struct mlpd_error *error)
{
	struct folded_writer writer = {.view = view};

	if (view_escape(view, escape, error) < 0)
		return -1;

	bool ok = view->reverse ? write_leaf_first(&writer, out) : write_root_first(&writer, out);
	free(writer.entries);
	free(writer.ends);
	out_free(&writer.line);
	return ok ? 0 : error_memory(error);
}
