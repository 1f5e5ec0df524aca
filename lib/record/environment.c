/* Sets MONO_ENV_OPTIONS, LD_LIBRARY_PATH and LD_PRELOAD, and diagnoses an empty recording. */
#include "record/environment.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/libc.h"
#include "record/host.h"

#define AGENT "libmono-profiler-mlpd.so"
#define LOADER "libmlpd-loader.so"
#define PROFILE "--profile=" SETTINGS_PREFIX
#define OPTIONS_VARIABLE "MONO_ENV_OPTIONS"
#define PATH_VARIABLE "LD_LIBRARY_PATH"
#define PRELOAD_VARIABLE "LD_PRELOAD"

#define RELEASE(major, minor) ((major)*1000 + (minor))
#define OLDEST_RELEASE RELEASE(5, 14)

/* The agent is built and installed beside libmlpd. */
static void find_agent(struct cli *cli, char folder[PATH_MAX])
{
	char agent[PATH_MAX + sizeof(AGENT)];
	Dl_info library;

	if (!dladdr(mlpd_version(), &library) || !realpath(library.dli_fname, folder))
		cli_fail(cli, "cannot find the folder of libmlpd, where the agent is");
	*strrchr(folder, '/') = '\0';
	snprintf(agent, sizeof(agent), "%s/" AGENT, folder);
	if (access(agent, R_OK) < 0)
		cli_fail(cli, "%s: %s; the agent is built only where Mono's headers are installed",
		         agent, strerror(errno));
	if (strpbrk(folder, ":;"))
		cli_fail(cli, "%s: " PATH_VARIABLE " cannot name a folder with ':' or ';'", folder);
}

static void set_variable(struct cli *cli, const char *name, struct out *value)
{
	cli_check_memory(cli, *out_string(value) && setenv(name, value->data, true) == 0);
	out_free(value);
}

static bool is_mono(const char *command)
{
	static const char *const names[] = {"mono", "mono-sgen", "mono-boehm", "mono32", "mono64"};

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (strcmp(basename(command), names[i]) == 0)
			return true;
	return false;
}

/* A full path still works after a script sets LD_LIBRARY_PATH, but must not hold a space. */
static void add_library(struct out *libraries, const char *folder, const char *name)
{
	out_text(libraries, libraries->length ? ":" : "");
	if (folder && !strchr(folder, ' '))
		out_format(libraries, "%s/", folder);
	out_text(libraries, name);
}

/*
 * The agent comes first, so that it forwards calls to any other allocator. The loader comes last,
 * since it forwards no calls. The mono command needs no loader.
 */
static void set_preloads(struct cli *cli, const struct record_plan *plan, const char *folder)
{
	const char *own = getenv(PRELOAD_VARIABLE);
	struct out libraries = {0};

	if (plan->settings.recorded & RECORD_NATIVE) {
		add_library(&libraries, folder, AGENT);
		/* With LD_BIND_NOW the agent could not load into a wrapper, which has no Mono. */
		unsetenv("LD_BIND_NOW");
	}
	if (own && *own)
		add_library(&libraries, NULL, own);
	if (!is_mono(cli->command[0]))
		add_library(&libraries, folder, LOADER);
	if (libraries.length)
		set_variable(cli, PRELOAD_VARIABLE, &libraries);
}

void record_environment_prepare(struct cli *cli, struct record_plan *plan, int ring_id)
{
	const char *own_options = getenv(OPTIONS_VARIABLE), *own_path = getenv(PATH_VARIABLE);
	struct out options = {0}, path = {0};
	char folder[PATH_MAX];

	find_agent(cli, folder);
	if (own_options && strstr(own_options, "--profile=mlpd"))
		cli_fail(cli, OPTIONS_VARIABLE " loads the agent already");

	/* --profile comes first, or some programs that embed Mono would ignore the variable. */
	out_format(&options, PROFILE "%s,shared=%d", out_string(&plan->args), ring_id);
	if (plan->settings.recorded & RECORD_CALLS)
		out_text(&options, SETTINGS_NO_AOT);
	if (own_options && *own_options)
		out_format(&options, " %s", own_options);

	/* The agent's folder is last, as it may hold other versions of the program's libraries. */
	if (own_path && *own_path)
		out_format(&path, "%s:", own_path);
	out_text(&path, folder);
	set_variable(cli, OPTIONS_VARIABLE, &options);
	set_variable(cli, PATH_VARIABLE, &path);
	set_preloads(cli, plan, folder);
}

bool record_environment_is_assembly(const char *command)
{
	const char *extension = strrchr(command, '.');

	return extension && strcasecmp(extension, ".exe") == 0;
}

/* The first line of `mono --version`, or "". The handler of SIGCHLD reaps the process. */
static void read_version_line(char *mono, char *line, size_t size)
{
	posix_spawn_file_actions_t actions;
	int ends[2];

	*line = '\0';
	if (pipe2(ends, O_CLOEXEC) < 0)
		return;
	unsetenv(OPTIONS_VARIABLE);
	if (posix_spawn_file_actions_init(&actions) == 0) {
		if (posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO) == 0)
			posix_spawnp(NULL, mono, &actions, NULL,
			             (char *[]){mono, (char[]){"--version"}, NULL}, environ);
		posix_spawn_file_actions_destroy(&actions);
	}
	close(ends[1]);

	ssize_t length = TEMP_FAILURE_RETRY(read(ends[0], line, size - 1));
	line[length > 0 ? length : 0] = '\0';
	close(ends[0]);
}

/* Mono's version as a RELEASE number, or 0 if it is unknown. */
static long release_of(char *mono)
{
	static const char lead[] = "Mono JIT compiler version ";
	char line[128], *end;

	read_version_line(mono, line, sizeof(line));
	if (strncmp(line, lead, strlen(lead)) != 0)
		return 0;

	long major = strtol(line + strlen(lead), &end, 10);
	return *end == '.' ? RELEASE(major, strtol(end + 1, NULL, 10)) : 0;
}

/* The closest options of an old log profiler, where calls and allocations are on by default. */
static void stock_options(struct out *out, const struct cli *cli, const struct settings *settings)
{
	out_text(out, "--profile=log:");
	if (settings->sampler)
		out_format(out, "sample=cycles/%" PRIu64 ",", settings->hz);
	if (settings->snapshots || settings->snapshot_at_exit)
		out_text(out, "heapshot,");
	if (settings->recorded & RECORD_COVERAGE)
		out_text(out, "coverage,");
	out_text(out, settings->recorded & RECORD_CALLS ? "calls," : "nocalls,");
	out_text(out, settings->recorded & RECORD_ALLOCS ? "alloc," : "noalloc,");
	out_text(out, cli->gzip ? "zip,output=" : "output=");
	out_text(out, cli->output ? cli->output : SETTINGS_USUAL_OUTPUT);
}

static void suggest_stock(struct cli *cli, const struct settings *settings)
{
	struct out options = {0}, line = {0};
	char **word = cli->command;

	stock_options(&options, cli, settings);
	if (is_mono(*word)) {
		out_shell_word(&line, *word++);
		out_char(&line, ' ');
	} else {
		out_text(&line, OPTIONS_VARIABLE "=");
	}
	out_shell_word(&line, out_string(&options));
	for (; *word; word++) {
		out_char(&line, ' ');
		out_shell_word(&line, *word);
	}
	cli_error(cli, "its own profiler writes traces that these tools read, but may listen on "
	               "the network (see mlpd(7)):");
	cli_error(cli, "  %s", out_string(&line));
	out_free(&options);
	out_free(&line);
}

void record_environment_explain(struct cli *cli, const struct record_plan *plan)
{
	char *command = cli->command[0];
	bool direct = is_mono(command);
	const char *obstacle = direct ? NULL : record_host_obstacle(command);
	long release = release_of(direct ? command : (char[]){"mono"});

	if (record_environment_is_assembly(command)) {
		cli_error(cli, "nothing was recorded: %s started no Mono; put mono before it",
		          command);
	} else if (obstacle) {
		cli_error(cli, "nothing was recorded: %s %s", command, obstacle);
	} else if (plan->settings.recorded & RECORD_NATIVE && !direct) {
		cli_error(
			cli,
			"nothing was recorded: " PRELOAD_VARIABLE
			" does not reach the malloc of %s, as in a program that is static or set-user-id or has its own",
			command);
	} else if (release && release < OLDEST_RELEASE) {
		cli_error(
			cli,
			"nothing was recorded: the agent needs Mono 5.14 or later, and %s is %ld.%ld",
			direct ? command : "the mono on PATH", release / 1000, release % 1000);
		suggest_stock(cli, &plan->settings);
	} else if (direct) {
		cli_error(cli,
		          "nothing was recorded: %s ended before it ran a program, or could not "
		          "load the agent; MONO_LOG_LEVEL=debug MONO_LOG_MASK=profiler shows why",
		          command);
	} else {
		cli_error(cli, "nothing was recorded: the agent never loaded");
		cli_error(cli,
		          "either %s started no Mono 5.14 or later, or " OPTIONS_VARIABLE
		          " and " PATH_VARIABLE
		          " did not reach it: sudo, env -i and containers drop "
		          "them, and a script must add to them rather than set them",
		          command);
		cli_error(cli, "a program that embeds Mono needs " PRELOAD_VARIABLE
		               " too, or else " RECORD_HOST_ADVICE);
	}
}
