/* Keeps Mono from the precompiled (AOT) code of one assembly, which no profiler can instrument. */
#ifndef COVERAGE_PRECOMPILED_H
#define COVERAGE_PRECOMPILED_H

#include <mono/metadata/image.h>

/* Call it before the assembly has loaded, and only if the JIT may run. No file changes. */
void precompiled_refuse(MonoImage *image);

#endif
