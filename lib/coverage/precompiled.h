/* Keeps Mono from using an assembly's precompiled (AOT) code, which no profiler can instrument. */
#ifndef COVERAGE_PRECOMPILED_H
#define COVERAGE_PRECOMPILED_H

#include <mono/metadata/image.h>

/* Call before the assembly has loaded, and only if the JIT may run. Changes no file. */
void precompiled_refuse(MonoImage *image);

#endif
