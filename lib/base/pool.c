/* A thread pool that returns its tasks in order. */
#include "base/pool.h"

#include <sched.h>
#include <signal.h>

unsigned pool_cores(void)
{
	cpu_set_t allowed;

	/* The call fails where there are more processors than the set can hold. */
	if (sched_getaffinity(0, sizeof(allowed), &allowed) < 0 ||
	    CPU_COUNT(&allowed) > POOL_MAX_JOBS)
		return POOL_MAX_JOBS;
	return (unsigned)CPU_COUNT(&allowed);
}

void pool_init(struct pool *pool, unsigned jobs)
{
	if (jobs > POOL_MAX_JOBS)
		jobs = POOL_MAX_JOBS;
	*pool = (struct pool){
		.jobs = jobs ? jobs : 1,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.given = PTHREAD_COND_INITIALIZER,
		.done = PTHREAD_COND_INITIALIZER,
	};
}

/* Must be called with the lock held. Releases the lock while the task runs. */
static void work_on_next(struct pool *pool)
{
	struct pool_task *task = pool->unstarted;

	pool->unstarted = task->next;
	pthread_mutex_unlock(&pool->lock);
	task->work(task);
	pthread_mutex_lock(&pool->lock);
	task->done = true;
	if (task == pool->oldest)
		pthread_cond_signal(&pool->done);
}

static void *serve(void *argument)
{
	struct pool *pool = argument;

	pthread_mutex_lock(&pool->lock);
	while (!pool->closing) {
		if (pool->unstarted) {
			work_on_next(pool);
		} else {
			pool->idle++;
			pthread_cond_wait(&pool->given, &pool->lock);
			pool->idle--;
		}
	}
	pthread_mutex_unlock(&pool->lock);
	return NULL;
}

bool pool_start_thread(pthread_t *thread, void *(*run)(void *), void *argument)
{
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);

	bool started = pthread_create(thread, NULL, run, argument) == 0;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return started;
}

static void add_thread(struct pool *pool)
{
	if (pool_start_thread(&pool->threads[pool->started], serve, pool))
		pool->started++;
	else
		pool->jobs = pool->started + 1;
}

void pool_submit(struct pool *pool, struct pool_task *task)
{
	task->next = NULL;
	task->done = false;
	pthread_mutex_lock(&pool->lock);
	if (pool->count)
		pool->newest->next = task;
	else
		pool->oldest = task;
	pool->count++;
	pool->newest = task;
	if (!pool->unstarted)
		pool->unstarted = task;

	bool idle = pool->idle;
	pthread_mutex_unlock(&pool->lock);
	if (idle)
		pthread_cond_signal(&pool->given);
	else if (pool->started + 1 < pool->jobs && pool->started < pool->count)
		add_thread(pool);
}

struct pool_task *pool_collect(struct pool *pool)
{
	if (!pool->count)
		return NULL;
	pthread_mutex_lock(&pool->lock);

	struct pool_task *task = pool->oldest;
	while (!task->done) {
		if (pool->unstarted)
			work_on_next(pool);
		else
			pthread_cond_wait(&pool->done, &pool->lock);
	}
	pool->oldest = task->next;
	pool->count--;
	pthread_mutex_unlock(&pool->lock);
	return task;
}

void pool_free(struct pool *pool)
{
	if (!pool->jobs)
		return;
	pthread_mutex_lock(&pool->lock);
	pool->closing = true;
	pthread_mutex_unlock(&pool->lock);
	pthread_cond_broadcast(&pool->given);
	for (unsigned i = 0; i < pool->started; i++)
		pthread_join(pool->threads[i], NULL);
	pthread_cond_destroy(&pool->given);
	pthread_cond_destroy(&pool->done);
	pthread_mutex_destroy(&pool->lock);
	*pool = (struct pool){0};
}
