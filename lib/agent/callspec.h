/* Which methods' calls are recorded: the options calls=GLOB and callspec. */
#ifndef AGENT_CALLSPEC_H
#define AGENT_CALLSPEC_H

#include "agent/agent.h"

/* Tells of the parts of callspec that are not supported. */
void callspec_check(void);

bool callspec_wants(MonoMethod *method);

#endif
