/* Collects lines, checksums and the list of assemblies, in whatever order they come. */
#include "trace/source_lines.h"

#include <string.h>

#include "base/compiler.h"

static uint32_t line_number(uint64_t number)
{
	return (uint32_t)MIN(number, INT32_MAX);
}

static bool add_line(struct source_lines *lines, const struct annotation *annotation,
                     uint64_t time_ns)
{
	struct source_line line = {.path = intern_text(&lines->text, annotation->text),
	                           .number = line_number(annotation->line.number)};

	line.first = MIN(line.number, line_number(annotation->line.first));
	line.last = MAX(line.number, line_number(annotation->line.last));
	return line.path && (!line.first || !*line.path ||
	                     table_get(&lines->by_method, annotation->line.method,
	                               (struct recorded_line){line, time_ns}));
}

/* A program can load a second build of a file, so a checksum holds from its time on. */
static bool add_checksum(struct source_lines *lines, const char *text, uint64_t time_ns)
{
	size_t digits = strspn(text, "0123456789abcdef");

	if (text[digits] != ' ')
		return true;

	int64_t checksum = intern_number(&lines->text, text, digits);
	const char *path = intern_text(&lines->text, text + digits + 1);
	return checksum >= 0 && path &&
	       time_map_add(&lines->checksums, (uintptr_t)path, time_ns, (uint64_t)checksum);
}

static bool add_assembly(struct source_lines *lines, const struct annotation *annotation)
{
	const char *name = intern_text(&lines->text, annotation->text);
	struct assembly_symbols *assembly =
		name ? table_get(&lines->assemblies, (uintptr_t)name,
	                         (struct assembly_symbols){.name = name})
		     : NULL;

	if (assembly && annotation->value)
		assembly->has_lines = true;
	return assembly;
}

bool source_lines_add(struct source_lines *lines, const struct annotation *annotation,
                      uint64_t time_ns)
{
	if (annotation->kind == ANNOTATION_LINE)
		return add_line(lines, annotation, time_ns);
	return annotation->kind == ANNOTATION_SOURCE
	               ? add_checksum(lines, annotation->text, time_ns)
	               : add_assembly(lines, annotation);
}

struct source_line source_lines_find(struct source_lines *lines, uint64_t method)
{
	const struct recorded_line *recorded = table_find(&lines->by_method, method);

	if (!recorded)
		return (struct source_line){0};

	struct source_line line = recorded->line;
	const struct time_map_entry *checksum =
		time_map_at(&lines->checksums, (uintptr_t)line.path, recorded->time_ns);
	line.checksum = checksum ? lines->text.strings.items[checksum->value].text : "";
	return line;
}

void source_lines_free(struct source_lines *lines)
{
	intern_free(&lines->text);
	table_free(&lines->by_method);
	time_map_free(&lines->checksums);
	table_free(&lines->assemblies);
}
