#include "json/print.h"

#include <errno.h>
#include <jansson.h>
#include <math.h>

#include "base/error.h"
#include "json/json.h"

#define READING 0
#define BINARY 0
#include "wire/verbs.h"

struct wire {
	struct dialect dialect;
	struct out *out;
	struct namer *namer;
	const struct mlpd_event *event;
	bool first;            /* key of a list's item */
	const char *key, *why; /* of the first failure */
};

VERB void fail(struct wire *w, const char *key, const char *why)
{
	if (!w->why) {
		w->key = key;
		w->why = why;
	}
}

/* Refuses what the parser would, so that all we print can be read again. */
VERB void check(struct wire *w, const char *key, uint64_t value, unsigned coding)
{
	const char *why = misfit(&w->dialect, value, coding);

	if (unlikely(why))
		fail(w, key, why);
}

VERB void suffixed_key(struct wire *w, const char *key, const char *suffix)
{
	size_t length = strlen(key), more = strlen(suffix);

	if (!out_room(w->out, length + more + 4))
		return;

	char *text = w->out->data + w->out->length;
	text[0] = w->first ? '{' : ',';
	text[1] = '"';
	memcpy(text + 2, key, length);
	memcpy(text + 2 + length, suffix, more);
	text[2 + length + more] = '"';
	text[3 + length + more] = ':';
	w->out->length += length + more + 4;
	w->first = false;
}

#define put_key(w, key) suffixed_key(w, key, "")

static void put_magnitude(struct out *out, bool negative, uint64_t magnitude)
{
	bool quoted = magnitude > JSON_MAX_EXACT;

	if (quoted)
		out_char(out, '"');
	if (negative)
		out_char(out, '-');
	out_unsigned(out, magnitude);
	if (quoted)
		out_char(out, '"');
}

static void put_signed(struct out *out, int64_t value)
{
	put_magnitude(out, value < 0, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

static void put_address(struct out *out, uint64_t value)
{
	out_char(out, '"');
	out_hex(out, value);
	out_char(out, '"');
}

/* An id that is never named shows as its address. */
static void put_name(struct wire *w, enum role role, uint64_t id)
{
	const char *name = w->namer->name(w->namer, w->event, role, id);

	if (name)
		out_quoted(w->out, name);
	else
		put_address(w->out, id);
}

VERB void number(struct wire *w, const char *key, uint64_t *value, unsigned coding)
{
	check(w, key, *value, coding);
	put_key(w, key);
	put_magnitude(w->out, false, *value);
}

VERB void integer(struct wire *w, const char *key, int64_t *value, unsigned coding)
{
	(void)coding;
	put_key(w, key);
	put_signed(w->out, *value);
}

VERB void address(struct wire *w, const char *key, uint64_t *value, unsigned coding, enum role role)
{
	check(w, key, *value, coding);
	put_key(w, key);
	put_address(w->out, *value);
	if (role && w->namer) {
		suffixed_key(w, role == ROLE_VTABLE ? "class" : key, "_name");
		put_name(w, role, *value);
	}
}

VERB void choice(struct wire *w, const char *key, uint32_t *value, unsigned coding,
                 const struct word *words)
{
	const char *word = words ? words_text(words, *value) : NULL;

	check(w, key, *value, coding);
	put_key(w, key);
	if (word)
		out_quoted(w->out, word);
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
		out_text(out, "\"NaN:");
		out_hex(out, bits);
		out_char(out, '"');
	}
}

VERB void real(struct wire *w, const char *key, double *value)
{
	put_key(w, key);
	print_real(w->out, *value);
}

static void put_string(struct wire *w, const char *key, const char *text)
{
	if (strlen(text) > MLPD_MAX_NAME_BYTES)
		fail(w, key, NAME_TOO_LONG);
	put_key(w, key);
	if (out_quoted(w->out, text))
		return;
	suffixed_key(w, key, JSON_BYTES_SUFFIX);
	out_char(w->out, '"');
	for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++) {
		out_char(w->out, "0123456789abcdef"[*byte >> 4]);
		out_char(w->out, "0123456789abcdef"[*byte & 15]);
	}
	out_char(w->out, '"');
}

VERB void string(struct wire *w, const char *key, const char **value, unsigned coding)
{
	(void)coding;
	put_string(w, key, *value ? *value : "");
}

VERB bool present(struct wire *w, const char *key, bool known)
{
	(void)w;
	(void)key;
	return known;
}

VERB void *list_next(struct wire *w, struct list *list)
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

/* An array of addresses or, with a role, of their names. */
static void put_addresses(struct wire *w, const char *key, const uint64_t *items, size_t count,
                          enum role role)
{
	put_key(w, key);
	out_char(w->out, '[');
	for (size_t i = 0; i < count; i++) {
		check(w, key, items[i], POINTER);
		if (i)
			out_char(w->out, ',');
		if (role)
			put_name(w, role, items[i]);
		else
			put_address(w->out, items[i]);
	}
	out_char(w->out, ']');
}

static void put_offsets(struct wire *w, const struct mlpd_stack *stack, bool native)
{
	put_key(w, native ? "native_offsets" : "il_offsets");
	out_char(w->out, '[');
	for (size_t i = 0; i < stack->depth; i++) {
		if (i)
			out_char(w->out, ',');
		put_signed(w->out, native ? stack->offsets[i].native : stack->offsets[i].il);
	}
	out_char(w->out, ']');
}

VERB void ips(struct wire *w, struct mlpd_sample *sample)
{
	put_addresses(w, "ips", sample->ips, sample->count, ROLE_NONE);
	if (w->namer)
		put_addresses(w, "ip_names", sample->ips, sample->count, ROLE_CODE);
}

VERB void frames(struct wire *w, struct mlpd_stack *stack, bool sampled)
{
	if (stack->depth > MLPD_MAX_FRAMES)
		fail(w, "frames", TOO_MANY_FRAMES);
	put_addresses(w, "frames", stack->methods, stack->depth, ROLE_NONE);
	if (w->namer)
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

int print_event(struct printer *printer, struct out *out, const struct mlpd_event *event,
                struct mlpd_error *error)
{
	struct mlpd_event *e = (struct mlpd_event *)event;

	if (print_prepare(printer, event, error) < 0)
		return -1;

	struct wire w = {printer->dialect, out, printer->namer, event, false, NULL, NULL};
	out_text(out, "{\"type\":\"");
	out_text(out, kinds[e->kind].name);
	out_char(out, '"');
	if (e->kind == MLPD_HEADER) {
		put_key(&w, "json_version");
		out_unsigned(out, JSON_FORM_VERSION);
		header_fields(&w, (struct mlpd_header *)e->header);
	} else {
		put_key(&w, "time");
		put_signed(out, (int64_t)(e->time_ns - printer->zero_ns));
		address(&w, "thread", &e->thread,
		        kind_thread_is_pointer(e->kind) ? POINTER : FIXED64, ROLE_THREAD);
		event_fields(&w, e);
	}
	out_text(out, "}\n");
	return w.why ? kind_error(error, MLPD_ERROR_INVALID, e->kind, w.key, w.why) : 0;
}
