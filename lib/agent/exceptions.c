/*
 * Records throws, and the clauses that exceptions run.
 *
 * Mono 6 reports clauses only if it also reports every finally block, which means each lock, using
 * and foreach. The generated code first tests whether a callback is set, though. So unless all
 * clauses are wanted, the agent sets the callback only while an exception is in flight.
 */
#include <dlfcn.h>
#include <mono/metadata/object.h>

#include "agent/methods.h"
#include "unwind/backtrace.h"

/* An exception that a later throw replaces is never caught, so the wait for a catch times out. */
#define MAX_FLIGHT_NS (250 * (uint64_t)NS_PER_MS)

_Static_assert(ENUMS_AGREE(MONO_EXCEPTION_CLAUSE_NONE, MLPD_CLAUSE_CATCH) &&
                       ENUMS_AGREE(MONO_EXCEPTION_CLAUSE_FINALLY, MLPD_CLAUSE_FINALLY) &&
                       ENUMS_AGREE(MONO_EXCEPTION_CLAUSE_FAULT, MLPD_CLAUSE_FAULT),
               "clause kinds are written with Mono's numbers");

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards changes to the next two */
static _Atomic uint32_t in_flight;
static _Atomic uint64_t latest_ns; /* time of the latest throw, or of a clause that a throw ran */

static void on_clause(MonoProfiler *profiler, MonoMethod *method, uint32_t index,
                      MonoExceptionEnum kind, MonoObject *exception);

static void begin_flight(void)
{
	pthread_mutex_lock(&lock);
	in_flight++;
	latest_ns = clock_ns();
	mono_profiler_set_exception_clause_callback(agent.handle, on_clause);
	pthread_mutex_unlock(&lock);
}

static void update_flight(MonoExceptionEnum kind)
{
	pthread_mutex_lock(&lock);
	latest_ns = clock_ns();
	if (in_flight &&
	    (kind == MONO_EXCEPTION_CLAUSE_NONE || kind == MONO_EXCEPTION_CLAUSE_FILTER))
		in_flight--;
	pthread_mutex_unlock(&lock);
}

static bool is_any_in_flight(void)
{
	return in_flight && clock_ns() < latest_ns + MAX_FLIGHT_NS;
}

static void stop_listening_if_idle(void)
{
	if (is_any_in_flight())
		return;
	pthread_mutex_lock(&lock);
	if (!is_any_in_flight()) {
		in_flight = 0;
		mono_profiler_set_exception_clause_callback(agent.handle, NULL);
	}
	pthread_mutex_unlock(&lock);
}

static void on_clause(PROFILER, MonoMethod *method, uint32_t index, MonoExceptionEnum kind,
                      MonoObject *exception)
{
	if (!agent_records(RECORD_ALL_CLAUSES) && agent.live) {
		if (kind == MONO_EXCEPTION_CLAUSE_FINALLY && !exception) {
			stop_listening_if_idle();
			return;
		}
		update_flight(kind);
	}

	struct agent_thread *thread = thread_recording();
	if (thread)
		thread_put(thread, &(struct mlpd_event){.kind = MLPD_CLAUSE,
		                                        .clause = {kind, index, methods_id(method),
		                                                   (uintptr_t)exception}});
}

/* A throw has only the exception's address, so an annotation of the same time gives the class. */
static void put_throw(struct agent_thread *thread, struct mlpd_event *event, MonoClass *klass)
{
	struct annotation annotation = {.kind = ANNOTATION_THROWN,
	                                .thrown = {event->thrown.object, (uintptr_t)klass}};
	struct mlpd_event before = {0};
	char room[ANNOTATION_BYTES];

	annotation_format(&before, &annotation, room);
	thread_put(thread, &before);
	event->time_ns = before.time_ns;
	event->thread = before.thread;
	stream_put(&thread->events, event);
}

static void on_throw(PROFILER, MonoObject *exception)
{
	struct mlpd_event event = {.kind = MLPD_THROW, .thrown.object = (uintptr_t)exception};
	struct agent_thread *thread = thread_recording();

	if (!thread)
		return;
	backtrace_capture(thread, &event, &event.thrown.stack);
	put_throw(thread, &event, mono_object_get_class(exception));
	if (!agent_records(RECORD_ALL_CLAUSES))
		begin_flight();
}

void exceptions_install(void)
{
	if (!agent_records(RECORD_EXCEPTIONS))
		return;

	/* Mono 5 lacks this call, and reports only the clauses that an exception runs. */
	void (*enable_clauses)(void) = dlsym(RTLD_DEFAULT, "mono_profiler_enable_clauses");
	if (enable_clauses)
		enable_clauses();
	mono_profiler_set_exception_throw_callback(agent.handle, on_throw);
	if (agent_records(RECORD_ALL_CLAUSES))
		mono_profiler_set_exception_clause_callback(agent.handle, on_clause);
}
