/* Decodes the metadata tables and signatures of ECMA-335, partition II, into names. */
#include "coverage/metadata_names.h"

#include <mono/metadata/blob.h>
#include <mono/metadata/metadata.h>
#include <mono/metadata/row-indexes.h>
#include <mono/metadata/tokentype.h>

#include "base/compiler.h"

#define MAX_DEPTH 32 /* limits nested types, which a damaged image can make endless */
#define MAX_RANK 32
#define GENERIC_CONVENTION 0x10

_Static_assert((int)MONO_TYPEDEF_NAME == (int)MONO_TYPEREF_NAME &&
                       (int)MONO_TYPEDEF_NAMESPACE == (int)MONO_TYPEREF_NAMESPACE,
               "format_reference reads both tables by the same columns");

struct signature {
	MonoImage *image;
	uint32_t class_row, method_row;
	const uint8_t *next, *end;
	struct out *out;
};

static const char *const primitives[] = {
	[MONO_TYPE_VOID] = "void",     [MONO_TYPE_BOOLEAN] = "bool",
	[MONO_TYPE_CHAR] = "char",     [MONO_TYPE_I1] = "sbyte",
	[MONO_TYPE_U1] = "byte",       [MONO_TYPE_I2] = "int16",
	[MONO_TYPE_U2] = "uint16",     [MONO_TYPE_I4] = "int",
	[MONO_TYPE_U4] = "uint",       [MONO_TYPE_I8] = "long",
	[MONO_TYPE_U8] = "ulong",      [MONO_TYPE_R4] = "single",
	[MONO_TYPE_R8] = "double",     [MONO_TYPE_STRING] = "string",
	[MONO_TYPE_I] = "intptr",      [MONO_TYPE_U] = "uintptr",
	[MONO_TYPE_OBJECT] = "object", [MONO_TYPE_TYPEDBYREF] = "typedbyref",
};

uint32_t metadata_names_cell(MonoImage *image, int table, uint32_t row, unsigned column)
{
	if (!row || row > (uint32_t)mono_image_get_table_rows(image, table))
		return 0;
	return mono_metadata_decode_row_col(mono_image_get_table_info(image, table), (int)row - 1,
	                                    column);
}

static const char *text_cell(MonoImage *image, int table, uint32_t row, unsigned column)
{
	return mono_metadata_string_heap(image, metadata_names_cell(image, table, row, column));
}

static uint32_t class_as_owner(uint32_t row)
{
	return row << MONO_TYPEORMETHOD_BITS | MONO_TYPEORMETHOD_TYPE;
}

static uint32_t method_as_owner(uint32_t row)
{
	return row << MONO_TYPEORMETHOD_BITS | MONO_TYPEORMETHOD_METHOD;
}

/* NULL if the owner has fewer type parameters. The table is sorted by owner and number. */
static const char *type_parameter(MonoImage *image, uint32_t owner, uint32_t number)
{
	const int table = MONO_TABLE_GENERICPARAM;
	uint32_t low = 1, high = (uint32_t)mono_image_get_table_rows(image, table) + 1;

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (metadata_names_cell(image, table, middle, MONO_GENERICPARAM_OWNER) < owner)
			low = middle + 1;
		else
			high = middle;
	}
	return metadata_names_cell(image, table, low + number, MONO_GENERICPARAM_OWNER) == owner
	               ? text_cell(image, table, low + number, MONO_GENERICPARAM_NAME)
	               : NULL;
}

static void format_type_parameters(MonoImage *image, uint32_t owner, struct out *out)
{
	uint32_t count = 0;

	for (const char *name; (name = type_parameter(image, owner, count)); count++) {
		out_char(out, count ? ',' : '<');
		out_text(out, name);
	}
	out_text(out, count ? ">" : "");
}

static uint32_t enclosing_class(MonoImage *image, uint32_t row)
{
	return mono_metadata_token_index(
		mono_metadata_nested_in_typedef(image, MONO_TOKEN_TYPE_DEF | row));
}

static void format_namespace(const char *name, struct out *out)
{
	out_text(out, name);
	out_text(out, *name ? "." : "");
}

/* NOLINTBEGIN(misc-no-recursion): MAX_DEPTH bounds the recursion */
static void format_nested_class(MonoImage *image, uint32_t row, int depth, struct out *out)
{
	const char *name = text_cell(image, MONO_TABLE_TYPEDEF, row, MONO_TYPEDEF_NAME);
	uint32_t outer = enclosing_class(image, row);

	if (outer && depth < MAX_DEPTH) {
		format_nested_class(image, outer, depth + 1, out);
		out_char(out, '.');
	} else {
		format_namespace(text_cell(image, MONO_TABLE_TYPEDEF, row, MONO_TYPEDEF_NAMESPACE),
		                 out);
	}
	out_bytes(out, name, strcspn(name, "`"));
}

void metadata_names_class(MonoImage *image, uint32_t class_row, struct out *out)
{
	format_nested_class(image, class_row, 0, out);
	format_type_parameters(image, class_as_owner(class_row), out);
}

void metadata_names_method(MonoImage *image, uint32_t method_row, struct out *out)
{
	out_text(out, text_cell(image, MONO_TABLE_METHOD, method_row, MONO_METHOD_NAME));
	format_type_parameters(image, method_as_owner(method_row), out);
}

/* Reads a compressed integer, or returns 0 past the end of the signature. */
static uint32_t read_compressed(struct signature *s)
{
	uint32_t value = s->next < s->end ? *s->next++ : 0;
	int more = value < 0x80 ? 0 : value < 0xc0 ? 1 : 3;

	for (value &= more ? 0x3f : 0x7f; more && s->next < s->end; more--)
		value = value << 8 | *s->next++;
	return value;
}

static uint32_t enclosing_reference(MonoImage *image, uint32_t row)
{
	uint32_t scope = metadata_names_cell(image, MONO_TABLE_TYPEREF, row, MONO_TYPEREF_SCOPE);

	return (scope & MONO_RESOLUTION_SCOPE_MASK) == MONO_RESOLUTION_SCOPE_TYPEREF
	               ? scope >> MONO_RESOLUTION_SCOPE_BITS
	               : 0;
}

/* In a signature a class keeps its arity, and a nested class follows a slash. */
static void format_reference(struct signature *s, bool is_own, uint32_t row, int depth)
{
	int table = is_own ? MONO_TABLE_TYPEDEF : MONO_TABLE_TYPEREF;
	uint32_t outer =
		is_own ? enclosing_class(s->image, row) : enclosing_reference(s->image, row);

	if (outer && depth < MAX_DEPTH) {
		format_reference(s, is_own, outer, depth + 1);
		out_char(s->out, '/');
	}
	format_namespace(text_cell(s->image, table, row, MONO_TYPEDEF_NAMESPACE), s->out);
	out_text(s->out, text_cell(s->image, table, row, MONO_TYPEDEF_NAME));
}

static void format_type(struct signature *s, int depth);

static void format_types(struct signature *s, uint32_t count, const char *separator, int depth)
{
	for (uint32_t i = 0; i < count && s->next < s->end; i++) {
		out_text(s->out, i ? separator : "");
		format_type(s, depth);
	}
}

/* Leaves out the return type. */
static void format_parameter_types(struct signature *s, int depth)
{
	size_t length = s->out->length;

	if (read_compressed(s) & GENERIC_CONVENTION)
		read_compressed(s);

	uint32_t count = read_compressed(s);
	format_type(s, depth);
	if (!s->out->errnum)
		s->out->length = length;
	format_types(s, count, ",", depth);
}

static void format_shape(struct signature *s)
{
	uint32_t rank = read_compressed(s);

	/* The sizes, and then the lower bounds. */
	for (int list = 0; list < 2; list++)
		for (uint32_t left = read_compressed(s); left && s->next < s->end; left--)
			read_compressed(s);
	out_char(s->out, '[');
	for (uint32_t i = 1; i < rank && i < MAX_RANK; i++)
		out_char(s->out, ',');
	out_char(s->out, ']');
}

static void format_variable(struct signature *s, uint32_t owner)
{
	const char *name = type_parameter(s->image, owner, read_compressed(s));

	out_text(s->out, name ? name : "?");
}

static void format_type(struct signature *s, int depth)
{
	uint32_t code = read_compressed(s), coded;

	switch (++depth < MAX_DEPTH ? code : MONO_TYPE_END) {
	case MONO_TYPE_CMOD_OPT:
	case MONO_TYPE_CMOD_REQD:
		read_compressed(s);
		format_type(s, depth);
		break;
	case MONO_TYPE_PTR:
	case MONO_TYPE_BYREF:
	case MONO_TYPE_SZARRAY:
		format_type(s, depth);
		out_text(s->out, code == MONO_TYPE_PTR     ? "*"
		                 : code == MONO_TYPE_BYREF ? "&"
		                                           : "[]");
		break;
	case MONO_TYPE_ARRAY:
		format_type(s, depth);
		format_shape(s);
		break;
	case MONO_TYPE_CLASS:
	case MONO_TYPE_VALUETYPE:
		coded = read_compressed(s);
		format_reference(s, (coded & MONO_TYPEDEFORREF_MASK) == MONO_TYPEDEFORREF_TYPEDEF,
		                 coded >> MONO_TYPEDEFORREF_BITS, depth);
		break;
	case MONO_TYPE_GENERICINST:
		format_type(s, depth);
		out_char(s->out, '<');
		format_types(s, read_compressed(s), ", ", depth);
		out_char(s->out, '>');
		break;
	case MONO_TYPE_VAR:
		format_variable(s, class_as_owner(s->class_row));
		break;
	case MONO_TYPE_MVAR:
		format_variable(s, method_as_owner(s->method_row));
		break;
	case MONO_TYPE_FNPTR:
		out_text(s->out, "*(");
		format_parameter_types(s, depth);
		out_char(s->out, ')');
		break;
	default:
		code = code < COUNT_OF(primitives) ? code : MONO_TYPE_END;
		out_text(s->out, primitives[code] ? primitives[code] : "?");
	}
}
/* NOLINTEND(misc-no-recursion) */

void metadata_names_parameters(MonoImage *image, uint32_t class_row, uint32_t method_row,
                               struct out *out)
{
	const char *blob = mono_metadata_blob_heap(
		image,
		metadata_names_cell(image, MONO_TABLE_METHOD, method_row, MONO_METHOD_SIGNATURE));
	uint32_t length = mono_metadata_decode_blob_size(blob, &blob);
	const uint8_t *start = (const uint8_t *)blob;

	format_parameter_types(&(struct signature){.image = image,
	                                           .class_row = class_row,
	                                           .method_row = method_row,
	                                           .next = start,
	                                           .end = start + length,
	                                           .out = out},
	                       0);
}
