/* The metadata, domain and context sections: what the runtime loaded. */
#include "report/section.h"

struct loads {
	json_t *all, *assemblies;
	struct map domains; /* of this process: 1 + an index into all, by id */
};

static void release(void *state)
{
	struct loads *loads = state;

	json_decref(loads->all);
	json_decref(loads->assemblies);
	map_free(&loads->domains);
}

static void on_metadata(void *state, struct report *report, const struct mlpd_event *e)
{
	struct loads *loads = state;
	bool image = e->kind == MLPD_IMAGE_LOAD;

	if (report_selects(report, e))
		doc_text(&report->doc, doc_kept_list(image ? &loads->all : &loads->assemblies),
		         NULL, image ? e->image.name : e->assembly.name);
}

static void describe_metadata(void *state, struct report *report, json_t *figures)
{
	struct loads *loads = state;

	doc_share(&report->doc, figures, "images", &loads->all);
	doc_share(&report->doc, figures, "assemblies", &loads->assemblies);
}

static void print_names(const json_t *figures, const char *key, bool verbose, struct out *out)
{
	out_format(out, "\tLoaded %s: %zu\n", key, length_at(figures, key));
	doc_each_top(name, figures, key, verbose ? SIZE_MAX : 0)
		out_format(out, "\t\t%s\n", text_of(name));
}

static void print_metadata(const json_t *figures, const struct report_options *options,
                           struct out *out)
{
	out_text(out, "\nMetadata summary\n");
	print_names(figures, "images", options->verbose, out);
	print_names(figures, "assemblies", options->verbose, out);
}

const struct section section_metadata = {
	.name = "metadata",
	.size = sizeof(struct loads),
	.kinds = KIND_BIT(MLPD_IMAGE_LOAD) | KIND_BIT(MLPD_ASSEMBLY_LOAD),
	.on_event = on_metadata,
	.describe = describe_metadata,
	.print = print_metadata,
	.free = release,
};

/* A name belongs to the latest load of its id, which may be unselected or missing. */
static void on_domain(void *state, struct report *report, const struct mlpd_event *e)
{
	struct loads *loads = state;
	struct doc *doc = &report->doc;
	json_t *list = doc_kept_list(&loads->all);
	uint64_t number = map_get(&loads->domains, e->domain.id);

	if (e->kind == MLPD_DOMAIN_LOAD || !number) {
		number = UINT64_MAX;
		if (report_selects(report, e)) {
			json_t *domain = doc_object(doc, list, NULL);

			doc_address(doc, domain, "id", e->domain.id);
			doc_text(doc, domain, "name", NULL);
			number = json_array_size(list);
		}
		report_check(report, number && map_set(&loads->domains, e->domain.id, number));
	}
	if (e->kind == MLPD_DOMAIN_NAME && number != UINT64_MAX)
		doc_text(doc, json_array_get(list, number - 1), "name", e->domain.name);
}

static void end_domains(void *state, struct report *report)
{
	(void)report;
	map_free(&((struct loads *)state)->domains);
}

static void describe_domains(void *state, struct report *report, json_t *figures)
{
	doc_share(&report->doc, figures, "domains", &((struct loads *)state)->all);
}

static void print_domains(const json_t *figures, const struct report_options *options,
                          struct out *out)
{
	(void)options;
	out_text(out, "\nDomain summary\n");
	doc_each(domain, figures, "domains")
		out_format(out, "\tDomain: %s, friendly name: \"%s\"\n", pointer_at(domain, "id"),
		           text_at(domain, "name"));
}

const struct section section_domain = {
	.name = "domain",
	.size = sizeof(struct loads),
	.kinds = KIND_BIT(MLPD_DOMAIN_LOAD) | KIND_BIT(MLPD_DOMAIN_NAME),
	.on_event = on_domain,
	.end = end_domains,
	.describe = describe_domains,
	.print = print_domains,
	.free = release,
};

static void on_context(void *state, struct report *report, const struct mlpd_event *e)
{
	struct loads *loads = state;

	if (!report_selects(report, e))
		return;

	json_t *context = doc_object(&report->doc, doc_kept_list(&loads->all), NULL);
	doc_address(&report->doc, context, "id", e->context.id);
	doc_address(&report->doc, context, "domain", e->context.domain);
}

static void describe_contexts(void *state, struct report *report, json_t *figures)
{
	doc_share(&report->doc, figures, "contexts", &((struct loads *)state)->all);
}

static void print_contexts(const json_t *figures, const struct report_options *options,
                           struct out *out)
{
	(void)options;
	out_text(out, "\nContext summary\n");
	doc_each(context, figures, "contexts")
		out_format(out, "\tContext: %s, domain: %s\n", pointer_at(context, "id"),
		           pointer_at(context, "domain"));
}

const struct section section_context = {
	.name = "context",
	.size = sizeof(struct loads),
	.kinds = KIND_BIT(MLPD_CONTEXT_LOAD),
	.on_event = on_context,
	.describe = describe_contexts,
	.print = print_contexts,
	.free = release,
};
