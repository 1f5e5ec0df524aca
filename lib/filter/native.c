#include "filter/native.h"

#include <stdlib.h>

#include "base/error.h"
#include "trace/native_events.h"
#include "wire/kinds.h"

#define EVENTS_PER_BYTE 4

enum {
	STAYS = 1,     /* it is an allocation that is wanted */
	FREES_KEPT = 2 /* it is the end of such a block */
};

static void note(struct sieve_blocks *blocks, uint64_t event, unsigned bits)
{
	blocks->plan.items[event / EVENTS_PER_BYTE] |=
		(uint8_t)(bits << event % EVENTS_PER_BYTE * 2);
}

static unsigned noted(const struct sieve_blocks *blocks, uint64_t event)
{
	return event / EVENTS_PER_BYTE < blocks->plan.count
	               ? (unsigned)blocks->plan.items[event / EVENTS_PER_BYTE] >>
	                         event % EVENTS_PER_BYTE * 2
	               : 0;
}

int sieve_blocks_plan(struct sieve_blocks *blocks, struct sieve *sieve, const struct mlpd_event *e,
                      struct mlpd_error *error)
{
	uint64_t event = blocks->ledger.events;
	bool stays = e->kind == KIND_MALLOC && sieve_keeps_deed(sieve, &(struct stack){0}, e);

	if (event % EVENTS_PER_BYTE == 0 && !vec_push(&blocks->plan, 0))
		return error_memory(error);
	note(blocks, event, stays ? STAYS : 0);
	return ledger_add(&blocks->ledger, e, stays, error);
}

static void on_free(void *context, uint64_t event, uint32_t stays)
{
	note(context, event, stays ? FREES_KEPT : 0);
}

int sieve_blocks_settle(struct sieve_blocks *blocks, const struct sieve *sieve,
                        struct mlpd_error *error)
{
	struct ledger *ledger = &blocks->ledger;

	ledger->context = blocks;
	ledger->on_free = on_free;

	int result = ledger_settle(ledger, sieve->names, error);
	blocks->peak_ns = ledger->peak_ns;
	ledger_free(ledger);
	return result;
}

void sieve_blocks_rewind(struct sieve_blocks *blocks)
{
	blocks->events = 0;
	map_free(&blocks->shown);
}

static void keep_free(struct sieve *sieve, const struct mlpd_event *like, uint64_t block)
{
	sieve_keep(sieve, &(struct mlpd_event){KIND_FREE, .time_ns = like->time_ns,
	                                       .thread = like->thread, .finalize = {block}});
}

void sieve_blocks_take(struct sieve_blocks *blocks, struct sieve *sieve, const struct mlpd_event *e)
{
	unsigned plan = noted(blocks, blocks->events++);
	bool allocates = e->kind == KIND_MALLOC;

	if (plan & STAYS) {
		sieve->selected = true;
		sieve->failed |= !map_set(&blocks->shown, e->thread, 1);
		sieve_keep(sieve, e);
		return;
	}
	if (plan & FREES_KEPT)
		keep_free(sieve, e, allocates ? e->alloc.object : e->finalize.object);
	if ((allocates || e->finalize.object == NATIVE_UNSEEN) &&
	    map_get(&blocks->shown, e->thread)) {
		map_remove(&blocks->shown, e->thread);
		if (kind_exists(&sieve->names->dialect, MLPD_FINALIZE_END))
			keep_free(sieve, e, NATIVE_UNSEEN);
	}
}

void sieve_blocks_free(struct sieve_blocks *blocks)
{
	ledger_free(&blocks->ledger);
	free(blocks->plan.items);
	map_free(&blocks->shown);
}
