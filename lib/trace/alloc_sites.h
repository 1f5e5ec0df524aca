/* Adds allocations up by the ids of their class and innermost frames, before names are known. */
#ifndef TRACE_ALLOC_SITES_H
#define TRACE_ALLOC_SITES_H

#include "trace/site.h"
#include "trace/stack_cache.h"

/* For one process. All zero is empty. */
struct alloc_sites {
	VEC(struct allocated) sums; /* by the number of the site, in order of arrival */
	struct intern keys;         /* likewise: the class's id and role, and the frames */
	VEC(uint64_t) key;          /* the one being built */
	struct stack_cache numbers; /* 1 + a site's number */
};

/* For alloc_sites_find. Returns 1 + the site's number, or 0 when memory runs out. */
uint32_t alloc_sites_look_up(struct alloc_sites *sites, struct class_id klass,
                             struct stack_view view, size_t max_frames);

/* The sums of an allocation's site, where `stack` is its thread's. NULL when memory runs out. */
static inline struct allocated *alloc_sites_find(struct alloc_sites *sites,
                                                 const struct mlpd_event *alloc,
                                                 const struct callstack *stack, size_t max_frames)
{
	struct class_id klass = class_id_of(alloc->alloc.klass, alloc->alloc.vtable);
	uint32_t *known = stack_cache_find(&sites->numbers,
	                                   (struct stack_context){klass.id, klass.role}, alloc);
	uint32_t number = known ? *known : 0;

	if (unlikely(!number)) {
		number = alloc_sites_look_up(sites, klass, site_stack(stack, alloc), max_frames);
		if (known)
			*known = number;
	}
	return number ? &sites->sums.items[number - 1] : NULL;
}

/* The class of a site, and in *view its frames. */
struct class_id alloc_sites_describe(const struct alloc_sites *sites, size_t number,
                                     struct stack_view *view);

/* Leaves the sites empty. */
void alloc_sites_free(struct alloc_sites *sites);

#endif
