/* The self and total weight of each source line of some methods. */
#ifndef PROFILE_LINE_WEIGHTS_H
#define PROFILE_LINE_WEIGHTS_H

#include "profile/profile.h"

struct line_weight {
	uint32_t number; /* 0 for the weight of frames that have no line */
	uint64_t self, total;
	size_t last_stack; /* the latest node that `total` has counted */
};

struct line_span {
	uint32_t first, last;
};

/* A method as the programmer wrote it: with its lambdas, local functions and state machine. */
struct listing {
	const char *method;          /* Mono's name of its first part */
	const char *path, *checksum; /* NULL if its source is unknown */
	struct line_weight all;
	VEC(struct line_span) spans;   /* of its parts and overloads, in order; they may overlap */
	VEC(struct line_weight) lines; /* those that are on some stack, in order */
};

struct listings {
	VEC(struct listing) all; /* the heaviest first */
};

/*
 * Lists the methods that match the pattern, from a profile with lines and with Mono's own names.
 * The listings point into the profile. If there are none, appends the reason to `complaint`. False
 * when memory runs out.
 */
bool line_weights_find(const struct profile *profile, const char *pattern,
                       struct listings *listings, struct out *complaint);

void listings_free(struct listings *listings);

#endif
