/* Looks up the names of native functions in ELF files and their separate debug files. */
#ifndef RING_SYMBOL_TABLE_H
#define RING_SYMBOL_TABLE_H

#include "base/out.h"
#include "base/vec.h"

/* A zeroed struct is an empty table. */
struct symbol_table {
	VEC(struct symbol_file) files;
};

/*
 * Appends the demangled name of the function at `address` in the file. If there is no symbol,
 * appends the file's name and the address, as addr2line takes them.
 */
void symbol_table_lookup(struct symbol_table *table, const char *path, uint64_t address,
                         struct out *name);

void symbol_table_free(struct symbol_table *table);

#endif
