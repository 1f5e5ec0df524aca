/*
 * The frames of a profile as people see them. Equal text is one label, whatever ids it came from.
 */
#ifndef TRACE_LABELS_H
#define TRACE_LABELS_H

#include "trace/process.h"

/* What a call below returns when memory runs out. No label has this number. */
#define NO_LABEL UINT32_MAX

/* What stands for a stack that has only wrappers, and for one that has no frames. */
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
	/*
	 * Appends the text as the output format needs it. It runs first, so that it may merge
	 * names.
	 */
	void (*spell)(struct out *out, const char *text);
	bool mixed; /* stacks go on into native code, so the wrapper of a P/Invoke tells nothing */
	struct intern text;
	VEC(uint8_t) kinds;
	struct map by_name; /* 1 + the label of a method, by the address of its name */
	struct out plain, spelt;
};

uint32_t labels_add(struct labels *labels, enum label_kind kind, const char *text);

/* A method by its name, or by its id if that is NULL. */
uint32_t labels_method(struct labels *labels, const char *name, uint64_t id);

/* The same, followed by the offset into its code: "+0x1c". */
uint32_t labels_method_offset(struct labels *labels, const char *name, uint64_t id, int64_t offset);

/* For ROLE_CLASS or ROLE_VTABLE. */
uint32_t labels_class(struct labels *labels, struct process *process, enum role role, uint64_t id,
                      uint64_t time_ns);

uint32_t labels_class_named(struct labels *labels, const char *name);

uint32_t labels_thread(struct labels *labels, const struct thread *thread);
uint32_t labels_location(struct labels *labels, const struct code_location *place);

/* Call before the names that labels_method was given are freed. */
void labels_forget_names(struct labels *labels);

static inline const struct interned *labels_text(const struct labels *labels, uint64_t label)
{
	return &labels->text.strings.items[label];
}

void labels_free(struct labels *labels);

#endif
