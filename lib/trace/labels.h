/* Numbers the frames of a result. Frames of equal text have one label, whatever their ids. */
#ifndef TRACE_LABELS_H
#define TRACE_LABELS_H

#include "trace/frame.h"
#include "trace/process.h"

/* What the functions below return when memory runs out. No label has this number. */
#define NO_LABEL UINT32_MAX

/* The labels of a stack that has only wrappers, and of a stack that has no frames. */
#define RUNTIME_LABEL "[runtime]"
#define SPAN_TAG "[span] "
#define NO_SPAN_LABEL "[no span]"
#define NO_STACK_LABEL "[no stack]"

/* In a report, the label of all native addresses that have no name. */
#define UNRESOLVED_LABEL "[unresolved]"

/* All zero is empty. Set the options and the two flags before the first call. */
struct labels {
	struct frame_options options;
	bool printable; /* texts are as out_printable gives them, for a result that has no writer */
	bool mixed; /* stacks continue into native code, so P/Invoke wrappers count as wrappers */
	VEC(struct frame) frames; /* by label */
	struct intern texts;      /* by label */
	struct intern names;      /* those that differ from their frame's text, and sources */
	struct map by_line;       /* 1 + the label of a line, by its id in `line_process` */
	const struct process *line_process;
	struct map by_name;    /* 1 + the label of a method, by the address of its name */
	struct out name, text; /* of the frame that is being added */
};

uint32_t labels_add(struct labels *labels, enum frame_kind kind, const char *name);

/* Labels a FRAME_REMARK whose name is made as by printf. */
uint32_t labels_remark(struct labels *labels, const char *format, ...) PRINTF_LIKE(2, 3);

/* Labels a frame of another table. */
uint32_t labels_copy(struct labels *labels, struct frame frame);

/* Appends the text in the form that an output format needs, as out_printable does. */
typedef void text_escaper(struct out *out, const char *text);

/* Labels the frame with its strings escaped. Several frames may get one label in this way. */
uint32_t labels_escape(struct labels *labels, uint32_t label, text_escaper *escape);

/* Labels a method of the process by its name, or by its id if the name is NULL. */
uint32_t labels_method(struct labels *labels, struct process *process, const char *name,
                       uint64_t id);

/* As labels_method, followed by the offset into the method's code: "+0x1c". */
uint32_t labels_method_offset(struct labels *labels, struct process *process, const char *name,
                              uint64_t id, int64_t offset);

/* For ROLE_CLASS or ROLE_VTABLE. */
uint32_t labels_class(struct labels *labels, struct process *process, enum role role, uint64_t id,
                      uint64_t time_ns);

uint32_t labels_class_named(struct labels *labels, const struct process *process, const char *name);

uint32_t labels_thread(struct labels *labels, const struct thread *thread);
uint32_t labels_location(struct labels *labels, struct process *process,
                         const struct code_location *location);

/* Call before the names that labels_method was given are freed. */
void labels_forget_names(struct labels *labels);

/* The frame moves when the next frame is added, but its strings do not. */
static inline const struct frame *labels_frame(const struct labels *labels, uint64_t label)
{
	return &labels->frames.items[label];
}

static inline const char *labels_text(const struct labels *labels, uint64_t label)
{
	return labels->frames.items[label].text.text;
}

/* Labels a frame that comes before the real frames of a stack. */
uint32_t labels_heading(struct labels *labels, const char *text);

/* Labels a span's name alone; labels the span as the heading of a stack. */
uint32_t labels_span_name(struct labels *labels, struct process *process, enum span_kind kind,
                          const struct span *span);
uint32_t labels_span(struct labels *labels, const struct process *process, enum span_kind kind,
                     const struct span *span);

/* Whether the frame is the agent's stand-in for a stack that it has not seen. */
bool frame_is_unseen(const struct frame *frame);

/* Whether the options hide the frame, whose weight then counts for its caller. */
bool labels_fold(const struct labels *labels, uint64_t label);

void labels_free(struct labels *labels);

#endif
