/* The operations of codec_ops.h that decode.c, encode.c and encoded_size.c share. */
#ifndef WIRE_BINARY_H
#define WIRE_BINARY_H

#include "wire/codec_ops.h"

/* The length of a COUNTED list. MLPD counts `units` for each item. */
CODEC_OP void length(struct wire *w, size_t *count, unsigned units);

/* Allocates the items of a list when READING, else returns `items`. On failure *count is 0. */
CODEC_OP void *storage(struct wire *w, const void *items, size_t *count, size_t item_size);

/* Deals with up to `count` METHODs on a fast path, and returns how many: perhaps 0. */
CODEC_OP size_t methods_fast(struct wire *w, uint64_t *methods, size_t count);

CODEC_OP void address(struct wire *w, const char *key, uint64_t *value, unsigned coding,
                      enum role role)
{
	(void)role;
	number(w, key, value, coding);
}

CODEC_OP void enum_field(struct wire *w, const char *key, uint32_t *value, unsigned coding,
                         const struct enum_entry *table)
{
	uint64_t wide = *value;

	(void)table;
	number(w, key, &wide, coding);
	if (wide > UINT32_MAX)
		fail(w, key, "is out of range");
	if (READING)
		*value = (uint32_t)wide;
}

/* A field of the old versions that never held anything. */
CODEC_OP void zero_flags(struct wire *w)
{
	uint64_t flags = 0;

	if (dialect_has(&w->dialect, HAS_ZERO_FLAGS))
		number(w, "flags", &flags, ULEB);
	if (flags)
		fail(w, "flags", "is not 0");
}

CODEC_OP void ips(struct wire *w, struct mlpd_sample *sample)
{
	length(w, &sample->count, 1);

	uint64_t *items = storage(w, sample->ips, &sample->count, sizeof(*items));
	for (size_t i = 0; i < sample->count; i++)
		number(w, "ips", &items[i], POINTER);
	if (READING)
		sample->ips = items;
}

/* Sampled stacks are stored leaf first, unlike backtraces and unlike our events. */
CODEC_OP void sampled_frames(struct wire *w, struct mlpd_stack *stack, uint64_t *methods)
{
	bool has_offsets = dialect_has(&w->dialect, HAS_FRAME_OFFSETS);
	struct mlpd_offset *offsets = NULL, none = {0};

	if (has_offsets)
		offsets = storage(w, stack->offsets, &stack->depth, sizeof(*offsets));
	for (size_t i = stack->depth; i-- > 0;) {
		struct mlpd_offset *offset = offsets ? &offsets[i] : &none;

		number(w, "frames", &methods[i], METHOD);
		if (has_offsets) {
			integer(w, "il_offsets", &offset->il, SLEB);
			integer(w, "native_offsets", &offset->native, SLEB);
		}
	}
	if (READING)
		stack->offsets = offsets;
}

CODEC_OP void frames(struct wire *w, struct mlpd_stack *stack, bool sampled)
{
	if (!sampled)
		zero_flags(w);
	length(w, &stack->depth, 1);
	if (unlikely(stack->depth > MLPD_MAX_FRAMES)) {
		fail(w, "frames", TOO_MANY_FRAMES);
		return;
	}

	uint64_t *methods = storage(w, stack->methods, &stack->depth, sizeof(*methods));
	size_t depth = stack->depth;
	if (READING)
		stack->methods = methods;
	if (sampled)
		sampled_frames(w, stack, methods);
	else if (dialect_has(&w->dialect, HAS_METHOD_BACKTRACES))
		for (size_t i = methods_fast(w, methods, depth); i < depth; i++)
			number(w, "frames", &methods[i], METHOD);
	else
		for (size_t i = 0; i < depth; i++)
			number(w, "frames", &methods[i], POINTER);
}

#endif
