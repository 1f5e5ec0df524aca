/* Creates temporary files and unlinks them at once. */
#include "base/scratch.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *scratch_folder(void)
{
	const char *folder = secure_getenv("TMPDIR");

	return folder && *folder ? folder : "/tmp";
}

int scratch_open(int flags)
{
	return scratch_open_in(scratch_folder(), strlen(scratch_folder()), flags);
}

int scratch_open_in(const char *folder, size_t length, int flags)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%.*s%s.mlpd-XXXXXX", (int)length, folder, length ? "/" : "");

	int fd = mkostemp(path, flags | O_CLOEXEC);
	if (fd >= 0)
		unlink(path);
	return fd;
}
