/*
 * Follows the objects that sampling has picked through collections, so that the moves of all others
 * can be left out. All but the first call are for the collector, while the world is stopped.
 */
#ifndef AGENT_SURVIVORS_H
#define AGENT_SURVIVORS_H

#include <stdbool.h>
#include <stdint.h>

/* On the thread that has allocated it. This takes no lock. */
void survivors_pick(uintptr_t object);

/* Takes every move, and tells whether a reader needs it to follow the picked objects. */
bool survivors_move(uintptr_t from, uintptr_t to);

/* After the last move of a pause in which the nursery was collected. */
void survivors_settle(void);

#endif
