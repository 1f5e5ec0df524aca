/* One numbered copy of each distinct string, so that equal strings have equal addresses. */
#ifndef BASE_INTERN_H
#define BASE_INTERN_H

#include <stdint.h>

#include "base/arena.h"
#include "base/map.h"
#include "base/vec.h"

struct interned {
	const char *text; /* ends in a NUL, and is valid until intern_free */
	size_t length;
};

/* All zero is empty. */
struct intern {
	VEC(struct interned) strings; /* by number */
	struct map by_hash;
	struct arena arena;
};

/* Returns the string's number, counted from 0 in order of arrival, or -1 when memory runs out. */
int64_t intern_number(struct intern *intern, const void *bytes, size_t length);

/* Returns the copy, or NULL when memory runs out. */
const char *intern_text(struct intern *intern, const char *text);

void intern_free(struct intern *intern);

#endif
