/* Hints to gcc and clang, and small general macros. */
#ifndef BASE_COMPILER_H
#define BASE_COMPILER_H

#include <sys/param.h> /* MIN and MAX, which evaluate an argument twice */

#define ALWAYS_INLINE inline __attribute__((always_inline))
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))
#define unlikely(condition) __builtin_expect(!!(condition), 0)

/* A size that the fuzzers' short inputs would never reach. */
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
#define SMALLER_FOR_FUZZING(usual, smaller) (smaller)
#else
#define SMALLER_FOR_FUZZING(usual, smaller) (usual)
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* -1, 0 or 1, for qsort. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
