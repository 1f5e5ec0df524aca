/*
 * The exception section. A throw gives only an address, so its class is that of the object that
 * was last allocated or moved there.
 */
#include <stdlib.h>

#include "report/tally.h"
#include "wire/words.h"

/* A fact is a label, or this plus half the address that the object came from. */
#define MOVED ((uint64_t)1 << 63)
#define MAX_MOVES 8
#define USUAL_ROWS 20

struct throw
{
	uint64_t object, time_ns;
};

struct exceptions {
	struct map thrown; /* the addresses, from the first reading */
	struct history objects;
	VEC(struct throw) throws;
	uint64_t unknown;
	struct tally classes, sites, clauses;
};

static void preview(void *state, struct report *report, const struct mlpd_event *e)
{
	report_check(report, map_set(&((struct exceptions *)state)->thrown, e->thrown.object, 1));
}

static void note_object(struct exceptions *x, struct report *report, uint64_t object,
                        uint64_t time_ns, uint64_t fact)
{
	report_check(report, history_add(&x->objects, object, time_ns, fact));
}

static void take(void *state, struct report *report, const struct mlpd_event *e)
{
	struct exceptions *x = state;

	if (e->kind == MLPD_ALLOC) {
		/* Among sampled allocations, the last at an address need not be the exception. */
		if (map_get(&x->thrown, e->alloc.object) && !report->names->sampling.alloc_mean)
			note_object(
				x, report, e->alloc.object, e->time_ns,
				report_class(report, e->alloc.klass, e->alloc.vtable, e->time_ns));
	} else if (e->kind == MLPD_GC_MOVES) {
		for (size_t i = 0; x->thrown.count && i < e->moves.count; i++)
			if (map_get(&x->thrown, e->moves.items[i].to))
				note_object(x, report, e->moves.items[i].to, e->time_ns,
				            MOVED | e->moves.items[i].from >> 1);
	} else if (e->kind == MLPD_CLAUSE) {
		tally_add(&x->clauses, report, e->clause.kind, 1, 0);
	} else {
		report_check(report,
		             vec_push(&x->throws, ((struct throw){e->thrown.object, e->time_ns})));
		tally_add(&x->sites, report, report_site(report, e), 1, 0);
		tally_trace(&x->sites, report, 0, e, 1);
	}
}

/* NO_LABEL if the trace does not tell. */
static uint32_t class_of(struct exceptions *x, struct throw throw)
{
	for (size_t moves = 0; moves <= MAX_MOVES; moves++) {
		const struct fact *fact = history_at(&x->objects, throw.object, throw.time_ns);

		if (!fact || fact->time_ns > throw.time_ns)
			break;
		if (!(fact->value & MOVED))
			return (uint32_t)fact->value;
		throw = (struct throw){fact->value << 1, fact->time_ns};
	}
	return NO_LABEL;
}

static void end(void *state, struct report *report)
{
	struct exceptions *x = state;

	vec_each(throw, &x->throws) {
		uint32_t label = class_of(x, *throw);

		if (label == NO_LABEL)
			x->unknown++;
		else
			tally_add(&x->classes, report, label, 1, 0);
	}
	x->throws.count = 0;
	history_free(&x->objects);
}

static void describe_throws(const struct tally *tally, struct report *report, json_t *list)
{
	vec_each(row, &tally->rows)
		doc_number(&report->doc, tally_describe(report, row, list), "throws", row->count);
	doc_rank(&report->doc, list, "throws");
}

static void describe(void *state, struct report *report, json_t *figures)
{
	struct exceptions *x = state;
	struct doc *doc = &report->doc;

	doc_number(doc, figures, "throws", tally_total(&x->sites).count);
	doc_number(doc, figures, "unknown_class", x->unknown);
	describe_throws(&x->classes, report, doc_list(doc, figures, "classes"));
	describe_throws(&x->sites, report, doc_list(doc, figures, "sites"));
	tally_describe_traces(&x->sites, report, 0, figures, "traces");

	json_t *list = doc_list(doc, figures, "clauses");
	tally_sort(&x->clauses);
	vec_each(row, &x->clauses.rows) {
		json_t *clause = doc_object(doc, list, NULL);

		doc_word(doc, clause, "name", words_clause, row->key);
		doc_number(doc, clause, "count", row->count);
	}
}

static void print_throws(const json_t *figures, const char *key, const char *title,
                         const struct report_options *options, struct out *out)
{
	if (length_at(figures, key))
		out_format(out, "\t%10s %s\n", "Count", title);
	doc_each_top(row, figures, key, report_top(options, USUAL_ROWS))
		out_format(out, "\t%10" PRIu64 " %s\n", number_at(row, "throws"),
		           text_at(row, "name"));
}

static void print(const json_t *figures, const struct report_options *options, struct out *out)
{
	out_text(out, "\nException summary\n");
	print_figure(out, "Throws", figures, "throws");
	tally_print_traces(figures, "traces", "throws", options, out);
	doc_each(clause, figures, "clauses")
		out_format(out, "\tExecuted %s clauses: %" PRIu64 "\n", text_at(clause, "name"),
		           number_at(clause, "count"));
	print_throws(figures, "sites", "Thrown in", options, out);
	print_throws(figures, "classes", "Class thrown", options, out);
	if (number_at(figures, "unknown_class"))
		out_format(out,
		           "\t(%" PRIu64 " of unknown class, which only the allocation tells)\n",
		           number_at(figures, "unknown_class"));
	section_print_lack(&section_exception, figures, out);
}

static void release(void *state)
{
	struct exceptions *x = state;

	map_free(&x->thrown);
	history_free(&x->objects);
	free(x->throws.items);
	tally_free(&x->classes);
	tally_free(&x->sites);
	tally_free(&x->clauses);
}

const struct section section_exception = {
	"exception",
	.needs = KIND_BIT(MLPD_THROW),
	.events = "throws",
	.recording = TO_RECORD_THROWS,
	.size = sizeof(struct exceptions),
	.kinds = KIND_RANGE(MLPD_THROW, MLPD_CLAUSE) | KIND_BIT(MLPD_ALLOC) |
                 KIND_BIT(MLPD_GC_MOVES),
	.walks = true,
	.previews = KIND_BIT(MLPD_THROW),
	.preview = preview,
	.take = take,
	.end = end,
	.describe = describe,
	.print = print,
	.free = release,
};
