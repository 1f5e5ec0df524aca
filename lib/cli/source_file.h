/* Finds a source file that a trace names, and checks that it is the file that was compiled. */
#ifndef CLI_SOURCE_FILE_H
#define CLI_SOURCE_FILE_H

#include "base/out.h"
#include "base/vec.h"

#define SOURCE_MAX_BYTES (64U << 20)

enum source_state {
	SOURCE_MISSING,
	SOURCE_DIFFERENT,
	SOURCE_UNCHECKED, /* there is no checksum, or no program to compute one */
	SOURCE_SAME
};

/* All zero is a missing file. */
struct source_file {
	enum source_state state;
	struct out path;    /* where the file was found */
	struct out text;    /* in UTF-8, with a NUL at the end of each line */
	VEC(size_t) starts; /* of the lines in `text` */
};

/*
 * Tries each tail of the recorded path in the folder, the longest first, and prefers a file with
 * the checksum, which is MD5, SHA-1 or SHA-256 in hexadecimal, or "". A trace may be a stranger's,
 * so no file outside the folder is opened. False when memory runs out.
 */
bool source_file_find(struct source_file *file, const char *folder, const char *recorded_path,
                      const char *checksum);

/* Lines count from 1. NULL if the file has no such line. */
const char *source_file_line(const struct source_file *file, uint64_t number);

void source_file_free(struct source_file *file);

#endif
