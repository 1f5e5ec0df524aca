/*
 * Writes Trace Event JSON, one event a line. The viewers need more than the format asks: an end
 * event repeats its name, slices have no arguments, which speedscope would add to their names, and
 * an instant is "I", not "i". DevTools pairs begins with ends on one stack for all threads, so
 * tracks must not be interleaved.
 */
#include "formats/chrome.h"

#include "base/error.h"

/* Writes microseconds, without trailing zeros. */
static ALWAYS_INLINE void put_time(struct json_writer *json, uint64_t time_ns)
{
	unsigned fraction = (unsigned)(time_ns % 1000);
	char *at = json_begin(json, "ts", DIGITS_ROOM);

	if (!at)
		return;
	at = digits_format(at, time_ns / 1000);
	if (fraction)
		*at++ = '.';
	for (; fraction; fraction = fraction % 100 * 10)
		*at++ = (char)('0' + fraction / 100);
	out_end(json->out, at);
}

/* Writes all of an event but its arguments, and leaves the object open. */
static void open_event(struct json_writer *writer, char phase, const struct timeline_item *item)
{
	/* In a local copy, the commas are decided at compile time. */
	struct json_writer json = *writer;

	json_open_line(&json, NULL, '{');
	out_bytes(json_put(&json, "ph"), (char[]){'"', phase, '"'}, 3);
	json_put_number(&json, "pid", item->process);
	json_put_number(&json, "tid", item->track);
	put_time(&json, item->time_ns);
	out_char(json_put(&json, "cat"), '"'); /* a category needs no escapes */
	out_text(json.out, item->category);
	out_char(json.out, '"');
	json_put_string(&json, "name", item->name);
	*writer = json;
}

/* Leaves the event and its arguments open. */
static void open_metadata(struct json_writer *json, const char *key, struct timeline_item item)
{
	item.category = "__metadata";
	item.name = key;
	open_event(json, 'M', &item);
	json_open(json, "args", '{');
}

static void put_name(struct json_writer *json, const char *key, const struct timeline_item *item)
{
	open_metadata(json, key, *item);
	json_put_string(json, "name", item->name);
	json_close(json);
}

static void put_track(struct json_writer *json, const struct timeline_item *item)
{
	put_name(json, "thread_name", item);
	json_close(json);
	open_metadata(json, "thread_sort_index", *item);
	json_put_number(json, "sort_index", item->track);
	json_close(json);
}

static void put_instant(struct json_writer *json, const struct timeline_item *item)
{
	open_event(json, 'I', item);
	json_put_string(json, "s", "t");
	if (!item->depth)
		return;
	json_open(json, "args", '{');
	json_open(json, "stack", '[');
	for (size_t i = 0; i < item->depth; i++)
		json_put_string(json, NULL, item->stack[i]);
	json_close(json);
	json_close(json);
}

static void put_counter(struct json_writer *json, const struct timeline_item *item)
{
	open_event(json, 'C', item);
	json_open(json, "args", '{');
	out_format(json_put(json, "value"), "%.15g", item->value);
	json_close(json);
}

int chrome_write(struct chrome *chrome, const struct timeline_item *item, struct mlpd_error *error)
{
	struct json_writer *json = &chrome->json;
	struct out *line = &chrome->line;

	switch (item->kind) {
	case TIMELINE_PROCESS:
		put_name(json, "process_name", item);
		break;
	case TIMELINE_TRACK:
		put_track(json, item);
		break;
	case TIMELINE_BEGIN:
	case TIMELINE_END:
		open_event(json, item->kind == TIMELINE_BEGIN ? 'B' : 'E', item);
		break;
	case TIMELINE_INSTANT:
		put_instant(json, item);
		break;
	case TIMELINE_COUNTER:
		put_counter(json, item);
		break;
	}
	json_close(json);
	if (line->errnum)
		return error_memory(error);
	out_bytes(chrome->out, line->data, line->length);
	chrome->bytes += line->length;
	line->length = 0;
	return chrome->out->errnum ? error_system(error, chrome->out->errnum, "cannot write") : 0;
}

void chrome_open(struct chrome *chrome, struct out *out)
{
	*chrome = (struct chrome){.out = out, .json.out = &chrome->line};
	json_open(&chrome->json, NULL, '{');
	json_open(&chrome->json, "traceEvents", '[');
}

void chrome_close(struct chrome *chrome)
{
	if (chrome->bytes)
		out_text(chrome->out, "\n]}\n");
	out_free(&chrome->line);
}
