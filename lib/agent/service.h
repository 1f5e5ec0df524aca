/* The service thread, which applies commands, reads counters and names native functions. */
#ifndef AGENT_SERVICE_H
#define AGENT_SERVICE_H

void service_start(void);

/* Returns once the service thread has done its last work and will not call Mono again. */
void service_stop(void);

#endif
