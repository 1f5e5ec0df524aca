/* Sets of event kinds: their names, and which kinds depend on which. */
#ifndef TRACE_KIND_SET_H
#define TRACE_KIND_SET_H

#include "base/out.h"
#include "trace/native_events.h"

/* Every kind from `first` to `last`, in the order of enum mlpd_kind. */
#define KIND_RANGE(first, last) (KIND_BIT((last) + 1) - KIND_BIT(first))

_Static_assert(KIND_FREE < 63, "a set of kinds is a 64-bit mask");

#define KINDS_ALL KIND_RANGE(MLPD_ALLOC, KIND_FREE)
#define KINDS_CALL KIND_RANGE(MLPD_ENTER, MLPD_UNWIND)
#define KINDS_SNAPSHOT KIND_RANGE(MLPD_HEAP_START, MLPD_HEAP_OBJECT)
#define KINDS_COVERAGE KIND_RANGE(MLPD_COVERAGE_ASSEMBLY, MLPD_COVERAGE_CLASS)
#define KINDS_METADATA KIND_RANGE(MLPD_CLASS_LOAD, MLPD_VTABLE_LOAD)

/* The events that happen inside a method, and so have a stack. */
#define KINDS_STACKED \
	(KINDS_CALL | KIND_BIT(MLPD_ALLOC) | KIND_RANGE(MLPD_THROW, MLPD_MONITOR) | \
	 KIND_RANGE(MLPD_HANDLE_CREATE, MLPD_HANDLE_DESTROY) | KIND_BIT(MLPD_SAMPLE) | \
	 KINDS_NATIVE)

/* The events that define an id or an address, for all times and threads. */
#define KINDS_NAMING \
	(KINDS_METADATA | KIND_BIT(MLPD_JIT) | \
	 KIND_RANGE(MLPD_ROOT_RANGE_ADD, MLPD_ROOT_RANGE_REMOVE) | \
	 KIND_RANGE(MLPD_SYMBOL, MLPD_COUNTER_INFO) | KIND_BIT(MLPD_HELPER) | \
	 KIND_BIT(MLPD_AOT_ID))

/* Looks up a group or kind in any letter case, and adds inseparable kinds. 0 if unknown. */
uint64_t kind_set_find(const char *name);

/* The kinds of event that define the ids which events of `types` refer to. */
uint64_t kind_set_needed_by(uint64_t types);

/* The name of a group, counted from 0; NULL past the last group. */
const char *kind_set_group_name(size_t index);

/* Appends the names of the groups that overlap `types`, separated by commas. */
void kind_set_list_groups(uint64_t types, struct out *out);

#endif
