#include "tests/rig/valid.h"

#include <expat.h>
#include <jansson.h>
#include <locale.h>
#include <wchar.h>

#define DIGITS "0123456789"

extern const unsigned char flame_page[];

const char *valid_text(struct bytes text)
{
	static locale_t utf8;
	const char *why = NULL;

	if (!utf8)
		utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
	CHECK(utf8);

	locale_t before = uselocale(utf8);
	for (size_t at = 0, length; at < text.size && !why; at += length) {
		wchar_t c = (unsigned char)text.data[at];

		length =
			c < 0x80 ? 1 : mbrtowc(&c, text.data + at, text.size - at, &(mbstate_t){0});
		if (length > 4 || c > 0x10ffff)
			why = "bad UTF-8";
		else if ((c < ' ' && c != '\n' && c != '\t') || (c >= 0x7f && c < 0xa0))
			why = "a control character";
	}
	uselocale(before);
	return !why && text.size && text.data[text.size - 1] != '\n' ? "no final newline" : why;
}

/* jansson's own integers end at 63 bits. */
static const char *json_object_in(const char *text, size_t size)
{
	static json_error_t error;
	json_t *json =
		json_loadb(text, size, JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, &error);
	const char *why = !json ? error.text : json_is_object(json) ? NULL : "no JSON object";

	json_decref(json);
	return why;
}

const char *valid_json(struct bytes text)
{
	const char *why = valid_text(text);

	return why ? why : json_object_in(text.data, text.size);
}

static const char *each_line(struct bytes text, const char *judge(const char *line, size_t size))
{
	const char *why = text.size ? valid_text(text) : "no output";

	for (const char *line = text.data, *end; !why && line < text.data + text.size;
	     line = end + 1) {
		end = memchr(line, '\n', (size_t)(text.data + text.size - line));
		why = judge(line, (size_t)(end - line));
	}
	return why;
}

const char *valid_jsonl(struct bytes text)
{
	return each_line(text, json_object_in);
}

const char *valid_mlpd(struct bytes trace)
{
	static struct mlpd_error error;
	struct mlpd_reader *reader = mlpd_reader_open_memory(trace.data, trace.size, NULL, NULL);
	const struct mlpd_event *events;
	size_t count;
	int result;

	CHECK(reader);
	do
		result = mlpd_reader_next_batch(reader, &events, &count, &error);
	while (result > 0);
	mlpd_reader_close(reader);
	return result < 0 ? error.message : NULL;
}

static const char *folded_line(const char *line, size_t size)
{
	const char *space = memrchr(line, ' ', size);

	if (!space || space + 1 == line + size || space[1 + strspn(space + 1, DIGITS)] != '\n')
		return "a stack without a weight";
	if (space == line || *line == ';' || space[-1] == ';' || memmem(line, size, ";;", 2))
		return "a frame without a name";
	return NULL;
}

const char *valid_folded(struct bytes text)
{
	return each_line(text, folded_line);
}

static const char *lcov_line(const char *line, size_t size)
{
	static const char *const leads[] = {"TN:", "SF:", "FN:", "FNDA:",           "FNF:", "FNH:",
	                                    "DA:", "LF:", "LH:", "end_of_record\n", NULL};
	const char *comma = memchr(line, ',', size);

	if (*line != 'S' && comma != memrchr(line, ',', size))
		return "a comma in a field";
	for (const char *const *lead = leads; *lead; lead++)
		if (strncmp(line, *lead, strlen(*lead)) == 0)
			return NULL;
	return "a line that is not lcov";
}

const char *valid_lcov(struct bytes text)
{
	return each_line(text, lcov_line);
}

static bool has_word(const char *const *words, const char *word)
{
	while (*words && strcmp(*words, word) != 0)
		words++;
	return *words;
}

static void svg_element(void *why, const char *name, const char **attributes)
{
	static const char *const drawn[] = {"svg", "style", "g", "rect", "text", "title", NULL};

	if (!has_word(drawn, name))
		*(const char **)why = "an element that a flame graph does not have";
	for (; *attributes; attributes += 2) {
		if (strncmp(attributes[0], "on", 2) == 0)
			*(const char **)why = "an event handler";
		if (strstr(attributes[1], "nan") || strstr(attributes[1], "inf"))
			*(const char **)why = "a measure that is no number";
	}
}

const char *valid_svg(struct bytes text)
{
	XML_Parser parser = XML_ParserCreate("UTF-8");
	const char *why = valid_text(text);

	CHECK(parser);
	XML_SetUserData(parser, &why);
	XML_SetStartElementHandler(parser, svg_element);
	if (XML_Parse(parser, text.data, (int)text.size, true) != XML_STATUS_OK)
		why = XML_ErrorString(XML_GetErrorCode(parser));
	XML_ParserFree(parser);
	return why;
}

/* The page as it was built, around data that cannot end its element. */
const char *valid_html(struct bytes text)
{
	const char *page = (const char *)flame_page, *mark = strstr(page, "@data");

	CHECK(mark);

	const char *rest = mark + strlen("@data");
	size_t head = (size_t)(mark - page), tail = strlen(rest);
	if (text.size < head + tail || memcmp(text.data, page, head) != 0 ||
	    memcmp(text.data + text.size - tail, rest, tail) != 0)
		return "the page is changed";

	struct bytes data = {0};
	append(&data, text.data + head, text.size - head - tail);
	append(&data, "\n", 1);

	const char *why =
		memchr(data.data, '<', data.size) ? "markup in the data" : valid_json(data);
	free(data.data);
	return why;
}

static bool inflate_all(struct bytes packed, struct bytes *plain)
{
	z_stream z = {.next_in = (Bytef *)packed.data, .avail_in = (uInt)packed.size};
	int status = inflateInit2(&z, 16 + MAX_WBITS);

	while (status == Z_OK) {
		Bytef block[1 << 16];

		z.next_out = block;
		z.avail_out = sizeof(block);
		status = inflate(&z, Z_NO_FLUSH);
		append(plain, block, sizeof(block) - z.avail_out);
	}
	inflateEnd(&z);
	return status == Z_STREAM_END && !z.avail_in;
}

static bool take_varint(struct bytes *rest, uint64_t *value)
{
	*value = 0;
	for (unsigned shift = 0; rest->size && shift < 64; shift += 7) {
		rest->size--;
		*value |= (uint64_t)(*rest->data & 0x7f) << shift;
		if (!(*rest->data++ & 0x80))
			return true;
	}
	return false;
}

/* A field of protobuf: a number, or else bytes. */
struct field {
	uint64_t tag, number;
	struct bytes bytes;
};

static bool take_field(struct bytes *rest, struct field *field)
{
	uint64_t key;

	if (!take_varint(rest, &key) || !take_varint(rest, &field->number))
		return false;
	field->tag = key >> 3;
	field->bytes = (struct bytes){rest->data, key & 7 ? field->number : 0};
	if ((key & 5) || field->bytes.size > rest->size)
		return false;
	rest->data += field->bytes.size;
	rest->size -= field->bytes.size;
	return true;
}

/* The fields of profile.proto's Profile. */
enum {
	SAMPLE_TYPE = 1,
	SAMPLE = 2,
	LOCATION = 4,
	FUNCTION = 5,
	STRING = 6
};

static const char *pprof_sample(struct bytes sample, const uint64_t counts[static STRING + 1])
{
	uint64_t values = 0, number;

	for (struct field field; sample.size;) {
		if (!take_field(&sample, &field))
			return "a bad field in a sample";
		while (field.tag <= 2 && take_varint(&field.bytes, &number)) {
			if (field.tag == 1 ? !number || number > counts[LOCATION]
			                   : number > INT64_MAX)
				return "a sample with an unknown location or a negative value";
			values += field.tag == 2;
		}
	}
	return values == counts[SAMPLE_TYPE] ? NULL : "a sample without a value of each type";
}

static const char *pprof_string(struct bytes string)
{
	struct bytes line = {0};

	append(&line, string.data, string.size);
	append(&line, "\n", 1);

	const char *why = valid_text(line);
	free(line.data);
	return why;
}

const char *valid_pprof(struct bytes packed)
{
	struct bytes plain = {0};
	const char *why = inflate_all(packed, &plain) ? NULL : "bad gzip";
	uint64_t counts[STRING + 1] = {0};
	struct field field;

	for (struct bytes rest = plain; !why && rest.size;) {
		if (!take_field(&rest, &field))
			why = "a bad field";
		else if (field.tag <= STRING)
			counts[field.tag]++;
	}
	for (struct bytes rest = plain; !why && take_field(&rest, &field);)
		why = field.tag == SAMPLE   ? pprof_sample(field.bytes, counts)
		      : field.tag == STRING ? pprof_string(field.bytes)
		                            : NULL;
	free(plain.data);
	return why || (counts[SAMPLE] && counts[FUNCTION]) ? why : "no samples";
}
