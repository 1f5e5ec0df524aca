#include "formats/text.h"

#include <wchar.h>

#include "base/utf8.h"

#define READING 0
#define BINARY 0
#include "wire/verbs.h"

#define TIME_WIDTH 15
#define TYPE_WIDTH 18
#define MIN_THREAD_WIDTH 16
#define MAX_THREAD_WIDTH 40

struct wire {
	struct dialect dialect;
	struct out *out;
	struct namer *namer;
	const struct mlpd_event *event;
	size_t gap; /* spaces owed before the next field, so that no line ends in one */
};

static void pad(struct out *out, size_t spaces)
{
	if (out_room(out, spaces)) {
		memset(out->data + out->length, ' ', spaces);
		out->length += spaces;
	}
}

VERB void put_key(struct wire *w, const char *key)
{
	pad(w->out, w->gap);
	w->gap = 1;
	out_text(w->out, key);
	out_char(w->out, '=');
}

static void put_name(struct wire *w, enum role role, uint64_t id)
{
	const char *name = role ? w->namer->name(w->namer, w->event, role, id) : NULL;

	if (name)
		out_printable(w->out, name);
	else
		out_hex(w->out, id);
}

/* This format is never read back, so it has nothing to refuse. */
VERB void fail(struct wire *w, const char *key, const char *why)
{
	(void)w;
	(void)key;
	(void)why;
}

VERB void number(struct wire *w, const char *key, uint64_t *value, unsigned coding)
{
	(void)coding;
	put_key(w, key);
	out_unsigned(w->out, *value);
}

VERB void integer(struct wire *w, const char *key, int64_t *value, unsigned coding)
{
	(void)coding;
	put_key(w, key);
	out_signed(w->out, *value);
}

VERB void real(struct wire *w, const char *key, double *value)
{
	put_key(w, key);
	print_real(w->out, *value);
}

VERB void string(struct wire *w, const char *key, const char **value, unsigned coding)
{
	(void)coding;
	put_key(w, key);
	out_printable(w->out, *value);
}

VERB void address(struct wire *w, const char *key, uint64_t *value, unsigned coding, enum role role)
{
	(void)coding;
	put_key(w, role == ROLE_VTABLE ? "class" : key);
	put_name(w, role, *value);
}

VERB void choice(struct wire *w, const char *key, uint32_t *value, unsigned coding,
                 const struct word *words)
{
	const char *word = words ? words_text(words, *value) : NULL;

	(void)coding;
	put_key(w, key);
	if (word)
		out_text(w->out, word);
	else
		out_unsigned(w->out, *value);
}

VERB bool present(struct wire *w, const char *key, bool known)
{
	(void)w;
	(void)key;
	return known;
}

VERB void *list_next(struct wire *w, struct list *list)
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

VERB void ips(struct wire *w, struct mlpd_sample *sample)
{
	for (size_t i = 0; i < sample->count; i++) {
		address(w, "ip", (uint64_t *)&sample->ips[i], POINTER, ROLE_NONE);
		address(w, "in", (uint64_t *)&sample->ips[i], POINTER, ROLE_CODE);
	}
}

VERB void frames(struct wire *w, struct mlpd_stack *stack, bool sampled)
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

/* In columns of a terminal, once out_printable has had it. */
static size_t width_of(const char *text)
{
	size_t width = 0;

	while (*text) {
		uint32_t c;

		text += utf8_next(text, &c);

		int columns = c >= 0x80 && utf8_is_printable(c) ? wcwidth((wchar_t)c) : 1;
		width += columns < 0 ? 1 : (size_t)columns;
	}
	return width;
}

size_t text_thread_width(const struct survey *survey)
{
	size_t widest = MIN_THREAD_WIDTH;

	vec_each(names, &survey->processes) {
		vec_each(thread, &(*names)->threads.all) {
			size_t width = thread->name ? width_of(thread->name) : 0;

			if (width > widest && width <= MAX_THREAD_WIDTH)
				widest = width;
		}
	}
	return widest;
}

static void put_seconds(struct out *out, int64_t ns)
{
	uint64_t rest = ns < 0 ? -(uint64_t)ns : (uint64_t)ns;
	char text[24];
	size_t start = sizeof(text);

	for (int digits = 0; rest || digits < 10; digits++, rest /= 10) {
		if (digits == 9)
			text[--start] = '.';
		text[--start] = (char)('0' + rest % 10);
	}
	if (ns < 0)
		text[--start] = '-';
	while (sizeof(text) - start < TIME_WIDTH)
		text[--start] = ' ';
	out_bytes(out, text + start, sizeof(text) - start);
}

static void put_thread(struct wire *w, size_t width)
{
	const struct mlpd_event *e = w->event;
	const char *name = "-";
	size_t used;

	if (e->thread || e->kind == MLPD_SAMPLE)
		name = w->namer->name(w->namer, e, ROLE_THREAD, e->thread);
	if (name) {
		out_printable(w->out, name);
		used = width_of(name);
	} else {
		out_hex(w->out, e->thread);
		used = 2 + (size_t)(67 - __builtin_clzll(e->thread | 1)) / 4;
	}
	pad(w->out, 2 + (used < width ? width - used : 0));
}

int text_event(struct printer *printer, size_t thread_width, struct out *out,
               const struct mlpd_event *event, struct mlpd_error *error)
{
	if (print_prepare(printer, event, error) < 0)
		return -1;

	const char *type = kinds[event->kind].name;
	bool header = event->kind == MLPD_HEADER;
	struct wire w = {printer->dialect, out, printer->namer, event,
	                 TYPE_WIDTH + 1 - strlen(type)};
	put_seconds(out, header ? 0 : (int64_t)(event->time_ns - printer->zero_ns));
	pad(out, 2);
	put_thread(&w, thread_width);
	out_text(out, type);
	if (header)
		header_fields(&w, (struct mlpd_header *)event->header);
	else
		event_fields(&w, (struct mlpd_event *)event);
	out_char(out, '\n');
	return 0;
}
