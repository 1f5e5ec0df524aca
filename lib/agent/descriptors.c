/* Unshares a thread's descriptor table, by close_range or by unshare. */
#include "agent/descriptors.h"

#include <dirent.h>
#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* close_range came with Linux 5.9, so older headers lack its number. */
#ifndef SYS_close_range
#define SYS_close_range 436
#endif
#define UNSHARE_FIRST (1U << 1)

THREAD_LOCAL bool descriptors_are_isolated;

static bool isolate_by_range(int kept)
{
	if (syscall(SYS_close_range, kept + 1, UINT_MAX, UNSHARE_FIRST) < 0)
		return false;
	if (kept > 0)
		syscall(SYS_close_range, 0, kept - 1, 0);
	return true;
}

/* The fallback for old kernels. close_range is tried first, as containers often forbid unshare. */
static bool isolate_by_list(int kept)
{
	DIR *list;

	if (access("/proc/thread-self/fd", R_OK) < 0 || unshare(CLONE_FILES) < 0 ||
	    !(list = opendir("/proc/thread-self/fd")))
		return false;
	for (const struct dirent *entry; (entry = readdir(list));) {
		int fd = (int)strtol(entry->d_name, NULL, 10);

		if (*entry->d_name != '.' && fd != kept && fd != dirfd(list))
			close(fd);
	}
	closedir(list);
	return true;
}

bool descriptors_isolate(int kept)
{
	descriptors_are_isolated = isolate_by_range(kept) || isolate_by_list(kept);
	return descriptors_are_isolated;
}
