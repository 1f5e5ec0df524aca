#include "agent/natives.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/thread.h"

#define SLOTS (1U << 16)
#define MAX_FUNCTIONS (SLOTS / 2)
#define TAG "[native] "

static _Atomic uintptr_t seen[SLOTS];

static struct function {
	uintptr_t size;
	_Atomic uintptr_t start; /* set last */
} queue[MAX_FUNCTIONS];

static _Atomic uint32_t noted;
static uint32_t named;

void natives_note(uintptr_t start, uintptr_t size)
{
	for (size_t i = (size_t)(start * UINT64_C(0x9e3779b97f4a7c15) >> 40); noted < MAX_FUNCTIONS;
	     i++) {
		uintptr_t found = seen[i % SLOTS];

		if (!found && atomic_compare_exchange_strong(&seen[i % SLOTS], &found, start)) {
			uint32_t place = noted++;

			if (place < MAX_FUNCTIONS) {
				queue[place].size = size;
				queue[place].start = start;
				sem_post(&agent.ring->wake_agent);
			}
			return;
		}
		if (found == start)
			return;
	}
}

static bool fits(size_t file_size, uint64_t offset, uint64_t size)
{
	return offset <= file_size && size <= file_size - offset;
}

/* Copies the name of the function at that address from the file's .symtab, which dladdr never
 * reads. */
static bool search_file(const char *file, size_t size, uintptr_t address, char *name, size_t room)
{
	const ElfW(Ehdr) *header = (const void *)file;

	if (size < sizeof(*header) ||
	    !fits(size, header->e_shoff, header->e_shnum * sizeof(ElfW(Shdr))))
		return false;

	const ElfW(Shdr) *sections = (const void *)(file + header->e_shoff);
	for (const ElfW(Shdr) *table = sections; table < sections + header->e_shnum; table++) {
		if (table->sh_type != SHT_SYMTAB || table->sh_link >= header->e_shnum)
			continue;

		const ElfW(Shdr) *strings = &sections[table->sh_link];
		if (!fits(size, table->sh_offset, table->sh_size) ||
		    !fits(size, strings->sh_offset, strings->sh_size))
			return false;

		const ElfW(Sym) *symbol = (const void *)(file + table->sh_offset);
		for (size_t left = table->sh_size / sizeof(*symbol); left--; symbol++)
			if (symbol->st_value == address &&
			    ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
			    symbol->st_name < strings->sh_size)
				return snprintf(name, room, "%.*s",
				                (int)(strings->sh_size - symbol->st_name),
				                file + strings->sh_offset + symbol->st_name) > 0;
	}
	return false;
}

static bool search_path(const char *path, uintptr_t address, char *name, size_t room)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct stat status;

	if (fd < 0)
		return false;

	void *file = fstat(fd, &status) == 0
	                     ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0)
	                     : MAP_FAILED;
	close(fd);
	if (file == MAP_FAILED)
		return false;

	bool found = search_file(file, (size_t)status.st_size, address, name, room);
	munmap(file, (size_t)status.st_size);
	return found;
}

/* Its symbol, else its file and its address in that file, as addr2line takes it. */
static void find_name(uintptr_t start, char *name, size_t room)
{
	struct link_map *library;
	Dl_info info;

	if (!dladdr1((void *)start, &info, (void **)&library, RTLD_DL_LINKMAP))
		snprintf(name, room, "%#zx", (size_t)start);
	else if (info.dli_sname && (uintptr_t)info.dli_saddr == start)
		snprintf(name, room, "%s", info.dli_sname);
	else if (!search_path(*library->l_name ? library->l_name : "/proc/self/exe",
	                      start - library->l_addr, name, room))
		snprintf(name, room, "%s+%#zx", basename(info.dli_fname),
		         (size_t)(start - library->l_addr));
}

/* A symbol for where it is hit, and a made-up method for where it is a caller. */
void natives_name(void)
{
	for (; named < MAX_FUNCTIONS && queue[named].start; named++) {
		uintptr_t start = queue[named].start;
		char text[2048] = TAG, *name = text + strlen(TAG);

		find_name(start, name, sizeof(text) - strlen(TAG));
		thread_put_name(&(struct mlpd_event){MLPD_SYMBOL,
		                                     .symbol = {start, queue[named].size, name}});
		thread_put_name(
			&(struct mlpd_event){MLPD_JIT, .jit = {.method = start, .name = text}});
	}
}
