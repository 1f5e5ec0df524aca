#include "bin/record_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/scratch.h"
#include "bin/output.h"
#include "bin/record_convert.h"

/* If a standard descriptor were closed, the trace would take its number and get our messages. */
static void reserve_standard_descriptors(void)
{
	int fd;

	do
		fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
	while (fd >= 0 && fd <= STDERR_FILENO);
	if (fd >= 0)
		close(fd);
}

/* Devices do not count, since /dev/null can take any number of writers. */
static bool is_open_as(const struct stat *status, int fd)
{
	struct stat other;

	return !S_ISCHR(status->st_mode) && fstat(fd, &other) == 0 &&
	       status->st_dev == other.st_dev && status->st_ino == other.st_ino;
}

static noreturn void fail(struct record_file *file, const char *what)
{
	output_fail(file->cli, file->name, what);
}

/* The spool lies beside the file, where there is more room than in TMPDIR as a rule. */
static void prepare_regular(struct record_file *file)
{
	file->path = output_follow_links(file->name);
	if (!file->path)
		fail(file, "cannot create");

	int fd = scratch_open_in(file->path, (size_t)(basename(file->path) - file->path), O_APPEND);
	if (fd < 0)
		fail(file, "cannot create");
	if (file->plan->convert_to)
		file->spool = fd;
	else
		close(fd);
}

static void prepare_stream(struct record_file *file)
{
	struct stat status;

	file->fd = file->is_stdout ? STDOUT_FILENO : open(file->name, O_WRONLY | O_CLOEXEC);
	if (file->fd < 0 || fstat(file->fd, &status) < 0)
		fail(file, "cannot write");
	if (isatty(file->fd))
		cli_misuse(
			file->cli,
			"will not write binary data to a terminal; add -o FILE, > FILE or a pipe");
	if (is_open_as(&status, STDERR_FILENO))
		cli_misuse(file->cli,
		           "standard error goes where the trace does, and would damage it");
	if (!file->plan->convert_to)
		return;
	file->spool = scratch_open(O_APPEND);
	if (file->spool < 0)
		cli_fail(file->cli,
		         "cannot keep the trace in %s until it is converted (set TMPDIR): %s",
		         scratch_folder(), strerror(errno));
}

void record_file_open(struct record_file *file, struct cli *cli, const struct record_plan *plan)
{
	struct stat status;
	bool exists = cli->output && stat(cli->output, &status) == 0;

	*file = (struct record_file){cli, plan, cli->output ? cli->output : "standard output",
	                             .fd = -1, .spool = -1};
	if (cli->output && !exists && errno != ENOENT)
		fail(file, "cannot create");
	reserve_standard_descriptors();
	file->is_stdout = !cli->output || (exists && is_open_as(&status, STDOUT_FILENO));
	if (file->is_stdout || (exists && !S_ISREG(status.st_mode)))
		prepare_stream(file);
	else
		prepare_regular(file);
}

static int create(struct record_file *file, struct mlpd_error *error)
{
	mode_t mode = DEFFILEMODE;
	struct stat old;

	if (stat(file->path, &old) == 0) {
		char kept[PATH_MAX + sizeof(".old")];

		snprintf(kept, sizeof(kept), "%s.old", file->path);
		if (rename(file->path, kept) < 0)
			return error_system(error, errno, "cannot keep the file as .old");
		mode = old.st_mode & DEFFILEMODE;
	}
	file->fd = open(file->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
	return file->fd < 0 ? error_system(error, errno, "cannot create") : 0;
}

int record_file_begin(struct record_file *file, struct mlpd_error *error)
{
	if (file->path && create(file, error) < 0)
		return -1;
	return file->spool >= 0 ? file->spool : file->fd;
}

int record_file_update(struct record_file *file, struct mlpd_error *error)
{
	if (file->spool < 0 || !file->path)
		return 0;
	if (ftruncate(file->fd, 0) < 0 || lseek(file->fd, 0, SEEK_SET) < 0)
		return error_system(error, errno, "cannot write");
	return record_convert(file->plan, file->spool, file->fd, file->cli->gzip, error);
}

int record_file_close(struct record_file *file, struct mlpd_error *error)
{
	int result = 0;

	if (file->spool >= 0) {
		result = file->path ? record_file_update(file, error)
		                    : record_convert(file->plan, file->spool, file->fd,
		                                     file->cli->gzip, error);
		close(file->spool);
	}
	if (close(file->fd) < 0 && result == 0)
		result = error_system(error, errno, "cannot write");
	file->fd = file->spool = -1;
	return result;
}

void record_file_free(struct record_file *file)
{
	free(file->path);
}
