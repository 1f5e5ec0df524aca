/* Everything here up to on_sample runs in a signal handler. */
#include "agent/sampler.h"

#include <errno.h>
#include <mono/metadata/loader.h>
#include <ucontext.h>

#include "agent/backtrace.h"
#include "agent/codemap.h"
#include "agent/methods.h"
#include "agent/natives.h"
#include "agent/prologue.h"

#define MONO_SAMPLER "Profiler Sampler"
#define MONO_SAMPLER_WAIT_NS (5 * (uint64_t)NS_PER_SECOND)

static sem_t mono_sampler_named;

/* From the leaf. */
struct walk {
	uint64_t *frames, *offsets;
	size_t count;
};

static bool is_full(const struct walk *walk)
{
	return walk->count > agent.settings.max_frames;
}

static void add(struct walk *walk, uint64_t method, uint64_t offset)
{
	walk->frames[walk->count] = method;
	walk->offsets[walk->count++] = offset;
}

/* The method is NULL in some precompiled code, and has no number yet in shared generic code. */
static mono_bool on_frame(MonoMethod *method, MonoDomain *domain, void *code, int offset,
                          void *data)
{
	const struct code_range *range = codemap_find((uintptr_t)code);
	uint32_t id = range && range->start == (uintptr_t)code ? range->id : 0;

	(void)domain;
	if (!id && method)
		id = methods_find(method);
	add(data, id ? id : METHOD_UNKNOWN, offset > 0 ? (uint64_t)offset : 0);
	return is_full(data);
}

#if CAN_UNWIND

/*
 * Mono's walk finds no managed frame under native code that was called without a wrapper. So step
 * out of native code first. The function that was hit is no frame, since its symbol names it.
 * False if the thread has no managed frames.
 */
static bool leave_native_code(struct thread *thread, struct walk *walk, struct registers *at)
{
	struct registers r = *at;
	bool managed = true;

	for (uintptr_t pc = r.pc; !is_full(walk) && !codemap_find(pc); pc = r.pc - 1) {
		struct native_function function = cfi_find(pc);
		uint32_t id = function.size ? natives_id(function.start, function.size) : 0;

		if (id && pc != r.pc)
			add(walk, id, r.pc - function.start);
		managed = function.rule.base != FRAME_LAST;
		if (r.sp <= thread->unwinder.low ||
		    !unwind_step(&thread->unwinder, &r, function.rule))
			break;
	}
	*at = r;
	return managed;
}

/*
 * Mono's walk is slow over precompiled code. This one gives up, and adds nothing, unless it comes
 * to the thread's first frame. If `hit`, the first address is no return address.
 */
static bool walk_quickly(struct thread *thread, struct walk *walk, struct registers r, bool hit)
{
	struct walk own = *walk;

	for (; !is_full(&own); hit = false) {
		const struct code_range *method = codemap_find(r.pc - !hit);
		struct frame_rule rule = {FRAME_UNKNOWN, 0, 0};

		if (!method) {
			rule = cfi_find(r.pc - !hit).rule;
		} else if (method->id) {
			const uint8_t *code = (const uint8_t *)method->start;

			add(&own, method->id, r.pc - method->start);
			if (!hit || prologue_holds_at(code, method->size, r.pc - method->start))
				rule = prologue_rule(code, method->size);
		}
		if (rule.base == FRAME_LAST)
			break;
		if (r.sp <= thread->unwinder.low || !unwind_step(&thread->unwinder, &r, rule))
			return false;
	}
	*walk = own;
	return true;
}

/* False if the rest is for Mono to walk, from the context as it is then. */
static bool walk_alone(struct thread *thread, struct walk *walk, ucontext_t *context)
{
	greg_t *all = context->uc_mcontext.gregs;
	uintptr_t sp = (uintptr_t)all[REG_RSP];
	struct registers r = {(uintptr_t)all[REG_RIP], sp, (uintptr_t)all[REG_RBP]};

	if (!leave_native_code(thread, walk, &r) || walk_quickly(thread, walk, r, r.sp == sp))
		return true;
	all[REG_RIP] = (greg_t)r.pc;
	all[REG_RSP] = (greg_t)r.sp;
	all[REG_RBP] = (greg_t)r.bp;
	return false;
}

#endif

static void walk_stack(struct thread *thread, struct walk *walk, const void *interrupted)
{
	ucontext_t context = *(const ucontext_t *)interrupted;

#if CAN_UNWIND
	if (!methods_interpreted && walk_alone(thread, walk, &context))
		return;
#else
	(void)thread;
#endif
	if (!is_full(walk))
		mono_stack_walk_async_safe(on_frame, &context, walk);
}

static void on_sample(PROFILER, const mono_byte *ip, const void *context)
{
	struct thread *thread = thread_current;
	int errnum = errno;

	if (nesting_is_watching() || !thread || !(agent.epoch & 1) || !agent.running)
		return;

	struct walk walk = {thread->sampled, thread->sampled_offsets + 1, 0};
	struct mlpd_event event = {MLPD_SAMPLE, .time_ns = clock_ns(),
	                           .thread = thread->samples.thread,
	                           .sample = {.ips = thread->sampled_offsets, .count = 1}};
	if (agent.settings.max_frames)
		walk_stack(thread, &walk, context);
	event.sample.stack = backtrace_finish(walk.frames, walk.count);
	thread->sampled_offsets[0] = (uintptr_t)ip;
	/* This version has no field for them, so mlpd-record finds them behind the address. */
	if (agent.settings.offsets)
		event.sample.count += backtrace_finish(walk.offsets, walk.count).depth;
	for (int periods = ticker_periods(&thread->ticker); periods--;)
		if (stream_put(&thread->samples, &event))
			thread->samples.chunk->tallies[TALLY_SAMPLES]++;
	errno = errnum;
}

void sampler_install(void)
{
	bool wall = agent.settings.sampler == SAMPLER_WALL;

	if (!agent.settings.sampler)
		return;
	if (!mono_profiler_enable_sampling(agent.handle)) {
		agent_say("another profiler samples already; taking no samples");
		agent.settings.sampler = SAMPLER_NONE;
		return;
	}
	sem_init(&mono_sampler_named, false, 0);
	ticker_install();
	mono_profiler_set_sample_mode(agent.handle,
	                              wall ? MONO_PROFILER_SAMPLE_MODE_REAL
	                                   : MONO_PROFILER_SAMPLE_MODE_NONE,
	                              (uint32_t)agent.settings.hz);
	mono_profiler_set_sample_hit_callback(agent.handle, on_sample);
}

void sampler_see_name(const char *name)
{
	if (agent.settings.sampler && name && strcmp(name, MONO_SAMPLER) == 0)
		sem_post(&mono_sampler_named);
}

/*
 * Mono's sampler thread tells the runtime not to wait for it at exit, and then names itself. A
 * program that ended before that would hang for good.
 */
void sampler_start(void)
{
	if (!agent.settings.sampler)
		return;

	struct timespec due = monotonic_timespec(monotonic_ns() + MONO_SAMPLER_WAIT_NS);
	while (sem_clockwait(&mono_sampler_named, CLOCK_MONOTONIC, &due) < 0 && errno == EINTR)
		continue;
	ticker_start();
}
