/* The rule for the method that a throw or a lock wait is blamed on. */
#include "trace/site.h"

#include "runtime/class_library.h"
#include "runtime/method_name.h"

/* No real stack has more of the runtime's frames on top. */
#define MAX_SITE_DEPTH 16

static bool is_site(const char *name, enum site_rule rule)
{
	if (name && rule == SITE_PAST_THROWERS && class_library_is_throw_helper(name))
		return false;
	return !name || (!method_is_wrapper(name) && !method_native_target(name) &&
	                 strncmp(name, METHOD_MONITOR_CLASS, strlen(METHOD_MONITOR_CLASS)) != 0);
}

bool site_find(struct process *process, const struct stack_view *view, enum site_rule rule,
               struct call_frame *site)
{
	for (size_t i = 0; i < view->depth && i < MAX_SITE_DEPTH; i++) {
		*site = stack_view_frame(view, i);
		if (is_site(process_name(process, ROLE_METHOD, site->method, site->time_ns), rule))
			return true;
	}
	return false;
}
