/* Matches methods against globs and the parts of a callspec. */
#include "agent/callspec.h"

#include <mono/metadata/assembly.h>
#include <mono/metadata/debug-helpers.h>
#include <stdlib.h>

#include "agent/messages.h"
#include "runtime/method_name.h"
#include "runtime/name_match.h"

static bool matches(const char *name, const char *pattern)
{
	struct candidates one = {.names = {&name, 1, 1}, .qualified = true};
	bool match;

	return match_names(&one, pattern, &match) > 0;
}

static bool is_in_class(const char *name, const char *klass)
{
	struct method_parts parts = method_split(name);
	char *own = strndup(parts.space, strcspn(parts.space, ":"));
	bool match = own && matches(own, klass);

	free(own);
	return match;
}

static bool part_matches(const char *part, MonoMethod *method, const char *name)
{
	MonoClass *klass = mono_method_get_class(method);
	MonoImage *image = mono_class_get_image(klass);

	if (strncmp(part, "M:", 2) == 0)
		return matches(name, part + 2);
	if (strncmp(part, "T:", 2) == 0)
		return is_in_class(name, part + 2);
	if (strncmp(part, "N:", 2) == 0)
		return strcmp(mono_class_get_namespace(klass), part + 2) == 0;
	if (strcmp(part, "program") == 0)
		return mono_assembly_get_main() &&
		       mono_assembly_get_image(mono_assembly_get_main()) == image;
	if (strcmp(part, "wrapper") == 0)
		return method_split(name).space != name;
	return strcmp(part, "all") == 0 || strcmp(part, mono_image_get_name(image)) == 0;
}

/* The last part that matches decides. */
static bool spec_wants(MonoMethod *method, const char *name)
{
	char *spec = strdup(agent.settings.callspec), *rest = spec;
	bool wanted = false;

	for (const char *part; rest && (part = strsep(&rest, ","));) {
		bool has_sign = *part == '-' || *part == '+';

		if (part_matches(has_sign ? part + 1 : part, method, name))
			wanted = *part != '-';
	}
	free(spec);
	return wanted;
}

void callspec_check(void)
{
	for (const char *part = agent.settings.callspec; part; part = strchr(part, ',')) {
		part += strspn(part, ",+-");
		if (strncmp(part, "E:", 2) == 0 ||
		    strncmp(part, "disabled", strlen("disabled")) == 0)
			messages_print("callspec '%.*s' is not supported; going on without it",
			               (int)strcspn(part, ","), part);
	}
}

bool callspec_wants(MonoMethod *method)
{
	if (!agent.settings.callspec && !agent.settings.call_globs.count)
		return true;

	char *name = mono_method_full_name(method, true);
	bool wanted = agent.settings.callspec && spec_wants(method, name);
	vec_each(glob, &agent.settings.call_globs)
		if (!wanted)
			wanted = matches(name, *glob);
	mono_free(name);
	return wanted;
}
