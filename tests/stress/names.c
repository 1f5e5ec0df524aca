/* Names are only ever text. Runs in an empty folder. */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/inotify.h>

#include "base/compiler.h"
#include "tests/rig/commands.h"
#include "tests/rig/generate.h"

/* Between them, they have every kind of name. */
static const uint32_t versions[] = {13, MLPD_MAX_DATA_VERSION};

static size_t count_of(struct bytes text, char c)
{
	size_t count = 0;

	for (size_t i = 0; i < text.size; i++)
		count += text.data[i] == c;
	return count;
}

/* The output is valid, and has no more lines or frames than with harmless names. */
static void check_suffix(uint32_t version, const char *suffix)
{
	char harmless[128] = "";

	/* With the same letters, a glob selects the same. */
	for (size_t i = 0; suffix[i]; i++)
		harmless[i] = (char)(islower((unsigned char)suffix[i]) ? suffix[i] : 'x');

	struct bytes tame = generate((struct recipe){version, 1, 40, .suffix = harmless});
	struct bytes wild = generate((struct recipe){version, 1, 40, .suffix = suffix});
	size_t done = 0;

	for (const struct command *command = commands; command < commands + command_count;
	     command++) {
		struct outcome usual = run((struct job){command->line, tame, .other = tame});
		struct outcome got = run((struct job){command->line, wild, .other = wild});
		const char *why = command_judge(command, &got);

		printf("version %u: %s\n", version, command->line);
		CHECK_TEXT(why ? why : "", "");
		CHECK_NUMBER(got.status, usual.status);
		CHECK_NUMBER(count_of(got.messages, '\n'), count_of(usual.messages, '\n'));
		if (command->valid != valid_mlpd && command->valid != valid_pprof)
			CHECK_NUMBER(count_of(got.output, '\n'), count_of(usual.output, '\n'));
		if (command->valid == valid_folded)
			CHECK_NUMBER(count_of(got.output, ';'), count_of(usual.output, ';'));
		done += got.status == 0;
		outcome_free(usual);
		outcome_free(got);
	}
	CHECK(done + 4 >= command_count);
	free(tame.data);
	free(wild.data);
}

/* A pattern that matches nothing has the nearest names listed. */
static void check_complaints(uint32_t version, const char *suffix)
{
	static const struct command lists[] = {{"mlpd-filter --thread Man", valid_mlpd},
	                                       {"mlpd-stack --stack Updte", valid_folded},
	                                       {"mlpd-heap --paths Nod", valid_text}};
	struct bytes wild = generate((struct recipe){version, 1, 16, .suffix = suffix});

	for (size_t i = 0; i < COUNT_OF(lists); i++)
		CHECK_NUMBER(command_check(&lists[i], wild, wild), 1);
	free(wild.data);
}

static void stay_text(void)
{
	static const char *const suffixes[] = {
		"</title></script><script>x(1)</script><!--]]>&lt;\"'\\%s%n@data",
		";,\t\n\r 1\x1b[2J\x1b]0;x\a\b\x7f\xc2\x9b\xc2\x85\xe2\x80\xa8",
		"\xff\xc0\xaf\xed\xa0\x80\xef\xbf\xbe\xf4\x90\x80\x80\xe2\x82",
	};

	for (size_t i = 0; i < COUNT_OF(versions) * COUNT_OF(suffixes); i++) {
		check_suffix(versions[i % COUNT_OF(versions)], suffixes[i / COUNT_OF(versions)]);
		check_complaints(versions[i % COUNT_OF(versions)],
		                 suffixes[i / COUNT_OF(versions)]);
	}
}

static void touch(const char *path)
{
	int fd = open(path, O_WRONLY | O_CREAT, 0700);

	CHECK(fd >= 0 && close(fd) == 0);
}

static void open_nothing(void)
{
	static const char *const paths[] = {"game", "game.exe", "game.cs", "libgame.so"};
	int watch = inotify_init1(IN_NONBLOCK);
	char events[4096];

	for (size_t i = 0; i < COUNT_OF(paths); i++)
		touch(paths[i]);
	CHECK(inotify_add_watch(watch, ".", IN_OPEN | IN_CREATE) >= 0);
	for (size_t i = 0; i < COUNT_OF(versions); i++) {
		check_suffix(versions[i], "");
		check_suffix(versions[i], "$(>ran)`>ran`|>ran");
	}
	CHECK(read(watch, events, sizeof(events)) < 0 && errno == EAGAIN);
	touch(paths[0]);
	CHECK(read(watch, events, sizeof(events)) > 0);
	close(watch);
}

int main(int argc, char **argv)
{
	static const struct test tests[] = {
		{"stay_text", stay_text}, {"open_nothing", open_nothing}, {0}};

	return check_run(tests, argc, argv);
}
