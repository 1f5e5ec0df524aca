/* The table of event kinds, and lookups in it. */
#include "wire/kinds.h"

#include <string.h>

#include "base/error.h"

#define NONE OWNER_NONE
#define THREAD OWNER_THREAD
#define SUBJECT OWNER_SUBJECT
#define LATER HAS_ALL_TIMES

/* clang-format off */
const struct kind kinds[KIND_LIMIT] = {
	/*                            name                  tag   stack meta owner   needs              timed */
	[MLPD_HEADER]             = {"header",             0,    0,    0, NONE,    ALWAYS,            ALWAYS},
	[MLPD_BUFFER]             = {"buffer",             0,    0,    0, NONE,    ALWAYS,            ALWAYS},
	[MLPD_ALLOC]              = {"alloc",              0x00, 0x10, 0, THREAD,  ALWAYS,            ALWAYS},
	[MLPD_GC_PHASE]           = {"gc_phase",           0x11, 0,    0, THREAD,  ALWAYS,            ALWAYS},
	[MLPD_GC_RESIZE]          = {"gc_resize",          0x21, 0,    0, NONE,    ALWAYS,            ALWAYS},
	[MLPD_GC_MOVES]           = {"gc_moves",           0x31, 0,    0, NONE,    ALWAYS,            ALWAYS},
	[MLPD_HANDLE_CREATE]      = {"handle_create",      0x41, 0x61, 0, THREAD,  ALWAYS,            ALWAYS},
	[MLPD_HANDLE_DESTROY]     = {"handle_destroy",     0x51, 0x71, 0, THREAD,  ALWAYS,            ALWAYS},
	[MLPD_FINALIZERS_START]   = {"finalizers_start",   0x81, 0,    0, THREAD,  HAS_FINALIZERS,    ALWAYS},
	[MLPD_FINALIZERS_END]     = {"finalizers_end",     0x91, 0,    0, THREAD,  HAS_FINALIZERS,    ALWAYS},
	[MLPD_FINALIZE_START]     = {"finalize_start",     0xa1, 0,    0, THREAD,  HAS_FINALIZERS,    ALWAYS},
	[MLPD_FINALIZE_END]       = {"finalize_end",       0xb1, 0,    0, THREAD,  HAS_FINALIZERS,    ALWAYS},
	[MLPD_CLASS_LOAD]         = {"class_load",         0x22, 0,    1, NONE,    ALWAYS,            ALWAYS},
	[MLPD_CLASS_UNLOAD]       = {"class_unload",       0x42, 0,    1, NONE,    HAS_CLASS_UNLOADS, ALWAYS},
	[MLPD_IMAGE_LOAD]         = {"image_load",         0x22, 0,    2, NONE,    ALWAYS,            ALWAYS},
	[MLPD_IMAGE_UNLOAD]       = {"image_unload",       0x42, 0,    2, NONE,    HAS_LIFETIMES,     ALWAYS},
	[MLPD_ASSEMBLY_LOAD]      = {"assembly_load",      0x22, 0,    3, NONE,    HAS_LIFETIMES,     ALWAYS},
	[MLPD_ASSEMBLY_UNLOAD]    = {"assembly_unload",    0x42, 0,    3, NONE,    HAS_LIFETIMES,     ALWAYS},
	[MLPD_DOMAIN_LOAD]        = {"domain_load",        0x22, 0,    4, NONE,    HAS_LIFETIMES,     ALWAYS},
	[MLPD_DOMAIN_UNLOAD]      = {"domain_unload",      0x42, 0,    4, NONE,    HAS_LIFETIMES,     ALWAYS},
	[MLPD_DOMAIN_NAME]        = {"domain_name",        0x02, 0,    4, NONE,    HAS_LIFETIMES,     ALWAYS},
	[MLPD_THREAD_START]       = {"thread_start",       0x22, 0,    5, SUBJECT, HAS_LIFETIMES,     ALWAYS},
	[MLPD_THREAD_END]         = {"thread_end",         0x42, 0,    5, SUBJECT, HAS_LIFETIMES,     ALWAYS},
	[MLPD_THREAD_NAME]        = {"thread_name",        0x02, 0,    5, SUBJECT, ALWAYS,            ALWAYS},
	[MLPD_CONTEXT_LOAD]       = {"context_load",       0x22, 0,    6, NONE,    HAS_LIFETIMES,     ALWAYS},
	[MLPD_CONTEXT_UNLOAD]     = {"context_unload",     0x42, 0,    6, NONE,    HAS_LIFETIMES,     ALWAYS},
	[MLPD_VTABLE_LOAD]        = {"vtable_load",        0x22, 0,    7, NONE,    HAS_VTABLES,       ALWAYS},
	[MLPD_ENTER]              = {"enter",              0x23, 0,    0, THREAD,  ALWAYS,            ALWAYS},
	[MLPD_LEAVE]              = {"leave",              0x13, 0,    0, THREAD,  ALWAYS,            ALWAYS},
	[MLPD_UNWIND]             = {"unwind",             0x33, 0,    0, THREAD,  ALWAYS,            ALWAYS},
	[MLPD_JIT]                = {"jit",                0x43, 0,    0, NONE,    ALWAYS,            ALWAYS},
	[MLPD_THROW]              = {"throw",              0x04, 0x84, 0, THREAD,  ALWAYS,            ALWAYS},
	[MLPD_CLAUSE]             = {"clause",             0x14, 0,    0, THREAD,  ALWAYS,            ALWAYS},
	[MLPD_MONITOR]            = {"monitor",            0x05, 0x85, 0, THREAD,  ALWAYS,            ALWAYS},
	[MLPD_HEAP_START]         = {"heap_start",         0x06, 0,    0, NONE,    ALWAYS,            ALWAYS},
	[MLPD_HEAP_END]           = {"heap_end",           0x16, 0,    0, NONE,    ALWAYS,            ALWAYS},
	[MLPD_HEAP_OBJECT]        = {"heap_object",        0x26, 0,    0, NONE,    ALWAYS,            LATER},
	[MLPD_ROOTS]              = {"roots",              0x36, 0,    0, NONE,    HAS_ROOTS,         LATER},
	[MLPD_ROOT_RANGE_ADD]     = {"root_range_add",     0x46, 0,    0, NONE,    HAS_ROOT_RANGES,   ALWAYS},
	[MLPD_ROOT_RANGE_REMOVE]  = {"root_range_remove",  0x56, 0,    0, NONE,    HAS_ROOT_RANGES,   ALWAYS},
	[MLPD_SAMPLE]             = {"sample",             0x07, 0,    0, SUBJECT, HAS_SAMPLES,       LATER},
	[MLPD_SYMBOL]             = {"symbol",             0x17, 0,    0, NONE,    HAS_SAMPLES,       LATER},
	[MLPD_BINARY]             = {"binary",             0x27, 0,    0, NONE,    HAS_BINARIES,      ALWAYS},
	[MLPD_COUNTER_INFO]       = {"counter_info",       0x37, 0,    0, NONE,    HAS_COUNTERS,      LATER},
	[MLPD_COUNTER_VALUES]     = {"counter_values",     0x47, 0,    0, NONE,    HAS_COUNTERS,      LATER},
	[MLPD_HELPER]             = {"helper",             0x18, 0,    0, NONE,    HAS_HELPERS,       ALWAYS},
	[MLPD_COVERAGE_ASSEMBLY]  = {"coverage_assembly",  0x09, 0,    0, NONE,    HAS_COVERAGE,      LATER},
	[MLPD_COVERAGE_METHOD]    = {"coverage_method",    0x19, 0,    0, NONE,    HAS_COVERAGE,      LATER},
	[MLPD_COVERAGE_STATEMENT] = {"coverage_statement", 0x29, 0,    0, NONE,    HAS_COVERAGE,      LATER},
	[MLPD_COVERAGE_CLASS]     = {"coverage_class",     0x39, 0,    0, NONE,    HAS_COVERAGE,      LATER},
	[MLPD_SYNC]               = {"sync",               0x0a, 0,    0, NONE,    HAS_SYNC_POINTS,   ALWAYS},
	[MLPD_AOT_ID]             = {"aot_id",             0x1a, 0,    0, NONE,    HAS_AOT_ID,        ALWAYS},
	[KIND_MALLOC]             = {"malloc",             0x00, 0x10, 0, THREAD,  ALWAYS,            ALWAYS},
	[KIND_FREE]               = {"free",               0xb1, 0,    0, THREAD,  HAS_FINALIZERS,    ALWAYS},
};
/* clang-format on */

const char *mlpd_kind_name(uint32_t kind)
{
	return kind < KIND_COUNT ? kinds[kind].name : NULL;
}

uint32_t kind_by_name(const char *name)
{
	for (uint32_t kind = MLPD_HEADER; kind < KIND_COUNT; kind++)
		if (strcmp(kinds[kind].name, name) == 0)
			return kind;
	return 0;
}

bool kind_exists(const struct dialect *dialect, uint32_t kind)
{
	return mlpd_kind_name(kind) && dialect_has(dialect, kinds[kind].needs);
}

int kind_admit(struct dialect *dialect, const struct mlpd_event *event, struct mlpd_error *error)
{
	if (!dialect->data_version)
		return error_set(error, MLPD_ERROR_INVALID, 0, "the first event must be a header");
	if (!kind_exists(dialect, event->kind))
		return error_set(error, MLPD_ERROR_INVALID, 0, "data version %u has no %s events",
		                 dialect->data_version,
		                 mlpd_kind_name(event->kind) ? kinds[event->kind].name : "such");
	if (event->kind == MLPD_BUFFER && !dialect_set_variant(dialect, event->buffer.variant))
		return kind_error(error, MLPD_ERROR_INVALID, MLPD_BUFFER, "variant",
		                  "is not one of this data version");
	return 0;
}

int kind_error(struct mlpd_error *error, enum mlpd_error_code code, uint32_t kind, const char *key,
               const char *why)
{
	return error_set(error, code, 0, "bad %s event: \"%s\" %s", kinds[kind].name, key, why);
}

bool kind_takes_stack(const struct dialect *dialect, uint32_t kind)
{
	if (kind == MLPD_HANDLE_CREATE || kind == MLPD_HANDLE_DESTROY)
		return dialect_has(dialect, HAS_HANDLE_STACKS);
	return kinds[kind].stack_tag;
}

const struct mlpd_stack *kind_stack(const struct mlpd_event *event)
{
	if (event->kind == MLPD_SAMPLE)
		return &event->sample.stack;
	if (!(event->flags & MLPD_HAS_STACK))
		return NULL;
	switch (event->kind) {
	case MLPD_ALLOC:
	case KIND_MALLOC:
		return &event->alloc.stack;
	case MLPD_THROW:
		return &event->thrown.stack;
	case MLPD_MONITOR:
		return &event->monitor.stack;
	case MLPD_HANDLE_CREATE:
	case MLPD_HANDLE_DESTROY:
		return &event->handle.stack;
	default:
		return NULL;
	}
}
