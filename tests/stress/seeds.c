/*
 * usage: seeds TRACE... Writes first inputs for the fuzzers, into a folder named for each.
 */
#include "base/compiler.h"
#include "tests/rig/commands.h"
#include "tests/rig/generate.h"
#include "tests/rig/target.h"

#define MAX_OF_A_KIND 4

static void save(const char *target, struct bytes input)
{
	static unsigned count;
	char path[64];

	snprintf(path, sizeof(path), "%s/seed-%u", target, count++);

	FILE *file = fopen(path, "w");
	CHECK(file && fwrite(input.data, 1, input.size, file) == input.size && fclose(file) == 0);
}

static void save_and_free(const char *target, struct bytes input)
{
	save(target, input);
	free(input.data);
}

/* A few short events of each kind. */
static struct bytes excerpt(const char *path, uint64_t flags, size_t most)
{
	struct mlpd_reader *reader = mlpd_reader_open(path, NULL, NULL);
	struct draft draft = draft_open(flags);
	size_t seen[MLPD_AOT_ID + 1] = {0};
	const struct mlpd_event *e;

	CHECK(reader);
	while (mlpd_reader_next(reader, &e, NULL) > 0) {
		struct mlpd_event event = *e;

		if (e->kind == MLPD_COUNTER_INFO && e->counter_info.count > most)
			event.counter_info.count = most;
		if (e->kind == MLPD_COUNTER_VALUES && e->counter_values.count > most)
			event.counter_values.count = most;
		if (e->kind == MLPD_ROOTS && e->roots.count > most)
			event.roots.count = most;
		if (e->kind == MLPD_GC_MOVES && e->moves.count > most)
			event.moves.count = most;
		if (e->kind != MLPD_BUFFER && seen[e->kind]++ < most)
			draft_add(draft, &event);
	}
	mlpd_reader_close(reader);
	return draft_close(draft);
}

/* The threads' names and some runs of calls and allocations, in short buffers. */
static struct bytes busiest_part(const char *path)
{
	struct mlpd_reader *reader = mlpd_reader_open(path, NULL, NULL);
	struct draft draft = draft_open(0);
	const struct mlpd_event *e;
	size_t seen = 0;

	CHECK(reader);
	while (mlpd_reader_next(reader, &e, NULL) > 0) {
		bool is_busy =
			e->kind == MLPD_ALLOC || e->kind == MLPD_ENTER || e->kind == MLPD_LEAVE;

		seen += is_busy;
		if (is_busy && seen % 40 == 0)
			draft_flush(draft);
		if (is_busy ? seen > 1000 && seen <= 1240
		            : e->kind == MLPD_HEADER || e->kind == MLPD_THREAD_NAME)
			draft_add(draft, e);
	}
	mlpd_reader_close(reader);
	return draft_close(draft);
}

/* With every `stride`th command. */
static void save_for_tools(struct bytes trace, size_t first, size_t stride)
{
	for (size_t i = first % stride; i < command_count; i += stride) {
		trace.data[COMMAND_AT] = (char)i;
		save("tools", trace);
	}
	free(trace.data);
}

static void save_words(const char *line)
{
	struct bytes words = {0};

	for (; *line; line++)
		append(&words, *line == ' ' ? "\n" : line, 1);
	save_and_free("options", words);
}

int main(int argc, char **argv)
{
	static const char *const lines[] = {
		"sample=cycles/100,alloc=512k,native,calls=Game:*,heapshot=500ms,output=a,nodefaults",
		"sample-real=10,maxframes=8,calldepth=3,callspec=\"M:A:B,N:C\",heapshot=3gc,zip",
		"mlpd-filter --time 1.5ms-2m --thread 0x7000 --stack Game:Update --class Node",
		"mlpd-stack --title <a> -f svg --snapshot last -q",
		"mlpd-report --maxframes=2 --method-sort=self --alloc-sort=count --find=T:Node",
		"mlpd-heap --fail-above live-bytes=1.5MiB --list-metrics",
	};
	struct bytes latest = generate((struct recipe){MLPD_MAX_DATA_VERSION, 1, .steps = 16});
	struct outcome saved = run((struct job){"mlpd-report -f json -n 2", .input = latest});

	save("tools", saved.output);
	outcome_free(saved);
	save_for_tools(latest, 0, 1);
	for (uint32_t version = MLPD_MIN_DATA_VERSION; version <= MLPD_MAX_DATA_VERSION;
	     version++) {
		save_for_tools(generate((struct recipe){version, version, .steps = 24}), version,
		               3);
		save_and_free("reader", generate((struct recipe){version, version, .steps = 16}));
		save_and_free("filter", generate((struct recipe){version, version, .steps = 40}));
	}
	save_and_free("reader", generate((struct recipe){12, 0, 16, .flags = MLPD_WRITE_JSONL}));
	save_and_free("reader", generate((struct recipe){17, 0, 16, MLPD_WRITE_JSONL, "\xff\""}));
	save_and_free("reader", generate((struct recipe){17, 0, 1, .flags = MLPD_WRITE_GZIP}));
	for (int i = 1; i < argc; i++) {
		save_and_free("reader", excerpt(argv[i], 0, 1));
		save_and_free("reader", excerpt(argv[i], MLPD_WRITE_JSONL, 1));
		save_and_free("reader", busiest_part(argv[i]));
		save_and_free("filter", busiest_part(argv[i]));
		save_for_tools(excerpt(argv[i], 0, MAX_OF_A_KIND), (size_t)i, 7);
	}
	for (size_t i = 0; i < command_count; i++)
		save_words(commands[i].line);
	for (size_t i = 0; i < COUNT_OF(lines); i++)
		save_words(lines[i]);
	return 0;
}
