/* Interns strings in an arena, and finds them again through a hash table. */
#include "base/intern.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"

int64_t intern_number(struct intern *intern, const void *bytes, size_t length)
{
	uint64_t key = hash_bytes((uintptr_t)intern, bytes, length);

	/* Strings with one hash take consecutive keys. */
	for (uint64_t found; (found = map_get(&intern->by_hash, key)); key++) {
		const struct interned *known = &intern->strings.items[found - 1];

		if (known->length == length && memcmp(known->text, bytes, length) == 0)
			return (int64_t)found - 1;
	}

	struct interned copy = {arena_copy(&intern->arena, bytes, length), length};
	if (!copy.text || !vec_reserve(&intern->strings, intern->strings.count + 1) ||
	    !map_set(&intern->by_hash, key, intern->strings.count + 1))
		return -1;
	intern->strings.items[intern->strings.count++] = copy;
	return (int64_t)intern->strings.count - 1;
}

const char *intern_text(struct intern *intern, const char *text)
{
	int64_t number = intern_number(intern, text, strlen(text));

	return number < 0 ? NULL : intern->strings.items[number].text;
}

void intern_free(struct intern *intern)
{
	free(intern->strings.items);
	map_free(&intern->by_hash);
	arena_free(&intern->arena);
	*intern = (struct intern){0};
}
