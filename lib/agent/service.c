/* The agent's own threads: one follows commands and keeps time, another reads the control FIFO. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/coverage.h"
#include "agent/thread.h"
#include "base/units.h"

#define READING_PERIOD_NS NS_PER_SECOND

static pthread_t server;
static bool serving;
static _Atomic bool stopping;
static int control = -1;

static void follow_switch(void)
{
	uint32_t epoch = agent.epoch;
	bool wanted = !agent.ring->paused && !agent.ring->ended;

	if (wanted == (epoch & 1))
		return;
	readings_take();
	agent.switched_ns[(epoch + 1) % AGENT_SWITCHES] = clock_ns();
	agent.epoch = epoch + 1;
	readings_take();
	if (!wanted)
		coverage_follow(true);
}

/* Whether a period has passed; if so, the next one begins. */
static bool is_due(uint64_t *due_ns, uint64_t period_ns)
{
	if (monotonic_ns() < *due_ns)
		return false;
	*due_ns = monotonic_ns() + period_ns;
	return true;
}

static void *serve(void *unused)
{
	uint64_t snapshot_ns = agent.settings.snapshot_every * NS_PER_MS, reading_due_ns = 0;
	uint64_t snapshot_due_ns = agent.settings.snapshots == SNAPSHOTS_BY_TIME
	                                   ? monotonic_ns() + snapshot_ns
	                                   : UINT64_MAX;

	while (!stopping) {
		follow_switch();
		outlet_name_functions();
		if (is_due(&reading_due_ns, READING_PERIOD_NS)) {
			readings_take();
			coverage_follow(false);
		}

		bool timed = is_due(&snapshot_due_ns, snapshot_ns) && agent.epoch & 1;
		if ((atomic_exchange(&agent.ring->snapshots_asked, 0) || timed) &&
		    !agent.ring->ended)
			heap_ask_snapshot();

		struct timespec due = monotonic_timespec(
			snapshot_due_ns < reading_due_ns ? snapshot_due_ns : reading_due_ns);
		sem_clockwait(&agent.ring->wake_agent, CLOCK_MONOTONIC, &due);
	}
	readings_take();
	outlet_name_functions();
	return unused;
}

static void obey(const char *word)
{
	if (strcmp(word, "start") == 0)
		ring_ask(agent.ring, RING_START);
	else if (strcmp(word, "stop") == 0)
		ring_ask(agent.ring, RING_STOP);
	else if (strcmp(word, "heapshot") == 0)
		ring_ask(agent.ring, RING_SNAPSHOT);
	else
		agent_say("unknown command '%s'; there are start, stop and heapshot", word);
}

/*
 * Not through stdio: the program's fflush(NULL) would wait for the stream. A write arrives whole.
 */
static void *read_commands(void *unused)
{
	char text[PIPE_BUF + 1];

	for (ssize_t length; (length = read(control, text, PIPE_BUF)) > 0;) {
		char *rest = text;

		text[length] = '\0';
		for (const char *word; (word = strtok_r(rest, " \t\r\n", &rest));)
			obey(word);
	}
	return unused;
}

/* It is open for writing too, so that it does not end when a writer leaves. */
static void open_control(const char *path)
{
	struct stat status;
	pthread_t reader;

	if (mkfifo(path, 0600) == 0 || errno == EEXIST)
		control = open(path, O_RDWR | O_CLOEXEC);
	if (control < 0)
		agent_say("%s: cannot open the control FIFO: %s", path, strerror(errno));
	else if (fstat(control, &status) < 0 || !S_ISFIFO(status.st_mode))
		agent_say("%s: is not a FIFO; taking no commands", path);
	else if (agent_spawn(read_commands, &reader))
		pthread_detach(reader);
}

void service_start(void)
{
	if (agent.settings.control)
		open_control(agent.settings.control);
	serving = agent_spawn(serve, &server);
}

void service_stop(void)
{
	if (atomic_exchange(&stopping, true) || !serving)
		return;
	sem_post(&agent.ring->wake_agent);
	pthread_join(server, NULL);
}
