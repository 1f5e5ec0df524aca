/* Implements the address table by open addressing with linear probing. */
#include "agent/addresses.h"

#include <sys/mman.h>

#include "base/hash.h"

#define FIRST_CAPACITY 256
#define SPARSENESS 4 /* slots per entry: most lookups are for an absent key */

_Static_assert((FIRST_CAPACITY & (FIRST_CAPACITY - 1)) == 0, "slots are found by a mask");

struct address_pair {
	uintptr_t key, value;
};

static size_t home_slot(const struct addresses *table, uintptr_t key)
{
	return (size_t)hash_mix((uintptr_t)table->slots, key) & (table->capacity - 1);
}

static size_t next_slot(const struct addresses *table, size_t index)
{
	return (index + 1) & (table->capacity - 1);
}

static void insert(struct addresses *table, struct address_pair pair)
{
	size_t index = home_slot(table, pair.key);

	while (table->slots[index].key)
		index = next_slot(table, index);
	table->slots[index] = pair;
}

static bool grow(struct addresses *table)
{
	struct addresses old = *table;
	size_t capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
	void *slots = mmap(NULL, capacity * sizeof(*old.slots), PROT_READ | PROT_WRITE,
	                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (slots == MAP_FAILED)
		return false;
	*table = (struct addresses){slots, old.count, capacity};
	for (size_t i = 0; i < old.capacity; i++)
		if (old.slots[i].key)
			insert(table, old.slots[i]);
	addresses_free(&old);
	return true;
}

bool addresses_add(struct addresses *table, uintptr_t key, uintptr_t value)
{
	if (table->count >= table->capacity / SPARSENESS && !grow(table))
		return false;
	insert(table, (struct address_pair){key, value});
	table->count++;
	return true;
}

uintptr_t addresses_remove(struct addresses *table, uintptr_t key)
{
	if (!table->count)
		return 0;

	size_t index = home_slot(table, key);
	for (; table->slots[index].key != key; index = next_slot(table, index))
		if (!table->slots[index].key)
			return 0;

	uintptr_t value = table->slots[index].value;
	table->slots[index].key = 0;
	table->count--;
	/* Reinsert the entries that follow, or a lookup would stop at the gap before them. */
	while (table->slots[index = next_slot(table, index)].key) {
		struct address_pair later = table->slots[index];

		table->slots[index].key = 0;
		insert(table, later);
	}
	return value;
}

void addresses_free(struct addresses *table)
{
	if (table->slots)
		munmap(table->slots, table->capacity * sizeof(*table->slots));
	*table = (struct addresses){0};
}
