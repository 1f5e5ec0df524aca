/* Paths from a trace, which may have been written on Windows. */
#ifndef BASE_PATH_H
#define BASE_PATH_H

#include <string.h>

/* The last part of a path that has slashes or backslashes. */
static inline const char *path_file_name(const char *path)
{
	const char *name = path + strlen(path);

	while (name > path && name[-1] != '/' && name[-1] != '\\')
		name--;
	return name;
}

#endif
