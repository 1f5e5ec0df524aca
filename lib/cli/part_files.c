/* Reads the start of each regular file, and sorts the parts among them. */
#include "cli/part_files.h"

#include <glob.h>
#include <sys/stat.h>

#include "trace/parts.h"

struct part_file {
	struct part_id id;
	size_t position; /* on the command line */
	const char *path;
};

/* Any fault of the file is reported when the file is read. */
static struct part_id identify(const char *path)
{
	struct mlpd_reader_options options = {.size = sizeof(options), .jobs = 1};
	struct part_id id = {0};
	struct stat status;

	if (strcmp(path, "-") == 0 || stat(path, &status) < 0 || !S_ISREG(status.st_mode))
		return id;

	struct mlpd_reader *reader = mlpd_reader_open(path, &options, NULL);
	if (reader)
		id = part_identify(reader);
	mlpd_reader_close(reader);
	return id;
}

static int by_recording(const void *left, const void *right)
{
	const struct part_file *a = left, *b = right;
	const int orders[] = {
		COMPARE(a->id.start_ms, b->id.start_ms), COMPARE(a->id.pid, b->id.pid),
		COMPARE(a->id.start_ns, b->id.start_ns), COMPARE(a->id.number, b->id.number)};

	for (size_t i = 0; i < COUNT_OF(orders); i++)
		if (orders[i])
			return orders[i];
	return COMPARE(a->position, b->position);
}

void part_files_gather(struct cli *cli, struct strvec *files)
{
	VEC(struct part_file) parts = {0};
	size_t count = 0;

	for (size_t i = 0; files->count > 1 && i < files->count; i++) {
		struct part_file part = {identify(files->items[i]), i, files->items[i]};

		cli_check_memory(cli, !part.id.number || vec_push(&parts, part));
	}
	vec_sort(&parts, by_recording);
	for (size_t i = 1, kept = 0; i < parts.count; i++) {
		const struct part_file *part = &parts.items[i], *before = &parts.items[kept];

		if (!part_same_recording(&before->id, &part->id)) {
			kept = i;
			continue;
		}
		files->items[part->position] = NULL;
		if (part->id.number == before->id.number) {
			cli_note(cli, "%s: skipped, as it is the same part as %s", part->path,
			         before->path);
			continue;
		}
		cli_check_memory(cli,
		                 table_get(&cli->next_parts, (uintptr_t)before->path, part->path));
		kept = i;
	}
	vec_each(file, files)
		if (*file)
			files->items[count++] = *file;
	files->count = count;
	free(parts.items);
}

void part_files_check_bases(struct cli *cli, const struct strvec *bases)
{
	if (cli->files.count < 2 || bases->count != 1)
		return;

	struct part_id base = identify(bases->items[0]);
	if (!base.number)
		return;
	vec_each(path, &cli->files) {
		struct part_id id = identify(*path);

		if (id.number == base.number + 1 && part_same_recording(&base, &id))
			cli_misuse(
				cli,
				"--diff takes one file, so %s would count for the other side; join the base's parts, as in --diff <(cat old.*)",
				*path);
	}
}

const char *part_files_next(const struct cli *cli, const char *path)
{
	const char *const *next = table_find(&cli->next_parts, (uintptr_t)path);

	return next ? *next : NULL;
}

/* The length of the start that the paths have in common, and how many paths there are. */
static size_t common_start(const struct cli *cli, const char *first, size_t *count)
{
	size_t length = strlen(first);

	*count = 0;
	for (const char *path = first; path; path = part_files_next(cli, path), ++*count)
		while (strncmp(first, path, length) != 0)
			length--;
	return length;
}

void part_files_quote(const struct cli *cli, const char *first, struct out *words)
{
	size_t count, length = common_start(cli, first, &count);
	struct out pattern = {0};
	glob_t found = {0};

	out_format(&pattern, "%.*s*", (int)length, first);
	if (count > 1 && length && strcspn(first, "*?[\\") >= length &&
	    glob(out_string(&pattern), GLOB_NOSORT, NULL, &found) == 0 && found.gl_pathc == count) {
		pattern.length = length;
		out_shell_path(words, out_string(&pattern));
		out_char(words, '*');
	} else {
		for (const char *path = first; path; path = part_files_next(cli, path)) {
			out_text(words, path == first ? "" : " ");
			out_shell_path(words, path);
		}
	}
	globfree(&found);
	out_free(&pattern);
}
