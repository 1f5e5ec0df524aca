/*
 * Samples. sampler.c takes them in a signal handler, and ticker.c has the kernel send the signal.
 */
#ifndef AGENT_SAMPLER_H
#define AGENT_SAMPLER_H

#include "agent/thread.h"

void sampler_install(void);

/* Call once the runtime is up, and has its signal handlers. */
void sampler_start(void);

/* Call with each name that a thread gets. */
void sampler_see_name(const char *name);

/* Each for the calling thread. */
void sampler_arm(struct thread *thread);
void sampler_disarm(struct thread *thread);

/* Notes which real-time signals are taken before Mono takes its own, and then finds that one. */
void ticker_install(void);
void ticker_start(void);

/* Keeps a sample by that signal from ending a Mono that is walking a stack itself. */
void nesting_guard(int number);

/* Call at the start of each sample. True if nesting_guard has caused it, so that it is none. */
bool nesting_is_watching(void);

/* How many periods the tick that is being handled stands for. */
int ticker_periods(const struct ticker *ticker);

#endif
