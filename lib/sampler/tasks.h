/* What the kernel tells about the threads of this process, without disturbing them. */
#ifndef SAMPLER_TASKS_H
#define SAMPLER_TASKS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

#define TASK_NAME_BYTES 16

/* A thread's CPU clocks, by the kernel's own numbers. */
enum task_clock {
	TASK_CLOCK_TICKS,      /* goes up by a whole tick each time that the kernel's tick finds it
	                          running */
	TASK_CLOCK_USER_TICKS, /* the same, outside the kernel only */
	TASK_CLOCK_EXACT
};

clockid_t task_clock_id(pid_t tid, enum task_clock clock);

/* False once the thread has gone. Safe in a signal handler. */
bool task_read_clock(pid_t tid, enum task_clock clock, uint64_t *time_ns);

/* Its pthread_t, by which traces know it, or 0 while it is still starting. */
uint64_t task_thread_id(pid_t tid);

/* The calls from here on open files of /proc. */

void tasks_each(void (*visit)(pid_t tid));
bool task_name(pid_t tid, char name[TASK_NAME_BYTES + 1]);

/* For the signals under 32. */
bool task_blocks_signal(pid_t tid, int number);

enum task_state {
	TASK_UNKNOWN,
	TASK_RUNNABLE, /* it runs, or waits for a core */
	TASK_BLOCKED
};

/* Sets *pc and *sp for a blocked thread. */
enum task_state task_state(pid_t tid, uintptr_t *pc, uintptr_t *sp);

#endif
