#include "bin/record_others.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "bin/record_convert.h"

#define MAX_LISTED 5

/* The name's own extension, if it is one of a trace. */
static const char *suffix_of(const char *name)
{
	static const char *const suffixes[] = {".mlpd.gz", ".mlpd", ".gz"};
	const char *end = name + strlen(name);

	for (size_t i = 0; i < COUNT_OF(suffixes); i++)
		if (strlen(name) > strlen(suffixes[i]) &&
		    strcasecmp(end - strlen(suffixes[i]), suffixes[i]) == 0)
			return end - strlen(suffixes[i]);
	return end;
}

static void add_literally(struct out *pattern, const char *text)
{
	for (; *text; text++)
		out_bytes(pattern, *text == '%' ? "%%" : text, *text == '%' ? 2 : 1);
}

void record_others_name(struct record_others *others, const struct record_file *file,
                        struct ring *ring)
{
	const char *path = file->path ? file->path : SETTINGS_USUAL_OUTPUT, *name = basename(path);
	struct out pattern = {0};
	char here[PATH_MAX];

	*others = (struct record_others){.suffix = suffix_of(name)};
	/* The clock that files are stamped by. */
	clock_gettime(CLOCK_REALTIME_COARSE, &others->since);
	if (*path != '/') {
		if (!getcwd(here, sizeof(here)))
			cli_fail(file->cli, "cannot name the working folder: %s", strerror(errno));
		out_text(&others->folder, here);
		out_text(&others->folder, here[1] ? "/" : "");
	}
	out_bytes(&others->folder, path, (size_t)(name - path));
	out_bytes(&others->stem, name, (size_t)(others->suffix - name));
	out_char(&others->stem, '.');

	add_literally(&pattern, out_string(&others->folder));
	add_literally(&pattern, out_string(&others->stem));
	out_text(&pattern, "%p");
	out_text(&pattern, others->suffix);
	if (!*out_string(&pattern) || others->folder.errnum || others->stem.errnum)
		cli_fail(file->cli, "out of memory");
	if (pattern.length >= sizeof(ring->others_output))
		cli_fail(file->cli, "%s: %s", file->name, strerror(ENAMETOOLONG));
	memcpy(ring->others_output, pattern.data, pattern.length + 1);
	out_free(&pattern);
}

/* The process that a file of this name would be of, or 0. */
static pid_t writer_of(const struct record_others *others, const char *name)
{
	const char *digits = name + others->stem.length;
	char *end;

	if (strncmp(name, others->stem.data, others->stem.length) != 0 || *digits < '1' ||
	    *digits > '9')
		return 0;

	long pid = strtol(digits, &end, 10);
	return pid <= INT_MAX && strcmp(end, others->suffix) == 0 ? (pid_t)pid : 0;
}

static bool is_since(const struct timespec *time, const struct timespec *since)
{
	return time->tv_sec != since->tv_sec ? time->tv_sec > since->tv_sec
	                                     : time->tv_nsec >= since->tv_nsec;
}

static int convert_in_place(const struct record_file *file, const char *path, mode_t mode,
                            struct mlpd_error *error)
{
	char temporary[PATH_MAX + sizeof(".XXXXXX")];
	int from = open(path, O_RDONLY | O_CLOEXEC);

	if (from < 0)
		return error_system(error, errno, "cannot open");
	snprintf(temporary, sizeof(temporary), "%s.XXXXXX", path);

	int to = mkostemp(temporary, O_CLOEXEC);
	int result = to < 0 ? error_system(error, errno, "cannot convert")
	                    : record_convert(file->plan, from, to, file->cli->gzip, error);
	close(from);
	if (to < 0)
		return -1;
	fchmod(to, mode & ACCESSPERMS);
	if (close(to) < 0 && result == 0)
		result = error_system(error, errno, "cannot write");
	if (result == 0 && rename(temporary, path) < 0)
		result = error_system(error, errno, "cannot replace");
	if (result < 0)
		unlink(temporary);
	return result;
}

static bool convert(const struct record_file *file, const char *path, pid_t writer, mode_t mode)
{
	struct mlpd_error error;

	if (kill(writer, 0) == 0) {
		cli_note(file->cli, "%s: not converted, since process %d still runs", path, writer);
	} else if (convert_in_place(file, path, mode, &error) < 0) {
		cli_error(file->cli, "%s: %s", path, error.message);
		return false;
	}
	return true;
}

bool record_others_finish(struct record_others *others, const struct record_file *file)
{
	struct dirent **entries = NULL;
	int count = scandir(others->folder.data, &entries, NULL, versionsort), found = 0;
	bool whole = true;

	for (int i = 0; i < count; free(entries[i++])) {
		pid_t writer = writer_of(others, entries[i]->d_name);
		char path[PATH_MAX];
		struct stat status;

		snprintf(path, sizeof(path), "%s%s", others->folder.data, entries[i]->d_name);
		if (!writer || lstat(path, &status) < 0 || !S_ISREG(status.st_mode) ||
		    !is_since(&status.st_mtim, &others->since))
			continue;
		if (++found <= MAX_LISTED)
			cli_note(file->cli, "another Mono process wrote %s", path);
		if (file->plan->convert_to)
			whole &= convert(file, path, writer, status.st_mode);
	}
	if (found > MAX_LISTED)
		cli_note(file->cli, "and %d more wrote files beside them", found - MAX_LISTED);
	free(entries);
	return whole;
}

void record_others_free(struct record_others *others)
{
	out_free(&others->folder);
	out_free(&others->stem);
}
