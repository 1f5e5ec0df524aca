/* Finds the parts of a method's name, and shortens names. */
#include "runtime/method_name.h"

#define WRAPPER "(wrapper "
#define RUNTIME_CALL ":__icall_wrapper_"

/* What follows the prefix, or NULL if the text does not begin with it. */
static const char *after(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);

	return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

/* The length of the namespace that a type's name begins with, its last dot included. */
static size_t namespace_length(const char *type)
{
	const char *dot = memrchr(type, '.', strcspn(type, "<>[](),:/` "));

	/* A compiler-generated class, as in Outer.<Run>d__1, keeps the name of its outer class. */
	if (dot && dot[1] == '<')
		dot = memrchr(type, '.', (size_t)(dot - type));
	return dot ? (size_t)(dot + 1 - type) : 0;
}

struct method_parts method_split(const char *name)
{
	const char *tag_end = after(name, WRAPPER) ? strstr(name, ") ") : NULL;
	const char *end = name + strlen(name);
	struct method_parts parts = {.space = tag_end ? tag_end + 2 : name, .signature = end};
	const char *colon = strchr(parts.space, ':');

	parts.klass = parts.space + namespace_length(parts.space);
	parts.member = colon ? colon + 1 : end;
	if (!colon || end[-1] != ')')
		return parts;

	/* Search from the end, since a dynamic method's name can hold any character. */
	size_t open = 0;
	for (const char *c = end - 1; c > parts.member; c--) {
		if (*c == ')')
			open++;
		else if (*c == '(')
			open--;
		if (open)
			continue;
		if (c[-1] == ' ')
			parts.signature = c - 1;
		break;
	}
	return parts;
}

const char *method_native_target(const char *name)
{
	return after(name, WRAPPER "managed-to-native) ");
}

bool method_is_dynamic(const char *name)
{
	return after(name, WRAPPER "dynamic-method) ");
}

bool method_is_wrapper(const char *name)
{
	if (method_native_target(name))
		return strstr(name, RUNTIME_CALL);
	return after(name, WRAPPER) && !method_is_dynamic(name);
}

bool method_is_native(const char *name)
{
	return after(name, METHOD_NATIVE_TAG);
}

bool method_is_remark(const char *name)
{
	return strcmp(name, METHOD_TRUNCATED_NAME) == 0 ||
	       strcmp(name, METHOD_TRANSITION_NAME) == 0;
}

void method_shorten(const char *name, struct out *out)
{
	if (method_is_native(name)) {
		out_text(out, name);
		return;
	}

	struct method_parts parts = method_split(name);
	out_bytes(out, name, (size_t)(parts.space - name));
	for (const char *c = parts.klass; c < parts.signature; c++) {
		out_char(out, *c);
		if (*c == '<' || *c == ',' || (*c == ' ' && c > name && c[-1] == ','))
			c += namespace_length(c + 1);
	}
}
