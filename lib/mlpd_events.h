/* The events of a trace. A part of <mlpd.h>, which is the one to include. */
#ifndef MLPD_EVENTS_H
#define MLPD_EVENTS_H

#include <stddef.h>
#include <stdint.h>

/* Each comment names the member of struct mlpd_event that the kind fills. */
enum mlpd_kind {
	MLPD_HEADER = 1,              /* header: a process begins, with ids of its own */
	MLPD_BUFFER = 2,              /* buffer, and stored */
	MLPD_ALLOC = 3,               /* alloc */
	MLPD_GC_PHASE = 4,            /* gc */
	MLPD_GC_RESIZE = 5,           /* resize */
	MLPD_GC_MOVES = 6,            /* moves */
	MLPD_HANDLE_CREATE = 7,       /* handle */
	MLPD_HANDLE_DESTROY = 8,      /* handle, without object */
	MLPD_FINALIZERS_START = 9,    /* none */
	MLPD_FINALIZERS_END = 10,     /* none */
	MLPD_FINALIZE_START = 11,     /* finalize */
	MLPD_FINALIZE_END = 12,       /* finalize */
	MLPD_CLASS_LOAD = 13,         /* klass */
	MLPD_CLASS_UNLOAD = 14,       /* klass */
	MLPD_IMAGE_LOAD = 15,         /* image */
	MLPD_IMAGE_UNLOAD = 16,       /* image, without mvid */
	MLPD_ASSEMBLY_LOAD = 17,      /* assembly */
	MLPD_ASSEMBLY_UNLOAD = 18,    /* assembly */
	MLPD_DOMAIN_LOAD = 19,        /* domain, without name */
	MLPD_DOMAIN_UNLOAD = 20,      /* domain, without name */
	MLPD_DOMAIN_NAME = 21,        /* domain */
	MLPD_THREAD_START = 22,       /* none */
	MLPD_THREAD_END = 23,         /* none */
	MLPD_THREAD_NAME = 24,        /* thread_name */
	MLPD_CONTEXT_LOAD = 25,       /* context */
	MLPD_CONTEXT_UNLOAD = 26,     /* context */
	MLPD_VTABLE_LOAD = 27,        /* vtable */
	MLPD_ENTER = 28,              /* call */
	MLPD_LEAVE = 29,              /* call */
	MLPD_UNWIND = 30,             /* call: left by an exception */
	MLPD_JIT = 31,                /* jit */
	MLPD_THROW = 32,              /* thrown */
	MLPD_CLAUSE = 33,             /* clause */
	MLPD_MONITOR = 34,            /* monitor */
	MLPD_HEAP_START = 35,         /* none */
	MLPD_HEAP_END = 36,           /* none */
	MLPD_HEAP_OBJECT = 37,        /* heap_object */
	MLPD_ROOTS = 38,              /* roots */
	MLPD_ROOT_RANGE_ADD = 39,     /* root_range */
	MLPD_ROOT_RANGE_REMOVE = 40,  /* root_range, with only address */
	MLPD_SAMPLE = 41,             /* sample */
	MLPD_SYMBOL = 42,             /* symbol */
	MLPD_BINARY = 43,             /* binary */
	MLPD_COUNTER_INFO = 44,       /* counter_info */
	MLPD_COUNTER_VALUES = 45,     /* counter_values */
	MLPD_HELPER = 46,             /* helper */
	MLPD_COVERAGE_ASSEMBLY = 47,  /* coverage_assembly */
	MLPD_COVERAGE_METHOD = 48,    /* coverage_method */
	MLPD_COVERAGE_STATEMENT = 49, /* coverage_statement */
	MLPD_COVERAGE_CLASS = 50,     /* coverage_class */
	MLPD_SYNC = 51,               /* sync */
	MLPD_AOT_ID = 52              /* aot_id */
};

enum mlpd_event_flag {
	/* An allocation, throw, monitor or handle event has a backtrace, perhaps of no frames. */
	MLPD_HAS_STACK = 1,
	/* Up to version 12: `stamp` does not follow from time_ns, and is written in its place. */
	MLPD_HAS_STAMP = 2,
	/* Only with MLPD_READ_STEPS: an enter brings the calls that follow it as `steps`. */
	MLPD_HAS_STEPS = 4,
	/* Only after mlpd_reader_keep_encoded: a buffer brings its bytes in place of its events. */
	MLPD_HAS_PAYLOAD = 8
};

/* Two version numbers each stand for a second layout, which the reader tells from the bytes. */
enum mlpd_variant {
	MLPD_VARIANT_NONE = 0,
	MLPD_VARIANT_EARLY14 = 1, /* says 14; samples, helpers and roots are those of 13 */
	MLPD_VARIANT_FALSE15 = 2  /* says 15; has classes where 15 has vtables */
};

struct mlpd_header {
	uint32_t data_version;
	uint32_t variant;      /* enum mlpd_variant */
	uint32_t major, minor; /* of the profiler; major decides which fields the file holds */
	uint32_t pointer_size; /* 4 or 8 */
	uint32_t timer_overhead_ns;
	uint32_t flags;
	uint32_t pid;
	uint32_t port;
	uint32_t sysid;    /* major 0 */
	uint64_t start_ms; /* Unix time */
	uint64_t start_ns; /* from major 3: the event clock at start_ms */
	/*
	 * Time zero: the first buffer's time. Events can be earlier, so subtract into int64_t. The
	 * writer keeps it, by an empty first buffer if need be.
	 */
	uint64_t zero_ns;
	const char *args, *arch, *os; /* from major 1 */
	uint64_t reserved[4];
};

/* Only needed to write the same bytes again. The event has the buffer's time and thread. */
struct mlpd_buffer {
	uint64_t pointer_base, object_base, method_base;
	uint32_t variant; /* set on the buffer that reveals a variant, if the header could not */
};

/* Where the reader has found a buffer. JSON Lines give 0 for the offset and the length. */
struct mlpd_stored_buffer {
	struct mlpd_buffer buffer; /* the event's `buffer` */
	uint64_t offset;           /* in the input, after inflating */
	size_t length;             /* of the payload: the encoded events */
	const void *payload;       /* with MLPD_HAS_PAYLOAD */
};

struct mlpd_offset {
	int64_t il;     /* always -1 or 0 */
	int64_t native; /* bytes into the method's code */
};

struct mlpd_stack {
	const uint64_t *methods;           /* root first, in samples too */
	const struct mlpd_offset *offsets; /* one a frame in samples of versions 6 to 12, or NULL */
	size_t depth;
};

struct mlpd_alloc {
	uint64_t klass;  /* up to version 14 */
	uint64_t vtable; /* from version 15 */
	uint64_t object;
	uint64_t size;
	struct mlpd_stack stack;
};

enum mlpd_gc_phase {
	MLPD_GC_START = 0,
	MLPD_GC_MARK_START = 1,
	MLPD_GC_MARK_END = 2,
	MLPD_GC_RECLAIM_START = 3,
	MLPD_GC_RECLAIM_END = 4,
	MLPD_GC_END = 5,
	MLPD_GC_STOPPING = 6,
	MLPD_GC_STOPPED = 7,
	MLPD_GC_RESTARTING = 8,
	MLPD_GC_RESTARTED = 9,
	MLPD_GC_STOPPING_LOCKED = 10,
	MLPD_GC_RESTARTED_UNLOCKED = 11
};

struct mlpd_gc {
	uint32_t phase;      /* enum mlpd_gc_phase */
	uint32_t generation; /* 0 minor, 1 major */
};

struct mlpd_resize {
	uint64_t size;
};

struct mlpd_move {
	uint64_t from, to;
};

struct mlpd_moves {
	const struct mlpd_move *items;
	size_t count;
};

enum mlpd_handle_kind {
	MLPD_HANDLE_WEAK = 0,
	MLPD_HANDLE_WEAK_TRACKING = 1,
	MLPD_HANDLE_NORMAL = 2,
	MLPD_HANDLE_PINNED = 3
};

struct mlpd_handle {
	uint32_t kind; /* enum mlpd_handle_kind */
	uint64_t handle;
	uint64_t object;
	struct mlpd_stack stack;
};

struct mlpd_finalize {
	uint64_t object;
};

struct mlpd_class {
	uint64_t id, image;
	const char *name;
};

struct mlpd_image {
	uint64_t id;
	const char *name, *mvid;
};

struct mlpd_assembly {
	uint64_t id, image;
	const char *name;
};

struct mlpd_domain {
	uint64_t id;
	const char *name;
};

struct mlpd_thread_name {
	const char *name;
};

struct mlpd_context {
	uint64_t id, domain;
};

struct mlpd_vtable {
	uint64_t id, domain, klass;
};

/* An enter, leave or unwind in a sixth of the room of an event. */
struct mlpd_step {
	uint64_t method;
	uint32_t elapsed_ns; /* since the step before, or since the event */
	uint32_t kind;       /* enum mlpd_kind */
};

struct mlpd_call {
	uint64_t method;
	/* The rest means something only with MLPD_HAS_STEPS. The steps are of the same thread. */
	const struct mlpd_step *steps;
	size_t count;
	uint64_t last_ns; /* the time of the last step */
};

struct mlpd_jit {
	uint64_t method;
	uint64_t address, size; /* with size 0 the address means nothing */
	const char *name;
};

struct mlpd_throw {
	uint64_t object;
	struct mlpd_stack stack;
};

enum mlpd_clause_kind {
	MLPD_CLAUSE_CATCH = 0,
	MLPD_CLAUSE_FILTER = 1,
	MLPD_CLAUSE_FINALLY = 2,
	MLPD_CLAUSE_FAULT = 4
};

struct mlpd_clause {
	uint32_t kind; /* enum mlpd_clause_kind */
	uint64_t index;
	uint64_t method;
	uint64_t object; /* the exception, from version 14 */
};

enum mlpd_monitor_phase {
	MLPD_MONITOR_CONTENTION = 1,
	MLPD_MONITOR_ACQUIRED = 2,
	MLPD_MONITOR_FAILED = 3
};

struct mlpd_monitor {
	uint32_t phase; /* enum mlpd_monitor_phase */
	uint64_t object;
	struct mlpd_stack stack;
};

struct mlpd_reference {
	uint64_t offset; /* of the field in the object */
	uint64_t object;
};

struct mlpd_heap_object {
	uint64_t object;
	uint64_t klass, vtable; /* as in struct mlpd_alloc */
	uint64_t size;          /* 0: more references of the object before */
	uint32_t generation;
	const struct mlpd_reference *references;
	size_t count;
};

enum mlpd_root_kind {
	MLPD_ROOT_STACK = 0,
	MLPD_ROOT_FINALIZER = 1,
	MLPD_ROOT_HANDLE = 2,
	MLPD_ROOT_OTHER = 3,
	MLPD_ROOT_MISC = 4,
	MLPD_ROOT_UNKNOWN = 256 /* plus the byte that the file holds */
};

enum mlpd_root_flag {
	MLPD_ROOT_PINNING = 0x100,
	MLPD_ROOT_WEAK = 0x200,
	MLPD_ROOT_INTERIOR = 0x400
};

struct mlpd_root {
	uint64_t object;
	uint64_t address; /* from version 15 */
	uint32_t kind;    /* up to version 14, like the next two: enum mlpd_root_kind */
	uint32_t flags;   /* enum mlpd_root_flag */
	uint64_t extra;
};

struct mlpd_roots {
	const struct mlpd_root *items;
	size_t count;
	uint64_t collections; /* up to version 14: major collections so far */
};

enum mlpd_root_source {
	MLPD_SOURCE_EXTERNAL = 0,
	MLPD_SOURCE_STACK = 1,
	MLPD_SOURCE_FINALIZER_QUEUE = 2,
	MLPD_SOURCE_STATIC = 3,
	MLPD_SOURCE_THREAD_STATIC = 4,
	MLPD_SOURCE_CONTEXT_STATIC = 5,
	MLPD_SOURCE_GC_HANDLE = 6,
	MLPD_SOURCE_JIT = 7,
	MLPD_SOURCE_THREADING = 8,
	MLPD_SOURCE_DOMAIN = 9,
	MLPD_SOURCE_REFLECTION = 10,
	MLPD_SOURCE_MARSHAL = 11,
	MLPD_SOURCE_THREAD_POOL = 12,
	MLPD_SOURCE_DEBUGGER = 13,
	MLPD_SOURCE_HANDLE_STACK = 14,
	MLPD_SOURCE_EPHEMERON = 15,
	MLPD_SOURCE_TOGGLE_REFERENCE = 16
};

struct mlpd_root_range {
	uint64_t address, size;
	uint32_t source; /* enum mlpd_root_source */
	uint64_t key;    /* a thread, vtable, context or domain, by source */
	const char *name;
};

enum mlpd_sample_kind {
	MLPD_SAMPLE_CYCLES = 1, /* also what a timer gives */
	MLPD_SAMPLE_INSTRUCTIONS = 2,
	MLPD_SAMPLE_CACHE_MISSES = 3,
	MLPD_SAMPLE_CACHE_REFERENCES = 4,
	MLPD_SAMPLE_BRANCHES = 5,
	MLPD_SAMPLE_BRANCH_MISSES = 6
};

struct mlpd_sample {
	uint32_t kind;       /* enum mlpd_sample_kind, up to version 13 */
	uint64_t stamp;      /* with MLPD_HAS_STAMP */
	const uint64_t *ips; /* code addresses; Mono writes one */
	size_t count;
	struct mlpd_stack stack;
};

struct mlpd_symbol {
	uint64_t address, size; /* size 0: not known */
	const char *name;
};

struct mlpd_binary {
	uint64_t address, offset, size;
	const char *name;
};

enum mlpd_counter_section {
	MLPD_SECTION_JIT = 0x100,
	MLPD_SECTION_GC = 0x200,
	MLPD_SECTION_METADATA = 0x400,
	MLPD_SECTION_GENERICS = 0x800,
	MLPD_SECTION_SECURITY = 0x1000,
	MLPD_SECTION_RUNTIME = 0x2000,
	MLPD_SECTION_SYSTEM = 0x4000,
	MLPD_SECTION_PERFORMANCE = 0x8000,
	MLPD_SECTION_PROFILER = 0x10000,
	MLPD_SECTION_INTERPRETER = 0x20000,
	MLPD_SECTION_TIERED = 0x40000
};

/* Each comment names the member of struct mlpd_counter_value that the kind fills. */
enum mlpd_counter_kind {
	MLPD_COUNTER_INT = 0,     /* integer */
	MLPD_COUNTER_UINT = 1,    /* natural */
	MLPD_COUNTER_WORD = 2,    /* integer */
	MLPD_COUNTER_LONG = 3,    /* integer */
	MLPD_COUNTER_ULONG = 4,   /* natural */
	MLPD_COUNTER_DOUBLE = 5,  /* real */
	MLPD_COUNTER_STRING = 6,  /* text, which may be NULL */
	MLPD_COUNTER_INTERVAL = 7 /* integer, in microseconds */
};

enum mlpd_counter_unit {
	MLPD_UNIT_RAW = 0,
	MLPD_UNIT_BYTES = 0x1000000,
	MLPD_UNIT_TIME = 0x2000000,
	MLPD_UNIT_COUNT = 0x3000000,
	MLPD_UNIT_PERCENTAGE = 0x4000000
};

enum mlpd_counter_variance {
	MLPD_VARIANCE_UNKNOWN = 0,
	MLPD_VARIANCE_MONOTONIC = 0x10000000,
	MLPD_VARIANCE_CONSTANT = 0x20000000,
	MLPD_VARIANCE_VARIABLE = 0x40000000
};

struct mlpd_counter {
	uint64_t index;
	uint32_t section, kind, unit, variance; /* the four enums above */
	const char *category;                   /* in MLPD_SECTION_PERFORMANCE */
	const char *name;
};

struct mlpd_counter_info {
	const struct mlpd_counter *items;
	size_t count;
};

/*
 * Outside MLPD_SECTION_PERFORMANCE a whole number is the change since the counter's previous
 * reading. That one can come later in the file, so a streaming reader cannot add them up.
 */
struct mlpd_counter_value {
	uint64_t index; /* 1 or more */
	uint32_t kind;  /* enum mlpd_counter_kind */
	union {
		int64_t integer;
		uint64_t natural;
		double real;
		const char *text;
	};
};

struct mlpd_counter_values {
	const struct mlpd_counter_value *items;
	size_t count;
	uint64_t stamp; /* with MLPD_HAS_STAMP */
};

enum mlpd_helper_kind {
	MLPD_HELPER_UNKNOWN = 0,
	MLPD_HELPER_METHOD_BODY = 1,
	MLPD_HELPER_METHOD_TRAMPOLINE = 2,
	MLPD_HELPER_UNBOX_TRAMPOLINE = 3,
	MLPD_HELPER_IMT_TRAMPOLINE = 4,
	MLPD_HELPER_GENERICS_TRAMPOLINE = 5,
	MLPD_HELPER_SPECIFIC_TRAMPOLINE = 6,
	MLPD_HELPER_OTHER = 7,
	MLPD_HELPER_MONITOR = 8,
	MLPD_HELPER_DELEGATE_INVOKE = 9,
	MLPD_HELPER_EXCEPTION_HANDLING = 10
};

struct mlpd_helper {
	uint32_t kind; /* enum mlpd_helper_kind */
	uint64_t address, size;
	const char *name; /* of a specific trampoline */
};

struct mlpd_coverage_counts {
	uint64_t methods, covered, partly_covered;
};

struct mlpd_coverage_assembly {
	const char *name, *guid, *file;
	struct mlpd_coverage_counts counts;
};

struct mlpd_coverage_class {
	const char *assembly, *name;
	struct mlpd_coverage_counts counts;
};

struct mlpd_coverage_method {
	const char *assembly, *klass, *name, *signature, *file;
	uint64_t token;
	uint64_t serial; /* what the method's statements refer to */
	uint64_t statements;
};

struct mlpd_coverage_statement {
	uint64_t serial;
	int64_t offset_delta; /* IL bytes since the method's previous statement */
	int64_t hits, line, column;
};

enum mlpd_sync_kind {
	MLPD_SYNC_PERIODIC = 0,
	MLPD_SYNC_WORLD_STOPPED = 1,
	MLPD_SYNC_WORLD_RESTARTING = 2
};

struct mlpd_sync {
	uint32_t kind; /* enum mlpd_sync_kind */
};

struct mlpd_aot_id {
	const char *name;
};

/*
 * The size of an event never changes. Later releases may add kinds and enum values; skip those
 * that you do not know. Strings end in a NUL but need not be UTF-8. Clear an event before you
 * fill one in for the writer, which takes a NULL string as "".
 */
struct mlpd_event {
	uint32_t kind;  /* enum mlpd_kind */
	uint32_t flags; /* enum mlpd_event_flag */
	/* On the trace's monotonic clock. An event stored without one has the latest time. */
	uint64_t time_ns;
	/* The thread sampled, started, ended or named; for other kinds the buffer's. 0: none. */
	uint64_t thread;
	union {
		const struct mlpd_header *header;
		struct mlpd_buffer buffer;
		struct mlpd_alloc alloc;
		struct mlpd_gc gc;
		struct mlpd_resize resize;
		struct mlpd_moves moves;
		struct mlpd_handle handle;
		struct mlpd_finalize finalize;
		struct mlpd_class klass;
		struct mlpd_image image;
		struct mlpd_assembly assembly;
		struct mlpd_domain domain;
		struct mlpd_thread_name thread_name;
		struct mlpd_context context;
		struct mlpd_vtable vtable;
		struct mlpd_call call;
		struct mlpd_jit jit;
		struct mlpd_throw thrown;
		struct mlpd_clause clause;
		struct mlpd_monitor monitor;
		struct mlpd_heap_object heap_object;
		struct mlpd_roots roots;
		struct mlpd_root_range root_range;
		struct mlpd_sample sample;
		struct mlpd_symbol symbol;
		struct mlpd_binary binary;
		struct mlpd_counter_info counter_info;
		struct mlpd_counter_values counter_values;
		struct mlpd_helper helper;
		struct mlpd_coverage_assembly coverage_assembly;
		struct mlpd_coverage_method coverage_method;
		struct mlpd_coverage_statement coverage_statement;
		struct mlpd_coverage_class coverage_class;
		struct mlpd_sync sync;
		struct mlpd_aot_id aot_id;
		struct mlpd_stored_buffer stored;
		uint64_t reserved[9];
	};
};

#endif
