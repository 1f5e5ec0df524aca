/*
 * An unwinder that is some fifty times cheaper than Mono's stack walk. It caches the rule for each
 * return address, and stops where the stack is unchanged since the previous walk.
 */
#ifndef UNWIND_UNWIND_H
#define UNWIND_UNWIND_H

#include <ucontext.h>

#include "runtime/settings.h"
#include "unwind/cfi.h"
#include "wire/encode_fast.h"

#define UNWIND_RULES 16384
#define UNWIND_FRAMES SETTINGS_MAX_FRAMES

struct registers {
	uintptr_t pc, sp, bp;
};

/* The registers of the caller of the function that uses this macro. */
#define UNWIND_CALLER unwind_caller(__builtin_frame_address(0))

static ALWAYS_INLINE struct registers unwind_caller(const uintptr_t *frame)
{
	return (struct registers){frame[1], (uintptr_t)(frame + 2), frame[0]};
}

/* Where a signal interrupted the thread, or 0 on an unknown processor. */
static inline uintptr_t unwind_context_pc(const ucontext_t *context)
{
#if defined(__x86_64__)
	return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
#elif defined(__i386__)
	return (uintptr_t)context->uc_mcontext.gregs[REG_EIP];
#elif defined(__aarch64__)
	return context->uc_mcontext.pc;
#elif defined(__arm__)
	return context->uc_mcontext.arm_pc;
#else
	(void)context;
	return 0;
#endif
}

/* Hides from stacks a function of the agent that only forwards a call of the program's. */
#define UNWIND_HIDDEN __attribute__((section("mlpd_hidden")))

enum code_kind {
	CODE_KIND_NATIVE,
	CODE_KIND_MANAGED,
	CODE_KIND_AGENT
};

#define RULE_ID_BITS 30
#define RULE_KIND_BITS 2
#define RULE_TOP_BITS 15
#define RULE_RBP_BITS 14
#define RULE_BASE_BITS 3

/* A cached frame_rule, packed, with its offsets in words rather than bytes. */
struct cached_rule {
	uintptr_t pc;
	uint32_t id : RULE_ID_BITS; /* 0 for a frame that stacks leave out */
	uint32_t kind : RULE_KIND_BITS;
	uint32_t top : RULE_TOP_BITS, rbp_below : RULE_RBP_BITS, base : RULE_BASE_BITS;
};

_Static_assert(sizeof(struct cached_rule) == sizeof(uintptr_t) + 8,
               "the bit-fields fill two words");
_Static_assert(CODE_KIND_AGENT < 1 << RULE_KIND_BITS, "every code_kind fits");
_Static_assert(FRAME_LAST < 1 << RULE_BASE_BITS, "every frame_base fits");
_Static_assert(FRAME_UNKNOWN == 0, "a rule that does not fit keeps the base 0");

struct unwind_frame {
	const uintptr_t *slot; /* where the return address is on the stack */
	uintptr_t pc;
	uint32_t id;
	enum code_kind kind; /* after `join`: the last frame's so far, or the agent's if any is */
	uint32_t depth, length; /* used of `methods` and `bytes`, up to and including this frame */
};

/* The unwinder of one thread. A zeroed struct is ready for use. */
struct unwinder {
	uintptr_t low, high; /* bounds of the stack */
	uint32_t freed;      /* the value of methods_freed for which `rules` are valid */
	bool has_rules;
	size_t count;
	struct unwind_frame stack[UNWIND_FRAMES],
		fresh[UNWIND_FRAMES];        /* `stack` is root first, `fresh` leaf first */
	uint64_t methods[2 * UNWIND_FRAMES]; /* with room for transitions */
	uint8_t bytes[2 * UNWIND_FRAMES * LEB128_MAX_BYTES];
	struct cached_rule rules[UNWIND_RULES];
};

/* Finds the bounds of the calling thread's stack, without which every walk fails. */
void unwind_prepare(struct unwinder *unwinder);

/*
 * Finds the managed frames from a return address outwards. They are valid until the next walk.
 * False if the stack has a frame that only Mono can unwind.
 */
bool unwind(struct unwinder *unwinder, struct registers from, struct encoded_stack *frames);

/* Whether the last walk found that the innermost managed frame is throwing an exception. */
bool unwind_found_throw(const struct unwinder *unwinder);

/*
 * After unwind_found_throw: if a check such as that of an array's bounds has failed, the id for the
 * check's line. Otherwise 0.
 */
uint32_t unwind_failed_check(const struct unwinder *unwinder);

/*
 * Like `unwind`, with native frames too; an unwinder must not be used for both. Never calls Mono,
 * and marks a stack that cannot be followed as truncated. False if the agent is among the callers.
 */
bool unwind_mixed(struct unwinder *unwinder, struct registers from, struct encoded_stack *frames);

#endif
