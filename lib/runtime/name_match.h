/*
 * Matches a pattern that the user typed against the names of threads, methods or classes, by one
 * rule for all tools.
 */
#ifndef RUNTIME_NAME_MATCH_H
#define RUNTIME_NAME_MATCH_H

#include "base/out.h"
#include "base/vec.h"

/* A zeroed struct has no candidates. */
struct candidates {
	VEC(const char *) names;
	bool qualified; /* the names are of methods or classes, so shorter forms match too */
};

/*
 * Sets `matches[i]` for the names that match, by the first of these rules that matches any name:
 * the name equals the pattern; the name without namespace, class or signature equals the pattern;
 * any of these forms matches the pattern as a glob of * and ?; a C# form of the name equals the
 * pattern, or matches it as a glob. Returns the number of matches, or -1 when memory runs out.
 */
int64_t match_names(const struct candidates *candidates, const char *pattern, bool *matches);

#define MATCH_EDIT 4

/*
 * The cost of turning the pattern into the text, in any letter case: MATCH_EDIT for each character
 * that is changed or dropped, and 1 for each that the text adds.
 */
size_t match_distance(const char *pattern, const char *text);

/* Appends a message that no such `noun` matches, with the nearest names. */
void match_complain(const struct candidates *candidates, const char *noun, const char *pattern,
                    struct out *out);

#endif
