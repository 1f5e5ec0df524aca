/* The coverage section: methods by assembly and class, and hits by line of source. */
#include <stdlib.h>

#include "report/section.h"

/* Compilers give this line to code that has none. */
#define HIDDEN_LINE 0xfeefee

struct method {
	const char *file, *name;
	int64_t line;  /* its lowest, or 0 */
	uint64_t hits; /* of its first statement */
	bool entered;
};

struct statement {
	const char *file;
	size_t method;
	int64_t line;
	uint64_t hits;
};

struct coverage {
	json_t *assemblies;
	struct intern text;
	VEC(struct method) methods;
	VEC(struct statement) statements;
	struct out name;
	/* Of this process. */
	struct map by_serial; /* 1 + an index into methods */
	json_t *classes;      /* a list for each name of an assembly */
	struct map listed;    /* the addresses of those that an assembly has taken */
};

static json_t *classes_of(struct coverage *coverage, struct doc *doc, const char *assembly)
{
	if (!coverage->classes)
		coverage->classes = json_object();

	json_t *list = json_object_get(coverage->classes, assembly);
	return list ? list : doc_list(doc, coverage->classes, assembly);
}

static json_t *describe_counts(struct doc *doc, const char *name,
                               const struct mlpd_coverage_counts *counts, json_t *list)
{
	json_t *object = doc_object(doc, list, NULL);

	doc_text(doc, object, "name", name);
	doc_number(doc, object, "methods", counts->methods);
	doc_number(doc, object, "covered", counts->covered);
	doc_number(doc, object, "partly_covered", counts->partly_covered);
	return object;
}

/* A class names its assembly only by name, so of several with one name the first has them all. */
static void take_assembly(struct coverage *coverage, struct doc *doc,
                          const struct mlpd_coverage_assembly *given)
{
	json_t *assembly = describe_counts(doc, given->name, &given->counts,
	                                   doc_kept_list(&coverage->assemblies));
	json_t *classes = classes_of(coverage, doc, given->name);
	bool listed = map_get(&coverage->listed, (uintptr_t)classes);

	doc_text(doc, assembly, "file", given->file);
	doc_put(doc, assembly, "classes", listed ? json_array() : json_incref(classes));
	doc->failed |= !map_set(&coverage->listed, (uintptr_t)classes, 1);
}

static bool take_method(struct coverage *coverage, const struct mlpd_coverage_method *given)
{
	coverage->name.length = 0;
	out_format(&coverage->name, "%s:%s (%s)", given->klass, given->name, given->signature);

	struct method method = {.file = intern_text(&coverage->text, given->file),
	                        .name = intern_text(&coverage->text, out_string(&coverage->name))};
	return method.file && method.name && !coverage->name.errnum &&
	       vec_push(&coverage->methods, method) &&
	       map_set(&coverage->by_serial, given->serial, coverage->methods.count);
}

static bool take_statement(struct coverage *coverage, const struct mlpd_coverage_statement *given)
{
	uint64_t number = map_get(&coverage->by_serial, given->serial);

	if (!number)
		return true;

	/* Mono counts in 32 bits, and writes the count as signed. */
	uint64_t hits = given->hits < 0 ? (uint32_t)given->hits : (uint64_t)given->hits;
	struct method *method = &coverage->methods.items[number - 1];
	if (!method->entered)
		method->hits = hits;
	method->entered = true;
	if (!*method->file || given->line <= 0 || given->line == HIDDEN_LINE)
		return true;
	if (!method->line || given->line < method->line)
		method->line = given->line;
	return vec_push(&coverage->statements,
	                ((struct statement){method->file, number, given->line, hits}));
}

static void take(void *state, struct report *report, const struct mlpd_event *e)
{
	struct coverage *coverage = state;
	const struct mlpd_coverage_class *klass = &e->coverage_class;

	if (e->kind == MLPD_COVERAGE_ASSEMBLY)
		take_assembly(coverage, &report->doc, &e->coverage_assembly);
	else if (e->kind == MLPD_COVERAGE_CLASS)
		describe_counts(&report->doc, klass->name, &klass->counts,
		                classes_of(coverage, &report->doc, klass->assembly));
	else if (e->kind == MLPD_COVERAGE_METHOD)
		report_check(report, take_method(coverage, &e->coverage_method));
	else
		report_check(report, take_statement(coverage, &e->coverage_statement));
}

static void end(void *state, struct report *report)
{
	struct coverage *coverage = state;

	(void)report;
	map_free(&coverage->by_serial);
	map_free(&coverage->listed);
	json_decref(coverage->classes);
	coverage->classes = NULL;
}

static int compare_text(const char *a, const char *b)
{
	return a == b ? 0 : strcmp(a, b);
}

static int by_line(const void *left, const void *right)
{
	const struct statement *a = left, *b = right;

	if (a->file != b->file)
		return compare_text(a->file, b->file);
	return a->line != b->line ? COMPARE(a->line, b->line) : COMPARE(a->method, b->method);
}

static int by_name(const void *left, const void *right)
{
	const struct method *a = left, *b = right;

	if (a->file != b->file)
		return compare_text(a->file, b->file);
	return a->name != b->name ? compare_text(a->name, b->name) : COMPARE(a->line, b->line);
}

/* A line has run as often as its busiest statement, in each method and process that has it. */
static const struct statement *describe_line(struct doc *doc, const struct statement *first,
                                             const struct statement *end, json_t *list)
{
	const struct statement *at = first;
	uint64_t hits = 0, most = 0;

	for (; at < end && at->file == first->file && at->line == first->line; at++) {
		if (at > first && at[-1].method != at->method) {
			hits += most;
			most = 0;
		}
		most = at->hits > most ? at->hits : most;
	}

	json_t *line = doc_object(doc, list, NULL);
	doc_signed(doc, line, "line", first->line);
	doc_number(doc, line, "hits", hits + most);
	return at;
}

/* Takes the methods up to that file's last, and returns the index of the next. */
static size_t describe_methods(const struct coverage *coverage, struct doc *doc, const char *file,
                               size_t next, json_t *list)
{
	const char *name = NULL;
	json_t *entry = NULL;

	for (; next < coverage->methods.count; next++) {
		const struct method *method = &coverage->methods.items[next];

		if (compare_text(method->file, file) > 0)
			break;
		if (!method->line)
			continue;
		if (method->name != name) {
			entry = doc_object(doc, list, NULL);
			doc_text(doc, entry, "name", name = method->name);
			doc_signed(doc, entry, "line", method->line);
		}
		doc_number(doc, entry, "hits", number_at(entry, "hits") + method->hits);
	}
	return next;
}

static void describe_files(struct coverage *coverage, struct doc *doc, json_t *list)
{
	size_t next_method = 0;

	if (!coverage->statements.count)
		return;
	vec_sort(&coverage->statements, by_line);
	vec_sort(&coverage->methods, by_name);

	const struct statement *at = coverage->statements.items;
	for (const struct statement *end = at + coverage->statements.count; at < end;) {
		const char *name = at->file;
		json_t *file = doc_object(doc, list, NULL);

		doc_text(doc, file, "name", name);
		next_method = describe_methods(coverage, doc, name, next_method,
		                               doc_list(doc, file, "methods"));
		for (json_t *lines = doc_list(doc, file, "lines"); at < end && at->file == name;)
			at = describe_line(doc, at, end, lines);
	}
}

static void describe(void *state, struct report *report, json_t *figures)
{
	struct coverage *coverage = state;
	struct doc *doc = &report->doc;

	doc_rank(doc, doc_share(doc, figures, "assemblies", &coverage->assemblies), NULL);
	doc_each(assembly, figures, "assemblies")
		doc_rank(doc, json_object_get(assembly, "classes"), NULL);
	describe_files(coverage, doc, doc_list(doc, figures, "files"));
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
		out_format(out, "\t%s (%s)", text_at(assembly, "name"), text_at(assembly, "file"));
		print_counts(assembly, out);
		doc_each(klass, assembly, "classes") {
			out_format(out, "\t\t%s", text_at(klass, "name"));
			print_counts(klass, out);
		}
	}
}

static void release(void *state)
{
	struct coverage *coverage = state;

	end(coverage, NULL);
	json_decref(coverage->assemblies);
	intern_free(&coverage->text);
	free(coverage->methods.items);
	free(coverage->statements.items);
	out_free(&coverage->name);
}

const struct section section_coverage = {
	"coverage",
	.needs = TYPES_COVERAGE,
	.events = "coverage",
	.recording = "mlpd-record --coverage",
	.size = sizeof(struct coverage),
	.kinds = TYPES_COVERAGE,
	.take = take,
	.end = end,
	.describe = describe,
	.print = print,
	.free = release,
};
