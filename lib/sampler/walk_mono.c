/*
 * Has Mono walk a sample's stack, on platforms where the agent has no unwinder. Mono's walk is safe
 * only inside Mono's own handler of samples, so the agent's handler calls Mono's. Mono asserts that
 * the thread is not walking a stack already, which is certain only in managed code: a sample
 * anywhere else has no callers.
 */
#include "sampler/walker.h"

#if !CAN_UNWIND

#include <errno.h>
#include <mono/metadata/loader.h>

#include "agent/lines.h"
#include "agent/messages.h"
#include "agent/methods.h"
#include "unwind/codemap.h"

#define MONO_SAMPLER "Profiler Sampler"
#define MONO_SAMPLER_WAIT_NS (5 * (uint64_t)NS_PER_SECOND)

static sigset_t handled_before;
static sem_t mono_sampler_named;
static void (*_Atomic monos_handler)(int, siginfo_t *, void *);
static THREAD_LOCAL struct walker *walking;

/* The method is NULL in some precompiled code, and has no id yet in shared generic code. */
static mono_bool on_frame(MonoMethod *method, MonoDomain *domain, void *code, int offset,
                          void *data)
{
	struct code_range range = codemap_range((uintptr_t)code);
	uint32_t id = range.start == (uintptr_t)code ? range.id : 0;
	struct walker *walker = data;

	(void)domain;
	if (!id && method)
		id = methods_find(method);

	struct code_place place = {id ? id : METHOD_UNKNOWN, (uintptr_t)code,
	                           (size_t)MAX(offset, 0)};
	return !walker_add(walker, lines_id(place, walker->names), place.offset);
}

static void on_sample(PROFILER, const mono_byte *ip, const void *context)
{
	(void)ip;
	if (walking)
		mono_stack_walk_async_safe(on_frame, (void *)context, walking);
}

void walk_interrupted(struct walker *walker, siginfo_t *info, ucontext_t *context)
{
	walker->addresses[0] = unwind_context_pc(context);
	if (!agent.settings.max_frames)
		return;
	walking = walker;
	if (monos_handler && agent.running && codemap_range(unwind_context_pc(context)).id)
		monos_handler(info->si_signo, info, context);
	walking = NULL;
	walker->is_cut = !walker->count;
}

static bool is_handled(int number, struct sigaction *action)
{
	return sigaction(number, NULL, action) == 0 && action->sa_handler != SIG_DFL &&
	       action->sa_handler != SIG_IGN;
}

static void on_thread_name(PROFILER, uintptr_t id, const char *name)
{
	(void)id;
	if (name && strcmp(name, MONO_SAMPLER) == 0)
		sem_post(&mono_sampler_named);
}

/*
 * Mono's sampler thread tells the runtime not to wait for it at exit, and then names itself. A
 * program that ended earlier would hang forever, so this waits for the name. Mono always picks the
 * lowest free real-time signal, and picks the sampling signal last.
 */
static void on_initialized(PROFILER)
{
	uint64_t due_ns = monotonic_ns() + MONO_SAMPLER_WAIT_NS;
	struct sigaction action;

	TEMP_FAILURE_RETRY(monotonic_wait(&mono_sampler_named, due_ns));
	for (int number = SIGRTMAX; number >= SIGRTMIN && !monos_handler; number--)
		if (is_handled(number, &action) && !sigismember(&handled_before, number))
			monos_handler = action.sa_sigaction;
}

bool walk_install(void)
{
	MonoProfilerHandle handle = mono_profiler_create(NULL);

	if (!mono_profiler_enable_sampling(handle)) {
		messages_print("another profiler samples already; taking no samples");
		return false;
	}
	for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
		if (is_handled(number, &(struct sigaction){0}))
			sigaddset(&handled_before, number);
	sem_init(&mono_sampler_named, false, 0);
	mono_profiler_set_sample_mode(handle, MONO_PROFILER_SAMPLE_MODE_NONE, 1);
	mono_profiler_set_sample_hit_callback(handle, on_sample);
	mono_profiler_set_thread_name_callback(handle, on_thread_name);
	mono_profiler_set_runtime_initialized_callback(handle, on_initialized);
	return true;
}

#endif
