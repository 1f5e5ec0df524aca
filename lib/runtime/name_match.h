/* The one rule by which what a user types matches the names of threads, methods and classes. */
#ifndef RUNTIME_NAME_MATCH_H
#define RUNTIME_NAME_MATCH_H

#include "base/out.h"
#include "base/vec.h"

/* All zero is empty. */
struct candidates {
	VEC(const char *) names;
	bool qualified; /* they are methods or classes, so they also go by shorter forms */
};

/*
 * Sets `matches[i]` for the names that equal the pattern; if there are none, for those that equal
 * it without namespace, class or signature; if none again, for those that it matches in any of
 * these forms as a glob of * and ?. Returns how many, or -1 when memory runs out.
 */
int64_t match_names(const struct candidates *candidates, const char *pattern, bool *matches);

#define MATCH_EDIT 4

/*
 * The cost of turning the pattern into the text, in any letter case: MATCH_EDIT for each character
 * that is changed or dropped, and 1 for each that the text adds.
 */
size_t match_distance(const char *pattern, const char *text);

/* Appends that no such `noun` matches, and the nearest names. */
void match_complain(const struct candidates *candidates, const char *noun, const char *pattern,
                    struct out *out);

#endif
