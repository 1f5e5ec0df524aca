/*
 * The ring: the memory in which the agent's threads fill chunks with events, and from which the
 * drain writes the chunks out. Each event is committed as it is made, so when mlpd-record shares
 * and drains the ring, a program's death loses nothing. No function here waits for a lock, and a
 * signal handler may acquire, open and close chunks for samples.
 */
#ifndef RING_RING_H
#define RING_RING_H

#include <limits.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/types.h>

#include "mlpd.h"
#include "ring/caveats.h"
#include "ring/reserve.h"

/*
 * A stream begins in a small chunk, so that thousands of quiet threads need little address space.
 * The large chunks have the lower numbers. Only the chunks in use take memory.
 */
#define RING_LARGE_BYTES (128U << 10)
#define RING_SMALL_BYTES (4U << 10)
#define RING_LARGE_CHUNKS (sizeof(void *) == 8 ? 2048U : 768U)
#define RING_SMALL_CHUNKS (sizeof(void *) == 8 ? 65536U : 8192U)
#define RING_CHUNKS (RING_LARGE_CHUNKS + RING_SMALL_CHUNKS)
#define RING_WORD_BITS 64U
#define RING_HEADER_BYTES 16384
#define RING_FUNCTIONS (1U << 17)
#define RING_CHILDREN (1U << 16)
#define RING_PATH_BYTES (16U << 20)

enum chunk_state {
	CHUNK_UNUSED, /* free, or acquired and not yet opened */
	CHUNK_OPEN,
	CHUNK_FULL
};

/* What a chunk is for, which decides what happens when the drain has fallen behind. */
enum chunk_use {
	CHUNK_FOR_EVENTS,
	CHUNK_FOR_NAMES,  /* names reach the file first, and are dropped last */
	CHUNK_FOR_SAMPLES /* a signal handler writes samples, and must not wait */
};

enum ring_counter {
	COUNTER_SAMPLES,
	COUNTER_CALLS,
	COUNTER_ALLOCS,
	COUNTER_SNAPSHOTS,
	COUNTER_BLOCKS,
	COUNTER_COVERAGE, /* coverage method records */
	COUNTER_SPANS,
	RING_COUNTERS
};

/* Describes a chunk. The chunk's bytes are an MLPD buffer whose header lacks the length. */
struct chunk {
	_Alignas(64) _Atomic uint32_t state;
	_Atomic uint32_t committed; /* bytes */
	_Atomic uint64_t sequence;  /* the order in which chunks were opened */
	uint32_t writer;
	bool names; /* holds names, which are written before the events that use them */
	uint32_t counters[RING_COUNTERS];
};

/* A native function that needs a name. */
struct ring_function {
	_Atomic uint32_t writer; /* set last */
	uint32_t id, path;       /* its method id, and an offset into the ring's `paths` */
	uint64_t start, size;    /* size is 0 if no sample can hit the function */
	uint64_t bias;           /* the load bias of its file */
	uint64_t time_ns, thread;
};

/*
 * The first bytes of a writer's trace. To record the native heap, processes write from their start,
 * before it is known which process will load Mono. Each writer marks its chunks with its number,
 * and only the chunks of the ring's owner are written out.
 */
struct ring_header {
	uint32_t writer;         /* numbered from 1 */
	_Atomic uint32_t length; /* set last */
	uint8_t bytes[RING_HEADER_BYTES];
};

/* A trace file that a further Mono process of this recording has created. */
struct ring_child {
	_Atomic pid_t pid; /* set last */
	uint64_t device, inode;
};

enum ring_command {
	RING_START,
	RING_STOP,
	RING_SNAPSHOT
};

struct ring {
	uint64_t layout; /* detects a ring of another release or pointer size */
	bool is_shared;
	pthread_mutex_t drainer_alive; /* robust: the kernel releases it when mlpd-record dies */
	_Atomic pid_t owner;           /* the process whose agent has claimed the ring, or 0 */
	/* The output pattern for any further Mono with this ring; "" if it must not record. */
	char children_output[PATH_MAX];
	struct ring_header header;   /* the owner's header */
	pid_t command;               /* the process that mlpd-record has started */
	struct ring_header fallback; /* the command's header, used if no process claims the ring */
	_Atomic uint32_t writers;
	_Atomic bool has_mono;         /* the owner has loaded Mono */
	_Atomic bool saw_aot_compiler; /* a Mono recorded nothing, since it only compiled */
	_Atomic bool cannot_snapshot;  /* the owner's collector cannot walk the heap */
	sem_t wake_drain, wake_agent;
	_Atomic bool paused; /* as requested; the agent applies it */
	_Atomic bool ended;  /* final: nothing more will be written out */
	_Atomic uint32_t snapshot_requests;
	_Atomic uint64_t dropped; /* events */
	_Atomic bool exhausted;   /* events were dropped because every chunk was in use */
	_Atomic uint64_t sequence;
	_Atomic uint32_t backlog; /* bytes of the chunks that wait for the drain */
	_Atomic uint64_t drained; /* chunks written so far, which shows the drain's progress */
	_Atomic uint64_t stalled; /* `drained` + 1 when a wait for the drain last timed out */
	_Atomic uint64_t acquired[RING_CHUNKS / RING_WORD_BITS]; /* a bit for each chunk */
	_Alignas(64) struct caveats caveats;
	_Alignas(64) _Atomic uint32_t function_count;
	_Atomic uint64_t path_bytes;
	_Atomic uint32_t child_count; /* can exceed the length of `children` */
	struct ring_child children[RING_CHILDREN];
	struct chunk chunks[RING_CHUNKS];
	struct ring_function functions[RING_FUNCTIONS];
	char paths[RING_PATH_BYTES];
	struct reserve reserve; /* only the owner writes the reserve */
	_Alignas(4096) uint8_t large[RING_LARGE_CHUNKS][RING_LARGE_BYTES];
	uint8_t small[RING_SMALL_CHUNKS][RING_SMALL_BYTES];
};

/*
 * ring_create makes a ring for the caller to drain. If `id` is not NULL the ring is shared: other
 * processes can attach by that id while any process has the ring attached, and nothing stays behind
 * afterwards. Both functions return NULL on failure.
 */
struct ring *ring_create(int *id, struct mlpd_error *error);
struct ring *ring_attach(int id, struct mlpd_error *error);

/* Only for a shared ring. */
void ring_detach(struct ring *ring);

/* Makes the first writer that calls the ring's owner. True for that writer, on every call. */
bool ring_claim(struct ring *ring, pid_t owner, const struct ring_header *header);

/*
 * Whether the writer's chunks may still be written out. Claims an ownerless ring whose backlog is
 * large.
 */
bool ring_wants(struct ring *ring, const struct ring_header *header);

void ring_request(struct ring *ring, enum ring_command command);

/* Stops the recording for good, and lets waiting threads go on. */
void ring_end(struct ring *ring);

/* Ends the ring if mlpd-record has died, even if mlpd-record is still a zombie. */
void ring_check_drainer(struct ring *ring);

/*
 * Returns a free chunk of at least `bytes`, or NULL if there is none or the ring has ended. Unless
 * the chunk is for samples, this first waits for a drain that has fallen behind, for as long as the
 * drain makes progress. Write the buffer header, then call ring_open.
 */
struct chunk *ring_acquire(struct ring *ring, enum chunk_use use, size_t bytes, bool prefer_large);
void ring_open(struct ring *ring, struct chunk *chunk, uint32_t writer, enum chunk_use use);
void ring_close(struct ring *ring, struct chunk *chunk);

/* The drain calls this once it has written a full chunk. */
void ring_release(struct ring *ring, struct chunk *chunk);

/* The index of the first acquired chunk from `index` on, or RING_CHUNKS. */
uint32_t ring_next_acquired(const struct ring *ring, uint32_t index);

static inline uint32_t ring_capacity(const struct ring *ring, const struct chunk *chunk)
{
	return chunk < ring->chunks + RING_LARGE_CHUNKS ? RING_LARGE_BYTES : RING_SMALL_BYTES;
}

static inline uint8_t *ring_bytes(struct ring *ring, const struct chunk *chunk)
{
	size_t index = (size_t)(chunk - ring->chunks);

	return index < RING_LARGE_CHUNKS ? ring->large[index]
	                                 : ring->small[index - RING_LARGE_CHUNKS];
}

#endif
