/* The metadata, domain and context sections: what the runtime loaded. */
#include "report/section.h"

static void on_metadata(void *state, struct report *report, const struct mlpd_event *e)
{
	bool image = e->kind == MLPD_IMAGE_LOAD;

	(void)state;
	if (report_selects(report, e))
		doc_text(report_list(report, &section_metadata, image ? "images" : "assemblies"),
		         NULL, image ? e->image.name : e->assembly.name);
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
	.kinds = KIND_BIT(MLPD_IMAGE_LOAD) | KIND_BIT(MLPD_ASSEMBLY_LOAD),
	.on_event = on_metadata,
	.lists = {"images", "assemblies"},
	.print = print_metadata,
};

struct domains {
	struct map numbers; /* of this process: 1 + an index into the list, by id */
};

/* A name belongs to the latest load of its id, which may be unselected or missing. */
static void on_domain(void *state, struct report *report, const struct mlpd_event *e)
{
	struct domains *domains = state;
	json_t *list = report_list(report, &section_domain, "domains");
	uint64_t number = map_get(&domains->numbers, e->domain.id);

	if (e->kind == MLPD_DOMAIN_LOAD || !number) {
		number = UINT64_MAX;
		if (report_selects(report, e)) {
			json_t *domain = doc_object(list, NULL);

			doc_address(domain, "id", e->domain.id);
			doc_text(domain, "name", NULL);
			number = json_array_size(list);
		}
		report_check(report, map_set(&domains->numbers, e->domain.id, number));
	}
	if (e->kind == MLPD_DOMAIN_NAME && number != UINT64_MAX)
		doc_text(json_array_get(list, number - 1), "name", e->domain.name);
}

static void release_domains(void *state)
{
	map_free(&((struct domains *)state)->numbers);
}

static void end_domains(void *state, struct report *report)
{
	(void)report;
	release_domains(state);
}

static void print_domains(const json_t *figures, const struct report_options *options,
                          struct out *out)
{
	(void)options;
	out_text(out, "\nDomain summary\n");
	doc_each(domain, figures, "domains")
		doc_print(out, domain, "\tDomain: %(id)p, friendly name: \"%(name)s\"\n");
}

const struct section section_domain = {
	.name = "domain",
	.size = sizeof(struct domains),
	.kinds = KIND_BIT(MLPD_DOMAIN_LOAD) | KIND_BIT(MLPD_DOMAIN_NAME),
	.on_event = on_domain,
	.end = end_domains,
	.lists = {"domains"},
	.print = print_domains,
	.free = release_domains,
};

static void on_context(void *state, struct report *report, const struct mlpd_event *e)
{
	(void)state;
	if (!report_selects(report, e))
		return;

	json_t *context = doc_object(report_list(report, &section_context, "contexts"), NULL);
	doc_address(context, "id", e->context.id);
	doc_address(context, "domain", e->context.domain);
}

static void print_contexts(const json_t *figures, const struct report_options *options,
                           struct out *out)
{
	(void)options;
	out_text(out, "\nContext summary\n");
	doc_each(context, figures, "contexts")
		doc_print(out, context, "\tContext: %(id)p, domain: %(domain)p\n");
}

const struct section section_context = {
	.name = "context",
	.kinds = KIND_BIT(MLPD_CONTEXT_LOAD),
	.on_event = on_context,
	.lists = {"contexts"},
	.print = print_contexts,
};
