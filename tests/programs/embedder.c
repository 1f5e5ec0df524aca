/*
 * Embeds Mono as a game engine does, and like Godot 3 heeds MONO_ENV_OPTIONS only if that begins
 * with "--profile=". All the rest then goes to the profiler, other options of Mono included.
 * usage: embedder PROGRAM.exe [ARGUMENT]...
 */
#include <mono/jit/jit.h>
#include <mono/metadata/assembly.h>
#include <mono/metadata/mono-config.h>
#include <mono/metadata/profiler.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PROFILE "--profile="

int main(int argc, char **argv)
{
	const char *options = getenv("MONO_ENV_OPTIONS");

	if (argc < 2) {
		fputs("usage: embedder PROGRAM.exe [ARGUMENT]...\n", stderr);
		return 2;
	}
	if (options && strncmp(options, PROFILE, strlen(PROFILE)) == 0)
		mono_profiler_load(options + strlen(PROFILE));
	mono_config_parse(NULL);

	MonoDomain *domain = mono_jit_init_version("embedder", "v4.0.30319");
	MonoAssembly *assembly = mono_domain_assembly_open(domain, argv[1]);
	if (!assembly) {
		fprintf(stderr, "embedder: cannot open %s\n", argv[1]);
		return 1;
	}

	int status = mono_jit_exec(domain, assembly, argc - 1, argv + 1);
	mono_jit_cleanup(domain);
	return status;
}
