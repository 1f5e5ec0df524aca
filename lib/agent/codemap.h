/*
 * Which method's code holds an address. It takes no lock, and a search is safe in a signal
 * handler.
 */
#ifndef AGENT_CODEMAP_H
#define AGENT_CODEMAP_H

#include <stddef.h>
#include <stdint.h>

struct code_range {
	uintptr_t start, size;
	uint32_t id; /* 0: memory of the JIT that is no method's */
	const struct code_range *older;
};

/* A range hides all older ones at its addresses. Without memory it is left out. */
void codemap_add(uintptr_t start, size_t size, uint32_t id);

/* NULL outside all ranges. */
const struct code_range *codemap_find(uintptr_t address);

#endif
