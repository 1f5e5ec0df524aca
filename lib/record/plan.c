/* Validates mlpd-record's options, and translates them into the agent's. */
#include "record/plan.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/units.h"
#include "cli/values.h"
#include "wire/dialect.h"

#define DEFAULT_HZ "100" /* as in the agent, and in Mono's profiler */

/* Mono or the agent would split an option at these characters. */
#define UNSAFE " \t\n\"'\\"

/* These events are rare or cheap, so every recording has them. */
#define ALWAYS_RECORDED "nodefaults,jit,gc,throw,monitor,counter"

/* The options as they were written. A mode without its value is "". */
struct record_request {
	const char *cpu, *wall, *event, *alloc, *native;
	struct strvec calls, heapshots, agent;
	bool coverage, lines, no_inline;
	const char *data_version, *delay, *duration, *pid;
	struct retention_request retention;
};

static bool is_number(const char *word)
{
	return *word && !word[strspn(word, DIGITS)];
}

static bool is_size(const char *word)
{
	uint64_t bytes;

	return settings_read_size(word, &bytes);
}

static bool is_glob(const char *word)
{
	return strpbrk(word, "*?:");
}

static bool is_when(const char *word)
{
	return strspn(word, DIGITS) || strcasecmp(word, "major") == 0 ||
	       strcasecmp(word, "exit") == 0 || strcasecmp(word, "ondemand") == 0;
}

static const char *rate(struct cli *cli, const char *option, const char *text)
{
	unsigned long hz = is_number(text) ? strtoul(text, NULL, 10) : 0;

	if (*text && (hz < 1 || hz > SETTINGS_MAX_HZ))
		cli_misuse(cli, "--%s takes a rate from 1 to %d, not '%s'", option, SETTINGS_MAX_HZ,
		           text);
	return *text ? text : DEFAULT_HZ;
}

static void add_event(struct out *args, struct cli *cli, const char *text)
{
	size_t length = strcspn(text, "/");
	char name[32];

	snprintf(name, sizeof(name), "%.*s", (int)length, text);
	if (!settings_find_event(name))
		choices_refuse(choices_of_words(settings_events), cli, "event", "event", text,
		               length);
	out_format(args, ",sample=%s/%s", name,
	           rate(cli, "event", text[length] ? text + length + 1 : ""));
}

static void add_sampler(struct out *args, struct cli *cli, const struct record_request *request)
{
	bool other_mode = request->calls.count || request->alloc || request->heapshots.count ||
	                  request->coverage || request->native;

	if (request->event && (request->cpu || request->wall))
		cli_misuse(cli, "samples are taken by time or by a counter: give --event without "
		                "--cpu and --wall");
	if (request->event)
		add_event(args, cli, request->event);
	else if (request->cpu && request->wall)
		out_format(args, ",sample=%s,sample-wait=%s", rate(cli, "cpu", request->cpu),
		           rate(cli, "wall", request->wall));
	else if (request->wall)
		out_format(args, ",sample-real=%s", rate(cli, "wall", request->wall));
	else if (request->cpu || !other_mode)
		out_format(args, ",sample=%s", rate(cli, "cpu", request->cpu ? request->cpu : ""));
}

/* Mono unquotes MONO_ENV_OPTIONS and hosts do not, so unsafe characters become the wildcard `?`. */
static void add_calls(struct out *args, const struct strvec *globs)
{
	for (size_t i = 0; i < globs->count; i++) {
		if (!*globs->items[i]) {
			out_text(args, ",calls");
			return;
		}
	}
	for (size_t i = 0; i < globs->count; i++) {
		out_text(args, ",calls=");
		for (const char *c = globs->items[i]; *c; c++)
			out_bytes(args, strchr(UNSAFE ",", *c) ? "?" : c, 1);
	}
}

static void add_mean(struct out *args, struct cli *cli, const char *option, const char *text)
{
	uint64_t mean;

	if (!settings_read_size(text, &mean) || !mean)
		cli_misuse(cli, "--%s takes a size such as 4096 or 512k, not '%s'", option, text);
	out_format(args, ",%s=%" PRIu64, option, mean);
}

static void add_heapshot(struct out *args, struct cli *cli, const char *when)
{
	size_t digits = strspn(when, DIGITS);

	if (!*when || strcasecmp(when, "major") == 0)
		out_text(args, ",heapshot");
	else if (strcasecmp(when, "exit") == 0)
		out_text(args, ",heapshot-on-shutdown");
	else if (strcasecmp(when, "ondemand") == 0)
		out_text(args, ",heapshot=ondemand");
	else if (digits && strcasecmp(when + digits, "gc") == 0)
		out_format(args, ",heapshot=%.*sgc", (int)digits, when);
	else if (digits || *when == '.')
		out_format(args, ",heapshot=%" PRId64 "ms",
		           cli_duration(cli, "heapshot", when) / NS_PER_MS);
	else
		cli_misuse(cli,
		           "--heapshot takes major, exit, ondemand, or a period such as 3gc or "
		           "500ms, not '%s'",
		           when);
}

static void add_modes(struct out *args, struct cli *cli, const struct record_request *request)
{
	out_text(args, ALWAYS_RECORDED);
	add_sampler(args, cli, request);
	add_calls(args, &request->calls);
	if (request->alloc && *request->alloc)
		add_mean(args, cli, "alloc", request->alloc);
	else if (request->alloc)
		out_text(args, ",alloc,gchandle,finalization");
	if (request->native && *request->native)
		add_mean(args, cli, "native", request->native);
	else if (request->native)
		out_text(args, ",native");
	for (size_t i = 0; i < request->heapshots.count; i++)
		add_heapshot(args, cli, request->heapshots.items[i]);
	if (request->coverage)
		out_text(args, ",coverage");
	if (request->lines)
		out_text(args, ",lines");
	if (request->no_inline)
		out_text(args, ",noinline");
	/* `zip` is for the further Mono processes, which write their own files. */
	if (cli->gzip)
		out_text(args, ",zip");
	for (size_t i = 0; i < request->agent.count; i++) {
		if (strpbrk(request->agent.items[i], UNSAFE))
			cli_misuse(cli, "--agent cannot pass on spaces, quotes or backslashes");
		out_format(args, ",%s", request->agent.items[i]);
	}
}

static struct cli *parsing_cli; /* the callback has no context */

static void reject_option(const char *option, const char *why)
{
	cli_misuse(parsing_cli, "the option %s %s", option, why);
}

static void parse_agent_options(struct record_plan *plan, struct cli *cli)
{
	const struct settings *settings = &plan->settings;

	parsing_cli = cli;
	if (!settings_parse(&plan->settings, out_string(&plan->args), reject_option) ||
	    plan->args.errnum)
		cli_fail(cli, "out of memory");
	if (settings->output || settings->control || settings->paused || settings->shared >= 0)
		cli_misuse(cli, "--agent cannot set output, control, paused or shared: "
		                "use -o, --paused and signals");
}

static void choose_version(struct record_plan *plan, struct cli *cli, uint32_t version)
{
	const struct settings *settings = &plan->settings;
	bool coverage = settings->recorded & RECORD_COVERAGE;
	struct mlpd_header header;
	struct dialect dialect;

	mlpd_header_init(&header, version, NULL);
	dialect_init(&dialect, &header, NULL);
	if (coverage && !dialect_has(&dialect, HAS_COVERAGE))
		cli_misuse(cli, "--coverage needs a data version from 10 to 15");
	if (settings->alloc_mean && !dialect_header_has_strings(&header))
		cli_misuse(cli, "--alloc=MEAN needs data version 13 or later, "
		                "whose header can say that allocations are sampled");
	if (settings->recorded & RECORD_NATIVE && !dialect_has(&dialect, HAS_FINALIZERS))
		cli_misuse(cli,
		           "--native needs data version 13 or later, which has a place for frees");
	if (settings->sampler == SAMPLER_CPU && settings->wait_hz &&
	    !dialect_header_has_strings(&header))
		cli_misuse(cli, "--cpu with --wall needs data version 13 or later, "
		                "whose header can tell their rates");
	if (settings->lines && !dialect_has(&dialect, HAS_SAMPLES))
		cli_misuse(cli,
		           "--lines needs data version 4 or later, which has a place for lines");
	plan->lacks_samples = !dialect_has(&dialect, HAS_SAMPLES);
	if (settings->sampler && !dialect_has(&dialect, HAS_SAMPLE_FRAMES))
		cli_note(cli, "data version %u has no place for %s", version,
		         plan->lacks_samples ? "samples; they need 4, and their stacks 6"
		                             : "the stacks of samples; they need 6");
	if (settings->sampler && dialect_has(&dialect, HAS_FRAME_OFFSETS))
		out_text(&plan->args, ",offsets");
	if (version != (coverage ? SETTINGS_COVERAGE_VERSION : MLPD_MAX_DATA_VERSION))
		plan->convert_to = version;
}

static void parse_times(struct record_plan *plan, struct cli *cli,
                        const struct record_request *request)
{
	if (request->delay && plan->paused)
		cli_misuse(cli, "--paused waits for SIGUSR1 and --delay for a time: give one");
	if (request->delay && (plan->delay_ns = cli_duration(cli, "delay", request->delay)) < 0)
		cli_misuse(cli, "--delay cannot be negative");
	if (request->duration &&
	    (plan->duration_ns = cli_duration(cli, "duration", request->duration)) <= 0)
		cli_misuse(cli, "--duration must be more than 0");
	plan->paused |= plan->delay_ns > 0;
}

static void check_retention(const struct record_plan *plan, struct cli *cli)
{
	const char *option = retention_option(&plan->retention);

	if (option && plan->settings.recorded & RECORD_COVERAGE)
		cli_misuse(cli, "--coverage counts the whole run, so it cannot go with %s", option);
	if (option && plan->convert_to)
		cli_misuse(cli, "%s writes data version 17; convert its files with mlpd-cat",
		           option);
	if (plan->retention.last_ns && (plan->paused || plan->duration_ns))
		cli_misuse(
			cli,
			"--last always records, so it cannot go with --paused, --delay or --duration");
}

static void try_event(struct cli *cli, const char *name, uint32_t kind)
{
	struct perf_event_attr attributes = {.type = PERF_TYPE_HARDWARE,
	                                     .size = sizeof(attributes),
	                                     .config = settings_perf_config(kind),
	                                     .sample_period = 1000000,
	                                     .disabled = 1,
	                                     .exclude_kernel = 1,
	                                     .exclude_hv = 1};
	long fd = syscall(SYS_perf_event_open, &attributes, 0, -1, -1, 0);

	if (fd >= 0)
		close((int)fd);
	else if (errno == EACCES || errno == EPERM || errno == ENOSYS)
		cli_fail(cli,
		         "--event %s: perf events are not allowed here (%s); see the sysctl "
		         "kernel.perf_event_paranoid, or use --cpu, which can do without",
		         name, strerror(errno));
	else
		cli_fail(cli,
		         "--event %s: this machine has no such hardware counter, as is usual in a "
		         "virtual one; use --cpu",
		         name);
}

void record_plan_read(struct record_plan *plan, struct cli *cli, const struct tool *tool, int argc,
                      char **argv)
{
	static const char *const occasions[] = {"major", "exit", "ondemand", NULL};
	struct record_request request = {0};
	const struct option options[] = {
		{"cpu", .text = &request.cpu, .optional = is_number},
		{"wall", .text = &request.wall, .optional = is_number},
		{"event", .text = &request.event, .choices = choices_of_words(settings_events)},
		{"calls", .list = &request.calls, .optional = is_glob},
		{"alloc", .text = &request.alloc, .optional = is_size},
		{"native", .text = &request.native, .optional = is_size},
		{"heapshot", .list = &request.heapshots, .optional = is_when,
	         .choices = choices_of_words(occasions)},
		{"coverage", .flag = &request.coverage},
		{"lines", .flag = &request.lines},
		{"no-inline", .flag = &request.no_inline},
		{"agent", .list = &request.agent},
		{"data-version", .text = &request.data_version},
		{"paused", .flag = &plan->paused},
		{"delay", .text = &request.delay},
		{"duration", .text = &request.duration},
		{"rotate", .text = &request.retention.rotate},
		{"keep", .text = &request.retention.keep},
		{"last", .text = &request.retention.last},
		{"trigger", .list = &request.retention.triggers,
	         .choices = retention_trigger_names()},
		{"pid", 'p', .hidden = true, .text = &request.pid},
		{0},
	};

	*plan = (struct record_plan){0};
	cli_start_command(cli, tool, options, SETTINGS_USUAL_OUTPUT, argc, argv);
	if (request.pid)
		cli_misuse(cli,
		           "cannot attach to process %s: Mono loads a profiler only as it starts. "
		           "Start the program with 'mlpd-record --paused -- COMMAND', and send "
		           "SIGUSR1 to mlpd-record to start and stop recording",
		           request.pid);
	add_modes(&plan->args, cli, &request);
	parse_agent_options(plan, cli);
	parse_times(plan, cli, &request);
	if (request.data_version)
		choose_version(plan, cli, cli_data_version(cli, request.data_version));
	retention_read(&plan->retention, cli, &request.retention);
	check_retention(plan, cli);
	if (!cli->command)
		cli_show_usage(cli);
	if (request.event && plan->settings.sampler == SAMPLER_EVENT)
		try_event(cli, request.event, plan->settings.sample_kind);
	free(request.calls.items);
	free(request.heapshots.items);
	free(request.agent.items);
}

void record_plan_free(struct record_plan *plan)
{
	settings_free(&plan->settings);
	retention_free(&plan->retention);
	out_free(&plan->args);
}
