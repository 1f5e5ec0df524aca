/* A frame: one entry of a stack in a result, such as a method, a class or a thread. */
#ifndef TRACE_FRAME_H
#define TRACE_FRAME_H

#include <stdbool.h>

#include "base/intern.h"

enum frame_kind {
	FRAME_METHOD,
	FRAME_WRAPPER,
	FRAME_HELPER, /* or trampoline */
	FRAME_NATIVE,
	FRAME_CLASS,
	FRAME_THREAD,
	FRAME_REMARK /* such as "[no stack]" */
};

/* The strings are as the trace has them, so each writer must escape them for its format. */
struct frame {
	enum frame_kind kind;
	const char *tag;  /* says what kind of code is named, as "[native] " does; or NULL */
	const char *name; /* "memcpy", "Main" or "Game.Player:Move (int)" */
	bool has_offset;
	uint64_t offset; /* into the method's code */

	/* All of the above in one: "[native] memcpy", "[Main]" or "Game.Player:Move (int)+0x1c". */
	struct interned text;
};

#endif
