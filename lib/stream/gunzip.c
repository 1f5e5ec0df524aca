/* Inflates gzip members one after another, on the caller's thread or on a thread of its own. */
#include "stream/gunzip.h"

#include <string.h>

#include "base/error.h"

struct gunzip_thread {
	struct spsc_queue queue;
	struct block {
		size_t count;
		bool last;
		uint64_t position;
		uint8_t bytes[READ_BYTES];
	} blocks[SPSC_QUEUE_SLOTS];
};

/* Tops up the inflater's input to `wanted` bytes. False if fewer are left. */
static bool fill_packed(struct gunzip *gunzip, size_t wanted)
{
	struct inflater *in = &gunzip->inflater;

	while (in->available < wanted && !gunzip->failure.code) {
		in->next = memmove(gunzip->packed.items, in->next, in->available);

		ssize_t got = raw_input_read(gunzip->raw, in->next + in->available, READ_BYTES,
		                             &gunzip->failure);
		if (got <= 0)
			break;
		in->available += (size_t)got;
	}
	return in->available >= wanted;
}

/* After a member may come padding, another member, or a plain file that was joined on. */
static bool next_member(struct gunzip *gunzip)
{
	struct inflater *in = &gunzip->inflater;

	while (fill_packed(gunzip, 1) && *in->next == 0) {
		in->next++;
		in->available--;
	}
	fill_packed(gunzip, 2);
	if (!in->available || gunzip->failure.code ||
	    memcmp(in->next, GZIP_MAGIC, MIN(in->available, 2)) != 0)
		return false;
	return inflater_begin(in);
}

static size_t inflate_some(struct gunzip *gunzip, uint8_t *bytes)
{
	struct inflater *in = &gunzip->inflater;
	size_t got = 0;

	while (!got && !gunzip->failure.code && (!in->ended || next_member(gunzip))) {
		got = inflater_run(in, bytes, READ_BYTES, &gunzip->failure);
		if (!got && !in->ended && !fill_packed(gunzip, 1) && !gunzip->failure.code)
			error_set(&gunzip->failure, MLPD_ERROR_CUT, 0,
			          "the gzip stream is cut short");
	}
	gunzip->finished = !got || gunzip->failure.code;
	return got;
}

bool gunzip_begin(struct gunzip *gunzip, struct raw_input *raw, const uint8_t *bytes, size_t length)
{
	struct inflater *in = &gunzip->inflater;
	size_t pending = in->available;
	size_t pending_at = pending ? (size_t)(in->next - gunzip->packed.items) : 0;

	if (!vec_reserve(&gunzip->packed, length + pending + READ_BYTES + 2) || !inflater_begin(in))
		return false;
	memmove(gunzip->packed.items + length, gunzip->packed.items + pending_at, pending);
	in->next = memcpy(gunzip->packed.items, bytes, length);
	in->available = length + pending;
	gunzip->raw = raw;
	gunzip->position = raw->position;
	gunzip->failure.code = 0;
	gunzip->active = true;
	return true;
}

static bool fill_block(void *context, size_t slot)
{
	struct gunzip *gunzip = context;
	struct block *block = &gunzip->thread->blocks[slot];

	block->count = inflate_some(gunzip, block->bytes);
	block->last = gunzip->finished;
	block->position = gunzip->raw->position;
	return !block->last;
}

void gunzip_run_ahead(struct gunzip *gunzip)
{
	gunzip->thread = malloc(sizeof(*gunzip->thread));
	if (gunzip->thread &&
	    raw_input_start_thread(gunzip->raw, &gunzip->thread->queue, fill_block, gunzip))
		return;
	free(gunzip->thread);
	gunzip->thread = NULL;
}

size_t gunzip_read(struct gunzip *gunzip, uint8_t *bytes, struct mlpd_error *error)
{
	size_t got;

	if (gunzip->thread) {
		struct block *block =
			&gunzip->thread->blocks[spsc_queue_pop(&gunzip->thread->queue)];

		got = block->count;
		memcpy(bytes, block->bytes, got);
		gunzip->position = block->position;
		if (!block->last)
			return got;
		spsc_queue_stop(&gunzip->thread->queue);
		free(gunzip->thread);
		gunzip->thread = NULL;
	} else {
		got = inflate_some(gunzip, bytes);
		gunzip->position = gunzip->raw->position;
	}
	gunzip->active = !gunzip->finished;
	if (gunzip->failure.code)
		*error = gunzip->failure;
	return got;
}

size_t gunzip_read_trailing(struct gunzip *gunzip, uint8_t *bytes)
{
	struct inflater *in = &gunzip->inflater;
	size_t got = MIN(in->available, READ_BYTES);

	if (got) {
		memcpy(bytes, in->next, got);
		in->next += got;
		in->available -= got;
	}
	return got;
}

void gunzip_free(struct gunzip *gunzip)
{
	if (gunzip->thread)
		raw_input_cancel_thread(gunzip->raw, &gunzip->thread->queue);
	free(gunzip->thread);
	inflater_free(&gunzip->inflater);
	free(gunzip->packed.items);
}
