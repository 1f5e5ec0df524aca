/* Chains handlers in front of the actions of terminating signals and crashes. */
#include "coverage/fatal_signals.h"

#include <dlfcn.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "agent/agent.h"
#include "unwind/codemap.h"

#define AWAIT_MS 5000

static const int terminations[] = {SIGTERM, SIGINT, SIGHUP};
static const int crashes[] = {SIGABRT, SIGSEGV, SIGBUS, SIGILL, SIGFPE};

static void (*on_fatal)(void);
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

	if (sigaction(number, NULL, &now) < 0 || now.sa_handler != on_termination)
		return;
	dying = getpid();
	on_fatal();
	sigaction(number, &before[number], NULL);
	raise(number);
}

/* Mono turns a fault in managed code into an exception. */
static bool is_in_managed_code(const ucontext_t *context)
{
#if defined(__x86_64__)
	return codemap_range((uintptr_t)context->uc_mcontext.gregs[REG_RIP]).size;
#elif defined(__aarch64__)
	return codemap_range((uintptr_t)context->uc_mcontext.pc).size;
#else
	return context;
#endif
}

static void on_crash(int number, siginfo_t *info, void *context)
{
	int errnum = errno;

	if (number == SIGABRT || !is_in_managed_code(context))
		on_fatal();
	errno = errnum;
	before[number].sa_sigaction(number, info, context);
}

static bool is_agent_handler(void (*handler)(int))
{
	Dl_info theirs, ours;

	return dladdr((void *)handler, &theirs) && dladdr((void *)on_termination, &ours) &&
	       theirs.dli_fbase == ours.dli_fbase;
}

/*
 * Installs the handler only if the signal would end the program. Process 1, as in a container, is
 * exempt from the default action.
 */
static void catch_termination(int number)
{
	struct sigaction own = {.sa_handler = on_termination, .sa_flags = SA_RESTART | SA_NODEFER};
	struct sigaction *old = &before[number];

	if (sigaction(number, NULL, old) == 0 &&
	    (old->sa_handler == SIG_DFL ? getpid() != 1 : is_agent_handler(old->sa_handler)))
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

void fatal_signals_install(void (*callback)(void))
{
	on_fatal = callback;
	for (size_t i = 0; i < COUNT_OF(terminations); i++)
		catch_termination(terminations[i]);
	for (size_t i = 0; i < COUNT_OF(crashes); i++)
		catch_crash(crashes[i]);
}

void fatal_signals_await(void)
{
	for (int ms = 0; dying == getpid() && ms < AWAIT_MS; ms++)
		poll(NULL, 0, 1);
}
