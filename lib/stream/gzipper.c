/* Deflates blocks on a thread pool, and joins them into a gzip member. */
#include "stream/gzipper.h"

#include <endian.h>
#include <errno.h>
#include <stdlib.h>
#include <zlib.h>

#include "base/pool.h"
#include "stream/sink.h"

#define BLOCK_BYTES (256U << 10)
#define WINDOW_BYTES (1U << MAX_WBITS)
#define MAX_BLOCKS 32U

/* Deflate, no name and no time, from Unix. */
static const uint8_t member_header[] = {0x1f, 0x8b, Z_DEFLATED, 0, 0, 0, 0, 0, 0, 3};

struct deflate_block {
	struct pool_task task;
	z_stream zlib;
	bool last;
	size_t dictionary_length; /* `text` begins with the end of the earlier blocks */
	size_t length;            /* of the new text after that */
	uLong crc;
	uint8_t text[WINDOW_BYTES + BLOCK_BYTES];
	uint8_t packed[BLOCK_BYTES + BLOCK_BYTES / 64]; /* more than zlib's bound and a flush */
};

_Static_assert(offsetof(struct deflate_block, task) == 0, "the task is cast to its block");

struct gzipper {
	const int *fd;
	int level;
	struct pool pool;
	struct deflate_block *blocks[MAX_BLOCKS]; /* a ring, each made at its first use */
	size_t capacity, current;
	/* The state of the member that is being written. */
	bool begun;
	uLong crc;
	uint32_t size;
};

static void pack(struct pool_task *task)
{
	struct deflate_block *block = (struct deflate_block *)task;
	z_stream *zlib = &block->zlib;

	deflateReset(zlib);
	deflateSetDictionary(zlib, block->text, (uInt)block->dictionary_length);
	zlib->next_in = block->text + block->dictionary_length;
	zlib->avail_in = (uInt)block->length;
	zlib->next_out = block->packed;
	zlib->avail_out = sizeof(block->packed);
	block->crc = crc32(0, zlib->next_in, zlib->avail_in);
	deflate(zlib, block->last ? Z_FINISH : Z_SYNC_FLUSH);
}

static struct deflate_block *make_block(int level)
{
	struct deflate_block *block = calloc(1, sizeof(*block));

	if (block && deflateInit2(&block->zlib, level, Z_DEFLATED, -MAX_WBITS, 8,
	                          Z_DEFAULT_STRATEGY) == Z_OK) {
		block->task.work = pack;
		return block;
	}
	free(block);
	return NULL;
}

struct gzipper *gzipper_open(const int *fd, int level, unsigned jobs)
{
	struct gzipper *gzipper = calloc(1, sizeof(*gzipper));

	if (!gzipper || !(gzipper->blocks[0] = make_block(level))) {
		free(gzipper);
		return NULL;
	}
	gzipper->fd = fd;
	gzipper->level = level;
	gzipper->capacity = jobs <= 1 ? 1 : 2 * MIN(jobs, MAX_BLOCKS / 2);
	pool_init(&gzipper->pool, jobs);
	return gzipper;
}

static int write_oldest(struct gzipper *gzipper)
{
	const struct deflate_block *block = (struct deflate_block *)pool_collect(&gzipper->pool);
	int errnum = 0;

	if (!gzipper->begun) {
		errnum = sink_write_all(*gzipper->fd, member_header, sizeof(member_header));
		gzipper->crc = gzipper->size = 0;
	}
	gzipper->begun = !block->last;
	gzipper->crc = crc32_combine(gzipper->crc, block->crc, (z_off_t)block->length);
	gzipper->size += (uint32_t)block->length;
	if (!errnum)
		errnum = sink_write_all(*gzipper->fd, block->packed,
		                        sizeof(block->packed) - block->zlib.avail_out);

	uint32_t trailer[] = {htole32((uint32_t)gzipper->crc), htole32(gzipper->size)};
	return errnum || !block->last ? errnum
	                              : sink_write_all(*gzipper->fd, trailer, sizeof(trailer));
}

/* Hands the current block to the pool, and readies the next. */
static int submit_block(struct gzipper *gzipper, bool last)
{
	struct deflate_block *block = gzipper->blocks[gzipper->current];
	size_t next = (gzipper->current + 1) % gzipper->capacity,
	       end = block->dictionary_length + block->length;

	if (!gzipper->blocks[next] && !(gzipper->blocks[next] = make_block(gzipper->level)))
		return ENOMEM;
	block->last = last;
	pool_submit(&gzipper->pool, &block->task);

	int errnum = gzipper->pool.count == gzipper->capacity ? write_oldest(gzipper) : 0;
	size_t dictionary_length = last ? 0 : MIN(end, WINDOW_BYTES);
	gzipper->current = next;
	memmove(gzipper->blocks[next]->text, block->text + end - dictionary_length,
	        dictionary_length);
	gzipper->blocks[next]->dictionary_length = dictionary_length;
	gzipper->blocks[next]->length = 0;
	return errnum;
}

int gzipper_write(struct gzipper *gzipper, const void *bytes, size_t length)
{
	int errnum = 0;

	for (size_t done = 0; done < length && !errnum;) {
		struct deflate_block *block = gzipper->blocks[gzipper->current];
		size_t room = BLOCK_BYTES - block->length, part = MIN(length - done, room);

		memcpy(block->text + block->dictionary_length + block->length,
		       (const char *)bytes + done, part);
		block->length += part;
		done += part;
		if (part == room)
			errnum = submit_block(gzipper, false);
	}
	return errnum;
}

int gzipper_flush(struct gzipper *gzipper, bool ends_member)
{
	int errnum = 0;

	if (ends_member || gzipper->blocks[gzipper->current]->length)
		errnum = submit_block(gzipper, ends_member);
	while (!errnum && gzipper->pool.count)
		errnum = write_oldest(gzipper);
	return errnum;
}

void gzipper_free(struct gzipper *gzipper)
{
	if (!gzipper)
		return;
	pool_free(&gzipper->pool);
	for (size_t i = 0; i < MAX_BLOCKS && gzipper->blocks[i]; i++) {
		deflateEnd(&gzipper->blocks[i]->zlib);
		free(gzipper->blocks[i]);
	}
	free(gzipper);
}
