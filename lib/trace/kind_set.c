/* The groups of event kinds that --type names, and the dependencies between kinds. */
#include "trace/kind_set.h"

#include <strings.h>

#define KINDS_THREAD KIND_RANGE(MLPD_THREAD_START, MLPD_THREAD_NAME)
#define KINDS_ROOT_RANGE KIND_RANGE(MLPD_ROOT_RANGE_ADD, MLPD_ROOT_RANGE_REMOVE)

static const struct {
	const char *name;
	uint64_t types;
} groups[] = {
	{"sample", KIND_BIT(MLPD_SAMPLE)},
	{"call", KINDS_CALL},
	{"alloc", KIND_BIT(MLPD_ALLOC)},
	{"native", KINDS_NATIVE},
	{"exception", KIND_RANGE(MLPD_THROW, MLPD_CLAUSE)},
	{"monitor", KIND_BIT(MLPD_MONITOR)},
	{"gc", KIND_RANGE(MLPD_GC_PHASE, MLPD_GC_MOVES)},
	{"heap", KINDS_SNAPSHOT | KIND_BIT(MLPD_ROOTS) | KINDS_ROOT_RANGE},
	{"handle", KIND_RANGE(MLPD_HANDLE_CREATE, MLPD_HANDLE_DESTROY)},
	{"finalizer", KIND_RANGE(MLPD_FINALIZERS_START, MLPD_FINALIZE_END)},
	{"counter", KIND_RANGE(MLPD_COUNTER_INFO, MLPD_COUNTER_VALUES)},
	{"coverage", KINDS_COVERAGE},
	{"jit", KIND_BIT(MLPD_JIT) | KIND_BIT(MLPD_HELPER)},
	{"metadata", KINDS_METADATA},
};

uint64_t kind_set_find(const char *name)
{
	static const uint64_t inseparable[] = {KINDS_CALL, KINDS_SNAPSHOT, KINDS_COVERAGE};
	uint64_t types = 0;

	for (uint32_t kind = MLPD_ALLOC; mlpd_kind_name(kind); kind++)
		if (strcasecmp(mlpd_kind_name(kind), name) == 0)
			types = KIND_BIT(kind);
	for (size_t i = 0; i < COUNT_OF(inseparable); i++)
		if (types & inseparable[i])
			return inseparable[i];

	/* A group may be plural, as the options of Mono's profiler are. */
	for (size_t i = 0; i < COUNT_OF(groups); i++) {
		size_t length = strlen(groups[i].name);

		if (strncasecmp(groups[i].name, name, length) == 0 &&
		    (!name[length] || strcasecmp(name + length, "s") == 0))
			return groups[i].types;
	}
	return types;
}

uint64_t kind_set_needed_by(uint64_t types)
{
	/* One sweep is enough, since a row needs only the `users` of later rows. */
	static const struct {
		uint64_t users, needs;
	} rows[] = {
		{KINDS_ALL, KINDS_THREAD},
		{KINDS_STACKED, KIND_BIT(MLPD_JIT)},
		{KIND_BIT(MLPD_SAMPLE),
	         KIND_BIT(MLPD_HELPER) | KIND_RANGE(MLPD_SYMBOL, MLPD_BINARY)},
		{KIND_BIT(MLPD_COUNTER_VALUES), KIND_BIT(MLPD_COUNTER_INFO)},
		{KINDS_SNAPSHOT | KIND_BIT(MLPD_ROOTS), KINDS_ROOT_RANGE},
		{KIND_BIT(MLPD_ALLOC) | KINDS_NATIVE | KINDS_ROOT_RANGE,
	         KIND_BIT(MLPD_VTABLE_LOAD)},
		{KIND_BIT(MLPD_VTABLE_LOAD), KIND_BIT(MLPD_CLASS_LOAD)},
		{KIND_RANGE(MLPD_CLASS_LOAD, MLPD_ASSEMBLY_UNLOAD), KIND_BIT(MLPD_IMAGE_LOAD)},
		{KIND_RANGE(MLPD_CONTEXT_LOAD, MLPD_VTABLE_LOAD) |
	                 KIND_RANGE(MLPD_DOMAIN_LOAD, MLPD_DOMAIN_NAME),
	         KIND_BIT(MLPD_DOMAIN_LOAD) | KIND_BIT(MLPD_DOMAIN_NAME)},
	};
	uint64_t needed = 0;

	for (size_t i = 0; i < COUNT_OF(rows); i++)
		if ((types | needed) & rows[i].users)
			needed |= rows[i].needs;
	return needed;
}

const char *kind_set_group_name(size_t index)
{
	return index < COUNT_OF(groups) ? groups[index].name : NULL;
}

void kind_set_list_groups(uint64_t types, struct out *out)
{
	const char *separator = "";

	for (size_t i = 0; i < COUNT_OF(groups); i++) {
		/* Root ranges are written even to a trace that has no roots. */
		if (groups[i].types & types & ~KINDS_ROOT_RANGE) {
			out_text(out, separator);
			out_text(out, groups[i].name);
			separator = ", ";
		}
	}
}
