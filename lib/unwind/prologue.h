/*
 * Finds the rule for unwinding code that Mono compiled for x86-64, by reading its first
 * instructions.
 */
#ifndef UNWIND_PROLOGUE_H
#define UNWIND_PROLOGUE_H

#include <stddef.h>

#include "unwind/cfi.h"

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

#endif
