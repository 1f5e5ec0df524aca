/* The parts of Mono's names: "(wrapper KIND) Space.Class<Arguments>:Method<Arguments> (int)". */
#ifndef RUNTIME_METHOD_NAME_H
#define RUNTIME_METHOD_NAME_H

#include "base/out.h"

/* Positions in a name. A part that is missing is empty; a class's name has no member. */
struct method_parts {
	const char *space;     /* behind the wrapper's tag */
	const char *klass;     /* behind the namespace */
	const char *member;    /* behind the class and its colon */
	const char *signature; /* at the space before it */
};

struct method_parts method_split(const char *name);

/* Whether this is the runtime's glue. Dynamic methods and native calls are the user's code. */
bool method_is_wrapper(const char *name);

/* For the wrapper of a call into native code, the name behind its tag; else NULL. */
const char *method_native_target(const char *name);

#define METHOD_NATIVE_TAG "[native] "
#define METHOD_MONITOR_CLASS "System.Threading.Monitor:"
#define METHOD_TRUNCATED_NAME "[truncated]"
#define METHOD_TRANSITION_NAME "[Unmanaged->Managed]"

/*
 * Our agent makes methods up: for native functions, and to remark on a cut stack or a transition.
 */
bool method_is_native(const char *name);
bool method_is_remark(const char *name);

/* Appends the name of a method or class without any namespace or signature. */
void method_shorten(const char *name, struct out *out);

#endif
