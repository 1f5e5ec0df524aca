/* Collects the counts that instrumented code keeps, into the statements of the catalog. */
#ifndef COVERAGE_HITS_H
#define COVERAGE_HITS_H

#include "coverage/catalog.h"

/* Follows one compilation of a method from now on. Call it on the thread that has compiled. */
void hits_follow(struct listed_method *listed, MonoJitInfo *code);

/* The next collection is the last for that domain's code. Wait for it before the domain goes. */
void hits_retire(MonoDomain *domain);

struct hits_news {
	bool any;
	bool first; /* a statement has run that never had */
};

/* For one thread only, which Mono need not know. This allocates nothing. */
struct hits_news hits_collect(void);

/* On that thread: frees what is no longer followed. */
void hits_tidy(void);

#endif
