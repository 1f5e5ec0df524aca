/* Mono loads profilers for `mono --aot` too, and no call tells that it will only compile. */
#ifndef AGENT_AOT_H
#define AGENT_AOT_H

#include <stdbool.h>

/* Whether this process has that option, by its command line and MONO_ENV_OPTIONS. */
bool aot_is_compiling(void);

#endif
