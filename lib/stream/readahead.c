/* Decodes groups of batches on a thread, and passes them to the reader through a queue. */
#include "stream/readahead.h"

#include <stdlib.h>

#include "base/error.h"

#define GROUP_BATCHES 32
#define GROUP_EVENTS ((size_t)16 * BATCH_EVENTS)
#define GROUP_INPUT_BYTES (256U << 10) /* bounds what the group's arena holds */

/* One slot of the queue: some batches, and perhaps the end or the error that followed them. */
struct batch_group {
	size_t batches, counts[GROUP_BATCHES];
	int result; /* of the last call to framer_next */
	struct mlpd_error error;
	uint64_t position;
	struct arena arena;
	struct mlpd_event events[GROUP_EVENTS];
};

struct readahead {
	struct framer *framer;
	struct input_window *input;
	struct spsc_queue queue;
	struct batch_group groups[SPSC_QUEUE_SLOTS];
	/* The consumer's position. */
	const struct batch_group *group;
	size_t batches, events;
	uint64_t position;
	bool ended;
};

/* A group ends before the next read, which on a pipe could hold its batches back for long. */
static bool fill(void *context, size_t slot)
{
	struct readahead *ahead = context;
	struct batch_group *group = &ahead->groups[slot];
	uint64_t stop = ahead->input->offset + GROUP_INPUT_BYTES;
	size_t events = 0, count;

	arena_reset(&group->arena);
	group->batches = 0;
	do {
		group->result = framer_next(ahead->framer, ahead->input, &group->arena,
		                            group->events + events, &count, &group->error);
		if (group->result <= 0)
			break;
		group->counts[group->batches++] = count;
		events += count;
	} while (group->batches < GROUP_BATCHES && events + BATCH_EVENTS <= GROUP_EVENTS &&
	         ahead->input->offset < stop && framer_has_more(ahead->framer, ahead->input));
	group->position = input_window_position(ahead->input);
	return group->result < 0 ? error_is_passable(&group->error) : group->result;
}

struct readahead *readahead_start(struct framer *framer, struct input_window *input)
{
	struct readahead *ahead = calloc(1, sizeof(*ahead));

	if (!ahead)
		return NULL;
	ahead->framer = framer;
	ahead->input = input;
	ahead->position = input_window_position(input);
	input->on_thread = true;
	if (raw_input_start_thread(&input->raw, &ahead->queue, fill, ahead))
		return ahead;
	input->on_thread = false;
	free(ahead);
	return NULL;
}

int readahead_next(struct readahead *ahead, const struct mlpd_event **events, size_t *count,
                   struct mlpd_error *error)
{
	const struct batch_group *group = ahead->group;

	if (!group || (ahead->batches == group->batches && group->result > 0)) {
		group = ahead->group = &ahead->groups[spsc_queue_pop(&ahead->queue)];
		ahead->batches = ahead->events = 0;
		ahead->position = group->position;
	}
	if (ahead->batches == group->batches) {
		ahead->group = NULL;
		ahead->ended = group->result == 0;
		*error = group->error;
		return group->result;
	}
	*events = group->events + ahead->events;
	*count = group->counts[ahead->batches++];
	ahead->events += *count;
	return 1;
}

uint64_t readahead_position(const struct readahead *ahead)
{
	return ahead->position;
}

void readahead_stop(struct readahead *ahead)
{
	if (!ahead)
		return;
	/* After the end of the MLPD data, the gunzip thread may still be reading what follows. */
	if (ahead->ended)
		spsc_queue_stop(&ahead->queue);
	else
		raw_input_cancel_thread(&ahead->input->raw, &ahead->queue);
	ahead->input->on_thread = false;
	for (size_t i = 0; i < SPSC_QUEUE_SLOTS; i++)
		arena_free(&ahead->groups[i].arena);
	free(ahead);
}
