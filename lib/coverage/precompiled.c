/*
 * Makes Mono reject an AOT library. The option -O=-aot comes too late from a profiler, as virtual
 * calls still find the code. But Mono skips a library of another format version, so the agent loads
 * the library first and zeroes its version in memory.
 */
#include "coverage/precompiled.h"

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <mono/metadata/assembly.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MIN_VERSION 100
#define MAX_VERSION 1000

/* The library stays loaded, so that Mono gets the same copy. */
static void clear_version(const char *path)
{
	void *library = access(path, R_OK) == 0 ? dlopen(path, RTLD_LAZY | RTLD_LOCAL) : NULL;
	uint32_t *version = library ? dlsym(library, "mono_aot_file_info") : NULL;
	size_t in_page = (uintptr_t)version % (size_t)getpagesize();

	if (version && *version >= MIN_VERSION && *version <= MAX_VERSION &&
	    mprotect((char *)version - in_page, in_page + sizeof(*version),
	             PROT_READ | PROT_WRITE) == 0)
		*version = 0;
}

/* Mono looks beside the assembly, and in a cache with a folder for each processor. */
void precompiled_refuse(MonoImage *image)
{
	const char *file = mono_image_get_filename(image), *root = mono_assembly_getrootdir();
	char path[PATH_MAX];
	glob_t cached;

	snprintf(path, sizeof(path), "%s.so", file);
	clear_version(path);
	snprintf(path, sizeof(path), "%s/mono/aot-cache/*/%s.so", root ? root : "", basename(file));
	if (glob(path, 0, NULL, &cached) != 0)
		return;
	for (size_t i = 0; i < cached.gl_pathc; i++)
		clear_version(cached.gl_pathv[i]);
	globfree(&cached);
}
