/*
 * A thread pool that runs tasks in parallel and returns them in their order. One thread, the
 * owner, makes all the calls. The owner counts as a job and works while it waits, so no call can
 * fail: with one job, or if no thread can be started, the owner runs every task.
 */
#ifndef BASE_POOL_H
#define BASE_POOL_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

#define POOL_MAX_JOBS 64

/* The first member of the owner's struct, which is the pool's from pool_submit to pool_collect. */
struct pool_task {
	void (*work)(struct pool_task *task);
	struct pool_task *next;
	bool done;
};

struct pool {
	unsigned jobs;
	size_t count; /* of tasks submitted and not yet collected; the owner must limit them */

	pthread_mutex_t lock;
	pthread_cond_t given, done;
	struct pool_task *oldest, *unstarted, *newest;
	bool closing;
	unsigned started, idle;
	pthread_t threads[POOL_MAX_JOBS - 1];
};

/* How many processors this process may run on, up to POOL_MAX_JOBS. */
unsigned pool_cores(void);

/* As pthread_create, but the thread has all signals blocked. False on failure. */
bool pool_start_thread(pthread_t *thread, void *(*run)(void *), void *argument);

/* The pool must not move afterwards. Threads start when tasks need them. */
void pool_init(struct pool *pool, unsigned jobs);

/* The task's `work` must be set. */
void pool_submit(struct pool *pool, struct pool_task *task);

/* Waits for the oldest task. NULL if there is none. */
struct pool_task *pool_collect(struct pool *pool);

/* Waits for the running tasks, and drops the unstarted tasks. An all-zero pool is allowed. */
void pool_free(struct pool *pool);

#endif
