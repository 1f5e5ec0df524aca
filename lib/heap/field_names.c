/* Gives each edge of a graph the name of its field, and each delegate the name of its method. */
#include "heap/field_names.h"

#include "heap/graph.h"

/* The fields of a class, or of the first element of an array of structs. */
struct layout {
	struct map fields; /* name_labels, by offset */
	uint64_t stride;   /* 0 unless the class is an array */
	name_label method; /* of the delegates, so far */
};

struct namer {
	struct graph *graph;
	struct labels *labels;
	struct process *process;
	uint64_t time_ns;
	TABLE(struct layout) layouts; /* by class id */
	struct out text;
};

bool field_names_add(struct field_names *names, struct annotation annotation, uint32_t next_node)
{
	annotation.text = intern_text(&names->text, annotation.text);
	return annotation.text &&
	       vec_push(&names->notes, ((struct field_note){annotation, next_node}));
}

void field_names_format(const char *path, struct out *out)
{
	for (const char *at = path; *at; at += *at == '/') {
		size_t length = strcspn(at, "/");

		out_text(out, at == path ? "" : ".");
		csharp_field(at, length, out);
		at += length;
	}
}

/* Labels the text in the buffer and empties that. 0 when memory runs out. */
static name_label take_text(struct namer *namer)
{
	uint32_t label = labels_add(namer->labels, FRAME_REMARK, out_string(&namer->text));

	namer->text.length = 0;
	return namer->text.errnum ? 0 : label + 1;
}

static bool add_field(struct namer *namer, const struct annotation *annotation)
{
	struct layout *layout =
		table_get(&namer->layouts, annotation->field.klass, (struct layout){0});

	field_names_format(annotation->text, &namer->text);

	name_label name = take_text(namer);
	if (layout)
		layout->stride = annotation->field.size;
	return layout && name && map_set(&layout->fields, annotation->field.offset, name);
}

/* A method is always named as in C#, since Mono's own name would need its signature. */
static bool set_method(struct namer *namer, const struct annotation *annotation)
{
	struct layout *layout = table_find(&namer->layouts, annotation->delegate.klass);
	const char *owner = process_name(namer->process, ROLE_CLASS, annotation->delegate.owner,
	                                 namer->time_ns);
	struct out name = {0};

	layout->method = 0;
	if (!*annotation->text)
		return true;
	out_format(&name, "%s:%s ()", owner ? owner : "?", annotation->text);
	csharp_name(out_string(&name),
	            namer->labels->options.short_names ? CSHARP_SHORT : CSHARP_PATH, NULL,
	            &namer->text);
	layout->method = name.errnum ? 0 : take_text(namer);
	out_free(&name);
	return layout->method;
}

static bool add_layouts(struct namer *namer)
{
	vec_each(note, &namer->graph->names.notes) {
		const struct annotation *annotation = &note->annotation;

		if (annotation->kind == ANNOTATION_FIELD
		            ? !add_field(namer, annotation)
		            : !table_get(&namer->layouts, annotation->delegate.klass,
		                         (struct layout){0}))
			return false;
	}
	return true;
}

/* The reference from an ephemeron's key lies past the key's end, and has no field. */
static void name_edges(struct namer *namer, uint32_t node, const struct layout *layout)
{
	struct graph *graph = namer->graph;
	uint64_t header = (uint64_t)ARRAY_HEADER_WORDS * namer->process->header.pointer_size;

	graph_each_edge(edge, graph, node) {
		uint64_t offset = graph->offsets.items[edge];

		if (offset >= graph->sizes.items[node])
			continue;
		if (layout->stride && offset >= header)
			offset = header + (offset - header) % layout->stride;
		graph->names.fields.items[edge] = (name_label)map_get(&layout->fields, offset);
	}
}

/* `by_number` has the layout of each of the graph's classes, or NULL. */
static bool name_objects(struct namer *namer, struct layout *const *by_number)
{
	struct graph *graph = namer->graph;
	const struct field_note *note = graph->names.notes.items;
	const struct field_note *end = note + graph->names.notes.count;

	for (uint32_t node = 0; node < graph->objects; node++) {
		const struct layout *layout = by_number[graph->classes.items[node]];

		for (; note < end && note->node <= node; note++)
			if (note->annotation.kind == ANNOTATION_DELEGATE &&
			    !set_method(namer, &note->annotation))
				return false;
		if (!layout)
			continue;
		graph->names.methods[node] = layout->method;
		name_edges(namer, node, layout);
	}
	return true;
}

bool field_names_label(struct graph *graph, struct labels *labels, struct process *process,
                       uint64_t time_ns)
{
	struct namer namer = {graph, labels, process, time_ns, .text = {0}};
	struct field_names *names = &graph->names;

	if (!names->notes.count)
		return true;

	struct layout **by_number = calloc(graph->ids.all.count + 1, sizeof(struct layout *));
	names->methods = array_new(graph->objects, sizeof(*names->methods));
	names->fields.items = array_new(graph->targets.count, sizeof(*names->fields.items));
	names->fields.count = names->fields.capacity = graph->targets.count;

	bool ok = by_number && names->methods && names->fields.items && add_layouts(&namer);
	for (size_t i = 0; ok && i < graph->ids.all.count; i++) {
		struct class_id id = graph->ids.all.items[i];

		by_number[i] = table_find(&namer.layouts,
		                          id.role == ROLE_VTABLE
		                                  ? process_vtable_class(process, id.id, time_ns)
		                                  : id.id);
	}
	ok = ok && name_objects(&namer, by_number);
	vec_each(layout, &namer.layouts)
		map_free(&layout->fields);
	table_free(&namer.layouts);
	out_free(&namer.text);
	free((void *)by_number);
	return ok;
}

void field_names_free(struct field_names *names)
{
	free(names->notes.items);
	intern_free(&names->text);
	free(names->fields.items);
	free(names->methods);
}
