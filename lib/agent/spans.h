/* Records the spans that a program marks through Mlpd.cs or mlpd_span.h. */
#ifndef AGENT_SPANS_H
#define AGENT_SPANS_H

#include "mlpd.h"

/* Call with each root range as Mono adds it. Connects the class Mlpd.Span to the agent. */
void spans_add_range(const struct mlpd_root_range *range);

/* Call as a thread ends, since a later thread may get its id. */
void spans_end_thread(void);

#endif
