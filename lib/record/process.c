/* Starts the command, forwards signals to it, and waits for its end. */
#include "record/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/monotonic.h"
#include "record/environment.h"

/* How long the command's background processes get to start Mono after the command has ended. */
#define GRACE_MS 3000

static struct {
	struct ring *ring;
	int ring_id;
	timer_t timer;
	int64_t duration_ns;
	bool leads_session;
	bool has_flight_recorder;
	_Atomic bool wants_file; /* from the flight recorder */
	pid_t command;
	_Atomic pid_t target;  /* of forwarded signals: the command, then a Mono that outlives it */
	_Atomic int forwarded; /* the latest signal that was forwarded */
	_Atomic int status;    /* as from waitpid */
	_Atomic bool ended, childless, given_up;
	uint64_t ended_ms;
	bool adopted;
} process;

/* Starts or stops the recording after this time. 0 cancels the timer. */
static void toggle_after(int64_t ns)
{
	struct itimerspec once = {.it_value = monotonic_timespec((uint64_t)ns)};

	timer_settime(process.timer, 0, &once, NULL);
}

static void toggle(void)
{
	bool start = process.ring->paused;

	ring_request(process.ring, start ? RING_START : RING_STOP);
	toggle_after(start ? process.duration_ns : 0);
}

static void reap(void)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
		if (pid == process.target)
			process.target = 0;
		if (pid == process.command && !process.ended) {
			process.status = status;
			process.ended = true;
		}
	}
	process.childless = pid < 0;
}

static void die_by_signal(int number)
{
	sigset_t set;

	signal(number, SIG_DFL);
	sigemptyset(&set);
	sigaddset(&set, number);
	sigprocmask(SIG_UNBLOCK, &set, NULL);
	raise(number);
}

static void forward_signal(int number, const siginfo_t *info)
{
	/* A terminal signals the whole process group, but hangs up only the session's leader. */
	bool from_terminal = info->si_code == SI_KERNEL;
	bool target_has_signal = from_terminal ? !(number == SIGHUP && process.leads_session)
	                                       : info->si_pid == process.target;

	if (process.target && !target_has_signal) {
		process.forwarded = number;
		kill(process.target, number);
	} else if (process.ended && number != SIGWINCH) {
		/*
		 * The first signal ends the wait. A second signal ends this process, whose output
		 * may be blocked.
		 */
		if (atomic_exchange(&process.given_up, true))
			die_by_signal(number);
	}
}

static void on_signal(int number, siginfo_t *info, void *context)
{
	int errnum = errno;

	(void)context;
	if (number == SIGCHLD)
		reap();
	else if (number == SIGUSR1 && process.has_flight_recorder)
		process.wants_file = true;
	else if (number == SIGUSR1 || (number == SIGALRM && info->si_code == SI_TIMER))
		toggle();
	else if (number == SIGUSR2)
		ring_request(process.ring, RING_SNAPSHOT);
	else
		forward_signal(number, info);
	sem_post(&process.ring->wake_drain);
	errno = errnum;
}

/* A signal that our parent made us ignore, as nohup does, is not forwarded. */
static void install_handlers(void)
{
	static const int ours[] = {SIGCHLD, SIGUSR1, SIGUSR2, SIGALRM};
	static const int theirs[] = {SIGHUP, SIGINT, SIGQUIT, SIGABRT, SIGTERM, SIGWINCH};
	struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART},
			 old;

	sigfillset(&action.sa_mask);
	for (size_t i = 0; i < COUNT_OF(ours); i++)
		sigaction(ours[i], &action, NULL);
	for (size_t i = 0; i < COUNT_OF(theirs); i++)
		if (sigaction(theirs[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
			sigaction(theirs[i], &action, NULL);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
}

/* The signal state that this process inherited, and that the command must inherit too. */
struct inheritance {
	sigset_t mask;
	struct sigaction on_child;
};

/* Runs in the child. On failure, writes errno to the pipe `report`. */
static noreturn void run(char **command, const struct inheritance *inheritance, bool divert,
                         int report)
{
	sigaction(SIGCHLD, &inheritance->on_child, NULL);
	sigprocmask(SIG_SETMASK, &inheritance->mask, NULL);
	if (!divert || dup2(STDERR_FILENO, STDOUT_FILENO) >= 0)
		execvp(command[0], command);

	int errnum = errno;
	_exit(write(report, &errnum, sizeof(errnum)) < 0 ? STATUS_CANNOT_RUN : STATUS_NOT_FOUND);
}

static const char *advice(const char *command, int errnum)
{
	if (record_environment_is_assembly(command))
		return "; put mono before it";
	if (errnum == ENOENT && strcmp(command, "mono") == 0)
		return "; install Mono (Debian's mono-runtime), or give its path";
	return "";
}

static void spawn(struct cli *cli, const struct inheritance *inheritance, bool divert)
{
	int report[2], errnum;

	if (pipe2(report, O_CLOEXEC) < 0 || (process.command = fork()) < 0)
		cli_fail(cli, "cannot start a process: %s", strerror(errno));
	if (!process.command) {
		process.ring->command = getpid();
		run(cli->command, inheritance, divert, report[1]);
	}
	close(report[1]);
	if (read(report[0], &errnum, sizeof(errnum)) == sizeof(errnum)) {
		cli_error(cli, "%s: cannot run: %s%s", cli->command[0], strerror(errnum),
		          advice(cli->command[0], errnum));
		exit(errnum == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
	}
	close(report[0]);
	process.target = process.command;
}

void record_process_start(struct cli *cli, const struct record_plan *plan, struct ring *ring,
                          int ring_id, bool divert)
{
	struct inheritance inheritance;
	sigset_t signals;

	process.ring = ring;
	process.ring_id = ring_id;
	process.duration_ns = plan->duration_ns;
	process.has_flight_recorder = plan->retention.last_ns;
	process.leads_session = getsid(0) == getpid();
	if (timer_create(CLOCK_MONOTONIC, NULL, &process.timer) < 0)
		cli_fail(cli, "cannot make a timer: %s", strerror(errno));
	/* A Mono that a wrapper script leaves behind then stays our descendant. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);

	sigfillset(&signals);
	sigprocmask(SIG_BLOCK, &signals, &inheritance.mask);
	/* If SIGCHLD were ignored, a command that ends at once would leave no status. */
	sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inheritance.on_child);
	spawn(cli, &inheritance, divert);
	install_handlers();
	toggle_after(plan->paused ? plan->delay_ns : plan->duration_ns);
	sigprocmask(SIG_UNBLOCK, &signals, NULL);
}

/* 0 if there is no such process. */
static pid_t parent_of(pid_t pid)
{
	char text[256];

	snprintf(text, sizeof(text), "/proc/%d/stat", pid);

	int fd = open(text, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return 0;

	ssize_t length = read(fd, text, sizeof(text) - 1);
	close(fd);
	text[length > 0 ? length : 0] = '\0';

	/* "PID (NAME) STATE PARENT ..." */
	const char *rest = strrchr(text, ')');
	return rest && strlen(rest) > strlen(") S ")
	               ? (pid_t)strtol(rest + strlen(") S "), NULL, 10)
	               : 0;
}

/* The pid in the ring may belong to another pid namespace, and then must get no signal. */
static bool is_descendant(pid_t pid)
{
	while (pid > 1 && pid != getpid())
		pid = parent_of(pid);
	return pid == getpid();
}

static void adopt(struct cli *cli, pid_t owner)
{
	int status = process.status;

	process.adopted = true;
	process.target = is_descendant(owner) ? owner : 0;
	/* A shell that a signal kills does not forward it to the program that it waits for. */
	if (process.target && WIFSIGNALED(status) && WTERMSIG(status) == process.forwarded)
		kill(owner, WTERMSIG(status));
	else
		cli_note(cli, "%s has ended, but process %d still records; waiting for it",
		         cli->command[0], owner);
}

static bool still_records(pid_t owner)
{
	struct shmid_ds memory;

	return !process.ring->ended && shmctl(process.ring_id, IPC_STAT, &memory) == 0 &&
	       memory.shm_nattch > 1 && (kill(owner, 0) == 0 || errno == EPERM);
}

bool record_process_running(struct cli *cli)
{
	if (!process.ended)
		return true;
	if (!process.ended_ms)
		process.ended_ms = monotonic_ms();

	bool childless = process.childless;
	pid_t owner = process.ring->owner;
	if (!owner)
		return !childless && !process.given_up &&
		       monotonic_ms() < process.ended_ms + GRACE_MS;
	if (process.given_up || !still_records(owner)) {
		process.target = 0;
		return false;
	}
	if (!process.adopted)
		adopt(cli, owner);
	return true;
}

bool record_process_take_request(void)
{
	return atomic_exchange(&process.wants_file, false);
}

bool record_process_failed(void)
{
	int status = process.status;

	return WIFEXITED(status) && WEXITSTATUS(status);
}

int record_process_status(void)
{
	int status = process.status;

	if (!WIFSIGNALED(status))
		return WEXITSTATUS(status);
	/* A core dump of ours could replace the program's. */
	prctl(PR_SET_DUMPABLE, 0);
	die_by_signal(WTERMSIG(status));
	return 128 + WTERMSIG(status);
}
