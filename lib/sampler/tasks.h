/* Asks the kernel about the threads of this process, without disturbing them. */
#ifndef SAMPLER_TASKS_H
#define SAMPLER_TASKS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

#define TASK_NAME_BYTES 16

/* A thread's CPU clocks, by the kernel's own numbers. */
enum task_clock {
	TASK_CLOCK_TICKS, /* advances by a whole tick whenever a tick finds the thread running */
	TASK_CLOCK_USER_TICKS, /* likewise, but only for ticks outside the kernel */
	TASK_CLOCK_EXACT
};

clockid_t task_clock_id(pid_t tid, enum task_clock clock);

/* False once the thread has exited. Safe in a signal handler. */
bool task_read_clock(pid_t tid, enum task_clock clock, uint64_t *time_ns);

/* The thread's pthread_t, which is its id in traces, or 0 while the thread is still starting. */
uint64_t task_thread_id(pid_t tid);

/* The functions from here on open files in /proc. */

void tasks_each(void (*visit)(pid_t tid));
bool task_name(pid_t tid, char name[TASK_NAME_BYTES + 1]);

/* Works only for signal numbers under 32. */
bool task_blocks_signal(pid_t tid, int number);

enum task_state {
	TASK_UNKNOWN,
	TASK_RUNNABLE, /* running, or waiting for a core */
	TASK_BLOCKED
};

/* Sets *pc and *sp for a blocked thread. */
enum task_state task_state(pid_t tid, uintptr_t *pc, uintptr_t *sp);

#endif
