/*
 * usage: corrupt FIRST COUNT TRACE...
 * Damages a trace for each of COUNT seeds from FIRST, and gives it to one command of every tool.
 * The input of the latest seed is kept in ./corrupt.mlpd, for when something goes wrong.
 */
#include <fcntl.h>

#include "tests/rig/commands.h"
#include "tests/rig/dice.h"
#include "tests/rig/generate.h"

#define HANG_SECONDS 300
#define SECTOR 512

/* As it is stored, or else inflated as far as it goes. */
static struct bytes load(const char *path, bool packed)
{
	int fd = open(path, O_RDONLY);
	struct bytes trace = {0};
	char block[1 << 16];

	CHECK(fd >= 0);
	if (packed) {
		trace = contents(fd);
		close(fd);
		return trace;
	}

	gzFile file = gzdopen(fd, "r");
	for (int length; (length = gzread(file, block, sizeof(block))) > 0;)
		append(&trace, block, (size_t)length);
	gzclose(file);
	return trace;
}

/* What disks, crashes and careless copies do. At least a byte is left. */
static void harm(struct dice *dice, struct bytes *trace)
{
	size_t at = roll(dice, roll(dice, 8) || trace->size < 200 ? trace->size : 200);
	size_t rest = trace->size - at, length = 1 + roll(dice, rest < SECTOR ? rest : SECTOR);
	char *bytes = trace->data + at;

	switch (roll(dice, 8)) {
	case 0:
		trace->size = at + 1;
		break;
	case 1:
		memset(bytes, roll(dice, 2) ? 0 : 0xff, length);
		break;
	case 2:
		memmove(bytes + 1, bytes + length, rest - length);
		trace->size -= length - 1;
		break;
	case 3:
		memmove(bytes, trace->data + roll(dice, trace->size - length + 1), length);
		break;
	case 4:
		*bytes = (char)(*bytes ^ 1 << roll(dice, 8));
		break;
	default:
		*bytes = (char)(*bytes + 1 + (int)roll(dice, UINT8_MAX));
	}
}

static void keep(struct bytes trace)
{
	FILE *file = fopen("corrupt.mlpd", "w");

	CHECK(file && fwrite(trace.data, 1, trace.size, file) == trace.size && fclose(file) == 0);
}

/* The end of the commands that have the same tool as that one. */
static size_t end_of_tool(size_t first)
{
	size_t length = strcspn(commands[first].line, " "), end = first;

	while (end < command_count &&
	       strncmp(commands[end].line, commands[first].line, length) == 0)
		end++;
	return end;
}

int main(int argc, char **argv)
{
	CHECK(argc > 3);

	uint64_t first = strtoull(argv[1], NULL, 10), count = strtoull(argv[2], NULL, 10);
	struct bytes sound = generate((struct recipe){MLPD_MAX_DATA_VERSION, .steps = 16});
	uint64_t statuses[5] = {0};

	for (uint64_t seed = first; seed < first + count; seed++) {
		struct dice dice = {.seed = seed};
		const char *path = argv[3 + roll(&dice, (uint64_t)argc - 3)];
		struct bytes trace = load(path, roll(&dice, 10) == 0);
		CHECK(trace.data);

		for (uint64_t harms = 1ULL << roll(&dice, 4); harms; harms--)
			harm(&dice, &trace);
		keep(trace);
		alarm(HANG_SECONDS);
		for (size_t i = 0; i < command_count; i = end_of_tool(i))
			statuses[command_check(&commands[i + roll(&dice, end_of_tool(i) - i)],
			                       trace, sound)]++;
		free(trace.data);
	}
	printf("%" PRIu64 " corruptions; runs that ended with 0: %" PRIu64 ", 1: %" PRIu64
	       ", 3: %" PRIu64 ", 4: %" PRIu64 "\n",
	       count, statuses[0], statuses[1], statuses[3], statuses[4]);
	free(sound.data);
	return 0;
}
