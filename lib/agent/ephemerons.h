/*
 * Finds the entries of ConditionalWeakTables (ephemerons). Mono's heap walk reports their values as
 * roots and leaves out their keys, though a value lives only as long as its key. Use this only
 * while the world is stopped.
 */
#ifndef AGENT_EPHEMERONS_H
#define AGENT_EPHEMERONS_H

#include "agent/addresses.h"

/* Mono reports this number in place of a slot's address when the root is an ephemeron's value. */
#define EPHEMERON_ROOT 3

/* Walks the heap, and adds each entry's key and value to `values` or counts it as dropped. */
void ephemerons_find(struct addresses *values);

#endif
