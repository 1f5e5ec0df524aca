/* How to step out of a native function, from its library's .eh_frame. Safe in a signal handler. */
#ifndef UNWIND_CFI_H
#define UNWIND_CFI_H

#include <features.h>
#include <stdbool.h>
#include <stdint.h>

/* Elsewhere every search fails, and stacks are left to Mono. */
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
	FRAME_REALIGNED, /* its top is stored `top` bytes under rbp, and the caller's rbp at rbp */
	FRAME_SIGNAL,    /* a handler returns here, and the interrupted context is at rsp */
	FRAME_LAST       /* the thread began here */
};

/* The frame's top is just above its return address. */
struct frame_rule {
	enum frame_base base;
	int64_t top;       /* from that register */
	int64_t rbp_below; /* how far under the top the caller's rbp is; 0: still in the register */
};

struct native_function {
	uintptr_t start, size; /* 0 if not known */
	struct frame_rule rule;
};

/* For a return address, ask about the byte before it. */
struct native_function cfi_find(uintptr_t pc);

struct native_file {
	const char *path; /* "" for the program, and NULL outside it and its libraries */
	uintptr_t bias;   /* what loading has added to its addresses */
};

struct native_file cfi_file(uintptr_t address);

#endif
