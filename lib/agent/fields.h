/*
 * Names the fields that hold a snapshot's references, and the methods that its delegates call. The
 * world is stopped meanwhile, so these functions take no lock and do not call malloc.
 */
#ifndef AGENT_FIELDS_H
#define AGENT_FIELDS_H

#include "agent/thread.h"

void fields_begin_snapshot(void);

/* Call before each part of an object is written. Only the first part has a size. */
void fields_name(struct agent_thread *thread, MonoObject *object, MonoClass *klass, bool is_first,
                 const uintptr_t *offsets, size_t count);

void fields_end_snapshot(void);

#endif
