/* Changes to a trace that leave it readable, so that a fuzzer gets past the decoder. */
#ifndef RIG_MUTATE_H
#define RIG_MUTATE_H

#include "tests/rig/target.h"

/* As LLVMFuzzerCustomMutator. Input that is not plain MLPD gets libFuzzer's own mutations. */
size_t mutate_trace(uint8_t *data, size_t size, size_t capacity, unsigned seed);

#endif
