#include "agent/prologue.h"

#include <string.h>
#include <sys/mman.h>

#define PUSH_RBP_MOV_RBP_RSP "\x55\x48\x8b\xec"
#define SUB_RSP_8 "\x48\x83\xec"
#define SUB_RSP_32 "\x48\x81\xec"
#define MOV_RBP_8_RAX "\x48\x89\x45"
#define MOV_RBP_32_RAX "\x48\x89\x85"
#define RBP 5

#define RBP_FRAME ((struct frame_rule){FRAME_BY_RBP, 16, 16})

/* A frame this large is made a page at a time. */
#define PAGE_BYTES 4096

/* The stack pointer and six saved registers. */
#define LONGEST_PROLOGUE (7 + 6 * 8)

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

struct frame_rule prologue_rule(const uint8_t *code, size_t size)
{
	uint8_t copy[LONGEST_PROLOGUE + 16] = {0};
	struct reader reader = {
		memcpy(copy, code, size < LONGEST_PROLOGUE ? size : LONGEST_PROLOGUE)};
	struct frame_rule rule = {FRAME_UNKNOWN, 0, 0};
	int64_t frame = 0, offset;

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
	return rule;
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
