/* Records garbage collections and heap snapshots. */
#ifndef AGENT_GC_EVENTS_H
#define AGENT_GC_EVENTS_H

void gc_events_install(void);

/* Asks the finalizer thread for a collection with a snapshot. Any thread may call this. */
void gc_events_request_snapshot(void);

/* Call on the finalizer thread. Runs a collection if a snapshot has been requested. */
void gc_events_serve_request(void);

/* Runs a collection with a snapshot now. Call on a thread that Mono knows. */
void gc_events_snapshot_now(void);

#endif
