/*
 * The filter's work on the native heap. A block that stays keeps its fate: its free stays too, from
 * whichever thread or time, and so do the time of the peak and the trace of a next allocation.
 * That takes a reading of its own, since a free can come before its allocation in the file.
 */
#ifndef FILTER_NATIVE_H
#define FILTER_NATIVE_H

#include "filter/calls.h"
#include "trace/native_heap.h"

/* Of one process. All zero is empty. */
struct sieve_blocks {
	struct ledger ledger;
	VEC(uint8_t) plan; /* two bits for each event */
	uint64_t peak_ns;
	/* In a later reading. */
	uint64_t events;
	struct map shown; /* the threads whose latest allocation is in the output */
};

/* Give it each event of the native heap, and then settle. The sieve must be set to the process. */
int sieve_blocks_plan(struct sieve_blocks *blocks, struct sieve *sieve,
                      const struct mlpd_event *event, struct mlpd_error *error);
int sieve_blocks_settle(struct sieve_blocks *blocks, const struct sieve *sieve,
                        struct mlpd_error *error);

void sieve_blocks_rewind(struct sieve_blocks *blocks);

/* Takes the same events again, and keeps what the plan says. */
void sieve_blocks_take(struct sieve_blocks *blocks, struct sieve *sieve,
                       const struct mlpd_event *event);

void sieve_blocks_free(struct sieve_blocks *blocks);

#endif
