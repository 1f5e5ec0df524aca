/* Matches names in their several forms, and ranks near misses by edit distance. */
#include "runtime/name_match.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>

#include "runtime/csharp_name.h"
#include "runtime/method_name.h"

#define NEAREST 5
#define COMPARED_BYTES 96
#define MAX_LEADING_NAMES 24

enum tier {
	EXACT,
	SHORTER,
	GLOB,
	CSHARP,
	CSHARP_GLOB
};

/* Writes every form of a name, each with its NUL, and returns the first form. */
static const char *format_forms(const char *name, bool qualified, struct out *forms)
{
	forms->length = 0;
	out_bytes(forms, name, strlen(name) + 1);
	if (qualified) {
		struct method_parts parts = method_split(name);
		const char *starts[] = {name, parts.space, parts.klass, parts.member};

		for (size_t i = 0; i < COUNT_OF(starts) && *starts[i]; i++) {
			out_bytes(forms, starts[i], strlen(starts[i]) + 1);
			out_bytes(forms, starts[i], (size_t)(parts.signature - starts[i]));
			out_char(forms, '\0');
		}
		method_shorten(name, forms);
		out_char(forms, '\0');
	}
	return out_string(forms);
}

#define each_form(form, name, qualified, forms) \
	for (const char *(form) = format_forms(name, qualified, forms); \
	     !(forms)->errnum && (form) < (forms)->data + (forms)->length; \
	     (form) += strlen(form) + 1)

/*
 * Escapes brackets and backslashes, so that fnmatch takes them literally. Brackets are common in
 * .NET names.
 */
static const char *escape(const char *pattern, struct out *glob)
{
	for (; *pattern; pattern++) {
		if (strchr("[]\\", *pattern))
			out_char(glob, '\\');
		out_char(glob, *pattern);
	}
	return out_string(glob);
}

static bool matches_in_tier(enum tier tier, const char *pattern, const char *name, bool qualified,
                            struct out *forms)
{
	each_form(form, name, qualified && tier != EXACT, forms)
		if ((tier == GLOB ? fnmatch(pattern, form, 0) : strcmp(pattern, form)) == 0)
			return true;
	return false;
}

/* Writes a name's C# forms, each with its NUL. The last has a dot in place of Mono's colon. */
static void format_csharp_forms(const char *name, const struct csharp_iterators *iterators,
                                struct out *forms)
{
	struct method_parts parts = method_split(name);

	forms->length = 0;
	for (enum csharp_form form = CSHARP_FULL; form <= CSHARP_PATH; form++) {
		csharp_name(name, form, iterators, forms);
		out_char(forms, '\0');
	}
	if (*parts.member)
		out_format(forms, "%.*s.%.*s%c", (int)(parts.member - 1 - parts.space), parts.space,
		           (int)(parts.signature - parts.member), parts.member, '\0');
}

/* A C# name may lack any number of its leading namespaces and classes. */
static bool matches_csharp_form(enum tier tier, const char *pattern, const char *form)
{
	for (size_t dots = 0; dots < MAX_LEADING_NAMES; dots++) {
		if ((tier == CSHARP_GLOB ? fnmatch(pattern, form, 0) : strcmp(pattern, form)) == 0)
			return true;
		form += strcspn(form, ".<( ");
		if (*form++ != '.')
			break;
	}
	return false;
}

static bool matches_as_csharp(enum tier tier, const char *pattern, const char *name,
                              const struct csharp_iterators *iterators, struct out *forms)
{
	format_csharp_forms(name, iterators, forms);
	for (size_t at = 0; !forms->errnum && at < forms->length;
	     at += strlen(forms->data + at) + 1)
		if (matches_csharp_form(tier, pattern, forms->data + at))
			return true;
	return false;
}

/* No C# name has a colon. */
static enum tier last_tier(const struct candidates *candidates, const char *pattern)
{
	if (!candidates->qualified || strchr(pattern, ':'))
		return GLOB;
	return strpbrk(pattern, "*?") ? CSHARP_GLOB : CSHARP;
}

int64_t match_names(const struct candidates *candidates, const char *pattern, bool *matches)
{
	struct out forms = {0}, glob = {0};
	struct csharp_iterators iterators = {0};
	const char *escaped = escape(pattern, &glob);
	int64_t count = 0;

	for (enum tier tier = EXACT; tier <= last_tier(candidates, pattern) && !count; tier++) {
		const char *wanted = tier == GLOB || tier == CSHARP_GLOB ? escaped : pattern;

		for (size_t i = 0; tier == CSHARP && i < candidates->names.count; i++)
			if (!csharp_iterators_learn(&iterators, candidates->names.items[i]))
				forms.errnum = ENOMEM;
		for (size_t i = 0; i < candidates->names.count; i++) {
			const char *name = candidates->names.items[i];

			matches[i] = tier < CSHARP ? matches_in_tier(tier, wanted, name,
			                                             candidates->qualified, &forms)
			                           : matches_as_csharp(tier, wanted, name,
			                                               &iterators, &forms);
			if (matches[i])
				count++;
		}
	}
	if (forms.errnum || glob.errnum)
		count = -1;
	out_free(&forms);
	out_free(&glob);
	map_free(&iterators.by_hash);
	return count;
}

size_t match_distance(const char *pattern, const char *text)
{
	const size_t edit = MATCH_EDIT, addition = 1;
	size_t length = strnlen(text, COMPARED_BYTES), row[COMPARED_BYTES + 1];

	for (size_t j = 0; j <= length; j++)
		row[j] = j * addition;
	for (size_t i = 0; pattern[i] && i < COMPARED_BYTES; i++) {
		size_t diagonal = row[0];

		row[0] += edit;
		for (size_t j = 1; j <= length; j++) {
			bool same = tolower((unsigned char)pattern[i]) ==
			            tolower((unsigned char)text[j - 1]);
			size_t best = MIN(row[j] + edit, row[j - 1] + addition);

			best = MIN(best, diagonal + (same ? 0 : edit));
			diagonal = row[j];
			row[j] = best;
		}
	}
	return row[length];
}

struct near_name {
	const char *name;
	size_t distance;
};

/*
 * Inserts into a list that is sorted and has no duplicates. The list's last element is scratch
 * space.
 */
static void rank(struct near_name nearest[static NEAREST + 1], struct near_name near)
{
	size_t position = 0;

	for (; position < NEAREST && nearest[position].name; position++) {
		int order = nearest[position].distance == near.distance
		                    ? strcmp(nearest[position].name, near.name)
		                    : COMPARE(nearest[position].distance, near.distance);

		if (order == 0)
			return;
		if (order > 0)
			break;
	}
	memmove(nearest + position + 1, nearest + position, (NEAREST - position) * sizeof(near));
	nearest[position] = near;
}

/* Appends the few names that are most like the pattern, quoted and with commas. */
static void list_nearest(const struct candidates *candidates, const char *pattern, struct out *out)
{
	struct near_name nearest[NEAREST + 1] = {{0}};
	struct out forms = {0};

	vec_each(name, &candidates->names) {
		struct near_name near = {*name, SIZE_MAX};

		each_form(form, *name, candidates->qualified, &forms) {
			size_t distance = match_distance(pattern, form);

			near.distance = MIN(near.distance, distance);
		}
		rank(nearest, near);
	}
	for (size_t i = 0; i < NEAREST && nearest[i].name; i++)
		out_format(out, "%s'%s'", i ? ", " : "", nearest[i].name);
	out_free(&forms);
}

void match_complain(const struct candidates *candidates, const char *noun, const char *pattern,
                    struct out *out)
{
	out_format(out, "no %s matches '%s'; %s", noun, pattern,
	           candidates->names.count ? "the nearest names are " : "the trace names none");
	list_nearest(candidates, pattern, out);
}
