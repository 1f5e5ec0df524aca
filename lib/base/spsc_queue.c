/* A single-producer, single-consumer queue that runs its own producer thread. */
#include "base/spsc_queue.h"

#include "base/pool.h"

/* Waking the other thread is slow, so it sleeps until this many slots are ready for it. */
#define WAKING_SLOTS (SPSC_QUEUE_SLOTS / 2)

/* The consumer is still using the slot that it popped last. */
static size_t free_slots(const struct spsc_queue *queue)
{
	return SPSC_QUEUE_SLOTS - 1 - (queue->filled - queue->popped);
}

static void *run(void *argument)
{
	struct spsc_queue *queue = argument;
	bool more = true;

	for (size_t slot = 0; more; slot = (slot + 1) % SPSC_QUEUE_SLOTS) {
		more = queue->fill(queue->context, slot);
		pthread_mutex_lock(&queue->lock);

		bool wake =
			++queue->filled - queue->popped >= WAKING_SLOTS || !more || !queue->steady;
		pthread_mutex_unlock(&queue->lock);
		if (wake)
			pthread_cond_signal(&queue->changed);

		pthread_mutex_lock(&queue->lock);
		while (more && !free_slots(queue) && !queue->stopping)
			pthread_cond_wait(&queue->changed, &queue->lock);
		more &= !queue->stopping;
		pthread_mutex_unlock(&queue->lock);
	}
	return NULL;
}

static void destroy(struct spsc_queue *queue)
{
	pthread_cond_destroy(&queue->changed);
	pthread_mutex_destroy(&queue->lock);
}

bool spsc_queue_start(struct spsc_queue *queue, spsc_queue_fill *fill, void *context, bool steady)
{
	*queue = (struct spsc_queue){.fill = fill,
	                             .context = context,
	                             .steady = steady,
	                             .lock = PTHREAD_MUTEX_INITIALIZER,
	                             .changed = PTHREAD_COND_INITIALIZER};
	if (pool_start_thread(&queue->thread, run, queue))
		return true;
	destroy(queue);
	return false;
}

size_t spsc_queue_pop(struct spsc_queue *queue)
{
	pthread_mutex_lock(&queue->lock);
	while (queue->popped == queue->filled)
		pthread_cond_wait(&queue->changed, &queue->lock);

	size_t slot = queue->popped++ % SPSC_QUEUE_SLOTS;
	bool wake = free_slots(queue) == WAKING_SLOTS;
	pthread_mutex_unlock(&queue->lock);
	if (wake)
		pthread_cond_signal(&queue->changed);
	return slot;
}

void spsc_queue_stop(struct spsc_queue *queue)
{
	pthread_mutex_lock(&queue->lock);
	queue->stopping = true;
	pthread_mutex_unlock(&queue->lock);
	pthread_cond_signal(&queue->changed);
	pthread_join(queue->thread, NULL);
	destroy(queue);
}
