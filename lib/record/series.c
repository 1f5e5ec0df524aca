/* Names, creates and removes the files of a series. */
#include "record/series.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/error.h"
#include "base/libc.h"
#include "base/monotonic.h"
#include "ring/name_pattern.h"

/* Stands for a placeholder while a name is quoted. */
#define WILDCARD "\x01"

static bool tells_files_apart(const char *path)
{
	return name_pattern_has(basename(path), 't') || name_pattern_has(basename(path), 'n');
}

void record_series_open(struct record_series *series, const struct record_file *file, pid_t pid)
{
	const char *path = file->path, *suffix = record_file_suffix(path);

	*series = (struct record_series){.cli = file->cli,
	                                 .keep = file->plan->retention.keep,
	                                 .folder_length = (size_t)(basename(path) - path),
	                                 .pid = pid,
	                                 .fd = -1};
	out_format(&series->pattern, "%.*s%s%s", (int)(suffix - path), path,
	           tells_files_apart(path) ? "" : ".%t.%n", suffix);
	cli_check_memory(file->cli, *out_string(&series->pattern));
}

static void expand(const struct record_series *series, const char *wildcard, struct out *path)
{
	out_bytes(path, series->pattern.data, series->folder_length);
	name_pattern_expand(series->pattern.data + series->folder_length,
	                    (struct name_values){series->pid, MAX(series->number, 1), wildcard},
	                    path);
}

/* Without %n, a name that is taken gets the file's number before its extension. */
static const char *name_next(struct record_series *series, bool is_taken)
{
	struct out name = {0};

	expand(series, NULL, &name);

	const char *text = out_string(&name), *suffix = record_file_suffix(text);
	series->path.length = 0;
	out_bytes(&series->path, text, (size_t)(suffix - text));
	if (is_taken && !name_pattern_has(series->pattern.data + series->folder_length, 'n'))
		name_pattern_expand(".%n", (struct name_values){.number = series->number},
		                    &series->path);
	out_text(&series->path, suffix);
	out_free(&name);
	return out_string(&series->path);
}

int record_series_create(struct record_series *series, struct mlpd_error *error)
{
	for (bool is_taken = false;; is_taken = true) {
		series->number++;
		series->fd = open(name_next(series, is_taken),
		                  O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
		if (series->fd >= 0) {
			/* The lock tells others that the file is not finished. */
			flock(series->fd, LOCK_EX | LOCK_NB);
			return series->fd;
		}
		if (errno != EEXIST)
			break;
	}
	series->number--;
	return error_system(error, errno, "cannot create");
}

uint64_t record_series_size(const struct record_series *series)
{
	struct stat status;

	return series->fd >= 0 && fstat(series->fd, &status) == 0 ? (uint64_t)status.st_size : 0;
}

int record_series_close(struct record_series *series, struct mlpd_error *error)
{
	struct series_file file = {.closed_ns = monotonic_ns()};
	bool is_empty = fstat(series->fd, &file.status) == 0 && !file.status.st_size;
	int result = close(series->fd) < 0 ? error_system(error, errno, "cannot write") : 0;

	series->fd = -1;
	if (is_empty) {
		unlink(out_string(&series->path));
		series->number--;
		return result;
	}
	file.path = strdup(out_string(&series->path));
	if (!file.path || !vec_push(&series->closed, file)) {
		free(file.path);
		return error_memory(error);
	}
	series->closed_bytes += (uint64_t)file.status.st_size;
	return result;
}

void record_series_abandon(struct record_series *series, uint64_t good_bytes)
{
	if (series->fd < 0)
		return;
	if (ftruncate(series->fd, (off_t)good_bytes) < 0)
		cli_error(series->cli, "%s: may end in mid-buffer: %s", out_string(&series->path),
		          strerror(errno));
	record_series_close(series, &(struct mlpd_error){0});
}

/* A file that has been moved away, replaced or changed is no longer ours. */
static void remove_file(struct record_series *series, const struct series_file *file)
{
	struct stat now;

	if (lstat(file->path, &now) < 0 || !record_file_is_unchanged(&now, &file->status))
		return;
	if (unlink(file->path) < 0)
		cli_error(series->cli, "%s: cannot remove: %s", file->path, strerror(errno));
	else
		series->removed++;
}

void record_series_prune(struct record_series *series, uint64_t now_ns)
{
	struct extent keep = series->keep;
	uint64_t open_bytes = record_series_size(series);
	size_t count = 0;

	for (; count + (series->fd < 0) < series->closed.count; count++) {
		struct series_file *file = &series->closed.items[count];

		if (!(keep.ns && now_ns > file->closed_ns + keep.ns) &&
		    !(keep.bytes && series->closed_bytes + open_bytes > keep.bytes))
			break;
		remove_file(series, file);
		series->closed_bytes -= (uint64_t)file->status.st_size;
		free(file->path);
	}
	series->closed.count -= count;
	if (count)
		memmove(series->closed.items, series->closed.items + count,
		        series->closed.count * sizeof(*series->closed.items));
}

void record_series_glob(const struct record_series *series, struct out *glob)
{
	struct out name = {0};

	expand(series, WILDCARD, &name);

	char *rest = *out_string(&name) ? name.data : NULL;
	if (rest && *rest == '-')
		out_text(glob, "./");
	while (rest) {
		const char *piece = strsep(&rest, WILDCARD);

		if (*piece)
			out_shell_word(glob, piece);
		if (rest)
			out_char(glob, '*');
	}
	out_free(&name);
}

void record_series_free(struct record_series *series)
{
	vec_each(file, &series->closed)
		free(file->path);
	free(series->closed.items);
	out_free(&series->pattern);
	out_free(&series->path);
}
