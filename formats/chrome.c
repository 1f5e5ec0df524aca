/*
 * One event a line. What the viewers ask for beyond the format: an end repeats its name, slices
 * have no arguments, which speedscope would add to their names, and an instant is "I", not "i".
 * DevTools pairs begins with ends on one stack for all threads, so tracks must not be interleaved.
 */
#include "formats/chrome.h"

#include <stdio.h>

#include "base/error.h"

/* In microseconds, without needless zeros. */
static void put_time(struct out *line, uint64_t time_ns)
{
	unsigned fraction = (unsigned)(time_ns % 1000);

	out_text(line, ",\"ts\":");
	out_unsigned(line, time_ns / 1000);
	if (fraction)
		out_char(line, '.');
	for (; fraction; fraction = fraction % 100 * 10)
		out_char(line, (char)('0' + fraction / 100));
}

/* All of an event but its arguments and the closing brace. */
static void put_event(struct out *line, char phase, const struct timeline_item *item)
{
	out_text(line, "{\"ph\":\"");
	out_char(line, phase);
	out_text(line, "\",\"pid\":");
	out_unsigned(line, item->process);
	out_text(line, ",\"tid\":");
	out_unsigned(line, item->track);
	put_time(line, item->time_ns);
	out_text(line, ",\"cat\":\"");
	out_text(line, item->category);
	out_text(line, "\",\"name\":");
	out_quoted(line, item->name);
}

static void put_metadata(struct out *line, const char *key, struct timeline_item item)
{
	item.category = "__metadata";
	item.name = key;
	put_event(line, 'M', &item);
}

static void put_name(struct out *line, const char *key, const struct timeline_item *item)
{
	put_metadata(line, key, *item);
	out_text(line, ",\"args\":{\"name\":");
	out_quoted(line, item->name);
	out_char(line, '}');
}

static void put_track(struct out *line, const struct timeline_item *item)
{
	put_name(line, "thread_name", item);
	out_text(line, "},\n");
	put_metadata(line, "thread_sort_index", *item);
	out_text(line, ",\"args\":{\"sort_index\":");
	out_unsigned(line, item->track);
	out_char(line, '}');
}

static void put_instant(struct out *line, const struct timeline_item *item)
{
	put_event(line, 'I', item);
	out_text(line, ",\"s\":\"t\"");
	for (size_t i = 0; i < item->depth; i++) {
		out_text(line, i ? "," : ",\"args\":{\"stack\":[");
		out_quoted(line, item->stack[i]);
	}
	if (item->depth)
		out_text(line, "]}");
}

static void put_counter(struct out *line, const struct timeline_item *item)
{
	char number[32];

	snprintf(number, sizeof(number), "%.15g", item->value);
	put_event(line, 'C', item);
	out_text(line, ",\"args\":{\"value\":");
	out_text(line, number);
	out_char(line, '}');
}

static int take(struct timeline_sink *sink, const struct timeline_item *item,
                struct mlpd_error *error)
{
	struct chrome *chrome = (struct chrome *)sink;
	struct out *line = &chrome->line;

	line->length = 0;
	out_text(line, chrome->bytes ? ",\n" : "{\"traceEvents\":[\n");
	switch (item->kind) {
	case TIMELINE_PROCESS:
		put_name(line, "process_name", item);
		break;
	case TIMELINE_TRACK:
		put_track(line, item);
		break;
	case TIMELINE_BEGIN:
	case TIMELINE_END:
		put_event(line, item->kind == TIMELINE_BEGIN ? 'B' : 'E', item);
		break;
	case TIMELINE_INSTANT:
		put_instant(line, item);
		break;
	case TIMELINE_COUNTER:
		put_counter(line, item);
		break;
	}
	out_char(line, '}');
	if (line->errnum)
		return error_memory(error);
	out_bytes(chrome->out, line->data, line->length);
	chrome->bytes += line->length;
	return chrome->out->errnum ? error_system(error, chrome->out->errnum, "cannot write") : 0;
}

void chrome_open(struct chrome *chrome, struct out *out)
{
	*chrome = (struct chrome){{take}, .out = out};
}

void chrome_close(struct chrome *chrome)
{
	if (chrome->bytes)
		out_text(chrome->out, "\n]}\n");
	out_free(&chrome->line);
}
