/* Finds the methods that a pattern names, and adds up the weights of their lines. */
#include "profile/line_weights.h"

#include "base/hash.h"

/* What is known about a label of the profile. */
struct member {
	int64_t owner;    /* the number of its CSHARP_OWNER name; -1 if it is no method */
	uint32_t listing; /* 1 + an index into the listings, or 0 */
	uint32_t line;    /* an index into that listing's lines */
};

struct job {
	const struct profile *profile;
	struct member *members; /* by label */
	struct intern owners;
	struct map wanted; /* the owners that have matched */
	struct listings *listings;
};

static bool is_method(const struct frame *frame)
{
	return frame->kind == FRAME_METHOD || frame->kind == FRAME_WRAPPER;
}

static bool find_owners(struct job *job)
{
	const struct labels *labels = &job->profile->labels;
	struct out name = {0};
	bool ok = true;

	for (size_t label = 0; ok && label < labels->frames.count; label++) {
		const struct frame *frame = labels_frame(labels, label);

		job->members[label].owner = -1;
		if (!is_method(frame))
			continue;
		name.length = 0;
		csharp_name(frame->name, CSHARP_OWNER, NULL, &name);
		job->members[label].owner = intern_number(&job->owners, name.data, name.length);
		ok = !name.errnum && job->members[label].owner >= 0;
	}
	out_free(&name);
	return ok;
}

/* A method that has only its lambdas on the stacks still matches, by the name of their owner. */
static bool match_owners(struct job *job, const char *pattern, struct out *complaint)
{
	const struct labels *labels = &job->profile->labels;
	struct candidates methods = {.qualified = true};
	VEC(int64_t) owners = {0};
	bool ok = true;

	for (size_t label = 0; ok && label < labels->frames.count; label++)
		if (job->members[label].owner >= 0)
			ok = vec_push(&methods.names, labels_frame(labels, label)->name) &&
			     vec_push(&owners, job->members[label].owner);

	bool *matches = calloc(methods.names.count + 1, sizeof(*matches));
	int64_t count = ok && matches ? match_names(&methods, pattern, matches) : -1;
	for (size_t i = 0; count > 0 && i < methods.names.count; i++)
		if (matches[i] && !map_set(&job->wanted, (uint64_t)owners.items[i], 1))
			count = -1;
	if (!count)
		match_complain(&methods, "method", pattern, complaint);
	free(matches);
	free(methods.names.items);
	free(owners.items);
	return count >= 0;
}

/* Overloads share an owner, and a partial class may have them in several files. */
static struct listing *find_listing(struct job *job, struct map *by_place, size_t label)
{
	const struct frame *frame = labels_frame(&job->profile->labels, label);
	struct member *member = &job->members[label];
	uint64_t place = hash_mix((uint64_t)member->owner, (uintptr_t)frame->source.path);
	struct listing added = {.method = frame->name,
	                        .path = frame->source.path,
	                        .checksum = frame->source.checksum};

	if (!map_get(by_place, place) && (!vec_push(&job->listings->all, added) ||
	                                  !map_set(by_place, place, job->listings->all.count)))
		return NULL;
	member->listing = (uint32_t)map_get(by_place, place);
	return &job->listings->all.items[member->listing - 1];
}

static bool add_member(struct job *job, struct map *by_place, size_t label)
{
	const struct source_line *source = &labels_frame(&job->profile->labels, label)->source;
	struct listing *listing = find_listing(job, by_place, label);
	uint32_t line = 0;

	if (!listing)
		return false;
	if (source->path &&
	    !vec_push(&listing->spans, ((struct line_span){source->first, source->last})))
		return false;
	while (line < listing->lines.count && listing->lines.items[line].number != source->number)
		line++;
	job->members[label].line = line;
	return line < listing->lines.count ||
	       vec_push(&listing->lines, (struct line_weight){.number = source->number});
}

/* Frames without a line come last, so that they can join the listing of their method's file. */
static bool add_members(struct job *job)
{
	const struct labels *labels = &job->profile->labels;
	struct map by_place = {0}, by_owner = {0};
	bool ok = true;

	for (int with_path = 1; with_path >= 0; with_path--) {
		for (size_t label = 0; ok && label < labels->frames.count; label++) {
			struct member *member = &job->members[label];
			uint64_t owner = (uint64_t)member->owner;

			if (!map_get(&job->wanted, owner) ||
			    (labels_frame(labels, label)->source.path != NULL) != with_path)
				continue;
			if (!with_path && map_get(&by_owner, owner))
				ok = map_set(&by_place, hash_mix(owner, 0),
				             map_get(&by_owner, owner));
			ok = ok && add_member(job, &by_place, label) &&
			     map_set(&by_owner, owner, member->listing);
		}
	}
	map_free(&by_place);
	map_free(&by_owner);
	return ok;
}

static void add_weight(struct line_weight *line, size_t stack, uint64_t weight, bool is_self)
{
	line->total += line->last_stack != stack ? weight : 0;
	line->self += is_self ? weight : 0;
	line->last_stack = stack;
}

/* A line, or a method, counts once for a stack, however often it is on that stack. */
static void add_stack(struct job *job, size_t stack)
{
	const struct node *nodes = job->profile->tree.nodes.items, *leaf = &nodes[stack];
	uint64_t weight = profile_weight(job->profile, leaf);

	if (labels_frame(&job->profile->labels, leaf->frame)->kind == FRAME_CLASS)
		leaf = &nodes[leaf->parent];
	for (const struct node *node = leaf; weight && node != nodes; node = &nodes[node->parent]) {
		const struct member *member = &job->members[node->frame];

		if (!member->listing)
			continue;

		struct listing *listing = &job->listings->all.items[member->listing - 1];
		add_weight(&listing->all, stack, weight, node == leaf);
		add_weight(&listing->lines.items[member->line], stack, weight, node == leaf);
	}
}

static int by_number(const void *left, const void *right)
{
	const struct line_weight *a = left, *b = right;

	return COMPARE(a->number, b->number);
}

static int by_first(const void *left, const void *right)
{
	const struct line_span *a = left, *b = right;

	return COMPARE(a->first, b->first);
}

static int by_total(const void *left, const void *right)
{
	const struct listing *a = left, *b = right;

	return a->all.total != b->all.total ? COMPARE(b->all.total, a->all.total)
	                                    : strcmp(a->method, b->method);
}

bool line_weights_find(const struct profile *profile, const char *pattern,
                       struct listings *listings, struct out *complaint)
{
	struct job job = {.profile = profile,
	                  .members = calloc(profile->labels.frames.count + 1, sizeof(*job.members)),
	                  .listings = listings};
	bool ok = job.members && find_owners(&job) && match_owners(&job, pattern, complaint) &&
	          add_members(&job);

	for (size_t stack = 1; ok && stack < profile->tree.nodes.count; stack++)
		add_stack(&job, stack);
	vec_each(listing, &listings->all) {
		vec_sort(&listing->lines, by_number);
		vec_sort(&listing->spans, by_first);
	}
	vec_sort(&listings->all, by_total);
	free(job.members);
	intern_free(&job.owners);
	map_free(&job.wanted);
	return ok;
}

void listings_free(struct listings *listings)
{
	vec_each(listing, &listings->all) {
		free(listing->lines.items);
		free(listing->spans.items);
	}
	free(listings->all.items);
}
