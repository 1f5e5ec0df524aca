/*
 * Records enter and leave events. Each thread tracks its open calls, so that the events always
 * balance.
 */
#include "agent/callspec.h"
#include "agent/methods.h"
#include "agent/thread.h"

static size_t recorded_depth;

static ALWAYS_INLINE void put(struct agent_thread *thread, enum mlpd_kind kind, uint64_t time_ns,
                              uint32_t id)
{
	struct stream *stream = &thread->events;

	if (!stream_has_room(stream, FAST_CALL_BYTES) && !stream_renew(stream, time_ns, 0))
		return;
	stream_commit(stream, fast_call(&stream->encoder, stream_end(stream), kind, time_ns, id));
	stream->chunk->counters[COUNTER_CALLS] += kind == MLPD_ENTER;
}

/* When `epoch` began, or the thread's latest time if the epoch is too old to be remembered. */
static uint64_t switch_time(struct agent_thread *thread, uint32_t epoch, uint32_t current)
{
	uint64_t time_ns = current - epoch < AGENT_SWITCHES / 2
	                           ? agent.switched_ns[epoch % AGENT_SWITCHES]
	                           : 0;

	return thread_at(thread, time_ns);
}

void calls_catch_up(struct agent_thread *thread)
{
	size_t depth = MIN(thread->depth, recorded_depth);
	uint32_t epoch = agent.epoch;

	for (size_t i = depth; thread->epoch & 1 && i--;)
		put(thread, MLPD_LEAVE, switch_time(thread, thread->epoch + 1, epoch),
		    thread->calls[i].id);
	for (size_t i = 0; epoch & 1 && i < depth; i++)
		put(thread, MLPD_ENTER, switch_time(thread, epoch, epoch), thread->calls[i].id);
	thread->epoch = epoch;
}

static void on_enter(PROFILER, MonoMethod *method, MonoProfilerCallContext *context)
{
	struct agent_thread *thread = thread_self();

	(void)context;
	if (unlikely(!thread))
		return;

	uint32_t id = methods_id(method);
	bool records = thread_records(thread);
	size_t depth = thread->depth++;
	if (unlikely(depth >= recorded_depth) && records)
		caveats_add(&agent.ring->caveats, CAVEAT_DEEP_CALLS, 1);
	if (unlikely(depth >= MLPD_MAX_FRAMES))
		return;
	thread->calls[depth] = (struct open_call){method, id};
	if (records && depth < recorded_depth)
		put(thread, MLPD_ENTER, thread_now(thread), id);
}

static ALWAYS_INLINE void pop(struct agent_thread *thread, enum mlpd_kind kind)
{
	bool records = thread_records(thread);
	size_t depth = --thread->depth;

	if (records && depth < recorded_depth)
		put(thread, kind, thread_now(thread), thread->calls[depth].id);
}

/* Mono can skip the leave event of a frame that an exception or an abort has unwound. */
static __attribute__((noinline)) void leave_deeper(struct agent_thread *thread, MonoMethod *method,
                                                   enum mlpd_kind kind)
{
	size_t depth = thread->depth;

	while (depth && depth <= MLPD_MAX_FRAMES && thread->calls[depth - 1].method != method)
		depth--;
	while (depth && thread->depth >= depth)
		pop(thread, thread->depth > depth ? MLPD_UNWIND : kind);
}

static ALWAYS_INLINE void leave(MonoMethod *method, enum mlpd_kind kind)
{
	struct agent_thread *thread = thread_current;

	if (unlikely(!thread))
		return;
	if (thread->depth - 1 < MLPD_MAX_FRAMES &&
	    thread->calls[thread->depth - 1].method == method)
		pop(thread, kind);
	else
		leave_deeper(thread, method, kind);
}

static void on_leave(PROFILER, MonoMethod *method, MonoProfilerCallContext *context)
{
	(void)context;
	leave(method, MLPD_LEAVE);
}

static void on_tail_call(PROFILER, MonoMethod *method, MonoMethod *target)
{
	(void)target;
	leave(method, MLPD_LEAVE);
}

static void on_unwind(PROFILER, MonoMethod *method, MonoObject *exception)
{
	(void)exception;
	leave(method, MLPD_UNWIND);
}

static MonoProfilerCallInstrumentationFlags filter_method(PROFILER, MonoMethod *method)
{
	if (!callspec_wants(method))
		return MONO_PROFILER_CALL_INSTRUMENTATION_NONE;
	return MONO_PROFILER_CALL_INSTRUMENTATION_ENTER | MONO_PROFILER_CALL_INSTRUMENTATION_LEAVE |
	       MONO_PROFILER_CALL_INSTRUMENTATION_TAIL_CALL |
	       MONO_PROFILER_CALL_INSTRUMENTATION_EXCEPTION_LEAVE;
}

void calls_install(void)
{
	if (!agent_records(RECORD_CALLS))
		return;
	recorded_depth = MIN(agent.settings.call_depth, MLPD_MAX_FRAMES);
	callspec_check();
	mono_profiler_set_call_instrumentation_filter_callback(agent.handle, filter_method);
	mono_profiler_set_method_enter_callback(agent.handle, on_enter);
	mono_profiler_set_method_leave_callback(agent.handle, on_leave);
	mono_profiler_set_method_tail_call_callback(agent.handle, on_tail_call);
	mono_profiler_set_method_exception_leave_callback(agent.handle, on_unwind);
}
