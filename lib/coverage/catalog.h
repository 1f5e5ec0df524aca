/*
 * Lists the methods and statements of the assemblies whose coverage is counted. A whole assembly is
 * listed when its first method is compiled, and stays listed when Mono unloads it. Reading takes no
 * lock.
 */
#ifndef COVERAGE_CATALOG_H
#define COVERAGE_CATALOG_H

#include "agent/agent.h"

struct statement {
	uint32_t offset, line; /* the offset is in the method's IL */
	_Atomic uint32_t column;
	const char *file;      /* NULL without debugging symbols */
	uint64_t hits, stored; /* hits seen, and hits in the trace; writer thread only */
};

/* A method's statements, sorted by offset. */
struct statements {
	size_t count;
	struct statement all[];
};

struct listed_method {
	const char *name, *parameters; /* NULL if the method does not count */
	uint32_t token, class_row;
	/* Without debugging symbols, NULL until the method is compiled. */
	struct statements *_Atomic statements;
	_Atomic bool instrumented, compiled;
	bool stored; /* the method is in the trace; writer thread only */
};

struct listed_assembly {
	const char *name, *guid, *file;
	const char **class_names;      /* by row */
	struct listed_method *methods; /* by row - 1, so the methods of a class are adjacent */
	size_t method_count;
	struct listed_assembly *_Atomic next;
};

/* The head of the list of assemblies. */
extern struct listed_assembly *_Atomic catalog;

/* A method's IL. */
struct il {
	const uint8_t *start; /* NULL if the method has no IL */
	uint32_t size;
};

struct il catalog_il(MonoImage *image, uint32_t token);

/* Lists the image unless it is listed already. Loads no class and no assembly. */
void catalog_add(MonoImage *image);
bool catalog_has(MonoImage *image);

/* NULL if the method is not listed, or does not count. */
struct listed_method *catalog_find(MonoImage *image, uint32_t token);

/* Adds the details that Mono reports only once it has compiled the method. */
void catalog_complete(struct listed_method *listed, MonoMethod *method);

/* The index of the statement at `offset`, or the count if there is no such statement. */
size_t catalog_statement_at(const struct statements *statements, uint32_t offset);

#endif
