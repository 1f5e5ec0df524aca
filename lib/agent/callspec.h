/* Selects the methods whose calls are recorded, by the options calls=GLOB and callspec. */
#ifndef AGENT_CALLSPEC_H
#define AGENT_CALLSPEC_H

#include "agent/agent.h"

/* Warns of each part of the callspec that is not supported. */
void callspec_check(void);

bool callspec_wants(MonoMethod *method);

#endif
