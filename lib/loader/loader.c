/*
 * The loader: a library for LD_PRELOAD that loads the agent into any program that embeds Mono. Only
 * the mono command reads MONO_ENV_OPTIONS by itself.
 *
 * A host may call mono_jit_init or a related function directly, or through dlsym, which no preload
 * can intercept. But each of those functions reads STARTUP_VARIABLE just before Mono loads its
 * profilers. So the loader replaces getenv. The loader needs only libc, since every child process
 * loads it.
 */
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

#define STARTUP_VARIABLE "MONO_LASTAOT"
#define PROFILE "--profile="

/* The agent is not linked to Mono, so a Mono that was loaded with RTLD_LOCAL must become global. */
static void *open_runtime(const void *address)
{
	Dl_info file;

	if (dladdr(address, &file))
		dlopen(file.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
	return dlopen(NULL, RTLD_LAZY);
}

static void load_agent(const void *address_in_mono)
{
	const char *options = secure_getenv("MONO_ENV_OPTIONS");
	const char *own = options ? strstr(options, PROFILE "mlpd") : NULL;

	if (!own)
		return;

	void *runtime = open_runtime(address_in_mono);
	void (*load)(const char *) = (void (*)(const char *))dlsym(runtime, "mono_profiler_load");
	/*
	 * A Mono without mono_profiler_create has an older profiler API, which the agent cannot
	 * use.
	 */
	if (load && dlsym(runtime, "mono_profiler_create"))
		load(own + strlen(PROFILE));
	dlerror();
}

/*
 * getenv and secure_getenv differ only in a set-user-id program, which would not preload the
 * loader.
 */
EXPORTED char *getenv(const char *name)
{
	static atomic_flag has_tried = ATOMIC_FLAG_INIT;

	if (strcmp(name, STARTUP_VARIABLE) == 0 && !atomic_flag_test_and_set(&has_tried))
		load_agent(__builtin_return_address(0));
	return secure_getenv(name);
}

/*
 * Mono aborts if its debugging support is started twice. The agent starts it for source lines, and
 * a host may start it after mono_jit_init. The caller's own libraries may be its only way to Mono.
 */
EXPORTED void mono_debug_init(int format);

void mono_debug_init(int format)
{
	void *scope = RTLD_NEXT;
	Dl_info caller;

	if (!dlsym(scope, "mono_debug_init") && dladdr(__builtin_return_address(0), &caller))
		scope = dlopen(caller.dli_fname, RTLD_LAZY | RTLD_NOLOAD);

	int (*is_started)(void) = (int (*)(void))dlsym(scope, "mono_debug_enabled");
	void (*start)(int) = (void (*)(int))dlsym(scope, "mono_debug_init");
	if (is_started && start && !is_started())
		start(format);
}

/* A child that is built with AddressSanitizer would refuse to start behind any preload. */
EXPORTED const char *sanitizer_options(void) __asm__("__asan_default_options");

const char *sanitizer_options(void)
{
	return "verify_asan_link_order=0";
}
