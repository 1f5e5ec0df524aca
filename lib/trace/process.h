/* One profiled process: its header, and what its ids stand for at any given time. */
#ifndef TRACE_PROCESS_H
#define TRACE_PROCESS_H

#include "runtime/csharp_name.h"
#include "runtime/name_match.h"
#include "trace/code_map.h"
#include "trace/counters.h"
#include "trace/event_source.h"
#include "trace/idle.h"
#include "trace/sampling.h"
#include "trace/source_lines.h"
#include "trace/spans.h"
#include "trace/threads.h"
#include "wire/dialect.h"
#include "wire/name_lookup.h"

/* The kinds of event that process_add_event learns from. */
#define PROCESS_NAMING_KINDS \
	(KIND_BIT(MLPD_JIT) | KIND_BIT(MLPD_CLASS_LOAD) | KIND_BIT(MLPD_VTABLE_LOAD) | \
	 KIND_BIT(MLPD_IMAGE_LOAD) | KIND_BIT(MLPD_DOMAIN_NAME) | KIND_BIT(MLPD_THREAD_START) | \
	 KIND_BIT(MLPD_THREAD_END) | KIND_BIT(MLPD_THREAD_NAME) | KIND_BIT(MLPD_HELPER) | \
	 KIND_BIT(MLPD_SYMBOL) | KIND_BIT(MLPD_BINARY) | KIND_BIT(MLPD_SAMPLE) | \
	 KIND_BIT(MLPD_COUNTER_INFO) | KIND_BIT(MLPD_COUNTER_VALUES))

struct process {
	struct mlpd_header header; /* with its own copy of the strings */
	struct dialect dialect;
	struct sampling sampling;
	uint64_t kinds;          /* the KIND_BITs that occur */
	uint64_t last_ns;        /* the time of the latest event */
	uint64_t from_ns, to_ns; /* a filter's window; events outside it only supply names */
	uint64_t peak_ns;        /* when the unfiltered native heap peaked; else 0 */
	VEC(uint64_t) toggles;   /* the times at which recording was stopped or started */
	bool is_partial;         /* a filter may have dropped a part of the work for any span */
	uint64_t dropped_kinds;  /* kinds that were recorded, but that a filter removed */
	struct intern text;      /* so equal names are equal pointers */
	struct time_map methods, classes, images, domains; /* to numbers in `text` */
	struct time_map vtables;                           /* to class ids */
	struct map class_images; /* image ids, by the hash of an outermost class's name */
	struct csharp_iterators iterators;
	struct source_lines lines;
	bool has_thrown_classes;        /* annotations give the class of each throw */
	bool marks_spans;               /* of the program's own */
	struct spans spans[SPAN_KINDS]; /* empty until span_reader_run */
	uint64_t blocked_id, ready_id;  /* of the root frames that mark samples, or 0 */
	struct threads threads;
	struct code_map code;
	struct idle idle;
	struct counters counters;
};

/* NULL when memory runs out. */
struct process *process_create(const struct mlpd_header *header);

/* False when memory runs out. */
bool process_add_event(struct process *process, const struct mlpd_event *event);

/* For any role but ROLE_CODE. The name lives as long as `process`; NULL for a nameless id. */
const char *process_name(struct process *process, enum role role, uint64_t id, uint64_t time_ns);

/* Narrows the times to those around `time_ns` at which process_name gives the same answer. */
void process_name_span(struct process *process, enum role role, uint64_t id, uint64_t time_ns,
                       uint64_t *first_ns, uint64_t *last_ns);

/* An allocation or heap object names its class by a vtable from data version 15, else directly. */
struct class_id {
	uint64_t id;
	enum role role; /* ROLE_VTABLE or ROLE_CLASS */
};

static inline struct class_id class_id_of(uint64_t klass, uint64_t vtable)
{
	return vtable ? (struct class_id){vtable, ROLE_VTABLE}
	              : (struct class_id){klass, ROLE_CLASS};
}

/* Whether a class id has stood for more than one class. */
static inline bool process_reuses_classes(const struct process *process)
{
	return process->classes.varies || process->vtables.varies;
}

/* Whether recording was stopped or started at any time from the first to the last. */
bool process_toggles_within(const struct process *process, uint64_t first_ns, uint64_t last_ns);

/* Whether span_reader_run has found spans of any kind. */
static inline bool process_has_spans(const struct process *process)
{
	return process->spans[SPANS_OWN].all.count || process->spans[SPANS_CALLS].all.count;
}

/* Whether a method is the program's own code, and neither the class library's nor a wrapper. */
bool process_owns_method(struct process *process, const char *name);

/* The class of a vtable, or 0. */
uint64_t process_vtable_class(struct process *process, uint64_t vtable, uint64_t time_ns);

/* Adds every name in `map`, such as process->methods. False when memory runs out. */
bool process_list_names(const struct process *process, const struct time_map *map,
                        struct candidates *candidates);

void process_free(struct process *process);

#endif
