/* Splits the difference between two profiles among the methods that explain it. */
#ifndef PROFILE_EXPLAIN_H
#define PROFILE_EXPLAIN_H

#include "profile/profile.h"

/* The weight of some stacks in the base and now, and the variance of the difference. */
struct shift {
	double before, after, variance;
};

struct cause {
	uint32_t label;  /* of the method, among the labels of the newer profile */
	uint32_t detail; /* a library method or a class that has most of the change; or NO_LABEL */
	struct shift shift; /* no stack counts for two causes */
	bool is_noise;      /* sampling alone could have made the change */
};

struct explanation {
	struct shift total;
	double scale;             /* by which the weights of the base were multiplied */
	VEC(struct cause) causes; /* the largest change first, and noise last */
};

/*
 * The profiles have the same options and weight, and `profile` gains the stacks of `base`, without
 * their weights. False when memory runs out. The caller frees the causes.
 */
bool explain_change(struct profile *profile, const struct profile *base, bool normalize,
                    struct explanation *explanation);

#endif
