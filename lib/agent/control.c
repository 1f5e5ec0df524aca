/* Reads the commands start, stop and heapshot from the control FIFO. */
#include "agent/control.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/agent.h"
#include "agent/messages.h"

static int control = -1;

static void run_command(const char *word)
{
	if (strcmp(word, "start") == 0)
		ring_request(agent.ring, RING_START);
	else if (strcmp(word, "stop") == 0)
		ring_request(agent.ring, RING_STOP);
	else if (strcmp(word, "heapshot") == 0)
		ring_request(agent.ring, RING_SNAPSHOT);
	else
		messages_print("unknown command '%s'; there are start, stop and heapshot", word);
}

/* Avoids stdio, since the program's fflush(NULL) would wait for a stream that is being read. */
static void *read_commands(void *unused)
{
	char text[PIPE_BUF + 1];

	for (ssize_t length; (length = read(control, text, PIPE_BUF)) > 0;) {
		char *rest = text;

		text[length] = '\0';
		for (const char *word; (word = strtok_r(rest, " \t\r\n", &rest));)
			run_command(word);
	}
	return unused;
}

/* The FIFO is opened for writing too, so that a writer's close causes no end of file. */
void control_start(const char *path)
{
	struct stat status;
	pthread_t reader;

	if (mkfifo(path, 0600) == 0 || errno == EEXIST)
		control = open(path, O_RDWR | O_CLOEXEC);
	if (control < 0) {
		messages_print("%s: cannot open the control FIFO: %s", path, strerror(errno));
	} else if (fstat(control, &status) < 0 || !S_ISFIFO(status.st_mode)) {
		messages_print("%s: is not a FIFO; taking no commands", path);
		close(control);
	} else if (agent_spawn_isolated(read_commands, control, &reader)) {
		pthread_detach(reader);
	}
}
