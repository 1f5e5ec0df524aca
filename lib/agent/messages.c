/* Writes the agent's messages, unless the program has redirected standard error since the start. */
#include "agent/messages.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "agent/agent.h"
#include "agent/descriptors.h"

#define PREFIX "mlpd agent: "

static struct stat first_stderr;

/* A thread with private descriptors has no standard error, so a messenger thread writes for it. */
static pthread_mutex_t handover = PTHREAD_MUTEX_INITIALIZER;
static const char *handed_over;
static sem_t requested, written;
static _Atomic bool has_messenger;

void messages_init(void)
{
	fstat(STDERR_FILENO, &first_stderr);
}

/* Avoids stdio, since a suspended thread may hold the lock of stderr. */
static void write_line(const char *text)
{
	struct iovec line[] = {
		{(char *)PREFIX, strlen(PREFIX)}, {(char *)text, strlen(text)}, {(char *)"\n", 1}};
	struct stat now;

	if (fstat(STDERR_FILENO, &now) < 0 || now.st_dev != first_stderr.st_dev ||
	    now.st_ino != first_stderr.st_ino || writev(STDERR_FILENO, line, COUNT_OF(line)) < 0)
		return;
}

static void *run_messenger(void *unused)
{
	while (TEMP_FAILURE_RETRY(sem_wait(&requested)) == 0) {
		write_line(handed_over);
		sem_post(&written);
	}
	return unused;
}

void messages_start(void)
{
	pthread_t messenger;

	sem_init(&requested, false, 0);
	sem_init(&written, false, 0);
	has_messenger = agent_spawn(run_messenger, &messenger);
}

void messages_print(const char *format, ...)
{
	char text[512];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	if (!descriptors_are_isolated) {
		write_line(text);
	} else if (has_messenger) {
		pthread_mutex_lock(&handover);
		handed_over = text;
		sem_post(&requested);
		TEMP_FAILURE_RETRY(sem_wait(&written));
		handed_over = NULL;
		pthread_mutex_unlock(&handover);
	}
}
