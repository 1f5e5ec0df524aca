/* Temporary files that have no name, and so cannot be left behind. */
#ifndef BASE_SCRATCH_H
#define BASE_SCRATCH_H

#include <stddef.h>

/* TMPDIR, else /tmp. */
const char *scratch_folder(void);

/* A descriptor, or -1 with errno set. `flags` are those of open(2), such as O_APPEND. */
int scratch_open(int flags);

/* As scratch_open, in the folder named by the first `length` bytes; 0 is the current folder. */
int scratch_open_in(const char *folder, size_t length, int flags);

#endif
