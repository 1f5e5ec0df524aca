/*
 * Threads that work on tasks at the same time and hand them back in the order given. One thread,
 * the owner, makes all the calls. It counts as one of the jobs and works while it waits, so nothing
 * here can fail: with one job, or if no thread can be started, the owner does it all.
 */
#ifndef BASE_POOL_H
#define BASE_POOL_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

#define POOL_MAX_JOBS 64

/* The first member of the owner's own struct, which it must leave alone from give to take. */
struct pool_task {
	void (*work)(struct pool_task *task);
	struct pool_task *next;
	bool done;
};

struct pool {
	unsigned jobs;
	size_t count; /* of tasks given and not yet taken; the owner bounds it */

	pthread_mutex_t lock;
	pthread_cond_t given, done;
	struct pool_task *oldest, *unstarted, *newest;
	bool closing;
	unsigned started, idle;
	pthread_t threads[POOL_MAX_JOBS - 1];
};

/* How many processors this process may run on, up to POOL_MAX_JOBS. */
unsigned pool_cores(void);

/* As pthread_create, but the thread takes no signals. False on failure. */
bool pool_start_thread(pthread_t *thread, void *(*run)(void *), void *argument);

/* The pool must not move afterwards. Threads start when tasks need them. */
void pool_init(struct pool *pool, unsigned jobs);

/* The task's `work` must be set. */
void pool_give(struct pool *pool, struct pool_task *task);

/* Waits for the oldest task. NULL if there is none. */
struct pool_task *pool_take(struct pool *pool);

/* Waits for the tasks that have begun, and forgets the others. All zero is fine. */
void pool_free(struct pool *pool);

#endif
