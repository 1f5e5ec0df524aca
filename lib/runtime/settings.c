/* The names, values and defaults of the agent's options. */
#include "runtime/settings.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"
#include "mlpd.h"

#define DEFAULT_HZ 100
#define DEFAULT_FRAMES 1024

#define ALLOC (RECORD_PHASES | RECORD_ALLOCS | RECORD_MOVES)
#define EXCEPTION (RECORD_EXCEPTIONS | RECORD_ALL_CLAUSES)
#define LEGACY \
	(EXCEPTION | RECORD_MONITORS | RECORD_PHASES | RECORD_MOVES | RECORD_ROOTS | \
	 RECORD_HANDLES | RECORD_FINALIZERS | RECORD_COUNTERS)

_Static_assert(SETTINGS_MAX_HZ == 20000 && SETTINGS_MAX_FRAMES == 8192,
               "messages quote these limits");
_Static_assert(SETTINGS_MAX_FRAMES + 3 <= MLPD_MAX_FRAMES, "readers must accept a truncated stack");

struct settings_parser {
	struct settings *settings;
	uint32_t off; /* a "no" form wins wherever it stands, as in Mono's profiler */
	bool defaults;
	bool failed;
};

char *settings_next_option(char **rest)
{
	char *option = *rest, *from = option, *to = option, quote = 0;

	if (!*option)
		return NULL;
	for (; *from && (quote || *from != ','); from++) {
		if (*from == quote) {
			quote = 0;
		} else if (!quote && (*from == '"' || *from == '\'')) {
			quote = *from;
		} else {
			if (*from == '\\' && from[1])
				from++;
			*to++ = *from;
		}
	}
	*rest = *from ? from + 1 : from;
	*to = '\0';
	return option;
}

/* Returns what follows the digits, or NULL if there are none or too many. */
static const char *read_digits(const char *text, uint64_t *number)
{
	char *end;

	if (!text || *text < '0' || *text > '9')
		return NULL;
	errno = 0;
	*number = strtoull(text, &end, 10);
	return errno ? NULL : end;
}

static bool read_number(const char *text, uint64_t least, uint64_t most, uint64_t *number)
{
	uint64_t read;
	const char *end = read_digits(text, &read);

	if (!end || *end || read < least || read > most)
		return false;
	*number = read;
	return true;
}

bool settings_read_size(const char *text, uint64_t *bytes)
{
	static const char *const units[][3] = {
		{"", "b", "b"}, {"k", "kb", "kib"}, {"m", "mb", "mib"}, {"g", "gb", "gib"}};
	uint64_t number;
	const char *unit = read_digits(text, &number);

	for (size_t i = 0; unit && i < COUNT_OF(units); i++)
		for (size_t j = 0; j < COUNT_OF(units[0]); j++)
			if (strcasecmp(unit, units[i][j]) == 0)
				return !__builtin_mul_overflow(number, (uint64_t)1 << 10 * i,
				                               bytes);
	return false;
}

/* In the order of enum mlpd_sample_kind. */
const char *const settings_events[] = {
	"cycles", "instructions", "cache-misses", "cache-references", "branches", "branch-misses",
	NULL};

_Static_assert(COUNT_OF(settings_events) - 1 == MLPD_SAMPLE_BRANCH_MISSES - MLPD_SAMPLE_CYCLES + 1,
               "every sample kind has a name");

uint32_t settings_find_event(const char *name)
{
	static const char *const in_old_monos[] = {"cycles",    "instr",    "cachemiss",
	                                           "cacherefs", "branches", "branchmiss"};

	for (uint32_t i = 0; i < COUNT_OF(in_old_monos); i++)
		if (strcasecmp(name, settings_events[i]) == 0 ||
		    strcasecmp(name, in_old_monos[i]) == 0)
			return MLPD_SAMPLE_CYCLES + i;
	return 0;
}

uint64_t settings_perf_config(uint32_t sample_kind)
{
	static const uint64_t configs[] = {
		[MLPD_SAMPLE_CYCLES] = PERF_COUNT_HW_CPU_CYCLES,
		[MLPD_SAMPLE_INSTRUCTIONS] = PERF_COUNT_HW_INSTRUCTIONS,
		[MLPD_SAMPLE_CACHE_MISSES] = PERF_COUNT_HW_CACHE_MISSES,
		[MLPD_SAMPLE_CACHE_REFERENCES] = PERF_COUNT_HW_CACHE_REFERENCES,
		[MLPD_SAMPLE_BRANCHES] = PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
		[MLPD_SAMPLE_BRANCH_MISSES] = PERF_COUNT_HW_BRANCH_MISSES,
	};

	return configs[sample_kind];
}

/* The functions from here on return why an option is wrong, or NULL. */

/* The value is HZ, EVENT or EVENT/HZ. */
static const char *parse_sample(struct settings *s, enum sampler sampler, char *value)
{
	uint32_t kind = 0;

	if (value && sampler == SAMPLER_CPU && (*value < '0' || *value > '9')) {
		kind = settings_find_event(strsep(&value, "/"));
		if (!kind)
			return "takes a rate, or cycles, instructions, cache-misses, cache-references, "
			       "branches or branch-misses";
	}
	if (value && !read_number(value, 1, SETTINGS_MAX_HZ, &s->hz))
		return "takes a rate from 1 to 20000";
	s->sampler = kind ? SAMPLER_EVENT : sampler;
	s->sample_kind = kind;
	return NULL;
}

static const char *parse_waits(struct settings *s, const char *value)
{
	uint64_t hz = DEFAULT_HZ;

	if (value && !read_number(value, 1, SETTINGS_MAX_HZ, &hz))
		return "takes a rate from 1 to 20000";
	s->wait_hz = hz;
	s->sampler = s->sampler ? s->sampler : SAMPLER_CPU;
	return NULL;
}

static const char *parse_heapshot(struct settings *s, const char *value)
{
	uint64_t every = 1;
	const char *unit = value && strcmp(value, "major") != 0 ? read_digits(value, &every) : "gc";

	if (value && strcmp(value, "ondemand") == 0)
		s->snapshots = SNAPSHOTS_ON_DEMAND;
	else if (unit && every && strcmp(unit, "gc") == 0)
		s->snapshots = SNAPSHOTS_BY_COUNT;
	else if (unit && every && every <= INT32_MAX && strcmp(unit, "ms") == 0)
		s->snapshots = SNAPSHOTS_BY_TIME;
	else
		return "takes ondemand, or a period such as 3gc or 500ms";
	s->snapshot_every = every;
	return NULL;
}

static uint32_t find_recorded(const char *name)
{
	static const struct {
		const char *name;
		uint32_t recorded;
	} groups[] = {
		{"throw", RECORD_EXCEPTIONS},
		{"exception", EXCEPTION},
		{"monitor", RECORD_MONITORS},
		{"gc", RECORD_PHASES},
		{"gcalloc", RECORD_ALLOCS},
		{"gcmove", RECORD_MOVES},
		{"gcroot", RECORD_ROOTS},
		{"gchandle", RECORD_HANDLES},
		{"finalization", RECORD_FINALIZERS},
		{"counter", RECORD_COUNTERS},
		{"counters", RECORD_COUNTERS},
		{"jit", RECORD_HELPERS},
		{"calls", RECORD_CALLS},
		{"coverage", RECORD_COVERAGE},
		{"native", RECORD_NATIVE},
		{"alloc", ALLOC},
		{"legacy", LEGACY},
	};

	for (size_t i = 0; i < COUNT_OF(groups); i++)
		if (strcmp(groups[i].name, name) == 0)
			return groups[i].recorded;
	return 0;
}

static bool *find_flag(struct settings *s, const char *name)
{
	const struct {
		const char *name;
		bool *flag;
	} flags[] = {
		{"zip", &s->zip},
		{"paused", &s->paused},
		{"timers", &s->timers},
		{"offsets", &s->offsets},
		{"lines", &s->lines},
		{"noinline", &s->no_inline},
		{"check", &s->check},
		{"help", &s->help},
		{"heapshot-on-shutdown", &s->snapshot_at_exit},
	};

	for (size_t i = 0; i < COUNT_OF(flags); i++)
		if (strcmp(flags[i].name, name) == 0)
			return flags[i].flag;
	return NULL;
}

static const char *refusal(const char *name)
{
	if (strcmp(name, "port") == 0)
		return "is not supported: the agent opens no socket; use control=FIFO";
	if (strcmp(name, "report") == 0)
		return "is not supported: read the trace with mlpd-stack";
	if (strcmp(name, "maxsamples") == 0 || strcmp(name, "debug") == 0 ||
	    strncmp(name, "covfilter", strlen("covfilter")) == 0)
		return "is not supported";
	return "is unknown; mlpd-agent(7) lists the options";
}

static const char *parse_word(struct settings_parser *parser, const char *name)
{
	struct settings *s = parser->settings;
	const char *negated = strncmp(name, "no", 2) == 0 ? name + 2 : "";

	if (find_flag(s, name))
		*find_flag(s, name) = true;
	else if (find_recorded(name))
		s->recorded |= find_recorded(name);
	else if (find_recorded(negated))
		parser->off |= find_recorded(negated);
	else if (strcmp(negated, "defaults") == 0)
		parser->defaults = false;
	else if (strcmp(negated, "sample") == 0)
		s->sampler = SAMPLER_NONE;
	else
		return refusal(name);
	return NULL;
}

static const char *parse_text(const char **text, const char *value)
{
	if (!value || !*value)
		return "needs a value";
	*text = value;
	return NULL;
}

static const char *parse_option(struct settings_parser *parser, const char *name, char *value)
{
	struct settings *s = parser->settings;
	uint64_t *mean = strcmp(name, "alloc") == 0    ? &s->alloc_mean
	                 : strcmp(name, "native") == 0 ? &s->native_mean
	                                               : NULL;

	if (strcmp(name, "sample") == 0 || strcmp(name, "sample-real") == 0)
		return parse_sample(s, strchr(name, '-') ? SAMPLER_WALL : SAMPLER_CPU, value);
	if (strcmp(name, "sample-wait") == 0)
		return parse_waits(s, value);
	if (strcmp(name, "heapshot") == 0)
		return parse_heapshot(s, value);
	if (strcmp(name, "output") == 0)
		return parse_text(&s->output, value);
	if (strcmp(name, "control") == 0)
		return parse_text(&s->control, value);
	if (strcmp(name, "callspec") == 0)
		return parse_text(&s->callspec, value);
	if (strcmp(name, "maxframes") == 0)
		return read_number(value, 0, SETTINGS_MAX_FRAMES, &s->max_frames)
		               ? NULL
		               : "takes a number up to 8192";
	if (strcmp(name, "calldepth") == 0)
		return read_number(value, 0, UINT32_MAX, &s->call_depth) ? NULL : "takes a number";
	if (strcmp(name, "shared") == 0)
		return read_number(value, 0, INT32_MAX, (uint64_t *)&s->shared)
		               ? NULL
		               : "is mlpd-record's";
	if (value && strcmp(name, "calls") == 0)
		parser->failed |= !vec_push(&s->call_globs, value);
	else if (value && mean && !settings_read_size(value, mean))
		return "takes a size such as 4096 or 512k";
	else if (value && !mean)
		return find_flag(s, name) || find_recorded(name) ? "takes no value" : refusal(name);
	return parse_word(parser, name);
}

bool settings_parse(struct settings *s, const char *args, settings_complaint *warn)
{
	struct settings_parser parser = {.settings = s, .defaults = true};

	*s = (struct settings){.hz = DEFAULT_HZ,
	                       .max_frames = DEFAULT_FRAMES,
	                       .call_depth = UINT32_MAX,
	                       .shared = -1,
	                       .text = strdup(args)};
	for (char *rest = s->text, *value; rest && (value = settings_next_option(&rest));) {
		const char *name = strsep(&value, "=");
		const char *why = *name ? parse_option(&parser, name, value) : NULL;

		if (why && warn)
			warn(name, why);
	}
	if (parser.defaults)
		s->recorded |= RECORD_EXCEPTIONS | RECORD_COUNTERS;
	if (s->snapshots || s->snapshot_at_exit)
		s->recorded |= RECORD_PHASES;
	s->recorded &= ~parser.off;
	if (s->sampler != SAMPLER_CPU)
		s->wait_hz = s->sampler == SAMPLER_WALL ? s->hz : 0;
	return s->text && !parser.failed;
}

void settings_free(struct settings *settings)
{
	free(settings->call_globs.items);
	free(settings->text);
}
