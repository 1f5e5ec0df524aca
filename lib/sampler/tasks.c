/* Reads threads' CPU clocks and their files in /proc/self/task. */
#include "sampler/tasks.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/units.h"

#define FOLDER "/proc/self/task"

#define CLOCK_OF_THREAD 4U
#define CLOCK_KIND_BITS 3

/* The blocked signals' field in the file "stat", counted from the state after the name. */
#define BLOCKED_FIELD 30

_Static_assert(TASK_CLOCK_TICKS == 0 && TASK_CLOCK_USER_TICKS == 1 && TASK_CLOCK_EXACT == 2,
               "these are the kernel's CPUCLOCK_PROF, CPUCLOCK_VIRT and CPUCLOCK_SCHED");

clockid_t task_clock_id(pid_t tid, enum task_clock clock)
{
	return (clockid_t)(~(uint32_t)tid << CLOCK_KIND_BITS | CLOCK_OF_THREAD | clock);
}

bool task_read_clock(pid_t tid, enum task_clock clock, uint64_t *time_ns)
{
	struct timespec time;

	if (clock_gettime(task_clock_id(tid, clock), &time) < 0)
		return false;
	*time_ns = (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec;
	return true;
}

static uintptr_t robust_list_of(pid_t tid)
{
	void *head = NULL;

	syscall(SYS_get_robust_list, tid, &head, &(size_t){0});
	return (uintptr_t)head;
}

/* Each thread registers a list of robust mutexes, at a fixed offset from its pthread_t. */
uint64_t task_thread_id(pid_t tid)
{
	uintptr_t own = robust_list_of(0), other = robust_list_of(tid);

	if (!own)
		return (uint64_t)tid;
	return other ? other - (own - (uintptr_t)pthread_self()) : 0;
}

void tasks_each(void (*visit)(pid_t tid))
{
	DIR *list = opendir(FOLDER);

	if (!list)
		return;
	for (const struct dirent *entry; (entry = readdir(list));)
		if (*entry->d_name != '.')
			visit((pid_t)strtol(entry->d_name, NULL, 10));
	closedir(list);
}

static bool read_file(pid_t tid, const char *name, char *text, size_t size)
{
	char path[64];

	snprintf(path, sizeof(path), FOLDER "/%d/%s", tid, name);

	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;

	ssize_t length = read(fd, text, size - 1);
	close(fd);
	text[length > 0 ? length - 1 : 0] = '\0'; /* in place of the newline */
	return length > 0;
}

bool task_name(pid_t tid, char name[TASK_NAME_BYTES + 1])
{
	return read_file(tid, "comm", name, TASK_NAME_BYTES + 1);
}

bool task_blocks_signal(pid_t tid, int number)
{
	char text[1024];
	const char *field = read_file(tid, "stat", text, sizeof(text)) ? strrchr(text, ')') : NULL;

	for (int i = 0; field && i < BLOCKED_FIELD; i++)
		field = strchr(field + 1, ' ');
	return field && strtoull(field, NULL, 10) >> (number - 1) & 1;
}

/* The file says "running", or ends in the stack pointer and the program counter. */
enum task_state task_state(pid_t tid, uintptr_t *pc, uintptr_t *sp)
{
	char text[256];

	if (!read_file(tid, "syscall", text, sizeof(text)))
		return TASK_UNKNOWN;

	char *blank = strrchr(text, ' ');
	if (!blank)
		return TASK_RUNNABLE;
	*pc = strtoul(blank, NULL, 16);
	*blank = '\0';
	blank = strrchr(text, ' ');
	*sp = blank ? strtoul(blank, NULL, 16) : 0;
	return *sp ? TASK_BLOCKED : TASK_UNKNOWN;
}
