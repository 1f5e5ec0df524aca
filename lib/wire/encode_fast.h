/*
 * Inline encoders for the four most frequent events, for data versions 15 and later with this
 * machine's pointer size. They write the same bytes as encode_event does with explicit bases. Each
 * function needs the room that its FAST_*_BYTES macro gives, and returns the end of its output.
 */
#ifndef WIRE_ENCODE_FAST_H
#define WIRE_ENCODE_FAST_H

#include "wire/encode.h"
#include "wire/leb128.h"

#define FAST_CALL_BYTES (1 + 2 * LEB128_MAX_BYTES)
#define FAST_FINALIZED_BYTES (1 + 2 * LEB128_MAX_BYTES)
#define FAST_ALLOC_BYTES (1 + 6 * LEB128_MAX_BYTES) /* plus encoded_stack.length */
#define FAST_OBJECT_BYTES(references) (2 + (5 + 2 * (size_t)(references)) * LEB128_MAX_BYTES)

static ALWAYS_INLINE uint8_t *fast_number(uint8_t *at, uint64_t value)
{
	return at + leb128_write(at, value);
}

static ALWAYS_INLINE uint8_t *fast_delta(uint8_t *at, uint64_t value, uint64_t base)
{
	return at + leb128_write_signed(at, (intptr_t)(value - base));
}

static ALWAYS_INLINE uint8_t *fast_begin(struct encoder *encoder, uint8_t *at, uint8_t tag,
                                         uint64_t time_ns)
{
	uint64_t elapsed_ns = time_ns - encoder->time_ns;

	encoder->time_ns = time_ns;
	*at = tag;
	return fast_number(at + 1, elapsed_ns);
}

static ALWAYS_INLINE uint8_t *fast_call(struct encoder *encoder, uint8_t *at, enum mlpd_kind kind,
                                        uint64_t time_ns, uint64_t method)
{
	uint64_t previous = encoder->method;

	encoder->method = method;
	return fast_delta(fast_begin(encoder, at, kinds[kind].tag, time_ns), method, previous);
}

/* A backtrace whose frames after the first are encoded already, each by fast_delta. */
struct encoded_stack {
	const uint64_t *methods; /* from the root */
	size_t depth;
	const uint8_t *bytes;
	size_t length;
};

/* `frames` is NULL for no backtrace. The size must be under 2 GiB, here and below. */
static ALWAYS_INLINE uint8_t *fast_alloc(struct encoder *encoder, uint8_t *at, uint64_t time_ns,
                                         const struct mlpd_alloc *alloc,
                                         const struct encoded_stack *frames)
{
	at = fast_begin(encoder, at, frames ? kinds[MLPD_ALLOC].stack_tag : kinds[MLPD_ALLOC].tag,
	                time_ns);
	at = fast_delta(at, alloc->vtable, encoder->pointer_base.value);
	at = fast_delta(at, alloc->object >> 3, encoder->object_base.value);
	at = fast_number(at, alloc->size);
	if (!frames)
		return at;
	at = fast_delta(fast_number(at, frames->depth), frames->methods[0], encoder->method);
	encoder->method = frames->methods[frames->depth - 1];
	return mempcpy(at, frames->bytes, frames->length);
}

static ALWAYS_INLINE uint8_t *fast_finalized(struct encoder *encoder, uint8_t *at, uint64_t time_ns,
                                             uint64_t object)
{
	at = fast_begin(encoder, at, kinds[MLPD_FINALIZE_END].tag, time_ns);
	return fast_delta(at, object >> 3, encoder->object_base.value);
}

/* The object gets the previous event's time. The references are in Mono's two arrays. */
static ALWAYS_INLINE uint8_t *fast_heap_object(struct encoder *encoder, uint8_t *at,
                                               const struct mlpd_heap_object *object,
                                               const uintptr_t *offsets, const uintptr_t *targets)
{
	uint64_t base = encoder->object_base.value, offset = 0;

	at = fast_begin(encoder, at, kinds[MLPD_HEAP_OBJECT].tag, encoder->time_ns);
	at = fast_delta(at, object->object >> 3, base);
	at = fast_delta(at, object->vtable, encoder->pointer_base.value);
	at = fast_number(at, object->size);
	if (dialect_has(&encoder->dialect, HAS_GENERATION))
		*at++ = (uint8_t)object->generation;
	at = fast_number(at, object->count);
	for (size_t i = 0; i < object->count; offset = offsets[i++])
		at = fast_delta(fast_number(at, offsets[i] - offset), targets[i] >> 3, base);
	return at;
}

#endif
