/* Follows a file or a pipe into the recent events, and finds out when a file is finished. */
#include "top/feed.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/pool.h"

#define FOLLOW_PAUSE_US 100000
#define LONGEST_SILENCE_S 60

static bool is_locked(const char *path)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	bool locked = fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) < 0 && errno == EWOULDBLOCK;

	if (fd >= 0)
		close(fd);
	return locked;
}

/* Our recorders lock their files. For Mono's own, a live process and a recent write must do. */
static bool is_being_written(const struct feed *feed)
{
	const struct process *process = feed->recent.process;
	struct stat status;

	if (is_locked(feed->path))
		return true;
	if (!process || process->sampling.by_agent || (pid_t)process->header.pid <= 0)
		return false;
	return (kill((pid_t)process->header.pid, 0) == 0 || errno == EPERM) &&
	       stat(feed->path, &status) == 0 && time(NULL) - status.st_mtime < LONGEST_SILENCE_S;
}

/* One more read follows the writer's end, for what it wrote last. */
static int wait_for_more(void *context)
{
	struct feed *feed = context;

	if (feed->is_finishing)
		return 0;
	feed->is_finishing = !is_being_written(feed);
	if (!feed->is_finishing) {
		feed->is_live = true;
		usleep(FOLLOW_PAUSE_US);
	}
	return 1;
}

static void *run(void *context)
{
	struct feed *feed = context;
	struct event_source *source = feed->input.source;
	struct mlpd_error error;
	const struct mlpd_event *events;
	size_t count;
	int result;

	while ((result = source->next(source, &events, &count, &error)) > 0) {
		pthread_mutex_lock(&feed->lock);
		result = recent_add(&feed->recent, events, count, &error);
		pthread_mutex_unlock(&feed->lock);
		if (result < 0)
			break;
	}
	if (result < 0)
		feed->failure = error;
	feed->has_ended = true;
	return NULL;
}

void feed_start(struct feed *feed, struct cli *cli, const char *path, uint64_t window_ns)
{
	struct stat status;

	*feed = (struct feed){.path = strcmp(path, "-") == 0 ? "/dev/stdin" : path,
	                      .lock = PTHREAD_MUTEX_INITIALIZER,
	                      .recent.window_ns = window_ns};
	feed->is_live = stat(feed->path, &status) == 0 && !S_ISREG(status.st_mode);
	cli->accepts_steps = cli->no_progress = true;
	input_open_waiting(&feed->input, cli, path, wait_for_more, feed);

	if (!pool_start_thread(&feed->thread, run, feed))
		cli_fail(cli, "cannot start a thread");
}

void feed_fill(struct feed *feed, struct top_tables *tables, const struct top_choice *choice)
{
	struct mlpd_error error;

	pthread_mutex_lock(&feed->lock);

	int result = top_tables_fill(tables, &feed->recent, choice, &error);
	pthread_mutex_unlock(&feed->lock);
	input_check(&feed->input, result, &error);
}

void feed_hold(struct feed *feed, bool holds)
{
	pthread_mutex_lock(&feed->lock);
	recent_hold(&feed->recent, holds);
	pthread_mutex_unlock(&feed->lock);
}

void feed_finish(struct feed *feed)
{
	pthread_join(feed->thread, NULL);
	input_close(&feed->input);
	recent_free(&feed->recent);
}
