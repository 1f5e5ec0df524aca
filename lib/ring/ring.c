/* Maps the ring, and hands out its chunks without locks. */
#include "ring/ring.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <time.h>
#include <unistd.h>

#include "base/error.h"
#include "base/monotonic.h"
#include "wire/kinds.h"

#define LAYOUT ((uint64_t)1 << 48 | sizeof(struct ring))

/* Past this backlog the program waits. Past twice as much, events that do not wait are dropped. */
#define MAX_BACKLOG (16U << 20)
#define MAX_UNCLAIMED (MAX_BACKLOG / 4 * 3)

/* A smaller backlog is left for the drain's next round. */
#define WAKE_BACKLOG RING_LARGE_BYTES

#define POLL_NS 200000
#define STALL_NS (5 * (uint64_t)NS_PER_SECOND)

/* The remaining large chunks are kept for events that do not fit into a small chunk. */
#define COMMON_LARGE_CHUNKS (RING_LARGE_CHUNKS / 4 * 3)

_Static_assert(COMMON_LARGE_CHUNKS % RING_WORD_BITS == 0 &&
                       RING_LARGE_CHUNKS % RING_WORD_BITS == 0 &&
                       RING_SMALL_CHUNKS % RING_WORD_BITS == 0,
               "searches go by whole words");
_Static_assert(sizeof(struct chunk) == 64, "each chunk has a cache line of its own");
_Static_assert(RING_LARGE_CHUNKS < UINT32_MAX / 2 / RING_LARGE_BYTES &&
                       RING_SMALL_CHUNKS < UINT32_MAX / 2 / RING_SMALL_BYTES,
               "the backlog has 32 bits");
_Static_assert(CHUNK_UNUSED == 0 && CHUNK_OPEN < CHUNK_FULL,
               "a new ring is zeroed, and the drain compares states");

/* System V memory, since a file in memory would count against the limit of `ulimit -f`. */
static void *map_shared(int *id)
{
	*id = shmget(IPC_PRIVATE, sizeof(struct ring), IPC_CREAT | SHM_NORESERVE | 0600);
	if (*id < 0)
		return MAP_FAILED;

	void *memory = shmat(*id, NULL, 0);
	/* Linux lets processes attach to a removed segment until the last process has detached. */
	shmctl(*id, IPC_RMID, NULL);
	return memory;
}

static void hold_while_alive(pthread_mutex_t *mutex)
{
	pthread_mutexattr_t attributes;

	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
	pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
	pthread_mutex_init(mutex, &attributes);
	pthread_mutexattr_destroy(&attributes);
	pthread_mutex_lock(mutex);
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
	ring->is_shared = id;
	if (id)
		hold_while_alive(&ring->drainer_alive);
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
	if (!ring->owner && ring->backlog >= MAX_UNCLAIMED)
		ring_claim(ring, getpid(), header);
	return !ring->header.length || ring->header.writer == header->writer;
}

void ring_request(struct ring *ring, enum ring_command command)
{
	if (command == RING_SNAPSHOT)
		ring->snapshot_requests++;
	else
		ring->paused = command == RING_STOP;
	sem_post(&ring->wake_agent);
}

void ring_end(struct ring *ring)
{
	ring->ended = true;
	sem_post(&ring->wake_agent);
}

void ring_check_drainer(struct ring *ring)
{
	if (!ring->is_shared || ring->ended)
		return;

	int result = pthread_mutex_trylock(&ring->drainer_alive);
	if (result != EBUSY)
		ring_end(ring);
	if (result == EOWNERDEAD)
		pthread_mutex_unlock(&ring->drainer_alive);
}

/* Once one thread's wait has timed out, no thread waits again until the drain has made progress. */
static void wait_for_drain(struct ring *ring)
{
	uint64_t drained = UINT64_MAX, since_ns = 0;
	int errnum = errno;

	while (ring->backlog >= MAX_BACKLOG && !ring->ended && ring->stalled != ring->drained + 1) {
		if (drained != ring->drained) {
			drained = ring->drained;
			since_ns = monotonic_ns();
		} else if (monotonic_ns() - since_ns >= STALL_NS) {
			ring->stalled = drained + 1;
		}
		ring_check_drainer(ring);
		nanosleep(&(struct timespec){0, POLL_NS}, NULL);
	}
	errno = errnum;
}

/* Acquires the lowest free chunk in the range, so that few pages are ever touched. */
static struct chunk *acquire_between(struct ring *ring, uint32_t first, uint32_t end)
{
	for (uint32_t i = first / RING_WORD_BITS; i < end / RING_WORD_BITS; i++) {
		for (uint64_t word = ring->acquired[i]; ~word;) {
			uint32_t bit = (uint32_t)__builtin_ctzll(~word);

			if (atomic_compare_exchange_weak(&ring->acquired[i], &word,
			                                 word | (uint64_t)1 << bit))
				return &ring->chunks[i * RING_WORD_BITS + bit];
		}
	}
	return NULL;
}

struct chunk *ring_acquire(struct ring *ring, enum chunk_use use, size_t bytes, bool prefer_large)
{
	struct chunk *chunk = NULL;

	if (use != CHUNK_FOR_SAMPLES)
		wait_for_drain(ring);
	if (ring->ended || bytes > RING_LARGE_BYTES ||
	    ring->backlog >= (use == CHUNK_FOR_NAMES ? 3 : 2) * MAX_BACKLOG)
		return NULL;
	if (prefer_large)
		chunk = acquire_between(ring, 0, COMMON_LARGE_CHUNKS);
	if (!chunk && bytes <= RING_SMALL_BYTES)
		chunk = acquire_between(ring, RING_LARGE_CHUNKS, RING_CHUNKS);
	if (!chunk)
		chunk = acquire_between(ring, 0, RING_LARGE_CHUNKS);
	if (!chunk)
		ring->exhausted = true;
	return chunk;
}

void ring_open(struct ring *ring, struct chunk *chunk, uint32_t writer, enum chunk_use use)
{
	chunk->writer = writer;
	chunk->names = use == CHUNK_FOR_NAMES;
	for (size_t i = 0; i < RING_COUNTERS; i++)
		chunk->counters[i] = 0;
	chunk->committed = BUFFER_HEADER_BYTES;
	chunk->sequence = ring->sequence++;
	chunk->state = CHUNK_OPEN;
}

void ring_close(struct ring *ring, struct chunk *chunk)
{
	ring->backlog += ring_capacity(ring, chunk);
	chunk->state = CHUNK_FULL;
	if (ring->backlog >= WAKE_BACKLOG)
		sem_post(&ring->wake_drain);
}

void ring_release(struct ring *ring, struct chunk *chunk)
{
	size_t index = (size_t)(chunk - ring->chunks);

	chunk->state = CHUNK_UNUSED;
	ring->acquired[index / RING_WORD_BITS] &= ~((uint64_t)1 << index % RING_WORD_BITS);
	ring->backlog -= ring_capacity(ring, chunk);
	ring->drained++;
}

uint32_t ring_next_acquired(const struct ring *ring, uint32_t index)
{
	for (; index < RING_CHUNKS; index += RING_WORD_BITS - index % RING_WORD_BITS) {
		uint64_t rest = ring->acquired[index / RING_WORD_BITS] >> index % RING_WORD_BITS;

		if (rest)
			return index + (uint32_t)__builtin_ctzll(rest);
	}
	return RING_CHUNKS;
}
