/* Makes and numbers the frames of methods, classes, threads and code locations. */
#include "trace/labels.h"

#include <stdlib.h>

#include "runtime/method_name.h"

uint32_t labels_copy(struct labels *labels, struct frame frame)
{
	if (!vec_reserve(&labels->frames, labels->frames.count + 1))
		return NO_LABEL;

	int64_t label = intern_number(&labels->texts, frame.text.text, frame.text.length);
	if (label < 0 || label >= NO_LABEL)
		return NO_LABEL;
	if ((size_t)label < labels->frames.count)
		return (uint32_t)label;
	frame.text = labels->texts.strings.items[label];

	const char *name = strcmp(frame.name, frame.text.text) == 0
	                           ? frame.text.text
	                           : intern_text(&labels->names, frame.name);
	/* The text has its number now, so a frame must take that place even after a failure. */
	frame.name = name ? name : frame.text.text;
	labels->frames.items[labels->frames.count++] = frame;
	return name ? (uint32_t)label : NO_LABEL;
}

/* Labels the frame with the strings in the two buffers, and empties the buffers. */
static uint32_t add_buffered(struct labels *labels, struct frame frame)
{
	frame.name = out_string(&labels->name);
	frame.text = (struct interned){out_string(&labels->text), labels->text.length};
	labels->name.length = labels->text.length = 0;
	return labels->name.errnum || labels->text.errnum ? NO_LABEL : labels_copy(labels, frame);
}

/* Labels the frame whose name is in labels->name. This is where a frame gets its text. */
static uint32_t add_named(struct labels *labels, struct frame frame)
{
	struct out *text = &labels->text;

	if (frame.kind == FRAME_THREAD)
		out_char(text, '[');
	if (frame.tag)
		out_text(text, frame.tag);
	if (labels->printable)
		out_printable(text, out_string(&labels->name));
	else
		out_text(text, out_string(&labels->name));
	if (frame.has_offset) {
		out_char(text, '+');
		out_hex(text, frame.offset);
	}
	if (frame.kind == FRAME_THREAD)
		out_char(text, ']');
	return add_buffered(labels, frame);
}

uint32_t labels_add(struct labels *labels, enum frame_kind kind, const char *name)
{
	out_text(&labels->name, name);
	return add_named(labels, (struct frame){.kind = kind});
}

uint32_t labels_remark(struct labels *labels, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	out_vformat(&labels->name, format, arguments);
	va_end(arguments);
	return add_named(labels, (struct frame){.kind = FRAME_REMARK});
}

uint32_t labels_escape(struct labels *labels, uint32_t label, text_escaper *escape)
{
	struct frame frame = *labels_frame(labels, label);

	escape(&labels->name, frame.name);
	escape(&labels->text, frame.text.text);
	return add_buffered(labels, frame);
}

static void format_name(struct labels *labels, const char *name, uint64_t id)
{
	if (!name)
		out_hex(&labels->name, id);
	else if (labels->short_names)
		method_shorten(name, &labels->name);
	else
		out_text(&labels->name, name);
}

static enum frame_kind method_kind(const struct labels *labels, const char *name)
{
	if (!name)
		return FRAME_METHOD;
	if (method_is_native(name))
		return FRAME_NATIVE;
	if (method_is_remark(name))
		return FRAME_REMARK;
	return method_is_wrapper(name) || (labels->mixed && method_native_target(name))
	               ? FRAME_WRAPPER
	               : FRAME_METHOD;
}

/* Puts the method's name in labels->name, and returns the rest of its frame. */
static struct frame method_frame(struct labels *labels, const char *name, uint64_t id)
{
	enum frame_kind kind = method_kind(labels, name);

	if (kind == FRAME_NATIVE) {
		out_text(&labels->name, name + strlen(METHOD_NATIVE_TAG));
		return (struct frame){.kind = kind, .tag = METHOD_NATIVE_TAG};
	}
	format_name(labels, name, id);
	return (struct frame){.kind = kind};
}

uint32_t labels_method(struct labels *labels, const char *name, uint64_t id)
{
	uint64_t known = map_get(&labels->by_name, (uintptr_t)name);

	if (known)
		return (uint32_t)(known - 1);

	uint32_t label = add_named(labels, method_frame(labels, name, id));
	if (name && label != NO_LABEL && !map_set(&labels->by_name, (uintptr_t)name, label + 1))
		return NO_LABEL;
	return label;
}

uint32_t labels_method_offset(struct labels *labels, const char *name, uint64_t id, int64_t offset)
{
	struct frame frame = method_frame(labels, name, id);

	frame.has_offset =
		offset >= 0 && (frame.kind == FRAME_METHOD || frame.kind == FRAME_WRAPPER);
	frame.offset = (uint64_t)offset;
	return add_named(labels, frame);
}

uint32_t labels_class(struct labels *labels, struct process *process, enum role role, uint64_t id,
                      uint64_t time_ns)
{
	/* A class has a vtable in each domain, so label a nameless class by its own id. */
	uint64_t klass = role == ROLE_VTABLE ? process_vtable_class(process, id, time_ns) : 0;

	format_name(labels, process_name(process, role, id, time_ns), klass ? klass : id);
	return add_named(labels, (struct frame){.kind = FRAME_CLASS});
}

uint32_t labels_class_named(struct labels *labels, const char *name)
{
	format_name(labels, name, 0);
	return add_named(labels, (struct frame){.kind = FRAME_CLASS});
}

uint32_t labels_thread(struct labels *labels, const struct thread *thread)
{
	thread_format(thread, &labels->name);
	return add_named(labels, (struct frame){.kind = FRAME_THREAD});
}

uint32_t labels_location(struct labels *labels, const struct code_location *location)
{
	struct frame frame = {.kind = location->kind == LOCATION_NATIVE ? FRAME_NATIVE
	                                                                : FRAME_HELPER,
	                      .tag = code_location_tags[location->kind]};

	if (location->kind == LOCATION_METHOD)
		return labels_method(labels, location->name, location->id);
	if (location->name)
		out_text(&labels->name, location->name);
	else
		out_hex(&labels->name, location->id);
	return add_named(labels, frame);
}

void labels_forget_names(struct labels *labels)
{
	map_free(&labels->by_name);
}

void labels_free(struct labels *labels)
{
	free(labels->frames.items);
	intern_free(&labels->texts);
	intern_free(&labels->names);
	map_free(&labels->by_name);
	out_free(&labels->name);
	out_free(&labels->text);
}
