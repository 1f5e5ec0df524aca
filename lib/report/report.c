/*
 * Drives the passes of a report. Names can come long after their use, so a first pass learns them
 * and a second runs the sections. If all sections can gather by id, the first pass does both, and
 * only a process that has reused an id is read again.
 */
#include "report/report.h"

#include <stdlib.h>

#include "base/error.h"
#include "report/recorded.h"
#include "report/section.h"
#include "trace/pass.h"

/* The state of report_add for one source. */
struct report_job {
	struct report *report;
	const struct filter *filter;
	struct mlpd_error *error;
	struct trace_index index;
	uint64_t kinds, previews; /* of all sections */
	bool needs_stacks, needs_spans, by_ids;
	size_t finished;      /* the number of finished processes */
	size_t process_index; /* of report->process */
};

bool report_init(struct report *report, const struct report_options *options)
{
	*report = (struct report){.options = options,
	                          .lists = json_object(),
	                          .labels = {.options = options->frames, .printable = true}};
	if (labels_add(&report->labels, FRAME_REMARK, "") == NO_LABEL ||
	    !vec_reserve(&report->parts, options->sections.count))
		return false;
	for (size_t i = 0; i < options->sections.count; i++) {
		const struct section *section = options->sections.items[i];
		struct part part = {.section = section,
		                    .state = calloc(1, section->size + 1),
		                    .takes_returns = section->on_return &&
		                                     (!section->traces || options->traces)};
		json_t *lists = doc_object(report->lists, section->name);

		if (!part.state)
			return false;
		report->parts.items[report->parts.count++] = part;
		for (size_t list = 0; list < COUNT_OF(section->lists) && section->lists[list];
		     list++)
			doc_list(lists, section->lists[list]);
	}
	return true;
}

static void plan(struct report_job *job)
{
	const struct report *report = job->report;

	job->by_ids = true;
	vec_each(part, &report->parts) {
		const struct section *section = part->section;
		bool traces = section->traces && report->options->traces;

		job->kinds |= section->kinds;
		job->previews |= section->previews;
		job->needs_spans |= section->needs_spans;
		job->needs_stacks |= section->needs_stacks || traces;
		job->by_ids &= section->discard || !(section->on_event || traces);
	}
}

/* The filter's own state runs ahead of its output, so the report queries a copy. */
static void copy_selection(struct report_job *job)
{
	struct filter_state whole = {.to_ns = UINT64_MAX};
	const struct filter_state *state = job->filter ? &job->filter->state : &whole;
	const struct process *process = job->report->process;

	job->report->selected =
		(struct filter_state){.matches = state->matches,
	                              .process = state->process,
	                              .from_ns = MAX(state->from_ns, process->from_ns),
	                              .to_ns = MIN(state->to_ns, process->to_ns)};
}

/* Returns -1 with the error set if a section has failed, and else 0. */
static int check(const struct report *report, struct mlpd_error *error)
{
	if (!report->failed)
		return 0;
	if (!report->error.code)
		return error_memory(error);
	*error = report->error;
	return -1;
}

/* The first pass runs the sections if they can gather by id, and the second pass does the rest. */
static int begin_process(void *context, size_t process_index, struct mlpd_error *error)
{
	struct report_job *job = context;
	struct report *report = job->report;

	if (report->names_known ? process_index < job->finished : !job->by_ids)
		return 0;
	job->process_index = process_index;
	report->process = job->index.processes.items[process_index];
	copy_selection(job);
	vec_each(part, &report->parts)
		if (part->section->begin)
			part->section->begin(part->state, report);
	if (job->needs_stacks)
		report_check(report, method_times_begin(&report->method_times, report));
	return check(report, error);
}

static void list_classes(struct report *report)
{
	struct candidates classes = {0};

	report_check(report,
	             process_list_names(report->process, &report->process->classes, &classes));
	vec_each(name, &classes.names) {
		uint32_t label = report_label(
			report, labels_class_named(&report->labels, report->process, *name));

		report_check(report, vec_push(&report->classes, label));
	}
	free(classes.names.items);
}

static void finish_process(struct report_job *job)
{
	struct report *report = job->report;
	const struct trace_index *whole = job->filter ? &job->filter->index : &job->index;
	uint64_t kind_set = whole->processes.items[job->process_index]->kinds;

	report_check(report, recorded_kinds(report->process, &kind_set));
	kind_set &= ~report->process->dropped_kinds;
	if (job->filter)
		kind_set &= job->filter->state.types;
	report->recorded = kind_set;
	vec_each(part, &report->parts) {
		if (part->section->needs_spans
		            ? process_has_spans(report->process)
		            : !part->section->needs || kind_set & part->section->needs)
			part->recorded++;
		if (part->section->end)
			part->section->end(part->state, report);
	}
	if (report->options->list_classes)
		list_classes(report);
	report->has_lines |= report->process->lines.by_method.count != 0;
	report->processes++;
	job->finished++;
}

/* Processes finish in order, so a process that must be read again holds up all later processes. */
static bool must_read_again(const struct report_job *job)
{
	const struct process *process = job->report->process;

	return !job->report->names_known && (job->process_index > job->finished ||
	                                     (job->needs_stacks && process->methods.varies) ||
	                                     (job->kinds && process_reuses_classes(process)));
}

static int end_process(void *context, struct mlpd_error *error)
{
	struct report_job *job = context;
	struct report *report = job->report;

	if (!report->process)
		return 0;
	method_times_end(&report->method_times);
	if (report->failed || must_read_again(job)) {
		vec_each(part, &report->parts)
			if (part->section->discard)
				part->section->discard(part->state);
	} else {
		finish_process(job);
	}
	method_times_free(&report->method_times);
	memset(report->method_labels, 0, sizeof(report->method_labels));
	report->process = NULL;
	return check(report, error);
}

static inline int dispatch_event(struct report_job *job, const struct mlpd_event *e)
{
	struct report *report = job->report;

	if (job->needs_stacks && !method_times_take_alloc(&report->method_times, e) &&
	    method_times_step(&report->method_times, e, job->error) < 0)
		return -1;
	if (job->kinds & KIND_BIT(e->kind))
		vec_each(part, &report->parts)
			if (part->section->kinds & KIND_BIT(e->kind))
				part->section->on_event(part->state, report, e);
	return 0;
}

static int dispatch_steps(struct report_job *job, const struct mlpd_event *enter)
{
	const struct mlpd_step *step = enter->call.steps, *end = step + enter->call.count;
	bool wanted = job->kinds & KINDS_CALL;

	if (!wanted && !job->needs_stacks)
		return 0;
	for (uint64_t time_ns = enter->time_ns; step < end; time_ns += step++->elapsed_ns) {
		if (!wanted && (step = method_times_run(&job->report->method_times, step, end,
		                                        &time_ns)) == end)
			break;

		struct mlpd_event e = event_from_step(enter->thread, time_ns, step);
		if (dispatch_event(job, &e) < 0)
			return -1;
	}
	return 0;
}

static void preview(struct report_job *job, const struct mlpd_event *e,
                    const struct mlpd_event *end)
{
	for (; e < end; e++) {
		if (!(job->previews & KIND_BIT(e->kind)))
			continue;
		vec_each(part, &job->report->parts)
			if (part->section->previews & KIND_BIT(e->kind))
				part->section->preview(part->state, job->report, e);
	}
}

static int add_batch(void *context, const struct mlpd_event *events, size_t count,
                     struct mlpd_error *error)
{
	struct report_job *job = context;
	const struct mlpd_event *end = events + count;

	if (job->report->process)
		for (const struct mlpd_event *e = events; e < end; e++)
			if (dispatch_event(job, e) < 0 ||
			    (e->flags & MLPD_HAS_STEPS && dispatch_steps(job, e) < 0))
				return -1;
	if (job->previews && !job->report->names_known)
		preview(job, events, end);
	return check(job->report, error);
}

static void match_methods(struct report_job *job)
{
	struct report *report = job->report;
	struct selection *methods = report->options->methods;

	report->complaint.length = 0;
	if (report_check(report,
	                 selection_match(methods, &job->index, &(struct map){0}, &report->methods)))
		selection_complain(methods, &job->index, &report->complaint);
}

int report_add(struct report *report, struct event_source *source, const struct filter *filter,
               struct mlpd_error *error)
{
	struct report_job job = {.report = report, .filter = filter, .error = error};
	struct pass pass = {
		.begin = begin_process, .batch = add_batch, .end = end_process, .context = &job};

	plan(&job);

	int result = pass_first(source, &job.index, pass, error);
	if (result == 0 && job.finished < job.index.processes.count) {
		report->names_known = true;
		match_methods(&job);
		if (job.needs_spans)
			result =
				span_reader_run(source, &job.index, &report->options->spans, error);
		if (result == 0)
			result = pass_again(source, job.index.processes.count, pass, error);
	}
	report->kinds |= job.index.kinds;
	report->names_known = false;
	name_matches_free(&report->methods);
	report->methods = (struct name_matches){0};
	labels_forget_names(&report->labels);
	trace_index_free(&job.index);
	return result < 0 ? -1 : check(report, error);
}

json_t *report_describe(struct report *report)
{
	json_t *root = json_object();

	doc_number(root, REPORT_KEY, REPORT_SCHEMA);
	doc_number(root, "processes", report->processes);
	vec_each(part, &report->parts) {
		if (part->section->needs_spans && !part->recorded &&
		    !report->options->spans.needs_some)
			continue;

		json_t *figures = doc_object(root, part->section->name);
		doc_flag(figures, "recorded", part->recorded);
		if (part->recorded && part->recorded < report->processes)
			doc_flag(figures, "partial", true);
		if (part->section->describe)
			part->section->describe(part->state, report, figures);
		json_object_update(figures, json_object_get(report->lists, part->section->name));
	}
	vec_each(part, &report->parts)
		if (part->section->conclude)
			part->section->conclude(json_object_get(root, part->section->name), root);
	return root;
}

void report_free(struct report *report)
{
	vec_each(part, &report->parts) {
		if (part->section->free)
			part->section->free(part->state);
		free(part->state);
	}
	free(report->parts.items);
	free(report->classes.items);
	labels_free(&report->labels);
	out_free(&report->complaint);
	method_times_free(&report->method_times);
	json_decref(report->lists);
}
