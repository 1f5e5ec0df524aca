/* Makes and numbers the frames of methods, classes, threads and code locations. */
#include "trace/labels.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/path.h"
#include "runtime/class_library.h"
#include "runtime/method_name.h"

/* False when memory runs out. */
static bool set_source(struct labels *labels, struct frame *frame, struct source_line source)
{
	source.path = intern_text(&labels->names, source.path);
	source.checksum = intern_text(&labels->names, source.checksum);
	if (source.path && source.checksum)
		frame->source = source;
	return frame->source.path;
}

/* A method's frame gets its file from the first of its lines that is labelled. */
static uint32_t add_source(struct labels *labels, size_t label, struct source_line source)
{
	struct frame *frame = &labels->frames.items[label];

	return !source.path || frame->source.path || set_source(labels, frame, source)
	               ? (uint32_t)label
	               : NO_LABEL;
}

uint32_t labels_copy(struct labels *labels, struct frame frame)
{
	if (!vec_reserve(&labels->frames, labels->frames.count + 1))
		return NO_LABEL;

	int64_t label = intern_number(&labels->texts, frame.text.text, frame.text.length);
	if (label < 0 || label >= NO_LABEL)
		return NO_LABEL;
	if ((size_t)label < labels->frames.count)
		return add_source(labels, (size_t)label, frame.source);

	struct source_line source = frame.source;
	frame.source = (struct source_line){0};
	frame.text = labels->texts.strings.items[label];

	const char *name = strcmp(frame.name, frame.text.text) == 0
	                           ? frame.text.text
	                           : intern_text(&labels->names, frame.name);
	/* The text has its number now, so a frame must take that place even after a failure. */
	frame.name = name ? name : frame.text.text;
	labels->frames.items[labels->frames.count++] = frame;
	return name ? add_source(labels, (size_t)label, source) : NO_LABEL;
}

/* Labels the frame with the strings in the two buffers, and empties the buffers. */
static uint32_t add_buffered(struct labels *labels, struct frame frame)
{
	frame.name = out_string(&labels->name);
	frame.text = (struct interned){out_string(&labels->text), labels->text.length};
	labels->name.length = labels->text.length = 0;
	return labels->name.errnum || labels->text.errnum ? NO_LABEL : labels_copy(labels, frame);
}

static void put_text(struct labels *labels, const char *text)
{
	if (labels->printable)
		out_printable(&labels->text, text);
	else
		out_text(&labels->text, text);
}

/* Labels the frame whose name is in labels->name. This is where a frame gets its text. */
static uint32_t add_named(struct labels *labels, struct frame frame)
{
	struct out *text = &labels->text;

	if (frame.kind == FRAME_THREAD)
		out_char(text, '[');
	if (frame.tag)
		out_text(text, frame.tag);
	put_text(labels, out_string(&labels->name));
	if (frame.has_offset) {
		out_char(text, '+');
		out_hex(text, frame.offset);
	}
	if (frame.source.number) {
		out_char(text, ' ');
		put_text(labels, path_file_name(frame.source.path));
		out_format(text, ":%" PRIu32, frame.source.number);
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

	if (frame.source.path) {
		escape(&labels->name, frame.source.path);
		frame.source.path = intern_text(&labels->names, out_string(&labels->name));
		labels->name.length = 0;
		if (!frame.source.path)
			return NO_LABEL;
		labels->frames.items[label].source = frame.source;
	}
	escape(&labels->name, frame.name);
	escape(&labels->text, frame.text.text);
	return add_buffered(labels, frame);
}

static void format_name(struct labels *labels, const struct process *process, const char *name,
                        uint64_t id)
{
	if (!name)
		out_hex(&labels->name, id);
	else if (labels->options.csharp)
		csharp_name(name, labels->options.short_names ? CSHARP_SHORT : CSHARP_FULL,
		            &process->iterators, &labels->name);
	else if (labels->options.short_names)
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
	return method_is_wrapper(name) || (labels->mixed && method_native_target(name)) ||
	                       (labels->options.csharp && class_library_is_plumbing(name))
	               ? FRAME_WRAPPER
	               : FRAME_METHOD;
}

/* Puts the method's name in labels->name, and returns the rest of its frame. */
static struct frame method_frame(struct labels *labels, struct process *process, const char *name,
                                 uint64_t id)
{
	struct frame frame = {.kind = method_kind(labels, name)};

	if (frame.kind == FRAME_NATIVE) {
		out_text(&labels->name, name + strlen(METHOD_NATIVE_TAG));
		return (struct frame){.kind = frame.kind, .tag = METHOD_NATIVE_TAG};
	}
	format_name(labels, process, name, id);
	frame.is_own = frame.kind == FRAME_METHOD && name && strchr(name, ':') &&
	               process_owns_method(process, name);
	frame.is_extern = name && method_native_target(name);
	frame.source = source_lines_find(&process->lines, id);
	if (!labels->options.lines)
		frame.source.number = 0;
	return frame;
}

/* The lines of a method have one name, so their labels are cached by id. */
uint32_t labels_method(struct labels *labels, struct process *process, const char *name,
                       uint64_t id)
{
	bool is_line = process->lines.by_method.count && table_find(&process->lines.by_method, id);
	struct map *cache = is_line ? &labels->by_line : &labels->by_name;
	uint64_t key = is_line ? id : (uintptr_t)name;

	if (is_line && labels->line_process != process) {
		map_free(cache);
		labels->line_process = process;
	}

	uint64_t known = map_get(cache, key);
	if (known)
		return (uint32_t)(known - 1);

	uint32_t label = add_named(labels, method_frame(labels, process, name, id));
	if (name && label != NO_LABEL && !map_set(cache, key, label + 1))
		return NO_LABEL;
	return label;
}

uint32_t labels_method_offset(struct labels *labels, struct process *process, const char *name,
                              uint64_t id, int64_t offset)
{
	struct frame frame = method_frame(labels, process, name, id);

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

	format_name(labels, process, process_name(process, role, id, time_ns), klass ? klass : id);
	return add_named(labels, (struct frame){.kind = FRAME_CLASS});
}

uint32_t labels_class_named(struct labels *labels, const struct process *process, const char *name)
{
	format_name(labels, process, name, 0);
	return add_named(labels, (struct frame){.kind = FRAME_CLASS});
}

uint32_t labels_thread(struct labels *labels, const struct thread *thread)
{
	thread_format(thread, &labels->name);
	return add_named(labels, (struct frame){.kind = FRAME_THREAD});
}

uint32_t labels_location(struct labels *labels, struct process *process,
                         const struct code_location *location)
{
	struct frame frame = {.kind = location->kind == LOCATION_NATIVE ? FRAME_NATIVE
	                                                                : FRAME_HELPER,
	                      .tag = code_location_tags[location->kind]};

	if (location->kind == LOCATION_METHOD)
		return labels_method(labels, process, location->name, location->id);
	if (location->name)
		out_text(&labels->name, location->name);
	else
		out_hex(&labels->name, location->id);
	return add_named(labels, frame);
}

uint32_t labels_heading(struct labels *labels, const char *text)
{
	out_text(&labels->name, text);
	return add_named(labels, (struct frame){.kind = FRAME_REMARK, .is_heading = true});
}

/* Methods share their labels with names of the same text, so a call's name is labelled as one. */
uint32_t labels_span_name(struct labels *labels, struct process *process, enum span_kind kind,
                          const struct span *span)
{
	const char *name = span_name(&process->spans[kind], span);

	return kind == SPANS_CALLS ? labels_method(labels, process, name, 0)
	                           : labels_add(labels, FRAME_REMARK, name);
}

uint32_t labels_span(struct labels *labels, const struct process *process, enum span_kind kind,
                     const struct span *span)
{
	const char *name = span_name(&process->spans[kind], span);

	if (kind == SPANS_CALLS)
		format_name(labels, process, name, 0);
	else
		out_text(&labels->name, name);
	return add_named(labels,
	                 (struct frame){.kind = FRAME_REMARK, .tag = SPAN_TAG, .is_heading = true});
}

bool frame_is_unseen(const struct frame *frame)
{
	return strcmp(frame->name, METHOD_NO_STACK_NAME) == 0;
}

bool labels_fold(const struct labels *labels, uint64_t label)
{
	const struct frame *frame = labels_frame(labels, label);

	if (frame->kind == FRAME_WRAPPER)
		return !labels->options.wrappers;
	return labels->options.no_native &&
	       (frame->kind == FRAME_NATIVE || frame->kind == FRAME_HELPER ||
	        (frame->kind == FRAME_REMARK && (strcmp(frame->name, METHOD_TRANSITION_NAME) == 0 ||
	                                         strcmp(frame->name, UNRESOLVED_LABEL) == 0)));
}

void labels_forget_names(struct labels *labels)
{
	map_free(&labels->by_name);
	map_free(&labels->by_line);
	labels->line_process = NULL;
}

void labels_free(struct labels *labels)
{
	free(labels->frames.items);
	intern_free(&labels->texts);
	intern_free(&labels->names);
	labels_forget_names(labels);
	out_free(&labels->name);
	out_free(&labels->text);
}
