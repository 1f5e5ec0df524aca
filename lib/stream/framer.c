/* Splits MLPD input into headers and buffers, detects layout variants, and skips damage. */
#include "stream/framer.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/error.h"
#include "stream/sniff.h"
#include "wire/probe.h"

/* How far to look past a header for buffers that reveal the layout variant. */
#define LOOKAHEAD_BYTES (1U << 20)

/* Stop probing once one layout leads by this many buffers. A single buffer could be damaged. */
#define LOOKAHEAD_LEAD 3

/* How far before the point of failure the next buffer can begin: junk may decode for a while. */
#define LOOKBACK_BYTES 4096U

#define NO_BUFFER "no buffer begins where one should"

/* The start of an appended JSON Lines trace. A shorter prefix could be a program's own output. */
#define JSON_MAGIC "{\"type\":\"header\""

static bool other_file_at(struct input_window *input, size_t at)
{
	return input_window_has(input, at, FILE_MAGIC) || input_window_has(input, at, GZIP_MAGIC) ||
	       input_window_has(input, at, JSON_MAGIC);
}

/* Loads the whole buffer at offset `at` into the window. False if it is cut short or too large. */
static bool load_buffer(struct input_window *input, size_t at, struct mlpd_event *buffer,
                        struct cursor *payload)
{
	size_t payload_at = at + BUFFER_HEADER_BYTES;

	if (input_window_fill(input, payload_at) < payload_at)
		return false;

	size_t length = decode_buffer(input_window_bytes(input) + at, buffer);
	if (length > MLPD_MAX_BUFFER_BYTES ||
	    input_window_fill(input, payload_at + length) < payload_at + length)
		return false;
	*payload = decode_begin(buffer, input_window_bytes(input) + payload_at, length);
	return true;
}

static size_t bytes_left(struct cursor cursor)
{
	return (size_t)(cursor.end - cursor.at);
}

static enum probe_verdict probe_buffer(struct framer *framer, struct cursor payload)
{
	return probe_variant(&framer->decoder, payload, &framer->no_memory);
}

/* As decode_header, but reads more input as needed. Returns 0 if the input ends first. */
static int load_header(struct input_window *input, struct mlpd_header *header,
                       struct mlpd_error *error)
{
	size_t available = 0, more;
	int length = 0;

	while (!length && (more = input_window_fill(input, available + 1)) > available) {
		available = more;
		length = decode_header(input_window_bytes(input), available, header, error);
	}
	return length;
}

/* ---- Damage ---- */

/* Returns 0 if a header or a buffer that decodes begins here, else how many bytes to skip. */
static size_t bytes_to_skip(struct framer *framer, struct input_window *input)
{
	struct mlpd_header header;
	struct mlpd_event buffer;
	struct cursor payload;

	if (input_window_has(input, 0, FILE_MAGIC))
		return load_header(input, &header, NULL) <= 0;
	if (!input_window_has(input, 0, BUFFER_MAGIC) || !load_buffer(input, 0, &buffer, &payload))
		return 1;

	size_t good = (size_t)(probe_decode(&framer->decoder, payload, &framer->no_memory).at -
	                       payload.at);
	if (good == bytes_left(payload) ||
	    (framer->variant_open && probe_buffer(framer, payload) == VERDICT_VARIANT))
		return 0;
	return good > LOOKBACK_BYTES ? good - LOOKBACK_BYTES : 1;
}

/* Skips `skip` bytes, and then up to the next good header or buffer. False if there is none. */
static bool resync(struct framer *framer, struct input_window *input, size_t skip)
{
	size_t available;

	input_window_skip(input, skip);
	while ((available = input_window_fill(input, 1))) {
		const uint8_t *bytes = input_window_bytes(input);
		const uint8_t *magic = memchr(bytes, BUFFER_MAGIC[0], available);

		input_window_skip(input, magic ? (size_t)(magic - bytes) : available);
		if (!magic)
			continue;
		skip = bytes_to_skip(framer, input);
		if (!skip)
			return true;
		input_window_skip(input, skip);
	}
	return false;
}

static int report_skipped(struct input_window *input, uint64_t offset, const char *cause,
                          struct mlpd_error *error)
{
	if (input->offset <= offset)
		return error_set(
			error, MLPD_ERROR_DAMAGED, offset,
			"%s; a buffer's length is wrong, or a cut trace was joined to another",
			cause);
	return error_set(error, MLPD_ERROR_DAMAGED, offset, "%s; skipped %" PRIu64 " byte%s", cause,
	                 input->offset - offset, input->offset - offset == 1 ? "" : "s");
}

/* The damage shows `at` bytes into the window. */
static int skip_damage(struct framer *framer, struct input_window *input, size_t at,
                       const char *cause, struct mlpd_error *error)
{
	uint64_t offset = input->offset + at;

	framer->buffer_bytes = 0;
	resync(framer, input, at > LOOKBACK_BYTES ? at - LOOKBACK_BYTES : 1);
	return report_skipped(input, offset, cause, error);
}

static int skip_bad_event(struct framer *framer, struct input_window *input,
                          struct mlpd_error *error)
{
	size_t at = (size_t)(framer->cursor.at - input_window_bytes(input));
	struct mlpd_error cause = framer->bad_event;

	framer->bad_event.code = 0;
	if (cause.code == MLPD_ERROR_MEMORY)
		return error_memory(error);
	return skip_damage(framer, input, at, cause.message, error);
}

/* The input ends inside the buffer or header that begins here, or else a length is wrong. */
static int skip_cut(struct framer *framer, struct input_window *input, struct mlpd_error *error)
{
	uint64_t offset = input->offset;

	if (resync(framer, input, 1))
		return report_skipped(input, offset, "a buffer is shorter than its length says",
		                      error);
	if (input->failure.code && input->failure.code != MLPD_ERROR_CUT)
		return input_window_take_failure(input, error);

	bool gzip = input_window_take_failure(input, NULL) < 0;
	uint64_t lost = input->offset - offset;
	return error_set(error, MLPD_ERROR_CUT, offset,
	                 "the %s is cut short; the last %" PRIu64 " %s not a whole buffer",
	                 gzip ? "gzip stream" : "trace", lost, lost == 1 ? "byte is" : "bytes are");
}

/* ---- Headers ---- */

/* Time zero is the first buffer's time, which is the best guess even if its magic is damaged. */
static void find_zero(struct mlpd_header *header, struct input_window *input)
{
	struct mlpd_event buffer;

	header->zero_ns = header->start_ns;
	if (input_window_fill(input, BUFFER_HEADER_BYTES) < BUFFER_HEADER_BYTES ||
	    other_file_at(input, 0))
		return;
	decode_buffer(input_window_bytes(input), &buffer);
	header->zero_ns = buffer.time_ns;
}

static void apply_probe(struct framer *framer, enum probe_verdict verdict, uint32_t *variant)
{
	framer->variant_open = verdict == VERDICT_NONE;
	if (verdict == VERDICT_VARIANT || verdict == VERDICT_LIKELY_VARIANT) {
		*variant = framer->decoder.dialect.other_variant;
		decoder_set_variant(&framer->decoder, *variant);
	}
}

static enum probe_verdict look_ahead(struct framer *framer, struct input_window *input)
{
	enum probe_verdict last = VERDICT_NONE;
	int lead = 0; /* the buffers that show the variant, minus those that rule it out */
	struct mlpd_event buffer;
	struct cursor payload;

	for (size_t at = 0; at < LOOKAHEAD_BYTES && input_window_has(input, at, BUFFER_MAGIC) &&
	                    load_buffer(input, at, &buffer, &payload);
	     at += BUFFER_HEADER_BYTES + bytes_left(payload)) {
		enum probe_verdict verdict = probe_buffer(framer, payload);

		if (verdict == VERDICT_VARIANT)
			lead++;
		else if (verdict == VERDICT_PLAIN)
			lead--;
		if (abs(lead) == LOOKAHEAD_LEAD)
			break;
		if (verdict != VERDICT_NONE)
			last = verdict;
	}
	if (lead)
		return lead > 0 ? VERDICT_VARIANT : VERDICT_PLAIN;
	return last;
}

static int bad_header(struct framer *framer, struct input_window *input, struct mlpd_error *error)
{
	struct mlpd_error cause = *error;

	error->offset = input->offset;
	if (cause.code == MLPD_ERROR_VERSION)
		return -1;
	error_set(error, MLPD_ERROR_NOT_A_TRACE, input->offset, "bad file header: %s",
	          cause.message);
	cause = *error;
	return framer->started ? skip_damage(framer, input, 0, cause.message, error) : -1;
}

static bool keep_string(struct arena *arena, const char **text)
{
	*text = arena_copy(arena, *text, strlen(*text));
	return *text;
}

static int read_header(struct framer *framer, struct input_window *input, struct arena *arena,
                       struct mlpd_event *event, struct mlpd_error *error)
{
	struct mlpd_header *header = arena_alloc(arena, 1, sizeof(*header));

	if (!header)
		return error_memory(error);

	int length = load_header(input, header, error);
	if (length < 0)
		return bad_header(framer, input, error);
	if (!length)
		return framer->started ? skip_cut(framer, input, error)
		                       : sniff_no_header(input, error);
	if (!keep_string(arena, &header->args) || !keep_string(arena, &header->arch) ||
	    !keep_string(arena, &header->os))
		return error_memory(error);
	input_window_skip(input, (size_t)length);
	find_zero(header, input);
	decoder_init(&framer->decoder, header);
	framer->decoder.backtraces = framer->backtraces;
	framer->started = true;
	framer->variant_open = framer->decoder.dialect.other_variant;
	/* A caller that follows a growing file cannot wait, so a buffer shows the variant. */
	if (framer->variant_open && !input->raw.options.wait)
		apply_probe(framer, look_ahead(framer, input), &header->variant);
	*event = (struct mlpd_event){
		.kind = MLPD_HEADER, .time_ns = header->zero_ns, .header = header};
	return 1;
}

/* ---- Buffers ---- */

static bool stays_encoded(struct offsets *encoded, uint64_t offset)
{
	while (encoded->next != encoded->end && *encoded->next < offset)
		encoded->next++;
	return encoded->next != encoded->end && *encoded->next == offset;
}

static int attach_payload(struct framer *framer, struct arena *arena, struct mlpd_event *buffer,
                          struct mlpd_error *error)
{
	buffer->flags = MLPD_HAS_PAYLOAD;
	buffer->stored.payload =
		arena_copy(arena, (const char *)framer->cursor.at, buffer->stored.length);
	framer->cursor.at = framer->cursor.end;
	return buffer->stored.payload ? 1 : error_memory(error);
}

static int read_buffer(struct framer *framer, struct input_window *input, struct arena *arena,
                       struct mlpd_event *event, struct mlpd_error *error)
{
	if (load_buffer(input, 0, event, &framer->cursor)) {
		framer->buffer_bytes = BUFFER_HEADER_BYTES + bytes_left(framer->cursor);
		if (framer->variant_open)
			apply_probe(framer, probe_buffer(framer, framer->cursor),
			            &event->buffer.variant);
		event->stored.offset = input->offset;
		event->stored.length = bytes_left(framer->cursor);
		return stays_encoded(&framer->encoded, input->offset)
		               ? attach_payload(framer, arena, event, error)
		               : 1;
	}
	if (input_window_available(input) >= BUFFER_HEADER_BYTES &&
	    decode_buffer(input_window_bytes(input), event) > MLPD_MAX_BUFFER_BYTES)
		return skip_damage(framer, input, 0, "a buffer is past the limit of 256 MiB",
		                   error);
	return skip_cut(framer, input, error);
}

/* Reads the header or the buffer header that comes next. */
static int read_frame(struct framer *framer, struct input_window *input, struct arena *arena,
                      struct mlpd_event *event, struct mlpd_error *error)
{
	if (input_window_enter_gzip(input))
		input_window_inflate_ahead(input);

	size_t available = input_window_fill(input, MAGIC_BYTES);
	if (!available)
		return input_window_take_failure(input, error);
	if (!framer->started || input_window_has(input, 0, FILE_MAGIC))
		return read_header(framer, input, arena, event, error);
	if (input_window_has(input, 0, BUFFER_MAGIC))
		return read_buffer(framer, input, arena, event, error);
	if (available < MAGIC_BYTES && input_window_bytes(input)[0] == BUFFER_MAGIC[0])
		return skip_cut(framer, input, error);
	return input_window_has(input, 0, JSON_MAGIC)
	               ? 0
	               : skip_damage(framer, input, 0, NO_BUFFER, error);
}

/* Checks what follows the buffer, since an appended trace can fill up a buffer that was cut. */
static int close_buffer(struct framer *framer, struct input_window *input, struct mlpd_error *error)
{
	size_t end = framer->buffer_bytes;

	if (input_window_fill(input, end + MAGIC_BYTES) >= end + MAGIC_BYTES &&
	    !input_window_has(input, end, BUFFER_MAGIC) && !other_file_at(input, end))
		return skip_damage(framer, input, end, NO_BUFFER, error);
	input_window_skip(input, end);
	framer->buffer_bytes = 0;
	return 0;
}

static int read_events(struct framer *framer, struct input_window *input, struct arena *arena,
                       struct mlpd_event *events, size_t *count, struct mlpd_error *error)
{
	size_t decoded = 0;

	*count = 0;
	if (framer->buffer_bytes && !bytes_left(framer->cursor) &&
	    close_buffer(framer, input, error) < 0)
		return -1;
	if (!framer->buffer_bytes) {
		int result = read_frame(framer, input, arena, events, error);

		if (result <= 0)
			return result;
		*count = 1;
	}
	if (framer->buffer_bytes && !framer->bad_event.code)
		decode_events(&framer->decoder, &framer->cursor, arena, events + *count,
		              BATCH_EVENTS - *count, &decoded, &framer->bad_event);
	*count += decoded;
	return *count ? 1 : skip_bad_event(framer, input, error);
}

int framer_next(struct framer *framer, struct input_window *input, struct arena *arena,
                struct mlpd_event *events, size_t *count, struct mlpd_error *error)
{
	int result = read_events(framer, input, arena, events, count, error);

	if (framer->no_memory)
		return error_memory(error);
	return result < 0 ? input_window_check_memory(input, error) : result;
}

bool framer_has_more(const struct framer *framer, const struct input_window *input)
{
	size_t available = input_window_available(input), at = framer->buffer_bytes;
	struct mlpd_event buffer;

	if (at && bytes_left(framer->cursor))
		return true;
	return available - at >= BUFFER_HEADER_BYTES &&
	       available - at - BUFFER_HEADER_BYTES >=
	               decode_buffer(input_window_bytes(input) + at, &buffer);
}
