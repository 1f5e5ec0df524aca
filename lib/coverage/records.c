/* Emits the coverage records of statements, methods, classes and assemblies. */
#include "coverage/records.h"

#include "coverage/catalog.h"

struct coverage_emitter {
	coverage_put *put;
	bool stores;
	uint64_t serial; /* of the next method record */
};

static void emit_statements(const struct statements *statements, struct mlpd_event method,
                            const char *file, struct coverage_emitter *emitter)
{
	const struct statement *end = statements->all + statements->count;
	uint32_t offset = 0;

	method.coverage_method.file = file;
	method.coverage_method.serial = emitter->serial;
	for (const struct statement *at = statements->all; at < end; at++)
		if (at->file == file)
			method.coverage_method.statements++;
	emitter->put(&method);
	for (const struct statement *at = statements->all; at < end; at++) {
		if (at->file != file)
			continue;
		emitter->put(&(struct mlpd_event){
			.kind = MLPD_COVERAGE_STATEMENT,
			.coverage_statement = {emitter->serial, at->offset - offset,
		                               (int64_t)(at->hits - at->stored), at->line,
		                               at->column}});
		offset = at->offset;
	}
	emitter->serial++;
}

static bool is_last_of_its_file(const struct statements *statements, size_t index)
{
	for (size_t i = index + 1; i < statements->count; i++)
		if (statements->all[i].file == statements->all[index].file)
			return false;
	return true;
}

/*
 * A record has one file, so a constructor that initializes the fields of a partial class needs
 * several records. The constructor's own file, which has its last statement, comes first.
 */
static void emit_method(const struct listed_assembly *assembly, const struct listed_method *method,
                        const struct statements *statements, struct coverage_emitter *emitter)
{
	struct mlpd_event event = {
		.kind = MLPD_COVERAGE_METHOD,
		.coverage_method = {.assembly = assembly->name,
	                            .klass = assembly->class_names[method->class_row],
	                            .name = method->name,
	                            .signature = method->parameters,
	                            .token = method->token}};

	for (size_t i = statements->count; i-- > 0;)
		if (is_last_of_its_file(statements, i))
			emit_statements(statements, event, statements->all[i].file, emitter);
}

static void mark_stored(struct listed_method *method, struct statements *statements)
{
	method->stored = true;
	for (size_t i = 0; statements && i < statements->count; i++)
		statements->all[i].stored = statements->all[i].hits;
}

/*
 * Counts the method, and emits it if it has changed since it was stored. Returns whether it had
 * changed.
 */
static bool visit_method(const struct listed_assembly *assembly, struct listed_method *method,
                         struct mlpd_coverage_counts *counts, struct coverage_emitter *emitter)
{
	struct statements *statements = method->statements;
	bool changed = !method->stored;
	size_t hit = 0;

	for (size_t i = 0; statements && i < statements->count; i++) {
		if (statements->all[i].hits)
			hit++;
		changed |= statements->all[i].hits != statements->all[i].stored;
	}
	counts->methods++;
	if (hit && hit == statements->count)
		counts->covered++;
	else if (hit)
		counts->partly_covered++;
	if (changed && statements)
		emit_method(assembly, method, statements, emitter);
	if (emitter->stores)
		mark_stored(method, statements);
	return changed;
}

/* Handles the class of the method at index `*next`, and advances `*next` past the class. */
static bool visit_class(const struct listed_assembly *assembly, size_t *next,
                        struct mlpd_coverage_counts *totals, struct coverage_emitter *emitter)
{
	uint32_t row = assembly->methods[*next].class_row;
	struct mlpd_coverage_counts counts = {0};
	bool changed = false;

	for (; *next < assembly->method_count; ++*next) {
		struct listed_method *method = &assembly->methods[*next];

		if (method->name && method->class_row != row)
			break;
		if (method->name)
			changed |= visit_method(assembly, method, &counts, emitter);
	}
	if (changed)
		emitter->put(&(struct mlpd_event){
			.kind = MLPD_COVERAGE_CLASS,
			.coverage_class = {assembly->name, assembly->class_names[row], counts}});
	totals->methods += counts.methods;
	totals->covered += counts.covered;
	totals->partly_covered += counts.partly_covered;
	return changed;
}

void coverage_records_emit(coverage_put *put, bool stores)
{
	static uint64_t stored_serial;
	struct coverage_emitter emitter = {.put = put, .stores = stores, .serial = stored_serial};

	for (const struct listed_assembly *each = catalog; each; each = each->next) {
		struct mlpd_coverage_assembly record = {
			.name = each->name, .guid = each->guid, .file = each->file};
		bool changed = false;

		for (size_t next = 0; next < each->method_count;)
			changed |= visit_class(each, &next, &record.counts, &emitter);
		if (changed)
			put(&(struct mlpd_event){.kind = MLPD_COVERAGE_ASSEMBLY,
			                         .coverage_assembly = record});
	}
	if (stores)
		stored_serial = emitter.serial;
}
