/* Prints mlpd-record's closing summary: what the trace holds, and what to run next. */
#ifndef RECORD_SUMMARY_H
#define RECORD_SUMMARY_H

#include "record/store.h"
#include "ring/drain.h"

/* `ever_on` is false if the recording was paused from start to end. */
void record_summary(const struct record_store *store, const struct drain *drain, bool ever_on);

#endif
