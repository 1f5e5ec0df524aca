/*
 * A stack walk that is some fifty times cheaper than Mono's. It remembers how to step out of each
 * return address, and stops where the stack is still as it was last time.
 */
#ifndef UNWIND_UNWIND_H
#define UNWIND_UNWIND_H

#include "runtime/settings.h"
#include "unwind/cfi.h"
#include "wire/encode_fast.h"

#define UNWIND_RULES 16384
#define UNWIND_STEPS SETTINGS_MAX_FRAMES

struct registers {
	uintptr_t pc, sp, bp;
};

/* Of the caller of the function that uses it. */
#define UNWIND_CALLER unwind_caller(__builtin_frame_address(0))

static ALWAYS_INLINE struct registers unwind_caller(const uintptr_t *frame)
{
	return (struct registers){frame[1], (uintptr_t)(frame + 2), frame[0]};
}

/* For a function of the agent that only passes a call of the program's on. */
#define UNWIND_UNSEEN __attribute__((section("mlpd_unseen")))

enum frame_sort {
	SORT_NATIVE,
	SORT_MANAGED,
	SORT_AGENT
};

/* A frame_rule, in words rather than bytes. */
struct known_rule {
	uintptr_t pc;
	uint32_t id : 30, sort : 2; /* 0 for a frame that stacks leave out */
	uint32_t top : 15, rbp_below : 14, base : 3;
};

struct unwind_frame {
	const uintptr_t *slot; /* of the return address */
	uintptr_t pc;
	uint32_t id;
	enum frame_sort sort; /* once joined: of the last frame so far, or the agent's if any is */
	uint32_t depth, length; /* of `methods` and `bytes`, up to and with this step */
};

/* One thread's. All zero is fresh. */
struct unwinder {
	uintptr_t low, high; /* of the stack */
	uint32_t freed;      /* methods_freed, as of the rules */
	bool has_rules;
	size_t count;
	struct unwind_frame steps[UNWIND_STEPS],
		fresh[UNWIND_STEPS];        /* the first root first, the second leaf first */
	uint64_t methods[2 * UNWIND_STEPS]; /* with room for transitions */
	uint8_t bytes[2 * UNWIND_STEPS * LEB128_MAX_BYTES];
	struct known_rule rules[UNWIND_RULES];
};

/* Finds the bounds of the calling thread's stack, without which every walk fails. */
void unwind_prepare(struct unwinder *unwinder);

/*
 * The managed frames from a return address on, valid until the next walk. False if there is a
 * frame that only Mono can step out of.
 */
bool unwind(struct unwinder *unwinder, struct registers from, struct encoded_stack *frames);

/* Whether the last walk found that the innermost managed frame is throwing an exception. */
bool unwind_found_throw(const struct unwinder *unwinder);

/*
 * Native frames too, for an unwinder that does nothing else. It never calls Mono, and marks a stack
 * that it cannot follow as truncated. False if the agent is among the callers.
 */
bool unwind_mixed(struct unwinder *unwinder, struct registers from, struct encoded_stack *frames);

#endif
