/* The coverage section: methods by assembly and class, and hits by line of source. */
#include "report/coverage_lines.h"
#include "report/section.h"

struct coverage {
	struct coverage_lines lines;
	/*
	 * What the process's assemblies of one name share, as a class names its assembly by name
	 * alone. The first assembly lists "classes"; "adopted" counts the classes from before the
	 * latest assembly; "builds" has each assembly's "figures" and "classes", by its GUID and
	 * then its file.
	 */
	json_t *by_name;
};

static void describe_counts(const char *name, const struct mlpd_coverage_counts *counts,
                            json_t *object)
{
	doc_text(object, "name", name);
	doc_number(object, "methods", counts->methods);
	doc_number(object, "covered", counts->covered);
	doc_number(object, "partly_covered", counts->partly_covered);
}

static void on_class(struct coverage *coverage, const struct mlpd_coverage_class *event)
{
	json_t *shared = doc_member(coverage->by_name, event->assembly, json_object);
	json_t *classes = doc_member(shared, "classes", json_array);

	describe_counts(event->name, &event->counts, doc_object(classes, NULL));
}

/* Assigns the classes from `first` on to the build. A repeated class updates its earlier entry. */
static void adopt_classes(json_t *build, json_t *classes, size_t first)
{
	bool repeated = knows(build, "classes");
	json_t *own = doc_member(build, "classes", json_object);
	size_t kept = first;

	for (size_t i = first; i < json_array_size(classes); i++) {
		json_t *klass = json_array_get(classes, i);
		json_t *earlier = json_object_get(own, text_at(klass, "name"));

		if (earlier && repeated) {
			json_object_update(earlier, klass);
			continue;
		}
		doc_put(own, text_at(klass, "name"), json_incref(klass));
		json_array_set(classes, kept++, klass);
	}
	while (json_array_size(classes) > kept)
		json_array_remove(classes, json_array_size(classes) - 1);
}

/*
 * The agent writes an assembly again when more of it has run, right after the classes that have
 * changed. Those figures then replace the earlier ones.
 */
static void on_assembly(struct coverage *coverage, struct report *report,
                        const struct mlpd_coverage_assembly *event)
{
	json_t *shared = doc_member(coverage->by_name, event->name, json_object);
	json_t *classes = doc_member(shared, "classes", json_array);
	json_t *builds = doc_member(shared, "builds", json_object);
	json_t *files = doc_member(builds, event->guid, json_object);
	json_t *build = doc_member(files, event->file, json_object);
	json_t *assembly = json_object_get(build, "figures");

	if (assembly) {
		describe_counts(event->name, &event->counts, assembly);
	} else {
		assembly = doc_object(report_list(report, &section_coverage, "assemblies"), NULL);
		describe_counts(event->name, &event->counts, assembly);
		doc_text(assembly, "file", event->file);
		doc_put(assembly, "classes",
		        knows(shared, "adopted") ? json_array() : json_incref(classes));
		doc_put(build, "figures", json_incref(assembly));
	}
	adopt_classes(build, classes, number_at(shared, "adopted"));
	doc_number(shared, "adopted", json_array_size(classes));
}

static void begin(void *state, struct report *report)
{
	struct coverage *coverage = state;

	(void)report;
	coverage->by_name = json_object();
}

static void on_event(void *state, struct report *report, const struct mlpd_event *e)
{
	struct coverage *coverage = state;

	if (e->kind == MLPD_COVERAGE_ASSEMBLY)
		on_assembly(coverage, report, &e->coverage_assembly);
	else if (e->kind == MLPD_COVERAGE_CLASS)
		on_class(coverage, &e->coverage_class);
	else if (e->kind == MLPD_COVERAGE_METHOD)
		report_check(report, coverage_lines_method(&coverage->lines, &e->coverage_method));
	else
		report_check(report,
		             coverage_lines_statement(&coverage->lines, &e->coverage_statement));
}

static void end(void *state, struct report *report)
{
	struct coverage *coverage = state;

	(void)report;
	json_decref(coverage->by_name);
	coverage->by_name = NULL;
	coverage_lines_end(&coverage->lines);
}

static void describe(void *state, struct report *report, json_t *figures)
{
	struct coverage *coverage = state;
	json_t *assemblies = report_list(report, &section_coverage, "assemblies");

	(void)figures;
	doc_rank(assemblies, NULL);
	for (size_t i = 0; i < json_array_size(assemblies); i++)
		doc_rank(json_object_get(json_array_get(assemblies, i), "classes"), NULL);
	coverage_lines_describe(&coverage->lines, report_list(report, &section_coverage, "files"));
}

static void print_counts(const json_t *counts, struct out *out)
{
	uint64_t methods = number_at(counts, "methods"), covered = number_at(counts, "covered");
	uint64_t run = covered + number_at(counts, "partly_covered");

	/* Old Monos count wrappers as covered, but not as methods. */
	if (methods)
		out_format(out, " %" PRIu64, run < methods ? run * 100 / methods : 100);
	else
		out_text(out, " ?");
	out_format(out, "%% covered (%" PRIu64 " methods - %" PRIu64 " covered)\n", methods,
	           covered);
}

static void print(const json_t *figures, const struct report_options *options, struct out *out)
{
	(void)options;
	if (flag_at(figures, "recorded"))
		out_text(out, "\nCoverage Summary:\n");
	doc_each(assembly, figures, "assemblies") {
		doc_print(out, assembly, "\t%(name)s (%(file)s)");
		print_counts(assembly, out);
		doc_each(klass, assembly, "classes") {
			doc_print(out, klass, "\t\t%(name)s");
			print_counts(klass, out);
		}
	}
}

static void release(void *state)
{
	struct coverage *coverage = state;

	json_decref(coverage->by_name);
	coverage_lines_free(&coverage->lines);
}

const struct section section_coverage = {
	.name = "coverage",
	.needs = KINDS_COVERAGE,
	.events = "coverage",
	.recording = "mlpd-record --coverage",
	.size = sizeof(struct coverage),
	.kinds = KINDS_COVERAGE,
	.begin = begin,
	.on_event = on_event,
	.end = end,
	.lists = {"assemblies", "files"},
	.describe = describe,
	.print = print,
	.free = release,
};
