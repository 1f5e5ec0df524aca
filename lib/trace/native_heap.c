/* Replays native allocations and frees in time order, and totals the blocks by site. */
#include "trace/native_heap.h"

#include <stdlib.h>

#include "base/error.h"
#include "trace/native_events.h"
#include "wire/kinds.h"

/* An allocation or a free, as it is sorted by time. */
struct block_event {
	struct sort_key key;
	uint64_t address, size;
	uint64_t number : 63, allocates : 1; /* the number counts the events in file order */
	uint32_t site, thread;
};

struct live_block {
	struct allocated weight;
	uint32_t site, thread;
};

struct replay {
	struct native_heap *heap;
	const struct process *process;
	struct map by_address; /* 1 + an index into `blocks` */
	VEC(struct live_block) blocks;
	VEC(size_t) free_slots;
	uint64_t *latest; /* the address of each thread's latest allocation */
	uint64_t time_ns, bytes, most_bytes, peaks;
};

bool native_heap_has_frees(const struct process *process, struct mlpd_error *error)
{
	if (kind_exists(&process->dialect, MLPD_FINALIZE_END))
		return true;
	error_set(
		error, MLPD_ERROR_INVALID, 0,
		"below data version 13 a trace has no native frees; use the one that it was converted from");
	return false;
}

int native_heap_add(struct native_heap *heap, const struct mlpd_event *e, uint32_t site,
                    struct mlpd_error *error)
{
	uint64_t thread = map_get(&heap->threads, e->thread);
	bool allocates = e->kind == KIND_MALLOC;

	if (!thread && !map_set(&heap->threads, e->thread, thread = heap->threads.count + 1))
		return error_memory(error);
	while (allocates && heap->sites.count <= site)
		if (!vec_push(&heap->sites, (struct native_heap_site){0}))
			return error_memory(error);

	struct block_event record = {.key.time_ns = e->time_ns,
	                             .address = allocates ? e->alloc.object : e->finalize.object,
	                             .size = allocates ? e->alloc.size : 0,
	                             .number = heap->events++ & INT64_MAX,
	                             .allocates = allocates,
	                             .site = site,
	                             .thread = (uint32_t)(thread - 1)};
	return sorter_add(&heap->sorter, &record.key, sizeof(record), error);
}

static void add(struct allocated *sum, struct allocated weight)
{
	sum->objects += weight.objects;
	sum->bytes += weight.bytes;
}

/* Updates the peak lazily: a site unchanged since the latest peak still has the same blocks. */
static struct allocated *categories_of(const struct replay *replay, struct native_heap_site *site)
{
	if (site->peaks_seen != replay->peaks)
		site->categories[CATEGORY_PEAK] = site->categories[CATEGORY_LEAKED];
	site->peaks_seen = replay->peaks;
	return site->categories;
}

/* Looks for a peak only as time advances, so the order of simultaneous events is irrelevant. */
static void advance_time(struct replay *replay, uint64_t next_ns)
{
	struct native_heap *heap = replay->heap;
	uint64_t annotated_ns = replay->process->peak_ns;

	if (annotated_ns ? !replay->peaks && next_ns > annotated_ns
	                 : replay->bytes > replay->most_bytes) {
		replay->peaks++;
		replay->most_bytes = replay->bytes;
		heap->peak_ns = annotated_ns ? annotated_ns : replay->time_ns;
	}
	if (heap->on_level && replay->blocks.count)
		heap->on_level(heap->context, replay->time_ns, replay->bytes);
	replay->time_ns = next_ns;
}

static bool release(struct replay *replay, const struct block_event *record)
{
	struct native_heap *heap = replay->heap;
	size_t number =
		replay->blocks.count ? (size_t)map_get(&replay->by_address, record->address) : 0;

	if (!number)
		return true;

	const struct live_block *block = &replay->blocks.items[number - 1];
	struct allocated *categories = categories_of(replay, &heap->sites.items[block->site]);
	add(&categories[CATEGORY_LEAKED],
	    (struct allocated){-block->weight.objects, -block->weight.bytes});
	if (replay->latest[block->thread] == record->address)
		add(&categories[CATEGORY_TEMPORARY], block->weight);
	replay->bytes -= block->weight.bytes;
	if (heap->on_free)
		heap->on_free(heap->context, record->number, block->site);
	map_remove(&replay->by_address, record->address);
	return vec_push(&replay->free_slots, number);
}

static bool allocate(struct replay *replay, const struct block_event *record)
{
	struct mlpd_event e = {.time_ns = record->key.time_ns,
	                       .alloc = {.object = record->address, .size = record->size}};
	struct live_block block = {sampling_allocated(replay->process->sampling.native_mean, &e),
	                           record->site, record->thread};
	struct allocated *categories =
		categories_of(replay, &replay->heap->sites.items[block.site]);

	add(&categories[CATEGORY_ANY], block.weight);
	add(&categories[CATEGORY_LEAKED], block.weight);
	replay->bytes += block.weight.bytes;
	if (!replay->free_slots.count && !vec_push(&replay->blocks, block))
		return false;

	size_t number = replay->free_slots.count
	                        ? replay->free_slots.items[--replay->free_slots.count]
	                        : replay->blocks.count;
	replay->blocks.items[number - 1] = block;
	return map_set(&replay->by_address, record->address, number);
}

/* An allocation at a live address implies a missed free, as when the recording was paused. */
static bool replay_event(struct replay *replay, const struct block_event *record)
{
	bool allocates = record->allocates;

	if (record->key.time_ns != replay->time_ns)
		advance_time(replay, record->key.time_ns);
	if (record->address != NATIVE_UNSEEN && !release(replay, record))
		return false;
	if (allocates || record->address == NATIVE_UNSEEN)
		replay->latest[record->thread] = record->address;
	return !allocates || allocate(replay, record);
}

int native_heap_finish(struct native_heap *heap, const struct process *process,
                       struct mlpd_error *error)
{
	struct replay replay = {.heap = heap,
	                        .process = process,
	                        .latest = calloc(heap->threads.count + 1, sizeof(*replay.latest))};
	struct block_event record;
	int result = replay.latest ? sorter_finish(&heap->sorter, error) : error_memory(error);

	while (replay.latest && result >= 0 &&
	       (result = sorter_next(&heap->sorter, &record, error)) > 0)
		if (!replay_event(&replay, &record))
			result = error_memory(error);
	advance_time(&replay, UINT64_MAX);
	vec_each(site, &heap->sites)
		categories_of(&replay, site);
	map_free(&replay.by_address);
	free(replay.blocks.items);
	free(replay.free_slots.items);
	free(replay.latest);
	return result;
}

void native_heap_free(struct native_heap *heap)
{
	free(heap->sites.items);
	sorter_free(&heap->sorter);
	map_free(&heap->threads);
	*heap = (struct native_heap){0};
}
