/* Merges coverage events by method and statement, and lists the hits by file. */
#include "report/coverage_lines.h"

#include <stdlib.h>

#include "base/compiler.h"

/* Compilers give this line number to code that has no source line. */
#define HIDDEN_LINE 0xfeefee

/* The statements that one process's method has in one file. Most methods have one part. */
struct coverage_part {
	const char *file, *name;
	int64_t line;  /* the lowest line, or 0 */
	uint64_t hits; /* of the first statement that ran */
	bool is_home;  /* the method is listed under this file */
};

struct coverage_statement {
	const char *file;
	size_t part;
	int64_t line;
	uint64_t hits;
};

/* One coverage event of a method. If a method is written more than once, the hits add up. */
struct coverage_record {
	size_t part;
	uint64_t offset; /* of its latest statement */
};

enum key_kind {
	KEY_NAMESAKES, /* how many methods have that name in that file */
	KEY_METHOD,    /* whether the method has a home part */
	KEY_PART,      /* 1 + an index into parts; KEY_STATEMENT likewise into statements */
	KEY_STATEMENT
};

/* The key's value, which is 0 at first and lasts until the next call; NULL when memory runs out. */
static size_t *value_of(struct coverage_lines *lines, const uint64_t key[static 5])
{
	int64_t number = intern_number(&lines->keys, key, 5 * sizeof(*key));

	if (number < 0 || ((size_t)number >= lines->values.count && !vec_push(&lines->values, 0)))
		return NULL;
	return (size_t)number < lines->values.count ? &lines->values.items[number] : NULL;
}

#define VALUE_OF(lines, ...) value_of(lines, (const uint64_t[5]){__VA_ARGS__})

static const char *keep_name(struct coverage_lines *lines)
{
	const char *name = intern_text(&lines->text, out_string(&lines->name));

	lines->name.length = 0;
	return lines->name.errnum ? NULL : name;
}

/* Numbers repeats of a name from #2: conversions, say, can differ only in their result type. */
static bool add_part(struct coverage_lines *lines, struct coverage_part part, uintptr_t assembly,
                     uint64_t token)
{
	size_t *known = VALUE_OF(lines, KEY_METHOD, assembly, (uintptr_t)part.name, token);

	if (!known)
		return false;
	part.is_home = !*known && *part.file;
	*known |= part.is_home;

	size_t *namesakes = VALUE_OF(lines, KEY_NAMESAKES, assembly, (uintptr_t)part.name,
	                             (uintptr_t)part.file);
	if (namesakes && part.is_home && ++*namesakes > 1) {
		out_format(&lines->name, "%s #%zu", part.name, *namesakes);
		part.name = keep_name(lines);
	}
	return namesakes && part.name && vec_push(&lines->parts, part);
}

bool coverage_lines_method(struct coverage_lines *lines, const struct mlpd_coverage_method *event)
{
	out_format(&lines->name, "%s:%s (%s)", event->klass, event->name, event->signature);

	struct coverage_part part = {.file = intern_text(&lines->text, event->file),
	                             .name = keep_name(lines)};
	uintptr_t assembly = (uintptr_t)intern_text(&lines->text, event->assembly);
	size_t *known = VALUE_OF(lines, KEY_PART, assembly, (uintptr_t)part.name, event->token,
	                         (uintptr_t)part.file);
	if (!part.file || !part.name || !assembly || !known)
		return false;

	size_t place = *known ? *known - 1 : lines->parts.count;
	if (!*known) {
		*known = place + 1;
		if (!add_part(lines, part, assembly, event->token))
			return false;
	}
	return place < lines->parts.count &&
	       vec_push(&lines->records, ((struct coverage_record){place, 0})) &&
	       map_set(&lines->by_serial, event->serial, lines->records.count);
}

bool coverage_lines_statement(struct coverage_lines *lines,
                              const struct mlpd_coverage_statement *event)
{
	uint64_t number = map_get(&lines->by_serial, event->serial);

	if (!number)
		return true;

	struct coverage_record *record = &lines->records.items[number - 1];
	struct coverage_part *part = &lines->parts.items[record->part];
	record->offset += (uint64_t)event->offset_delta;
	if (!*part->file || event->line <= 0 || event->line == HIDDEN_LINE)
		return true;
	if (!part->line || event->line < part->line)
		part->line = event->line;

	struct coverage_statement statement = {part->file, record->part, event->line, 0};
	size_t *known =
		VALUE_OF(lines, KEY_STATEMENT, record->part, record->offset, (uint64_t)event->line);
	if (!known || (!*known && !vec_push(&lines->statements, statement)))
		return false;
	if (!*known)
		*known = lines->statements.count;
	/* Mono counts in 32 bits, and writes the count as signed. */
	lines->statements.items[*known - 1].hits +=
		event->hits < 0 ? (uint32_t)event->hits : (uint64_t)event->hits;
	return true;
}

void coverage_lines_end(struct coverage_lines *lines)
{
	intern_free(&lines->keys);
	map_free(&lines->by_serial);
	lines->values.count = lines->records.count = 0;
}

/* A method that begins with a loop can run without its first statement. */
static void count_entries(struct coverage_lines *lines)
{
	vec_each(statement, &lines->statements)
		if (!lines->parts.items[statement->part].hits)
			lines->parts.items[statement->part].hits = statement->hits;
}

static int compare_text(const char *a, const char *b)
{
	return a == b ? 0 : strcmp(a, b);
}

static int by_line(const void *left, const void *right)
{
	const struct coverage_statement *a = left, *b = right;

	if (a->file != b->file)
		return compare_text(a->file, b->file);
	return a->line != b->line ? COMPARE(a->line, b->line) : COMPARE(a->part, b->part);
}

static int by_name(const void *left, const void *right)
{
	const struct coverage_part *a = left, *b = right;

	if (a->file != b->file)
		return compare_text(a->file, b->file);
	return a->name != b->name ? compare_text(a->name, b->name) : COMPARE(a->line, b->line);
}

/* A line's hits are those of its busiest statement, summed over methods and processes. */
static const struct coverage_statement *describe_line(const struct coverage_statement *first,
                                                      const struct coverage_statement *end,
                                                      json_t *list)
{
	const struct coverage_statement *at = first;
	uint64_t hits = 0, most = 0;

	for (; at < end && at->file == first->file && at->line == first->line; at++) {
		if (at > first && at[-1].part != at->part) {
			hits += most;
			most = 0;
		}
		most = MAX(most, at->hits);
	}

	json_t *line = doc_object(list, NULL);
	doc_signed(line, "line", first->line);
	doc_number(line, "hits", hits + most);
	return at;
}

/* Lists the methods from `next` to the last of `file`, and returns the index after them. */
static size_t describe_methods(const struct coverage_lines *lines, const char *file, size_t next,
                               json_t *list)
{
	const char *name = NULL;
	json_t *entry = NULL;

	for (; next < lines->parts.count; next++) {
		const struct coverage_part *method = &lines->parts.items[next];

		if (compare_text(method->file, file) > 0)
			break;
		if (!method->line || !method->is_home)
			continue;
		if (method->name != name) {
			entry = doc_object(list, NULL);
			doc_text(entry, "name", name = method->name);
			doc_signed(entry, "line", method->line);
		}
		doc_number(entry, "hits", number_at(entry, "hits") + method->hits);
	}
	return next;
}

void coverage_lines_describe(struct coverage_lines *lines, json_t *list)
{
	size_t next_method = 0;

	if (!lines->statements.count)
		return;
	count_entries(lines);
	vec_sort(&lines->statements, by_line);
	vec_sort(&lines->parts, by_name);

	const struct coverage_statement *at = lines->statements.items;
	for (const struct coverage_statement *end = at + lines->statements.count; at < end;) {
		const char *name = at->file;
		json_t *file = doc_object(list, NULL);

		doc_text(file, "name", name);
		next_method = describe_methods(lines, name, next_method, doc_list(file, "methods"));
		for (json_t *own = doc_list(file, "lines"); at < end && at->file == name;)
			at = describe_line(at, end, own);
	}
}

void coverage_lines_free(struct coverage_lines *lines)
{
	coverage_lines_end(lines);
	intern_free(&lines->text);
	free(lines->parts.items);
	free(lines->statements.items);
	free(lines->values.items);
	free(lines->records.items);
	out_free(&lines->name);
}
