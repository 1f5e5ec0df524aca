/* Walks the calling thread's stack by cached rules, and reuses the unchanged frames. */
#include "unwind/unwind.h"

#include <mono/metadata/appdomain.h>

#include "agent/lines.h"
#include "agent/methods.h"
#include "unwind/codemap.h"
#include "unwind/native_functions.h"
#include "unwind/prologue.h"

#define WORD ((int64_t)sizeof(uintptr_t))
#define MASK(bits) ((1U << (bits)) - 1)
#define MAX_ID MASK(RULE_ID_BITS)

/* The linker's bounds of the functions that are UNWIND_HIDDEN. */
extern const char hidden_start[] __asm__("__start_mlpd_hidden")
	__attribute__((visibility("hidden")));
extern const char hidden_end[] __asm__("__stop_mlpd_hidden") __attribute__((visibility("hidden")));

void unwind_prepare(struct unwinder *unwinder)
{
	pthread_attr_t attributes;
	size_t size;
	void *low;

	if (unwinder->high || pthread_getattr_np(pthread_self(), &attributes) != 0)
		return;
	if (pthread_attr_getstack(&attributes, &low, &size) == 0) {
		unwinder->low = (uintptr_t)low;
		unwinder->high = unwinder->low + size;
	}
	pthread_attr_destroy(&attributes);
}

static inline bool is_on_stack(const struct unwinder *unwinder, uintptr_t word)
{
	return word > unwinder->low && word < unwinder->high && word % WORD == 0;
}

/* Moves to the caller, reading only the thread's stack. */
static inline bool unwind_step(const struct unwinder *unwinder, struct registers *r,
                               struct frame_rule rule)
{
	uintptr_t top = (rule.base == FRAME_BY_RBP ? r->bp : r->sp) + (uintptr_t)rule.top;

	if (unlikely(rule.base != FRAME_BY_RSP && rule.base != FRAME_BY_RBP)) {
		if (rule.base != FRAME_REALIGNED ||
		    !is_on_stack(unwinder, r->bp - (uintptr_t)rule.top))
			return false;
		top = *(const uintptr_t *)(r->bp - (uintptr_t)rule.top);
		rule.rbp_below = (int64_t)(top - r->bp);
	}

	uintptr_t saved = top - (uintptr_t)rule.rbp_below;
	if (top <= r->sp || top > unwinder->high || top % WORD || saved <= unwinder->low ||
	    saved > top)
		return false;
	r->pc = ((const uintptr_t *)top)[-1];
	r->sp = top;
	if (rule.rbp_below)
		r->bp = *(const uintptr_t *)saved;
	return true;
}

/* Precompiled methods can call each other without Mono ever announcing the callee. */
static struct code_range find_method(uintptr_t pc, bool ask_mono)
{
	struct code_range range = codemap_range(pc);
	MonoJitInfo *info;

	if (!range.id && ask_mono && mono_domain_get() &&
	    (info = mono_jit_info_table_find(mono_domain_get(), (void *)pc))) {
		methods_add_code(info);
		range = codemap_range(pc);
	}
	return range;
}

static uint32_t id_at(struct code_range method, uintptr_t pc)
{
	return lines_id((struct code_place){method.id, method.start, pc - method.start}, NULL);
}

static struct frame_rule find_native_rule(struct cached_rule *cached, bool mixed)
{
	uintptr_t pc = cached->pc - 1;
	struct native_function function = cfi_find(pc);
	struct native_file file = cfi_file(pc);

	if (!file.path)
		return agent.handle ? prologue_trampoline_rule((const uint8_t *)cached->pc)
		                    : function.rule;
	if (!mixed || (pc >= (uintptr_t)hidden_start && pc < (uintptr_t)hidden_end))
		return function.rule;
	if (file.path == cfi_file((uintptr_t)find_native_rule).path)
		cached->kind = CODE_KIND_AGENT;
	else
		cached->id =
			native_functions_id(function.size ? function.start : pc, function.size) &
			MAX_ID;
	return function.rule;
}

static __attribute__((noinline)) struct cached_rule find_rule(uintptr_t pc, bool mixed)
{
	struct code_range method = find_method(pc - 1, !mixed);
	struct cached_rule cached = {.pc = pc,
	                             .id = id_at(method, pc - 1) & MAX_ID,
	                             .kind = method.id ? CODE_KIND_MANAGED : CODE_KIND_NATIVE};
	struct frame_rule rule = method.id
	                                 ? prologue_rule((const uint8_t *)method.start, method.size)
	                                 : find_native_rule(&cached, mixed);

	cached.top = (uint32_t)(rule.top / WORD) & MASK(RULE_TOP_BITS);
	cached.rbp_below = (uint32_t)(rule.rbp_below / WORD) & MASK(RULE_RBP_BITS);
	if (cached.top * WORD == rule.top && cached.rbp_below * WORD == rule.rbp_below)
		cached.base = rule.base & MASK(RULE_BASE_BITS);
	return cached;
}

static inline struct cached_rule *rule_at(struct unwinder *unwinder, uintptr_t pc, bool mixed)
{
	struct cached_rule *rule =
		&unwinder->rules[(pc * UINT64_C(0x9e3779b97f4a7c15) >> 40) % UNWIND_RULES];

	if (unlikely(rule->pc != pc))
		*rule = find_rule(pc, mixed);
	return rule;
}

/*
 * Counts the frames of the previous stack that still hold their return address. If the walk reaches
 * such a frame, that frame and all its callers are part of the current stack, since each return
 * address determines where the next return address lies.
 */
static inline size_t count_unchanged(const struct unwinder *unwinder, uintptr_t sp)
{
	const struct unwind_frame *stack = unwinder->stack;
	size_t count = 0;

	while (count < unwinder->count && (uintptr_t)(stack[count].slot + 1) >= sp &&
	       *stack[count].slot == stack[count].pc)
		count++;
	return count;
}

static inline void add_frame(struct unwinder *unwinder, struct unwind_frame *last, uint32_t id)
{
	uint8_t *bytes = unwinder->bytes;

	if (last->depth)
		last->length = (uint32_t)(fast_delta(bytes + last->length, id,
		                                     unwinder->methods[last->depth - 1]) -
		                          bytes);
	unwinder->methods[last->depth++] = id;
}

/* Appends the fresh frames to the kept frames, and returns the kind of the last frame. */
static ALWAYS_INLINE enum code_kind join(struct unwinder *unwinder, size_t kept, size_t fresh,
                                         bool mixed, struct encoded_stack *frames)
{
	struct unwind_frame last = kept ? unwinder->stack[kept - 1] : (struct unwind_frame){0};

	while (fresh--) {
		const struct unwind_frame *frame = &unwinder->fresh[fresh];

		if (mixed && frame->id && frame->kind == CODE_KIND_NATIVE &&
		    last.kind == CODE_KIND_MANAGED)
			add_frame(unwinder, &last, METHOD_TRANSITION);
		if (frame->id)
			add_frame(unwinder, &last, frame->id);
		if (mixed && (frame->id || frame->kind == CODE_KIND_AGENT) &&
		    last.kind != CODE_KIND_AGENT)
			last.kind = frame->kind;
		unwinder->stack[kept++] = (struct unwind_frame){.slot = frame->slot,
		                                                .pc = frame->pc,
		                                                .id = frame->id,
		                                                .kind = last.kind,
		                                                .depth = last.depth,
		                                                .length = last.length};
	}
	unwinder->count = kept;
	*frames = (struct encoded_stack){.methods = unwinder->methods,
	                                 .depth = last.depth,
	                                 .bytes = unwinder->bytes,
	                                 .length = last.length};
	return last.kind;
}

static void forget_if_stale(struct unwinder *unwinder)
{
	uint32_t freed = atomic_load_explicit(&methods_freed, memory_order_acquire);

	if (unwinder->freed == freed && unwinder->has_rules)
		return;
	if (unwinder->has_rules)
		memset(unwinder->rules, 0, sizeof(unwinder->rules));
	unwind_prepare(unwinder);
	unwinder->has_rules = true;
	unwinder->freed = freed;
	unwinder->count = 0;
}

/* Fills `fresh` up to the thread's first frame or a kept frame. False if the walk fails earlier. */
static ALWAYS_INLINE bool walk(struct unwinder *unwinder, struct registers r, bool mixed,
                               size_t *kept, size_t *fresh)
{
	bool on_stack = r.sp > unwinder->low && r.sp <= unwinder->high;

	*kept = on_stack ? count_unchanged(unwinder, r.sp) : 0;
	for (*fresh = 0; *fresh < UNWIND_FRAMES - 1;) {
		const uintptr_t *slot = (const uintptr_t *)r.sp - 1;

		while (*kept && unwinder->stack[*kept - 1].slot < slot)
			--*kept;
		if (*kept && unwinder->stack[*kept - 1].slot == slot)
			return *kept + *fresh <= UNWIND_FRAMES;

		struct cached_rule *rule = rule_at(unwinder, r.pc, mixed);
		unwinder->fresh[(*fresh)++] = (struct unwind_frame){
			.slot = slot, .pc = r.pc, .id = rule->id, .kind = rule->kind};
		if (rule->base == FRAME_LAST) {
			*kept = 0;
			return on_stack;
		}
		/*
		 * Do not cache a failure: a thread can run precompiled code before the loading
		 * thread has announced the code.
		 */
		if (mixed && rule->base == FRAME_UNKNOWN)
			rule->pc = 0;
		if (!on_stack || !unwind_step(unwinder, &r,
		                              (struct frame_rule){rule->base, rule->top * WORD,
		                                                  rule->rbp_below * WORD}))
			break;
	}
	return false;
}

bool unwind(struct unwinder *unwinder, struct registers r, struct encoded_stack *frames)
{
	size_t kept, fresh;

	forget_if_stale(unwinder);
	if (atomic_load_explicit(&methods_interpreted, memory_order_relaxed) ||
	    !walk(unwinder, r, false, &kept, &fresh))
		return false;
	join(unwinder, kept, fresh, false, frames);
	return true;
}

/* The index of the frame that the innermost managed frame has called. */
static size_t find_last_callee(const struct unwinder *unwinder)
{
	size_t callee = unwinder->count;

	while (callee && !unwinder->stack[callee - 1].id)
		callee--;
	return callee;
}

bool unwind_found_throw(const struct unwinder *unwinder)
{
	size_t callee = find_last_callee(unwinder);

	return callee < unwinder->count &&
	       prologue_is_in_thrower((const uint8_t *)unwinder->stack[callee].pc);
}

uint32_t unwind_failed_check(const struct unwinder *unwinder)
{
	size_t callee = find_last_callee(unwinder);

	if (!callee)
		return 0;

	uintptr_t pc = unwinder->stack[callee - 1].pc;
	struct code_range method = codemap_range(pc - 1);
	size_t offset = prologue_failed_check((const uint8_t *)method.start, pc - method.start,
	                                      unwinder->stack[callee].slot + 1);
	return method.id && offset ? id_at(method, method.start + offset) : 0;
}

bool unwind_mixed(struct unwinder *unwinder, struct registers r, struct encoded_stack *frames)
{
	size_t kept, fresh;

	forget_if_stale(unwinder);

	bool whole = walk(unwinder, r, true, &kept, &fresh);
	if (unlikely(!whole))
		unwinder->fresh[fresh++] = (struct unwind_frame){.id = METHOD_TRUNCATED};

	enum code_kind kind = join(unwinder, whole ? kept : 0, fresh, true, frames);
	if (unlikely(!whole))
		unwinder->count = 0;
	return kind != CODE_KIND_AGENT;
}
