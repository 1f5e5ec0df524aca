/* The handlers of terminating signals and of crashes. */
#include "agent/fatal_signals.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "agent/agent.h"
#include "agent/inprocess_writer.h"
#include "coverage/writer.h"
#include "unwind/codemap.h"
#include "unwind/unwind.h"

/* The longest that a dying program waits for each of two writes to a stuck output. */
#define WRITE_WAIT_MS 2000
#define AWAIT_MS 5000

static struct sigaction before[NSIG];
static _Atomic pid_t dying; /* a pid, so that a forked child does not count as dying */

/*
 * A handler that the program installed later may chain to this handler. It would not have chained
 * to the default action, so in that case the program must live. Only the signal number can be
 * trusted, since signal() may have reinstalled this handler.
 */
static void on_termination(int number)
{
	struct sigaction now;
	sigset_t own;

	if (sigaction(number, NULL, &now) < 0 || now.sa_handler != on_termination)
		return;
	dying = getpid();
	coverage_writer_request(COVERAGE_WRITE, WRITE_WAIT_MS);
	inprocess_writer_close_from_signal(WRITE_WAIT_MS);
	signal(number, SIG_DFL);
	/* A mask that the handler returns to, as after sigsuspend, could block the signal. */
	sigemptyset(&own);
	sigaddset(&own, number);
	pthread_sigmask(SIG_UNBLOCK, &own, NULL);
	raise(number);
}

/* Mono turns a fault in managed code into an exception. */
static void on_crash(int number, siginfo_t *info, void *context)
{
	int errnum = errno;

	if (number == SIGABRT || !codemap_range(unwind_context_pc(context)).size)
		coverage_writer_request(COVERAGE_WRITE, WRITE_WAIT_MS);
	errno = errnum;
	before[number].sa_sigaction(number, info, context);
}

/*
 * Installs the handler only if the signal would end the program. Process 1, as in a container, is
 * exempt from the default action.
 */
static void catch_termination(int number)
{
	struct sigaction own = {.sa_handler = on_termination, .sa_flags = SA_RESTART}, old;

	if (sigaction(number, NULL, &old) == 0 && old.sa_handler == SIG_DFL && getpid() != 1)
		sigaction(number, &own, NULL);
}

/* Installs on_crash in front of Mono's handler, with the same stack and mask. */
static void catch_crash(int number)
{
	struct sigaction action;

	if (sigaction(number, NULL, &action) < 0 || !(action.sa_flags & SA_SIGINFO) ||
	    action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN)
		return;
	before[number] = action;
	action.sa_sigaction = on_crash;
	sigaction(number, &action, NULL);
}

void fatal_signals_catch_terminations(void)
{
	catch_termination(SIGTERM);
	catch_termination(SIGINT);
	catch_termination(SIGHUP);
}

void fatal_signals_catch_crashes(void)
{
	static const int crashes[] = {SIGABRT, SIGSEGV, SIGBUS, SIGILL, SIGFPE};

	for (size_t i = 0; i < COUNT_OF(crashes); i++)
		catch_crash(crashes[i]);
}

void fatal_signals_await(void)
{
	for (int ms = 0; dying == getpid() && ms < AWAIT_MS; ms++)
		poll(NULL, 0, 1);
}
