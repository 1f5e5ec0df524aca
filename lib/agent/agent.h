/*
 * The global state and the threads of the recording agent, a profiler module for Mono. See
 * mlpd-agent(7).
 *
 * The collector can suspend a thread anywhere, and a sampling signal can interrupt a thread
 * anywhere. So events are written without locks or malloc, and the agent holds no lock across a
 * call into Mono.
 */
#ifndef AGENT_AGENT_H
#define AGENT_AGENT_H

#include <mono/metadata/profiler.h>
#include <pthread.h>

#include "base/compiler.h"
#include "ring/ring.h"
#include "runtime/settings.h"
#include "wire/dialect.h"

#define AGENT_SWITCHES 64
#define AGENT_THREAD_NAME "mlpd agent"
#define OBJECT_ALIGNMENT ((size_t)8)

/* The default model can call malloc on a thread's first access. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* The first parameter of every Mono callback. The agent keeps no state in this parameter. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the macro declares a parameter */
#define PROFILER MonoProfiler *profiler __attribute__((unused))

/* For asserting that an enum of Mono's can be written to the trace as it is. */
#define ENUMS_AGREE(mono, mlpd) ((int)(mono) == (int)(mlpd))

_Static_assert((AGENT_SWITCHES & (AGENT_SWITCHES - 1)) == 0,
               "epochs index switched_ns as they wrap");

struct agent {
	_Atomic uint32_t epoch; /* counts starts and stops: odd while recording */
	_Atomic bool live;      /* false once the trace is closed, and in a forked child */
	_Atomic bool running;   /* from Mono's start-up to its shutdown: stacks can be walked */
	bool backtraces; /* false if enter and leave tell all about stacks, or none are wanted */
	struct ring *ring;
	struct settings settings;
	struct dialect dialect;
	MonoProfilerHandle handle;
	uint64_t switched_ns[AGENT_SWITCHES]; /* when each of the latest epochs began */
	struct ring_header header;
};

extern struct agent agent;

static inline bool agent_records(enum recorded what)
{
	return agent.settings.recorded & what;
}

/*
 * Starts a thread that is unknown to Mono and blocks all signals. On failure, prints a message and
 * returns false.
 */
bool agent_spawn(void *(*work)(void *), pthread_t *thread);

/*
 * Like agent_spawn, with a private descriptor table. `fd` moves to that table, or is closed on
 * failure.
 */
bool agent_spawn_isolated(void *(*work)(void *), int fd, pthread_t *thread);

/* Whether agent_spawn or agent_spawn_isolated started the thread with this id. */
bool agent_owns_thread(uint64_t id);

/* Each sets the Mono callbacks of the file that it is named after, as the settings ask. */
void calls_install(void);
void exceptions_install(void);
void jit_install(void);
void runtime_events_install(void);

#endif
