/* Lists the coverage counts of assemblies and classes, and merges repeats. */
#include "report/coverage_totals.h"

#include "base/out.h"

static json_t *member(struct doc *doc, json_t **object, const char *key)
{
	if (!*object)
		*object = json_object();

	json_t *found = json_object_get(*object, key);
	return found ? found : doc_object(doc, *object, key);
}

/*
 * The state shared by assemblies of one name, as a class names its assembly by name alone. The
 * first assembly lists "classes"; "adopted" counts the classes from before the latest assembly.
 */
static json_t *namesakes(struct coverage_totals *totals, struct doc *doc, const char *name)
{
	json_t *shared = member(doc, &totals->by_name, name);

	if (!knows(shared, "classes"))
		doc_list(doc, shared, "classes");
	return shared;
}

static void describe_counts(struct doc *doc, const char *name,
                            const struct mlpd_coverage_counts *counts, json_t *object)
{
	doc_text(doc, object, "name", name);
	doc_number(doc, object, "methods", counts->methods);
	doc_number(doc, object, "covered", counts->covered);
	doc_number(doc, object, "partly_covered", counts->partly_covered);
}

void coverage_totals_class(struct coverage_totals *totals, struct doc *doc,
                           const struct mlpd_coverage_class *event)
{
	json_t *classes = json_object_get(namesakes(totals, doc, event->assembly), "classes");

	describe_counts(doc, event->name, &event->counts, doc_object(doc, classes, NULL));
}

/* Assigns the classes from `first` on to the build. A repeated class updates its earlier entry. */
static void adopt_classes(struct doc *doc, json_t *build, json_t *classes, size_t first)
{
	bool repeated = knows(build, "classes");
	json_t *own = member(doc, &build, "classes");
	size_t kept = first;

	for (size_t i = first; i < json_array_size(classes); i++) {
		json_t *klass = json_array_get(classes, i);
		json_t *earlier = json_object_get(own, text_at(klass, "name"));

		if (earlier && repeated) {
			doc->failed |= json_object_update(earlier, klass) < 0;
			continue;
		}
		doc_put(doc, own, text_at(klass, "name"), json_incref(klass));
		json_array_set(classes, kept++, klass);
	}
	while (json_array_size(classes) > kept)
		json_array_remove(classes, json_array_size(classes) - 1);
}

static json_t *find_build(struct coverage_totals *totals, struct doc *doc,
                          const struct mlpd_coverage_assembly *event)
{
	struct out key = {0};

	out_format(&key, "%s\n%s\n%s", event->name, event->guid, event->file);

	json_t *build = member(doc, &totals->by_build, out_string(&key));
	doc->failed |= key.errnum != 0;
	out_free(&key);
	return build;
}

void coverage_totals_assembly(struct coverage_totals *totals, struct doc *doc,
                              const struct mlpd_coverage_assembly *event)
{
	json_t *shared = namesakes(totals, doc, event->name),
	       *build = find_build(totals, doc, event);
	json_t *classes = json_object_get(shared, "classes");
	json_t *assembly = json_object_get(build, "figures");

	if (!build)
		return;
	if (assembly) {
		describe_counts(doc, event->name, &event->counts, assembly);
	} else {
		assembly = doc_object(doc, doc_kept_list(&totals->assemblies), NULL);
		describe_counts(doc, event->name, &event->counts, assembly);
		doc_text(doc, assembly, "file", event->file);
		doc_put(doc, assembly, "classes",
		        knows(shared, "adopted") ? json_array() : json_incref(classes));
		doc_put(doc, build, "figures", json_incref(assembly));
	}
	adopt_classes(doc, build, classes, number_at(shared, "adopted"));
	doc_number(doc, shared, "adopted", json_array_size(classes));
}

void coverage_totals_end(struct coverage_totals *totals)
{
	json_decref(totals->by_name);
	json_decref(totals->by_build);
	totals->by_name = totals->by_build = NULL;
}
