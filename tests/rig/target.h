/* What a fuzz target defines. Without libFuzzer, replay.c gives it a main. */
#ifndef RIG_TARGET_H
#define RIG_TARGET_H

#include "tests/unit/traces.h"

/* A byte of a trace's start time, which picks what the target `tools` runs on it. */
#define COMMAND_AT 8

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

/* libFuzzer's own mutations. */
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity) __attribute__((weak));

#endif
