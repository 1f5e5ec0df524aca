/*
 * Drives the passes that build a profile. A name can come long after its use, so stacks are
 * gathered by id in one pass and labelled at the end. A second pass is needed only for events that
 * cannot be filed without names: samples, reused ids, and threads that thread_roots.h cannot tell
 * apart. Spans and the objects of a snapshot are found between the two passes.
 */
#include "profile/profile.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/units.h"
#include "profile/aggregate.h"
#include "trace/advice.h"
#include "trace/date.h"
#include "trace/pass.h"
#include "trace/sample.h"

/* The state of profile_add for one source. */
struct profile_job {
	struct profile *profile;
	struct event_source *source;
	struct trace_index index;
	struct aggregator aggregator;
	struct live_objects live_objects;
	size_t first; /* the first node that comes from this source */
	struct profile_remarks earlier;
	bool needs_roots; /* the first pass could not guess the thread instances, or has no spans */
	struct mlpd_error *error;
};

int profile_init(struct profile *profile, const struct profile_options *options,
                 struct mlpd_error *error)
{
	*profile = (struct profile){
		.options = *options, .weight = options->weight, .labels.options = options->frames};
	return calltree_init(&profile->tree) ? 0 : error_memory(error);
}

/* Without --of, a preferred weight discards all that was gathered, from earlier sources too. */
static bool switch_to_better_weight(struct profile_job *job, struct aggregator *aggregator)
{
	struct profile *profile = job->profile;
	const struct weight *best = weights_first(job->index.kinds);

	if (profile->options.weight || !best || (profile->weight && profile->weight <= best))
		return false;
	profile->weight = best;
	profile->remarks = job->earlier = (struct profile_remarks){0};
	profile->runs = (struct profile_runs){0};
	job->first = 1;
	aggregator_truncate(aggregator, job->first);
	return true;
}

/* MEASURE_LIVE is never chosen by default, as allocations are preferred. */
static bool is_live(const struct profile_job *job)
{
	return job->profile->weight && job->profile->weight->measure == MEASURE_LIVE;
}

static bool needs_names_first(const struct profile_job *job)
{
	return job->needs_roots || job->profile->weight->measure == MEASURE_SAMPLES || is_live(job);
}

static bool has_reused_ids(const struct profile_job *job)
{
	bool classes = job->profile->weight->measure == MEASURE_ALLOCS;

	vec_each(process, &job->index.processes)
		if ((*process)->methods.varies || (classes && process_reuses_classes(*process)))
			return true;
	return false;
}

static int begin_first(void *context, size_t number, struct mlpd_error *error)
{
	struct profile_job *job = context;

	return aggregator_begin(&job->aggregator, number, true, error);
}

static int add_first(void *context, const struct mlpd_event *events, size_t count,
                     struct mlpd_error *error)
{
	struct profile_job *job = context;
	struct aggregator *aggregator = &job->aggregator;

	if (is_live(job) && live_objects_add(&job->live_objects, events, count, error) < 0)
		return -1;
	if (switch_to_better_weight(job, aggregator) &&
	    aggregator_begin(aggregator, aggregator->process_number, true, error) < 0)
		return -1;
	if (job->profile->weight && !needs_names_first(job) &&
	    aggregator_add_batch(aggregator, events, count, error) < 0)
		return -1;
	job->needs_roots |=
		thread_roots_are_too_many(&aggregator->thread_roots, &job->profile->tree);
	return 0;
}

static int end_process(void *context, struct mlpd_error *error)
{
	struct profile_job *job = context;

	return aggregator_end(&job->aggregator, error);
}

static int trace_live_objects(struct profile_job *job)
{
	struct profile *profile = job->profile;

	for (size_t i = 0; i < job->live_objects.processes.count; i++) {
		struct live *live = &job->live_objects.processes.items[i];

		live->sampled = job->index.processes.items[i]->sampling.alloc_mean;
		live->partial = live->sampled || profile->unselected;
	}
	if (live_objects_trace(&job->live_objects, job->source, profile->options.snapshot,
	                       job->error) < 0 ||
	    (profile->unselected &&
	     live_objects_preview(&job->live_objects, profile->unselected, job->error) < 0))
		return -1;
	vec_each(live, &job->live_objects.processes)
		profile->remarks.broken_snapshot |= live->snapshot && !live->snapshot->whole;
	return 0;
}

static int begin_second(void *context, size_t number, struct mlpd_error *error)
{
	struct profile_job *job = context;

	if (aggregator_begin(&job->aggregator, number, false, error) < 0)
		return -1;
	return is_live(job)
	               ? aggregator_begin_live(&job->aggregator,
	                                       &job->live_objects.processes.items[number], error)
	               : 0;
}

static int add_second(void *context, const struct mlpd_event *events, size_t count,
                      struct mlpd_error *error)
{
	struct profile_job *job = context;

	return aggregator_add_batch(&job->aggregator, events, count, error);
}

static int second_pass(struct profile_job *job)
{
	struct pass pass = {
		.begin = begin_second, .batch = add_second, .end = end_process, .context = job};

	job->profile->remarks = job->earlier;
	aggregator_truncate(&job->aggregator, job->first);
	if ((is_live(job) && trace_live_objects(job) < 0) ||
	    pass_again(job->source, job->index.processes.count, pass, job->error) < 0)
		return -1;
	for (size_t i = 0; i < job->live_objects.processes.count; i++)
		live_add_missing(&job->live_objects.processes.items[i],
		                 job->index.processes.items[i], &job->profile->remarks.missing);
	return 0;
}

/* Labels the thread roots, or runs a second pass if the first was not enough. */
static int complete(struct profile_job *job)
{
	struct profile *profile = job->profile;

	if (!weights_allow(profile->kinds, profile->weight->measure)) {
		calltree_truncate(&profile->tree, job->first);
		return 0;
	}

	int labelled = needs_names_first(job) || has_reused_ids(job)
	                       ? 0
	                       : thread_roots_label(&job->aggregator.thread_roots, &profile->tree,
	                                            &profile->labels);
	if (labelled < 0)
		return error_memory(job->error);
	return labelled ? 0 : second_pass(job);
}

static bool agree(const struct sampling *a, const struct sampling *b, const struct weight *weight)
{
	if (measures[weight->measure].has_classes || measure_is_native(weight->measure))
		return a->alloc_mean == b->alloc_mean;
	return a->period_ns == b->period_ns && a->wall == b->wall &&
	       (!weight->of_waits || a->wait_period_ns == b->wait_period_ns);
}

static void add_run(struct profile *profile, const struct process *process)
{
	struct profile_runs *runs = &profile->runs;
	enum measure measure = profile->weight->measure;
	const struct mlpd_header *header = &process->header;
	struct sampling sampling = process->sampling;
	uint64_t from_ns = header->zero_ns, to_ns = MIN(process->last_ns, process->to_ns);
	uint64_t start_ns = header->start_ms * NS_PER_MS;

	if (measure_is_native(measure))
		sampling.alloc_mean = sampling.native_mean;

	if (process->from_ns > from_ns) {
		from_ns = process->from_ns;
		start_ns = (uint64_t)date_of(header, from_ns);
	}
	if (header->start_ms && (!runs->start_unix_ns || start_ns < runs->start_unix_ns))
		runs->start_unix_ns = start_ns;
	if (to_ns > from_ns)
		runs->duration_ns += to_ns - from_ns;

	bool on_wall = sampling.wall || profile->weight->of_waits ||
	               (profile->options.idle && sample_has_two_clocks(process));
	runs->on_wall |= on_wall;
	runs->on_cpu |= !on_wall;
	runs->estimated |= (measures[measure].has_classes || measure_is_native(measure)) &&
	                   sampling.alloc_mean;

	bool agrees = agree(&sampling, &runs->sampling, profile->weight);
	runs->sampling = !runs->count || agrees ? sampling : (struct sampling){0};
	runs->count++;
}

static int add_runs(struct profile_job *job)
{
	const struct weight *weight = job->profile->weight;
	struct profile_runs *runs = &job->profile->runs;
	bool timed = weight->measure == MEASURE_SAMPLES && !weight->counts;

	for (size_t i = 0; i < job->index.processes.count; i++) {
		const struct process *process = job->index.processes.items[i];

		if (!weights_allow(process->kinds, weight->measure))
			continue;
		if (weight->of_waits && !sample_knows_waits(process))
			return error_set(job->error, MLPD_ERROR_INVALID, 0,
			                 "the trace does not tell how long threads waited; record "
			                 "with " TO_RECORD_WAITS);
		if (timed && !sampling_each_ns(&process->sampling))
			return error_set(
				job->error, MLPD_ERROR_INVALID, 0,
				"the trace does not tell what time a sample stands for; use "
				"--of samples, or record with mlpd-record --cpu or --wall");
		if (weight->measure > MEASURE_NATIVE && !native_heap_has_frees(process, job->error))
			return -1;
		add_run(job->profile, process);
	}
	if (timed && runs->on_wall && runs->on_cpu)
		return error_set(
			job->error, MLPD_ERROR_INVALID, 0,
			"samples of CPU time and of wall time cannot be added up as one time");
	return 0;
}

static uint32_t label_of(struct labels *labels, struct process *process, const struct node *node)
{
	switch (node->kind) {
	case NODE_METHOD:
		return labels_method(labels, process,
		                     process_name(process, ROLE_METHOD, node->frame, 0),
		                     node->frame);
	case NODE_CLASS:
		return labels_class(labels, process, ROLE_CLASS, node->frame, 0);
	case NODE_VTABLE:
		return labels_class(labels, process, ROLE_VTABLE, node->frame, 0);
	default:
		return (uint32_t)node->frame;
	}
}

/* Adds a node's weight under a labelled parent. Returns its children's parent; 0 on failure. */
static uint32_t file_node(struct profile *profile, const struct node *old, uint32_t label,
                          uint32_t parent, uint32_t runtime)
{
	struct calltree *tree = &profile->tree;
	enum frame_kind kind = labels_frame(&profile->labels, label)->kind;
	const struct node *above = &tree->nodes.items[parent];
	bool folded = labels_fold(&profile->labels, label);
	/* Go by depth and not by label, since a thread may be called "runtime". */
	bool outermost = (profile->options.by_thread ? above->parent : parent) == CALLTREE_ROOT ||
	                 labels_frame(&profile->labels, above->frame)->is_heading;
	uint32_t target = parent;

	/* "[runtime]" stands in for hidden frames with no caller, until a method comes. */
	if (folded && outermost)
		target = calltree_child(tree, parent, NODE_LABEL, runtime);
	else if (kind == FRAME_METHOD && !outermost && above->frame == runtime)
		target = calltree_child(tree, above->parent, NODE_LABEL, label);
	else if (!folded)
		target = calltree_child(tree, parent, NODE_LABEL, label);

	tree->nodes.items[target].amount += old->amount;
	if (!folded || profile->weight->measure != MEASURE_CALLS)
		tree->nodes.items[target].count += old->count;
	return target;
}

/* Replaces ids with labels in place: each old node is read before it makes at most one new node. */
static int label_nodes(struct profile_job *job)
{
	struct profile *profile = job->profile;
	size_t count = profile->tree.nodes.count - job->first;
	uint32_t runtime = labels_add(&profile->labels, FRAME_REMARK, RUNTIME_LABEL);
	uint32_t *targets = calloc(count + 1, sizeof(*targets));
	struct process *process = NULL;
	bool ok = targets && runtime != NO_LABEL;

	calltree_truncate(&profile->tree, job->first);
	for (size_t i = 0; ok && i < count; i++) {
		struct node old = profile->tree.nodes.items[job->first + i];

		if (old.kind == NODE_PROCESS) {
			process = job->index.processes.items[old.frame];
			profile->remarks.has_lines |= process->lines.by_method.count != 0;
			continue;
		}

		uint32_t label = label_of(&profile->labels, process, &old);
		if (label != NO_LABEL)
			targets[i] = file_node(profile, &old, label,
			                       targets[old.parent - job->first], runtime);
		ok = targets[i];
	}
	free(targets);
	return ok ? 0 : error_memory(job->error);
}

/* The choice then holds for later sources too. */
static void choose_wall(struct profile_job *job)
{
	struct profile *profile = job->profile;

	if (!profile->options.prefers_wall || profile->options.weight || profile->runs.count ||
	    profile->weight->measure != MEASURE_SAMPLES)
		return;
	vec_each(process, &job->index.processes)
		if (!sample_has_two_clocks(*process))
			return;
	profile->options.weight = profile->weight = weights_find("sample-time");
	profile->options.idle = profile->chose_wall = true;
}

static int read_spans(struct profile_job *job)
{
	struct profile *profile = job->profile;

	if (span_reader_run(job->source, &job->index, &profile->options.spans, job->error) < 0)
		return -1;
	vec_each(process, &job->index.processes)
		job->needs_roots |= process_has_spans(*process);
	return 0;
}

int profile_add(struct profile *profile, struct event_source *source, struct mlpd_error *error)
{
	struct profile_job job = {.profile = profile,
	                          .source = source,
	                          .aggregator = aggregator_create(profile, &job.index),
	                          .first = profile->tree.nodes.count,
	                          .earlier = profile->remarks,
	                          .error = error};
	struct pass first = {
		.begin = begin_first, .batch = add_first, .end = end_process, .context = &job};
	int result = pass_first(source, &job.index, first, error);

	profile->kinds = job.index.kinds;
	profile->labels.mixed = profile->weight && measure_is_native(profile->weight->measure);
	if (result == 0 && profile->weight) {
		choose_wall(&job);
		result = add_runs(&job);
	}
	if (result == 0 && profile->weight && profile->options.by_span)
		result = read_spans(&job);
	if (result == 0 && profile->weight)
		result = complete(&job);
	aggregator_free(&job.aggregator);
	if (result == 0)
		result = label_nodes(&job);
	labels_forget_names(&profile->labels);
	trace_index_free(&job.index);
	live_objects_free(&job.live_objects);
	return result;
}

uint32_t *profile_import(struct profile *profile, uint32_t root, const struct calltree *tree,
                         const struct labels *labels)
{
	uint32_t *nodes = calloc(tree->nodes.count, sizeof(*nodes));

	if (!nodes)
		return NULL;
	nodes[CALLTREE_ROOT] = root;
	for (size_t i = 1; i < tree->nodes.count; i++) {
		const struct node *node = &tree->nodes.items[i];
		uint32_t label = labels_copy(&profile->labels, *labels_frame(labels, node->frame));

		if (label != NO_LABEL)
			nodes[i] = calltree_child(&profile->tree, nodes[node->parent], NODE_LABEL,
			                          label);
		if (!nodes[i]) {
			free(nodes);
			return NULL;
		}
	}
	return nodes;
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
