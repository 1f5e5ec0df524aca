/*
 * Stands between the code under test and the C library, by the linker's --wrap: keeps track of
 * what is allocated, and makes one call fail. zlib and jansson are linked in, so their calls count.
 */
#ifndef RIG_SYSTEM_H
#define RIG_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>

enum call {
	CALL_NONE,
	CALL_ALLOCATE,
	CALL_WRITE,
	CALL_READ
};

struct fault {
	enum call call;
	size_t after; /* that many such calls succeed first */
	bool lasting; /* the later ones fail too */
	bool struck;
};

/* Until system_end, no thread can be started. `fault` may be NULL. */
void system_begin(struct fault *fault);

/* Frees the blocks that were allocated since and are still there, and returns their number. */
size_t system_end(void);

#endif
