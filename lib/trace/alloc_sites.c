/* Numbers the sites of allocations by interning their ids. */
#include "trace/alloc_sites.h"

#include <stdlib.h>

/* The words of a key. */
enum {
	KEY_CLASS,
	KEY_ROLE,
	KEY_FRAMES /* root first */
};

uint32_t alloc_sites_look_up(struct alloc_sites *sites, struct class_id klass,
                             struct stack_view view, size_t max_frames)
{
	size_t depth = MIN(view.depth, max_frames), words = KEY_FRAMES + depth;

	if (sites->sums.count == UINT32_MAX || !vec_reserve(&sites->key, words) ||
	    !vec_reserve(&sites->sums, sites->sums.count + 1))
		return 0;

	uint64_t *key = sites->key.items;
	key[KEY_CLASS] = klass.id;
	key[KEY_ROLE] = klass.role;
	for (size_t i = 0; i < depth; i++)
		key[words - 1 - i] = stack_view_frame(&view, i).method;

	int64_t number = intern_number(&sites->keys, key, words * sizeof(*key));
	if (number == (int64_t)sites->sums.count)
		sites->sums.items[sites->sums.count++] = (struct allocated){0};
	return (uint32_t)(number + 1);
}

struct class_id alloc_sites_describe(const struct alloc_sites *sites, size_t number,
                                     struct stack_view *view)
{
	const struct interned *bytes = &sites->keys.strings.items[number];
	const uint64_t *key = (const void *)bytes->text; /* an arena aligns what it holds */

	*view = (struct stack_view){.is_backtrace = true,
	                            .methods = key + KEY_FRAMES,
	                            .depth = bytes->length / sizeof(*key) - KEY_FRAMES};
	return (struct class_id){key[KEY_CLASS], (enum role)key[KEY_ROLE]};
}

void alloc_sites_free(struct alloc_sites *sites)
{
	free(sites->sums.items);
	intern_free(&sites->keys);
	free(sites->key.items);
	stack_cache_free(&sites->numbers);
	*sites = (struct alloc_sites){0};
}
