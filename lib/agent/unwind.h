/*
 * A stack walk that is some fifty times cheaper than Mono's. It remembers how to step out of each
 * return address, and stops where the stack is still as it was last time.
 */
#ifndef AGENT_UNWIND_H
#define AGENT_UNWIND_H

#include "agent/cfi.h"
#include "trace/settings.h"
#include "wire/quick.h"

#define UNWIND_RULES 16384
#define UNWIND_STEPS SETTINGS_MAX_FRAMES

struct registers {
	uintptr_t pc, sp, bp;
};

/* A frame_rule, in words rather than bytes. */
struct known_rule {
	uintptr_t pc;
	uint32_t id; /* of the method; 0 in native code */
	uint16_t top, rbp_below : 14, base : 2;
};

struct step {
	const uintptr_t *slot; /* of the return address */
	uintptr_t pc;
	uint32_t id;
	uint32_t depth, length; /* of `methods` and `bytes`, up to and with this step */
};

/* One thread's. All zero is fresh. */
struct unwinder {
	uintptr_t low, high; /* of the stack */
	uint32_t freed;      /* methods_freed, as of the rules */
	bool has_rules;
	size_t count;
	struct step steps[UNWIND_STEPS],
		fresh[UNWIND_STEPS]; /* the first root first, the second leaf first */
	uint64_t methods[UNWIND_STEPS];
	uint8_t bytes[UNWIND_STEPS * LEB128_MAX_BYTES];
	struct known_rule rules[UNWIND_RULES];
};

/* Finds the bounds of the calling thread's stack, without which every walk fails. */
void unwind_prepare(struct unwinder *unwinder);

/* Moves to the caller, reading only the thread's stack. Safe in a signal handler. */
static inline bool unwind_step(const struct unwinder *unwinder, struct registers *r,
                               struct frame_rule rule)
{
	uintptr_t top = (rule.base == FRAME_BY_RBP ? r->bp : r->sp) + (uintptr_t)rule.top;
	uintptr_t saved = top - (uintptr_t)rule.rbp_below;

	if ((rule.base != FRAME_BY_RSP && rule.base != FRAME_BY_RBP) || top <= r->sp ||
	    top > unwinder->high || top % sizeof(top) || saved <= unwinder->low || saved > top)
		return false;
	r->pc = ((const uintptr_t *)top)[-1];
	r->sp = top;
	if (rule.rbp_below)
		r->bp = *(const uintptr_t *)saved;
	return true;
}

/*
 * The managed frames from a return address on, valid until the next walk. They are in `methods`
 * too. False if there is a frame that only Mono can step out of.
 */
bool unwind(struct unwinder *unwinder, struct registers from, struct quick_frames *frames);

#endif
