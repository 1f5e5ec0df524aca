/* Looks for a source file under a folder, compares its checksum, and splits it into lines. */
#include "cli/source_file.h"

#include <fcntl.h>
#include <iconv.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/scratch.h"
#include "base/utf8.h"
#include "stream/sink.h"

#define MAX_CHECKSUM_DIGITS 64

static bool read_file(const char *path, struct out *bytes)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct stat status;
	ssize_t length = -1;

	if (fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
	    status.st_size <= SOURCE_MAX_BYTES && out_room(bytes, (size_t)status.st_size))
		length = read(fd, bytes->data, (size_t)status.st_size);
	if (fd >= 0)
		close(fd);
	bytes->length = length < 0 ? 0 : (size_t)length;
	return length >= 0;
}

/* Runs one of the checksum programs of coreutils. False if that fails. */
static bool run_program(const char *program, int input, int output)
{
	posix_spawn_file_actions_t actions;
	int status = -1;
	pid_t child;

	if (posix_spawn_file_actions_init(&actions))
		return false;
	if (!posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO) &&
	    !posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) &&
	    !posix_spawnp(&child, program, &actions, NULL, (char *[]){(char *)program, NULL},
	                  environ))
		waitpid(child, &status, 0);
	posix_spawn_file_actions_destroy(&actions);
	return status == 0;
}

static enum source_state compare_bytes(const struct out *bytes, const char *checksum)
{
	size_t digits = strlen(checksum);
	const char *program = digits == 32   ? "md5sum"
	                      : digits == 40 ? "sha1sum"
	                      : digits == 64 ? "sha256sum"
	                                     : NULL;
	int input = scratch_open(0), output = scratch_open(0);
	char computed[MAX_CHECKSUM_DIGITS];
	enum source_state state = SOURCE_UNCHECKED;

	if (program && input >= 0 && output >= 0 &&
	    !sink_write_all(input, bytes->data, bytes->length) && lseek(input, 0, SEEK_SET) == 0 &&
	    run_program(program, input, output) &&
	    pread(output, computed, digits, 0) == (ssize_t)digits)
		state = memcmp(computed, checksum, digits) == 0 ? SOURCE_SAME : SOURCE_DIFFERENT;
	if (input >= 0)
		close(input);
	if (output >= 0)
		close(output);
	return state;
}

static size_t bom_length(const struct out *bytes)
{
	size_t length = strlen(UTF8_BOM);

	return bytes->length >= length && memcmp(bytes->data, UTF8_BOM, length) == 0 ? length : 0;
}

/* Git and editors change the line ends and the byte order mark, which moves no line. */
static enum source_state compare(const struct out *bytes, const char *checksum)
{
	enum source_state state = compare_bytes(bytes, checksum);

	for (int form = 0; form < 4 && state == SOURCE_DIFFERENT; form++) {
		struct out saved = {0};

		out_text(&saved, form & 2 ? UTF8_BOM : "");
		for (size_t i = bom_length(bytes); i < bytes->length; i++) {
			if (bytes->data[i] == '\n' && form & 1)
				out_char(&saved, '\r');
			if (bytes->data[i] != '\r')
				out_char(&saved, bytes->data[i]);
		}
		state = saved.errnum ? SOURCE_UNCHECKED : compare_bytes(&saved, checksum);
		out_free(&saved);
	}
	return state;
}

/* The compilers also read UTF-16 that has a byte order mark. */
static void convert_utf16(struct out *bytes)
{
	if (bytes->length < 2 ||
	    (memcmp(bytes->data, "\xff\xfe", 2) != 0 && memcmp(bytes->data, "\xfe\xff", 2) != 0))
		return;

	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	if ((intptr_t)converter == -1)
		return;

	struct out text = {0};
	size_t room = 2 * bytes->length, left = bytes->length;
	char *from = bytes->data, *to = out_begin(&text, room);
	if (to) {
		iconv(converter, &from, &left, &to, &room);
		out_end(&text, to);
	}
	iconv_close(converter);
	out_free(bytes);
	*bytes = text;
}

static bool split_lines(struct source_file *file)
{
	convert_utf16(&file->text);
	out_char(&file->text, '\n');

	char *text = file->text.data;
	size_t start = bom_length(&file->text), length = file->text.length;
	for (size_t i = start; i < length; i++) {
		if (text[i] != '\n' && text[i] != '\r')
			continue;
		if (!vec_push(&file->starts, start))
			return false;

		bool is_pair = text[i] == '\r' && i + 1 < length && text[i + 1] == '\n';
		text[i] = '\0';
		i += is_pair;
		start = i + 1;
	}
	return !file->text.errnum;
}

/* Keeps the file at the path if it is a better one than that found so far. */
static void try_path(struct source_file *file, const char *folder, const char *tail,
                     const char *checksum)
{
	struct source_file found = {0};

	out_format(&found.path, "%s%s%s", folder, *folder ? "/" : "", tail);
	if (read_file(out_string(&found.path), &found.text))
		found.state = compare(&found.text, checksum);
	if (found.state > file->state) {
		source_file_free(file);
		*file = found;
	} else {
		source_file_free(&found);
	}
}

static bool leaves_folder(const char *path)
{
	return strncmp(path, "../", strlen("../")) == 0 || strstr(path, "/../");
}

bool source_file_find(struct source_file *file, const char *folder, const char *recorded_path,
                      const char *checksum)
{
	char *path = strdup(recorded_path);

	*file = (struct source_file){0};
	if (!path)
		return false;
	for (char *backslash = path; (backslash = strchr(backslash, '\\'));)
		*backslash = '/';
	for (const char *tail = path; tail && file->state != SOURCE_SAME;
	     tail = strchr(tail, '/')) {
		tail += strspn(tail, "/");
		if (!leaves_folder(tail))
			try_path(file, folder, tail, checksum);
	}
	free(path);
	return file->state == SOURCE_MISSING || split_lines(file);
}

const char *source_file_line(const struct source_file *file, uint64_t number)
{
	return number && number <= file->starts.count
	               ? file->text.data + file->starts.items[number - 1]
	               : NULL;
}

void source_file_free(struct source_file *file)
{
	out_free(&file->path);
	out_free(&file->text);
	free(file->starts.items);
}
