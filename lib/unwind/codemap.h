/* Maps a code address to its method. A lookup takes no lock, and is safe in a signal handler. */
#ifndef UNWIND_CODEMAP_H
#define UNWIND_CODEMAP_H

#include <stddef.h>
#include <stdint.h>

struct code_range {
	uintptr_t start, size;
	uint32_t id; /* method id; 0 for the rest of a chunk of the JIT's memory */
};

/* A new range hides all older ranges at its addresses. It is left out if memory runs out. */
void codemap_add(uintptr_t start, size_t size, uint32_t id);

/* Removes the chunk that begins at `start`, and the chunk's methods. */
void codemap_remove_chunk(uintptr_t start);

/* Returns a zeroed range for an address outside all ranges. */
struct code_range codemap_range(uintptr_t address);

#endif
