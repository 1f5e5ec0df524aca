/*
 * Finds the rule for unwinding code that Mono compiled for x86-64, by reading its first
 * instructions.
 */
#ifndef UNWIND_PROLOGUE_H
#define UNWIND_PROLOGUE_H

#include <stddef.h>

#include "unwind/cfi.h"

#define CALL_DIRECT 0xe8
#define CALL_DIRECT_BYTES 5

/* The rule at any call in the method; FRAME_UNKNOWN if the prologue is not recognized. */
struct frame_rule prologue_rule(const uint8_t *code, size_t size);

/*
 * The rule before the instruction at `offset`, where a signal may arrive. Without `knows_rbp` the
 * rule is based on rsp, and is then wrong in a finally block or after a stackalloc.
 */
struct frame_rule prologue_rule_at(const uint8_t *code, size_t size, size_t offset, bool knows_rbp);

/* The rule at a return address in a trampoline that no event has announced. */
struct frame_rule prologue_trampoline_rule(const uint8_t *pc);

/* Whether this return address is in a thrower, the trampoline by which managed code throws. */
bool prologue_is_in_thrower(const uint8_t *pc);

/*
 * When a check such as that of an array's bounds fails, it jumps to a stub at the method's end,
 * which calls a thrower. Returns the offset of the first stub from the offset `from` on, or 0.
 */
size_t prologue_find_throw_stubs(const uint8_t *code, size_t from, size_t size);

/*
 * If the method has called a thrower from a stub, returns the offset of the check that failed, and
 * else 0. `returns_to` is an offset too, and `thrower_sp` is the thrower's stack pointer.
 */
size_t prologue_failed_check(const uint8_t *code, size_t returns_to, const uintptr_t *thrower_sp);

#endif
