/* Opens the output, and runs the thread that drains the ring into it. */
#include "agent/inprocess_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/fatal_signals.h"
#include "agent/malloc_events.h"
#include "agent/messages.h"
#include "ring/drain.h"
#include "ring/fd_output.h"
#include "ring/name_pattern.h"

/* How long the program's exit waits for an output that accepts no more data. */
#define STALL_SECONDS 5

static struct fd_output file;
static struct drain drain;
static pthread_t drainer;
static bool draining;
static _Atomic bool closing, closed;
static pid_t command;
static struct symbolizer symbolizer;

static void print_caveat(const char *sentence, void *context)
{
	(void)context;
	messages_print("%s", sentence);
}

static void *run(void *unused)
{
	struct mlpd_error error;
	int result = 0;

	/* Recording this thread's allocations could make the drain wait for itself. */
	malloc_events_ignore(true);
	while (!closing && result == 0)
		result = drain_step(&drain, &error);
	if (result < 0 || drain_finish(&drain, &error) < 0)
		messages_print("%s; the recording has stopped, and the program goes on",
		               error.message);
	close(file.sink.fd);
	caveats_report(&agent.ring->caveats, drain.counters, print_caveat, NULL);
	closed = true;
	return unused;
}

static void request_close(void)
{
	closing = true;
	sem_post(&agent.ring->wake_drain);
}

void inprocess_writer_close_from_signal(int wait_ms)
{
	if (!draining || !agent.live)
		return;
	request_close();
	for (int ms = 0; agent.live && !closed && ms < wait_ms; ms++)
		poll(NULL, 0, 1);
}

/* A child that inherits our options finds the file locked, and appends its pid to the name. */
static int open_file(struct out *path)
{
	int fd = open(out_string(path), O_WRONLY | O_CREAT | O_CLOEXEC, DEFFILEMODE);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0 || !S_ISREG(status.st_mode))
		return fd;
	if (flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
		return ftruncate(fd, 0) < 0 ? -1 : fd;
	close(fd);
	out_format(path, ".%d", getpid());
	return open(out_string(path), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, DEFFILEMODE);
}

static int create_listed_file(const char *path, struct ring *shared)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0)
		return fd;

	uint32_t index = shared->child_count++;
	if (index < RING_CHILDREN) {
		shared->children[index].device = status.st_dev;
		shared->children[index].inode = status.st_ino;
		shared->children[index].pid = getpid();
	}
	return fd;
}

/* Returns the pipe to the command's input. Avoids popen, whose stream the program would keep. */
static int start_command(char *line)
{
	char *words[] = {(char[]){"sh"}, (char[]){"-c"}, line, NULL};
	posix_spawn_file_actions_t actions;
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return -1;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);

	int errnum = posix_spawn(&command, "/bin/sh", &actions, NULL, words, environ);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[0]);
	if (!errnum)
		return ends[1];
	close(ends[1]);
	errno = errnum;
	return -1;
}

static int open_output(const char *output, struct ring *shared)
{
	struct out path = {0};
	int fd;

	name_pattern_expand(*output == '+' || *output == '|' ? output + 1 : output,
	                    (struct name_values){.pid = getpid()}, &path);
	if (*output == '+')
		out_format(&path, ".%d", getpid());
	if (shared) {
		fd = create_listed_file(out_string(&path), shared);
	} else if (strcmp(output, "-") == 0) {
		fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	} else if (*output == '|') {
		fd = start_command((char *)out_string(&path));
	} else {
		fd = open_file(&path);
	}
	if (fd < 0)
		messages_print("%s: cannot create: %s; recording nothing", out_string(&path),
		               strerror(errno));
	out_free(&path);
	return fd;
}

bool inprocess_writer_open(const char *output, struct ring *shared)
{
	int fd = open_output(output, shared);
	struct mlpd_error error;

	if (fd < 0)
		return false;
	if (fd_output_open(&file, fd, agent.settings.zip, &error) < 0 ||
	    drain_open(&drain, agent.ring, &file.output, &error) < 0) {
		messages_print("%s; recording nothing", error.message);
		close(fd);
		return false;
	}
	draining = agent_spawn_isolated(run, fd, &drainer);
	if (draining)
		fatal_signals_catch_terminations();
	return draining;
}

static void put_name(const struct mlpd_event *event, void *context)
{
	struct mlpd_event copy = *event;

	(void)context;
	copy.thread = 0;
	thread_put_name(&copy);
}

void inprocess_writer_name_functions(void)
{
	bool ignored = malloc_events_ignore(true);

	if (draining)
		symbolizer_run(&symbolizer, agent.ring, false, put_name, NULL);
	malloc_events_ignore(ignored);
}

/* False if the output has stalled. */
static bool join_drainer(void)
{
	for (uint64_t drained = UINT64_MAX; drained != agent.ring->drained;) {
		struct timespec due;

		drained = agent.ring->drained;
		clock_gettime(CLOCK_REALTIME, &due);
		due.tv_sec += STALL_SECONDS;
		if (pthread_timedjoin_np(drainer, NULL, &due) == 0)
			return true;
	}
	return false;
}

void inprocess_writer_close(void)
{
	if (agent.live && !agent.running)
		inprocess_writer_name_functions();
	if (!atomic_exchange(&agent.live, false) || !draining)
		return;
	request_close();
	if (!join_drainer())
		messages_print("the output takes nothing more, so the trace lacks its end");
	else if (command)
		TEMP_FAILURE_RETRY(waitpid(command, NULL, 0));
}
