/*
 * The methods and statements of the assemblies whose coverage is counted. An assembly is listed
 * whole when its first method is compiled, and stays when Mono unloads it. Reading takes no lock.
 */
#ifndef COVERAGE_CATALOG_H
#define COVERAGE_CATALOG_H

#include "agent/agent.h"

struct statement {
	uint32_t offset, line; /* the offset is in the method's IL */
	_Atomic uint32_t column;
	const char *file;      /* NULL without debugging symbols */
	uint64_t hits, stored; /* all that were seen, and those in the trace; the writer's own */
};

/* In the order of their offsets. */
struct statements {
	size_t count;
	struct statement all[];
};

struct listed_method {
	const char *name, *parameters; /* NULL if the method does not count */
	uint32_t token, class_row;
	/* Without debugging symbols it is NULL until the method is compiled. */
	struct statements *_Atomic statements;
	_Atomic bool instrumented, compiled;
	bool stored; /* the trace has it; the writer's own */
};

struct listed_assembly {
	const char *name, *guid, *file;
	const char **class_names;      /* by row */
	struct listed_method *methods; /* by row less 1, so those of a class are together */
	size_t method_count;
	struct listed_assembly *_Atomic next;
};

/* The first of them. */
extern struct listed_assembly *_Atomic catalog;

/* A method's IL. */
struct il {
	const uint8_t *start; /* NULL if it has none */
	uint32_t size;
};

struct il catalog_il(MonoImage *image, uint32_t token);

/* Lists the image unless it is known. This loads no class and no assembly. */
void catalog_add(MonoImage *image);
bool catalog_has(MonoImage *image);

/* NULL if the method is not listed, or does not count. */
struct listed_method *catalog_find(MonoImage *image, uint32_t token);

/* Adds what Mono tells only once it has compiled the method. */
void catalog_complete(struct listed_method *listed, MonoMethod *method);

/* The place of the statement at that offset, or the count if there is none. */
size_t catalog_statement_at(const struct statements *statements, uint32_t offset);

#endif
