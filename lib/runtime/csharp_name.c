/* Writes types and members in the style of the C# compiler's own messages. */
#include "runtime/csharp_name.h"

#include "base/hash.h"
#include "runtime/method_name.h"
#include "runtime/type_path.h"

/* Type arguments and generated names that nest deeper than this are left as they are. */
#define MAX_NESTING 16

struct writer {
	struct out *out;
	enum csharp_form form;
	const struct csharp_iterators *iterators;
	size_t depth;
};

/* The source of generated code, gathered from the outermost generated name to the innermost. */
struct origin {
	struct slice method, local;
	bool is_lambda;
	enum generated_kind container; /* a closure, an async method, an iterator, or none */
};

/* A class, split where the generated classes within it begin. */
struct owner {
	struct type_path path;
	size_t declared; /* the number of segments that the programmer wrote */
	struct origin origin;
};

struct renaming {
	const char *from, *to;
};

static const struct renaming keywords[] = {
	{"System.Boolean", "bool"},
	{"System.Byte", "byte"},
	{"System.SByte", "sbyte"},
	{"System.Char", "char"},
	{"System.Decimal", "decimal"},
	{"System.Double", "double"},
	{"System.Single", "float"},
	{"System.Int16", "short"},
	{"System.UInt16", "ushort"},
	{"System.Int32", "int"},
	{"System.UInt32", "uint"},
	{"System.Int64", "long"},
	{"System.UInt64", "ulong"},
	{"System.Object", "object"},
	{"System.String", "string"},
	{"single", "float"},
	{"int16", "short"},
	{"uint16", "ushort"},
	{"intptr", "IntPtr"},
	{"uintptr", "UIntPtr"},
	{0},
};

static const struct renaming operators[] = {
	{"op_Addition", "operator +"},
	{"op_Subtraction", "operator -"},
	{"op_Multiply", "operator *"},
	{"op_Division", "operator /"},
	{"op_Modulus", "operator %"},
	{"op_UnaryPlus", "operator +"},
	{"op_UnaryNegation", "operator -"},
	{"op_Increment", "operator ++"},
	{"op_Decrement", "operator --"},
	{"op_Equality", "operator =="},
	{"op_Inequality", "operator !="},
	{"op_LessThan", "operator <"},
	{"op_GreaterThan", "operator >"},
	{"op_LessThanOrEqual", "operator <="},
	{"op_GreaterThanOrEqual", "operator >="},
	{"op_BitwiseAnd", "operator &"},
	{"op_BitwiseOr", "operator |"},
	{"op_ExclusiveOr", "operator ^"},
	{"op_OnesComplement", "operator ~"},
	{"op_LogicalNot", "operator !"},
	{"op_LeftShift", "operator <<"},
	{"op_RightShift", "operator >>"},
	{"op_True", "operator true"},
	{"op_False", "operator false"},
	{"op_Implicit", "implicit operator"},
	{"op_Explicit", "explicit operator"},
	{0},
};

static const char *find_renaming(const struct renaming *table, struct slice name)
{
	while (table->from && !slice_is(name, table->from))
		table++;
	return table->to;
}

static void put(struct writer *writer, struct slice text)
{
	out_bytes(writer->out, text.start, slice_length(text));
}

static size_t count_items(struct slice list)
{
	size_t count = 0;

	for (; slice_length(list); slice_take_item(&list))
		count++;
	return count;
}

/* ---- Generated names ---- */

/* The same for a class's own name and for its name within a method's, whatever the arguments. */
static uint64_t hash_path(const struct type_path *path)
{
	uint64_t hash = 0;

	for (size_t i = 0; i < path->count; i++)
		hash = hash_bytes(hash, path->segments[i].name.start,
		                  slice_length(path->segments[i].name));
	return hash;
}

/* Only an iterator has the methods of an enumerator, or a constructor that takes its state. */
bool csharp_iterators_learn(struct csharp_iterators *iterators, const char *method)
{
	if (!strstr(method, ">d"))
		return true;

	struct method_parts parts = method_split(method);
	struct type_path path;
	if (!*parts.member ||
	    !(strstr(parts.member, "IEnumera") || strstr(parts.member, "IDisposable") ||
	      strcmp(parts.member, ".ctor (int)") == 0) ||
	    !type_path_parse((struct slice){parts.space, parts.member - 1}, &path))
		return true;
	return map_set(&iterators->by_hash, hash_path(&path), 1);
}

/* NOLINTBEGIN(misc-no-recursion): names nest, and MAX_NESTING bounds the depth. */

static void trace_origin(struct origin *origin, struct slice name, size_t depth)
{
	struct generated generated = type_path_decode(name);

	if (!generated.kind || depth == MAX_NESTING) {
		if (slice_length(name))
			origin->method = name;
		return;
	}

	/* mcs puts the state machine of an async lambda inside that of its method, or a closure. */
	origin->is_lambda |= generated.kind == GENERATED_ASYNC && origin->container;
	trace_origin(origin, generated.origin, depth + 1);
	if (generated.kind == GENERATED_LOCAL_FUNCTION)
		origin->local = generated.local;
	if (generated.kind == GENERATED_LAMBDA)
		origin->is_lambda = true;
	origin->container =
		generated.kind <= GENERATED_LOCAL_FUNCTION ? NOT_GENERATED : generated.kind;
}

static bool parse_owner(const struct writer *writer, struct slice text, struct owner *owner)
{
	const struct type_path *path = &owner->path;

	if (!type_path_parse(text, &owner->path))
		return false;
	owner->origin = (struct origin){0};
	for (owner->declared = path->count; owner->declared > 1; owner->declared--)
		if (!type_path_decode(path->segments[owner->declared - 1].name).kind)
			break;
	for (size_t i = owner->declared; i < path->count; i++)
		trace_origin(&owner->origin, path->segments[i].name, 0);
	if (owner->origin.container == GENERATED_STATE_MACHINE)
		owner->origin.container =
			writer->iterators && map_get(&writer->iterators->by_hash, hash_path(path))
				? GENERATED_ITERATOR
				: GENERATED_ASYNC;
	return true;
}

/* ---- Types ---- */

static void put_type(struct writer *writer, struct slice text, bool with_namespace);

/* Writes up to `most` types of the list, and removes them from it. */
static void put_types(struct writer *writer, struct slice *list, size_t most, bool with_namespace)
{
	for (size_t i = 0; i < most && slice_length(*list); i++) {
		out_text(writer->out, i ? ", " : "");
		put_type(writer, slice_take_item(list), with_namespace);
	}
}

static void put_arguments(struct writer *writer, struct slice *list, size_t most,
                          bool with_namespace)
{
	if (!most || !slice_length(*list) || writer->form >= CSHARP_PATH)
		return;
	out_char(writer->out, '<');
	put_types(writer, list, most, with_namespace);
	out_char(writer->out, '>');
}

/* In code that several instantiations share, Mono adds a suffix to each type parameter. */
static void put_identifier(struct writer *writer, struct slice name, bool may_be_parameter)
{
	static const char *const suffixes[] = {"_REF", "_GSHAREDVT", "_INST", "_INT", "_LONG"};

	for (size_t i = 0; may_be_parameter && i < COUNT_OF(suffixes); i++)
		if (slice_length(name) > strlen(suffixes[i]) &&
		    slice_is((struct slice){name.end - strlen(suffixes[i]), name.end}, suffixes[i]))
			name.end -= strlen(suffixes[i]);
	if (type_path_decode(name).kind == GENERATED_ANONYMOUS_TYPE)
		out_text(writer->out, "anonymous");
	else
		put(writer, name);
}

/* Mono lists the arguments of all nested classes at the end. Returns those that are left over. */
static struct slice put_declared(struct writer *writer, const struct owner *owner,
                                 bool with_namespace)
{
	const struct segment *segments = owner->path.segments;
	struct slice arguments = segments[owner->path.count - 1].arguments;
	const char *keyword =
		find_renaming(keywords, (struct slice){segments->name.start,
	                                               segments[owner->declared - 1].name.end});
	size_t first = 0;

	if (keyword) {
		out_text(writer->out, keyword);
		return arguments;
	}
	while (!with_namespace && first + 1 < owner->declared && !segments[first + 1].is_nested)
		first++;
	for (size_t i = first; i < owner->declared; i++) {
		out_text(writer->out, i > first ? "." : "");
		put_identifier(writer, segments[i].name, owner->path.count == 1 && writer->depth);
		put_arguments(writer, &arguments, segments[i].arity, with_namespace);
	}
	return arguments;
}

/* Roslyn writes the dots in the name of an interface's method as dashes. */
static void put_origin_method(struct writer *writer, const struct owner *owner)
{
	struct slice method = owner->origin.method;
	const char *dash = memrchr(method.start, '-', slice_length(method));

	if (dash)
		method.start = dash + 1;
	if (slice_begins(method, "."))
		method = owner->path.segments[owner->declared - 1].name;
	else if (slice_begins(method, "get_") || slice_begins(method, "set_"))
		method.start += strlen("get_");
	out_char(writer->out, '.');
	put(writer, method);
}

static void put_origin_kind(struct writer *writer, const struct origin *origin)
{
	bool is_async = origin->container == GENERATED_ASYNC;

	if (writer->form == CSHARP_OWNER)
		return;
	if (origin->container == GENERATED_CLOSURE)
		out_text(writer->out, " (closure)");
	else if (origin->is_lambda)
		out_text(writer->out, is_async ? " (async lambda)" : " (lambda)");
	else if (origin->container && writer->form != CSHARP_PATH)
		out_text(writer->out, is_async ? " (async)" : " (iterator)");
}

static void put_owner(struct writer *writer, const struct owner *owner, bool with_namespace)
{
	struct slice arguments = put_declared(writer, owner, with_namespace);

	if (slice_length(owner->origin.method))
		put_origin_method(writer, owner);
	put_arguments(writer, &arguments, SIZE_MAX, with_namespace);
	if (slice_length(owner->origin.local) && writer->form != CSHARP_OWNER) {
		out_char(writer->out, '.');
		put(writer, owner->origin.local);
	}
	put_origin_kind(writer, &owner->origin);
}

static void put_parsed_type(struct writer *writer, const struct owner *owner, bool with_namespace)
{
	const struct segment *last = &owner->path.segments[owner->path.count - 1];
	struct slice suffix = owner->path.suffix;

	if (slice_length(suffix) && suffix.end[-1] == '&') {
		out_text(writer->out, "ref ");
		suffix.end--;
	}
	if (slice_is((struct slice){owner->path.segments->name.start, last->name.end},
	             "System.Nullable") &&
	    slice_length(last->arguments) && writer->form < CSHARP_PATH) {
		put_type(writer, last->arguments, with_namespace);
		out_char(writer->out, '?');
	} else {
		put_owner(writer, owner, with_namespace);
	}
	put(writer, suffix);
}

static void put_type(struct writer *writer, struct slice text, bool with_namespace)
{
	struct owner owner;

	writer->depth++;
	if (writer->depth <= MAX_NESTING && parse_owner(writer, text, &owner))
		put_parsed_type(writer, &owner, with_namespace);
	else
		put(writer, text);
	writer->depth--;
}

/* NOLINTEND(misc-no-recursion) */

/* ---- Members ---- */

/* Roslyn passes the captured variables to a local function as further parameters. */
static void put_parameters(struct writer *writer, struct slice parameters)
{
	struct slice rest = parameters;
	size_t count = 0;

	if (writer->form != CSHARP_FULL)
		return;
	while (slice_length(rest)) {
		struct slice type = slice_take_item(&rest);

		if (type.end[-1] == '&' && memmem(type.start, slice_length(type), "/<>c__", 6))
			break;
		count++;
	}
	out_char(writer->out, '(');
	put_types(writer, &parameters, count, false);
	out_char(writer->out, ')');
}

/* False if the method is no accessor of a property, an indexer or an event. */
static bool put_accessor(struct writer *writer, struct slice name, struct slice parameters)
{
	static const char *const prefixes[] = {"get_", "set_", "add_", "remove_"};
	size_t kind = 0, count = count_items(parameters);

	while (kind < COUNT_OF(prefixes) && !slice_begins(name, prefixes[kind]))
		kind++;
	if (kind == COUNT_OF(prefixes) || (kind && !count))
		return false;

	struct slice property = {name.start + strlen(prefixes[kind]), name.end};
	size_t indices = kind ? count - 1 : count;
	if (indices && !slice_is(property, "Item") && !slice_is(property, "Chars"))
		return false;
	if (indices) {
		out_text(writer->out, "this[");
		put_types(writer, &parameters, writer->form == CSHARP_FULL ? indices : 0, false);
		out_char(writer->out, ']');
	} else {
		put(writer, property);
	}
	if (writer->form < CSHARP_PATH)
		out_format(writer->out, ".%.*s", (int)strlen(prefixes[kind]) - 1, prefixes[kind]);
	return true;
}

/* The member of an interface that is implemented explicitly keeps the interface's short name. */
static void put_member(struct writer *writer, const struct owner *owner,
                       const struct type_path *member, struct slice parameters)
{
	struct segment last = member->segments[member->count - 1];
	struct slice klass = owner->path.segments[owner->declared - 1].name;
	const char *symbol = find_renaming(operators, last.name);

	out_char(writer->out, '.');
	if (member->count > 1 && writer->form < CSHARP_PATH && !owner->origin.container) {
		struct segment interface = member->segments[member->count - 2];

		put(writer, interface.name);
		put_arguments(writer, &interface.arguments, SIZE_MAX, false);
		out_char(writer->out, '.');
	}
	if (put_accessor(writer, last.name, parameters))
		return;
	if (slice_is(last.name, "Finalize") && !slice_length(parameters)) {
		out_char(writer->out, '~');
		put_identifier(writer, klass, false);
	} else if (slice_begins(last.name, ".")) {
		put_identifier(writer, klass, false);
	} else if (symbol) {
		out_text(writer->out, symbol);
	} else {
		put(writer, last.name);
	}
	put_arguments(writer, &last.arguments, SIZE_MAX, writer->form == CSHARP_FULL);
	put_parameters(writer, parameters);
	if (slice_is(last.name, ".cctor") && writer->form < CSHARP_PATH)
		out_text(writer->out, " (static)");
}

static void put_method(struct writer *writer, struct owner *owner, const struct type_path *member,
                       struct slice parameters)
{
	struct slice name = member->segments[member->count - 1].name;
	enum generated_kind kind = type_path_decode(name).kind;
	bool with_namespace = writer->form != CSHARP_SHORT;

	if (kind == GENERATED_LAMBDA || kind == GENERATED_LOCAL_FUNCTION) {
		trace_origin(&owner->origin, name, 0);
		put_owner(writer, owner, with_namespace);
		if (kind == GENERATED_LOCAL_FUNCTION)
			put_parameters(writer, parameters);
	} else if (!owner->origin.container) {
		put_owner(writer, owner, with_namespace);
		put_member(writer, owner, member, parameters);
	} else if (slice_begins(name, ".")) {
		out_text(writer->out, writer->form == CSHARP_OWNER ? "" : "new ");
		put_owner(writer, owner, with_namespace);
	} else {
		put_owner(writer, owner, with_namespace);
		/* MoveNext has the method's body, and generated methods its finally blocks. */
		if (writer->form < CSHARP_PATH && !slice_is(name, "MoveNext") &&
		    !slice_begins(name, "<"))
			put_member(writer, owner, member, parameters);
	}
}

/* False if the name is not that of a C# method. */
static bool put_named_method(struct writer *writer, const char *name, struct method_parts parts)
{
	const char *end = name + strlen(name);
	bool is_extern = method_native_target(name) && !method_is_wrapper(name);
	struct type_path member;
	struct owner owner;

	if ((parts.space != name && !is_extern) ||
	    !parse_owner(writer, (struct slice){parts.space, parts.member - 1}, &owner) ||
	    !type_path_parse((struct slice){parts.member, parts.signature}, &member))
		return false;
	put_method(writer, &owner, &member,
	           *parts.signature ? (struct slice){parts.signature + strlen(" ("), end - 1}
	                            : (struct slice){end, end});
	if (is_extern && writer->form < CSHARP_PATH)
		out_text(writer->out, " (extern)");
	return true;
}

void csharp_name(const char *name, enum csharp_form form, const struct csharp_iterators *iterators,
                 struct out *out)
{
	struct writer writer = {.out = out, .form = form, .iterators = iterators};
	struct method_parts parts = method_split(name);

	if (!*parts.member)
		put_type(&writer, (struct slice){name, name + strlen(name)}, form != CSHARP_SHORT);
	else if (put_named_method(&writer, name, parts))
		return;
	else if (form == CSHARP_SHORT)
		method_shorten(name, out);
	else
		out_text(out, name);
}

/* A variable that a state machine holds is "<name>5__1", or for mcs "<name>__0". */
void csharp_field(const char *text, size_t length, struct out *out)
{
	struct slice name = {text, text + length};
	const char *close =
		slice_begins(name, "<") ? memchr(name.start, '>', slice_length(name)) : NULL;

	if (close && close > name.start + 1)
		name = (struct slice){name.start + 1, close};
	if (slice_is(name, "$this") || slice_is(name, "<>4__this"))
		out_text(out, "this");
	else
		out_bytes(out, name.start, slice_length(name));
}
