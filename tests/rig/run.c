#include "tests/rig/run.h"

#include <fcntl.h>
#include <jansson.h>
#include <poll.h>
#include <setjmp.h>
#include <stdnoreturn.h>

#include "base/compiler.h"

#define MAX_WORDS 64
#define MAX_FILES 32
#define MAX_HANDLERS 8
#define PIPE_BYTES (1 << 20)

/* The Makefile renames the main of each tool. */
typedef int tool_main(int argc, char **argv);
tool_main mlpd_cat, mlpd_filter, mlpd_heap, mlpd_report, mlpd_stack, mlpd_to_chrome, mlpd_to_pprof;

static const struct {
	const char *name;
	tool_main *main;
} tools[] = {
	{"mlpd-cat", mlpd_cat},           {"mlpd-filter", mlpd_filter},
	{"mlpd-heap", mlpd_heap},         {"mlpd-report", mlpd_report},
	{"mlpd-stack", mlpd_stack},       {"mlpd-to-chrome", mlpd_to_chrome},
	{"mlpd-to-pprof", mlpd_to_pprof},
};

static struct {
	bool running, exited;
	int status;
	jmp_buf end;
	void (*handlers[MAX_HANDLERS])(void);
	size_t handler_count;
} tool;

noreturn void real_exit(int status) __asm__("__real_exit");
noreturn void wrap_exit(int status) __asm__("__wrap_exit");
int real_atexit(void (*handler)(void)) __asm__("__real_atexit");
int wrap_atexit(void (*handler)(void)) __asm__("__wrap_atexit");

void wrap_exit(int status)
{
	if (!tool.running)
		real_exit(status);
	tool.status = status;
	tool.exited = true;
	longjmp(tool.end, 1);
}

int wrap_atexit(void (*handler)(void))
{
	if (!tool.running)
		return real_atexit(handler);
	if (tool.handler_count == MAX_HANDLERS)
		return -1;
	tool.handlers[tool.handler_count++] = handler;
	return 0;
}

static tool_main *find_main(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(tools); i++)
		if (strcmp(tools[i].name, name) == 0)
			return tools[i].main;
	CHECK_FAIL("no tool is called %s", name);
}

static void call_main(tool_main *start, int argc, char **argv)
{
	tool.running = true;
	tool.exited = false;
	if (!setjmp(tool.end))
		tool.status = start(argc, argv);
	while (tool.handler_count)
		tool.handlers[--tool.handler_count]();
	tool.running = false;
	json_set_alloc_funcs(malloc, free);
}

static int file_of(struct bytes bytes)
{
	int fd = memfd_create("run", 0);

	CHECK(fd >= 0 &&
	      pwrite(fd, bytes.data ? bytes.data : "", bytes.size, 0) == (ssize_t)bytes.size);
	return fd;
}

static int pipe_of(struct bytes bytes)
{
	int ends[2];

	CHECK(pipe2(ends, O_NONBLOCK) == 0);
	fcntl(ends[1], F_SETPIPE_SZ, PIPE_BYTES);
	CHECK(write(ends[1], bytes.data, bytes.size) == (ssize_t)bytes.size);
	close(ends[1]);
	return ends[0];
}

static void note_closed(struct pollfd files[static MAX_FILES])
{
	for (int fd = 0; fd < MAX_FILES; fd++)
		files[fd] = (struct pollfd){.fd = fd};
	CHECK(poll(files, MAX_FILES, 0) >= 0);
}

/* Also closes what a tool that exits has left open. */
static void close_again(const struct pollfd files[static MAX_FILES])
{
	for (int fd = 0; fd < MAX_FILES; fd++)
		if (files[fd].revents & POLLNVAL)
			close(fd);
}

struct outcome run_words(struct job job, char **words)
{
	struct pollfd files[MAX_FILES];
	tool_main *start = find_main(words[0]);
	char *argv[MAX_WORDS + 1] = {0}, other[sizeof("/dev/fd/2147483647")], *said;
	FILE *own_errors = stderr;
	size_t said_size;
	int argc = 0;

	CHECK(fflush(stdout) == 0);
	note_closed(files);

	int own_input = dup(STDIN_FILENO), own_output = dup(STDOUT_FILENO);
	int output = file_of((struct bytes){0});
	snprintf(other, sizeof(other), "/dev/fd/%d", file_of(job.other));
	for (; argc < MAX_WORDS && words[argc]; argc++)
		argv[argc] = strcmp(words[argc], "@") == 0 ? other : words[argc];
	dup2(job.piped ? pipe_of(job.input) : file_of(job.input), STDIN_FILENO);
	dup2(output, STDOUT_FILENO);
	/* The descriptor stays as it is, for the sanitizers. */
	stderr = open_memstream(&said, &said_size);
	system_begin(job.fault);
	call_main(start, argc, argv);

	size_t leaked = system_end();
	int closed = fclose(stderr);
	stderr = own_errors;
	CHECK(closed == 0);

	struct outcome outcome = {tool.status, contents(output), {said, said_size}};
	dup2(own_input, STDIN_FILENO);
	dup2(own_output, STDOUT_FILENO);
	close_again(files);
	if (leaked && !tool.exited)
		CHECK_FAIL("%s leaked %zu blocks", job.line ? job.line : words[0], leaked);
	return outcome;
}

struct outcome run(struct job job)
{
	char *line = strdup(job.line), *rest = line, *words[MAX_WORDS + 1] = {0};

	CHECK(line);
	for (size_t i = 0; i < MAX_WORDS && rest; i++)
		words[i] = strsep(&rest, " ");

	struct outcome outcome = run_words(job, words);
	free(line);
	return outcome;
}

void outcome_free(struct outcome outcome)
{
	free(outcome.output.data);
	free(outcome.messages.data);
}
