#include "stream/readahead.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/spsc_queue.h"

#define PARCEL_BATCHES 32
#define PARCEL_EVENTS ((size_t)16 * BATCH_EVENTS)

/* What goes from thread to thread at a time: some batches, and perhaps what came after them. */
struct parcel {
	size_t batches, counts[PARCEL_BATCHES];
	int result; /* of the last call */
	struct mlpd_error error;
	uint64_t position;
	struct arena arena;
	struct mlpd_event events[PARCEL_EVENTS];
};

struct ahead {
	struct framer *framer;
	struct source *source;
	struct relay relay;
	struct parcel parcels[RELAY_SLOTS];
	/* What has been handed out. */
	const struct parcel *parcel;
	size_t batches, events;
	uint64_t position;
	bool ended;
};

/* A parcel ends before more is read, since a pipe may keep what it has waiting for a long time. */
static bool fill(void *context, size_t slot)
{
	struct ahead *ahead = context;
	struct parcel *parcel = &ahead->parcels[slot];
	size_t events = 0, count;

	arena_reset(&parcel->arena);
	parcel->batches = 0;
	do {
		parcel->result = framer_next(ahead->framer, ahead->source, &parcel->arena,
		                             parcel->events + events, &count, &parcel->error);
		if (parcel->result <= 0)
			break;
		parcel->counts[parcel->batches++] = count;
		events += count;
	} while (parcel->batches < PARCEL_BATCHES && events + BATCH_EVENTS <= PARCEL_EVENTS &&
	         framer_has_more(ahead->framer, ahead->source));
	parcel->position = source_position(ahead->source);
	return parcel->result < 0 ? error_is_passable(&parcel->error) : parcel->result;
}

struct ahead *ahead_start(struct framer *framer, struct source *source)
{
	struct ahead *ahead = calloc(1, sizeof(*ahead));

	if (!ahead)
		return NULL;
	ahead->framer = framer;
	ahead->source = source;
	ahead->position = source_position(source);
	source->on_thread = true;
	if (origin_allow_cancel(&source->origin) &&
	    relay_start(&ahead->relay, fill, ahead, !origin_can_wait(&source->origin)))
		return ahead;
	source->on_thread = false;
	free(ahead);
	return NULL;
}

int ahead_next(struct ahead *ahead, const struct mlpd_event **events, size_t *count,
               struct mlpd_error *error)
{
	const struct parcel *parcel = ahead->parcel;

	if (!parcel || (ahead->batches == parcel->batches && parcel->result > 0)) {
		parcel = ahead->parcel = &ahead->parcels[relay_take(&ahead->relay)];
		ahead->batches = ahead->events = 0;
		ahead->position = parcel->position;
	}
	if (ahead->batches == parcel->batches) {
		ahead->parcel = NULL;
		ahead->ended = parcel->result == 0;
		*error = parcel->error;
		return parcel->result;
	}
	*events = parcel->events + ahead->events;
	*count = parcel->counts[ahead->batches++];
	ahead->events += *count;
	return 1;
}

uint64_t ahead_position(const struct ahead *ahead)
{
	return ahead->position;
}

void ahead_stop(struct ahead *ahead)
{
	if (!ahead)
		return;
	/* After the end of the MLPD, another thread may be reading on for what follows. */
	if (!ahead->ended)
		origin_cancel(&ahead->source->origin, true);
	relay_stop(&ahead->relay);
	if (!ahead->ended)
		origin_cancel(&ahead->source->origin, false);
	ahead->source->on_thread = false;
	for (size_t i = 0; i < RELAY_SLOTS; i++)
		arena_free(&ahead->parcels[i].arena);
	free(ahead);
}
