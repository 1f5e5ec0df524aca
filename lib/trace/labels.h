/* Labels are the display names of frames. Equal text is one label, whatever its ids. */
#ifndef TRACE_LABELS_H
#define TRACE_LABELS_H

#include "trace/process.h"

/* What the functions below return when memory runs out. No label has this number. */
#define NO_LABEL UINT32_MAX

/* The labels of a stack that has only wrappers, and of a stack that has no frames. */
#define RUNTIME_LABEL "[runtime]"
#define NO_STACK_LABEL "[no stack]"

enum label_kind {
	LABEL_METHOD,
	LABEL_WRAPPER,
	LABEL_HELPER, /* or trampoline */
	LABEL_NATIVE,
	LABEL_CLASS,
	LABEL_THREAD,
	LABEL_REMARK /* such as "[no stack]" */
};

/* Set the first two fields and clear the rest. */
struct labels {
	bool short_names;
	/* Appends the text escaped for the output. It runs before interning, so may merge names. */
	void (*escape)(struct out *out, const char *text);
	bool mixed; /* stacks continue into native code, so P/Invoke wrappers count as wrappers */
	struct intern text;
	VEC(uint8_t) kinds;
	struct map by_name; /* 1 + the label of a method, by the address of its name */
	struct out plain, escaped;
};

uint32_t labels_add(struct labels *labels, enum label_kind kind, const char *text);

/* Labels a method by its name, or by its id if the name is NULL. */
uint32_t labels_method(struct labels *labels, const char *name, uint64_t id);

/* As labels_method, followed by the offset into the method's code: "+0x1c". */
uint32_t labels_method_offset(struct labels *labels, const char *name, uint64_t id, int64_t offset);

/* For ROLE_CLASS or ROLE_VTABLE. */
uint32_t labels_class(struct labels *labels, struct process *process, enum role role, uint64_t id,
                      uint64_t time_ns);

uint32_t labels_class_named(struct labels *labels, const char *name);

uint32_t labels_thread(struct labels *labels, const struct thread *thread);
uint32_t labels_location(struct labels *labels, const struct code_location *location);

/* Call before the names that labels_method was given are freed. */
void labels_forget_names(struct labels *labels);

static inline const struct interned *labels_text(const struct labels *labels, uint64_t label)
{
	return &labels->text.strings.items[label];
}

void labels_free(struct labels *labels);

#endif
