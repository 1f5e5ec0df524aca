/* Creates, locks, backs up and converts the output file. */
#include "record/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/error.h"
#include "base/libc.h"
#include "base/scratch.h"
#include "cli/output.h"
#include "record/convert.h"

#define MAX_BACKUPS 100

const char *record_file_suffix(const char *path)
{
	static const char *const suffixes[] = {RECORD_LONGEST_SUFFIX, ".mlpd", ".gz"};
	const char *name = basename(path), *end = name + strlen(name);

	for (size_t i = 0; i < COUNT_OF(suffixes); i++)
		if (strlen(name) > strlen(suffixes[i]) &&
		    strcasecmp(end - strlen(suffixes[i]), suffixes[i]) == 0)
			return end - strlen(suffixes[i]);
	return end;
}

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

/* Character devices do not count, since /dev/null can take any number of writers. */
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

/* The spool goes into the output's folder, which usually has more room than TMPDIR. */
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
	const char *option = retention_option(&file->plan->retention);
	struct stat status;

	if (option)
		cli_misuse(
			file->cli,
			"%s writes several files, so -o must name a regular file, such as app.%%t.mlpd",
			option);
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

	*file = (struct record_file){.cli = cli,
	                             .plan = plan,
	                             .name = cli->output ? cli->output : "standard output",
	                             .fd = -1,
	                             .spool = -1};
	if (exists)
		file->found = status;
	if (cli->output && !exists && errno != ENOENT)
		fail(file, "cannot create");
	reserve_standard_descriptors();
	file->is_stdout = !cli->output || (exists && is_open_as(&status, STDOUT_FILENO));
	if (file->is_stdout || (exists && !S_ISREG(status.st_mode)))
		prepare_stream(file);
	else
		prepare_regular(file);
}

bool record_file_is_unchanged(const struct stat *now, const struct stat *before)
{
	return now->st_dev == before->st_dev && now->st_ino == before->st_ino &&
	       now->st_size == before->st_size && now->st_mtim.tv_sec == before->st_mtim.tv_sec &&
	       now->st_mtim.tv_nsec == before->st_mtim.tv_nsec;
}

/*
 * Tries to take the lock that a recording holds on its file. Succeeds on a file system without
 * locks.
 */
static bool try_lock(int fd)
{
	return fd < 0 || flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

static int open_to_inspect(const char *path)
{
	return open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
}

static bool holds_trace(int fd)
{
	struct mlpd_reader *reader = mlpd_reader_open_fd(fd, NULL, NULL);
	const struct mlpd_event *events;
	size_t count;
	bool holds = reader && mlpd_reader_next_batch(reader, &events, &count, NULL) > 0;

	mlpd_reader_close(reader);
	return holds;
}

/* A backup replaces nothing but an empty file, or a trace that is no longer being written. */
static bool is_free_for_backup(const char *path)
{
	struct stat status;

	if (lstat(path, &status) < 0)
		return true;

	int fd = S_ISREG(status.st_mode) ? open_to_inspect(path) : -1;
	bool is_free = fd >= 0 && try_lock(fd) && (!status.st_size || holds_trace(fd));
	if (fd >= 0)
		close(fd);
	return is_free;
}

static int back_up(const struct record_file *file, struct mlpd_error *error)
{
	char kept[PATH_MAX + sizeof(".old.100")];
	int number = 1;

	snprintf(kept, sizeof(kept), "%s.old", file->path);
	while (!is_free_for_backup(kept)) {
		if (++number > MAX_BACKUPS)
			return error_system(error, EEXIST, "cannot keep the file as .old");
		snprintf(kept, sizeof(kept), "%s.old.%d", file->path, number);
	}
	if (rename(file->path, kept) < 0)
		return error_system(error, errno, "cannot keep the file as .old");
	if (number > 1)
		cli_note(file->cli, "kept the earlier file as %s, since %s.old is another's", kept,
		         file->path);
	return 0;
}

/*
 * Returns 1 once the path is free, -1 on error, and 0 if another recording has the path: the other
 * recording holds the lock, or has written the file since this recording began.
 */
static int clear_path(const struct record_file *file, struct mlpd_error *error)
{
	struct stat now;

	if (stat(file->path, &now) < 0)
		return 1;
	if (!record_file_is_unchanged(&now, &file->found))
		return 0;

	/* The file may be gone by the time that the lock is acquired. */
	int fd = open_to_inspect(file->path), result = 0;
	if (try_lock(fd) && stat(file->path, &now) == 0 &&
	    record_file_is_unchanged(&now, &file->found))
		result = back_up(file, error) < 0 ? -1 : 1;
	if (fd >= 0)
		close(fd);
	return result;
}

/* Switches to app.PID.mlpd beside app.mlpd. The message is printed under --quiet too. */
static int use_alternate_path(struct record_file *file, struct mlpd_error *error)
{
	const char *suffix = record_file_suffix(file->path);
	int length = (int)(suffix - file->path);
	char *path;

	if (asprintf(&path, "%.*s.%d%s", length, file->path, getpid(), suffix) < 0)
		return error_memory(error);
	cli_error(file->cli, "%s: taken by another writer; recording into %s", file->name, path);
	free(file->path);
	file->name = file->path = path;
	return 0;
}

static bool open_new(struct record_file *file)
{
	mode_t mode = file->found.st_mode ? file->found.st_mode & DEFFILEMODE : DEFFILEMODE;

	file->fd = open(file->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
	if (file->fd >= 0)
		try_lock(file->fd);
	return file->fd >= 0;
}

static int create(struct record_file *file, struct mlpd_error *error)
{
	int clear = clear_path(file, error);

	if (clear < 0)
		return -1;
	if (clear && open_new(file))
		return 0;
	if (clear && errno != EEXIST)
		return error_system(error, errno, "cannot create");
	if (use_alternate_path(file, error) < 0)
		return -1;
	return open_new(file) ? 0 : error_system(error, errno, "cannot create");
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
