/*
 * A queue whose producer thread fills a ring of slots in turn, ahead of the consumer. Use the queue
 * for serial work, such as inflating, and pool.h for work that can be split.
 */
#ifndef BASE_SPSC_QUEUE_H
#define BASE_SPSC_QUEUE_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

#define SPSC_QUEUE_SLOTS 8

/* Fills a slot, and returns false if the slot is the last. */
typedef bool spsc_queue_fill(void *context, size_t slot);

struct spsc_queue {
	spsc_queue_fill *fill;
	void *context;
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	size_t filled, popped; /* since the start */
	bool steady, stopping;
};

/*
 * False if the thread cannot be started. The queue must not move afterwards. `steady` promises that
 * `fill` never waits for long, so that slots may be handed over a few at a time.
 */
bool spsc_queue_start(struct spsc_queue *queue, spsc_queue_fill *fill, void *context, bool steady);

/* Releases the previous slot, which must not have been the last, and waits for the next. */
size_t spsc_queue_pop(struct spsc_queue *queue);

/* Waits for the slot that is being filled, and ends the thread. */
void spsc_queue_stop(struct spsc_queue *queue);

#endif
