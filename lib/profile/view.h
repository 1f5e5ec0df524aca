/* A view is what the formats of mlpd-stack write: a profile, perhaps compared with a base. */
#ifndef PROFILE_VIEW_H
#define PROFILE_VIEW_H

#include "profile/profile.h"

struct view {
	struct profile *profile;
	const char *title; /* NULL: a title is made from the weight */
	bool reverse;      /* leaves come first */
	bool by_thread;    /* show threads as frames; a profile may have them and not show them */
	bool of_heap; /* frames are objects that retain others, and there are no real threads */

	/* view_compare and view_normalize fill in the rest. The caller frees `base`. */
	uint64_t *base;      /* each node's own weight in the base; NULL if there is no base */
	uint64_t base_total; /* before any scaling */
	bool normalized;
};

/* The writer of a format. It begins with view_escape, so a view serves one writer only. */
typedef int view_writer(struct view *view, struct out *out, struct mlpd_error *error);

/*
 * Compares the view's profile with `base`, which was built with the same options and weight and
 * may be freed afterwards. Stacks that only the base has join the profile, with no weight.
 */
int view_compare(struct view *view, const struct profile *base, struct mlpd_error *error);

/* Scales the base to exactly that total. */
int view_normalize(struct view *view, uint64_t total, struct mlpd_error *error);

/* Escapes the frames of the view's profile, and merges the stacks that become equal. */
int view_escape(struct view *view, text_escaper *escape, struct mlpd_error *error);

/* One figure in the base, and in the profile itself. Without a base, `before` is 0. */
struct diff_value {
	uint64_t before, after;
};

static inline struct diff_value view_weight(const struct view *view, size_t node)
{
	return (struct diff_value){
		view->base ? view->base[node] : 0,
		profile_weight(view->profile, &view->profile->tree.nodes.items[node])};
}

static inline void diff_value_add(struct diff_value *sum, struct diff_value more)
{
	sum->before += more.before;
	sum->after += more.after;
}

/* A frame's width in a graph. Both sides count, so a frame that has vanished still shows. */
static inline uint64_t diff_value_width(struct diff_value value)
{
	return value.before + value.after;
}

#endif
