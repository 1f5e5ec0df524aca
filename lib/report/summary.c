/* The summary section: whose time it is, and the first rows of the other sections. */
#include "report/summary.h"

#include "report/tally.h"

const struct cpu_use_name cpu_use_names[CPU_USES] = {
	[CPU_OWN] = {"own", "own code"},
	[CPU_LIBRARY] = {"library", "class library"},
	[CPU_COMPILING] = {"compiling", "JIT compiling"},
	[CPU_COLLECTING] = {"collecting", "collecting garbage"},
	[CPU_NATIVE] = {"native", "native code"},
	[CPU_WAITING] = {"waiting", "waiting"},
	[CPU_UNSEEN] = {"unseen", "unknown, as the stack was not seen"},
};

struct summary {
	struct cpu_split split;
	uint64_t uses[CPU_USES], idle;
	uint64_t duration_ns, sampled_ns;
	bool untimed, on_wall, on_cpu, knows_waits;
	bool knows_compiling;    /* of this process */
	bool misses_compiling;   /* of some process that has samples */
	struct tally by_frame;   /* samples, by the label that they are charged to */
	json_t *without_symbols; /* the names of assemblies, as keys */
};

static void preview(void *state, struct report *report, const struct mlpd_event *e)
{
	report_check(report, cpu_split_preview(&((struct summary *)state)->split, e));
}

static void begin(void *state, struct report *report)
{
	struct summary *summary = state;

	(void)report;
	summary->knows_compiling = cpu_split_begin(&summary->split);
}

static void on_event(void *state, struct report *report, const struct mlpd_event *event)
{
	struct summary *summary = state;
	struct sample sample = report_sample(report, event);
	const struct mlpd_event *e = &sample.event;
	bool on_wall = report_counts_wall_time(report);

	summary->knows_waits |= sample.is_marked;
	if (sample.is_idle && !report->options->idle) {
		summary->idle++;
		return;
	}

	uint32_t hit = report_location(report, &sample.location);
	uint32_t payer = report_payer(report, e, hit);
	summary->uses[sample.is_marked ? CPU_WAITING
	                               : cpu_split_use(&summary->split, report, e, hit)]++;
	summary->sampled_ns += sample.ns;
	summary->untimed |= !sample.ns;
	summary->on_wall |= on_wall;
	summary->on_cpu |= !on_wall;
	summary->misses_compiling |= !summary->knows_compiling;
	if (payer)
		tally_add(&summary->by_frame, report, payer, 1, 0);
}

static void end(void *state, struct report *report)
{
	struct summary *summary = state;
	const struct process *process = report->process;
	uint64_t from_ns = MAX(process->header.zero_ns, report->selected.from_ns);
	uint64_t to_ns = MIN(process->last_ns, report->selected.to_ns);

	summary->duration_ns += to_ns > from_ns ? to_ns - from_ns : 0;
	vec_each(assembly, &process->lines.assemblies) {
		if (assembly->has_lines)
			continue;
		if (!summary->without_symbols)
			summary->without_symbols = json_object();
		doc_flag(summary->without_symbols, assembly->name, true);
	}
}

/* Adds the frames up by method, and gives each method its hottest line. */
static void describe_methods(struct summary *summary, struct report *report, json_t *list)
{
	json_t *by_name = json_object();

	vec_each(row, &summary->by_frame.rows) {
		const struct frame *frame = labels_frame(&report->labels, row->key);
		json_t *method = json_object_get(by_name, frame->name);

		if (!method) {
			method = doc_put(by_name, frame->name, json_incref(doc_object(list, NULL)));
			doc_text(method, "name", frame->name);
		}
		doc_number(method, "samples", number_at(method, "samples") + row->count);
		if (frame->source.number && row->count > number_at(method, "line_samples")) {
			doc_text(method, "file", frame->source.path);
			doc_number(method, "line", frame->source.number);
			doc_number(method, "line_samples", row->count);
		}
	}
	json_decref(by_name);
	doc_rank(list, "samples");
}

static void describe(void *state, struct report *report, json_t *figures)
{
	struct summary *summary = state;
	json_t *cpu = doc_object(figures, "cpu"), *unused;
	uint64_t total = 0;
	const char *name;

	for (enum cpu_use use = 0; use < CPU_USES; use++) {
		doc_maybe(cpu, cpu_use_names[use].key,
		          use != CPU_COMPILING || !summary->misses_compiling, summary->uses[use]);
		total += summary->uses[use];
	}
	if (summary->misses_compiling)
		doc_number(cpu, cpu_use_names[CPU_NATIVE].key,
		           summary->uses[CPU_NATIVE] + summary->uses[CPU_COMPILING]);
	doc_number(figures, "duration_ns", summary->duration_ns);
	doc_number(figures, "samples", total);
	doc_number(figures, "idle", summary->idle);
	doc_flag(figures, "on_wall", summary->on_wall);
	doc_maybe(figures, "sampled_ns", !summary->untimed && summary->on_wall != summary->on_cpu,
	          summary->sampled_ns);
	describe_methods(summary, report, doc_list(figures, "methods"));

	json_t *list = doc_list(figures, "without_symbols");
	json_object_foreach(summary->without_symbols, name, unused)
		doc_text(list, NULL, name);
	doc_flag(figures, "has_waits", summary->knows_waits);
	doc_flag(figures, "has_snapshots", report->kinds & KIND_BIT(MLPD_HEAP_OBJECT));
	doc_flag(figures, "has_native", report->kinds & KIND_BIT(KIND_MALLOC));
	doc_flag(figures, "has_coverage", report->kinds & KIND_BIT(MLPD_COVERAGE_METHOD));
}

/* Without the collector's events, its samples cannot be told from other native code. */
static void conclude(json_t *figures, const json_t *root)
{
	json_t *cpu = json_object_get(figures, "cpu");
	const json_t *gc = json_object_get(root, section_gc.name);
	const char *collecting = cpu_use_names[CPU_COLLECTING].key;
	const char *native = cpu_use_names[CPU_NATIVE].key;

	if (flag_at(gc, "recorded") && !flag_at(gc, "partial"))
		return;
	doc_number(cpu, native, number_at(cpu, native) + number_at(cpu, collecting));
	doc_put(cpu, collecting, json_null());
}

static void release(void *state)
{
	struct summary *summary = state;

	cpu_split_free(&summary->split);
	tally_free(&summary->by_frame);
	json_decref(summary->without_symbols);
}

static const struct section *const sources[] = {
	&section_call,      &section_alloc,   &section_gc, &section_monitor,
	&section_exception, &section_latency, NULL};

const struct section section_summary = {
	.name = "summary",
	.on_request = true,
	.size = sizeof(struct summary),
	.kinds = KIND_BIT(MLPD_SAMPLE),
	.previews = CPU_SPLIT_KINDS,
	.preview = preview,
	.begin = begin,
	.on_event = on_event,
	.end = end,
	.describe = describe,
	.sources = sources,
	.conclude = conclude,
	.print_root = summary_print,
	.free = release,
};
