/* Copies a pipe to an unlinked file as it is read, on the reader's thread or ahead of it. */
#include "stream/spool.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/scratch.h"
#include "stream/raw_input.h"
#include "stream/sink.h"

struct spool_block {
	ssize_t count; /* as read(2) returns it */
	int errnum;
	uint8_t bytes[READ_BYTES];
};

struct spool {
	spool_source *source;
	void *context;
	uint64_t position, replay_end; /* the part of the copy that is still to be read again */
	bool reads_pipe;
	/* While the thread runs, only it uses these three. */
	int fd;
	int errnum; /* why there is no copy */
	uint64_t length;
	/* The thread, if `blocks` is set. */
	struct spsc_queue queue;
	struct spool_block *blocks;
	const struct spool_block *block; /* the one being read, up to `taken` */
	size_t taken;
};

struct spool *spool_open(spool_source *source, void *context)
{
	struct spool *spool = malloc(sizeof(*spool));

	if (!spool)
		return NULL;
	*spool = (struct spool){.source = source, .context = context, .fd = scratch_open(0)};
	spool->errnum = spool->fd < 0 ? errno : 0;
	return spool;
}

static ssize_t read_and_copy(struct spool *spool, void *bytes, size_t capacity)
{
	ssize_t got = spool->source(spool->context, bytes, capacity);

	if (got <= 0 || spool->errnum)
		return got;
	spool->errnum = sink_write_all(spool->fd, bytes, (size_t)got);
	spool->length += (uint64_t)got;
	if (spool->errnum) {
		close(spool->fd);
		spool->fd = -1;
	}
	return got;
}

static bool fill_block(void *context, size_t slot)
{
	struct spool *spool = context;
	struct spool_block *block = &spool->blocks[slot];

	block->count = read_and_copy(spool, block->bytes, sizeof(block->bytes));
	block->errnum = errno;
	return block->count > 0;
}

bool spool_reaches_pipe(const struct spool *spool)
{
	return spool->position == spool->replay_end && !spool->reads_pipe;
}

void spool_run_ahead(struct spool *spool)
{
	spool->blocks = malloc(SPSC_QUEUE_SLOTS * sizeof(*spool->blocks));
	if (spool->blocks && spsc_queue_start(&spool->queue, fill_block, spool, false))
		return;
	free(spool->blocks);
	spool->blocks = NULL;
}

struct spsc_queue *spool_queue(struct spool *spool)
{
	return spool->blocks ? &spool->queue : NULL;
}

/* The last block holds the end or the failure, and gives it as often as it is asked. */
static ssize_t read_block(struct spool *spool, void *bytes, size_t capacity)
{
	const struct spool_block *block = spool->block;

	if (!block || (block->count > 0 && spool->taken == (size_t)block->count)) {
		block = spool->block = &spool->blocks[spsc_queue_pop(&spool->queue)];
		spool->taken = 0;
	}
	if (block->count <= 0) {
		errno = block->errnum;
		return block->count;
	}

	size_t count = MIN(capacity, (size_t)block->count - spool->taken);
	memcpy(bytes, block->bytes + spool->taken, count);
	spool->taken += count;
	return (ssize_t)count;
}

ssize_t spool_read(struct spool *spool, void *bytes, size_t capacity)
{
	if (spool->position < spool->replay_end) {
		ssize_t got = pread(spool->fd, bytes, capacity, (off_t)spool->position);

		spool->position += (uint64_t)MAX(got, 0);
		return got;
	}
	spool->reads_pipe = true;
	return spool->blocks ? read_block(spool, bytes, capacity)
	                     : read_and_copy(spool, bytes, capacity);
}

int spool_rewind(struct spool *spool)
{
	free(spool->blocks);
	spool->blocks = NULL;
	spool->block = NULL;
	spool->reads_pipe = false;
	spool->position = 0;
	spool->replay_end = spool->length;
	return spool->errnum;
}

void spool_close(struct spool *spool)
{
	if (!spool)
		return;
	if (spool->fd >= 0)
		close(spool->fd);
	free(spool->blocks);
	free(spool);
}
