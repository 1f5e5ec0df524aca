/* Keeps the table of sampled threads, and writes their samples. */
#include "sampler/sampled.h"

#include <stdlib.h>

#include "agent/clock.h"
#include "agent/methods.h"

#define MAX_TID (1U << 22) /* Linux's upper limit of thread ids */
#define MAX_THREADS UINT16_MAX

/* Writing stops after this long, so that samples cannot fall due faster than they are written. */
#define MAX_WRITING_NS (2 * (uint64_t)NS_PER_MS)
#define SAMPLES_PER_CHECK 32

/* About what the kernel takes to deliver a signal, which a handler cannot measure. */
#define SIGNAL_NS 10000

/* Slot 0 stays empty. Only the pages in use take memory. */
static _Atomic uint16_t slot_by_tid[MAX_TID];
static struct sampled_thread *_Atomic slots[MAX_THREADS + 1];
static size_t lowest_free = 1;

uint64_t sampled_stride(const struct sampled_thread *thread)
{
	return 1 +
	       (thread->walk_ns + SIGNAL_NS) * (1 + SAMPLED_REST_PER_COST) / sampled_period_ns();
}

struct sampled_thread *sampled_add(pid_t tid, uint64_t id)
{
	while (lowest_free <= MAX_THREADS && slots[lowest_free])
		lowest_free++;

	struct sampled_thread *thread = lowest_free <= MAX_THREADS && (uint32_t)tid < MAX_TID
	                                        ? calloc(1, sizeof(*thread))
	                                        : NULL;
	if (!thread)
		return NULL;
	thread->tid = tid;
	thread->due_ns = thread->tick_due_ns = UINT64_MAX;
	thread->stream = (struct stream){.use = CHUNK_FOR_SAMPLES, .thread = id};
	slots[lowest_free] = thread;
	slot_by_tid[tid] = (uint16_t)lowest_free;
	return thread;
}

void sampled_remove(struct sampled_thread *thread)
{
	size_t slot = atomic_exchange(&slot_by_tid[thread->tid], 0);

	slots[slot] = NULL;
	lowest_free = MIN(lowest_free, slot);
	stream_close(&thread->stream);
	free(thread->cached.words.items);
	free(thread);
}

struct sampled_thread *sampled_find(pid_t tid)
{
	return (uint32_t)tid < MAX_TID ? slots[slot_by_tid[tid]] : NULL;
}

bool sampled_lock(struct sampled_thread *thread)
{
	return !atomic_exchange(&thread->busy, true);
}

void sampled_unlock(struct sampled_thread *thread)
{
	thread->busy = false;
}

uint64_t sampled_due(const struct sampled_thread *thread, uint64_t clock_time_ns)
{
	return clock_time_ns < thread->due_ns
	               ? 0
	               : (clock_time_ns - thread->due_ns) / sampled_period_ns() + 1;
}

uint64_t sampled_consume_due(struct sampled_thread *thread, uint64_t clock_time_ns)
{
	uint64_t count = sampled_due(thread, clock_time_ns);

	thread->due_ns += count * sampled_period_ns();
	return count;
}

/* Measures the caller's CPU time, since being descheduled is no reason to stop writing. */
static bool has_written_too_long(uint64_t *began_ns)
{
	uint64_t now_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);

	if (!*began_ns)
		*began_ns = now_ns;
	return now_ns - *began_ns > MAX_WRITING_NS;
}

void sampled_write(struct sampled_thread *thread, const struct mlpd_sample *sample, bool is_cut,
                   uint64_t count, uint64_t time_ns)
{
	struct mlpd_event event = {
		.kind = MLPD_SAMPLE, .thread = thread->stream.thread, .sample = *sample};
	uint64_t root = sample->stack.depth ? sample->stack.methods[0] : 0;
	bool has_state = root == METHOD_BLOCKED || root == METHOD_READY;
	bool on_wall = has_state || agent.settings.sampler == SAMPLER_WALL;
	uint64_t spacing_ns = on_wall ? sampled_tick_ns() : 0, began_ns = 0;

	/* The walk may have written the names of lines, and a stream's time cannot go back. */
	thread->last_ns = MAX(thread->last_ns, thread->stream.encoder.time_ns);
	for (uint64_t left = count; left; left--) {
		if (left % SAMPLES_PER_CHECK == 0 && has_written_too_long(&began_ns)) {
			caveats_add(&agent.ring->caveats, CAVEAT_THROTTLED, left);
			break;
		}
		thread->last_ns = MAX(thread->last_ns, time_ns - (left - 1) * spacing_ns);
		event.time_ns = thread->last_ns;
		stream_put(&thread->stream, &event);
		stream_count(&thread->stream, COUNTER_SAMPLES);
	}
	if (is_cut)
		caveats_add(&agent.ring->caveats, CAVEAT_CUT_STACK, count);
	if (methods_interpreted && sample->stack.depth == has_state)
		caveats_add(&agent.ring->caveats, CAVEAT_INTERPRETED, count);
}

void sampled_write_stackless(struct sampled_thread *thread, uint32_t state, uint64_t count,
                             uint64_t time_ns)
{
	const uint64_t frames[] = {state, METHOD_NO_STACK};
	struct mlpd_stack stack = {state ? frames : frames + 1, NULL, state ? 2 : 1};

	sampled_write(thread, &(struct mlpd_sample){.stack = stack}, false, count, time_ns);
	if (count && !agent_owns_thread(thread->stream.thread))
		caveats_add(&agent.ring->caveats, CAVEAT_NO_STACK, count);
}

void sampled_flush(struct sampled_thread *thread, uint64_t cpu_ns, uint64_t time_ns)
{
	if (!sampled_lock(thread))
		return;
	if (thread->owed_ready)
		sampled_write_stackless(thread, METHOD_READY,
		                        atomic_exchange(&thread->owed_ready, 0), time_ns);
	sampled_write_stackless(thread, 0,
	                        agent.settings.sampler == SAMPLER_CPU
	                                ? sampled_consume_due(thread, cpu_ns)
	                                : atomic_exchange(&thread->owed, 0),
	                        time_ns);
	sampled_unlock(thread);
}
