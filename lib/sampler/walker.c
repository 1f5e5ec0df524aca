/* A lock-free pool of buffers for stack walks. */
#include "sampler/walker.h"

#include "agent/methods.h"
#include "unwind/backtrace.h"

/* This many threads can take a sample at once. Only the pages in use take memory. */
#define WALKERS 128

_Static_assert((WALKER_PAGE_BYTES & (WALKER_PAGE_BYTES - 1)) == 0, "pages are found by a mask");

static struct walker walkers[WALKERS];
static _Atomic size_t ever_used;

struct walker *walker_acquire(struct stream *names)
{
	for (size_t i = 0; i < WALKERS; i++) {
		struct walker *walker = &walkers[i];
		uint32_t turn = walker->turn;
		size_t used = ever_used;

		while (used <= i && !atomic_compare_exchange_weak(&ever_used, &used, i + 1))
			continue;
		if (turn & 1 || !atomic_compare_exchange_strong(&walker->turn, &turn, turn + 1))
			continue;
		walker->names = names;
		walker->count = 0;
		walker->is_cut = false;
		return walker;
	}
	return NULL;
}

void walker_release(struct walker *walker)
{
	walker->turn++;
}

/*
 * The wait is short: a walk waits for nothing, and blocks the signal by which the collector
 * suspends threads.
 */
void walker_wait_for_all(void)
{
	for (size_t i = 0; i < ever_used; i++)
		for (uint32_t turn = walkers[i].turn; turn & 1 && walkers[i].turn == turn;)
			nanosleep(&(struct timespec){0, 1}, NULL);
}

bool walker_add(struct walker *walker, uint32_t method, uint64_t offset)
{
	walker->frames[walker->count++] = method;
	walker->addresses[walker->count] = offset;
	return walker->count <= agent.settings.max_frames;
}

struct mlpd_sample walker_finish(struct walker *walker, uint32_t state)
{
	if (walker->is_cut)
		walker_add(walker, METHOD_TRUNCATED, 0);
	if (state)
		walker_add(walker, state, 0);

	struct mlpd_sample sample = {.ips = walker->addresses,
	                             .count = 1,
	                             .stack = backtrace_finish(walker->frames, walker->count)};
	/*
	 * This data version has no field for frame offsets, so mlpd-record finds them after the
	 * address.
	 */
	if (agent.settings.offsets)
		sample.count += backtrace_finish(walker->addresses + 1, walker->count).depth;
	return sample;
}

void walker_drop_state(struct walker *walker, struct mlpd_sample *sample)
{
	sample->stack.methods++;
	sample->stack.depth--;
	if (agent.settings.offsets) {
		walker->addresses[1] = walker->addresses[0];
		sample->ips++;
		sample->count--;
	}
}
