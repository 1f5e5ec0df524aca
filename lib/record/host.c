/* Checks an executable's mode, linkage and exported symbols. */
#include "record/host.h"

#include <fcntl.h>
#include <gelf.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Every Mono holds this text, from which it makes the name of a profiler's entry point. */
#define RUNTIME_TEXT "mono_profiler_init_"

/* Opens the file that execvp would run, or returns -1. */
static int open_command(const char *command)
{
	if (strchr(command, '/'))
		return open(command, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	for (const char *folder = getenv("PATH"); folder && *folder;) {
		int length = (int)strcspn(folder, ":");
		char path[PATH_MAX];

		snprintf(path, sizeof(path), "%.*s/%s", length, folder, command);
		if (access(path, X_OK) == 0)
			return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
		folder += folder[length] == ':' ? length + 1 : length;
	}
	return -1;
}

static bool is_dynamic(Elf *elf)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_INTERP)
			return true;
	return false;
}

static bool has_dynamic_symbol(Elf *elf, const char *name)
{
	GElf_Shdr header;
	GElf_Sym symbol;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM)
			continue;
		for (int i = 0; gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++) {
			const char *found = elf_strptr(elf, header.sh_link, symbol.st_name);

			if (found && strcmp(found, name) == 0)
				return true;
		}
	}
	return false;
}

static const char *find_obstacle(Elf *elf, const struct stat *status)
{
	size_t size = 0;
	const char *bytes = elf_rawfile(elf, &size);
	bool holds_mono = bytes && memmem(bytes, size, RUNTIME_TEXT, strlen(RUNTIME_TEXT));

	if ((status->st_mode & S_ISUID && status->st_uid != getuid()) ||
	    (status->st_mode & S_ISGID && status->st_gid != getgid()))
		return "is set-user-id or set-group-id, so it loads no library of ours; run a copy "
		       "without that bit, or put mlpd-record inside it";
	if (holds_mono && !is_dynamic(elf))
		return "is linked statically, so it loads no library of ours; link it dynamically";
	if (holds_mono && !has_dynamic_symbol(elf, "mono_profiler_create"))
		return "has Mono built in and does not export its functions, which the agent calls; "
		       "add -rdynamic to the line that links it";
	return NULL;
}

const char *record_host_obstacle(const char *command)
{
	int fd = open_command(command);
	const char *obstacle = NULL;
	struct stat status;

	if (fd < 0)
		return NULL;
	elf_version(EV_CURRENT);

	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	if (elf_kind(elf) == ELF_K_ELF && fstat(fd, &status) == 0)
		obstacle = find_obstacle(elf, &status);
	elf_end(elf);
	close(fd);
	return obstacle;
}
