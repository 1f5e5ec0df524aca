/* A frame: one entry of a stack in a result, such as a method, a class or a thread. */
#ifndef TRACE_FRAME_H
#define TRACE_FRAME_H

#include <stdbool.h>

#include "base/intern.h"

enum frame_kind {
	FRAME_METHOD,
	FRAME_WRAPPER, /* or, with C# names, the plumbing of tasks */
	FRAME_HELPER,  /* or trampoline */
	FRAME_NATIVE,
	FRAME_CLASS,
	FRAME_THREAD,
	FRAME_REMARK /* such as "[no stack]" */
};

/* How the user wants frames to be named, and which frames count for their callers. */
struct frame_options {
	bool short_names, csharp, lines;
	bool wrappers, no_native;
};

/* A line of a method, as the compiler's debugging symbols have it. */
struct source_line {
	const char *path;     /* NULL if the method's source is unknown */
	const char *checksum; /* of the file, in hexadecimal; "" if it is unknown */
	uint32_t number;      /* from 1 */
	uint32_t first, last; /* the method's lines in the file */
};

/* The strings are as the trace has them, so each writer must escape them for its format. */
struct frame {
	enum frame_kind kind;
	const char *tag;  /* says what kind of code is named, as "[native] " does; or NULL */
	const char *name; /* "memcpy", "Main" or "Game.Player:Move (int)" */
	bool has_offset;
	bool is_heading;           /* a span or a state, which comes before the real frames */
	bool is_own;               /* a method of the program's own, not of the class library */
	bool is_extern;            /* a method whose body is native code */
	uint64_t offset;           /* into the method's code */
	struct source_line source; /* its number is 0 if the frame stands for the whole method */

	/* All of the above in one: "[native] memcpy", "[Main]" or "Player:Move () Player.cs:12". */
	struct interned text;
};

#endif
