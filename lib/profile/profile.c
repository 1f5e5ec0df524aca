/*
 * A name can come long after its use, so stacks are gathered by id and labelled at the end. That
 * takes one pass. A second is needed only where an event cannot be filed without names: samples,
 * ids that stood for two things, and threads that thread_roots.h cannot tell apart. The objects of
 * a snapshot are found between the two.
 */
#include "profile/profile.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/units.h"
#include "profile/aggregate.h"
#include "trace/trace_index.h"

/* The work on one feed. */
struct job {
	struct profile *profile;
	struct feed *feed;
	struct survey survey;
	struct lives lives;
	size_t first; /* of the nodes that come from this feed */
	struct profile_remarks earlier;
	bool needs_threads; /* the first pass could not guess them */
	struct mlpd_error *error;
};

int profile_init(struct profile *profile, const struct profile_options *options,
                 struct mlpd_error *error)
{
	*profile = (struct profile){
		.options = *options,
		.weight = options->weight,
		.labels = {.short_names = options->short_names, .spell = options->spell}};
	return calltree_init(&profile->tree) ? 0 : error_memory(error);
}

/* Without --of, a better weight displaces all that was gathered, from earlier feeds too. */
static bool take_better_weight(struct job *job, struct weigher *weigher)
{
	struct profile *profile = job->profile;
	const struct weight *best = weights_first(job->survey.kinds);

	if (profile->options.weight || !best || (profile->weight && profile->weight <= best))
		return false;
	profile->weight = best;
	profile->remarks = job->earlier = (struct profile_remarks){0};
	profile->runs = (struct profile_runs){0};
	job->first = 1;
	weigher_truncate(weigher, job->first);
	return true;
}

/* This is never the default weight, as allocations come before it. */
static bool is_live(const struct job *job)
{
	return job->profile->weight && job->profile->weight->measure == MEASURE_LIVE;
}

static bool needs_names_first(const struct job *job)
{
	return job->needs_threads || job->profile->weight->measure == MEASURE_SAMPLES ||
	       is_live(job);
}

static bool has_reused_ids(const struct job *job)
{
	bool classes = job->profile->weight->measure == MEASURE_ALLOCS;

	vec_each(names, &job->survey.processes)
		if ((*names)->methods.varies ||
		    (classes && ((*names)->classes.varies || (*names)->vtables.varies)))
			return true;
	return false;
}

static int first_pass(struct job *job, struct weigher *weigher)
{
	const struct mlpd_event *events;
	size_t count;
	int result;

	while ((result = job->feed->next(job->feed, &events, &count, job->error)) > 0) {
		if (survey_note(&job->survey, events, count, job->error) < 0 ||
		    (is_live(job) && lives_note(&job->lives, events, count, job->error) < 0))
			return -1;

		size_t process = job->survey.processes.count - 1;
		if (events->kind == MLPD_HEADER && weigher_end(weigher, job->error) < 0)
			return -1;
		if ((take_better_weight(job, weigher) || events->kind == MLPD_HEADER) &&
		    weigher_begin(weigher, process, true, job->error) < 0)
			return -1;
		if (job->profile->weight && !needs_names_first(job) &&
		    weigher_take(weigher, events, count, job->error) < 0)
			return -1;
		job->needs_threads |= holders_are_too_many(&weigher->holders, &job->profile->tree);
	}
	return result < 0 || weigher_end(weigher, job->error) < 0
	               ? -1
	               : survey_settle(&job->survey, job->error);
}

static int trace_lives(struct job *job)
{
	struct profile *profile = job->profile;

	for (size_t i = 0; i < job->lives.processes.count; i++) {
		struct live *live = &job->lives.processes.items[i];

		live->sampled = job->survey.processes.items[i]->sampling.alloc_mean;
		live->partial = live->sampled || profile->unselected;
	}
	if (lives_trace(&job->lives, job->feed, profile->options.snapshot, job->error) < 0 ||
	    (profile->unselected &&
	     lives_preview(&job->lives, profile->unselected, job->error) < 0))
		return -1;
	vec_each(live, &job->lives.processes)
		profile->remarks.broken_snapshot |= live->shot && !live->shot->whole;
	return 0;
}

static int second_pass(struct job *job, struct weigher *weigher)
{
	const struct mlpd_event *events;
	size_t count, headers = 0;
	int result;

	job->profile->remarks = job->earlier;
	weigher_truncate(weigher, job->first);
	if ((is_live(job) && trace_lives(job) < 0) || job->feed->rewind(job->feed, job->error) < 0)
		return -1;
	while ((result = job->feed->next(job->feed, &events, &count, job->error)) > 0) {
		if (events->kind == MLPD_HEADER) {
			if (!survey_next_process(&job->survey, &headers, job->error) ||
			    weigher_end(weigher, job->error) < 0 ||
			    weigher_begin(weigher, headers - 1, false, job->error) < 0 ||
			    (is_live(job) &&
			     weigher_begin_live(weigher, &job->lives.processes.items[headers - 1],
			                        job->error) < 0))
				return -1;
		} else if (weigher_take(weigher, events, count, job->error) < 0) {
			return -1;
		}
	}
	for (size_t i = 0; result == 0 && i < job->lives.processes.count; i++)
		live_doubt(&job->lives.processes.items[i], job->survey.processes.items[i],
		           &job->profile->remarks.doubts);
	return result < 0 ? -1 : weigher_end(weigher, job->error);
}

/* Does what the first pass could not. */
static int complete(struct job *job, struct weigher *weigher)
{
	struct profile *profile = job->profile;

	if (!weights_allow(profile->kinds, profile->weight->measure)) {
		calltree_truncate(&profile->tree, job->first);
		return 0;
	}

	int labelled = needs_names_first(job) || has_reused_ids(job)
	                       ? 0
	                       : holders_label(&weigher->holders, &profile->tree, &profile->labels);
	if (labelled < 0)
		return error_memory(job->error);
	return labelled ? 0 : second_pass(job, weigher);
}

static bool agree(const struct sampling *a, const struct sampling *b, enum measure measure)
{
	if (measures[measure].has_classes || measure_is_native(measure))
		return a->alloc_mean == b->alloc_mean;
	return a->period_ns == b->period_ns && a->wall == b->wall;
}

static void add_run(struct profile_runs *runs, enum measure measure, const struct names *names,
                    uint64_t last_ns)
{
	const struct mlpd_header *header = &names->header;
	struct sampling sampling = names->sampling;
	uint64_t from_ns = header->zero_ns, to_ns = last_ns < names->to_ns ? last_ns : names->to_ns;
	uint64_t start_ns = header->start_ms * NS_PER_MS;

	if (measure_is_native(measure))
		sampling.alloc_mean = sampling.native_mean;

	if (names->from_ns > from_ns) {
		from_ns = names->from_ns;
		start_ns += from_ns - (header->start_ns ? header->start_ns : header->zero_ns);
	}
	if (header->start_ms && (!runs->start_unix_ns || start_ns < runs->start_unix_ns))
		runs->start_unix_ns = start_ns;
	if (to_ns > from_ns)
		runs->duration_ns += to_ns - from_ns;

	runs->on_wall |= sampling.wall;
	runs->on_cpu |= !sampling.wall;
	runs->estimated |= (measures[measure].has_classes || measure_is_native(measure)) &&
	                   sampling.alloc_mean;

	bool agrees = agree(&sampling, &runs->sampling, measure);
	runs->sampling = !runs->count++ || agrees ? sampling : (struct sampling){0};
}

static int add_runs(struct job *job)
{
	const struct weight *weight = job->profile->weight;
	struct profile_runs *runs = &job->profile->runs;
	bool timed = weight->measure == MEASURE_SAMPLES && !weight->counts;

	for (size_t i = 0; i < job->survey.processes.count; i++) {
		const struct names *names = job->survey.processes.items[i];
		const struct extent *extent = &job->survey.extents.items[i];

		if (!weights_allow(extent->kinds, weight->measure))
			continue;
		if (timed && !sampling_each_ns(&names->sampling))
			return error_set(
				job->error, MLPD_ERROR_INVALID, 0,
				"the trace does not tell what time a sample stands for; use "
				"--of samples, or record with mlpd-record --cpu or --wall");
		if (weight->measure > MEASURE_NATIVE && !ledger_has_frees(names, job->error))
			return -1;
		add_run(runs, weight->measure, names, extent->last_ns);
	}
	if (timed && runs->on_wall && runs->on_cpu)
		return error_set(
			job->error, MLPD_ERROR_INVALID, 0,
			"samples of CPU time and of wall time cannot be added up as one time");
	return 0;
}

static uint32_t label_of(struct labels *labels, struct names *names, const struct node *node)
{
	switch (node->kind) {
	case NODE_METHOD:
		return labels_method(labels, names_get(names, ROLE_METHOD, node->frame, 0),
		                     node->frame);
	case NODE_CLASS:
		return labels_class(labels, names, ROLE_CLASS, node->frame, 0);
	case NODE_VTABLE:
		return labels_class(labels, names, ROLE_VTABLE, node->frame, 0);
	default:
		return (uint32_t)node->frame;
	}
}

/*
 * Files a node's weight under a labelled parent, and returns where its children go; 0 on failure.
 */
static uint32_t file_node(struct profile *profile, const struct node *old, uint32_t label,
                          uint32_t parent, uint32_t runtime)
{
	struct calltree *tree = &profile->tree;
	const uint8_t *kinds = profile->labels.kinds.items;
	const struct node *above = &tree->nodes.items[parent];
	bool folded = kinds[label] == LABEL_WRAPPER && !profile->options.wrappers;
	/* Not by its label, since a thread may be called "runtime". */
	bool outermost = (profile->options.by_thread ? above->parent : parent) == CALLTREE_ROOT;
	uint32_t target = parent;

	/* "[runtime]" stands in for wrappers with no caller, until a method comes. */
	if (folded && outermost)
		target = calltree_child(tree, parent, NODE_LABEL, runtime);
	else if (kinds[label] == LABEL_METHOD && !outermost && above->frame == runtime)
		target = calltree_child(tree, above->parent, NODE_LABEL, label);
	else if (!folded)
		target = calltree_child(tree, parent, NODE_LABEL, label);

	tree->nodes.items[target].amount += old->amount;
	if (!folded || profile->weight->measure != MEASURE_CALLS)
		tree->nodes.items[target].count += old->count;
	return target;
}

/* In place: each old node is read before it gives rise to at most one new node. */
static int label_nodes(struct job *job)
{
	struct profile *profile = job->profile;
	size_t count = profile->tree.nodes.count - job->first;
	uint32_t runtime = labels_add(&profile->labels, LABEL_REMARK, RUNTIME_LABEL);
	uint32_t *targets = calloc(count + 1, sizeof(*targets));
	struct names *names = NULL;
	uint64_t each_ns = 0;
	bool ok = targets && runtime != NO_LABEL;

	calltree_truncate(&profile->tree, job->first);
	for (size_t i = 0; ok && i < count; i++) {
		struct node old = profile->tree.nodes.items[job->first + i];

		if (old.kind == NODE_PROCESS) {
			names = job->survey.processes.items[old.frame];
			if (profile->weight && profile->weight->measure == MEASURE_SAMPLES)
				each_ns = sampling_each_ns(&names->sampling);
			continue;
		}
		old.amount += old.count * each_ns;

		uint32_t label = label_of(&profile->labels, names, &old);
		if (label != NO_LABEL)
			targets[i] = file_node(profile, &old, label,
			                       targets[old.parent - job->first], runtime);
		ok = targets[i];
	}
	free(targets);
	return ok ? 0 : error_memory(job->error);
}

int profile_add(struct profile *profile, struct feed *feed, struct mlpd_error *error)
{
	struct job job = {profile, feed, .first = profile->tree.nodes.count,
	                  .earlier = profile->remarks, .error = error};
	struct weigher weigher = {.profile = profile, .survey = &job.survey};
	int result = first_pass(&job, &weigher);

	profile->kinds = job.survey.kinds;
	profile->labels.mixed = profile->weight && measure_is_native(profile->weight->measure);
	if (result == 0 && profile->weight)
		result = add_runs(&job);
	if (result == 0 && profile->weight)
		result = complete(&job, &weigher);
	weigher_free(&weigher);
	if (result == 0)
		result = label_nodes(&job);
	labels_forget_names(&profile->labels);
	survey_free(&job.survey);
	lives_free(&job.lives);
	return result;
}

uint64_t profile_total(const struct profile *profile)
{
	uint64_t total = 0;

	for (size_t i = 0; profile->weight && i < profile->tree.nodes.count; i++)
		total += profile_weight(profile, &profile->tree.nodes.items[i]);
	return total;
}

uint64_t profile_count(const struct profile *profile)
{
	uint64_t count = 0;

	vec_each(node, &profile->tree.nodes)
		count += node->count;
	return count;
}

void profile_free(struct profile *profile)
{
	calltree_free(&profile->tree);
	labels_free(&profile->labels);
}
