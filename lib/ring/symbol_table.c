/* Reads ELF symbols with libdw, and searches them by address. */
#include "ring/symbol_table.h"

#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "base/compiler.h"

/*
 * Sorting a file's symbols costs about as much as this many linear scans, and most files get fewer
 * lookups.
 */
#define MAX_SCANS 256

/* The demangler of the C++ ABI. */
char *demangle(const char *name, char *buffer, size_t *length,
               int *status) __asm__("__cxa_demangle");

struct symbol {
	uint64_t start, size;
	const char *name;
};

struct symbol_file {
	char *path;
	Dwfl *session;              /* owns the names */
	VEC(struct symbol) symbols; /* libdw's own search reads the whole table each time */
	size_t lookups;
};

static bool has_checksum(int fd, GElf_Word crc)
{
	uLong sum = crc32(0, NULL, 0);
	Bytef bytes[1 << 14];

	for (ssize_t length; (length = read(fd, bytes, sizeof(bytes))) > 0;)
		sum = crc32(sum, bytes, (uInt)length);
	return sum == crc;
}

/*
 * Finds the debug file by build id or by debug link. libdw's standard search would also ask the
 * network.
 */
static int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                           const char *path, const char *link, GElf_Word crc, char **found)
{
	static const char *const folders[][2] = {{"", ""}, {"", ".debug/"}, {"/usr/lib/debug", ""}};
	int fd = dwfl_build_id_find_debuginfo(module, data, name, base, path, link, crc, found);

	for (size_t i = 0; fd < 0 && link && i < COUNT_OF(folders); i++) {
		char other[PATH_MAX];

		snprintf(other, sizeof(other), "%s%.*s%s%s", folders[i][0],
		         (int)(basename(name) - name), name, folders[i][1], link);
		/* The link often has the name of the file itself. */
		fd = strcmp(other, name) != 0 ? open(other, O_RDONLY | O_CLOEXEC) : -1;
		if (fd >= 0 && !has_checksum(fd, crc)) {
			close(fd);
			fd = -1;
		}
	}
	return fd;
}

/* Sorts by address. Of several names for one function, the name that programs use sorts last. */
static int by_start(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	if (a->start != b->start)
		return COMPARE(a->start, b->start);

	int order = COMPARE(strspn(b->name, "_"), strspn(a->name, "_"));
	order = order ? order : COMPARE(strcspn(b->name, "@"), strcspn(a->name, "@"));
	return order ? order : strcmp(b->name, a->name);
}

static void read_symbols(struct symbol_file *file)
{
	static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_debug_file};
	Dwfl_Module *module = NULL;

	file->session = dwfl_begin(&callbacks);
	if (file->session)
		module = dwfl_report_elf(file->session, file->path, file->path, -1, 0, true);
	for (int i = module ? dwfl_module_getsymtab(module) : 0; i-- > 1;) {
		GElf_Sym entry;
		GElf_Addr start;
		const char *name =
			dwfl_module_getsym_info(module, i, &entry, &start, NULL, NULL, NULL);

		if (name && entry.st_shndx != SHN_UNDEF &&
		    GELF_ST_TYPE(entry.st_info) == STT_FUNC &&
		    !vec_push(&file->symbols, ((struct symbol){start, entry.st_size, name})))
			break;
	}
}

static struct symbol_file *find_file(struct symbol_table *table, const char *path)
{
	vec_each(file, &table->files)
		if (strcmp(file->path, path) == 0)
			return file;
	if (!vec_reserve(&table->files, table->files.count + 1))
		return NULL;

	struct symbol_file *file = &table->files.items[table->files.count];
	*file = (struct symbol_file){.path = strdup(path)};
	if (!file->path)
		return NULL;
	table->files.count++;
	read_symbols(file);
	return file;
}

/* Both searches give the last symbol that starts at or before the address, or NULL. */
static const struct symbol *scan(const struct symbol_file *file, uint64_t address)
{
	const struct symbol *last = NULL;

	vec_each(symbol, &file->symbols)
		if (symbol->start <= address && (!last || by_start(symbol, last) > 0))
			last = symbol;
	return last;
}

static const struct symbol *bisect(const struct symbol_file *file, uint64_t address)
{
	size_t low = 0, high = file->symbols.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (file->symbols.items[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? &file->symbols.items[low - 1] : NULL;
}

static const char *find_name(struct symbol_file *file, uint64_t address)
{
	if (++file->lookups == MAX_SCANS)
		vec_sort(&file->symbols, by_start);

	const struct symbol *symbol =
		file->lookups < MAX_SCANS ? scan(file, address) : bisect(file, address);
	return symbol && (address == symbol->start || address - symbol->start < symbol->size)
	               ? symbol->name
	               : NULL;
}

void symbol_table_lookup(struct symbol_table *table, const char *path, uint64_t address,
                         struct out *name)
{
	struct symbol_file *file = find_file(table, path);
	const char *found = file ? find_name(file, address) : NULL;
	char *bare = found ? strndup(found, strcspn(found, "@")) : NULL; /* without its version */
	/* Only C++ names are demangled, since a C function's name can parse as a mangled type. */
	char *plain =
		bare && strncmp(bare, "_Z", 2) == 0 ? demangle(bare, NULL, NULL, &(int){0}) : NULL;

	if (bare)
		out_text(name, plain ? plain : bare);
	else
		out_format(name, "%s%s0x%" PRIx64, basename(path), *path ? "+" : "", address);
	free(plain);
	free(bare);
}

void symbol_table_free(struct symbol_table *table)
{
	vec_each(file, &table->files) {
		dwfl_end(file->session);
		free(file->symbols.items);
		free(file->path);
	}
	free(table->files.items);
}
