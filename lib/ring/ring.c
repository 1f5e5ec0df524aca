#include "ring/ring.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <time.h>
#include <unistd.h>

#include "base/error.h"
#include "wire/kinds.h"

#define LAYOUT ((uint64_t)1 << 48 | sizeof(struct ring))

/* Past 16 MiB of full chunks the program waits; past twice that, what cannot wait is dropped. */
#define MAX_FULL 128U
#define MAX_UNCLAIMED (MAX_FULL * 3 / 4)
#define WAIT_NS 200000

/* System V memory, since a file in memory would count against the limit of `ulimit -f`. */
static void *map_shared(int *id)
{
	*id = shmget(IPC_PRIVATE, sizeof(struct ring), IPC_CREAT | SHM_NORESERVE | 0600);
	if (*id < 0)
		return MAP_FAILED;

	void *memory = shmat(*id, NULL, 0);
	/* Linux lets others attach until the last one has gone. */
	shmctl(*id, IPC_RMID, NULL);
	return memory;
}

struct ring *ring_create(int *id, struct mlpd_error *error)
{
	struct ring *ring = id ? map_shared(id)
	                       : mmap(NULL, sizeof(*ring), PROT_READ | PROT_WRITE,
	                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (ring == MAP_FAILED) {
		error_system(error, errno, "cannot map memory for the recording");
		return NULL;
	}
	madvise(ring, sizeof(*ring), MADV_DONTDUMP);
	ring->layout = LAYOUT;
	ring->drainer = getpid();
	sem_init(&ring->wake_drain, id != NULL, 0);
	sem_init(&ring->wake_agent, id != NULL, 0);
	return ring;
}

struct ring *ring_attach(int id, struct mlpd_error *error)
{
	struct ring *ring = shmat(id, NULL, 0);

	if (ring == MAP_FAILED) {
		error_system(error, errno, "cannot reach mlpd-record");
		return NULL;
	}
	if (ring->layout == LAYOUT) {
		madvise(ring, sizeof(*ring), MADV_DONTDUMP);
		return ring;
	}
	ring_detach(ring);
	error_set(error, MLPD_ERROR_VERSION, 0, "mlpd-record is of another build than the agent");
	return NULL;
}

void ring_detach(struct ring *ring)
{
	shmdt(ring);
}

bool ring_claim(struct ring *ring, pid_t owner, const struct ring_header *header)
{
	pid_t none = 0;

	if (!atomic_compare_exchange_strong(&ring->owner, &none, owner))
		return ring->header.length && ring->header.writer == header->writer;
	ring->header.writer = header->writer;
	memcpy(ring->header.bytes, header->bytes, sizeof(header->bytes));
	ring->header.length = header->length;
	return true;
}

bool ring_wants(struct ring *ring, const struct ring_header *header)
{
	if (!ring->owner && ring->full >= MAX_UNCLAIMED)
		ring_claim(ring, getpid(), header);
	return !ring->header.length || ring->header.writer == header->writer;
}

void ring_ask(struct ring *ring, enum ring_command command)
{
	if (command == RING_SNAPSHOT)
		ring->snapshots_asked++;
	else
		ring->paused = command == RING_STOP;
	sem_post(&ring->wake_agent);
}

void ring_end(struct ring *ring)
{
	ring->ended = true;
	sem_post(&ring->wake_agent);
}

static void wait_for_drain(struct ring *ring)
{
	while (ring->full >= MAX_FULL && !ring->ended) {
		if (kill(ring->drainer, 0) < 0 && errno == ESRCH)
			ring_end(ring);
		nanosleep(&(struct timespec){0, WAIT_NS}, NULL);
	}
}

struct chunk *ring_take(struct ring *ring, bool may_wait)
{
	int errnum = errno;

	if (may_wait)
		wait_for_drain(ring);
	errno = errnum;
	if (ring->ended || (!may_wait && ring->full >= 2 * MAX_FULL))
		return NULL;

	/* The lowest, so that few pages are ever touched. */
	for (uint32_t i = 0; i < RING_CHUNKS; i++) {
		uint32_t state = CHUNK_FREE, used = ring->used;

		if (ring->chunks[i].state != state ||
		    !atomic_compare_exchange_strong(&ring->chunks[i].state, &state, CHUNK_TAKEN))
			continue;
		while (used <= i && !atomic_compare_exchange_weak(&ring->used, &used, i + 1))
			continue;
		return &ring->chunks[i];
	}
	return NULL;
}

void ring_open(struct ring *ring, struct chunk *chunk, uint32_t writer, bool names)
{
	chunk->writer = writer;
	chunk->names = names;
	for (size_t i = 0; i < TALLY_COUNT; i++)
		chunk->tallies[i] = 0;
	chunk->committed = BUFFER_HEADER_BYTES;
	chunk->sequence = ring->sequence++;
	chunk->state = CHUNK_OPEN;
}

void ring_close(struct ring *ring, struct chunk *chunk)
{
	ring->full++;
	chunk->state = CHUNK_FULL;
	sem_post(&ring->wake_drain);
}
