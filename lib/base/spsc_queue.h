/*
 * A thread that fills a ring of slots one after another, ahead of the thread that uses them. It is
 * for work that cannot be split, such as inflating; pool.h is for work that can.
 */
#ifndef BASE_SPSC_QUEUE_H
#define BASE_SPSC_QUEUE_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

#define SPSC_QUEUE_SLOTS 8

/* Returns false if that slot is the last. */
typedef bool spsc_queue_fill(void *context, size_t slot);

struct spsc_queue {
	spsc_queue_fill *fill;
	void *context;
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	size_t filled, taken; /* since the start */
	bool steady, stopping;
};

/*
 * False if the thread cannot be started. The relay must not move afterwards. `steady` promises that
 * `fill` never waits for long, so that slots may be handed over a few at a time.
 */
bool spsc_queue_start(struct spsc_queue *queue, spsc_queue_fill *fill, void *context, bool steady);

/* Gives back the slot taken before, which must not have been the last, and waits for the next. */
size_t spsc_queue_pop(struct spsc_queue *queue);

/* Waits for the slot that is being filled. */
void spsc_queue_stop(struct spsc_queue *queue);

#endif
