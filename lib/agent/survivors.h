/*
 * Tracks sampled objects through collections, so that the moves of all other objects can be left
 * out. Except for survivors_add, the collector calls these functions while the world is stopped.
 */
#ifndef AGENT_SURVIVORS_H
#define AGENT_SURVIVORS_H

#include <stdbool.h>
#include <stdint.h>

/* Call on the thread that allocated the object. Takes no lock. */
void survivors_add(uintptr_t object);

/* Call for every move. Returns whether a reader needs the move to follow the sampled objects. */
bool survivors_on_move(uintptr_t from, uintptr_t to);

/* Call after the last move of a pause in which the nursery was collected. */
void survivors_end_pause(void);

#endif
