/* Prints events as aligned lines of text, by layout.h. */
#include "formats/event_text.h"

#include "base/digits.h"
#include "base/units.h"
#include "base/utf8.h"

#define READING 0
#define BINARY 0
#include "wire/codec_ops.h"

#define SECONDS_WIDTH 5
#define TYPE_WIDTH 18
#define MIN_THREAD_WIDTH 16
#define MAX_THREAD_WIDTH 40

/* The room for the time, a thread that fits its column, the type and a key. */
#define START_ROOM 96

struct wire {
	struct dialect dialect;
	struct out *out;
	struct name_lookup *lookup;
	const struct mlpd_event *event;
	size_t gap; /* spaces due before the next field, so that no line ends in a space */
};

static const char spaces[MAX_THREAD_WIDTH + 8] = "                                               ";

/* Writes `count` spaces. Needs room for all of `spaces`: a copy of a fixed size is fastest. */
CODEC_OP char *pad(char *at, size_t count)
{
	return (char *)memcpy(at, spaces, sizeof(spaces)) + count;
}

CODEC_OP void put_key(struct wire *w, const char *key)
{
	char *at = out_begin(w->out, sizeof(spaces) + strlen(key) + 1);

	if (at)
		out_end(w->out, mempcpy(mempcpy(pad(at, w->gap), key, strlen(key)), "=", 1));
	w->gap = 1;
}

CODEC_OP void put_name_or_id(struct out *out, struct name name, uint64_t id)
{
	if (name.plain_length)
		out_bytes(out, name.text, name.plain_length);
	else if (name.text)
		out_printable(out, name.text);
	else
		out_hex(out, id);
}

static CODEC_HOT NOINLINE void put_name(struct wire *w, enum role role, uint64_t id)
{
	put_name_or_id(w->out,
	               role ? w->lookup->name(w->lookup, w->event, role, id) : (struct name){0},
	               id);
}

/* This format is never read back, so no value is refused. */
CODEC_OP void fail(struct wire *w, const char *key, const char *why)
{
	(void)w;
	(void)key;
	(void)why;
}

CODEC_OP void number(struct wire *w, const char *key, uint64_t *value, unsigned coding)
{
	(void)coding;
	put_key(w, key);
	out_unsigned(w->out, *value);
}

CODEC_OP void integer(struct wire *w, const char *key, int64_t *value, unsigned coding)
{
	(void)coding;
	put_key(w, key);
	out_signed(w->out, *value);
}

CODEC_OP void real(struct wire *w, const char *key, double *value)
{
	put_key(w, key);
	print_real(w->out, *value);
}

CODEC_BULKY void string(struct wire *w, const char *key, const char **value, unsigned coding)
{
	(void)coding;
	put_key(w, key);
	out_printable(w->out, *value);
}

CODEC_OP void address(struct wire *w, const char *key, uint64_t *value, unsigned coding,
                      enum role role)
{
	(void)coding;
	put_key(w, role == ROLE_VTABLE ? "class" : key);
	put_name(w, role, *value);
}

CODEC_OP void enum_field(struct wire *w, const char *key, uint32_t *value, unsigned coding,
                         const struct enum_entry *table)
{
	const char *text = table ? enum_name(table, *value) : NULL;

	(void)coding;
	put_key(w, key);
	if (text)
		out_text(w->out, text);
	else
		out_unsigned(w->out, *value);
}

CODEC_OP void *list_next(struct wire *w, struct list *list)
{
	bool more = list->index < *list->count;

	if (list->index == 0) {
		put_key(w, list->key);
		out_char(w->out, '[');
	}
	if (!more || list->index)
		out_text(w->out, more ? ", " : "]");
	w->gap = !more;
	return more ? list_item(list) : NULL;
}

CODEC_OP void ips(struct wire *w, struct mlpd_sample *sample)
{
	for (size_t i = 0; i < sample->count; i++) {
		address(w, "ip", (uint64_t *)&sample->ips[i], POINTER, ROLE_NONE);
		address(w, "in", (uint64_t *)&sample->ips[i], POINTER, ROLE_CODE);
	}
}

CODEC_OP void frames(struct wire *w, struct mlpd_stack *stack, bool sampled)
{
	if (stack->depth)
		put_key(w, "frames");
	for (size_t i = 0; i < stack->depth; i++) {
		if (i)
			out_text(w->out, " > ");
		put_name(w, ROLE_METHOD, stack->methods[i]);
		if (sampled && stack->offsets && stack->offsets[i].native >= 0) {
			out_char(w->out, '+');
			out_hex(w->out, (uint64_t)stack->offsets[i].native);
		}
	}
}

#include "wire/layout.h"

/* The width of the text in terminal columns, as out_printable prints it. */
static NOINLINE size_t display_width(const char *text)
{
	size_t width = 0;

	while (*text) {
		uint32_t c;

		text += utf8_next(text, &c);
		width += (size_t)utf8_columns(c);
	}
	return width;
}

size_t event_text_thread_width(const struct trace_index *index)
{
	size_t widest = MIN_THREAD_WIDTH;

	vec_each(process, &index->processes) {
		vec_each(thread, &(*process)->threads.all) {
			size_t width = thread->name ? display_width(thread->name) : 0;

			if (width > widest && width <= MAX_THREAD_WIDTH)
				widest = width;
		}
	}
	return widest;
}

/* Prints a time in seconds, right-aligned and followed by two spaces. */
static void put_seconds(struct out *out, int64_t ns)
{
	uint64_t magnitude = ns < 0 ? -(uint64_t)ns : (uint64_t)ns;
	uint64_t seconds = magnitude / NS_PER_SECOND, fraction = magnitude % NS_PER_SECOND;
	char *at = out_begin(out, sizeof(spaces) + 2 * (size_t)DIGITS_ROOM);
	size_t width = 1 + (ns < 0);

	if (!at)
		return;
	for (uint64_t rest = seconds; rest >= 10; rest /= 10)
		width++;
	at = pad(at, width < SECONDS_WIDTH ? SECONDS_WIDTH - width : 0);
	*at = '-';
	at = digits_decimal(at + (ns < 0), seconds);
	*at++ = '.';
	*at++ = (char)('0' + fraction / DIGITS_GROUP);
	out_end(out, mempcpy(digits_group(at, fraction % DIGITS_GROUP), "  ", 2));
}

static struct name thread_name(struct name_lookup *lookup, const struct mlpd_event *e)
{
	return e->thread || e->kind == MLPD_SAMPLE ? lookup->name(lookup, e, ROLE_THREAD, e->thread)
	                                           : (struct name){"-", 1};
}

static void put_thread_and_type(struct wire *w, size_t width, const char *type)
{
	const struct mlpd_event *e = w->event;
	struct name name = thread_name(w->lookup, e);
	size_t used = name.plain_length;

	put_name_or_id(w->out, name, e->thread);
	if (!used)
		used = name.text ? display_width(name.text)
		                 : 2 + (size_t)(67 - __builtin_clzll(e->thread | 1)) / 4;
	char *at = out_begin(w->out, sizeof(spaces) + TYPE_WIDTH);
	if (at)
		out_end(w->out, stpcpy(pad(at, 2 + (used < width ? width - used : 0)), type));
}

static CODEC_HOT int put_event(struct printer *printer, size_t thread_width, struct out *out,
                               const struct mlpd_event *event, struct mlpd_error *error)
{
	if (print_prepare(printer, event, error) < 0)
		return -1;

	const char *type = kinds[event->kind].name;
	bool header = event->kind == MLPD_HEADER;
	struct wire w = {.dialect = printer->dialect,
	                 .out = out,
	                 .lookup = printer->lookup,
	                 .event = event,
	                 .gap = TYPE_WIDTH + 1 - strlen(type)};
	put_seconds(out, header ? 0 : (int64_t)(event->time_ns - printer->zero_ns));
	put_thread_and_type(&w, thread_width, type);
	if (header)
		header_fields(&w, (struct mlpd_header *)event->header);
	else
		event_fields(&w, (struct mlpd_event *)event);
	out_char(out, '\n');
	return 0;
}

/*
 * The fast path for calls, which are most of a large trace: up to the method, their lines differ
 * only in the type and the last eight digits. Returns the number of calls printed.
 */
static CODEC_HOT size_t put_calls(struct printer *printer, size_t thread_width, struct out *out,
                                  const struct mlpd_event *events, size_t count)
{
	uint64_t since_ns = events->time_ns - printer->zero_ns;
	struct name_lookup *lookup = printer->lookup;

	if (!kind_count_calls(events, 1) || since_ns > INT64_MAX)
		return 0;

	const char *thread = thread_name(lookup, events).text;
	bool fits = !thread || strlen(thread) <= MAX_THREAD_WIDTH;
	size_t run = fits ? kind_count_calls(events, count) : 0, done = 0;
	if (run < 2 || thread != thread_name(lookup, &events[run - 1]).text)
		return 0;

	char start[4 * START_ROOM];
	struct out line = {.data = start, .capacity = sizeof(start)};
	struct wire w = {.out = &line,
	                 .lookup = lookup,
	                 .event = events,
	                 .gap = TYPE_WIDTH + 1 - strlen("enter")};
	put_seconds(&line, (int64_t)since_ns);

	size_t digits_at = line.length - strlen("12345678  ");
	put_thread_and_type(&w, thread_width, "enter");

	size_t type_at = line.length - strlen("enter");
	put_key(&w, "method");
	if (line.length > START_ROOM)
		return 0;

	uint64_t first_ns = events->time_ns, lowest_ns = first_ns - since_ns % DIGITS_GROUP;
	for (const struct mlpd_event *e = events;
	     done < run && e->time_ns >= first_ns && e->time_ns - lowest_ns < DIGITS_GROUP &&
	     e->time_ns <= events[run - 1].time_ns;
	     done++, e++) {
		char *at = out_begin(out, START_ROOM);

		if (!at)
			break;
		memcpy(at, start, START_ROOM);
		digits_group(at + digits_at, e->time_ns - lowest_ns);
		memcpy(at + type_at, e->kind == MLPD_ENTER ? "enter" : "leave", strlen("enter"));
		out_end(out, at + line.length);
		put_name_or_id(out, lookup->name(lookup, e, ROLE_METHOD, e->call.method),
		               e->call.method);
		out_char(out, '\n');
	}
	return done;
}

int event_text_write(struct printer *printer, size_t thread_width, struct out *out,
                     const struct mlpd_event *events, size_t count, struct mlpd_error *error)
{
	for (size_t i = 0; i < count; i++) {
		i += put_calls(printer, thread_width, out, events + i, count - i);
		if (i < count && put_event(printer, thread_width, out, &events[i], error) < 0)
			return -1;
	}
	return 0;
}
