/* Chooses between the agent's unwinder and Mono's walk, and can compare the two. */
#include "unwind/backtrace.h"

#include <inttypes.h>
#include <mono/metadata/appdomain.h>
#include <mono/metadata/loader.h>

#include "agent/lines.h"
#include "agent/messages.h"
#include "agent/methods.h"

static _Atomic uint64_t checked, differing, left_to_mono;

struct frame_collector {
	uint64_t *frames;
	uint32_t *offsets;
	size_t count, limit;
};

static mono_bool on_frame(MonoMethod *method, int32_t native_offset, int32_t il_offset,
                          mono_bool managed, void *data)
{
	struct frame_collector *collector = data;

	(void)il_offset;
	(void)managed;
	collector->offsets[collector->count] = (uint32_t)MAX(native_offset, 0);
	collector->frames[collector->count++] = (uintptr_t)method;
	return collector->count == collector->limit;
}

/* Stores MonoMethod pointers and offsets, leaf first. */
static size_t walk_stack(struct agent_thread *thread, size_t limit)
{
	struct frame_collector collector = {
		.frames = thread->backtrace, .offsets = thread->offsets, .limit = limit};

	if (mono_domain_get())
		mono_stack_walk_no_il(on_frame, &collector);
	return collector.count;
}

struct mlpd_stack backtrace_finish(uint64_t *frames, size_t count)
{
	if (count > agent.settings.max_frames)
		frames[count - 1] = METHOD_TRUNCATED;
	for (size_t i = 0; i < count / 2; i++) {
		uint64_t leafward = frames[i];

		frames[i] = frames[count - 1 - i];
		frames[count - 1 - i] = leafward;
	}
	return (struct mlpd_stack){.methods = frames, .depth = count};
}

struct mlpd_stack backtrace_stack(struct agent_thread *thread, const struct encoded_stack *frames)
{
	uint64_t *ids = thread->backtrace;
	size_t limit = agent.settings.max_frames + 1, count = 0;

	if (frames) {
		for (; count < frames->depth && count < limit; count++)
			ids[count] = frames->methods[frames->depth - 1 - count];
	} else {
		thread->walking = true;
		count = walk_stack(thread, limit);
		for (size_t i = 0; i < count; i++) {
			uint32_t id = methods_id((MonoMethod *)(uintptr_t)ids[i]);

			ids[i] = lines_id((struct code_place){id, 0, thread->offsets[i]}, NULL);
		}
		thread->walking = false;
	}
	return backtrace_finish(ids, count);
}

void backtrace_capture(struct agent_thread *thread, struct mlpd_event *event,
                       struct mlpd_stack *stack)
{
	struct encoded_stack frames;

	if (!backtrace_is_wanted(thread))
		return;

	bool is_unwound = backtrace_unwind(thread, event->kind, &frames);
	*stack = backtrace_stack(thread, is_unwound ? &frames : NULL);
	event->flags |= MLPD_HAS_STACK;

	uint32_t check = is_unwound && event->kind == MLPD_THROW && agent.settings.lines
	                         ? unwind_failed_check(&thread->unwinder)
	                         : 0;
	if (check && stack->depth)
		thread->backtrace[stack->depth - 1] = check;
}

/*
 * Mono reports a generic instantiation where the agent reports the shared code. Both have the same
 * token.
 */
static bool is_same(MonoMethod *theirs, const struct unwind_frame *ours)
{
	MonoJitInfo *info;

	if (methods_find(theirs) == ours->id)
		return true;
	info = mono_jit_info_table_find(mono_domain_get(), (void *)(ours->pc - 1));
	return info &&
	       strcmp(mono_method_get_name(theirs),
	              mono_method_get_name(mono_jit_info_get_method(info))) == 0 &&
	       mono_method_get_token(theirs) ==
	               mono_method_get_token(mono_jit_info_get_method(info));
}

void backtrace_check(struct agent_thread *thread, const struct encoded_stack *frames)
{
	checked++;
	if (!frames) {
		left_to_mono++;
		return;
	}

	size_t count = walk_stack(thread, SETTINGS_MAX_FRAMES);
	bool same = count == frames->depth;
	for (size_t i = 0; same && i < thread->unwinder.count; i++) {
		const struct unwind_frame *frame = &thread->unwinder.stack[i];

		same = !frame->id ||
		       is_same((MonoMethod *)(uintptr_t)thread->backtrace[--count], frame);
	}
	if (!same)
		differing++;
}

void backtrace_report(void)
{
	if (agent.settings.check)
		messages_print("check: %" PRIu64 " stacks, %" PRIu64 " differ, %" PRIu64
		               " left to Mono",
		               checked, differing, left_to_mono);
}
