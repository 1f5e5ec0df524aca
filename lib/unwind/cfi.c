/*
 * Interprets call frame information: the tables of DWARF 4, section 6.4, in the form of the Linux
 * Standard Base.
 */
#include "unwind/cfi.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>

#include "wire/leb128.h"

#if CAN_UNWIND

#define ENTRY_BYTES 64
#define MAX_REMEMBERED 8

enum {
	RBP = 6,
	RSP = 7,
	RETURN_ADDRESS = 16
};

/* Encodings of pointers. Compilers and linkers for x86-64 use no others here. */
enum {
	UDATA4 = 0x03,
	PCREL_SDATA4 = 0x1b,
	DATAREL_SDATA4 = 0x3b
};

/* Operations of DWARF expressions: the value of rbp plus an offset, and the word at an address. */
enum {
	PUSH_RBP_PLUS = 0x70 + RBP,
	DEREFERENCE = 0x06
};

enum operation {
	NOP = 0x00,
	ADVANCE_1 = 0x02,
	ADVANCE_2 = 0x03,
	ADVANCE_4 = 0x04,
	OFFSET_EXTENDED = 0x05,
	RESTORE_EXTENDED = 0x06,
	UNDEFINED = 0x07,
	SAME_VALUE = 0x08,
	IN_REGISTER = 0x09,
	REMEMBER = 0x0a,
	RECALL = 0x0b,
	DEFINE_CFA = 0x0c,
	CFA_REGISTER = 0x0d,
	CFA_OFFSET = 0x0e,
	CFA_EXPRESSION = 0x0f,
	EXPRESSION = 0x10,
	OFFSET_SIGNED = 0x11,
	ARGUMENTS_SIZE = 0x2e,
	/* These three have an operand in their low six bits. */
	ADVANCE = 0x40,
	OFFSET = 0x80,
	RESTORE = 0xc0
};

struct cfi_row {
	uint64_t cfa_register;
	int64_t cfa_offset, rbp_offset;
	bool rbp_lost, realigned, last;
};

struct machine {
	const uint8_t *at, *end;
	uint64_t code_unit;
	int64_t data_unit;
	uintptr_t location;
	struct cfi_row row, remembered[MAX_REMEMBERED];
	size_t depth;
	bool is_signal_frame;
};

static uint32_t fixed(struct machine *m, size_t size)
{
	uint32_t value = 0;

	memcpy(&value, m->at, size);
	m->at += size;
	return value;
}

static struct leb128 leb(struct machine *m)
{
	struct leb128 number = leb128_read_bytewise(m->at, LEB128_MAX_BYTES);

	m->at += number.length;
	return number;
}

static void save(struct machine *m, uint64_t reg, int64_t units)
{
	if (reg == RBP) {
		m->row.rbp_offset = units * m->data_unit;
		m->row.rbp_lost = false;
	}
}

/*
 * GCC gives a function that realigns its stack the expression "the word at rbp minus N". Any other
 * expression makes the row unusable.
 */
static void define_by_expression(struct machine *m)
{
	uint64_t length = leb(m).bits;
	const uint8_t *end = m->at + length;

	m->row.cfa_register = RETURN_ADDRESS;
	m->row.realigned = false;
	if (length && *m->at++ == PUSH_RBP_PLUS) {
		m->row.cfa_offset = -(int64_t)leb128_signed(leb(m));
		m->row.realigned = m->at + 1 == end && *m->at == DEREFERENCE;
	}
	m->at = end;
}

/* False for an operation that is not supported. */
static bool change_row(struct machine *m, uint8_t operation)
{
	uint64_t reg = 0;

	if ((operation >= OFFSET_EXTENDED && operation <= IN_REGISTER) || operation == EXPRESSION ||
	    operation == OFFSET_SIGNED)
		reg = leb(m).bits;
	switch (operation) {
	case OFFSET_EXTENDED:
		save(m, reg, (int64_t)leb(m).bits);
		return true;
	case OFFSET_SIGNED:
		save(m, reg, (int64_t)leb128_signed(leb(m)));
		return true;
	case RESTORE_EXTENDED:
	case SAME_VALUE:
		save(m, reg, 0);
		return true;
	case UNDEFINED:
		m->row.last |= reg == RETURN_ADDRESS;
		return true;
	case IN_REGISTER:
		leb(m);
		m->row.rbp_lost |= reg == RBP;
		return reg != RETURN_ADDRESS;
	case CFA_EXPRESSION:
		define_by_expression(m);
		return true;
	case EXPRESSION: {
		uint64_t length = leb(m).bits;

		m->at += length;
		m->row.rbp_lost |= reg == RBP;
		return true;
	}
	case DEFINE_CFA:
		m->row.cfa_register = leb(m).bits;
		__attribute__((fallthrough));
	case CFA_OFFSET:
		m->row.cfa_offset = (int64_t)leb(m).bits;
		return true;
	case CFA_REGISTER:
		m->row.cfa_register = leb(m).bits;
		return true;
	case ARGUMENTS_SIZE:
		leb(m);
		return true;
	default:
		return operation == NOP;
	}
}

static bool run(struct machine *m, uintptr_t pc)
{
	while (m->at < m->end && m->location <= pc) {
		uint8_t operation = *m->at++, operand = operation & 0x3f;

		if (operation >= RESTORE)
			save(m, operand, 0);
		else if (operation >= OFFSET)
			save(m, operand, (int64_t)leb(m).bits);
		else if (operation >= ADVANCE)
			m->location += operand * m->code_unit;
		else if (operation >= ADVANCE_1 && operation <= ADVANCE_4)
			m->location +=
				fixed(m, (size_t)1 << (operation - ADVANCE_1)) * m->code_unit;
		else if (operation == REMEMBER && m->depth < MAX_REMEMBERED)
			m->remembered[m->depth++] = m->row;
		else if (operation == RECALL && m->depth)
			m->row = m->remembered[--m->depth];
		else if (!change_row(m, operation))
			return false;
	}
	return true;
}

/*
 * Reads the common information entry (CIE) that a function's entry refers to, and runs its
 * instructions.
 */
static bool run_common(struct machine *m, const uint8_t *entry)
{
	m->at = entry;
	m->end = entry + sizeof(uint32_t) + fixed(m, 4);
	m->at += sizeof(uint32_t) + 1; /* the id and the version */

	const char *augmentation = (const char *)m->at;
	size_t letters = strlen(augmentation);
	m->at += letters + 1;
	m->code_unit = leb(m).bits;
	m->data_unit = (int64_t)leb128_signed(leb(m));
	leb(m); /* the column of the return address */
	m->is_signal_frame = strchr(augmentation, 'S');
	if (m->is_signal_frame)
		letters--;
	if (*augmentation != 'z' || augmentation[letters - 1] != 'R')
		return false;

	/* As R is the last letter with data, the last byte of the data is the encoding of
	 * addresses. */
	uint64_t length = leb(m).bits;
	m->at += length;
	return m->at[-1] == PCREL_SDATA4 && run(m, UINTPTR_MAX);
}

/* The entry (FDE) of the last function that starts at or before the address, or NULL. */
static const uint8_t *search(const uint8_t *header, uintptr_t pc)
{
	if (!header || header[0] != 1 || header[1] != PCREL_SDATA4 || header[2] != UDATA4 ||
	    header[3] != DATAREL_SDATA4)
		return NULL;

	const int32_t *words = (const int32_t *)header, *table = words + 3;
	size_t low = 0, high = (uint32_t)words[2];
	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if ((uintptr_t)(header + table[2 * middle]) <= pc)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? header + table[2 * low - 1] : NULL;
}

static struct frame_rule rule_of(const struct cfi_row *row)
{
	enum frame_base base = row->cfa_register == RSP ? FRAME_BY_RSP : FRAME_BY_RBP;

	if (row->last)
		return (struct frame_rule){.base = FRAME_LAST};
	if (row->cfa_register == RETURN_ADDRESS && row->realigned)
		return (struct frame_rule){.base = FRAME_REALIGNED, .top = row->cfa_offset};
	if (row->rbp_lost || (row->cfa_register != RSP && row->cfa_register != RBP))
		base = FRAME_UNKNOWN;
	return (struct frame_rule){base, row->cfa_offset, -row->rbp_offset};
}

struct native_function cfi_find(uintptr_t pc)
{
	struct native_function function = {0};
	struct dl_find_object object;
	struct machine m = {0};

	/* Some programs have no entry for _start. */
	if (pc - getauxval(AT_ENTRY) < ENTRY_BYTES)
		function.rule.base = FRAME_LAST;
	if (_dl_find_object((void *)pc, &object) != 0 || !(m.at = search(object.dlfo_eh_frame, pc)))
		return function;

	const uint8_t *entry = m.at, *end = entry + sizeof(uint32_t) + fixed(&m, 4);
	const uint8_t *common = entry + sizeof(uint32_t) - fixed(&m, 4), *own = m.at;
	uintptr_t start = (uintptr_t)(own + (int32_t)fixed(&m, 4)), size = fixed(&m, 4);
	uint64_t extra = leb(&m).bits;
	own = m.at + extra;
	if (pc - start >= size || !run_common(&m, common))
		return function;
	function = (struct native_function){start, size, {FRAME_UNKNOWN, 0, 0}};
	m.at = own;
	m.end = end;
	m.location = start;
	if (m.is_signal_frame)
		function.rule.base = FRAME_SIGNAL;
	else if (run(&m, pc))
		function.rule = rule_of(&m.row);
	return function;
}

struct native_file cfi_file(uintptr_t address)
{
	struct dl_find_object object;

	if (_dl_find_object((void *)address, &object) != 0)
		return (struct native_file){0};
	return (struct native_file){object.dlfo_link_map->l_name, object.dlfo_link_map->l_addr};
}

#else

struct native_function cfi_find(uintptr_t pc)
{
	(void)pc;
	return (struct native_function){0};
}

struct native_file cfi_file(uintptr_t address)
{
	(void)address;
	return (struct native_file){0};
}

#endif
