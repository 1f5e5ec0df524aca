/* The source lines of one process, from the agent's annotations. */
#ifndef TRACE_SOURCE_LINES_H
#define TRACE_SOURCE_LINES_H

#include "base/intern.h"
#include "base/time_map.h"
#include "runtime/annotations.h"
#include "trace/frame.h"

/* All zero is empty. */
struct source_lines {
	struct intern text;
	TABLE(struct recorded_line {
		struct source_line line; /* without its checksum */
		uint64_t time_ns;
	})
	by_method;
	struct time_map checksums; /* from the address of a path to a number in `text` */
	TABLE(struct assembly_symbols {
		const char *name;
		bool has_lines;
	})
	assemblies; /* the program's own, by the address of the name */
};

/* For ANNOTATION_LINE, ANNOTATION_SOURCE and ANNOTATION_SYMBOLS. False when memory runs out. */
bool source_lines_add(struct source_lines *lines, const struct annotation *annotation,
                      uint64_t time_ns);

/* The line that a method id stands for. Its path is NULL if the id stands for a whole method. */
struct source_line source_lines_find(struct source_lines *lines, uint64_t method);

void source_lines_free(struct source_lines *lines);

#endif
