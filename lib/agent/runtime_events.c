/* Records the less frequent events of a thread: lock waits, GC handles and finalizers. */
#include "agent/gc_events.h"
#include "unwind/backtrace.h"

_Static_assert(ENUMS_AGREE(MONO_GC_HANDLE_WEAK, MLPD_HANDLE_WEAK) &&
                       ENUMS_AGREE(MONO_GC_HANDLE_PINNED, MLPD_HANDLE_PINNED),
               "handle kinds are written with Mono's numbers");

/* `stack` points to the event's stack field, or is NULL for an event without a stack. */
static void put(struct mlpd_event *event, struct mlpd_stack *stack)
{
	struct agent_thread *thread = thread_recording();

	if (thread && stack)
		backtrace_capture(thread, event, stack);
	if (thread)
		thread_put(thread, event);
}

/*
 * A wait that began while recording gets its end event even after a stop, or the wait would seem
 * endless.
 */
static void put_monitor(enum mlpd_monitor_phase phase, MonoObject *object)
{
	struct mlpd_event event = {.kind = MLPD_MONITOR,
	                           .monitor = {.phase = phase, .object = (uintptr_t)object}};
	struct agent_thread *thread = thread_self();
	bool begins = phase == MLPD_MONITOR_CONTENTION;

	if (!thread || (!thread_records(thread) && (begins || !thread->waits_for_lock)))
		return;
	thread->waits_for_lock = begins;
	if (begins)
		backtrace_capture(thread, &event, &event.monitor.stack);
	thread_put(thread, &event);
}

static void on_contention(PROFILER, MonoObject *object)
{
	put_monitor(MLPD_MONITOR_CONTENTION, object);
}

static void on_acquired(PROFILER, MonoObject *object)
{
	put_monitor(MLPD_MONITOR_ACQUIRED, object);
}

static void on_failed(PROFILER, MonoObject *object)
{
	put_monitor(MLPD_MONITOR_FAILED, object);
}

static void on_handle_created(PROFILER, uint32_t handle, MonoGCHandleType kind, MonoObject *object)
{
	struct mlpd_event event = {
		.kind = MLPD_HANDLE_CREATE,
		.handle = {.kind = kind, .handle = handle, .object = (uintptr_t)object}};

	put(&event, &event.handle.stack);
}

static void on_handle_deleted(PROFILER, uint32_t handle, MonoGCHandleType kind)
{
	struct mlpd_event event = {.kind = MLPD_HANDLE_DESTROY,
	                           .handle = {.kind = kind, .handle = handle}};

	put(&event, &event.handle.stack);
}

static void on_finalizing(PROFILER)
{
	put(&(struct mlpd_event){.kind = MLPD_FINALIZERS_START}, NULL);
}

/* Mono keeps one callback for each event, so this callback also serves snapshot requests. */
static void on_finalized(PROFILER)
{
	if (agent_records(RECORD_FINALIZERS))
		put(&(struct mlpd_event){.kind = MLPD_FINALIZERS_END}, NULL);
	gc_events_serve_request();
}

static void on_finalizing_object(PROFILER, MonoObject *object)
{
	put(&(struct mlpd_event){.kind = MLPD_FINALIZE_START, .finalize = {(uintptr_t)object}},
	    NULL);
}

static void on_finalized_object(PROFILER, MonoObject *object)
{
	put(&(struct mlpd_event){.kind = MLPD_FINALIZE_END, .finalize = {(uintptr_t)object}}, NULL);
}

void runtime_events_install(void)
{
	MonoProfilerHandle handle = agent.handle;

	if (agent_records(RECORD_MONITORS)) {
		mono_profiler_set_monitor_contention_callback(handle, on_contention);
		mono_profiler_set_monitor_acquired_callback(handle, on_acquired);
		mono_profiler_set_monitor_failed_callback(handle, on_failed);
	}
	if (agent_records(RECORD_HANDLES)) {
		mono_profiler_set_gc_handle_created_callback(handle, on_handle_created);
		mono_profiler_set_gc_handle_deleted_callback(handle, on_handle_deleted);
	}
	if (agent_records(RECORD_FINALIZERS)) {
		mono_profiler_set_gc_finalizing_callback(handle, on_finalizing);
		mono_profiler_set_gc_finalizing_object_callback(handle, on_finalizing_object);
		mono_profiler_set_gc_finalized_object_callback(handle, on_finalized_object);
	}
	mono_profiler_set_gc_finalized_callback(handle, on_finalized);
}
