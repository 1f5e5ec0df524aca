/* Linear probing in batches: each step prefetches, for the whole batch, what the next one reads. */
#include "heap/address_index.h"

#include "base/compiler.h"
#include "base/hash.h"
#include "base/pool.h"
#include "heap/array.h"

/* Objects within 512 bytes get slots side by side, since neighbours refer to each other most. */
#define NEAR_BITS 9
#define OBJECT_BITS 4

#define BATCH ((size_t)128)
#define MIN_TASK_LOOKUPS ((size_t)1 << 16) /* fewer are not worth a thread */

struct probe {
	size_t at;
	uint32_t tag;
};

struct lookup_task {
	struct pool_task task;
	const struct address_index *index;
	const uint64_t *addresses;
	uint32_t *nodes;
	size_t count, missing;
};

static inline void start_probes(const struct address_index *index, const uint64_t *addresses,
                                struct probe *probes, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		uint64_t hash = hash_mix((uintptr_t)index->slots, addresses[i] >> NEAR_BITS);

		probes[i].at = (hash + (addresses[i] >> OBJECT_BITS)) & index->mask;
		probes[i].tag = (uint32_t)(hash >> 32) & ~index->node_mask;
		__builtin_prefetch(&index->slots[probes[i].at]);
	}
}

/* Moves on to a slot that is free or has the probe's tag, and returns its node or NO_NODE. */
static inline uint32_t seek_tag(const struct address_index *index, struct probe *probe)
{
	uint32_t slot;

	while ((slot = index->slots[probe->at]) && (slot & ~index->node_mask) != probe->tag)
		probe->at = (probe->at + 1) & index->mask;
	return (slot & index->node_mask) - 1;
}

/* Moves on to a slot that is free or has the address, and returns its node or NO_NODE. */
static inline uint32_t seek_address(const struct address_index *index, struct probe *probe,
                                    uint64_t address)
{
	uint32_t node;

	while ((node = seek_tag(index, probe)) != NO_NODE && index->addresses[node] != address)
		probe->at = (probe->at + 1) & index->mask;
	return node;
}

bool address_index_init(struct address_index *index, const uint64_t *addresses, uint32_t count)
{
	struct probe probes[BATCH];
	size_t half = 1;

	while (half <= count)
		half *= 2;
	*index = (struct address_index){.slots = array_new(2 * half, sizeof(*index->slots)),
	                                .mask = 2 * half - 1,
	                                .node_mask = (uint32_t)(half - 1),
	                                .addresses = addresses};
	for (size_t first = 0; index->slots && first < count; first += BATCH) {
		size_t length = MIN(count - first, BATCH);

		start_probes(index, addresses + first, probes, length);
		for (size_t i = 0; i < length; i++)
			if (seek_address(index, &probes[i], addresses[first + i]) == NO_NODE)
				index->slots[probes[i].at] =
					probes[i].tag | (uint32_t)(first + i + 1);
	}
	return index->slots;
}

uint32_t address_index_find(const struct address_index *index, uint64_t address)
{
	struct probe probe;

	start_probes(index, &address, &probe, 1);
	return seek_address(index, &probe, address);
}

static void look_up(struct pool_task *base)
{
	struct lookup_task *task = (struct lookup_task *)base;
	const struct address_index index = *task->index; /* a copy, which no store can alias */
	struct probe probes[BATCH];
	size_t missing = 0;

	for (size_t first = 0; first < task->count; first += BATCH) {
		const uint64_t *addresses = task->addresses + first;
		uint32_t *nodes = task->nodes + first;
		size_t length = MIN(task->count - first, BATCH);

		start_probes(&index, addresses, probes, length);
		for (size_t i = 0; i < length; i++) {
			uint32_t node = seek_tag(&index, &probes[i]);

			if (node != NO_NODE)
				__builtin_prefetch(&index.addresses[node]);
		}
		for (size_t i = 0; i < length; i++) {
			nodes[i] = seek_address(&index, &probes[i], addresses[i]);
			missing += nodes[i] == NO_NODE;
		}
	}
	task->missing = missing;
}

size_t address_index_find_all(const struct address_index *index, const uint64_t *addresses,
                              uint32_t *nodes, size_t count, unsigned jobs)
{
	struct lookup_task tasks[POOL_MAX_JOBS];
	size_t share = MAX(count / COUNT_OF(tasks) + 1, MIN_TASK_LOOKUPS), missing = 0;
	struct pool pool;

	pool_init(&pool, count > share ? jobs : 1);
	for (size_t first = 0; first < count; first += share) {
		struct lookup_task *task = &tasks[first / share];

		*task = (struct lookup_task){.task.work = look_up,
		                             .index = index,
		                             .addresses = addresses + first,
		                             .nodes = nodes + first,
		                             .count = MIN(count - first, share)};
		pool_submit(&pool, &task->task);
	}
	for (const struct pool_task *task; (task = pool_collect(&pool));)
		missing += ((const struct lookup_task *)task)->missing;
	pool_free(&pool);
	return missing;
}
