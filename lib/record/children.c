/* Names, lists and converts the trace files of further Mono processes. */
#include "record/children.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/libc.h"
#include "record/convert.h"
#include "ring/name_pattern.h"

#define MAX_LISTED 5

/* In the pattern of a series, the word "child" takes the place of each placeholder. */
static const char *name_main_file(const struct record_file *file, struct out *name)
{
	if (!file->path)
		return SETTINGS_USUAL_OUTPUT;
	if (!retention_option(&file->plan->retention))
		return file->path;
	out_bytes(name, file->path, (size_t)(basename(file->path) - file->path));
	name_pattern_expand(basename(file->path),
	                    (struct name_values){.number = 1, .wildcard = "child"}, name);
	cli_check_memory(file->cli, *out_string(name));
	return name->data;
}

void record_children_name(struct record_children *children, const struct record_file *file,
                          struct ring *ring)
{
	struct out name = {0}, pattern = {0};
	const char *path = name_main_file(file, &name), *suffix = record_file_suffix(path);
	char here[PATH_MAX] = "";

	if (*path != '/' && !getcwd(here, sizeof(here)))
		cli_fail(file->cli, "cannot name the working folder: %s", strerror(errno));
	*children = (struct record_children){.ring = ring};
	snprintf(children->suffix, sizeof(children->suffix), "%s", suffix);
	if (snprintf(children->prefix, PATH_MAX, "%s%s%.*s.", here, strlen(here) > 1 ? "/" : "",
	             (int)(suffix - path), path) >= PATH_MAX)
		cli_fail(file->cli, "%s: %s", file->name, strerror(ENAMETOOLONG));

	for (const char *c = children->prefix; *c; c++)
		out_bytes(&pattern, *c == '%' ? "%%" : c, *c == '%' ? 2 : 1);
	out_format(&pattern, "%%p%s", suffix);
	cli_check_memory(file->cli, *out_string(&pattern));
	if (pattern.length >= sizeof(ring->children_output))
		cli_fail(file->cli, "%s: %s", file->name, strerror(ENAMETOOLONG));
	memcpy(ring->children_output, pattern.data, pattern.length + 1);
	out_free(&name);
	out_free(&pattern);
}

/* Whether the path still refers to the file that the child created. */
static bool is_still_there(const struct ring_child *child, const char *path, struct stat *status)
{
	return lstat(path, status) == 0 && S_ISREG(status->st_mode) &&
	       status->st_dev == child->device && status->st_ino == child->inode;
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

bool record_children_finish(struct record_children *children, const struct record_file *file)
{
	uint32_t count = children->ring->child_count;
	int found = 0;
	bool whole = true;

	for (uint32_t i = 0; i < count && i < RING_CHILDREN; i++) {
		const struct ring_child *child = &children->ring->children[i];
		pid_t writer = child->pid;
		char path[PATH_MAX];
		struct stat status;

		int length = snprintf(path, PATH_MAX, "%s%d%s", children->prefix, writer,
		                      children->suffix);
		if (writer <= 0 || length >= PATH_MAX || !is_still_there(child, path, &status))
			continue;
		if (++found <= MAX_LISTED)
			cli_note(file->cli, "another Mono process wrote %s", path);
		if (file->plan->convert_to)
			whole &= convert(file, path, writer, status.st_mode);
	}
	if (found > MAX_LISTED)
		cli_note(file->cli, "and %d more wrote files beside them", found - MAX_LISTED);
	if (count > RING_CHILDREN)
		cli_error(file->cli,
		          "the files of %u more processes are neither listed nor converted",
		          count - RING_CHILDREN);
	return whole;
}
