/*
 * Source lines. MLPD has no field for a frame's line, so a line that occurs in a stack gets a
 * method id of its own. That id has the method's name, and an annotation gives its file and line.
 */
#ifndef AGENT_LINES_H
#define AGENT_LINES_H

#include "agent/stream.h"

/* Sets Mono's callbacks, if the settings ask for lines. */
void lines_install(void);

/* Call when Mono has compiled a method, which has that id and name. */
void lines_add(MonoJitInfo *info, uint32_t id, const char *name);

/* Gives the lines of shared generic code, which begins at `code`, to an instantiation too. */
void lines_share(uint32_t shared_id, uintptr_t code, uint32_t id);

/* A place in compiled code. */
struct code_place {
	uint32_t method;
	uintptr_t code; /* the start of the method's code; 0 for the latest that was compiled */
	size_t offset;
};

/*
 * The id for the place's line, or else its method's id. The first use of a line writes its name: to
 * `stream`, which makes the call safe in a signal handler, or if that is NULL to the thread's
 * names.
 */
uint32_t lines_id(struct code_place place, struct stream *stream);

#endif
