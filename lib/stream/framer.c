#include "stream/framer.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/error.h"
#include "stream/sniff.h"
#include "wire/probe.h"

/* How far to look behind a header for buffers that tell the variant. */
#define LOOKAHEAD_BYTES (1U << 20)

/* The lead in such buffers that ends the search. One alone could be damaged. */
#define LOOKAHEAD_LEAD 3

/* How far before the point of failure the next buffer can begin: junk may decode for a while. */
#define LOOKBACK_BYTES 4096U

#define NO_BUFFER "no buffer begins where one should"

/* How JSON Lines that was joined on begins. Any less could be a program's own output. */
#define JSON_MAGIC "{\"type\":\"header\""

static bool magic_at(struct source *source, size_t at, const char *magic)
{
	size_t length = strlen(magic);

	return source_fill(source, at + length) >= at + length &&
	       memcmp(source_bytes(source) + at, magic, length) == 0;
}

static bool other_file_at(struct source *source, size_t at)
{
	return magic_at(source, at, FILE_MAGIC) || magic_at(source, at, GZIP_MAGIC) ||
	       magic_at(source, at, JSON_MAGIC);
}

/* Brings the whole buffer at that place into the window. False if it is cut or past the limit. */
static bool load_buffer(struct source *source, size_t at, struct mlpd_event *buffer,
                        struct cursor *payload)
{
	size_t payload_at = at + BUFFER_HEADER_BYTES;

	if (source_fill(source, payload_at) < payload_at)
		return false;

	size_t length = decode_buffer(source_bytes(source) + at, buffer);
	if (length > MLPD_MAX_BUFFER_BYTES ||
	    source_fill(source, payload_at + length) < payload_at + length)
		return false;
	*payload = decode_begin(buffer, source_bytes(source) + payload_at, length);
	return true;
}

static size_t bytes_left(struct cursor cursor)
{
	return (size_t)(cursor.end - cursor.at);
}

static enum verdict judge(struct framer *framer, struct cursor payload)
{
	return trial_judge(&framer->decoder, payload, &framer->no_memory);
}

/* Like decode_header, but reads as much as it needs; 0 means that the input ends first. */
static int load_header(struct source *source, struct mlpd_header *header, struct mlpd_error *error)
{
	size_t available = 0, more;
	int length = 0;

	while (!length && (more = source_fill(source, available + 1)) > available) {
		available = more;
		length = decode_header(source_bytes(source), available, header, error);
	}
	return length;
}

/* ---- Damage ---- */

/* Returns 0 if a header or a buffer that decodes begins here, else how many bytes to skip. */
static size_t distrust(struct framer *framer, struct source *source)
{
	struct mlpd_header header;
	struct mlpd_event buffer;
	struct cursor payload;

	if (magic_at(source, 0, FILE_MAGIC))
		return load_header(source, &header, NULL) <= 0;
	if (!magic_at(source, 0, BUFFER_MAGIC) || !load_buffer(source, 0, &buffer, &payload))
		return 1;

	size_t good = trial_decode(&framer->decoder, payload, &framer->no_memory);
	if (good == bytes_left(payload) ||
	    (framer->variant_open && judge(framer, payload) == VERDICT_VARIANT))
		return 0;
	return good > LOOKBACK_BYTES ? good - LOOKBACK_BYTES : 1;
}

/* Skips that many bytes, and then up to the next good place. False if there is none. */
static bool resync(struct framer *framer, struct source *source, size_t skip)
{
	size_t available;

	source_skip(source, skip);
	while ((available = source_fill(source, 1))) {
		const uint8_t *magic = memchr(source_bytes(source), BUFFER_MAGIC[0], available);

		source_skip(source, magic ? (size_t)(magic - source_bytes(source)) : available);
		if (magic && !(skip = distrust(framer, source)))
			return true;
		if (magic)
			source_skip(source, skip);
	}
	return false;
}

static int report_skipped(struct source *source, uint64_t offset, const char *cause,
                          struct mlpd_error *error)
{
	if (source->offset <= offset)
		return error_set(
			error, MLPD_ERROR_DAMAGED, offset,
			"%s; a buffer's length is wrong, or a cut trace was joined to another",
			cause);
	return error_set(error, MLPD_ERROR_DAMAGED, offset, "%s; skipped %" PRIu64 " byte%s", cause,
	                 source->offset - offset, source->offset - offset == 1 ? "" : "s");
}

/* The damage shows `at` bytes into the window. */
static int skip_damage(struct framer *framer, struct source *source, size_t at, const char *cause,
                       struct mlpd_error *error)
{
	uint64_t offset = source->offset + at;

	framer->buffer_bytes = 0;
	resync(framer, source, at > LOOKBACK_BYTES ? at - LOOKBACK_BYTES : 1);
	return report_skipped(source, offset, cause, error);
}

static int skip_bad_event(struct framer *framer, struct source *source, struct mlpd_error *error)
{
	size_t at = (size_t)(framer->cursor.at - source_bytes(source));
	struct mlpd_error cause = framer->bad_event;

	framer->bad_event.code = 0;
	if (cause.code == MLPD_ERROR_MEMORY)
		return error_memory(error);
	return skip_damage(framer, source, at, cause.message, error);
}

/* The input ends inside the buffer or header that begins here, unless its length is wrong. */
static int skip_cut(struct framer *framer, struct source *source, struct mlpd_error *error)
{
	uint64_t offset = source->offset;

	if (resync(framer, source, 1))
		return report_skipped(source, offset, "a buffer is shorter than its length says",
		                      error);
	if (source->failure.code && source->failure.code != MLPD_ERROR_CUT)
		return source_take_failure(source, error);

	bool gzip = source_take_failure(source, NULL) < 0;
	uint64_t lost = source->offset - offset;
	return error_set(error, MLPD_ERROR_CUT, offset,
	                 "the %s is cut short; the last %" PRIu64 " %s not a whole buffer",
	                 gzip ? "gzip stream" : "trace", lost, lost == 1 ? "byte is" : "bytes are");
}

/* ---- Headers ---- */

/* Should the first buffer's magic be damaged, its time is still the best guess. */
static void find_zero(struct mlpd_header *header, struct source *source)
{
	struct mlpd_event buffer;

	header->zero_ns = header->start_ns;
	if (source_fill(source, BUFFER_HEADER_BYTES) < BUFFER_HEADER_BYTES ||
	    other_file_at(source, 0))
		return;
	decode_buffer(source_bytes(source), &buffer);
	header->zero_ns = buffer.time_ns;
}

static void take_verdict(struct framer *framer, enum verdict verdict, uint32_t *variant)
{
	framer->variant_open = verdict == VERDICT_NONE;
	if (verdict == VERDICT_VARIANT || verdict == VERDICT_LIKELY_VARIANT) {
		*variant = framer->decoder.dialect.other_variant;
		decoder_set_variant(&framer->decoder, *variant);
	}
}

static enum verdict look_ahead(struct framer *framer, struct source *source)
{
	enum verdict last = VERDICT_NONE;
	int lead = 0; /* of the variant */
	struct mlpd_event buffer;
	struct cursor payload;

	for (size_t at = 0; at < LOOKAHEAD_BYTES && magic_at(source, at, BUFFER_MAGIC) &&
	                    load_buffer(source, at, &buffer, &payload);
	     at += BUFFER_HEADER_BYTES + bytes_left(payload)) {
		enum verdict verdict = judge(framer, payload);

		lead += (verdict == VERDICT_VARIANT) - (verdict == VERDICT_PLAIN);
		if (abs(lead) == LOOKAHEAD_LEAD)
			break;
		if (verdict != VERDICT_NONE)
			last = verdict;
	}
	if (lead)
		return lead > 0 ? VERDICT_VARIANT : VERDICT_PLAIN;
	return last;
}

static int bad_header(struct framer *framer, struct source *source, struct mlpd_error *error)
{
	struct mlpd_error cause = *error;

	error->offset = source->offset;
	if (cause.code == MLPD_ERROR_VERSION)
		return -1;
	error_set(error, MLPD_ERROR_NOT_A_TRACE, source->offset, "bad file header: %s",
	          cause.message);
	cause = *error;
	return framer->started ? skip_damage(framer, source, 0, cause.message, error) : -1;
}

static bool keep_string(struct arena *arena, const char **text)
{
	*text = arena_copy(arena, *text, strlen(*text));
	return *text;
}

static int read_header(struct framer *framer, struct source *source, struct arena *arena,
                       struct mlpd_event *event, struct mlpd_error *error)
{
	struct mlpd_header *header = arena_alloc(arena, 1, sizeof(*header));
	struct dialect dialect;

	if (!header)
		return error_memory(error);

	int length = load_header(source, header, error);
	if (length < 0 || (length && dialect_init(&dialect, header, error) < 0))
		return bad_header(framer, source, error);
	if (!length)
		return framer->started ? skip_cut(framer, source, error)
		                       : sniff_no_header(source, error);
	if (!keep_string(arena, &header->args) || !keep_string(arena, &header->arch) ||
	    !keep_string(arena, &header->os))
		return error_memory(error);
	source_skip(source, (size_t)length);
	find_zero(header, source);
	decoder_init(&framer->decoder, &dialect, header->zero_ns);
	framer->started = true;
	framer->variant_open = dialect.other_variant;
	/* Whoever follows a growing file wants events now, and learns the variant from a buffer. */
	if (framer->variant_open && !source->origin.options.wait)
		take_verdict(framer, look_ahead(framer, source), &header->variant);
	*event = (struct mlpd_event){
		.kind = MLPD_HEADER, .time_ns = header->zero_ns, .header = header};
	return 1;
}

/* ---- Buffers ---- */

static int read_buffer(struct framer *framer, struct source *source, struct mlpd_event *event,
                       struct mlpd_error *error)
{
	if (load_buffer(source, 0, event, &framer->cursor)) {
		framer->buffer_bytes = BUFFER_HEADER_BYTES + bytes_left(framer->cursor);
		if (framer->variant_open)
			take_verdict(framer, judge(framer, framer->cursor), &event->buffer.variant);
		return 1;
	}
	if (source_fill(source, 0) >= BUFFER_HEADER_BYTES &&
	    decode_buffer(source_bytes(source), event) > MLPD_MAX_BUFFER_BYTES)
		return skip_damage(framer, source, 0, "a buffer is past the limit of 256 MiB",
		                   error);
	return skip_cut(framer, source, error);
}

/* Reads the header or the buffer header that comes next. */
static int read_frame(struct framer *framer, struct source *source, struct arena *arena,
                      struct mlpd_event *event, struct mlpd_error *error)
{
	source_enter_gzip(source);

	size_t available = source_fill(source, MAGIC_BYTES);
	if (!available)
		return source_take_failure(source, error);
	if (!framer->started || magic_at(source, 0, FILE_MAGIC))
		return read_header(framer, source, arena, event, error);
	if (magic_at(source, 0, BUFFER_MAGIC))
		return read_buffer(framer, source, event, error);
	if (available < MAGIC_BYTES && source_bytes(source)[0] == BUFFER_MAGIC[0])
		return skip_cut(framer, source, error);
	return magic_at(source, 0, JSON_MAGIC) ? 0
	                                       : skip_damage(framer, source, 0, NO_BUFFER, error);
}

/*
 * A buffer that was cut near its end can be completed by the header of a trace that was joined on.
 */
static int close_buffer(struct framer *framer, struct source *source, struct mlpd_error *error)
{
	size_t end = framer->buffer_bytes;

	if (source_fill(source, end + MAGIC_BYTES) >= end + MAGIC_BYTES &&
	    !magic_at(source, end, BUFFER_MAGIC) && !other_file_at(source, end))
		return skip_damage(framer, source, end, NO_BUFFER, error);
	source_skip(source, end);
	framer->buffer_bytes = 0;
	return 0;
}

static int read_events(struct framer *framer, struct source *source, struct arena *arena,
                       struct mlpd_event *events, size_t *count, struct mlpd_error *error)
{
	size_t decoded = 0;

	*count = 0;
	if (framer->buffer_bytes && !bytes_left(framer->cursor) &&
	    close_buffer(framer, source, error) < 0)
		return -1;
	if (!framer->buffer_bytes) {
		int result = read_frame(framer, source, arena, events, error);

		if (result <= 0)
			return result;
		*count = 1;
	}
	if (framer->buffer_bytes && !framer->bad_event.code)
		decode_events(&framer->decoder, &framer->cursor, arena, events + *count,
		              BATCH_EVENTS - *count, &decoded, &framer->bad_event);
	*count += decoded;
	return *count ? 1 : skip_bad_event(framer, source, error);
}

int framer_next(struct framer *framer, struct source *source, struct arena *arena,
                struct mlpd_event *events, size_t *count, struct mlpd_error *error)
{
	int result = read_events(framer, source, arena, events, count, error);

	if (framer->no_memory)
		return error_memory(error);
	return result < 0 ? source_blame(source, error) : result;
}

bool framer_has_more(const struct framer *framer, const struct source *source)
{
	size_t available = source_available(source), at = framer->buffer_bytes;
	struct mlpd_event buffer;

	if (at && bytes_left(framer->cursor))
		return true;
	return available - at >= BUFFER_HEADER_BYTES &&
	       available - at - BUFFER_HEADER_BYTES >=
	               decode_buffer(source_bytes(source) + at, &buffer);
}
