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

#define MAX_LISTED 5

static void append_escaped(struct out *pattern, const char *text)
{
	for (; *text; text++)
		out_bytes(pattern, *text == '%' ? "%%" : text, *text == '%' ? 2 : 1);
}

void record_children_name(struct record_children *children, const struct record_file *file,
                          struct ring *ring)
{
	const char *path = file->path ? file->path : SETTINGS_USUAL_OUTPUT, *name = basename(path);
	struct out pattern = {0};
	char here[PATH_MAX];

	*children = (struct record_children){.ring = ring, .suffix = record_file_suffix(name)};
	if (*path != '/') {
		if (!getcwd(here, sizeof(here)))
			cli_fail(file->cli, "cannot name the working folder: %s", strerror(errno));
		out_text(&children->folder, here);
		out_text(&children->folder, here[1] ? "/" : "");
	}
	out_bytes(&children->folder, path, (size_t)(name - path));
	out_bytes(&children->stem, name, (size_t)(children->suffix - name));
	out_char(&children->stem, '.');

	append_escaped(&pattern, out_string(&children->folder));
	append_escaped(&pattern, out_string(&children->stem));
	out_text(&pattern, "%p");
	out_text(&pattern, children->suffix);
	if (!*out_string(&pattern) || children->folder.errnum || children->stem.errnum)
		cli_fail(file->cli, "out of memory");
	if (pattern.length >= sizeof(ring->children_output))
		cli_fail(file->cli, "%s: %s", file->name, strerror(ENAMETOOLONG));
	memcpy(ring->children_output, pattern.data, pattern.length + 1);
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

		snprintf(path, sizeof(path), "%s%s%d%s", children->folder.data, children->stem.data,
		         writer, children->suffix);
		if (writer <= 0 || !is_still_there(child, path, &status))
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

void record_children_free(struct record_children *children)
{
	out_free(&children->folder);
	out_free(&children->stem);
}
