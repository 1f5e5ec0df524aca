/* Recognizes the x86-64 prologues and trampolines that Mono generates. */
#include "unwind/prologue.h"

#include <string.h>
#include <sys/mman.h>

#define PUSH_RBP "\x55"
#define MOV_RBP_RSP "\x48\x8b\xec"
#define SUB_RSP_8 "\x48\x83\xec"
#define SUB_RSP_32 "\x48\x81\xec"
#define TOUCH_STACK "\x48\x85\x24\x24"
#define MOV_EAX "\xb8"
#define COUNT_DOWN_RAX "\x48\x83\xe8\x01\x48\x83\xf8\x00\x75\xeb"
#define MOV_RBP_8_RAX "\x48\x89\x45"
#define MOV_RBP_32_RAX "\x48\x89\x85"
#define CALL_R11 "\x41\xff\xd3"
#define BREAKPOINT "\xcc"
#define POP_RBP 0x5d
#define LEAVE 0xc9
#define RET 0xc3
#define RBP 5
#define LOAD_ESI 0xbe
#define LOAD_EDI 0xbf
#define NOP 0x90
#define MAX_PADDING 3
#define LOAD_BYTES ((size_t)5)

#define UNKNOWN_FRAME ((struct frame_rule){.base = FRAME_UNKNOWN})
#define NO_FRAME ((struct frame_rule){.base = FRAME_BY_RSP, .top = 8})
#define RBP_FRAME ((struct frame_rule){FRAME_BY_RBP, 16, 16})

#define PAGE_BYTES 4096
#define MAX_THROWER_BYTES 256

/* Reads machine code. `end` limits the reader to the instructions that have run. */
struct reader {
	const uint8_t *at, *end;
};

#define SKIP(reader, bytes) skip(reader, bytes, sizeof(bytes) - 1)

static bool skip(struct reader *reader, const char *bytes, size_t length)
{
	if (length > (size_t)(reader->end - reader->at) || memcmp(reader->at, bytes, length) != 0)
		return false;
	reader->at += length;
	return true;
}

static int64_t immediate(struct reader *reader, size_t size)
{
	int32_t value = 0;

	if (size > (size_t)(reader->end - reader->at))
		return 0;
	memcpy(&value, reader->at, size);
	reader->at += size;
	return size == 1 ? (int8_t)value : value;
}

/* Parses "mov [rsp + offset], register". Returns the register, or -1 for any other instruction. */
static int read_save(struct reader *reader, int64_t *offset)
{
	static const size_t offset_sizes[] = {0, 1, 4};
	const uint8_t *at = reader->at;

	if (reader->end - at < 4 || (at[0] & ~4) != 0x48 || at[1] != 0x89 || at[2] >> 6 == 3 ||
	    (at[2] & 7) != 4 || at[3] != 0x24)
		return -1;
	reader->at += 4;
	*offset = immediate(reader, offset_sizes[at[2] >> 6]);
	return (at[0] & 4) << 1 | (at[2] >> 3 & 7);
}

/*
 * Mono allocates a large frame a page at a time, and a very large frame in a loop that counts in
 * rax.
 */
static int64_t read_frame_size(struct reader *reader)
{
	int64_t rounds = SKIP(reader, MOV_EAX) ? immediate(reader, 4) : 1, size = 0;

	for (;;) {
		int64_t step = SKIP(reader, SUB_RSP_8)    ? immediate(reader, 1)
		               : SKIP(reader, SUB_RSP_32) ? immediate(reader, 4)
		                                          : 0;

		if (!SKIP(reader, TOUCH_STACK))
			return size + step;
		size += SKIP(reader, COUNT_DOWN_RAX) ? rounds * step : step;
	}
}

static struct frame_rule read_prologue(struct reader reader, bool knows_rbp)
{
	struct frame_rule rule = NO_FRAME;
	int64_t offset;

	if (SKIP(&reader, PUSH_RBP)) {
		if (SKIP(&reader, MOV_RBP_RSP) && knows_rbp)
			return RBP_FRAME;
		return (struct frame_rule){FRAME_BY_RSP, read_frame_size(&reader) + 16, 16};
	}
	rule.top += read_frame_size(&reader);
	if (rule.top <= NO_FRAME.top)
		return UNKNOWN_FRAME;
	for (int saved; !rule.rbp_below && (saved = read_save(&reader, &offset)) >= 0;)
		if (saved == RBP)
			rule.rbp_below = rule.top - offset;
	return rule;
}

struct frame_rule prologue_rule(const uint8_t *code, size_t size)
{
	return read_prologue((struct reader){code, code + size}, true);
}

struct frame_rule prologue_rule_at(const uint8_t *code, size_t size, size_t offset, bool knows_rbp)
{
	struct frame_rule rule = read_prologue((struct reader){code, code + offset}, knows_rbp);
	bool has_rbp_frame = *code == (uint8_t)*PUSH_RBP;

	/* A finally block also ends in a return, but keeps the method's frame. */
	if (!offset ||
	    (offset < size && code[offset] == RET &&
	     (!has_rbp_frame || code[offset - 1] == LEAVE || code[offset - 1] == POP_RBP)))
		return NO_FRAME;
	return rule;
}

/*
 * Whether the bytes are safe to read, since a library's faulty unwind table can yield any address.
 * The bytes must not span more than two pages.
 */
static bool is_resident(const uint8_t *bytes, size_t length)
{
	uintptr_t page = (uintptr_t)bytes & -(uintptr_t)PAGE_BYTES;
	unsigned char resident[2] = {1, 1};

	return mincore((void *)page, (uintptr_t)bytes - page + length, resident) == 0 &&
	       resident[0] & resident[1] & 1;
}

bool prologue_is_in_thrower(const uint8_t *pc)
{
	return memcmp(pc - strlen(CALL_R11), CALL_R11 BREAKPOINT, strlen(CALL_R11 BREAKPOINT)) == 0;
}

/* A thrower makes its frame, saves all registers in it, and calls a function that never returns. */
static struct frame_rule thrower_rule(const uint8_t *pc)
{
	for (const uint8_t *start = pc; start > pc - MAX_THROWER_BYTES; start--) {
		struct reader reader = {start, pc};
		int64_t size = SKIP(&reader, SUB_RSP_32) ? immediate(&reader, 4) : 0, offset;

		if (size > 0 && read_save(&reader, &offset) >= 0)
			return (struct frame_rule){.base = FRAME_BY_RSP,
			                           .top = size + NO_FRAME.top};
	}
	return UNKNOWN_FRAME;
}

struct frame_rule prologue_trampoline_rule(const uint8_t *pc)
{
	struct reader reader = {pc, pc + strlen(MOV_RBP_8_RAX)};

	if (!is_resident(pc, strlen(MOV_RBP_8_RAX)))
		return UNKNOWN_FRAME;
	/*
	 * A trampoline with an rbp frame stores the callee's result in that frame right after the
	 * call.
	 */
	if (SKIP(&reader, MOV_RBP_8_RAX) || SKIP(&reader, MOV_RBP_32_RAX))
		return RBP_FRAME;
	if (*pc == (uint8_t)*BREAKPOINT && is_resident(pc - MAX_THROWER_BYTES, MAX_THROWER_BYTES) &&
	    prologue_is_in_thrower(pc))
		return thrower_rule(pc);
	return UNKNOWN_FRAME;
}

/*
 * A stub loads its distance from the check into esi and the exception's token into edi. Up to three
 * NOPs then align its call. Returns the stub's size, or 0 if there is none at `at`.
 */
static size_t throw_stub_size(const uint8_t *code, size_t at, size_t size)
{
	size_t call = at + 2 * LOAD_BYTES;

	if (call >= size || code[at] != LOAD_ESI || code[at + LOAD_BYTES] != LOAD_EDI)
		return 0;
	for (int padding = 0; padding < MAX_PADDING && call + 1 < size && code[call] == NOP;
	     padding++)
		call++;
	return code[call] == CALL_DIRECT ? call + CALL_DIRECT_BYTES - at : 0;
}

size_t prologue_find_throw_stubs(const uint8_t *code, size_t from, size_t size)
{
	for (size_t at = from; CAN_UNWIND && at < size; at++)
		if (throw_stub_size(code, at, size))
			return at;
	return 0;
}

/* The thrower passes the stub's distance on as its third argument on the stack. */
size_t prologue_failed_check(const uint8_t *code, size_t returns_to, const uintptr_t *thrower_sp)
{
	size_t shortest = 2 * LOAD_BYTES + CALL_DIRECT_BYTES, distance = thrower_sp[2];

	if (!code || distance >= returns_to)
		return 0;
	for (size_t size = shortest; size <= shortest + MAX_PADDING && size < distance; size++)
		if (throw_stub_size(code, returns_to - size, returns_to) == size)
			return returns_to - distance;
	return 0;
}
