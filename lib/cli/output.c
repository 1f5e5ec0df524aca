/* Opens a tool's output, and replaces an existing file through a temporary file. */
#include "cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/libc.h"
#include "cli/part_files.h"

#define MAX_LINKS 40

static char temporary[PATH_MAX];

static void remove_temporary(void)
{
	if (*temporary)
		unlink(temporary);
}

static void end_by_signal(int number)
{
	remove_temporary();
	signal(number, SIG_DFL);
	raise(number);
}

void output_fail(struct cli *cli, const char *name, const char *what)
{
	cli_fail(cli, "%s: %s: %s%s", name, what, strerror(errno),
	         errno == ENOENT ? "; make its folder first" : "");
}

static noreturn void fail(struct output *output, const char *what)
{
	output_fail(output->cli, output->name, what);
}

static int folder_length(const char *path)
{
	return (int)(basename(path) - path);
}

char *output_follow_links(const char *path)
{
	char *current = strdup(path), link[PATH_MAX];
	ssize_t length;

	for (int links = 0;
	     current && links < MAX_LINKS && (length = readlink(current, link, sizeof(link))) > 0;
	     links++) {
		char *next;

		if (asprintf(&next, "%.*s%.*s", *link == '/' ? 0 : folder_length(current), current,
		             (int)length, link) < 0)
			next = NULL;
		free(current);
		current = next;
	}
	return current;
}

static void open_temporary(struct output *output, const struct stat *old)
{
	static const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE};
	mode_t mask = umask(0);

	umask(mask);
	output->target = output_follow_links(output->name);
	if (!output->target || (old && access(output->target, W_OK) < 0))
		fail(output, "cannot write");
	atexit(remove_temporary);
	for (size_t i = 0; i < COUNT_OF(signals); i++)
		if (signal(signals[i], end_by_signal) == SIG_IGN)
			signal(signals[i], SIG_IGN);
	snprintf(temporary, sizeof(temporary), "%.*s.mlpd-XXXXXX", folder_length(output->target),
	         output->target);
	output->fd = mkostemp(temporary, O_CLOEXEC);
	if (output->fd < 0) {
		*temporary = '\0';
		fail(output, "cannot create");
	}
	/* Some file systems have no modes, and the result is good without one. */
	fchmod(output->fd, old ? old->st_mode & ACCESSPERMS : DEFFILEMODE & ~mask);
}

static bool same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* A file that is written as it is read would be lost, or never end. */
static void refuse_input(struct output *output, const char *path, const struct stat *written)
{
	struct stat read;
	int result = strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &read) : stat(path, &read);

	if (result == 0 && S_ISREG(written->st_mode) && same_file(&read, written))
		cli_fail(output->cli, "%s: the input is also the output", path);
}

static void refuse_inputs(struct output *output, const struct stat *written)
{
	vec_each(first, &output->cli->files)
		for (const char *path = *first; path; path = part_files_next(output->cli, path))
			refuse_input(output, path, written);
}

static void open_file(struct output *output, bool direct)
{
	struct stat old, standard;
	bool exists = stat(output->name, &old) == 0;

	if (!exists && errno != ENOENT)
		fail(output, "cannot create");
	/*
	 * The path names standard output, as /dev/stdout does. The shell may have opened that file
	 * to append, so do not open it again.
	 */
	if (exists && fstat(STDOUT_FILENO, &standard) == 0 && same_file(&old, &standard)) {
		refuse_inputs(output, &old);
		return;
	}
	if (!direct && (!exists || S_ISREG(old.st_mode))) {
		open_temporary(output, exists ? &old : NULL);
		return;
	}
	if (exists)
		refuse_inputs(output, &old);
	output->fd = open(output->name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, DEFFILEMODE);
	if (output->fd < 0)
		fail(output, "cannot create");
}

void output_open(struct output *output, struct cli *cli, bool direct)
{
	struct stat standard;

	*output = (struct output){.cli = cli,
	                          .name = cli->output ? cli->output : "standard output",
	                          .fd = STDOUT_FILENO};
	if (cli->output)
		open_file(output, direct);
	else if (fstat(STDOUT_FILENO, &standard) < 0)
		fail(output, "cannot write");
	else
		refuse_inputs(output, &standard);
	output->is_terminal = isatty(output->fd);
	if (output->is_terminal &&
	    (cli->gzip || (cli->tool->formats && cli->tool->formats[cli->format].binary)))
		cli_misuse(
			cli,
			"will not write binary data to a terminal; add -o FILE, > FILE or a pipe");
}

struct out *output_stream(struct output *output)
{
	struct mlpd_error error;

	if (!output->has_sink)
		output_check(output,
		             sink_open(&output->sink, output->fd,
		                       output->cli->gzip ? GZIP_USUAL : GZIP_NONE,
		                       output->cli->jobs, &error),
		             &error);
	output->has_sink = true;
	return &output->sink.out;
}

struct mlpd_writer *output_writer(struct output *output, bool jsonl)
{
	struct mlpd_writer_options options = {.size = sizeof(options),
	                                      .flags = jsonl ? MLPD_WRITE_JSONL : 0,
	                                      .jobs = output->cli->jobs};
	struct mlpd_error error;

	if (output->cli->gzip)
		options.flags |= MLPD_WRITE_GZIP;
	output->writer = mlpd_writer_open_fd(output->fd, &options, &error);
	output_check(output, output->writer ? 0 : -1, &error);
	return output->writer;
}

void output_check(struct output *output, int result, const struct mlpd_error *error)
{
	struct mlpd_error failure;

	if (result < 0)
		cli_fail(output->cli, "%s: %s", output->name, error->message);
	if (sink_check(&output->sink, &failure) < 0)
		cli_fail(output->cli, "%s: %s", output->name, failure.message);
}

void output_close(struct output *output)
{
	struct mlpd_error error;

	output_check(output, mlpd_writer_close(output->writer, &error), &error);
	if (output->has_sink)
		output_check(output, sink_finish(&output->sink, &error), &error);
	sink_free(&output->sink);
	if (close(output->fd) < 0)
		fail(output, "cannot write");
	if (output->target && rename(temporary, output->target) < 0)
		fail(output, "cannot replace");
	*temporary = '\0';
	free(output->target);
}
