#include "agent/prologue.h"

#include <string.h>
#include <sys/mman.h>

#define PUSH_RBP_MOV_RBP_RSP "\x55\x48\x8b\xec"
#define SUB_RSP_8 "\x48\x83\xec"
#define SUB_RSP_32 "\x48\x81\xec"
#define MOV_RBP_8_RAX "\x48\x89\x45"
#define MOV_RBP_32_RAX "\x48\x89\x85"
#define ADD_RSP_8 "\x48\x83\xc4"
#define ADD_RSP_32 "\x48\x81\xc4"
#define LEAVE 0xc9
#define RET 0xc3
#define RBP 5

#define RBP_FRAME ((struct frame_rule){FRAME_BY_RBP, 16, 16})

/* A frame this large is made a page at a time. */
#define PAGE_BYTES 4096

/* The stack pointer and six saved registers. */
#define LONGEST_PROLOGUE (7 + 6 * 8)

/* From the end of the frame to the jump of a tail call. */
#define LONGEST_EXIT (7 + 10)

struct reader {
	const uint8_t *at;
};

static bool skip(struct reader *reader, const char *bytes)
{
	if (memcmp(reader->at, bytes, strlen(bytes)) != 0)
		return false;
	reader->at += strlen(bytes);
	return true;
}

static int64_t immediate(struct reader *reader, size_t size)
{
	int32_t value = size == 1 ? (int8_t)*reader->at : 0;

	if (size == 4)
		memcpy(&value, reader->at, size);
	reader->at += size;
	return value;
}

/* "mov [rsp + offset], register". Returns the register, or -1 for any other instruction. */
static int read_save(struct reader *reader, int64_t *offset)
{
	static const size_t offset_sizes[] = {0, 1, 4};
	const uint8_t *at = reader->at;
	size_t mode = at[2] >> 6;

	if ((at[0] & ~4) != 0x48 || at[1] != 0x89 || mode == 3 || (at[2] & 7) != 4 || at[3] != 0x24)
		return -1;
	reader->at += 4;
	*offset = immediate(reader, offset_sizes[mode]);
	return (at[0] & 4) << 1 | (at[2] >> 3 & 7);
}

/* Sets *length to that of the instructions which the rule rests on. */
static struct frame_rule read_prologue(const uint8_t *code, size_t size, size_t *length)
{
	uint8_t copy[LONGEST_PROLOGUE + 16] = {0};
	struct reader reader = {
		memcpy(copy, code, size < LONGEST_PROLOGUE ? size : LONGEST_PROLOGUE)};
	struct frame_rule rule = {FRAME_UNKNOWN, 0, 0};
	int64_t frame = 0, offset;

	*length = strlen(PUSH_RBP_MOV_RBP_RSP);
	if (skip(&reader, PUSH_RBP_MOV_RBP_RSP))
		return RBP_FRAME;
	if (skip(&reader, SUB_RSP_8))
		frame = immediate(&reader, 1);
	else if (skip(&reader, SUB_RSP_32))
		frame = immediate(&reader, 4);
	if (frame <= 0 || frame >= PAGE_BYTES)
		return rule;
	rule = (struct frame_rule){FRAME_BY_RSP, frame + 8, 0};
	for (int saved; !rule.rbp_below && (saved = read_save(&reader, &offset)) >= 0;)
		if (saved == RBP)
			rule.rbp_below = rule.top - offset;
	*length = (size_t)(reader.at - copy);
	return rule;
}

struct frame_rule prologue_rule(const uint8_t *code, size_t size)
{
	return read_prologue(code, size, &(size_t){0});
}

bool prologue_holds_at(const uint8_t *code, size_t size, size_t offset)
{
	size_t length;

	read_prologue(code, size, &length);
	if (offset < length)
		return false;

	/* The frame is gone after these. A tail call may then load its target before it jumps. */
	for (size_t back = 1; back <= LONGEST_EXIT && back <= offset; back++) {
		const uint8_t *at = code + offset - back;

		if (*at == LEAVE || (back >= strlen(ADD_RSP_8) &&
		                     (memcmp(at, ADD_RSP_8, strlen(ADD_RSP_8)) == 0 ||
		                      memcmp(at, ADD_RSP_32, strlen(ADD_RSP_32)) == 0)))
			return false;
	}
	return code[offset] != RET;
}

struct frame_rule prologue_trampoline_rule(const uint8_t *pc)
{
	struct reader reader = {pc};
	uintptr_t page = (uintptr_t)pc & -(uintptr_t)PAGE_BYTES;
	unsigned char resident[2];

	/* A library's wrong unwind table can lead anywhere. */
	if (mincore((void *)page, (uintptr_t)pc - page + strlen(MOV_RBP_8_RAX), resident) < 0 ||
	    !(resident[0] & 1))
		return (struct frame_rule){FRAME_UNKNOWN, 0, 0};
	/* Those with a frame by rbp store the callee's result in it at once. */
	return skip(&reader, MOV_RBP_8_RAX) || skip(&reader, MOV_RBP_32_RAX)
	               ? RBP_FRAME
	               : (struct frame_rule){FRAME_UNKNOWN, 0, 0};
}
