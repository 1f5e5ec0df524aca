/* Mono loads profilers for `mono --aot` too, and no call tells that it will only compile. */
#ifndef AGENT_AOT_H
#define AGENT_AOT_H

#include <stdbool.h>
#include <stddef.h>

/* Whether this process has that option, by its command line and MONO_ENV_OPTIONS. */
bool aot_is_compiling(void);

/*
 * Starts the mono command afresh without the first words of MONO_ENV_OPTIONS, which would change
 * the image. It returns in any other program, which may have done work already.
 */
void aot_restart_without(size_t words);

#endif
