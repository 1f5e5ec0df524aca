/* Formats and interns the labels of methods, classes, threads and code locations. */
#include "trace/labels.h"

#include <stdlib.h>

#include "runtime/method_name.h"

/* Interns the text in `plain` as a label, and empties `plain`. */
static uint32_t intern_label(struct labels *labels, enum label_kind kind)
{
	struct out *escaped = &labels->escaped;

	escaped->length = 0;
	labels->escape(escaped, out_string(&labels->plain));
	labels->plain.length = 0;

	const char *text = out_string(escaped);
	if (labels->plain.errnum || escaped->errnum ||
	    !vec_reserve(&labels->kinds, labels->kinds.count + 1))
		return NO_LABEL;

	int64_t label = intern_number(&labels->text, text, escaped->length);
	if (label < 0 || label >= NO_LABEL ||
	    ((size_t)label == labels->kinds.count && !vec_push(&labels->kinds, (uint8_t)kind)))
		return NO_LABEL;
	return (uint32_t)label;
}

uint32_t labels_add(struct labels *labels, enum label_kind kind, const char *text)
{
	out_text(&labels->plain, text);
	return intern_label(labels, kind);
}

static void format_name(struct labels *labels, const char *name, uint64_t id)
{
	if (!name)
		out_hex(&labels->plain, id);
	else if (labels->short_names)
		method_shorten(name, &labels->plain);
	else
		out_text(&labels->plain, name);
}

static enum label_kind method_kind(const struct labels *labels, const char *name)
{
	if (!name)
		return LABEL_METHOD;
	if (method_is_native(name))
		return LABEL_NATIVE;
	if (method_is_remark(name))
		return LABEL_REMARK;
	return method_is_wrapper(name) || (labels->mixed && method_native_target(name))
	               ? LABEL_WRAPPER
	               : LABEL_METHOD;
}

uint32_t labels_method(struct labels *labels, const char *name, uint64_t id)
{
	uint64_t known = map_get(&labels->by_name, (uintptr_t)name);

	if (known)
		return (uint32_t)(known - 1);
	format_name(labels, name, id);

	uint32_t label = intern_label(labels, method_kind(labels, name));
	if (name && label != NO_LABEL && !map_set(&labels->by_name, (uintptr_t)name, label + 1))
		return NO_LABEL;
	return label;
}

uint32_t labels_method_offset(struct labels *labels, const char *name, uint64_t id, int64_t offset)
{
	enum label_kind kind = method_kind(labels, name);

	format_name(labels, name, id);
	if (offset >= 0 && (kind == LABEL_METHOD || kind == LABEL_WRAPPER)) {
		out_char(&labels->plain, '+');
		out_hex(&labels->plain, (uint64_t)offset);
	}
	return intern_label(labels, kind);
}

uint32_t labels_class(struct labels *labels, struct process *process, enum role role, uint64_t id,
                      uint64_t time_ns)
{
	/* A class has a vtable in each domain, so label a nameless class by its own id. */
	uint64_t klass = role == ROLE_VTABLE ? process_vtable_class(process, id, time_ns) : 0;

	format_name(labels, process_name(process, role, id, time_ns), klass ? klass : id);
	return intern_label(labels, LABEL_CLASS);
}

uint32_t labels_class_named(struct labels *labels, const char *name)
{
	format_name(labels, name, 0);
	return intern_label(labels, LABEL_CLASS);
}

uint32_t labels_thread(struct labels *labels, const struct thread *thread)
{
	out_char(&labels->plain, '[');
	thread_format(thread, &labels->plain);
	out_char(&labels->plain, ']');
	return intern_label(labels, LABEL_THREAD);
}

uint32_t labels_location(struct labels *labels, const struct code_location *location)
{
	if (location->kind == LOCATION_METHOD)
		return labels_method(labels, location->name, location->id);
	code_location_format(location, &labels->plain);
	return intern_label(labels,
	                    location->kind == LOCATION_NATIVE ? LABEL_NATIVE : LABEL_HELPER);
}

void labels_forget_names(struct labels *labels)
{
	map_free(&labels->by_name);
}

void labels_free(struct labels *labels)
{
	intern_free(&labels->text);
	free(labels->kinds.items);
	map_free(&labels->by_name);
	out_free(&labels->plain);
	out_free(&labels->escaped);
}
