/*
 * What must hold for any sound trace, tried on SEEDS (by default 3) made-up ones of each version.
 */
#include <stdarg.h>

#include "base/compiler.h"
#include "tests/rig/commands.h"
#include "tests/rig/dice.h"
#include "tests/rig/generate.h"

#define STEPS 60

static const char *const weights[] = {"call-time", "alloc-bytes",  "throws",
                                      "lock-wait", "native-bytes", "samples"};

/* A filter and its complement. Samples before version 11 have no thread, and go with the second. */
static const char *const splits[][2] = {
	{"--to 20500us", "--from 20500us"},
	{"--to 31004us", "--from 31004us"}, /* inside a step */
	{"--thread Worker", "--not-thread Worker"},
	{"--stack Update", "--not-stack Update"},
	{"--type call,monitor,sample", "--not-type call,monitor,sample"},
	/* These come last and do not commute, since other filters cut the calls that are spans. */
	{"--span *:*e*", "--not-span *:*e*"},
	{"--span * --slower-than 2ms", "--not-span * --slower-than 2ms"},
};

static size_t compared; /* outputs that were not empty */

/* The output, which is empty where the tool finds nothing to show. */
static PRINTF_LIKE(2, 3) struct bytes through(struct bytes input, const char *format, ...)
{
	char line[256];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(line, sizeof(line), format, arguments);
	va_end(arguments);

	struct outcome outcome = run((struct job){line, .input = input});
	if (outcome.status > 1)
		CHECK_FAIL("%s: status %d after:\n%s", line, outcome.status, outcome.messages.data);
	if (outcome.status)
		outcome.output.data[outcome.output.size = 0] = '\0';
	free(outcome.messages.data);
	return outcome.output;
}

static void check_alike(struct bytes got, struct bytes wanted)
{
	CHECK_TEXT(got.data, wanted.data);
	CHECK(got.size == wanted.size && memcmp(got.data, wanted.data, got.size) == 0);
	compared += got.size > 0;
	free(got.data);
	free(wanted.data);
}

static void check_stacks(struct bytes got, struct bytes wanted, const char *weight)
{
	printf("  %s\n", weight);
	check_alike(through(got, "mlpd-stack --wrappers --idle --of %s", weight),
	            through(wanted, "mlpd-stack --wrappers --idle --of %s", weight));
}

static void for_all(void check(struct recipe recipe, struct bytes trace))
{
	const char *text = getenv("SEEDS");
	uint64_t seeds = text ? strtoull(text, NULL, 10) : 3, traces = 0;

	for (uint32_t version = MLPD_MIN_DATA_VERSION; version <= MLPD_MAX_DATA_VERSION;
	     version++) {
		for (uint64_t i = 0; i < seeds; i++, traces++) {
			struct recipe recipe = {version, i * 100 + version + i, .steps = STEPS};
			struct bytes trace = generate(recipe);

			printf("version %u, seed %" PRIu64 "\n", version, recipe.seed);
			check(recipe, trace);
			free(trace.data);
		}
	}
	CHECK(traces && compared >= traces);
}

static struct bytes bare_lines(struct bytes trace)
{
	return without_buffers(mlpd_reader_open_memory(trace.data, trace.size, NULL, NULL),
	                       MLPD_WRITE_JSONL);
}

static void check_round_trip(struct recipe recipe, struct bytes trace)
{
	recipe.flags = MLPD_WRITE_JSONL;

	struct bytes lines = generate(recipe);
	check_alike(through(lines, "mlpd-cat -f mlpd"), through(trace, "mlpd-cat -f mlpd"));
	check_alike(bare_lines(trace), lines);
}

static void check_conversion(struct recipe recipe, struct bytes trace)
{
	for (struct dice dice = {.seed = recipe.seed}; dice.throws < 3;) {
		uint32_t version =
			MLPD_MIN_DATA_VERSION +
			(uint32_t)roll(&dice, MLPD_MAX_DATA_VERSION - MLPD_MIN_DATA_VERSION + 1);
		uint32_t least = version < recipe.version ? version : recipe.version;
		struct bytes converted = through(trace, "mlpd-cat --data-version %u", version);

		printf(" to version %u\n", version);
		/* Samples have frames from version 6, and trampolines have names from 8. */
		for (size_t i = 0; i < COUNT_OF(weights); i++)
			if (least >= 8 || strcmp(weights[i], "samples") != 0)
				check_stacks(converted, trace, weights[i]);
		check_stacks(converted, trace, "live-bytes");
		if (least >= 13)
			check_stacks(converted, trace, "native-leaked");
		check_alike(through(converted, "mlpd-stack --of calls --by-thread"),
		            through(trace, "mlpd-stack --of calls --by-thread"));
		free(converted.data);
	}
}

/* Joined traces are added up by name. */
#define COMMUTING (COUNT_OF(splits) - 2)

static void check_complements(struct recipe recipe, struct bytes trace)
{
	(void)recipe;
	for (size_t i = 0; i < COUNT_OF(splits); i++) {
		struct bytes both = through(trace, "mlpd-filter %s", splits[i][0]);
		struct bytes second = through(trace, "mlpd-filter %s", splits[i][1]);

		printf(" %s\n", splits[i][0]);
		append(&both, second.data, second.size);
		for (size_t j = 0; j < COUNT_OF(weights); j++)
			check_stacks(both, trace, weights[j]);
		free(both.data);
		free(second.data);
	}
}

static struct bytes filter_twice(struct bytes trace, const char *first, const char *second)
{
	struct bytes half = through(trace, "mlpd-filter %s", first);
	struct bytes rest = through(half, "mlpd-filter %s", second);

	free(half.data);
	return rest;
}

static void check_commuting(struct recipe recipe, struct bytes trace)
{
	struct dice dice = {.seed = recipe.seed};

	for (size_t i = 0; i < COMMUTING; i++) {
		size_t j = (i + 1 + roll(&dice, COMMUTING - 1)) % COMMUTING;
		const char *a = splits[i][roll(&dice, 2)], *b = splits[j][roll(&dice, 2)];
		struct bytes one = filter_twice(trace, a, b), other = filter_twice(trace, b, a);

		printf(" %s, %s\n", a, b);
		for (size_t k = 0; k < COUNT_OF(weights); k++)
			check_stacks(one, other, weights[k]);
		free(one.data);
		free(other.data);
	}
}

static void check_pipes(struct recipe recipe, struct bytes trace)
{
	struct bytes packed = {0};

	append_gzip(&packed, trace.data, trace.size);
	for (size_t i = recipe.seed % 3; i < command_count; i += 3) {
		struct outcome file = run((struct job){commands[i].line, trace, .other = trace});
		struct outcome pipe = run((struct job){commands[i].line, i % 2 ? trace : packed,
		                                       trace, .piped = true});

		printf(" %s\n", commands[i].line);
		CHECK(!command_judge(&commands[i], &file));
		CHECK_NUMBER(pipe.status, file.status);
		check_alike(pipe.output, file.output);
		free(pipe.messages.data);
		free(file.messages.data);
	}
	free(packed.data);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*check)(struct recipe recipe, struct bytes trace);
	} properties[] = {{"round_trip", check_round_trip},
	                  {"conversion", check_conversion},
	                  {"complements", check_complements},
	                  {"commuting", check_commuting},
	                  {"pipes", check_pipes}};

	for (size_t i = 0; argc == 2 && i < COUNT_OF(properties); i++) {
		if (strcmp(properties[i].name, argv[1]) == 0) {
			for_all(properties[i].check);
			return 0;
		}
	}
	CHECK_FAIL("usage: %s PROPERTY, as in tests/robustness/stress.bats", argv[0]);
}
