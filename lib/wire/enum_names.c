/* The tables of names for the enum values in events. */
#include "wire/enum_names.h"

#include <string.h>

#include "mlpd.h"

const struct enum_entry variant_names[] = {
	{MLPD_VARIANT_NONE, "none"},
	{MLPD_VARIANT_EARLY14, "early14"},
	{MLPD_VARIANT_FALSE15, "false15"},
	{0},
};

const struct enum_entry gc_phase_names[] = {
	{MLPD_GC_START, "start"},
	{MLPD_GC_MARK_START, "mark_start"},
	{MLPD_GC_MARK_END, "mark_end"},
	{MLPD_GC_RECLAIM_START, "reclaim_start"},
	{MLPD_GC_RECLAIM_END, "reclaim_end"},
	{MLPD_GC_END, "end"},
	{MLPD_GC_STOPPING, "stopping"},
	{MLPD_GC_STOPPED, "stopped"},
	{MLPD_GC_RESTARTING, "restarting"},
	{MLPD_GC_RESTARTED, "restarted"},
	{MLPD_GC_STOPPING_LOCKED, "stopping_locked"},
	{MLPD_GC_RESTARTED_UNLOCKED, "restarted_unlocked"},
	{0},
};

const struct enum_entry handle_names[] = {
	{MLPD_HANDLE_WEAK, "weak"},
	{MLPD_HANDLE_WEAK_TRACKING, "weak_tracking"},
	{MLPD_HANDLE_NORMAL, "normal"},
	{MLPD_HANDLE_PINNED, "pinned"},
	{0},
};

const struct enum_entry clause_names[] = {
	{MLPD_CLAUSE_CATCH, "catch"},
	{MLPD_CLAUSE_FILTER, "filter"},
	{MLPD_CLAUSE_FINALLY, "finally"},
	{MLPD_CLAUSE_FAULT, "fault"},
	{0},
};

const struct enum_entry monitor_names[] = {
	{MLPD_MONITOR_CONTENTION, "contention"},
	{MLPD_MONITOR_ACQUIRED, "acquired"},
	{MLPD_MONITOR_FAILED, "failed"},
	{0},
};

const struct enum_entry root_names[] = {
	{MLPD_ROOT_STACK, "stack"},   {MLPD_ROOT_FINALIZER, "finalizer"},
	{MLPD_ROOT_HANDLE, "handle"}, {MLPD_ROOT_OTHER, "other"},
	{MLPD_ROOT_MISC, "misc"},     {0},
};

const struct enum_entry root_source_names[] = {
	{MLPD_SOURCE_EXTERNAL, "external"},
	{MLPD_SOURCE_STACK, "stack"},
	{MLPD_SOURCE_FINALIZER_QUEUE, "finalizer_queue"},
	{MLPD_SOURCE_STATIC, "static"},
	{MLPD_SOURCE_THREAD_STATIC, "thread_static"},
	{MLPD_SOURCE_CONTEXT_STATIC, "context_static"},
	{MLPD_SOURCE_GC_HANDLE, "gc_handle"},
	{MLPD_SOURCE_JIT, "jit"},
	{MLPD_SOURCE_THREADING, "threading"},
	{MLPD_SOURCE_DOMAIN, "domain"},
	{MLPD_SOURCE_REFLECTION, "reflection"},
	{MLPD_SOURCE_MARSHAL, "marshal"},
	{MLPD_SOURCE_THREAD_POOL, "thread_pool"},
	{MLPD_SOURCE_DEBUGGER, "debugger"},
	{MLPD_SOURCE_HANDLE_STACK, "handle_stack"},
	{MLPD_SOURCE_EPHEMERON, "ephemeron"},
	{MLPD_SOURCE_TOGGLE_REFERENCE, "toggle_reference"},
	{0},
};

const struct enum_entry sample_names[] = {
	{MLPD_SAMPLE_CYCLES, "cycles"},
	{MLPD_SAMPLE_INSTRUCTIONS, "instructions"},
	{MLPD_SAMPLE_CACHE_MISSES, "cache_misses"},
	{MLPD_SAMPLE_CACHE_REFERENCES, "cache_references"},
	{MLPD_SAMPLE_BRANCHES, "branches"},
	{MLPD_SAMPLE_BRANCH_MISSES, "branch_misses"},
	{0},
};

const struct enum_entry section_names[] = {
	{MLPD_SECTION_JIT, "jit"},           {MLPD_SECTION_GC, "gc"},
	{MLPD_SECTION_METADATA, "metadata"}, {MLPD_SECTION_GENERICS, "generics"},
	{MLPD_SECTION_SECURITY, "security"}, {MLPD_SECTION_RUNTIME, "runtime"},
	{MLPD_SECTION_SYSTEM, "system"},     {MLPD_SECTION_PERFORMANCE, "performance"},
	{MLPD_SECTION_PROFILER, "profiler"}, {MLPD_SECTION_INTERPRETER, "interpreter"},
	{MLPD_SECTION_TIERED, "tiered"},     {0},
};

const struct enum_entry counter_names[] = {
	{MLPD_COUNTER_INT, "int"},
	{MLPD_COUNTER_UINT, "uint"},
	{MLPD_COUNTER_WORD, "word"},
	{MLPD_COUNTER_LONG, "long"},
	{MLPD_COUNTER_ULONG, "ulong"},
	{MLPD_COUNTER_DOUBLE, "double"},
	{MLPD_COUNTER_STRING, "string"},
	{MLPD_COUNTER_INTERVAL, "interval"},
	{0},
};

const struct enum_entry unit_names[] = {
	{MLPD_UNIT_RAW, "raw"},     {MLPD_UNIT_BYTES, "bytes"},           {MLPD_UNIT_TIME, "time"},
	{MLPD_UNIT_COUNT, "count"}, {MLPD_UNIT_PERCENTAGE, "percentage"}, {0},
};

const struct enum_entry variance_names[] = {
	{MLPD_VARIANCE_UNKNOWN, "unknown"},
	{MLPD_VARIANCE_MONOTONIC, "monotonic"},
	{MLPD_VARIANCE_CONSTANT, "constant"},
	{MLPD_VARIANCE_VARIABLE, "variable"},
	{0},
};

const struct enum_entry helper_names[] = {
	{MLPD_HELPER_UNKNOWN, "unknown"},
	{MLPD_HELPER_METHOD_BODY, "method_body"},
	{MLPD_HELPER_METHOD_TRAMPOLINE, "method_trampoline"},
	{MLPD_HELPER_UNBOX_TRAMPOLINE, "unbox_trampoline"},
	{MLPD_HELPER_IMT_TRAMPOLINE, "imt_trampoline"},
	{MLPD_HELPER_GENERICS_TRAMPOLINE, "generics_trampoline"},
	{MLPD_HELPER_SPECIFIC_TRAMPOLINE, "specific_trampoline"},
	{MLPD_HELPER_OTHER, "other"},
	{MLPD_HELPER_MONITOR, "monitor"},
	{MLPD_HELPER_DELEGATE_INVOKE, "delegate_invoke"},
	{MLPD_HELPER_EXCEPTION_HANDLING, "exception_handling"},
	{0},
};

const struct enum_entry sync_names[] = {
	{MLPD_SYNC_PERIODIC, "periodic"},
	{MLPD_SYNC_WORLD_STOPPED, "world_stopped"},
	{MLPD_SYNC_WORLD_RESTARTING, "world_restarting"},
	{0},
};

const char *enum_name(const struct enum_entry *table, uint32_t value)
{
	while (table->text && table->value != value)
		table++;
	return table->text;
}

const struct enum_entry *enum_value(const struct enum_entry *table, const char *text)
{
	for (; table->text; table++)
		if (strcmp(table->text, text) == 0)
			return table;
	return NULL;
}
