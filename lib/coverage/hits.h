/* Collects the counts that instrumented code keeps, into the statements of the catalog. */
#ifndef COVERAGE_HITS_H
#define COVERAGE_HITS_H

#include "coverage/catalog.h"

/* Starts to track one compilation of a method. Call on the thread that compiled the method. */
void hits_track(struct listed_method *listed, MonoJitInfo *code);

/*
 * Makes the next hits_collect the last for the domain's code. Wait for that call before the domain
 * is unloaded.
 */
void hits_retire(MonoDomain *domain);

struct hits_changes {
	bool any;
	bool first; /* a statement has run for the first time */
};

/* Only one thread may call this, and Mono need not know that thread. Allocates nothing. */
struct hits_changes hits_collect(void);

/* Frees the compilations that are no longer tracked. Call on the thread of hits_collect. */
void hits_free_retired(void);

#endif
