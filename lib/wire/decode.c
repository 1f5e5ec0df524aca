/* Decodes MLPD bytes into events: the reading side of layout.h. */
#include "wire/decode.h"

#include "base/error.h"
#include "wire/backtrace_cache.h"
#include "wire/decode_allocs.h"
#include "wire/decode_simd.h"
#include "wire/event_extras.h"
#include "wire/leb128.h"

#define READING 1
#define BINARY 1
#include "wire/codec_ops.h"

/* In decode_events every operation is inlined, so that this struct stays in registers. */
struct wire {
	struct dialect dialect;
	struct cursor c;
	const struct decoder *decoder; /* NULL while a header is read, as is the arena */
	struct arena *arena;
	uint8_t tag;
	const char *key, *why; /* of the first failure */
};

#include "wire/binary.h"

static const char past_end[] = "runs past the end of the buffer";
static const char no_memory[] = "does not fit in memory";

CODEC_OP void fail(struct wire *w, const char *key, const char *why)
{
	if (!w->why) {
		w->key = key;
		w->why = why;
	}
	w->c.at = w->c.end;
}

CODEC_OP size_t bytes_left(const struct wire *w)
{
	return (size_t)(w->c.end - w->c.at);
}

CODEC_OP uint64_t fixed(struct wire *w, const char *key, size_t size)
{
	uint64_t value = 0;

	if (unlikely(bytes_left(w) < size)) {
		fail(w, key, past_end);
		return 0;
	}
	memcpy(&value, w->c.at, size);
	w->c.at += size;
	return le64toh(value);
}

CODEC_BULKY struct leb128 leb(struct wire *w, const char *key)
{
	struct leb128 read = leb128_read(w->c.at, bytes_left(w));

	if (unlikely(!read.length))
		fail(w, key,
		     bytes_left(w) < LEB128_MAX_BYTES ? past_end : "is a number of over 10 bytes");
	w->c.at += read.length;
	return read;
}

/* Reads a number that usually has one or two bytes. */
CODEC_BULKY uint64_t short_leb(struct wire *w, const char *key)
{
	struct leb128 read = {0};

	if (bytes_left(w) >= LEB128_MAX_BYTES)
		read = leb128_read_short(w->c.at);
	w->c.at += read.length;
	return unlikely(!read.length) ? leb(w, key).bits : read.bits;
}

CODEC_OP uint64_t tiny(struct wire *w, const char *key)
{
	uint64_t value = fixed(w, key, 1);

	if (unlikely(value > INT8_MAX))
		fail(w, key, "is out of range");
	return value;
}

CODEC_OP uint64_t read_coded(struct wire *w, const char *key, unsigned coding)
{
	uint64_t mask = w->dialect.address_mask, value;

	switch (coding & ~(unsigned)OPTIONAL) {
	case SLEB:
		return leb128_signed(leb(w, key));
	case INT:
		value = short_leb(w, key);
		return value >> 31 == UINT64_MAX >> 31 ? (uint32_t)value : value;
	case BYTE:
		return fixed(w, key, 1);
	case TINY:
		return tiny(w, key);
	case SHIFTED:
		return tiny(w, key) + 1;
	case IN_TAG:
		return w->tag >> 4 & 3;
	case FIXED16:
		return fixed(w, key, 2);
	case FIXED32:
		return fixed(w, key, 4);
	case FIXED64:
		return fixed(w, key, 8);
	case POINTER:
		return (w->c.pointer_base + leb128_signed(leb(w, key))) & mask;
	case OBJECT:
		return (w->c.object_base + leb128_signed(leb(w, key))) << 3 & mask;
	case METHOD:
		w->c.method += leb128_signed(leb(w, key));
		return w->c.method & mask;
	case ABSOLUTE:
		return leb128_signed(leb(w, key)) & mask;
	default:
		return leb(w, key).bits;
	}
}

CODEC_OP void number(struct wire *w, const char *key, uint64_t *value, unsigned coding)
{
	*value = read_coded(w, key, coding);
}

CODEC_OP void integer(struct wire *w, const char *key, int64_t *value, unsigned coding)
{
	*value = (int64_t)read_coded(w, key, coding);
}

CODEC_OP void real(struct wire *w, const char *key, double *value)
{
	uint64_t bits = fixed(w, key, sizeof(bits));

	memcpy(value, &bits, sizeof(bits));
}

CODEC_BULKY void string(struct wire *w, const char *key, const char **value, unsigned coding)
{
	bool counted = (coding & ~(unsigned)OPTIONAL) == COUNTED;
	size_t size = counted ? fixed(w, key, 4) : 0;

	if (!counted) {
		const uint8_t *nul = memchr(w->c.at, 0, bytes_left(w));

		size = (nul ? (size_t)(nul - w->c.at) : bytes_left(w)) + 1;
	}
	*value = "";
	if (size > MLPD_MAX_NAME_BYTES + 1) {
		fail(w, key, NAME_TOO_LONG);
	} else if (size > bytes_left(w)) {
		fail(w, key, past_end);
	} else if (!size || w->c.at[size - 1]) {
		fail(w, key, "does not end in a NUL");
	} else {
		const char *text = (const char *)w->c.at;

		w->c.at += size;
		if (w->arena && !(text = arena_copy(w->arena, text, size - 1)))
			fail(w, key, no_memory);
		else
			*value = text;
	}
}

CODEC_OP void length(struct wire *w, size_t *count, unsigned units)
{
	uint64_t stored = short_leb(w, "count");

	*count = 0;
	if (unlikely(stored > bytes_left(w)))
		fail(w, "count", "is more than the buffer can hold");
	else if (stored % units)
		fail(w, "count", "is odd");
	else
		*count = (size_t)stored / units;
}

CODEC_BULKY void *storage(struct wire *w, const void *items, size_t *count, size_t item_size)
{
	void *room = *count ? arena_alloc(w->arena, *count, item_size) : NULL;

	(void)items;
	if (unlikely(*count && !room)) {
		fail(w, "count", no_memory);
		*count = 0;
	}
	return room;
}

CODEC_OP size_t methods_fast(struct wire *w, uint64_t *methods, size_t count)
{
	struct method_cursor cursor = {w->c.at, w->c.end, w->c.method};
	size_t done = simd_methods(w->decoder, &cursor, methods, count);

	w->c.at = cursor.at;
	w->c.method = cursor.method;
	return done;
}

/* A list without a count doubles its room whenever the index reaches a power of two. */
CODEC_BULKY void grow_list(struct wire *w, struct list *list)
{
	size_t room = list->index ? 2 * list->index : 1;
	void *old, *items;

	if (!(list->index & (list->index - 1))) {
		items = storage(w, NULL, &room, list->item_size);
		if (!items)
			return;
		memcpy(&old, list->items, sizeof(old));
		if (list->index)
			memcpy(items, old, list->index * list->item_size);
		memcpy(list->items, &items, sizeof(items));
	}
	++*list->count;
}

CODEC_OP void *list_next(struct wire *w, struct list *list)
{
	if (list->coding == TERMINATED) {
		if (bytes_left(w) && *w->c.at)
			grow_list(w, list);
		else
			fixed(w, list->key, 1);
	} else if (list->index == 0) {
		void *items = storage(w, NULL, list->count, list->item_size);

		memcpy(list->items, &items, sizeof(items));
	}
	if (w->why || list->index == *list->count)
		return NULL;
	return memset(list_item(list), 0, list->item_size);
}

#include "wire/layout.h"

static void add_tag(struct decoder *decoder, uint8_t tag, uint32_t kind, uint8_t flags)
{
	struct decode_tag entry = {
		.kind = (uint8_t)kind,
		.flags = flags,
		.timed = dialect_has(&decoder->dialect, kinds[kind].timed),
		.metadata = kinds[kind].metadata,
	};

	if (kind == MLPD_MONITOR && !dialect_has(&decoder->dialect, HAS_MONITOR_BYTE))
		for (int phase = MLPD_MONITOR_CONTENTION; phase <= MLPD_MONITOR_FAILED; phase++)
			decoder->tags[tag | phase << 4] = entry;
	else
		decoder->tags[tag] = entry;
}

static void list_tags(struct decoder *decoder)
{
	memset(decoder->tags, 0, sizeof(decoder->tags));
	for (uint32_t kind = MLPD_ALLOC; kind < KIND_COUNT; kind++) {
		if (!kind_exists(&decoder->dialect, kind))
			continue;
		add_tag(decoder, kinds[kind].tag, kind, 0);
		if (kind_takes_stack(&decoder->dialect, kind))
			add_tag(decoder, kinds[kind].stack_tag, kind, MLPD_HAS_STACK);
	}
}

void decoder_set_variant(struct decoder *decoder, uint32_t variant)
{
	dialect_set_variant(&decoder->dialect, variant);
	list_tags(decoder);
}

void decoder_init_dialect(struct decoder *decoder, const struct dialect *dialect, uint64_t zero_ns)
{
	*decoder = (struct decoder){.dialect = *dialect,
	                            .legacy_time.zero_ns = zero_ns,
	                            .level = (uint8_t)simd_best_level()};
	list_tags(decoder);
}

void decoder_init(struct decoder *decoder, const struct mlpd_header *header)
{
	struct dialect dialect;

	dialect_init(&dialect, header, NULL);
	decoder_init_dialect(decoder, &dialect, header->zero_ns);
}

int decode_header(const uint8_t *bytes, size_t available, struct mlpd_header *header,
                  struct mlpd_error *error)
{
	const size_t up_to_pointer_size = 8;
	struct wire w = {.c = {.at = bytes + MAGIC_BYTES, .end = bytes + available}};

	if (available < up_to_pointer_size)
		return 0;
	*header = (struct mlpd_header){0};
	header_fields(&w, header);
	/* A newer version may well have another header, so that cause comes first. */
	if (dialect_init(&w.dialect, header, error) < 0)
		return -1;
	if (w.why == past_end)
		return 0;
	if (w.why)
		return error_set(error, MLPD_ERROR_INVALID, 0, "\"%s\" %s", w.key, w.why);
	return (int)(w.c.at - bytes);
}

size_t decode_buffer(const uint8_t *bytes, struct mlpd_event *buffer)
{
	struct wire w = {.c = {.at = bytes + MAGIC_BYTES, .end = bytes + BUFFER_HEADER_BYTES}};
	size_t payload = fixed(&w, "length", 4);

	*buffer = (struct mlpd_event){.kind = MLPD_BUFFER};
	buffer_fields(&w, buffer, &buffer->buffer);
	return payload;
}

struct cursor decode_begin(const struct mlpd_event *buffer, const uint8_t *payload, size_t length)
{
	return (struct cursor){
		.at = payload,
		.end = payload + length,
		.time_ns = buffer->time_ns,
		.thread = buffer->thread,
		.pointer_base = buffer->buffer.pointer_base,
		.object_base = buffer->buffer.object_base,
		.method = buffer->buffer.method_base,
	};
}

static uint32_t metadata_kind(const struct dialect *dialect, uint8_t tag, uint64_t metadata)
{
	for (uint32_t kind = MLPD_CLASS_LOAD; kind <= MLPD_VTABLE_LOAD; kind++)
		if (kinds[kind].tag == tag && kinds[kind].metadata == metadata)
			return kind_exists(dialect, kind) ? kind : 0;
	return 0;
}

CODEC_OP void decode_event(struct decoder *decoder, struct wire *w, struct mlpd_event *event)
{
	w->tag = *w->c.at++;

	struct decode_tag tag = decoder->tags[w->tag];
	if (tag.timed)
		w->c.time_ns += short_leb(w, "time");
	event->kind = tag.kind;
	if (unlikely(tag.metadata))
		event->kind = metadata_kind(&decoder->dialect, w->tag, fixed(w, "kind", 1));
	event->flags = tag.flags;
	event->time_ns = w->c.time_ns;
	event->thread = w->c.thread;
	if (unlikely(!event->kind))
		fail(w, "kind", "is unknown in this data version");
	event_fields(w, event);
	event_set_stack_id(event, 0);
	if (unlikely(!tag.timed) && !w->why && legacy_time_applies(&decoder->dialect, event->kind))
		legacy_time_decode(&decoder->legacy_time, &decoder->dialect, event);
}

#define MAX_STEPS 2048
#define MAX_BYTES_AT_ONCE (32 << 10) /* bounds the arena use of decode_events */

/* Attaches the calls after an enter to it as steps. Without memory, the calls stay events. */
static void decode_steps(const struct decoder *decoder, struct cursor *cursor, struct arena *arena,
                         struct mlpd_event *enter)
{
	/* The time must not wrap around, so that the last step is the latest. */
	if (cursor->at == cursor->end || !kind_is_call(decoder->tags[*cursor->at].kind) ||
	    cursor->time_ns > INT64_MAX)
		return;

	struct mlpd_step *steps = arena_alloc(arena, MAX_STEPS, sizeof(*steps));
	if (!steps)
		return;

	size_t count = simd_steps(decoder, cursor, steps, MAX_STEPS);
	arena_trim(arena, (MAX_STEPS - count) * sizeof(*steps));
	enter->call = (struct mlpd_call){enter->call.method, steps, count, cursor->time_ns};
	enter->flags = count ? MLPD_HAS_STEPS : 0;
}

#define OBJECT_ROOM (2 + 5 * LEB128_MAX_BYTES) /* without the references */
#define REFERENCE_ROOM ((size_t)2 * LEB128_MAX_BYTES)
#define SPARE_REFERENCES 256

/* A bad number sets *bad and is not stepped over. */
CODEC_OP struct leb128 next_leb(const uint8_t **at, bool *bad)
{
	struct leb128 read = leb128_read_short(*at);

	*at += read.length;
	*bad |= !read.length;
	return read;
}

CODEC_OP uint64_t next_address(const uint8_t **at, bool *bad, uint64_t base)
{
	return base + leb128_signed(next_leb(at, bad));
}

/* The fast path for the objects of a snapshot after the first. Repeats heap_object_fields. */
static CODEC_HOT NOINLINE struct mlpd_event *
decode_objects(const struct decoder *decoder, struct cursor *cursor, struct arena *arena,
               struct mlpd_event *event, const struct mlpd_event *end)
{
	const struct dialect dialect = decoder->dialect;
	const uint8_t tag = kinds[MLPD_HEAP_OBJECT].tag;
	const bool timed = decoder->tags[tag].timed;
	struct mlpd_reference *spare = NULL;
	size_t spare_count = 0;
	struct cursor c = *cursor;

	for (; event < end && c.end - c.at >= OBJECT_ROOM && *c.at == tag; event++) {
		struct mlpd_heap_object *o = &event->heap_object;
		const uint8_t *at = c.at + 1;
		bool bad = false;
		uint64_t time_ns = c.time_ns + (timed ? next_leb(&at, &bad).bits : 0), offset = 0;

		o->object = next_address(&at, &bad, c.object_base) << 3 & dialect.address_mask;

		uint64_t id = next_address(&at, &bad, c.pointer_base) & dialect.address_mask;
		o->vtable = dialect_has(&dialect, HAS_VTABLES) ? id : 0;
		o->klass = id - o->vtable;
		o->size = next_leb(&at, &bad).bits;
		o->generation = dialect_has(&dialect, HAS_GENERATION) ? *at++ : 0;

		uint64_t count = next_leb(&at, &bad).bits;
		if (o->size > INT64_MAX || count > SPARE_REFERENCES ||
		    count * REFERENCE_ROOM > (size_t)(c.end - at))
			break;
		if (count > spare_count &&
		    !(spare = arena_alloc(arena, spare_count = SPARE_REFERENCES, sizeof(*spare))))
			break;
		for (size_t i = 0; i < count; i++) {
			spare[i].offset = offset += next_leb(&at, &bad).bits;
			spare[i].object =
				next_address(&at, &bad, c.object_base) << 3 & dialect.address_mask;
		}
		if (unlikely(bad))
			break;
		o->references = count ? spare : NULL;
		o->count = (size_t)count;
		spare = count ? spare + count : spare;
		spare_count -= o->count;
		event->kind = MLPD_HEAP_OBJECT;
		event->flags = 0;
		event->time_ns = c.time_ns = time_ns;
		event->thread = c.thread;
		c.at = at;
	}
	*cursor = c;
	return event;
}

CODEC_HOT int decode_events(struct decoder *decoder, struct cursor *cursor, struct arena *arena,
                            struct mlpd_event *events, size_t capacity, size_t *count,
                            struct mlpd_error *error)
{
	struct wire w = {
		.dialect = decoder->dialect, .c = *cursor, .decoder = decoder, .arena = arena};
	struct mlpd_event *event = events;
	const uint8_t *start = w.c.at;
	const uint8_t *stop =
		bytes_left(&w) > MAX_BYTES_AT_ONCE ? start + MAX_BYTES_AT_ONCE : w.c.end;

	while (event < events + capacity && w.c.at < stop) {
		if (decoder->tags[*w.c.at].kind == MLPD_ALLOC && decoder->backtraces &&
		    !backtrace_cache_rests(decoder->backtraces)) {
			*cursor = w.c;
			event = decode_allocs(decoder, cursor, arena, event, events + capacity);
			w.c = *cursor;
			if (event == events + capacity || w.c.at >= stop)
				break;
		}
		start = w.c.at;
		decode_event(decoder, &w, event);
		if (unlikely(w.why))
			break;

		uint32_t kind = event++->kind;
		if (kind != MLPD_ENTER && kind != MLPD_HEAP_OBJECT)
			continue;
		*cursor = w.c;
		if (kind == MLPD_ENTER)
			decode_steps(decoder, cursor, arena, event - 1);
		else
			event = decode_objects(decoder, cursor, arena, event, events + capacity);
		w.c = *cursor;
	}
	*count = (size_t)(event - events);
	*cursor = w.c;
	if (!w.why)
		return 0;
	cursor->at = start;
	if (w.why == no_memory)
		return error_memory(error);
	if (!event->kind && decoder->tags[*start].metadata)
		return error_set(error, MLPD_ERROR_DAMAGED, 0,
		                 "bad metadata event 0x%02x: \"%s\" %s", *start, w.key, w.why);
	if (!event->kind)
		return error_set(error, MLPD_ERROR_DAMAGED, 0,
		                 "unknown event 0x%02x for data version %u", *start,
		                 decoder->dialect.data_version);
	return kind_error(error, MLPD_ERROR_DAMAGED, event->kind, w.key, w.why);
}
