/* Looks at the first event of each trace, and drops what a continuing part repeats. */
#include "trace/parts.h"

#include <string.h>

#include "base/error.h"
#include "runtime/annotations.h"

/* A part's annotation follows at most an empty buffer and the start of its own. */
#define MAX_LEADING_EVENTS 4

static struct part_id id_of(const struct mlpd_header *header)
{
	return (struct part_id){header->pid, header->start_ms, header->start_ns, 0};
}

static uint64_t number_in(const struct mlpd_event *event)
{
	struct annotation annotation = annotation_read(event);

	return annotation.kind == ANNOTATION_PART ? annotation.value : 0;
}

bool part_same_recording(const struct part_id *a, const struct part_id *b)
{
	return a->pid == b->pid && a->start_ms == b->start_ms && a->start_ns == b->start_ns;
}

struct part_id part_identify(struct mlpd_reader *reader)
{
	struct part_id id = {0};
	const struct mlpd_event *event;

	for (int i = 0; i < MAX_LEADING_EVENTS && mlpd_reader_next(reader, &event, NULL) > 0; i++) {
		if (event->kind == MLPD_HEADER) {
			id = id_of(event->header);
		} else if (event->kind != MLPD_BUFFER) {
			id.number = number_in(event);
			break;
		}
	}
	return id;
}

static bool copy_text(struct arena *arena, const char **text)
{
	return !*text || (*text = arena_copy(arena, *text, strlen(*text)));
}

/* False when memory runs out. */
static bool hold_header(struct parts_source *parts, const struct mlpd_event *event)
{
	struct mlpd_header *header = &parts->header;

	arena_reset(&parts->header_text);
	*header = *event->header;
	parts->held[0] = *event;
	parts->held[0].header = header;
	parts->held_count = 1;
	parts->given_count = 0;
	parts->stage = PARTS_HOLDING;
	return copy_text(&parts->header_text, &header->args) &&
	       copy_text(&parts->header_text, &header->arch) &&
	       copy_text(&parts->header_text, &header->os);
}

/* Takes the first event of a trace, unless it is no part's. */
static void settle(struct parts_source *parts)
{
	uint64_t number = number_in(parts->next);
	bool follows = parts->stage == PARTS_HOLDING && number;
	bool continues = follows && parts->is_continued && number == parts->latest.number + 1;

	if (follows && !continues && !parts->breaks++)
		parts->first_break = number;
	parts->is_continued = false;
	parts->latest.number = number;
	parts->stage = continues ? PARTS_SKIPPING : number ? PARTS_CONTEXT : PARTS_EVENTS;
	parts->has_parts |= number != 0;
	parts->next += number != 0;
	if (continues)
		parts->held_count = 0;
}

/* Counts the events from `next` on that come before the end of the context. */
static size_t count_context(const struct parts_source *parts)
{
	const struct mlpd_event *e = parts->next;

	while (e < parts->end && annotation_read(e).kind != ANNOTATION_RESUME)
		e++;
	return (size_t)(e - parts->next);
}

/* Does the work of `advance` in PARTS_FIRST. A batch of a trace that is no part stays whole. */
static size_t advance_to_first(struct parts_source *parts)
{
	const struct mlpd_event *first = parts->next;

	while (first < parts->end && first->kind == MLPD_BUFFER)
		first++;
	if (first < parts->end && !number_in(first))
		parts->stage = PARTS_EVENTS;
	else if (first == parts->next)
		settle(parts);
	else
		return (size_t)(first - parts->next);
	return 0;
}

/* Does the work of `advance` in PARTS_EVENTS. An end mark is the last event of its batch. */
static size_t advance_to_end(struct parts_source *parts)
{
	size_t count = (size_t)(parts->end - parts->next);

	if (!parts->latest.number || annotation_read(parts->end - 1).kind != ANNOTATION_CONTINUED)
		return count;
	parts->is_continued = true;
	parts->next += count == 1;
	return count - 1;
}

/* Returns how many events from `next` on are to be given. With 0, it has made other progress. */
static size_t advance(struct parts_source *parts)
{
	size_t count;

	switch (parts->stage) {
	case PARTS_FIRST:
		return advance_to_first(parts);
	case PARTS_HOLDING:
		if (parts->next->kind != MLPD_BUFFER) {
			settle(parts);
			return 0;
		}
		parts->held[1] = *parts->next++;
		parts->held_count = 2;
		return 0;
	case PARTS_CONTEXT:
	case PARTS_SKIPPING:
		count = count_context(parts);
		if (count && parts->stage == PARTS_CONTEXT)
			return count;
		parts->next += count ? count : 1;
		if (!count)
			parts->stage = PARTS_EVENTS;
		return 0;
	default:
		return advance_to_end(parts);
	}
}

/* Returns 1 if the header is to be given now, 0 if it waits, or -1. */
static int begin_trace(struct parts_source *parts, struct mlpd_error *error)
{
	struct part_id id = id_of(parts->next->header);

	if (parts->latest.number && part_same_recording(&id, &parts->latest))
		return hold_header(parts, parts->next++) ? 0 : error_memory(error);
	parts->latest = id;
	parts->stage = PARTS_FIRST;
	return 1;
}

/* A header that is followed by no event is dropped: it is a part that was cut short. */
static int next(struct event_source *source, const struct mlpd_event **events, size_t *count,
                struct mlpd_error *error)
{
	struct parts_source *parts = (struct parts_source *)source;

	for (;;) {
		if (parts->stage != PARTS_HOLDING && parts->given_count < parts->held_count) {
			*events = &parts->held[parts->given_count++];
			*count = 1;
			return 1;
		}
		if (parts->next == parts->end) {
			int result = parts->upstream->next(parts->upstream, events, count, error);

			if (result <= 0)
				return result;
			parts->next = *events;
			parts->end = *events + *count;
		}

		int given = parts->next->kind == MLPD_HEADER ? begin_trace(parts, error) : 0;
		if (given < 0)
			return -1;
		*count = given || parts->next == parts->end ? (size_t)given : advance(parts);
		*events = parts->next;
		parts->next += *count;
		if (*count)
			return 1;
	}
}

static int rewind_parts(struct event_source *source, struct mlpd_error *error)
{
	struct parts_source *parts = (struct parts_source *)source;

	parts->stage = PARTS_EVENTS;
	parts->latest = (struct part_id){0};
	parts->next = parts->end = NULL;
	parts->held_count = parts->given_count = 0;
	parts->breaks = 0;
	return parts->upstream->rewind(parts->upstream, error);
}

/* An encoded buffer could hide a part's annotations, and an offset does not tell the file. */
static int keep_encoded(struct event_source *source, const uint64_t *offsets, size_t count,
                        struct mlpd_error *error)
{
	struct parts_source *parts = (struct parts_source *)source;

	return parts->has_parts ? 0
	                        : event_source_keep_encoded(parts->upstream, offsets, count, error);
}

void parts_source_open(struct parts_source *parts, struct event_source *upstream)
{
	*parts = (struct parts_source){.source = {next, rewind_parts, keep_encoded},
	                               .upstream = upstream};
}

void parts_source_free(struct parts_source *parts)
{
	arena_free(&parts->header_text);
}
