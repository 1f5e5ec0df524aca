#include "base/spsc_queue.h"

#include "base/pool.h"

/* To wake the other thread takes time, so it is left asleep until it has this much to do. */
#define WAKING_SLOTS (RELAY_SLOTS / 2)

/* The slot taken last is still in use. */
static size_t free_slots(const struct relay *relay)
{
	return RELAY_SLOTS - 1 - (relay->filled - relay->taken);
}

static void *run(void *argument)
{
	struct relay *relay = argument;
	bool more = true;

	for (size_t slot = 0; more; slot = (slot + 1) % RELAY_SLOTS) {
		more = relay->fill(relay->context, slot);
		pthread_mutex_lock(&relay->lock);

		bool wake =
			++relay->filled - relay->taken >= WAKING_SLOTS || !more || !relay->steady;
		pthread_mutex_unlock(&relay->lock);
		if (wake)
			pthread_cond_signal(&relay->changed);

		pthread_mutex_lock(&relay->lock);
		while (more && !free_slots(relay) && !relay->stopping)
			pthread_cond_wait(&relay->changed, &relay->lock);
		more &= !relay->stopping;
		pthread_mutex_unlock(&relay->lock);
	}
	return NULL;
}

static void destroy(struct relay *relay)
{
	pthread_cond_destroy(&relay->changed);
	pthread_mutex_destroy(&relay->lock);
}

bool relay_start(struct relay *relay, relay_fill *fill, void *context, bool steady)
{
	*relay = (struct relay){fill, context, .steady = steady, .lock = PTHREAD_MUTEX_INITIALIZER,
	                        .changed = PTHREAD_COND_INITIALIZER};
	if (pool_start_thread(&relay->thread, run, relay))
		return true;
	destroy(relay);
	return false;
}

size_t relay_take(struct relay *relay)
{
	pthread_mutex_lock(&relay->lock);
	while (relay->taken == relay->filled)
		pthread_cond_wait(&relay->changed, &relay->lock);

	size_t slot = relay->taken++ % RELAY_SLOTS;
	bool wake = free_slots(relay) == WAKING_SLOTS;
	pthread_mutex_unlock(&relay->lock);
	if (wake)
		pthread_cond_signal(&relay->changed);
	return slot;
}

void relay_stop(struct relay *relay)
{
	pthread_mutex_lock(&relay->lock);
	relay->stopping = true;
	pthread_mutex_unlock(&relay->lock);
	pthread_cond_signal(&relay->changed);
	pthread_join(relay->thread, NULL);
	destroy(relay);
}
