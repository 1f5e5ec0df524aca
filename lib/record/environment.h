/* Sets the variables that load the agent into the command's Mono, and explains a failure. */
#ifndef RECORD_ENVIRONMENT_H
#define RECORD_ENVIRONMENT_H

#include "record/plan.h"

/* Sets the variables that the command will inherit. A failure ends the program. */
void record_environment_prepare(struct cli *cli, struct record_plan *plan, int ring_id);

/* Prints why nothing was recorded, when the command has ended and no agent has claimed the ring. */
void record_environment_explain(struct cli *cli, const struct record_plan *plan);

/* Whether the command names a managed program, which needs mono before it. */
bool record_environment_is_assembly(const char *command);

#endif
