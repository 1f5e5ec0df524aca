/* mlpd-heap(1) has the schema. */
#include "formats/heap.h"

#define SCHEMA_VERSION 1

/* `lead` is what comes before the key: a brace or a comma. */
static void put_key(struct out *out, const char *lead, const char *key)
{
	out_text(out, lead);
	out_quoted(out, key);
	out_char(out, ':');
}

static void put_number(struct out *out, const char *lead, const char *key, uint64_t value)
{
	put_key(out, lead, key);
	out_unsigned(out, value);
}

static void put_name(const struct findings *f, struct out *out, const char *lead, const char *key,
                     uint64_t label)
{
	put_key(out, lead, key);
	out_quoted(out, labels_text(f->labels, label)->text);
}

static void begin_item(struct out *out, size_t index)
{
	out_text(out, index ? ",\n" : "\n");
}

/* Leaves the object open. */
static void put_shot(struct out *out, const struct study *study, const struct shot *shot)
{
	put_number(out, "{", "number", study_number(study, shot));
	put_key(out, ",", "time_ns");
	out_signed(out, study_time_ns(study, shot));
	put_key(out, ",", "whole");
	out_text(out, shot->whole ? "true" : "false");
	put_number(out, ",", "count", shot->objects);
	put_number(out, ",", "bytes", shot->bytes);
	put_number(out, ",", "classes", census_of(&study->census, shot)->rows.count);
	put_number(out, ",", "references", shot->references);
	put_number(out, ",", "roots", shot->roots);
}

static void put_subject(struct out *out, const char *key, const struct subject *subject)
{
	put_key(out, ",\n", key);
	put_shot(out, subject->study, subject->shot);
	put_number(out, ",", "unrooted_count", subject->heap.unrooted_objects);
	put_number(out, ",", "unrooted_bytes", subject->heap.unrooted_bytes);
	out_char(out, '}');
}

static void put_holding(struct out *out, const char *lead, const struct holding *holding)
{
	put_number(out, lead, "count", holding->count);
	put_number(out, ",", "bytes", holding->bytes);
	put_number(out, ",", "retained_bytes", holding->retained);
	put_number(out, ",", "unrooted_count", holding->unrooted);
}

static void put_classes(const struct findings *f, struct out *out)
{
	if (f->base.shot)
		put_subject(out, "base", &f->base);
	put_key(out, ",\n", "classes");
	out_char(out, '[');
	for (size_t i = 0; i < findings_shown(f, f->classes.rows.count); i++) {
		const struct class_row *row = &f->classes.rows.items[i];

		begin_item(out, i);
		put_name(f, out, "{", "class", row->label);
		put_holding(out, ",", &row->now);
		if (f->base.shot) {
			put_key(out, ",", "base");
			put_holding(out, "{", &row->base);
			out_char(out, '}');
		}
		out_char(out, '}');
	}
	out_char(out, ']');
}

static void put_path(const struct findings *f, struct out *out, const struct chains *chains,
                     uint32_t end)
{
	const struct node *nodes = chains->tree.nodes.items;
	uint32_t steps[CHAINS_MAX_DEPTH];
	size_t count = chains_list(chains, end, steps);

	put_number(out, "{", "count", nodes[end].count);
	put_number(out, ",", "bytes", nodes[end].amount);
	put_name(f, out, ",", "root", nodes[steps[0]].frame);
	put_key(out, ",", "steps");
	out_char(out, '[');
	for (size_t i = 1; i < count; i++) {
		put_name(f, out, i > 1 ? ",{" : "{", "class", nodes[steps[i]].frame);
		put_number(out, ",", "count", nodes[steps[i]].count);
		put_number(out, ",", "repeats", chains->all.items[steps[i]].loop);
		out_char(out, '}');
	}
	out_text(out, "]}");
}

static void put_paths(const struct findings *f, struct out *out)
{
	put_key(out, ",\n", "paths");
	out_char(out, '[');
	for (size_t i = 0; i < findings_shown(f, f->paths.ends.count); i++) {
		begin_item(out, i);
		put_path(f, out, &f->paths.chains, f->paths.ends.items[i]);
	}
	out_char(out, ']');
}

static void put_series(const struct findings *f, struct out *out, uint32_t label, bool of_bytes)
{
	put_key(out, ",", of_bytes ? "bytes" : "counts");
	for (size_t i = 0; i < f->leaks.shots.count; i++) {
		const struct census_row *row = census_find(
			census_of(&f->now.study->census, f->leaks.shots.items[i]), label);

		out_char(out, i ? ',' : '[');
		out_unsigned(out, !row ? 0 : of_bytes ? row->bytes : row->count);
	}
	out_char(out, ']');
}

static void put_leaks(const struct findings *f, struct out *out)
{
	put_key(out, ",\n", "compared");
	for (size_t i = 0; i < f->leaks.shots.count; i++) {
		out_char(out, i ? ',' : '[');
		out_unsigned(out, study_number(f->now.study, f->leaks.shots.items[i]));
	}
	put_key(out, "],\n", "leaks");
	out_char(out, '[');
	for (size_t i = 0; i < findings_shown(f, f->leaks.all.count); i++) {
		const struct leak *leak = &f->leaks.all.items[i];

		begin_item(out, i);
		put_name(f, out, "{", "class", leak->label);
		put_series(f, out, leak->label, false);
		put_series(f, out, leak->label, true);
		put_number(out, ",", "grew", leak->grew);
		put_number(out, ",", "shrank", leak->shrank);
		put_key(out, ",", "path");
		put_path(f, out, &f->leaks.paths.chains, leak->way);
		out_char(out, '}');
	}
	out_char(out, ']');
}

static void put_list(const struct study *study, struct out *out)
{
	put_key(out, ",\n", "snapshots");
	out_char(out, '[');
	vec_each(shot, &study->census.shots.all) {
		begin_item(out, study_number(study, shot));
		put_shot(out, study, shot);
		out_char(out, '}');
	}
	out_char(out, ']');
}

int findings_write_json(const struct findings *findings, struct out *out, struct mlpd_error *error)
{
	(void)error;
	put_number(out, "{", "schema", SCHEMA_VERSION);
	if (findings->question == QUESTION_LIST)
		put_list(findings->now.study, out);
	else
		put_subject(out, "snapshot", &findings->now);
	if (findings->question == QUESTION_CLASSES)
		put_classes(findings, out);
	else if (findings->question == QUESTION_LEAKS)
		put_leaks(findings, out);
	else if (findings->question == QUESTION_PATHS)
		put_paths(findings, out);
	out_text(out, "}\n");
	return 0;
}
