/* Tables for people. A name is always the last thing on its line, since it can be of any length. */
#include "formats/heap.h"

#include "base/error.h"
#include "base/units.h"

#define BYTES_WIDTH 15
#define COUNT_WIDTH 12
#define SHARE_WIDTH 8

struct page {
	const struct findings *findings;
	struct out *out;
	struct out cell; /* a figure, until its width is known */
};

static void put_right(struct page *p, const char *text, size_t width)
{
	size_t length = strlen(text);

	do
		out_char(p->out, ' ');
	while (++length < width);
	out_text(p->out, text);
}

static void end_cell(struct page *p, size_t width)
{
	put_right(p, out_string(&p->cell), width);
	p->cell.length = 0;
}

static void put_figure(struct page *p, uint64_t value, size_t width)
{
	out_grouped(&p->cell, value);
	end_cell(p, width);
}

static void spell_change(struct out *out, uint64_t before, uint64_t after)
{
	out_text(out, after > before ? "+" : after < before ? "-" : "");
	out_grouped(out, after > before ? after - before : before - after);
}

static void put_change(struct page *p, uint64_t before, uint64_t after, size_t width)
{
	spell_change(&p->cell, before, after);
	end_cell(p, width);
}

static void spell_share(struct out *out, uint64_t part, uint64_t whole)
{
	out_format(out, "%.1f%%", percent(part, whole));
}

static void spell_time(struct out *out, const struct study *study, const struct shot *shot)
{
	out_format(out, "%.3f s", (double)study_time_ns(study, shot) / 1e9);
}

/* "1 object", "1,200 objects". */
static void put_amount(struct page *p, uint64_t value, const char *one, const char *many)
{
	out_grouped(p->out, value);
	out_char(p->out, ' ');
	out_text(p->out, value == 1 ? one : many);
}

static void put_objects(struct page *p, uint64_t count, uint64_t bytes)
{
	put_amount(p, count, "object, ", "objects, ");
	put_amount(p, bytes, "byte", "bytes");
}

static void put_name(struct page *p, const char *lead, uint64_t label)
{
	out_text(p->out, lead);
	out_printable(p->out, labels_text(p->findings->labels, label)->text);
}

static void put_rest(struct page *p, size_t count, const char *one, const char *many)
{
	if (count <= p->findings->top)
		return;
	out_text(p->out, "\nAnd ");
	put_amount(p, count - p->findings->top, one, many);
	out_text(p->out, "; -n 0 shows all.\n");
}

static void put_shot(struct page *p, const char *lead, const struct study *study,
                     const struct shot *shot)
{
	out_text(p->out, lead);
	out_unsigned(p->out, study_number(study, shot));
	out_text(p->out, " at ");
	spell_time(p->out, study, shot);
	out_text(p->out, ": ");
	put_objects(p, shot->objects, shot->bytes);
	out_text(p->out, shot->whole ? "\n" : " (incomplete)\n");
}

static void put_heading(struct page *p)
{
	const struct subject *now = &p->findings->now;

	put_shot(p, "Snapshot ", now->study, now->shot);
	if (!dialect_has(&now->study->census.shots.dialect, HAS_ROOTS)) {
		out_text(p->out, "This data version has no roots: "
		                 "what nothing else refers to stands in for them.\n");
	} else if (now->heap.unrooted_objects) {
		out_text(p->out, "No recorded root reaches ");
		put_objects(p, now->heap.unrooted_objects, now->heap.unrooted_bytes);
		out_text(p->out, ".\n");
	}
}

static void put_list(struct page *p)
{
	const struct study *study = p->findings->now.study;

	out_text(p->out, "Snapshot        Time     Objects          Bytes         Change"
	                 "     Classes       Roots\n");
	vec_each(shot, &study->census.shots.all) {
		size_t number = study_number(study, shot);

		out_unsigned(&p->cell, number);
		end_cell(p, SHARE_WIDTH);
		spell_time(&p->cell, study, shot);
		end_cell(p, COUNT_WIDTH);
		put_figure(p, shot->objects, COUNT_WIDTH);
		put_figure(p, shot->bytes, BYTES_WIDTH);
		if (number && shot->whole && shot[-1].whole)
			put_change(p, shot[-1].bytes, shot->bytes, BYTES_WIDTH);
		else
			put_right(p, "-", BYTES_WIDTH);
		put_figure(p, census_of(&study->census, shot)->rows.count, COUNT_WIDTH);
		put_figure(p, shot->roots, COUNT_WIDTH);
		out_text(p->out, shot->whole ? "\n" : "  incomplete\n");
	}
}

static void put_classes(struct page *p)
{
	const struct findings *f = p->findings;
	bool unrooted = f->now.heap.unrooted_objects && f->now.shot->roots;

	out_text(p->out, "\n       Retained   Share      Own bytes     Objects");
	out_text(p->out, unrooted ? "    Unrooted  Class\n" : "  Class\n");
	for (size_t i = 0; i < findings_shown(f, f->classes.rows.count); i++) {
		const struct class_row *row = &f->classes.rows.items[i];

		put_figure(p, row->now.retained, BYTES_WIDTH);
		spell_share(&p->cell, row->now.retained, f->now.shot->bytes);
		end_cell(p, SHARE_WIDTH);
		put_figure(p, row->now.bytes, BYTES_WIDTH);
		put_figure(p, row->now.count, COUNT_WIDTH);
		if (unrooted)
			put_figure(p, row->now.unrooted, COUNT_WIDTH);
		put_name(p, "  ", row->label);
		out_char(p->out, '\n');
	}
	put_rest(p, f->classes.rows.count, "more class", "more classes");
}

static void put_changes(struct page *p)
{
	const struct findings *f = p->findings;

	put_shot(p,
	         f->base.study == f->now.study ? "Against snapshot "
	                                       : "Against the base's snapshot ",
	         f->base.study, f->base.shot);
	if (!f->classes.rows.count) {
		out_text(p->out, "\nNo class has changed.\n");
		return;
	}
	out_text(p->out, "\n      Own bytes     Objects       Retained Objects now  Class\n");
	for (size_t i = 0; i < findings_shown(f, f->classes.rows.count); i++) {
		const struct class_row *row = &f->classes.rows.items[i];

		put_change(p, row->base.bytes, row->now.bytes, BYTES_WIDTH);
		put_change(p, row->base.count, row->now.count, COUNT_WIDTH);
		put_change(p, row->base.retained, row->now.retained, BYTES_WIDTH);
		put_figure(p, row->now.count, COUNT_WIDTH);
		put_name(p, "  ", row->label);
		out_char(p->out, '\n');
	}
	put_rest(p, f->classes.rows.count, "more class", "more classes");
}

/* Each step has the number of its objects, and a mark if the way goes round through it. */
static void put_way(struct page *p, const struct chains *chains, uint32_t end)
{
	const struct node *nodes = chains->tree.nodes.items;
	uint32_t steps[CHAINS_MAX_DEPTH];
	size_t count = chains_list(chains, end, steps);
	bool linked[CHAINS_MAX_DEPTH] = {0};

	for (size_t i = 0; i < count; i++)
		for (size_t back = 0; back < chains->all.items[steps[i]].loop; back++)
			linked[i - back] = true;
	for (size_t i = 0; i < count; i++) {
		if (nodes[steps[i]].count)
			out_grouped(&p->cell, nodes[steps[i]].count);
		out_text(&p->cell, linked[i] ? " linked" : "");
		end_cell(p, BYTES_WIDTH + 3);
		put_name(p, i ? "  -> " : "  ", nodes[steps[i]].frame);
		out_char(p->out, '\n');
	}
}

static void put_paths(struct page *p)
{
	const struct paths *paths = &p->findings->paths;

	put_amount(p, paths->ends.count, "path leads to ", "paths lead to ");
	put_objects(p, paths->count, paths->bytes);
	out_text(p->out, ".\n");
	for (size_t i = 0; i < findings_shown(p->findings, paths->ends.count); i++) {
		const struct node *end = &paths->chains.tree.nodes.items[paths->ends.items[i]];

		out_char(p->out, '\n');
		put_objects(p, end->count, end->amount);
		out_text(p->out, " (");
		spell_share(p->out, end->amount, paths->bytes);
		out_text(p->out, "):\n");
		put_way(p, &paths->chains, paths->ends.items[i]);
	}
	put_rest(p, paths->ends.count, "more path", "more paths");
}

static void put_leak(struct page *p, const struct leaks *leaks, const struct leak *leak)
{
	put_name(p, "\n", leak->label);
	out_text(p->out, "\n  ");
	spell_change(p->out, leak->first.bytes, leak->last.bytes);
	out_text(p->out, " bytes; from ");
	out_grouped(p->out, leak->first.count);
	out_text(p->out, " to ");
	put_amount(p, leak->last.count, "object; grew in ", "objects; grew in ");
	out_grouped(p->out, leak->grew);
	out_text(p->out, " of ");
	put_amount(p, leaks->shots.count - 1, "step", "steps");
	out_text(p->out, ". ");
	spell_share(p->out, leaks->paths.chains.tree.nodes.items[leak->way].amount,
	            leak->last.bytes);
	out_text(p->out, " is held by:\n");
	put_way(p, &leaks->paths.chains, leak->way);
}

static void put_leaks(struct page *p)
{
	const struct leaks *leaks = &p->findings->leaks;

	put_shot(p, "Since snapshot ", p->findings->now.study, leaks->shots.items[0]);
	if (leaks->all.count)
		put_amount(p, leaks->all.count, "class keeps growing.\n",
		           "classes keep growing.\n");
	else
		out_text(p->out, "No class keeps growing.\n");
	for (size_t i = 0; i < findings_shown(p->findings, leaks->all.count); i++)
		put_leak(p, leaks, &leaks->all.items[i]);
	put_rest(p, leaks->all.count, "more class", "more classes");
}

int findings_write_text(const struct findings *findings, struct out *out, struct mlpd_error *error)
{
	struct page page = {findings, .out = out};

	if (findings->question == QUESTION_LIST)
		put_list(&page);
	else
		put_heading(&page);
	if (findings->question == QUESTION_LEAKS)
		put_leaks(&page);
	else if (findings->question == QUESTION_PATHS)
		put_paths(&page);
	else if (findings->question == QUESTION_CLASSES && findings->base.shot)
		put_changes(&page);
	else if (findings->question == QUESTION_CLASSES)
		put_classes(&page);

	int result = page.cell.errnum ? error_memory(error) : 0;
	out_free(&page.cell);
	return result;
}
