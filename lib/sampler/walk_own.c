/*
 * Walks a sample's stack by the unwind tables of native code and the prologues of managed code.
 * Where neither gives a rule, as in a trampoline, the walk searches the stack for the return
 * address.
 */
#include "sampler/walker.h"

#if CAN_UNWIND

#include <errno.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "agent/lines.h"
#include "agent/methods.h"
#include "unwind/codemap.h"
#include "unwind/native_functions.h"
#include "unwind/prologue.h"

#define WORD sizeof(uintptr_t)
#define MAX_SEARCHES 32
#define MAX_SEARCHED_BYTES (16U << 10)
#define GUARD_BYTES (128U << 10) /* exceeds Mono's guard area at the end of a stack */
#define MAX_STEPS (4 * SETTINGS_MAX_FRAMES)

#define INDIRECT 0xff /* opcode of indirect calls and jumps; the next byte says which */
#define INDIRECT_KIND 0x38
#define INDIRECT_CALL 0x10
#define LONGEST_CALL 7

_Static_assert(WORD == sizeof(greg_t), "a signal's saved registers are read as words");

struct stack_reader {
	uintptr_t *copy;     /* buffer for another thread's page; NULL for the caller's own stack */
	uintptr_t page;      /* the page that is known to be readable, or is in `copy` */
	uintptr_t low, high; /* bounds of the part that is sure to be readable */
};

struct frame_cursor {
	uintptr_t pc, sp, bp;
	bool knows_bp;
	bool interrupted; /* pc is an interrupted instruction, not a return address */
};

/* Describes the code at a cursor's pc. */
struct code_info {
	uintptr_t start, size; /* 0 if no method or function is known there */
	uint32_t method;       /* 0 for code that is not a managed method */
	struct frame_rule rule;
};

/*
 * rt_sigprocmask reads the mask before it rejects the operation -1, so a bad address gives EFAULT
 * instead of EINVAL.
 */
static bool is_readable(uintptr_t address)
{
	return syscall(SYS_rt_sigprocmask, -1, address, NULL, sizeof(uint64_t)) < 0 &&
	       errno == EINVAL;
}

static bool load_page(const struct stack_reader *stack, uintptr_t page)
{
	struct iovec to = {stack->copy, WALKER_PAGE_BYTES},
		     from = {(void *)page, WALKER_PAGE_BYTES};

	if (stack->copy)
		return process_vm_readv(gettid(), &to, 1, &from, 1, 0) == WALKER_PAGE_BYTES;
	return (page >= stack->low && page < stack->high) || is_readable(page);
}

static bool read_word(struct stack_reader *stack, uintptr_t address, uintptr_t *word)
{
	uintptr_t page = address & -(uintptr_t)WALKER_PAGE_BYTES;

	if (address % WORD || !page || (page != stack->page && !load_page(stack, page)))
		return false;
	stack->page = page;
	*word = stack->copy ? stack->copy[(address - page) / WORD] : *(const uintptr_t *)address;
	return true;
}

/* A return address lies after the call, perhaps in the next line or even the next method. */
static uintptr_t instruction_of(const struct frame_cursor *at)
{
	return at->interrupted ? at->pc : at->pc - 1;
}

static struct code_info find_code(const struct frame_cursor *at)
{
	uintptr_t pc = instruction_of(at);
	struct code_range range = codemap_range(pc);

	if (range.id)
		return (struct code_info){.start = range.start,
		                          .size = range.size,
		                          .method = range.id,
		                          .rule = prologue_rule_at((const uint8_t *)range.start,
		                                                   at->interrupted ? range.size : 0,
		                                                   at->pc - range.start,
		                                                   at->knows_bp)};

	struct native_function function = range.size ? (struct native_function){0} : cfi_find(pc);
	return (struct code_info){
		.start = function.start, .size = function.size, .rule = function.rule};
}

static bool leave_signal_handler(struct stack_reader *stack, struct frame_cursor *at)
{
	uintptr_t all = at->sp + offsetof(ucontext_t, uc_mcontext.gregs);

	at->knows_bp = at->interrupted = true;
	return read_word(stack, all + REG_RIP * WORD, &at->pc) &&
	       read_word(stack, all + REG_RBP * WORD, &at->bp) &&
	       read_word(stack, all + REG_RSP * WORD, &at->sp);
}

/* Moves to the caller. If that fails, the cursor stays as it was. */
static bool step(struct stack_reader *stack, struct frame_cursor *at, struct frame_rule rule)
{
	struct frame_cursor next = {.bp = at->bp, .knows_bp = at->knows_bp || rule.rbp_below};
	bool ok = rule.base == FRAME_BY_RSP || (rule.base == FRAME_BY_RBP && at->knows_bp);

	next.sp = (rule.base == FRAME_BY_RSP ? at->sp : at->bp) + (uintptr_t)rule.top;
	if (rule.base == FRAME_REALIGNED) {
		ok = at->knows_bp && read_word(stack, at->bp - (uintptr_t)rule.top, &next.sp);
		rule.rbp_below = (int64_t)(next.sp - at->bp);
	}
	if (rule.base == FRAME_SIGNAL) {
		next = *at;
		ok = leave_signal_handler(stack, &next);
	} else {
		ok = ok && next.sp > at->sp &&
		     (!rule.rbp_below ||
		      read_word(stack, next.sp - (uintptr_t)rule.rbp_below, &next.bp)) &&
		     read_word(stack, next.sp - WORD, &next.pc);
	}
	if (ok)
		*at = next;
	return ok;
}

/* Mono makes the generic trampolines before it reports any code to the agent. */
static struct frame_rule rule_outside_known_code(const struct frame_cursor *at)
{
	return at->interrupted ? (struct frame_rule){.base = FRAME_UNKNOWN}
	                       : prologue_trampoline_rule((const uint8_t *)at->pc);
}

/*
 * Whether the instruction before `pc` is a call that can have led to `callee`. Stale return
 * addresses remain in a frame's unused words, and most of them follow a call of another function.
 */
static bool follows_call(uintptr_t pc, const struct code_info *caller,
                         const struct code_info *callee)
{
	const uint8_t *end = (const uint8_t *)pc;
	size_t before = pc - caller->start;

	if (before >= CALL_DIRECT_BYTES && end[-CALL_DIRECT_BYTES] == CALL_DIRECT) {
		int32_t distance;

		memcpy(&distance, end - sizeof(distance), sizeof(distance));

		struct code_info target = find_code(
			&(struct frame_cursor){.pc = pc + (uintptr_t)(intptr_t)distance + 1});
		/* Native functions often end by jumping to one another, and methods seldom do. */
		return target.start == callee->start || !target.size ||
		       (!target.method && !callee->method && (callee->size || caller->method));
	}
	for (size_t length = 2; length <= LONGEST_CALL && length <= before; length++)
		if (*(end - length) == INDIRECT &&
		    (*(end - length + 1) & INDIRECT_KIND) == INDIRECT_CALL)
			return true;
	return false;
}

/* Whether one more step from the candidate frame `at` also arrives in code. */
static bool has_plausible_caller(struct stack_reader *stack, struct frame_cursor at,
                                 struct frame_rule rule)
{
	if (rule.base == FRAME_LAST || (!at.knows_bp && rule.base != FRAME_BY_RSP))
		return true;
	return step(stack, &at, rule) && (codemap_range(at.pc).size || cfi_file(at.pc).path ||
	                                  rule_outside_known_code(&at).base != FRAME_UNKNOWN);
}

static bool search_for_caller(struct stack_reader *stack, struct frame_cursor *at,
                              const struct code_info *callee)
{
	uintptr_t word;

	for (uintptr_t slot = at->sp;
	     slot - at->sp < MAX_SEARCHED_BYTES && read_word(stack, slot, &word); slot += WORD) {
		/* Only code without a frame is sure to have preserved rbp. */
		struct frame_cursor found = {.pc = word,
		                             .sp = slot + WORD,
		                             .bp = at->bp,
		                             .knows_bp = at->knows_bp && slot == at->sp};
		struct code_info caller = find_code(&found);

		if (caller.size && follows_call(word, &caller, callee) &&
		    has_plausible_caller(stack, found, caller.rule)) {
			*at = found;
			return true;
		}
	}
	return false;
}

/* Mono announces only those precompiled methods that are called through its tables. */
static bool is_in_precompiled_image(uintptr_t pc)
{
	const char *path = cfi_file(pc).path;

	return path && (strstr(path, ".dll.so") || strstr(path, ".exe.so"));
}

/*
 * Adds a frame, and returns false once the stack is full. Native functions become frames only on
 * the leaf side of the innermost managed frame. A native leaf gets no frame, since the sample's
 * address names that function.
 */
static bool add_frame(struct walker *walker, const struct frame_cursor *at,
                      const struct code_info *code, bool is_leaf, bool *has_managed)
{
	struct code_place place = {code->method, code->start, instruction_of(at) - code->start};
	uint32_t id = lines_id(place, walker->names);

	if (!id && code->size && !*has_managed)
		id = native_functions_id(code->start, code->size);
	else if (!code->size && is_in_precompiled_image(at->pc))
		id = native_functions_id(at->pc, 1);
	*has_managed |= code->method != 0;
	if (!id || (is_leaf && !code->method))
		return true;
	return walker_add(walker, id, code->size ? at->pc - code->start : 0);
}

static void walk(struct walker *walker, struct stack_reader stack, struct frame_cursor at)
{
	bool has_managed = false;
	int searches = 0;

	walker->addresses[0] = at.pc;
	for (int steps = 0; steps < MAX_STEPS; steps++) {
		struct code_info code = find_code(&at);
		bool has_room = add_frame(walker, &at, &code, !steps, &has_managed);

		/* Only Mono can find the interpreter's frames, and not in a signal handler. */
		if (methods_interpreted || !agent.settings.max_frames) {
			walker->count = 0;
			return;
		}
		if (!has_room || code.rule.base == FRAME_LAST)
			return;
		if (step(&stack, &at, code.size ? code.rule : rule_outside_known_code(&at)))
			continue;
		if (++searches > MAX_SEARCHES || !search_for_caller(&stack, &at, &code))
			break;
	}
	walker->is_cut = true;
}

void walk_interrupted(struct walker *walker, siginfo_t *info, ucontext_t *context)
{
	const greg_t *all = context->uc_mcontext.gregs;
	const struct unwinder *own = thread_current ? &thread_current->unwinder : NULL;
	uintptr_t sp = (uintptr_t)all[REG_RSP];
	bool is_on_own_stack = own && sp > own->low + GUARD_BYTES && sp < own->high;

	(void)info;
	walk(walker, (struct stack_reader){.low = sp, .high = is_on_own_stack ? own->high : 0},
	     (struct frame_cursor){.pc = (uintptr_t)all[REG_RIP],
	                           .sp = sp,
	                           .bp = (uintptr_t)all[REG_RBP],
	                           .knows_bp = true,
	                           .interrupted = true});
}

void walk_blocked(struct walker *walker, uintptr_t pc, uintptr_t sp)
{
	walk(walker, (struct stack_reader){.copy = walker->page},
	     (struct frame_cursor){.pc = pc, .sp = sp, .interrupted = true});
}

bool walk_install(void)
{
	return true;
}

#endif
