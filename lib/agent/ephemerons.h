/*
 * The entries of ConditionalWeakTables. Mono's walk of the heap gives their values as roots and
 * leaves out their keys, though a value lives only as long as its key. Call these while the world
 * is stopped.
 */
#ifndef AGENT_EPHEMERONS_H
#define AGENT_EPHEMERONS_H

#include "agent/addresses.h"

/* In place of a slot's address, Mono gives this for such a root. */
#define EPHEMERON_ROOT 3

/* Adds each key with its value. This walks the heap. False when memory runs out. */
bool ephemerons_find(struct addresses *values);

#endif
