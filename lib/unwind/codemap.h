/* Which method's code holds an address. A search takes no lock, and is safe in a signal handler. */
#ifndef UNWIND_CODEMAP_H
#define UNWIND_CODEMAP_H

#include <stddef.h>
#include <stdint.h>

struct code_range {
	uintptr_t start, size;
	uint32_t id; /* 0: a chunk of the JIT's memory, outside its methods */
};

/* A range hides all older ones at its addresses. Without memory it is left out. */
void codemap_add(uintptr_t start, size_t size, uint32_t id);

/* Removes the chunk that starts there, and the methods in it. */
void codemap_remove_chunk(uintptr_t start);

/* All zero outside all ranges. */
struct code_range codemap_range(uintptr_t address);

#endif
