/* Parses a line of JSON Lines into an event, by layout.h. */
#include "json/parse.h"

#include <stdio.h>

#include "base/error.h"
#include "json/json.h"
#include "json/values.h"

#define READING 1
#define BINARY 0
#include "wire/codec_ops.h"

struct wire {
	struct dialect dialect;
	struct arena *arena;
	json_t *line;
	json_t *object;        /* the line, or the item of one of its lists */
	const char *key, *why; /* of the first failure */
};

static const char too_many_frames[] = TOO_MANY_FRAMES;
static const char name_too_long[] = NAME_TOO_LONG;

/* `why` may be NULL, for no failure. */
CODEC_OP void fail(struct wire *w, const char *key, const char *why)
{
	if (!w->why) {
		w->key = key;
		w->why = why;
	}
}

/* Null counts as absent, since jq gives null for a missing key. */
static json_t *member(struct wire *w, const char *key, unsigned coding)
{
	json_t *json = json_object_get(w->object, key);

	if (json && !json_is_null(json))
		return json;
	if (!(coding & OPTIONAL))
		fail(w, key, "is missing");
	return NULL;
}

static void *allocate(struct wire *w, const char *key, size_t count, size_t size)
{
	void *items = arena_alloc(w->arena, count, size);

	if (!items) {
		fail(w, key, values_no_memory);
		return NULL;
	}
	return memset(items, 0, count * size);
}

/* Returns NULL, which jansson treats as an empty array, if the key is absent. */
static json_t *array(struct wire *w, const char *key, unsigned coding)
{
	json_t *json = member(w, key, coding);

	if (json && !json_is_array(json))
		fail(w, key, "must be an array");
	return json;
}

static void parse_number(struct wire *w, const char *key, uint64_t *value, unsigned coding,
                         const struct enum_entry *table)
{
	json_t *json = member(w, key, coding);

	if (json) {
		fail(w, key, values_choice(json, table, value));
		fail(w, key, range_error(&w->dialect, *value, coding));
	}
}

CODEC_OP void number(struct wire *w, const char *key, uint64_t *value, unsigned coding)
{
	parse_number(w, key, value, coding, NULL);
}

CODEC_OP void address(struct wire *w, const char *key, uint64_t *value, unsigned coding,
                      enum role role)
{
	(void)role;
	parse_number(w, key, value, coding, NULL);
}

CODEC_OP void enum_field(struct wire *w, const char *key, uint32_t *value, unsigned coding,
                         const struct enum_entry *table)
{
	uint64_t wide = *value;

	parse_number(w, key, &wide, coding, table);
	fail(w, key, range_error(&w->dialect, wide, FIXED32));
	*value = (uint32_t)wide;
}

CODEC_OP void integer(struct wire *w, const char *key, int64_t *value, unsigned coding)
{
	json_t *json = member(w, key, coding);

	if (json)
		fail(w, key, values_signed(json, value));
}

CODEC_OP void real(struct wire *w, const char *key, double *value)
{
	json_t *json = member(w, key, 0);

	if (json)
		fail(w, key, values_real(json, value));
}

CODEC_BULKY void string(struct wire *w, const char *key, const char **value, unsigned coding)
{
	json_t *json = member(w, key, coding);
	char hex_key[32];

	*value = "";
	if (!json)
		return;
	snprintf(hex_key, sizeof(hex_key), "%s" JSON_BYTES_SUFFIX, key);
	fail(w, key, values_string(json, json_object_get(w->object, hex_key), w->arena, value));
	if (!w->why && strlen(*value) > MLPD_MAX_NAME_BYTES)
		fail(w, key, name_too_long);
}

CODEC_OP bool present(struct wire *w, const char *key, bool known)
{
	(void)known;
	return member(w, key, OPTIONAL);
}

CODEC_OP void *list_next(struct wire *w, struct list *list)
{
	w->object = w->line;

	json_t *json = array(w, list->key, 0);
	if (list->index == 0) {
		void *items = allocate(w, list->key, json_array_size(json), list->item_size);

		memcpy(list->items, &items, sizeof(items));
		*list->count = json_array_size(json);
	}
	if (w->why || list->index == *list->count)
		return NULL;
	w->object = json_array_get(json, list->index);
	if (!json_is_object(w->object))
		fail(w, list->key, "must be an array of objects");
	return list_item(list);
}

static const uint64_t *parse_addresses(struct wire *w, const char *key, size_t *count)
{
	json_t *json = array(w, key, OPTIONAL);
	uint64_t *items = allocate(w, key, json_array_size(json), sizeof(*items));

	*count = items ? json_array_size(json) : 0;
	for (size_t i = 0; i < *count; i++) {
		fail(w, key, values_unsigned(json_array_get(json, i), &items[i]));
		fail(w, key, range_error(&w->dialect, items[i], POINTER));
	}
	return items;
}

static void parse_offsets(struct wire *w, struct mlpd_offset *offsets, size_t depth, bool native)
{
	const char *key = native ? "native_offsets" : "il_offsets";
	json_t *json = array(w, key, OPTIONAL);

	if (json && json_array_size(json) != depth)
		fail(w, key, "must be as long as \"frames\", or be left out");
	for (size_t i = 0; json && !w->why && i < depth; i++)
		fail(w, key,
		     values_signed(json_array_get(json, i),
		                   native ? &offsets[i].native : &offsets[i].il));
}

CODEC_OP void ips(struct wire *w, struct mlpd_sample *sample)
{
	member(w, "ips", 0);
	sample->ips = parse_addresses(w, "ips", &sample->count);
}

CODEC_OP void frames(struct wire *w, struct mlpd_stack *stack, bool sampled)
{
	stack->methods = parse_addresses(w, "frames", &stack->depth);
	if (stack->depth > MLPD_MAX_FRAMES)
		fail(w, "frames", too_many_frames);
	if (!sampled || !dialect_has(&w->dialect, HAS_FRAME_OFFSETS) ||
	    !(member(w, "native_offsets", OPTIONAL) || member(w, "il_offsets", OPTIONAL)))
		return;

	struct mlpd_offset *offsets = allocate(w, "frames", stack->depth, sizeof(*offsets));
	parse_offsets(w, offsets, stack->depth, true);
	parse_offsets(w, offsets, stack->depth, false);
	stack->offsets = offsets;
}

#include "wire/layout.h"

static int bad_key(const struct wire *w, uint32_t kind, struct mlpd_error *error)
{
	bool limit = w->why == too_many_frames || w->why == name_too_long;

	if (w->why == values_no_memory)
		return error_memory(error);
	return kind_error(error, limit ? MLPD_ERROR_LIMIT : MLPD_ERROR_JSON, kind, w->key, w->why);
}

static int parse_header(struct parser *parser, struct wire *w, struct mlpd_event *event,
                        struct mlpd_error *error)
{
	uint64_t form = JSON_FORM_VERSION;
	uint32_t version = 0;

	number(w, "json_version", &form, ULEB | OPTIONAL);
	number32(w, "data_version", &version, FIXED32);
	if (form != JSON_FORM_VERSION)
		return error_set(error, MLPD_ERROR_VERSION, 0,
		                 "\"json_version\" is %llu, but only %d is known",
		                 (unsigned long long)form, JSON_FORM_VERSION);
	if (w->why)
		return bad_key(w, MLPD_HEADER, error);
	if (mlpd_header_init(&parser->header, version, error) < 0)
		return -1;
	header_fields(w, &parser->header);
	if (w->why)
		return bad_key(w, MLPD_HEADER, error);
	event->header = &parser->header;
	event->time_ns = parser->header.zero_ns;
	return dialect_init(&parser->dialect, &parser->header, error);
}

static int parse_event(struct parser *parser, struct wire *w, struct mlpd_event *event,
                       struct mlpd_error *error)
{
	bool bookkeeping = kinds[event->kind].owner == OWNER_NONE;
	bool needs_thread = event->kind == MLPD_SAMPLE ? has(HAS_SAMPLE_THREAD) : !bookkeeping;
	bool needs_time = !bookkeeping && event->kind != MLPD_THREAD_NAME;
	int64_t time = (int64_t)(parser->defaults.time_ns - parser->header.zero_ns);

	if (!parser->dialect.data_version)
		return error_set(error, MLPD_ERROR_JSON, 0,
		                 "the header line is missing; with jq, keep it by "
		                 "select(.type == \"header\" or ...)");
	if (!kind_exists(&parser->dialect, event->kind))
		return kind_admit(&parser->dialect, event, error);
	parser->used_defaults = (!needs_time && !member(w, "time", OPTIONAL)) ||
	                        (!needs_thread && !member(w, "thread", OPTIONAL));
	event->thread = parser->defaults.thread;
	integer(w, "time", &time, needs_time ? SLEB : SLEB | OPTIONAL);
	number(w, "thread", &event->thread,
	       (kind_thread_is_pointer(event->kind) ? POINTER : FIXED64) |
	               (needs_thread ? 0 : OPTIONAL));
	event->time_ns = parser->header.zero_ns + (uint64_t)time;
	event_fields(w, event);
	if (w->why)
		return bad_key(w, event->kind, error);
	return kind_admit(&parser->dialect, event, error);
}

void parser_follow(struct parser *parser, const struct mlpd_event *event)
{
	parser->defaults.time_ns = event->time_ns;
	if (kinds[event->kind].owner != OWNER_SUBJECT)
		parser->defaults.thread = event->thread;
}

static int parse_object(struct parser *parser, json_t *line, struct mlpd_event *event,
                        struct mlpd_error *error)
{
	struct wire w = {
		.dialect = parser->dialect, .arena = &parser->arena, .line = line, .object = line};
	const char *type = json_string_value(json_object_get(line, "type"));

	if (!json_is_object(line))
		return error_set(error, MLPD_ERROR_JSON, 0, "each line must be one JSON object%s",
		                 json_is_array(line) ? "; unpack an array with jq -c '.[]'" : "");
	if (!type)
		return error_set(error, MLPD_ERROR_JSON, 0, "\"type\" is missing or not a string");
	*event = (struct mlpd_event){.kind = kind_by_name(type)};
	if (!event->kind)
		return error_set(error, MLPD_ERROR_JSON, 0, "\"type\" is the unknown \"%.60s\"",
		                 type);
	if ((event->kind == MLPD_HEADER ? parse_header : parse_event)(parser, &w, event, error) <
	    0) {
		if (error && error->code == MLPD_ERROR_INVALID)
			error->code = MLPD_ERROR_JSON;
		return -1;
	}
	parser_follow(parser, event);
	return 0;
}

static size_t count_byte(const char *text, size_t length, char byte)
{
	const char *end = text + length;
	size_t count = 0;

	for (; (text = memchr(text, byte, (size_t)(end - text))); text++)
		count++;
	return count;
}

/* Checks our limit on nesting, since jansson's limit depends on how jansson was built. */
static bool too_deep(const char *line, size_t length)
{
	bool quoted = false;
	int depth = 0;

	/* Most lines have too few brackets to need the slower scan. */
	if (count_byte(line, length, '{') + count_byte(line, length, '[') <= MLPD_MAX_JSON_DEPTH)
		return false;
	for (size_t i = 0; i < length && depth <= MLPD_MAX_JSON_DEPTH; i++) {
		if (line[i] == '"')
			quoted = !quoted;
		else if (quoted)
			i += line[i] == '\\';
		else if (line[i] == '{' || line[i] == '[')
			depth++;
		else if (depth && (line[i] == '}' || line[i] == ']'))
			depth--;
	}
	return depth > MLPD_MAX_JSON_DEPTH;
}

/* Whether the line could be the start of a valid line. */
static bool unfinished(const json_error_t *syntax, const char *line, size_t length)
{
	enum json_error_code code = json_error_code(syntax);
	/* A character that is cut in two is reported where it begins. */
	size_t slack = code == json_error_invalid_utf8 ? 3 : 0;

	return code == json_error_premature_end_of_input ||
	       ((size_t)syntax->position + slack >= length &&
	        code != json_error_end_of_input_expected && line[length - 1] != '}');
}

static int bad_syntax(const json_error_t *syntax, const char *line, size_t length,
                      struct mlpd_error *error)
{
	enum json_error_code code = json_error_code(syntax);
	enum mlpd_error_code ours =
		unfinished(syntax, line, length) ? MLPD_ERROR_CUT : MLPD_ERROR_JSON;
	char last = line[length - 1];

	/* jansson leaves the text empty after some failed allocations. */
	if (!syntax->text[0] || code == json_error_out_of_memory)
		return error_memory(error);
	if (code == json_error_premature_end_of_input &&
	    (last == '{' || last == '[' || last == ','))
		return error_set(error, ours, 0, "each object must be on one line, as from jq -c%s",
		                 line[0] == '[' ? " '.[]'" : "");
	if (code == json_error_null_character)
		return error_set(
			error, MLPD_ERROR_JSON, 0,
			"the string that ends at column %d holds \\u0000, which a trace cannot",
			syntax->column);
	return error_set(error, ours, 0, "%s at column %d: %s",
	                 code == json_error_invalid_utf8 ? "the text is not UTF-8" : "bad JSON",
	                 syntax->column, syntax->text);
}

static json_t *load_json(const char *line, size_t length, json_error_t *syntax)
{
	const size_t flags = JSON_DECODE_ANY | JSON_REJECT_DUPLICATES;
	json_t *json = json_loadb(line, length, flags, syntax);

	/* jq writes doubles of up to 32 digits as integers, which jansson refuses past 63 bits. */
	if (!json && json_error_code(syntax) == json_error_numeric_overflow)
		json = json_loadb(line, length, flags | JSON_DECODE_INT_AS_REAL, syntax);
	return json;
}

int parse_line(struct parser *parser, const char *line, size_t length, struct mlpd_event *event,
               struct mlpd_error *error)
{
	json_error_t syntax = {0};

	if (too_deep(line, length))
		return error_set(error, MLPD_ERROR_LIMIT, 0,
		                 "the line is past the limit of %d levels of nesting",
		                 MLPD_MAX_JSON_DEPTH);

	json_t *json = load_json(line, length, &syntax);
	if (!json)
		return bad_syntax(&syntax, line, length, error);

	int result = parse_object(parser, json, event, error);
	json_decref(json);
	return result;
}
