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

/* The first parameter of every Mono callback. The agent keeps no state in this parameter. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the macro declares a parameter */
#define PROFILER MonoProfiler *profiler __attribute__((unused))

struct agent {
	_Atomic uint32_t epoch; /* counts starts and stops: odd while recording */
	_Atomic bool live;      /* false once the trace is closed, and in a forked child */
	_Atomic bool running;   /* from Mono's start-up to its shutdown: stacks can be walked */
	bool backtraces;        /* false if stacks follow from enter and leave, or are not wanted */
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

/* Call the first before any message, and the second before a thread with its own descriptors. */
void messages_init(void);
void messages_start(void);

/* One line on standard error. */
void messages_print(const char *format, ...) PRINTF_LIKE(1, 2);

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

/* Looks up a function that only some versions of Mono have. NULL if it is missing. */
void (*agent_find_mono_function(const char *name))(void);

/* Each of these sets the Mono callbacks of the file that it is named after, as the settings ask. */
void allocs_install(void);
void calls_install(void);
void runtime_events_install(void);
void exceptions_install(void);
void gc_events_install(void);
void metadata_install(void);

/* Once the runtime is up: names the classes that it has loaded so far. */
void metadata_start(void);

/* Call on the allocating thread for each object that sampling has picked. */
void gc_events_track_object(MonoObject *object);

/* Has the finalizer thread collect, for a snapshot. Any thread may ask. */
void gc_events_request_snapshot(void);

/* On the finalizer thread: collects if that has been asked for. */
void gc_events_serve_request(void);

/* Collects for a snapshot now, on a thread that Mono knows. */
void gc_events_snapshot_now(void);

/* Writes the counters that have changed. Not for two threads at once. */
void counters_read(void);

/* Starts the thread that takes commands from this FIFO. */
void control_start(const char *path);

/* The thread that follows commands, reads counters and names native code. */
void service_start(void);

/* Returns once that thread has done its last work and will not call Mono again. */
void service_stop(void);

/*
 * Without mlpd-record: drains the ring to a file, a command or standard output. A further Mono
 * under mlpd-record gives that one's ring as `shared`. It replaces no file, and lists its own
 * there.
 */
bool inprocess_writer_open(const char *output, struct ring *shared);

/* Ends the trace, whoever drains it. */
void inprocess_writer_close(void);

/* Also what mlpd-record would do. Not for two threads at once. */
void inprocess_writer_name_functions(void);

#endif
