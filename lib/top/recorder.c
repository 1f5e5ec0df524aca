/* Starts the mlpd-record that is installed beside this program. */
#include "top/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/libc.h"

#define RECORDER "mlpd-record"
#define SIGNALED_STATUS 128

static const char *find_recorder(struct cli *cli, struct out *path)
{
	char self[PATH_MAX];

	if (!realpath("/proc/self/exe", self))
		cli_fail(cli, "cannot find " RECORDER ": %s", strerror(errno));
	out_format(path, "%.*s" RECORDER, (int)(basename(self) - self), self);
	return out_string(path);
}

void recorder_start(struct recorder *recorder, struct cli *cli, bool keeps_input)
{
	static const char *const first[] = {RECORDER, "--quiet", "--output=-", "--"};
	posix_spawn_file_actions_t actions;
	struct strvec words = {0};
	struct out path = {0};
	int ends[2];

	for (size_t i = 0; i < COUNT_OF(first); i++)
		cli_check_memory(cli, vec_push(&words, first[i]));
	for (char **word = cli->command; *word; word++)
		cli_check_memory(cli, vec_push(&words, *word));
	cli_check_memory(cli, vec_push(&words, NULL));
	if (pipe2(ends, O_CLOEXEC) < 0)
		cli_fail(cli, "cannot make a pipe: %s", strerror(errno));

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	if (keeps_input)
		posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);

	int errnum = posix_spawn(&recorder->pid, find_recorder(cli, &path), &actions, NULL,
	                         (char *const *)words.items, environ);
	if (errnum)
		cli_fail(cli, "%s: cannot run: %s", out_string(&path), strerror(errnum));
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	snprintf(recorder->path, sizeof(recorder->path), "/proc/self/fd/%d", ends[0]);
	free(words.items);
	out_free(&path);
}

int recorder_wait(const struct recorder *recorder)
{
	int status = 0;

	while (waitpid(recorder->pid, &status, 0) < 0 && errno == EINTR)
		continue;
	return WIFSIGNALED(status) ? SIGNALED_STATUS + WTERMSIG(status) : WEXITSTATUS(status);
}
