/* Writes native allocations and frees as events of a synthetic class. */
#include "agent/malloc_events.h"

#include <errno.h>
#include <sys/mman.h>

#include "agent/allocs.h"
#include "agent/messages.h"
#include "agent/sampled_blocks.h"
#include "runtime/annotations.h"

/* The id of the synthetic class and of its vtable. No real address is this low. */
#define NATIVE_ID 8

/*
 * Points into a page that any kind of fork clears, as a child must not write to its parent's
 * chunks.
 */
static const bool *started = &(const bool){false};

static THREAD_LOCAL bool ignoring;

/* The state that `begin` saves for one intercepted call, and `end` restores. */
struct interception {
	struct agent_thread *thread;
	bool borrowed; /* the thread has ended, so `end` must free its state */
	int errnum;
};

void malloc_events_start(void)
{
	bool *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (page == MAP_FAILED) {
		messages_print("cannot record the native heap: %s", strerror(errno));
		return;
	}
	madvise(page, 1, MADV_WIPEONFORK);
	thread_put_name(&(struct mlpd_event){.kind = MLPD_CLASS_LOAD,
	                                     .klass = {NATIVE_ID, 0, NATIVE_CLASS}});
	thread_put_name(&(struct mlpd_event){.kind = MLPD_VTABLE_LOAD,
	                                     .vtable = {NATIVE_ID, 0, NATIVE_ID}});
	*page = true;
	started = page;
}

bool malloc_events_ignore(bool ignore)
{
	bool before = ignoring;

	ignoring = ignore;
	return before;
}

static inline bool is_wanted(void)
{
	return *started && !ignoring && atomic_load_explicit(&agent.live, memory_order_relaxed);
}

static inline void end(const struct interception *call)
{
	if (unlikely(call->borrowed))
		thread_destroy();
	errno = call->errnum;
	atomic_signal_fence(memory_order_seq_cst);
	ignoring = false;
}

/* Without Mono no service thread applies a pause, so this reads the ring's flag itself. */
static inline bool begin(struct interception *call)
{
	if (!is_wanted() || atomic_load_explicit(&agent.ring->paused, memory_order_relaxed))
		return false;
	ignoring = true;
	atomic_signal_fence(memory_order_seq_cst);
	*call = (struct interception){.borrowed = !thread_current && thread_ended, .errnum = errno};
	call->thread = thread_self();
	if (unlikely(!call->thread))
		end(call);
	else
		thread_records(call->thread);
	return call->thread;
}

static inline void put_free(struct agent_thread *thread, uintptr_t block, uint64_t time_ns)
{
	struct stream *stream = &thread->events;

	if (stream_has_room(stream, FAST_FINALIZED_BYTES) ||
	    stream_renew_near(stream, time_ns, 0, NATIVE_ID, block))
		stream_commit(stream,
		              fast_finalized(&stream->encoder, stream_end(stream), time_ns, block));
}

/*
 * To recognize temporary allocations, readers must know of the allocation that follows each sampled
 * block. If that allocation is not sampled, a free of NATIVE_UNSEEN stands for it.
 */
static bool sample_block(struct agent_thread *thread, uintptr_t block, size_t size)
{
	bool sampled = poisson_sampler_select(&thread->blocks, agent.settings.native_mean, size);

	if (sampled)
		sampled_blocks_add(block);
	else if (thread->sampled_last_block)
		put_free(thread, NATIVE_UNSEEN, thread_now(thread));
	thread->sampled_last_block = sampled;
	return sampled;
}

void malloc_events_allocated(const void *block, size_t size, struct registers caller)
{
	struct mlpd_alloc alloc = {.vtable = NATIVE_ID, .object = (uintptr_t)block, .size = size};
	struct encoded_stack frames;
	struct interception call;

	if (!block || !begin(&call))
		return;
	if ((!agent.settings.native_mean || sample_block(call.thread, (uintptr_t)block, size)) &&
	    unwind_mixed(&call.thread->mixed, caller, &frames))
		allocs_put(call.thread, &alloc,
		           agent.settings.max_frames ? &frames : &(struct encoded_stack){0},
		           COUNTER_BLOCKS);
	end(&call);
}

static inline bool was_written(const void *block)
{
	return block && is_wanted() &&
	       (!agent.settings.native_mean || sampled_blocks_remove((uintptr_t)block));
}

void malloc_events_freed(const void *block)
{
	struct interception call;

	if (!was_written(block) || !begin(&call))
		return;
	put_free(call.thread, (uintptr_t)block, thread_now(call.thread));
	end(&call);
}

uint64_t malloc_events_moving(const void *block)
{
	return was_written(block) ? clock_ns() : 0;
}

void malloc_events_moved(uintptr_t block, uint64_t since_ns, bool freed)
{
	struct interception call;

	if (since_ns && !freed && agent.settings.native_mean)
		sampled_blocks_add(block);
	if (!since_ns || !freed || !begin(&call))
		return;
	put_free(call.thread, block, thread_at(call.thread, since_ns));
	end(&call);
}

void malloc_events_prepare(void)
{
	if (!is_wanted())
		return;
	ignoring = true;

	struct agent_thread *thread = thread_self();
	if (thread)
		unwind_prepare(&thread->mixed);
	ignoring = false;
}
