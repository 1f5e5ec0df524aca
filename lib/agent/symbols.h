/* Reads lines and checksums from the .mdb files and portable PDBs that Mono has loaded. */
#ifndef AGENT_SYMBOLS_H
#define AGENT_SYMBOLS_H

#include <mono/metadata/mono-debug.h>

#include "base/vec.h"

/* The IL from this offset on belongs to this line. */
struct sequence_point {
	uint32_t il_offset, line;
	const char *path; /* never freed; equal paths are equal pointers */
};

struct sequence_points {
	VEC(struct sequence_point) all; /* in order of offset */
};

/* The symbols of the method's assembly, or NULL if they do not cover the method. */
MonoDebugMethodInfo *symbols_find(MonoMethod *method);

/* Adds the points that have a line. False when memory runs out. */
bool symbols_list_points(MonoDebugMethodInfo *info, struct sequence_points *points);

/* Writes an annotation with the checksum of each source file of the method's assembly. */
void symbols_put_checksums(MonoDebugMethodInfo *info);

#endif
