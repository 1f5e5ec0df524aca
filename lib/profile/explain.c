/*
 * All the callers of a method that has changed share its change, but they add their own noise to
 * it. So each round takes the method whose total weight has changed by the most standard
 * deviations, goes down to a callee for as long as that explains the change better, and sets the
 * stacks of that method aside.
 *
 * A change in the class library or in native code is one in how the program uses it. So a stack
 * that has methods of the program's own is cut down to those, and to the first frame below them as
 * a detail.
 */
#include "profile/explain.h"

#include <math.h>

#define MAX_ROUNDS 50

/* The share of comparisons of like runs in which some change may be taken for real. */
#define FALSE_ALARMS 0.05

/* A method with fewer events than this can never change by more than noise. */
#define FEWEST_EVENTS 9

/* The shares of a change that make a callee its cause, and a detail worth naming. */
#define CAUSE_SHARE 0.9
#define DETAIL_SHARE 0.5

/* Details are nodes of another kind than the methods that may be causes. */
#define NODE_DETAIL NODE_CLASS

/* What is known about a node of the search's tree. */
struct stack {
	struct shift self, total; /* of the stacks that no cause has taken yet */
	uint32_t same_above;      /* the nearest ancestor with this node's frame, or 0 */
	uint32_t depth;
	uint32_t scope; /* the node is in scope if this is the search's own number */
};

/* The stacks in scope that have a frame. */
struct candidate {
	struct shift shift;
	uint32_t depth; /* of the frame, in the shallowest of them */
};

struct search {
	struct calltree tree;
	VEC(struct stack) stacks;     /* by node */
	struct candidate *candidates; /* by label */
	size_t labels;
	uint32_t scope;
	double threshold; /* in standard deviations */
};

static void shift_add(struct shift *sum, struct shift more)
{
	sum->before += more.before;
	sum->after += more.after;
	sum->variance += more.variance;
}

static double change_of(struct shift shift)
{
	return shift.after - shift.before;
}

static double deviations(struct shift shift)
{
	return shift.variance > 0 ? fabs(change_of(shift)) / sqrt(shift.variance) : 0;
}

/* The share of the whole change that is in the part. */
static double share_of(struct shift part, struct shift whole)
{
	return change_of(whole) != 0 ? change_of(part) / change_of(whole) : 0;
}

/* ---- The tree of the search ---- */

/* Where a node of the profile is in the search's tree. */
struct place {
	uint32_t own;  /* the node for its methods of the program's own, or 0 */
	uint32_t leaf; /* the node that gets its weight */
};

static uint32_t find_same_above(const struct calltree *tree, uint32_t node)
{
	const struct node *nodes = tree->nodes.items;
	uint32_t above = nodes[node].parent;

	while (above && nodes[above].frame != nodes[node].frame)
		above = nodes[above].parent;
	return above;
}

/* Returns 0 when memory runs out. */
static uint32_t add_node(struct search *search, uint32_t parent, enum node_kind kind,
                         uint64_t label)
{
	uint32_t node = calltree_child(&search->tree, parent, kind, label);

	if (node < search->stacks.count)
		return node;

	struct stack stack = {.same_above = find_same_above(&search->tree, node),
	                      .depth = search->stacks.items[parent].depth + 1};
	return vec_push(&search->stacks, stack) ? node : 0;
}

static bool place_nodes(struct search *search, const struct profile *profile, struct place *places)
{
	for (size_t i = 1; i < profile->tree.nodes.count; i++) {
		const struct node *node = &profile->tree.nodes.items[i];
		const struct frame *frame = labels_frame(&profile->labels, node->frame);
		struct place place = places[node->parent];

		if (frame->is_own)
			place.own = place.leaf =
				add_node(search, place.own, NODE_LABEL, node->frame);
		else if (!place.own && (frame->kind != FRAME_CLASS || !place.leaf))
			place.leaf = add_node(search, place.leaf, NODE_LABEL, node->frame);
		else if (!place.own || place.leaf == place.own)
			place.leaf = add_node(search, place.leaf, NODE_DETAIL, node->frame);
		if (!place.leaf)
			return false;
		places[i] = place;
	}
	return true;
}

/* The number of recorded events behind a node's weight. Each is taken as a random draw. */
static double events_of(const struct profile *profile, const struct node *node)
{
	const struct sampling *sampling = &profile->runs.sampling;
	uint64_t mean = measure_is_native(profile->weight->measure) ? sampling->native_mean
	                                                            : sampling->alloc_mean;
	double count = (double)node->count;

	if (profile->runs.estimated && mean)
		count = fmin(count, (double)node->amount / (double)mean);
	return fmax(count, 1);
}

static struct shift shift_of(const struct profile *profile, size_t node, double scale, bool is_base)
{
	const struct node *weighed = &profile->tree.nodes.items[node];
	double weight = (double)profile_weight(profile, weighed) * scale;

	return (struct shift){is_base ? weight : 0, is_base ? 0 : weight,
	                      weight * weight / events_of(profile, weighed)};
}

static bool build(struct search *search, struct profile *profile, const struct profile *base,
                  double scale)
{
	uint32_t *imported = profile_import(profile, CALLTREE_ROOT, &base->tree, &base->labels);
	struct place *places = calloc(profile->tree.nodes.count, sizeof(*places));

	search->labels = profile->labels.frames.count;
	search->candidates = calloc(search->labels + 1, sizeof(*search->candidates));

	bool ok = imported && places && search->candidates && calltree_init(&search->tree) &&
	          vec_push(&search->stacks, (struct stack){0}) &&
	          place_nodes(search, profile, places);
	for (size_t i = 1; ok && i < profile->tree.nodes.count; i++)
		shift_add(&search->stacks.items[places[i].leaf].self,
		          shift_of(profile, i, 1, false));
	for (size_t i = 1; ok && i < base->tree.nodes.count; i++)
		shift_add(&search->stacks.items[places[imported[i]].leaf].self,
		          shift_of(base, i, scale, true));
	free(imported);
	free(places);
	return ok;
}

/* ---- The search ---- */

/* Adds the totals up, and puts every node but the root in scope. */
static void begin_round(struct search *search)
{
	struct stack *stacks = search->stacks.items;

	search->scope++;
	for (size_t i = 0; i < search->stacks.count; i++) {
		stacks[i].total = stacks[i].self;
		stacks[i].scope = i ? search->scope : 0;
	}
	for (size_t i = search->stacks.count - 1; i; i--)
		shift_add(&stacks[search->tree.nodes.items[i].parent].total, stacks[i].total);
}

/* A recursive method counts once for a stack. */
static void list_candidates(struct search *search, enum node_kind kind)
{
	const struct stack *stacks = search->stacks.items;

	memset(search->candidates, 0, search->labels * sizeof(*search->candidates));
	for (size_t i = 1; i < search->stacks.count; i++) {
		const struct node *node = &search->tree.nodes.items[i];
		struct candidate *candidate = &search->candidates[node->frame];

		if (node->kind != kind || stacks[i].scope != search->scope ||
		    stacks[stacks[i].same_above].scope == search->scope ||
		    stacks[i].total.variance <= 0)
			continue;
		shift_add(&candidate->shift, stacks[i].total);
		if (!candidate->depth || stacks[i].depth < candidate->depth)
			candidate->depth = stacks[i].depth;
	}
}

/* Narrows the scope to the nodes below the method. */
static void enter(struct search *search, uint32_t label)
{
	struct stack *stacks = search->stacks.items;
	const struct node *nodes = search->tree.nodes.items;
	uint32_t outer = search->scope++;

	for (size_t i = 1; i < search->stacks.count; i++) {
		uint32_t parent = nodes[i].parent;

		if (stacks[parent].scope == search->scope ||
		    (stacks[parent].scope == outer && nodes[parent].frame == label))
			stacks[i].scope = search->scope;
	}
}

/* Whether the part has changed by another factor than the rest of the whole. */
static bool stands_out(const struct search *search, struct shift part, struct shift whole)
{
	double share = (part.before + part.after) / (whole.before + whole.after);
	double rest_variance = whole.variance - part.variance;
	double variance = (1 - share) * (1 - share) * part.variance + share * share * rest_variance;

	return share < 1 && variance > 0 &&
	       fabs(change_of(part) - share * change_of(whole)) >=
	               search->threshold * sqrt(variance);
}

/* Returns the most significant change in scope that stands out from `whole`, if that is given. */
static uint32_t find_significant(const struct search *search, const struct shift *whole)
{
	uint32_t best = NO_LABEL;
	double most = search->threshold;

	for (uint32_t label = 0; label < search->labels; label++) {
		struct shift shift = search->candidates[label].shift;

		if (deviations(shift) >= most && (!whole || stands_out(search, shift, *whole))) {
			most = deviations(shift);
			best = label;
		}
	}
	return best;
}

/* Returns the deepest frame in scope that has at least this share of the change. */
static uint32_t find_deepest(const struct search *search, struct shift whole, double share)
{
	uint32_t best = NO_LABEL, depth = 0;

	for (uint32_t label = 0; label < search->labels; label++) {
		const struct candidate *candidate = &search->candidates[label];

		if (candidate->depth > depth && share_of(candidate->shift, whole) >= share) {
			depth = candidate->depth;
			best = label;
		}
	}
	return best;
}

/* Goes down from a method to the callee that explains its change, and takes that one's stacks. */
static struct cause take_cause(struct search *search, uint32_t label)
{
	struct cause cause;

	do {
		cause = (struct cause){.label = label, .shift = search->candidates[label].shift};
		enter(search, label);
		list_candidates(search, NODE_LABEL);
		label = find_deepest(search, cause.shift, CAUSE_SHARE);
		if (label == NO_LABEL || label == cause.label ||
		    deviations(search->candidates[label].shift) < search->threshold)
			label = find_significant(search, &cause.shift);
	} while (label != NO_LABEL && label != cause.label);
	list_candidates(search, NODE_DETAIL);
	cause.detail = find_deepest(search, cause.shift, DETAIL_SHARE);
	for (size_t i = 1; i < search->stacks.count; i++) {
		struct stack *stack = &search->stacks.items[i];

		if (stack->scope == search->scope ||
		    (stack->scope == search->scope - 1 &&
		     search->tree.nodes.items[i].frame == cause.label))
			stack->self = (struct shift){0};
	}
	return cause;
}

/* The more methods there are to test, the larger a change chance makes in one of them. */
static double find_threshold(const struct search *search)
{
	double tests = 1;

	for (size_t label = 0; label < search->labels; label++) {
		struct shift shift = search->candidates[label].shift;
		double weight = shift.before + shift.after;

		tests += weight > 0 && weight * weight >= FEWEST_EVENTS * shift.variance;
	}
	return sqrt(2 * log(tests / FALSE_ALARMS));
}

/* A method has one cause, however many rounds have led to it. */
static bool add_cause(struct explanation *explanation, struct map *by_label, struct cause cause)
{
	uint64_t known = map_get(by_label, cause.label);

	if (known)
		shift_add(&explanation->causes.items[known - 1].shift, cause.shift);
	return known || (vec_push(&explanation->causes, cause) &&
	                 map_set(by_label, cause.label, explanation->causes.count));
}

static bool find_causes(struct search *search, struct explanation *explanation)
{
	struct map by_label = {0};
	bool ok = true;

	for (int round = 0; ok && round < MAX_ROUNDS; round++) {
		begin_round(search);
		list_candidates(search, NODE_LABEL);
		if (!round) {
			explanation->total = search->stacks.items[CALLTREE_ROOT].total;
			search->threshold = find_threshold(search);
		}

		uint32_t label = find_significant(search, NULL);
		if (label == NO_LABEL)
			break;
		ok = add_cause(explanation, &by_label, take_cause(search, label));
	}
	/* Each stack that is left counts for its innermost method. */
	for (size_t i = 1; ok && i < search->stacks.count; i++) {
		const struct node *node = &search->tree.nodes.items[i];
		struct shift self = search->stacks.items[i].self;

		if (node->kind == NODE_DETAIL)
			node = &search->tree.nodes.items[node->parent];
		if (self.variance > 0)
			ok = add_cause(explanation, &by_label,
			               (struct cause){(uint32_t)node->frame, NO_LABEL, self, true});
	}
	map_free(&by_label);
	return ok;
}

static int by_size(const void *left, const void *right)
{
	const struct cause *a = left, *b = right;
	int order = COMPARE(fabs(change_of(b->shift)), fabs(change_of(a->shift)));

	if (a->is_noise != b->is_noise)
		return COMPARE(a->is_noise, b->is_noise);
	return order ? order : COMPARE(a->label, b->label);
}

static bool is_sampled(const struct profile *profile)
{
	return profile->weight->measure == MEASURE_SAMPLES || profile->runs.estimated;
}

bool explain_change(struct profile *profile, const struct profile *base, bool normalize,
                    struct explanation *explanation)
{
	double scale = normalize ? (double)profile_total(profile) / (double)profile_total(base) : 1;
	struct search search = {0};
	size_t count = 0;

	*explanation = (struct explanation){.scale = scale};

	bool ok = build(&search, profile, base, scale) && find_causes(&search, explanation);
	vec_each(cause, &explanation->causes) {
		cause->is_noise &= (is_sampled(profile) || is_sampled(base)) &&
		                   deviations(cause->shift) < search.threshold;
		if (round(cause->shift.before) != round(cause->shift.after))
			explanation->causes.items[count++] = *cause;
	}
	explanation->causes.count = count;
	vec_sort(&explanation->causes, by_size);
	calltree_free(&search.tree);
	free(search.stacks.items);
	free(search.candidates);
	return ok;
}
