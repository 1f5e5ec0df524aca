#include "formats/folded.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"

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
 * Lines are sorted without ever being in memory together, since they are many times the size of
 * the tree. A node's own line goes on "LABEL 12" and those of its children "LABEL;", and a
 * sibling's lines can fall between the two. So each is an entry of its own among the siblings.
 */
struct entry {
	uint32_t node : 31;
	uint32_t descends : 1;
};

struct walk {
	const struct profile *profile;
	struct entry *entries; /* grouped by parent */
	uint32_t *ends;        /* of each node's group */
	struct out line;
};

static const struct interned *text_of(const struct profile *profile, uint32_t node)
{
	return labels_text(&profile->labels, profile->tree.nodes.items[node].frame);
}

/* A label with what follows it on its line: ";", or a space and a weight. */
struct piece {
	const struct interned *label;
	uint64_t weight; /* 0 if more frames follow */
};

static void spell_tail(const struct piece *piece, char tail[static 24])
{
	if (piece->weight)
		snprintf(tail, 24, " %llu", (unsigned long long)piece->weight);
	else
		memcpy(tail, ";", 2);
}

static int compare_pieces(struct piece a, struct piece b)
{
	size_t shared = a.label->length < b.label->length ? a.label->length : b.label->length;
	int order = a.label == b.label ? 0 : memcmp(a.label->text, b.label->text, shared);
	char a_tail[24], b_tail[24];

	if (order)
		return order;
	if (a.label == b.label && !(a.weight && b.weight))
		return COMPARE(!a.weight, !b.weight);
	spell_tail(&a, a_tail);
	spell_tail(&b, b_tail);
	for (size_t i = shared;; i++) {
		const char *x =
			i < a.label->length ? a.label->text + i : a_tail + (i - a.label->length);
		const char *y =
			i < b.label->length ? b.label->text + i : b_tail + (i - b.label->length);

		if (*x != *y || !*x)
			return memcmp(x, y, 1);
	}
}

static struct piece piece_of(const struct profile *profile, uint32_t node, uint64_t weight)
{
	return (struct piece){text_of(profile, node), weight};
}

static uint64_t weight_of(const struct profile *profile, uint32_t node)
{
	return profile_weight(profile, &profile->tree.nodes.items[node]);
}

static int compare_entries(const void *left, const void *right, void *profile)
{
	const struct entry *a = left, *b = right;

	return compare_pieces(
		piece_of(profile, a->node, a->descends ? 0 : weight_of(profile, a->node)),
		piece_of(profile, b->node, b->descends ? 0 : weight_of(profile, b->node)));
}

static bool group_entries(struct walk *walk)
{
	const struct profile *profile = walk->profile;
	const struct node *nodes = profile->tree.nodes.items;
	uint32_t count = (uint32_t)profile->tree.nodes.count, total = 0;
	uint32_t *ends = walk->ends = calloc(count, sizeof(*ends));
	uint32_t *sizes = calloc(count, sizeof(*sizes));

	for (uint32_t i = count - 1; ends && sizes && i; i--)
		sizes[nodes[i].parent] += (sizes[i] ? 1U : 0U) + (weight_of(profile, i) ? 1U : 0U);
	for (uint32_t i = 0; ends && sizes && i < count; i++) {
		ends[i] = total;
		total += sizes[i];
	}
	walk->entries = ends && sizes ? calloc(total + 1U, sizeof(*walk->entries)) : NULL;
	for (uint32_t i = 1; walk->entries && i < count; i++) {
		if (weight_of(profile, i))
			walk->entries[ends[nodes[i].parent]++] =
				(struct entry){i & INT32_MAX, false};
		if (sizes[i])
			walk->entries[ends[nodes[i].parent]++] =
				(struct entry){i & INT32_MAX, true};
	}
	for (uint32_t i = 0; walk->entries && i < count; i++)
		if (sizes[i] > 1)
			qsort_r(walk->entries + ends[i] - sizes[i], sizes[i], sizeof(struct entry),
			        compare_entries, (void *)profile);
	free(sizes);
	return walk->entries;
}

static void end_line(struct out *out, uint64_t weight)
{
	out_char(out, ' ');
	out_unsigned(out, weight);
	out_char(out, '\n');
}

static bool write_root_first(struct walk *walk, struct out *out)
{
	VEC(uint32_t) resume = {0}; /* the entry to go on with in each group above */
	uint32_t parent = CALLTREE_ROOT, next = 0;
	bool ok = group_entries(walk);

	while (ok && !out->errnum && !walk->line.errnum) {
		if (next == walk->ends[parent]) {
			if (!resume.count)
				break;
			walk->line.length -= text_of(walk->profile, parent)->length + 1;
			parent = walk->profile->tree.nodes.items[parent].parent;
			next = resume.items[--resume.count];
			continue;
		}

		struct entry entry = walk->entries[next++];
		const struct interned *label = text_of(walk->profile, entry.node);
		if (entry.descends) {
			out_bytes(&walk->line, label->text, label->length);
			out_char(&walk->line, ';');
			ok = vec_push(&resume, next);
			parent = entry.node;
			next = walk->ends[parent - 1];
		} else {
			out_bytes(out, out_string(&walk->line), walk->line.length);
			out_bytes(out, label->text, label->length);
			end_line(out, weight_of(walk->profile, entry.node));
		}
	}
	free(resume.items);
	return ok && !walk->line.errnum;
}

static int compare_reversed(const void *left, const void *right, void *context)
{
	const struct profile *profile = context;
	const struct node *nodes = profile->tree.nodes.items;
	uint32_t a = ((const struct entry *)left)->node, b = ((const struct entry *)right)->node;
	uint64_t a_weight = weight_of(profile, a), b_weight = weight_of(profile, b);

	for (; nodes[a].frame == nodes[b].frame && nodes[a].parent && nodes[b].parent;
	     b = nodes[b].parent)
		a = nodes[a].parent;
	return compare_pieces(piece_of(profile, a, nodes[a].parent ? 0 : a_weight),
	                      piece_of(profile, b, nodes[b].parent ? 0 : b_weight));
}

static bool write_leaf_first(struct walk *walk, struct out *out)
{
	const struct profile *profile = walk->profile;
	const struct node *nodes = profile->tree.nodes.items;
	size_t count = 0;

	walk->entries = calloc(profile->tree.nodes.count, sizeof(*walk->entries));
	if (!walk->entries)
		return false;
	for (uint32_t i = 1; i < profile->tree.nodes.count; i++)
		if (weight_of(profile, i))
			walk->entries[count++].node = i & INT32_MAX;
	qsort_r(walk->entries, count, sizeof(struct entry), compare_reversed, (void *)profile);
	for (size_t i = 0; i < count && !out->errnum; i++) {
		for (uint32_t node = walk->entries[i].node; node; node = nodes[node].parent) {
			out_bytes(out, text_of(profile, node)->text,
			          text_of(profile, node)->length);
			if (nodes[node].parent)
				out_char(out, ';');
		}
		end_line(out, weight_of(profile, walk->entries[i].node));
	}
	return true;
}

int folded_write(const struct profile *profile, bool reverse, struct out *out,
                 struct mlpd_error *error)
{
	struct walk walk = {.profile = profile};
	bool ok = reverse ? write_leaf_first(&walk, out) : write_root_first(&walk, out);

	free(walk.entries);
	free(walk.ends);
	out_free(&walk.line);
	return ok ? 0 : error_memory(error);
}
