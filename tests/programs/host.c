/*
 * Embeds Mono and knows nothing of profilers. It is linked to Mono, or with -DPLUGIN='"PATH"' it
 * loads that library privately, as a program with plug-ins does. It starts Mono's debugging support
 * if the variable DEBUGGING is "early" or "late", which is before or after Mono itself. With
 * -DSPANS it runs the program inside a span.
 * usage: host PROGRAM.exe [ARGUMENT]...
 */
#include <dlfcn.h>
#include <mono/jit/jit.h>
#include <mono/metadata/assembly.h>
#include <mono/metadata/mono-config.h>
#include <mono/metadata/mono-debug.h>
#include <stdlib.h>
#include <string.h>

#ifdef SPANS
#include <mlpd_span.h>
#endif

#ifdef PLUGIN
#define MONO(name) ((__typeof__(&(name)))dlsym(dlopen(PLUGIN, RTLD_NOW | RTLD_LOCAL), #name))
#else
#define MONO(name) name
#endif

static void start_debugging(const char *when, MonoDomain *domain)
{
	const char *wanted = getenv("DEBUGGING");

	if (!wanted || strcmp(wanted, when) != 0)
		return;
	MONO(mono_debug_init)(MONO_DEBUG_FORMAT_MONO);
	if (domain)
		MONO(mono_debug_domain_create)(domain);
}

int main(int argc, char **argv)
{
	if (argc < 2)
		return 2;
	MONO(mono_config_parse)(NULL);
	start_debugging("early", NULL);

	MonoDomain *domain = MONO(mono_jit_init_version)("host", "v4.0.30319");
	start_debugging("late", domain);

	MonoAssembly *assembly = MONO(mono_domain_assembly_open)(domain, argv[1]);
#ifdef SPANS
	struct mlpd_span span = mlpd_span_begin("host");
	mlpd_span_mark("started");
#endif
	int status = assembly ? MONO(mono_jit_exec)(domain, assembly, argc - 1, argv + 1) : 1;
#ifdef SPANS
	mlpd_span_end(span);
#endif
	MONO(mono_jit_cleanup)(domain);
	return status;
}
