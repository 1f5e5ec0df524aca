/* A codec of layout.h that only counts bytes. */
#include "wire/encoded_size.h"

#include "wire/event_extras.h"
#include "wire/leb128.h"

#define READING 0
#define BINARY 1
#include "wire/codec_ops.h"

struct wire {
	struct dialect dialect;
	struct sizer_buffer b;
	struct sizer_stack *stacks;
	uint64_t stack_id; /* of the event */
};

#include "wire/binary.h"

CODEC_OP void fail(struct wire *w, const char *key, const char *why)
{
	(void)key;
	(void)why;
	w->b.in_doubt = true;
}

CODEC_OP void count_unsigned(struct wire *w, uint64_t value)
{
	w->b.number_bits |= value;
	w->b.bytes += leb128_length(value);
}

CODEC_OP void count_delta(struct wire *w, uint64_t delta)
{
	uint64_t magnitude = leb128_magnitude((int64_t)delta);

	w->b.delta_bits |= magnitude;
	w->b.bytes += leb128_length(magnitude);
}

/* The decoder drops the bits that a value has no room for, which only a long number can have. */
static bool is_in_doubt(const struct sizer_buffer *buffer)
{
	return buffer->in_doubt || leb128_length(buffer->number_bits) == LEB128_MAX_BYTES ||
	       leb128_length(buffer->delta_bits) >=
	               (buffer->dialect.address_mask == UINT32_MAX ? 5 : 9);
}

/* Codings that the frequent events do not have are left in doubt. */
CODEC_OP void number(struct wire *w, const char *key, uint64_t *field, unsigned coding)
{
	uint64_t value = *field;

	(void)key;
	switch (coding & ~(unsigned)OPTIONAL) {
	case INT:
		w->b.in_doubt |= value > INT32_MAX;
		count_unsigned(w, value);
		break;
	case ULEB:
		count_unsigned(w, value);
		break;
	case BYTE:
	case TINY:
	case SHIFTED:
		w->b.bytes++;
		break;
	case POINTER:
		count_delta(w, value - w->b.pointer_base);
		break;
	case OBJECT:
		count_delta(w, (value >> 3) - w->b.object_base);
		break;
	case METHOD:
		count_delta(w, value - w->b.method);
		w->b.method = value;
		break;
	default:
		w->b.in_doubt = true;
	}
}

CODEC_OP void integer(struct wire *w, const char *key, int64_t *value, unsigned coding)
{
	number(w, key, (uint64_t *)value, coding);
}

CODEC_OP void real(struct wire *w, const char *key, double *value)
{
	(void)value;
	fail(w, key, NULL);
}

CODEC_BULKY void string(struct wire *w, const char *key, const char **value, unsigned coding)
{
	(void)key;
	w->b.in_doubt |= (coding & ~(unsigned)OPTIONAL) != TERMINATED;
	w->b.bytes += strlen(*value) + 1;
}

CODEC_OP void length(struct wire *w, size_t *count, unsigned units)
{
	count_unsigned(w, (uint64_t)*count * units);
}

CODEC_OP void *storage(struct wire *w, const void *items, size_t *count, size_t item_size)
{
	(void)w;
	(void)count;
	(void)item_size;
	return (void *)items;
}

CODEC_OP void *list_next(struct wire *w, struct list *list)
{
	if (list->index < *list->count)
		return list_item(list);
	w->b.bytes += list->coding == TERMINATED;
	return NULL;
}

/* Counts a backtrace that has an id only the first time. */
CODEC_OP size_t methods_fast(struct wire *w, uint64_t *methods, size_t count)
{
	struct sizer_stack *known = &w->stacks[w->stack_id % SIZER_STACKS];

	if (!w->stack_id)
		return 0;
	if (unlikely(known->id != w->stack_id)) {
		*known = (struct sizer_stack){w->stack_id, 0, 0, methods[0], methods[count - 1]};
		for (size_t i = 1; i < count; i++) {
			uint64_t magnitude =
				leb128_magnitude((int64_t)(methods[i] - methods[i - 1]));

			known->delta_bits |= magnitude;
			known->bytes += leb128_length(magnitude);
		}
	}
	count_delta(w, known->first_method - w->b.method);
	w->b.bytes += known->bytes;
	w->b.delta_bits |= known->delta_bits;
	w->b.method = known->last_method;
	return count;
}

#include "wire/layout.h"

void sizer_begin(struct sizer *sizer, const struct dialect *dialect,
                 const struct mlpd_event *buffer)
{
	sizer->buffer = (struct sizer_buffer){.dialect = *dialect,
	                                      .pointer_base = buffer->buffer.pointer_base,
	                                      .object_base = buffer->buffer.object_base,
	                                      .time_ns = buffer->time_ns,
	                                      .method = buffer->buffer.method_base};
}

/* A step is a tag, a time and a method. */
CODEC_OP void count_steps(struct wire *w, const struct mlpd_call *call)
{
	w->b.bytes += call->count;
	for (const struct mlpd_step *step = call->steps; step < call->steps + call->count; step++) {
		w->b.bytes += leb128_length(step->elapsed_ns);
		count_delta(w, step->method - w->b.method);
		w->b.method = step->method;
	}
	w->b.time_ns = call->last_ns;
}

CODEC_HOT void sizer_add(struct sizer *sizer, const struct mlpd_event *events, size_t count)
{
	struct wire w = {
		.dialect = sizer->buffer.dialect, .b = sizer->buffer, .stacks = sizer->stacks};

	for (const struct mlpd_event *e = events; e < events + count; e++) {
		const struct kind *kind = &kinds[e->kind];

		w.b.in_doubt |= !dialect_has(&w.dialect, kind->timed);
		w.b.bytes += kind->metadata ? 2 : 1;
		count_unsigned(&w, e->time_ns - w.b.time_ns);
		w.b.time_ns = e->time_ns;
		w.stack_id = event_stack_id(e);
		event_fields(&w, (struct mlpd_event *)e);
		if (e->flags & MLPD_HAS_STEPS)
			count_steps(&w, &e->call);
	}
	sizer->buffer = w.b;
}

bool sizer_matches(const struct sizer *sizer, size_t length)
{
	return !is_in_doubt(&sizer->buffer) && sizer->buffer.bytes == length;
}
