/*
 * Splits and classifies Mono's method names: "(wrapper KIND)
 * Space.Class<Arguments>:Method<Arguments> (int)".
 */
#ifndef RUNTIME_METHOD_NAME_H
#define RUNTIME_METHOD_NAME_H

#include "base/out.h"

/* Positions in a name. A part that is missing is empty; a class's name has no member. */
struct method_parts {
	const char *space;     /* after the wrapper's tag */
	const char *klass;     /* after the namespace */
	const char *member;    /* after the class and its colon */
	const char *signature; /* at the space before the signature */
};

struct method_parts method_split(const char *name);

/*
 * Whether the method is the runtime's glue. Dynamic methods and native calls count as the user's
 * code.
 */
bool method_is_wrapper(const char *name);

/* Whether the program has made the method as it ran, with DynamicMethod. */
bool method_is_dynamic(const char *name);

/* For the wrapper of a call into native code, the name after its tag; else NULL. */
const char *method_native_target(const char *name);

#define METHOD_NATIVE_TAG "[native] "
#define METHOD_MONITOR_CLASS "System.Threading.Monitor:"
#define METHOD_TRUNCATED_NAME "[truncated]"
#define METHOD_NO_STACK_NAME "[no stack]"
#define METHOD_BLOCKED_NAME "[blocked]"
#define METHOD_READY_NAME "[ready]"
#define METHOD_TRANSITION_NAME "[Unmanaged->Managed]"

/*
 * These recognize the agent's synthetic methods: native functions, and the remarks that stand for a
 * truncated stack or a transition.
 */
bool method_is_native(const char *name);
bool method_is_remark(const char *name);

/* Appends the name of a method or class without any namespace or signature. */
void method_shorten(const char *name, struct out *out);

#endif
