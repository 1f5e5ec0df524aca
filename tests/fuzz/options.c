/* A command line with a word on each line, run on a sound trace; or else the agent's options. */
#include <fcntl.h>

#include "runtime/settings.h"
#include "tests/rig/commands.h"
#include "tests/rig/generate.h"
#include "tests/rig/target.h"

#define MAX_WORDS 24

static bool is_tool(const char *word)
{
	size_t length = strlen(word);

	for (size_t i = 0; i < command_count; i++)
		if (strncmp(commands[i].line, word, length) == 0 &&
		    commands[i].line[length] == ' ' && !strchr(word, ' '))
			return true;
	return false;
}

/* A folder that has been removed, where no word without a slash can name a file. */
static int open_nowhere(void)
{
	char path[] = "/tmp/mlpd-fuzz-XXXXXX";

	CHECK(mkdtemp(path));

	int fd = open(path, O_RDONLY);
	CHECK(fd >= 0 && rmdir(path) == 0);
	return fd;
}

static void run_tool(char **words)
{
	static struct bytes sound;
	static int here, nowhere;

	if (!sound.size) {
		sound = generate((struct recipe){MLPD_MAX_DATA_VERSION, .steps = 16});
		here = open(".", O_RDONLY);
		nowhere = open_nowhere();
	}
	CHECK(fchdir(nowhere) == 0);

	struct outcome outcome = run_words((struct job){.input = sound, .other = sound}, words);
	CHECK(fchdir(here) == 0);
	if (outcome.status < 0 || outcome.status > 4 || valid_text(outcome.messages) ||
	    (outcome.status ? !outcome.messages.size : !outcome.output.size))
		CHECK_FAIL("status %d after:\n%s", outcome.status, outcome.messages.data);
	outcome_free(outcome);
}

static void check_complaint(const char *option, const char *why)
{
	CHECK(*option && *why);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size), *rest = text, *words[MAX_WORDS + 1] = {0};
	struct settings settings;

	CHECK(text);

	/* --follow never ends. */
	bool safe = !strchr(text, '/') && !strstr(text, "--follow");
	for (size_t i = 0; i < MAX_WORDS && rest; i++)
		words[i] = strsep(&rest, "\n");
	if (!is_tool(words[0])) {
		CHECK(settings_parse(&settings, words[0], check_complaint));
		CHECK(settings.hz && settings.hz <= SETTINGS_MAX_HZ);
		CHECK(settings.max_frames <= SETTINGS_MAX_FRAMES);
		settings_free(&settings);
	} else if (safe) {
		run_tool(words);
	}
	free(text);
	return 0;
}
