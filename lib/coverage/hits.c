/*
 * Reads the hit counts of instrumented code. Each compilation counts in a table of its own, but
 * Mono's API reports only a method's latest table. So the API loses the counts of a method that
 * runs in two domains, or that two threads compile at once. Where the machine code reveals the
 * table's address, the table is read directly, which is also far cheaper.
 */
#include "coverage/hits.h"

#include <mono/metadata/appdomain.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/map.h"

/* Mono's table of counts, with an entry for each byte of IL. Valid until Mono has shut down. */
struct hit_table {
	uint32_t size;
	struct hit_entry {
		const uint8_t *il;
		_Atomic uint32_t count;
	} entries[];
};

/*
 * One compilation of a method or, if `statements` is NULL, a notice that `domain` is being
 * unloaded.
 */
struct compilation {
	struct compilation *next;
	MonoDomain *domain;
	MonoMethod *method;
	struct statements *statements;
	const struct hit_table *table; /* NULL if Mono must be asked */
	uint32_t seen[];               /* each statement's count at the last collection */
};

/*
 * Any thread pushes on `arrivals`; only the collecting thread uses the other lists. All are newest
 * first.
 */
static struct compilation *_Atomic arrivals;
static struct compilation *tracked, *retired;
static struct compilation *queried;
static struct hits_changes changes;

/*
 * The address that x86-64 code increments, if `at` is such an instruction: a constant goes to one
 * register, 1 goes through another to r11d, and `lock xadd` follows.
 */
static uintptr_t incremented_address(const uint8_t *code, const uint8_t *at)
{
	static const uint8_t one[] = {1, 0, 0, 0};
	const uint8_t *load = at - 8; /* the instruction that loads the 1 */
	uint64_t wide;
	uint32_t narrow;

	if (at[0] != 0xf0 || at[1] != 0x44 || at[2] != 0x0f || at[3] != 0xc1 ||
	    (at[4] & 0xf8) != 0x18 || at[-3] != 0x44 || (load[0] & 0xf8) != 0xb8 ||
	    memcmp(load + 1, one, sizeof(one)) != 0)
		return 0;

	uint8_t opcode = 0xb8 | (at[4] & 7);
	if (load - code >= 10 && load[-10] == 0x48 && load[-9] == opcode)
		return (uintptr_t) * (uint64_t *)memcpy(&wide, load - 8, sizeof(wide));
	return load[-5] == opcode ? *(uint32_t *)memcpy(&narrow, load - 4, sizeof(narrow)) : 0;
}

/*
 * Finds the table by the method's first increment, which counts the first statement and precedes
 * any increment of the program's own. As a check, the entry must point into this method's IL, and
 * the table must have the size of that IL.
 */
static const struct hit_table *find_table(MonoJitInfo *info, struct il il)
{
	const uint8_t *code = mono_jit_info_get_code_start(info);
	int size = mono_jit_info_get_code_size(info);
	uintptr_t address = 0;

#ifndef __x86_64__
	size = 0;
#endif
	for (int at = 13; !address && at + 5 <= size; at++)
		address = incremented_address(code, code + at);
	if (address < (uintptr_t)getpagesize() || address % sizeof(void *))
		return NULL;

	const struct hit_entry *entry = (void *)(address - offsetof(struct hit_entry, count));
	uintptr_t offset = (uintptr_t)entry->il - (uintptr_t)il.start;
	if (offset >= il.size)
		return NULL;

	const struct hit_table *table =
		(void *)((uintptr_t)(entry - offset) - offsetof(struct hit_table, entries));
	return table->size == il.size ? table : NULL;
}

static void push_arrival(const struct compilation *given)
{
	size_t statements = given->statements ? given->statements->count : 0;
	struct compilation *copy = calloc(1, sizeof(*copy) + statements * sizeof(copy->seen[0]));

	if (!copy) {
		agent.ring->dropped++;
		return;
	}
	*copy = *given;
	while (!atomic_compare_exchange_weak(&arrivals, &copy->next, copy))
		continue;
}

/* Mono can announce one compilation twice. */
static bool is_new(const struct hit_table *table)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static struct map known;

	pthread_mutex_lock(&lock);

	bool added = !map_get(&known, (uintptr_t)table) && map_set(&known, (uintptr_t)table, 1);
	pthread_mutex_unlock(&lock);
	return added;
}

void hits_track(struct listed_method *listed, MonoJitInfo *code)
{
	MonoMethod *method = mono_jit_info_get_method(code);
	struct statements *statements = listed->statements;
	struct il il =
		catalog_il(mono_class_get_image(mono_method_get_class(method)), listed->token);

	if (!statements)
		return;

	/* Symbols of another build can have offsets past the end. */
	bool fits = statements->all[statements->count - 1].offset < il.size;
	const struct hit_table *table = fits ? find_table(code, il) : NULL;
	if (!table || is_new(table))
		push_arrival(&(struct compilation){.domain = mono_domain_get(),
		                                   .method = method,
		                                   .statements = statements,
		                                   .table = table});
}

void hits_retire(MonoDomain *domain)
{
	push_arrival(&(struct compilation){.domain = domain});
}

/* The unsigned difference is right even if the count has wrapped around. */
static void add_count(struct compilation *compilation, size_t index, uint32_t count)
{
	struct statement *statement = &compilation->statements->all[index];

	if (count == compilation->seen[index])
		return;
	changes.any = true;
	changes.first |= !statement->hits;
	statement->hits += count - compilation->seen[index];
	compilation->seen[index] = count;
}

/* A count that has fallen belongs to a later compilation, which has not arrived yet. */
static void on_statement(PROFILER, const MonoProfilerCoverageData *data)
{
	size_t index = catalog_statement_at(queried->statements, data->il_offset);

	if (index < queried->statements->count && data->counter > queried->seen[index])
		add_count(queried, index, data->counter);
}

static void collect(struct compilation *compilation)
{
	const struct statements *statements = compilation->statements;

	queried = compilation;
	if (!compilation->table)
		mono_profiler_get_coverage_data(agent.handle, compilation->method, on_statement);
	for (size_t i = 0; compilation->table && i < statements->count; i++)
		add_count(compilation, i,
		          atomic_load_explicit(
				  &compilation->table->entries[statements->all[i].offset].count,
				  memory_order_relaxed));
}

static void move(struct compilation **from, struct compilation **to)
{
	struct compilation *moved = *from;

	*from = moved->next;
	moved->next = *to;
	*to = moved;
}

static void retire_domain(const MonoDomain *domain)
{
	for (struct compilation **link = &tracked; *link;) {
		if ((*link)->domain != domain) {
			link = &(*link)->next;
			continue;
		}
		collect(*link);
		move(link, &retired);
	}
}

/* Stops tracking the method's earlier compilation, since Mono now reports only the later table. */
static void retire_replaced(const struct compilation *later)
{
	for (struct compilation **link = &tracked; *link; link = &(*link)->next)
		if (!(*link)->table && (*link)->method == later->method) {
			move(link, &retired);
			return;
		}
}

struct hits_changes hits_collect(void)
{
	struct compilation *newest = atomic_exchange(&arrivals, NULL), *oldest = NULL;

	changes = (struct hits_changes){0};
	while (newest)
		move(&newest, &oldest);
	while (oldest) {
		if (!oldest->statements)
			retire_domain(oldest->domain);
		else if (!oldest->table)
			retire_replaced(oldest);
		move(&oldest, oldest->statements ? &tracked : &retired);
	}
	for (struct compilation *each = tracked; each; each = each->next)
		collect(each);
	return changes;
}

void hits_free_retired(void)
{
	while (retired) {
		struct compilation *next = retired->next;

		free(retired);
		retired = next;
	}
}
