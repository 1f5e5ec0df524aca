/* Prints events as JSON Lines, by layout.h. */
#include "json/print.h"

#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <math.h>

#include "base/digits.h"
#include "base/error.h"
#include "json/json.h"

#define READING 0
#define BINARY 0
#include "wire/codec_ops.h"

/* The room for a number with its sign and quotes. */
#define NUMBER_ROOM (DIGITS_ROOM + 3)

/* More than the line of an enter or leave can take. */
#define CALL_ROOM 128

struct wire {
	struct dialect dialect;
	struct out *out;
	struct name_lookup *lookup;
	const struct mlpd_event *event;
	bool first;            /* the next key is the first of a list item */
	const char *key, *why; /* of the first failure */
};

CODEC_OP void fail(struct wire *w, const char *key, const char *why)
{
	if (!w->why) {
		w->key = key;
		w->why = why;
	}
}

/* Refuses the values that the parser refuses, so that all output can be read back. */
CODEC_OP void check_range(struct wire *w, const char *key, uint64_t value, unsigned coding)
{
	const char *why = range_error(&w->dialect, value, coding);

	if (unlikely(why))
		fail(w, key, why);
}

/* Writes a key and reserves room for a number. Returns the room, or NULL if the output failed. */
CODEC_OP char *begin_key(struct wire *w, const char *key, const char *suffix)
{
	char *at = out_begin(w->out, strlen(key) + strlen(suffix) + 4 + NUMBER_ROOM);

	if (!at)
		return NULL;
	at = mempcpy(at, w->first ? "{\"" : ",\"", 2);
	w->first = false;
	return mempcpy(mempcpy(mempcpy(at, key, strlen(key)), suffix, strlen(suffix)), "\":", 2);
}

CODEC_OP void suffixed_key(struct wire *w, const char *key, const char *suffix)
{
	char *at = begin_key(w, key, suffix);

	if (at)
		out_end(w->out, at);
}

#define put_key(w, key) suffixed_key(w, key, "")

/* In the end_ functions, `at` is the result of out_begin or begin_key. */
CODEC_BULKY void end_number(struct out *out, char *at, bool negative, uint64_t magnitude)
{
	bool quoted = magnitude > JSON_MAX_EXACT;

	if (!at)
		return;
	if (unlikely(quoted))
		*at++ = '"';
	if (unlikely(negative))
		*at++ = '-';
	at = digits_decimal(at, magnitude);
	*at = '"';
	out_end(out, at + quoted);
}

CODEC_BULKY void end_address(struct out *out, char *at, uint64_t value)
{
	if (!at)
		return;
	*at = '"';
	at = digits_hex(at + 1, value);
	*at = '"';
	out_end(out, at + 1);
}

CODEC_OP void end_signed(struct out *out, char *at, int64_t value)
{
	end_number(out, at, value < 0, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

/* An id that is never named shows as its address. */
static NOINLINE void put_name(struct out *out, struct name name, uint64_t id)
{
	if (name.plain_length) {
		out_char(out, '"');
		out_bytes(out, name.text, name.plain_length);
		out_char(out, '"');
	} else if (name.text) {
		out_quoted(out, name.text);
	} else {
		end_address(out, out_begin(out, NUMBER_ROOM), id);
	}
}

CODEC_OP void number(struct wire *w, const char *key, uint64_t *value, unsigned coding)
{
	check_range(w, key, *value, coding);
	end_number(w->out, begin_key(w, key, ""), false, *value);
}

CODEC_OP void integer(struct wire *w, const char *key, int64_t *value, unsigned coding)
{
	(void)coding;
	end_signed(w->out, begin_key(w, key, ""), *value);
}

CODEC_OP void name_beside(struct wire *w, const char *key, enum role role, uint64_t id)
{
	if (role && unlikely(w->lookup)) {
		suffixed_key(w, role == ROLE_VTABLE ? "class" : key, "_name");
		put_name(w->out, w->lookup->name(w->lookup, w->event, role, id), id);
	}
}

CODEC_OP void address(struct wire *w, const char *key, uint64_t *value, unsigned coding,
                      enum role role)
{
	check_range(w, key, *value, coding);
	end_address(w->out, begin_key(w, key, ""), *value);
	name_beside(w, key, role, *value);
}

CODEC_OP void enum_field(struct wire *w, const char *key, uint32_t *value, unsigned coding,
                         const struct enum_entry *table)
{
	const char *text = table ? enum_name(table, *value) : NULL;

	check_range(w, key, *value, coding);
	put_key(w, key);
	if (text)
		out_quoted(w->out, text);
	else
		out_unsigned(w->out, *value);
}

void print_real(struct out *out, double value)
{
	char text[40];
	uint64_t bits;

	memcpy(&bits, &value, sizeof(bits));
	if (isfinite(value)) {
		json_t *real = json_real(value);
		size_t length = json_dumpb(real, text, sizeof(text), JSON_ENCODE_ANY);

		json_decref(real);
		out_bytes(out, text, length);
		if (!length && !out->errnum)
			out->errnum = ENOMEM;
	} else if (isinf(value)) {
		out_text(out, value < 0 ? "\"-Infinity\"" : "\"Infinity\"");
	} else if (bits == JSON_PLAIN_NAN) {
		out_text(out, "\"NaN\"");
	} else {
		out_format(out, "\"NaN:0x%" PRIx64 "\"", bits);
	}
}

CODEC_OP void real(struct wire *w, const char *key, double *value)
{
	put_key(w, key);
	print_real(w->out, *value);
}

CODEC_BULKY void string(struct wire *w, const char *key, const char **value, unsigned coding)
{
	const char *text = *value ? *value : "";

	(void)coding;
	if (strlen(text) > MLPD_MAX_NAME_BYTES)
		fail(w, key, NAME_TOO_LONG);
	put_key(w, key);
	if (out_quoted(w->out, text))
		return;
	suffixed_key(w, key, JSON_BYTES_SUFFIX);
	out_char(w->out, '"');
	for (; *text; text++)
		out_hex_byte(w->out, (uint8_t)*text);
	out_char(w->out, '"');
}

CODEC_OP void *list_next(struct wire *w, struct list *list)
{
	if (list->index == 0) {
		put_key(w, list->key);
		out_char(w->out, '[');
	} else {
		out_text(w->out, list->index < *list->count ? "}," : "}");
	}
	w->first = list->index < *list->count;
	if (w->first)
		return list_item(list);
	out_char(w->out, ']');
	return NULL;
}

/* Prints an array of addresses or, with a role, of their names. */
static NOINLINE void put_addresses(struct wire *w, const char *key, const uint64_t *items,
                                   size_t count, enum role role)
{
	put_key(w, key);
	out_char(w->out, '[');
	for (size_t i = 0; i < count; i++) {
		check_range(w, key, items[i], POINTER);
		if (i)
			out_char(w->out, ',');
		if (role)
			put_name(w->out, w->lookup->name(w->lookup, w->event, role, items[i]),
			         items[i]);
		else
			end_address(w->out, out_begin(w->out, NUMBER_ROOM), items[i]);
	}
	out_char(w->out, ']');
}

static NOINLINE void put_offsets(struct wire *w, const struct mlpd_stack *stack, bool native)
{
	put_key(w, native ? "native_offsets" : "il_offsets");
	out_char(w->out, '[');
	for (size_t i = 0; i < stack->depth; i++) {
		if (i)
			out_char(w->out, ',');
		end_signed(w->out, out_begin(w->out, NUMBER_ROOM),
		           native ? stack->offsets[i].native : stack->offsets[i].il);
	}
	out_char(w->out, ']');
}

CODEC_OP void ips(struct wire *w, struct mlpd_sample *sample)
{
	put_addresses(w, "ips", sample->ips, sample->count, ROLE_NONE);
	if (w->lookup)
		put_addresses(w, "ip_names", sample->ips, sample->count, ROLE_CODE);
}

CODEC_OP void frames(struct wire *w, struct mlpd_stack *stack, bool sampled)
{
	if (stack->depth > MLPD_MAX_FRAMES)
		fail(w, "frames", TOO_MANY_FRAMES);
	put_addresses(w, "frames", stack->methods, stack->depth, ROLE_NONE);
	if (w->lookup)
		put_addresses(w, "frame_names", stack->methods, stack->depth, ROLE_METHOD);
	if (sampled && stack->offsets && dialect_has(&w->dialect, HAS_FRAME_OFFSETS)) {
		put_offsets(w, stack, true);
		put_offsets(w, stack, false);
	}
}

#include "wire/layout.h"

int print_prepare(struct printer *printer, const struct mlpd_event *event, struct mlpd_error *error)
{
	if (event->kind != MLPD_HEADER)
		return kind_admit(&printer->dialect, event, error);
	if (dialect_init(&printer->dialect, event->header, error) < 0)
		return -1;
	printer->zero_ns = event->header->zero_ns;
	return 0;
}

CODEC_HOT int print_event(struct printer *printer, struct out *out, const struct mlpd_event *event,
                          struct mlpd_error *error)
{
	struct mlpd_event *e = (struct mlpd_event *)event;
	struct printer next = *printer;

	if (print_prepare(&next, event, error) < 0)
		return -1;

	struct wire w = {
		.dialect = next.dialect, .out = out, .lookup = next.lookup, .event = event};
	out_text(out, "{\"type\":\"");
	out_text(out, kinds[e->kind].name);
	out_char(out, '"');
	if (e->kind == MLPD_HEADER) {
		number(&w, "json_version", &(uint64_t){JSON_FORM_VERSION}, ULEB);
		header_fields(&w, (struct mlpd_header *)e->header);
	} else {
		integer(&w, "time", &(int64_t){(int64_t)(e->time_ns - next.zero_ns)}, SLEB);
		address(&w, "thread", &e->thread,
		        kind_thread_is_pointer(e->kind) ? POINTER : FIXED64, ROLE_THREAD);
		event_fields(&w, e);
	}
	out_text(out, "}\n");
	if (w.why)
		return kind_error(error, MLPD_ERROR_INVALID, e->kind, w.key, w.why);
	*printer = next;
	return 0;
}

size_t print_calls(const struct printer *printer, struct out *out, const struct mlpd_event *events,
                   size_t count)
{
	static const char starts[][24] = {"{\"type\":\"leave\",\"time\":",
	                                  "{\"type\":\"enter\",\"time\":"};
	uint64_t zero_ns = printer->zero_ns, widest = printer->dialect.address_mask;
	bool applies = !printer->lookup && printer->dialect.data_version;
	size_t run = applies ? kind_count_calls(events, count) : 0, done = 0;
	struct digits_memo cache = {0};
	char middle[48], *at = run ? out_begin(out, (run + 1) * CALL_ROOM) : NULL;

	if (!at)
		return 0;

	size_t length =
		(size_t)(stpcpy(digits_hex(stpcpy(middle, ",\"thread\":\""), events->thread),
	                        "\",\"method\":\"") -
	                 middle);
	for (const struct mlpd_event *e = events;
	     done < run && e->time_ns - zero_ns <= JSON_MAX_EXACT && e->call.method <= widest;
	     done++, e++) {
		memcpy(at, starts[e->kind == MLPD_ENTER], sizeof(starts[0]));
		at = digits_decimal_near(at + sizeof(starts[0]) - 1, e->time_ns - zero_ns, &cache);
		memcpy(at, middle, sizeof(middle));
		at = mempcpy(digits_hex(at + length, e->call.method), "\"}\n", 3);
	}
	out_end(out, at);
	return done;
}
