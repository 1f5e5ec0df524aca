/* Names the static and thread-static fields that can be the roots of a snapshot. */
#ifndef AGENT_STATICS_H
#define AGENT_STATICS_H

#include "agent/agent.h"

/* Call once the range's own event is written. */
void statics_add_range(const struct mlpd_root_range *range);
void statics_remove_range(uintptr_t start);

/* Names the thread-static fields of a class whose vtable this thread has just created. */
void statics_name_thread_statics(MonoVTable *vtable);

/*
 * Mono registers only the first chunk of a thread's static data as a range. The other chunks are
 * ranges from the start of a snapshot to its end. Call under the collector's lock.
 */
void statics_begin_snapshot(void);
void statics_end_snapshot(void);

#endif
