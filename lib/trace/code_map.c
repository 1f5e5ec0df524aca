/* Collects the address ranges of code, and resolves a sampled address against them. */
#include "trace/code_map.h"

#include "runtime/method_name.h"
#include "trace/process.h"

/* On x86-64, Mono maps all compiled code within the second gigabyte. */
#define JIT_SPAN (1U << 30)

/* Mono finds sizeless symbols by asking dladdr about each sampled block of this many bytes. */
#define SYMBOL_BLOCK 512U

static bool add(struct process *process, struct ranges *ranges, struct range range,
                const char *name)
{
	range.name = intern_text(&process->text, name);
	return range.name && ranges_add(ranges, range);
}

static const char *helper_name(const struct mlpd_helper *helper)
{
	static const char *const names[] = {
		[MLPD_HELPER_METHOD_BODY] = "method body",
		[MLPD_HELPER_METHOD_TRAMPOLINE] = "method",
		[MLPD_HELPER_UNBOX_TRAMPOLINE] = "unbox",
		[MLPD_HELPER_IMT_TRAMPOLINE] = "interface dispatch",
		[MLPD_HELPER_GENERICS_TRAMPOLINE] = "generics",
		[MLPD_HELPER_SPECIFIC_TRAMPOLINE] = "specific",
		[MLPD_HELPER_MONITOR] = "monitor",
		[MLPD_HELPER_DELEGATE_INVOKE] = "delegate invoke",
		[MLPD_HELPER_EXCEPTION_HANDLING] = "exception handling",
	};

	if (helper->kind == MLPD_HELPER_SPECIFIC_TRAMPOLINE && *helper->name)
		return helper->name;
	return helper->kind < COUNT_OF(names) && names[helper->kind] ? names[helper->kind]
	                                                             : "other";
}

bool code_map_add(struct process *process, const struct mlpd_event *e)
{
	struct code_map *code = &process->code;
	struct range range = {.time_ns = e->time_ns};

	switch (e->kind) {
	case MLPD_JIT:
		range.start = e->jit.address;
		range.size = e->jit.address && e->jit.size < MAX_METHOD_BYTES ? e->jit.size : 0;
		range.value = e->jit.method;
		return add(process, &code->methods, range, e->jit.name) &&
		       (!range.size || map_set(&code->has_range, e->jit.method, 1));
	case MLPD_HELPER:
		range.start = e->helper.address;
		range.size = e->helper.size < MAX_METHOD_BYTES ? e->helper.size : 0;
		range.value = e->helper.kind;
		return add(process, &code->helpers, range, helper_name(&e->helper));
	case MLPD_SYMBOL:
		range.start = e->symbol.address;
		range.size = e->symbol.size ? e->symbol.size
		                            : SYMBOL_BLOCK - e->symbol.address % SYMBOL_BLOCK;
		return !*e->symbol.name ||
		       add(process, e->symbol.size ? &code->symbols : &code->sizeless_symbols,
		           range, e->symbol.name);
	default:
		range.start = e->binary.address;
		range.size = e->binary.size;
		/* GNU basename, which leaves its argument alone. */
		return !*basename(e->binary.name) ||
		       add(process, &code->binaries, range, basename(e->binary.name));
	}
}

static struct code_location in_method(struct process *process, uint64_t method, uint64_t time_ns)
{
	return (struct code_location){LOCATION_METHOD, method,
	                              process_name(process, ROLE_METHOD, method, time_ns)};
}

static struct code_location in_helper(const struct range *helper, uint64_t ip)
{
	bool trampoline = helper->value >= MLPD_HELPER_METHOD_TRAMPOLINE &&
	                  helper->value <= MLPD_HELPER_SPECIFIC_TRAMPOLINE;

	return (struct code_location){trampoline ? LOCATION_TRAMPOLINE : LOCATION_HELPER, ip,
	                              helper->name};
}

/* Whether an address that no range holds lies among compiled code rather than native code. */
static bool among_methods(struct code_map *code, uint64_t ip)
{
	uint64_t distance = ranges_distance(&code->methods, ip);

	return (distance < JIT_SPAN || !code->methods.all.count) &&
	       distance <= ranges_distance(&code->symbols, ip) &&
	       distance <= ranges_distance(&code->sizeless_symbols, ip);
}

struct code_location code_map_locate(struct process *process, uint64_t ip, uint64_t innermost,
                                     uint64_t time_ns)
{
	struct code_map *code = &process->code;
	struct code_location frame = in_method(process, innermost, time_ns);
	const struct range *range;
	struct overlap overlap;

	/* A native call's wrapper shares its range with the method that it wraps. */
	ranges_gather(&code->methods, ip, time_ns, &overlap);
	for (size_t i = 0; innermost && i < overlap.count; i++)
		if (overlap.items[i]->value == innermost || overlap.items[i]->name == frame.name)
			return frame;
	if ((range = ranges_pick(&overlap, time_ns)))
		return (struct code_location){LOCATION_METHOD, range->value,
		                              *range->name ? range->name : NULL};
	ranges_gather(&code->helpers, ip, time_ns, &overlap);
	if ((range = ranges_pick(&overlap, time_ns)))
		return range->value == MLPD_HELPER_METHOD_BODY && innermost ? frame
		                                                            : in_helper(range, ip);
	if ((range = ranges_find(&code->symbols, ip)) ||
	    (range = ranges_find(&code->sizeless_symbols, ip)) ||
	    (range = ranges_find(&code->binaries, ip)))
		return (struct code_location){LOCATION_NATIVE, ip, range->name};

	/* From version 11 a method's range is often missing, so fall back on the frame. */
	if (innermost && !map_get(&code->has_range, innermost) &&
	    !(frame.name && method_native_target(frame.name)) && among_methods(code, ip))
		return frame;
	return (struct code_location){LOCATION_NATIVE, ip, NULL};
}

struct code_location code_map_locate_sample(struct process *process, const struct mlpd_event *e)
{
	uint64_t innermost = code_map_innermost(&e->sample.stack);

	return e->sample.count ? code_map_locate(process, e->sample.ips[0], innermost, e->time_ns)
	                       : in_method(process, innermost, e->time_ns);
}

const char *const code_location_tags[] = {[LOCATION_METHOD] = "",
                                          [LOCATION_TRAMPOLINE] = "[trampoline] ",
                                          [LOCATION_HELPER] = "[helper] ",
                                          [LOCATION_NATIVE] = METHOD_NATIVE_TAG};

void code_location_format(const struct code_location *location, struct out *out)
{
	out_text(out, code_location_tags[location->kind]);
	if (location->name)
		out_text(out, location->name);
	else
		out_hex(out, location->id);
}

void code_map_free(struct code_map *code)
{
	ranges_free(&code->methods);
	ranges_free(&code->helpers);
	ranges_free(&code->symbols);
	ranges_free(&code->binaries);
	ranges_free(&code->sizeless_symbols);
	map_free(&code->has_range);
}
