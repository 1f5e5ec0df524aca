/*
 * Detects `mono --aot`, which loads profilers too, though it only compiles. Mono has no call for
 * this test.
 */
#ifndef AGENT_AOT_H
#define AGENT_AOT_H

#include <stdbool.h>
#include <stddef.h>

/* Whether --aot is on this process's command line or in MONO_ENV_OPTIONS. */
bool aot_is_compiling(void);

/*
 * Executes the mono command again without the first `words` of MONO_ENV_OPTIONS, which would change
 * the compiled image. Returns in any program other than mono, since a host may have done work
 * already.
 */
void aot_restart_without(size_t words);

#endif
