/* Gives native functions ids, like methods, and lists them in the ring for the symbolizer. */
#ifndef UNWIND_NATIVE_FUNCTIONS_H
#define UNWIND_NATIVE_FUNCTIONS_H

#include <stdint.h>

/* Call before the first native_functions_id, and again on moving to another ring. */
void native_functions_begin(void);

/* METHOD_UNKNOWN once the ring's list is full. Safe in a signal handler. */
uint32_t native_functions_id(uintptr_t start, uintptr_t size);

#endif
