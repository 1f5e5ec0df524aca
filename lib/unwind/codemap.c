/* Keeps code ranges in a hash table of linked lists. */
#include "unwind/codemap.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

/* A range is listed under each kilobyte that it touches, newest first. */
#define GRAIN_BITS 10
#define BUCKETS (1U << 16)
#define NODES_PER_BLOCK 8192

/* A lookup may still be reading a removed node, so nodes are reused but never freed. */
struct codemap_node {
	struct code_range range;
	struct codemap_node *_Atomic older;
	struct codemap_node *next_spare;
};

static struct codemap_node *_Atomic buckets[BUCKETS];
static _Atomic uint32_t reuses; /* a lookup that sees this change starts again */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards all changes */
static struct codemap_node *spares;

static struct codemap_node *_Atomic *bucket_of(uintptr_t address)
{
	return &buckets[(address >> GRAIN_BITS) % BUCKETS];
}

static uintptr_t next_grain(uintptr_t address)
{
	return ((address >> GRAIN_BITS) + 1) << GRAIN_BITS;
}

/* Nodes are allocated in blocks, as single long-lived nodes would fragment the program's heap. */
static struct codemap_node *allocate_node(void)
{
	static struct codemap_node *block;
	static size_t left;
	struct codemap_node *node = spares;

	if (node) {
		spares = node->next_spare;
		reuses++;
		return node;
	}
	if (!left && (block = calloc(NODES_PER_BLOCK, sizeof(*block))))
		left = NODES_PER_BLOCK;
	return left ? &block[--left] : NULL;
}

void codemap_add(uintptr_t start, size_t size, uint32_t id)
{
	struct codemap_node *node;

	pthread_mutex_lock(&lock);
	for (uintptr_t at = start; at - start < size && (node = allocate_node());
	     at = next_grain(at)) {
		node->range = (struct code_range){start, size, id};
		node->older = *bucket_of(at);
		*bucket_of(at) = node;
	}
	pthread_mutex_unlock(&lock);
}

static void remove_within(struct codemap_node *_Atomic *link, struct code_range chunk)
{
	for (struct codemap_node *node; (node = *link);) {
		if (node->range.start - chunk.start >= chunk.size) {
			link = &node->older;
			continue;
		}
		*link = node->older;
		node->next_spare = spares;
		spares = node;
	}
}

void codemap_remove_chunk(uintptr_t start)
{
	pthread_mutex_lock(&lock);

	const struct codemap_node *node = *bucket_of(start);
	while (node && (node->range.start != start || node->range.id))
		node = node->older;
	for (uintptr_t at = start; node && at - start < node->range.size; at = next_grain(at))
		remove_within(bucket_of(at), node->range);
	pthread_mutex_unlock(&lock);
}

struct code_range codemap_range(uintptr_t address)
{
	for (;;) {
		uint32_t before = reuses;
		const struct codemap_node *node = *bucket_of(address);

		while (node && address - node->range.start >= node->range.size && reuses == before)
			node = node->older;

		struct code_range range = node ? node->range : (struct code_range){0};
		atomic_thread_fence(memory_order_acquire);
		if (reuses == before)
			return range;
	}
}
