/*
 * Declares the operations that layout.h describes events with, and that each codec implements.
 *
 * A codec defines READING (it fills events in) and BINARY (it reads or writes MLPD, not text) as 0
 * or 1, includes this file, defines `struct wire` with a member `dialect` and the operations, and
 * then includes layout.h. Errors are sticky: later operations read zeros and empty lists, and the
 * codec checks once per event. An operation stores through its pointer only when READING.
 */
#ifndef WIRE_CODEC_OPS_H
#define WIRE_CODEC_OPS_H

#include <string.h>

#include "base/compiler.h"
#include "wire/enum_names.h"
#include "wire/kinds.h"
#include "wire/name_lookup.h"

/* How MLPD stores a field. The text codecs use the coding to refuse what MLPD could not hold. */
enum coding {
	ULEB,
	SLEB,
	INT, /* a ULEB that passed through a C int, so is sign-extended from 2^31 up */
	BYTE,
	TINY,    /* under 128, where a byte and a ULEB are the same */
	SHIFTED, /* TINY, and one less than the value */
	IN_TAG,  /* 1 to 3, in bits 4 and 5 of the event's first byte */
	FIXED16,
	FIXED32,
	FIXED64,
	POINTER,    /* SLEB from the buffer's pointer base */
	OBJECT,     /* SLEB from the object base, in units of 8 */
	METHOD,     /* SLEB from the previous method */
	ABSOLUTE,   /* an address as an SLEB */
	TERMINATED, /* a string up to a NUL, or a list up to a 0 */
	COUNTED,    /* a string or list after its length */
	/* A flag: JSON Lines may leave the key out. */
	OPTIONAL = 0x100
};

struct list {
	const char *key;
	void *items; /* the address of the event's pointer */
	size_t *count;
	size_t item_size;
	enum coding coding;
	size_t index;
};

struct wire;

/*
 * A CODEC_OP is always inlined, so that its constant arguments fold away; but not without
 * optimization, where the frames would add up to more than a signal handler's stack. A CODEC_BULKY
 * function is inlined only into CODEC_HOT functions, as a copy for each field is slow to compile.
 */
#ifdef __OPTIMIZE__
#define CODEC_OP static ALWAYS_INLINE
#else
#define CODEC_OP static inline
#endif
#ifdef __clang__ /* whose flatten reaches only one level of calls */
#define CODEC_BULKY CODEC_OP
#else
#define CODEC_BULKY static
#endif
#define CODEC_HOT __attribute__((flatten))
#define NOINLINE __attribute__((noinline))

CODEC_OP void fail(struct wire *w, const char *key, const char *why);
CODEC_OP void number(struct wire *w, const char *key, uint64_t *value, unsigned coding);
CODEC_OP void integer(struct wire *w, const char *key, int64_t *value, unsigned coding);
CODEC_OP void real(struct wire *w, const char *key, double *value);
CODEC_BULKY void string(struct wire *w, const char *key, const char **value, unsigned coding);

/* Returns item `index` of a list, or ends the list and returns NULL. */
CODEC_OP void *list_next(struct wire *w, struct list *list);

/* For MLPD, binary.h implements the operations from here on. */
CODEC_OP void address(struct wire *w, const char *key, uint64_t *value, unsigned coding,
                      enum role role);
CODEC_OP void enum_field(struct wire *w, const char *key, uint32_t *value, unsigned coding,
                         const struct enum_entry *table);
CODEC_OP void ips(struct wire *w, struct mlpd_sample *sample);
CODEC_OP void frames(struct wire *w, struct mlpd_stack *stack, bool sampled);

/* Whether an optional key is present. Only the JSON parser has to look; the other codecs know. */
#if READING && !BINARY
CODEC_OP bool present(struct wire *w, const char *key, bool known);
#else
CODEC_OP bool present(struct wire *w, const char *key, bool known)
{
	(void)w;
	(void)key;
	return known;
}
#endif

static inline void *list_item(const struct list *list)
{
	char *items;

	memcpy(&items, list->items, sizeof(items));
	return items + list->index * list->item_size;
}

/* Returns why a field cannot hold the value, or NULL if the value fits. */
CODEC_OP const char *range_error(const struct dialect *dialect, uint64_t value, unsigned coding)
{
	const char *const range = "is out of range for this data version";

	switch (coding & ~(unsigned)OPTIONAL) {
	case INT:
		return value >> 31 == UINT64_MAX >> 31 ? range : NULL;
	case BYTE:
		return value > UINT8_MAX ? range : NULL;
	case TINY:
		return value > INT8_MAX ? range : NULL;
	case SHIFTED:
		return value - 1 > INT8_MAX ? range : NULL;
	case IN_TAG:
		return value - 1 > 2 ? range : NULL;
	case FIXED16:
		return value > UINT16_MAX ? range : NULL;
	case FIXED32:
		return value > UINT32_MAX ? range : NULL;
	case OBJECT:
		if (value % 8)
			return "is not a multiple of 8, as the address of an object is";
		__attribute__((fallthrough));
	case POINTER:
	case METHOD:
	case ABSOLUTE:
		return value > dialect->address_mask ? "is too wide for 4-byte pointers" : NULL;
	default:
		return NULL;
	}
}

#define TOO_MANY_FRAMES "is past the limit of 65,536 frames in a stack"
#define NAME_TOO_LONG "is past the limit of 1 MiB for a name"

#endif
