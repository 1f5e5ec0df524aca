/* The names of one snapshot's fields and delegates' methods, from the agent's annotations. */
#ifndef HEAP_FIELD_NAMES_H
#define HEAP_FIELD_NAMES_H

#include "runtime/annotations.h"
#include "trace/labels.h"

/* The elements of an array begin after this many pointers. */
#define ARRAY_HEADER_WORDS 4

struct graph;

/* A label plus 1, or 0 for no name. */
typedef uint32_t name_label;

/* All zero is empty. */
struct field_names {
	VEC(struct field_note {
		struct annotation annotation; /* its text is in `text` */
		uint32_t node;                /* the next object after it */
	})
	notes;
	struct intern text;

	VEC(name_label) fields; /* by edge; only if there are `methods` */
	name_label *methods;    /* by object; NULL if the snapshot has no names */
};

static inline bool field_names_wants(enum annotation_kind kind)
{
	return kind == ANNOTATION_FIELD || kind == ANNOTATION_DELEGATE;
}

/* These two return false when memory runs out. */
bool field_names_add(struct field_names *names, struct annotation annotation, uint32_t next_node);

/* For a linked graph with offsets, whose classes are not yet labels. */
bool field_names_label(struct graph *graph, struct labels *labels, struct process *process,
                       uint64_t time_ns);

/* Appends a field as C# has it: "state.Name" for the path "state/<Name>k__BackingField". */
void field_names_format(const char *path, struct out *out);

void field_names_free(struct field_names *names);

#endif
