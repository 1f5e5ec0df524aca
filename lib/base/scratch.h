/* Temporary files that have no name, and so cannot be left behind. */
#ifndef BASE_SCRATCH_H
#define BASE_SCRATCH_H

#include <stddef.h>

/* TMPDIR, else /tmp. */
const char *scratch_folder(void);

/* A descriptor, or -1 with errno set. `flags` are those of open(2), such as O_APPEND. */
int scratch_open(int flags);

/* The same in the folder that the first `length` bytes name; none is the current one. */
int scratch_open_in(const char *folder, size_t length, int flags);

#endif
