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
	bool needs_stacks, needs_returns, by_ids;
	VEC(bool) done; /* for each process */
	bool open;      /* the sections have begun `process_index` and not ended it */
	size_t process_index;
};

int report_init(struct report *report, const struct report_options *options,
                struct mlpd_error *error)
{
	*report = (struct report){
		.options = options,
		.labels = {.short_names = options->short_names, .escape = out_printable}};
	if (labels_add(&report->labels, LABEL_REMARK, "") == NO_LABEL ||
	    !vec_reserve(&report->parts, options->sections.count))
		return error_memory(error);
	vec_each(section, &options->sections) {
		void *state = calloc(1, (*section)->size + 1);

		if (!state)
			return error_memory(error);
		report->parts.items[report->parts.count++] = (struct part){*section, state, 0};
	}
	return 0;
}

static bool wants_returns(const struct report *report, const struct section *section)
{
	return section->on_return && section->wants_returns(report->options);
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
		job->needs_stacks |= section->needs_stacks || traces;
		job->needs_returns |= wants_returns(report, section);
		job->by_ids &= (section->discard || !section->on_event) && !traces;
	}
}

static void dispatch_return(struct report *report, const struct frame *frame)
{
	vec_each(part, &report->parts)
		if (wants_returns(report, part->section))
			part->section->on_return(part->state, report, frame);
}

static void dispatch_wait(struct report *report, const struct wait *wait)
{
	vec_each(part, &report->parts)
		if (part->section->on_wait)
			part->section->on_wait(part->state, report, wait);
}

/* The filter's own state runs ahead of its output, so the report queries a copy. */
static void copy_selection(struct report_job *job)
{
	struct filter_state *selected = &job->report->selected;
	const struct process *process = job->report->process;

	*selected = (struct filter_state){.to_ns = UINT64_MAX};
	if (job->filter) {
		const struct filter_state *state = &job->filter->state;

		*selected = (struct filter_state){.matches = state->matches,
		                                  .process = state->process,
		                                  .from_ns = state->from_ns,
		                                  .to_ns = state->to_ns};
	}
	if (process->from_ns > selected->from_ns)
		selected->from_ns = process->from_ns;
	if (process->to_ns < selected->to_ns)
		selected->to_ns = process->to_ns;
}

static void begin_process(struct report_job *job, size_t process_index, bool names_known)
{
	struct report *report = job->report;

	job->open = true;
	job->process_index = process_index;
	report->process = job->index.processes.items[process_index];
	report->names_known = names_known;
	report->summary = job->index.summaries.items[process_index];
	copy_selection(job);
	vec_each(part, &report->parts)
		if (part->section->begin)
			part->section->begin(part->state, report);
	if (job->needs_stacks)
		report_check(report, method_times_begin(&report->method_times, report,
		                                        job->needs_returns ? dispatch_return : NULL,
		                                        dispatch_wait));
}

static void list_classes(struct report *report)
{
	struct candidates classes = {0};

	report_check(report,
	             process_list_names(report->process, &report->process->classes, &classes));
	vec_each(name, &classes.names) {
		uint32_t label = report_label(report, labels_class_named(&report->labels, *name));

		report_check(report, vec_push(&report->classes, label));
	}
	free(classes.names.items);
}

static void finish_process(struct report_job *job)
{
	struct report *report = job->report;
	const struct trace_index *whole = job->filter ? &job->filter->index : &job->index;
	uint64_t kind_set = whole->summaries.items[job->process_index].kinds;

	report_check(report, recorded_kinds(report->process, &kind_set));
	kind_set &= ~report->process->dropped_kinds;
	if (job->filter)
		kind_set &= job->filter->state.types;
	vec_each(part, &report->parts) {
		if (!part->section->needs || kind_set & part->section->needs)
			part->recorded++;
		if (part->section->end)
			part->section->end(part->state, report);
	}
	if (report->options->list_classes)
		list_classes(report);
	report->processes++;
	job->done.items[job->process_index] = true;
}

/* Processes finish in order, so a process that must be read again holds up all later processes. */
static bool must_read_again(const struct report_job *job)
{
	const struct process *process = job->report->process;

	return !job->report->names_known &&
	       ((job->process_index && !job->done.items[job->process_index - 1]) ||
	        (job->needs_stacks && process->methods.varies) ||
	        (job->kinds && (process->classes.varies || process->vtables.varies)));
}

static void close_process(struct report_job *job)
{
	struct report *report = job->report;

	if (!job->open)
		return;
	job->open = false;
	method_times_end(&report->method_times);
	if (report->doc.failed || must_read_again(job)) {
		vec_each(part, &report->parts)
			if (part->section->discard)
				part->section->discard(part->state);
	} else {
		finish_process(job);
	}
	method_times_free(&report->method_times);
	memset(report->method_labels, 0, sizeof(report->method_labels));
}

static inline int dispatch_event(struct report_job *job, const struct mlpd_event *e)
{
	struct report *report = job->report;

	if (job->needs_stacks && method_times_step(&report->method_times, e, job->error) < 0)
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

static int dispatch_batch(struct report_job *job, const struct mlpd_event *e,
                          const struct mlpd_event *end)
{
	for (; e < end; e++)
		if (dispatch_event(job, e) < 0 ||
		    (e->flags & MLPD_HAS_STEPS && dispatch_steps(job, e) < 0))
			return -1;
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

/* Returns -1 with the error set if a section has failed, and else 0. */
static int check(const struct report *report, struct mlpd_error *error)
{
	if (!report->doc.failed)
		return 0;
	if (!report->error.code)
		return error_memory(error);
	*error = report->error;
	return -1;
}

static int end_process(void *context, struct mlpd_error *error)
{
	struct report_job *job = context;

	close_process(job);
	return check(job->report, error);
}

static int begin_first(void *context, size_t number, const struct mlpd_header *header,
                       struct mlpd_error *error)
{
	struct report_job *job = context;

	(void)header;
	if (report_check(job->report, vec_push(&job->done, false)) && job->by_ids)
		begin_process(job, number, false);
	return check(job->report, error);
}

static int add_first(void *context, const struct mlpd_event *events, size_t count,
                     struct mlpd_error *error)
{
	struct report_job *job = context;

	if (job->open && events->kind != MLPD_HEADER &&
	    dispatch_batch(job, events, events + count) < 0)
		return -1;
	if (job->previews)
		preview(job, events, events + count);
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

static int begin_second(void *context, size_t number, const struct mlpd_header *header,
                        struct mlpd_error *error)
{
	struct report_job *job = context;

	(void)header;
	if (!job->done.items[number])
		begin_process(job, number, true);
	return check(job->report, error);
}

static int add_second(void *context, const struct mlpd_event *events, size_t count,
                      struct mlpd_error *error)
{
	struct report_job *job = context;

	if (job->open && dispatch_batch(job, events, events + count) < 0)
		return -1;
	return check(job->report, error);
}

int report_add(struct report *report, struct event_source *source, const struct filter *filter,
               struct mlpd_error *error)
{
	struct report_job job = {.report = report, .filter = filter, .error = error};
	struct pass first = {begin_first, add_first, end_process, &job};
	struct pass second = {begin_second, add_second, end_process, &job};

	plan(&job);

	int result = pass_first(source, &job.index, first, error);
	if (result == 0 && job.done.count && !job.done.items[job.done.count - 1]) {
		match_methods(&job);
		result = pass_again(source, job.done.count, second, error);
	}
	report->kinds |= job.index.kinds;
	report->process = NULL;
	name_matches_free(&report->methods);
	report->methods = (struct name_matches){0};
	labels_forget_names(&report->labels);
	trace_index_free(&job.index);
	free(job.done.items);
	return result < 0 ? -1 : check(report, error);
}

json_t *report_describe(struct report *report)
{
	json_t *root = json_object();

	doc_number(&report->doc, root, REPORT_KEY, REPORT_SCHEMA);
	doc_number(&report->doc, root, "processes", report->processes);
	vec_each(part, &report->parts) {
		json_t *figures = doc_object(&report->doc, root, part->section->name);

		doc_flag(&report->doc, figures, "recorded", part->recorded);
		if (part->recorded && part->recorded < report->processes)
			doc_flag(&report->doc, figures, "partial", true);
		part->section->describe(part->state, report, figures);
	}
	if (!report->doc.failed)
		return root;
	json_decref(root);
	return NULL;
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
	doc_free(&report->doc);
}
