/*
 * Collects the stacks of samples. A walk calls no function of Mono's and checks that each page of
 * the stack is readable, so a walk is safe on any thread and in a signal handler.
 */
#ifndef SAMPLER_WALKER_H
#define SAMPLER_WALKER_H

#include <signal.h>
#include <ucontext.h>

#include "agent/thread.h"

#define WALKER_PAGE_BYTES 4096U

/* Room for one walk, and its result. */
struct walker {
	_Atomic uint32_t turn; /* odd while the walker is in use */
	bool is_cut;           /* the walk did not reach the root */
	struct stream *names;  /* for lines that are new; NULL outside a signal handler */
	size_t count;
	frame_list frames;    /* leaf first, until walker_finish */
	frame_list addresses; /* the sampled address, then each frame's offset in its method */
	uintptr_t page[WALKER_PAGE_BYTES /
	               sizeof(uintptr_t)]; /* copied from another thread's stack */
};

/* NULL if all walkers are in use. */
struct walker *walker_acquire(struct stream *names);
void walker_release(struct walker *walker);

/* Returns once the walks that are under way have ended. Call before code is unmapped. */
void walker_wait_for_all(void);

/* False once the walk has more frames than the settings allow. */
bool walker_add(struct walker *walker, uint32_t method, uint64_t offset);

/* `state` is METHOD_BLOCKED or METHOD_READY for a root frame, or 0. The sample points into the
 * walker. */
struct mlpd_sample walker_finish(struct walker *walker, uint32_t state);

/* Takes the state's frame off the result of walker_finish again. */
void walker_drop_state(struct walker *walker, struct mlpd_sample *sample);

/* walk_own.c defines the next two functions where CAN_UNWIND is set, and walk_mono.c elsewhere. */

/* Call as the agent loads. False, with a message, if there can be no samples. */
bool walk_install(void);

/* Walks the calling thread, from its signal handler. */
void walk_interrupted(struct walker *walker, siginfo_t *info, ucontext_t *context);

/* Walks a thread that is blocked in the kernel. Exists only where CAN_UNWIND is set. */
void walk_blocked(struct walker *walker, uintptr_t pc, uintptr_t sp);

#endif
