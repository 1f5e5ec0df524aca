/*
 * Finds the rule for unwinding a native function in its library's .eh_frame. Safe in a signal
 * handler.
 */
#ifndef UNWIND_CFI_H
#define UNWIND_CFI_H

#include <features.h>
#include <stdbool.h>
#include <stdint.h>

/* On other platforms every lookup fails, and Mono walks the stacks. */
#ifndef CAN_UNWIND
#if defined(__x86_64__) && __GLIBC_PREREQ(2, 35)
#define CAN_UNWIND 1
#else
#define CAN_UNWIND 0
#endif
#endif

enum frame_base {
	FRAME_UNKNOWN,
	FRAME_BY_RSP,
	FRAME_BY_RBP,
	FRAME_REALIGNED, /* the top is stored `top` bytes under rbp, and the caller's rbp at rbp */
	FRAME_SIGNAL,    /* a handler returns here, and the interrupted context is at rsp */
	FRAME_LAST       /* the thread began here */
};

/* The frame's top is just above its return address. */
struct frame_rule {
	enum frame_base base;
	int64_t top;       /* offset from the base register */
	int64_t rbp_below; /* how far under the top the caller's rbp is saved; 0: not saved */
};

struct native_function {
	uintptr_t start, size; /* 0 if not known */
	struct frame_rule rule;
};

/* For a return address, pass the address minus 1. */
struct native_function cfi_find(uintptr_t pc);

struct native_file {
	const char *path; /* "" for the program; NULL outside the program and its libraries */
	uintptr_t bias;   /* what the loader has added to the file's addresses */
};

struct native_file cfi_file(uintptr_t address);

#endif
