/* Encodes events as MLPD bytes: the writing side of layout.h. */
#include "wire/encode.h"

#include "base/error.h"
#include "wire/leb128.h"
#include "wire/legacy_time.h"

#define READING 0
#define BINARY 1
#include "wire/codec_ops.h"

struct wire {
	struct dialect dialect;
	struct encoder e;
	struct out *out;
	size_t start;          /* of the event in `out` */
	const char *key, *why; /* of the first failure */
};

#include "wire/binary.h"

CODEC_OP void fail(struct wire *w, const char *key, const char *why)
{
	if (!w->why) {
		w->key = key;
		w->why = why;
	}
}

CODEC_OP void fixed(struct wire *w, uint64_t value, size_t size)
{
	uint64_t little = htole64(value);

	out_bytes(w->out, &little, size);
}

CODEC_BULKY void uleb(struct wire *w, uint64_t value)
{
	if (out_room(w->out, LEB128_MAX_BYTES))
		w->out->length += leb128_write((uint8_t *)w->out->data + w->out->length, value);
}

CODEC_OP void sleb(struct wire *w, int64_t value)
{
	if (out_room(w->out, LEB128_MAX_BYTES))
		w->out->length +=
			leb128_write_signed((uint8_t *)w->out->data + w->out->length, value);
}

/* A 32-bit Mono subtracts in 32 bits. */
CODEC_BULKY void put_delta(struct wire *w, uint64_t delta)
{
	sleb(w, w->dialect.address_mask == UINT32_MAX ? (int32_t)delta : (int64_t)delta);
}

CODEC_OP uint64_t base_for(struct encode_base *base, uint64_t value)
{
	if (unlikely(!base->chosen))
		*base = (struct encode_base){value, true};
	return base->value;
}

CODEC_OP void number(struct wire *w, const char *key, uint64_t *field, unsigned coding)
{
	uint64_t value = *field;
	const char *why = range_error(&w->dialect, value, coding);

	if (unlikely(why))
		fail(w, key, why);
	switch (coding & ~(unsigned)OPTIONAL) {
	case SLEB:
		sleb(w, (int64_t)value);
		break;
	case INT:
		uleb(w, value >> 31 == 1 ? value | ~(uint64_t)UINT32_MAX : value);
		break;
	case BYTE:
	case TINY:
		fixed(w, value, 1);
		break;
	case SHIFTED:
		fixed(w, value - 1, 1);
		break;
	case IN_TAG:
		if (!w->out->errnum)
			((uint8_t *)w->out->data)[w->start] |= (uint8_t)(value << 4);
		break;
	case FIXED16:
		fixed(w, value, 2);
		break;
	case FIXED32:
		fixed(w, value, 4);
		break;
	case FIXED64:
		fixed(w, value, 8);
		break;
	case POINTER:
		put_delta(w, value - base_for(&w->e.pointer_base, value));
		break;
	case OBJECT:
		put_delta(w, (value >> 3) - base_for(&w->e.object_base, value >> 3));
		break;
	case METHOD:
		if (unlikely(!w->e.method_base.chosen))
			w->e.method = base_for(&w->e.method_base, value);
		put_delta(w, value - w->e.method);
		w->e.method = value;
		break;
	case ABSOLUTE:
		put_delta(w, value);
		break;
	default:
		uleb(w, value);
	}
}

CODEC_OP void integer(struct wire *w, const char *key, int64_t *value, unsigned coding)
{
	number(w, key, (uint64_t *)value, coding);
}

CODEC_OP void real(struct wire *w, const char *key, double *value)
{
	uint64_t bits;

	memcpy(&bits, value, sizeof(bits));
	number(w, key, &bits, FIXED64);
}

CODEC_BULKY void string(struct wire *w, const char *key, const char **value, unsigned coding)
{
	const char *text = *value ? *value : "";
	size_t size = strlen(text) + 1;

	if (size > MLPD_MAX_NAME_BYTES + 1) {
		fail(w, key, NAME_TOO_LONG);
		return;
	}
	if ((coding & ~(unsigned)OPTIONAL) == COUNTED)
		fixed(w, size, 4);
	out_bytes(w->out, text, size);
}

CODEC_OP void length(struct wire *w, size_t *count, unsigned units)
{
	uleb(w, (uint64_t)*count * units);
}

CODEC_OP void *storage(struct wire *w, const void *items, size_t *count, size_t item_size)
{
	(void)w;
	(void)count;
	(void)item_size;
	return (void *)items;
}

CODEC_OP size_t methods_fast(struct wire *w, uint64_t *methods, size_t count)
{
	(void)w;
	(void)methods;
	(void)count;
	return 0;
}

CODEC_OP void *list_next(struct wire *w, struct list *list)
{
	if (list->index < *list->count)
		return list_item(list);
	if (list->coding == TERMINATED)
		uleb(w, 0);
	return NULL;
}

#include "wire/layout.h"

static ALWAYS_INLINE int finish(struct wire *w, uint32_t kind, struct mlpd_error *error)
{
	if (!w->why && !w->out->errnum)
		return 0;
	w->out->length = w->start;
	if (!w->why)
		return error_memory(error);
	return kind_error(error, MLPD_ERROR_INVALID, kind, w->key, w->why);
}

int encode_header(struct encoder *encoder, struct out *out, const struct mlpd_header *header,
                  struct mlpd_error *error)
{
	struct wire w = {.out = out, .start = out->length};

	if (dialect_init(&w.dialect, header, error) < 0)
		return -1;
	out_bytes(out, FILE_MAGIC, MAGIC_BYTES);
	header_fields(&w, (struct mlpd_header *)header);
	if (finish(&w, MLPD_HEADER, error) < 0)
		return -1;
	*encoder = (struct encoder){.dialect = w.dialect, .zero_ns = header->zero_ns};
	return 0;
}

void encode_begin(struct encoder *encoder, uint64_t time_ns, uint64_t thread,
                  const struct mlpd_buffer *bases)
{
	struct mlpd_buffer given = bases ? *bases : (struct mlpd_buffer){0};

	encoder->start_ns = encoder->time_ns = time_ns;
	encoder->thread = thread;
	encoder->pointer_base = (struct encode_base){given.pointer_base, bases};
	encoder->object_base = (struct encode_base){given.object_base, bases};
	encoder->method_base = (struct encode_base){given.method_base, bases};
	encoder->method = given.method_base;
}

CODEC_HOT int encode_event(struct encoder *encoder, struct out *payload,
                           const struct mlpd_event *event, struct mlpd_error *error)
{
	struct wire w = {.dialect = encoder->dialect,
	                 .e = *encoder,
	                 .out = payload,
	                 .start = payload->length};
	struct mlpd_event stamped;

	if (unlikely(legacy_time_applies(&encoder->dialect, event->kind))) {
		stamped = *event;
		legacy_time_encode(encoder->zero_ns, &stamped);
		event = &stamped;
	}

	const struct kind *kind = &kinds[event->kind];
	bool stack =
		event->flags & MLPD_HAS_STACK && kind_takes_stack(&encoder->dialect, event->kind);
	fixed(&w, stack ? kind->stack_tag : kind->tag, 1);
	if (dialect_has(&w.dialect, kind->timed)) {
		uleb(&w, event->time_ns - w.e.time_ns);
		w.e.time_ns = event->time_ns;
	}
	if (kind->metadata)
		fixed(&w, kind->metadata, 1);
	event_fields(&w, (struct mlpd_event *)event);
	if (finish(&w, event->kind, error) < 0)
		return -1;
	*encoder = w.e;
	return 0;
}

void encode_buffer(const struct encoder *encoder, struct out *out, size_t payload_length)
{
	struct wire w = {.out = out};
	struct mlpd_event buffer = {
		.time_ns = encoder->start_ns,
		.thread = encoder->thread,
		.buffer = {.pointer_base = encoder->pointer_base.value,
	                   .object_base = encoder->object_base.value,
	                   .method_base = encoder->method_base.value},
	};

	out_bytes(out, BUFFER_MAGIC, MAGIC_BYTES);
	fixed(&w, payload_length, 4);
	buffer_fields(&w, &buffer, &buffer.buffer);
}
