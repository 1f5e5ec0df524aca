#include "agent/unwind.h"

#include <mono/metadata/appdomain.h>

#include "agent/codemap.h"
#include "agent/methods.h"
#include "agent/prologue.h"

#define WORD ((int64_t)sizeof(uintptr_t))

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

/* Precompiled methods can call each other without Mono ever announcing the callee. */
static const struct code_range *find_method(uintptr_t pc)
{
	const struct code_range *range = codemap_find(pc);
	MonoJitInfo *info;

	if ((!range || !range->id) && mono_domain_get() &&
	    (info = mono_jit_info_table_find(mono_domain_get(), (void *)pc))) {
		methods_add_code(info);
		range = codemap_find(pc);
	}
	return range && range->id ? range : NULL;
}

static __attribute__((noinline)) struct known_rule learn(uintptr_t pc)
{
	const struct code_range *method = find_method(pc - 1);
	struct frame_rule rule =
		method ? prologue_rule((const uint8_t *)method->start, method->size)
		       : cfi_find(pc - 1).rule;
	struct known_rule known = {.pc = pc, .id = method ? method->id : 0};

	if (!method && rule.base == FRAME_UNKNOWN && !cfi_is_loaded(pc))
		rule = prologue_trampoline_rule((const uint8_t *)pc);
	known.top = (uint16_t)(rule.top / WORD);
	known.rbp_below = (uint16_t)(rule.rbp_below / WORD) & 0x3fffU;
	if (known.top * WORD == rule.top && known.rbp_below * WORD == rule.rbp_below)
		known.base = rule.base & 3U;
	return known;
}

static inline const struct known_rule *rule_at(struct unwinder *unwinder, uintptr_t pc)
{
	struct known_rule *rule =
		&unwinder->rules[(pc * UINT64_C(0x9e3779b97f4a7c15) >> 40) % UNWIND_RULES];

	if (unlikely(rule->pc != pc))
		*rule = learn(pc);
	return rule;
}

/*
 * How many steps of the last stack still hold their return address. One of those is still a frame
 * of this stack if the walk comes to it, and then so are all before it, since each return address
 * fixes where the next one lies.
 */
static inline size_t count_unchanged(const struct unwinder *unwinder, uintptr_t sp)
{
	const struct step *steps = unwinder->steps;
	size_t count = 0;

	while (count < unwinder->count && (uintptr_t)(steps[count].slot + 1) >= sp &&
	       *steps[count].slot == steps[count].pc)
		count++;
	return count;
}

/* Puts the fresh steps after those that are kept. */
static inline void join(struct unwinder *unwinder, size_t kept, size_t fresh,
                        struct quick_frames *frames)
{
	uint32_t depth = kept ? unwinder->steps[kept - 1].depth : 0;
	uint8_t *end = unwinder->bytes + (kept ? unwinder->steps[kept - 1].length : 0);
	uint64_t *methods = unwinder->methods;

	while (fresh--) {
		const struct step *step = &unwinder->fresh[fresh];

		if (step->id && depth)
			end = quick_delta(end, step->id, methods[depth - 1]);
		if (step->id)
			methods[depth++] = step->id;
		unwinder->steps[kept++] = (struct step){step->slot, step->pc, step->id, depth,
		                                        (uint32_t)(end - unwinder->bytes)};
	}
	unwinder->count = kept;
	*frames = (struct quick_frames){methods[0], methods[depth ? depth - 1 : 0], depth,
	                                unwinder->bytes, (size_t)(end - unwinder->bytes)};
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

bool unwind(struct unwinder *unwinder, struct registers r, struct quick_frames *frames)
{
	forget_if_stale(unwinder);
	if (!CAN_UNWIND || r.sp <= unwinder->low || r.sp > unwinder->high ||
	    atomic_load_explicit(&methods_interpreted, memory_order_relaxed))
		return false;

	size_t kept = count_unchanged(unwinder, r.sp), fresh = 0;
	for (;;) {
		const uintptr_t *slot = (const uintptr_t *)r.sp - 1;

		while (kept && unwinder->steps[kept - 1].slot < slot)
			kept--;
		if (kept && unwinder->steps[kept - 1].slot == slot)
			break;

		const struct known_rule *rule = rule_at(unwinder, r.pc);
		if (kept + fresh == UNWIND_STEPS)
			return false;
		unwinder->fresh[fresh++] = (struct step){.slot = slot, .pc = r.pc, .id = rule->id};
		if (rule->base == FRAME_LAST) {
			kept = 0;
			break;
		}
		if (!unwind_step(unwinder, &r,
		                 (struct frame_rule){rule->base, rule->top * WORD,
		                                     rule->rbp_below * WORD}))
			return false;
	}
	join(unwinder, kept, fresh, frames);
	return true;
}
