/* Tells "none happened" from "none was recorded", by the options in a trace's header. */
#ifndef REPORT_RECORDED_H
#define REPORT_RECORDED_H

#include "trace/process.h"

/* Adds the kinds of event that the profiler was sure to write. False when memory runs out. */
bool recorded_kinds(const struct process *process, uint64_t *kinds);

#endif
