/*
 * libmlpd reads and writes traces of Mono's log profiler (MLPD), data versions 2 to 17, and their
 * JSON Lines form. See libmlpd(3); mlpd(5) tells what the events mean.
 *
 * A trace is a stream of events: a header, then buffers, each followed by what it holds. Events
 * look the same in every version. Addresses and times are absolute, stacks are root first, and a
 * field that a version lacks reads as 0 or "" and is not written.
 *
 * The library has no global state and never prints, exits or aborts. A handle may be used by one
 * thread at a time. Every `error` parameter may be NULL.
 */
#ifndef MLPD_H
#define MLPD_H

#include "mlpd_events.h"

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#define MLPD_API __attribute__((visibility("default")))
#else
#define MLPD_API
#endif

#define MLPD_VERSION "0.2.0"

#define MLPD_MIN_DATA_VERSION 2
#define MLPD_MAX_DATA_VERSION 17

#define MLPD_MAX_BUFFER_BYTES (256U << 20) /* also the limit of a JSON line */
#define MLPD_MAX_NAME_BYTES (1U << 20)
#define MLPD_MAX_FRAMES 65536U
#define MLPD_MAX_JSON_DEPTH 64

/* The version of the library in use, which may be newer than MLPD_VERSION. */
MLPD_API const char *mlpd_version(void);

/* ---- Errors ---- */

enum mlpd_error_code {
	MLPD_ERROR_MEMORY = 1,
	MLPD_ERROR_SYSTEM = 2,      /* a system call failed; see errnum */
	MLPD_ERROR_NOT_A_TRACE = 3, /* empty, of another format, or without a whole header */
	MLPD_ERROR_VERSION = 4,     /* a version that this library does not know */
	MLPD_ERROR_JSON = 5,        /* a bad line of JSON Lines */
	MLPD_ERROR_LIMIT = 6,       /* past one of the MLPD_MAX limits */
	MLPD_ERROR_INVALID = 7,     /* a wrong call, or an event that the version cannot hold */
	/* After these two, what was read is usable and reading may go on. */
	MLPD_ERROR_CUT = 8,    /* the input ends too early */
	MLPD_ERROR_DAMAGED = 9 /* some bytes made no sense and were skipped */
};

struct mlpd_error {
	int code;          /* enum mlpd_error_code */
	int errnum;        /* errno for MLPD_ERROR_SYSTEM, else 0 */
	uint64_t offset;   /* bytes into the uncompressed stream */
	uint64_t line;     /* from 1 in JSON Lines, else 0 */
	char message[256]; /* one sentence of printable UTF-8, without the position */
};

/* ---- Events ---- */

/* The kind's "type" in JSON Lines, such as "class_load"; NULL if there is no such kind. */
MLPD_API const char *mlpd_kind_name(uint32_t kind);

/* Fills a header as Mono would for that data version, with 8-byte pointers. Returns 0 or -1. */
MLPD_API int mlpd_header_init(struct mlpd_header *header, uint32_t data_version,
                              struct mlpd_error *error);

/* ---- Reading ---- */

struct mlpd_reader;

enum mlpd_reader_flag {
	/* Copy input that cannot seek to an unlinked file in TMPDIR, for mlpd_reader_rewind. */
	MLPD_READ_REWINDABLE = 1,
	/* Calls may come as the steps of an enter, which is much faster. See MLPD_HAS_STEPS. */
	MLPD_READ_STEPS = 2
};

/* Zero is the default of every field but size. NULL options are all defaults. */
struct mlpd_reader_options {
	size_t size;    /* sizeof(struct mlpd_reader_options) */
	uint64_t flags; /* enum mlpd_reader_flag */
	/*
	 * To follow a file that is still being written. Called at the end of a regular file and
	 * when a signal interrupts a read. Pause, then return 1 to try again or 0 to end there.
	 */
	int (*wait)(void *context);
	void *context;
	/* From 2, and without `wait`, the reader may run ahead on up to jobs - 1 threads. */
	uint64_t jobs;
};

/*
 * The input is MLPD or JSON Lines, gzipped or not; the first bytes decide. Nothing is read until
 * the first event is asked for. The descriptor and the memory stay the caller's, and must outlive
 * the reader. These return NULL on failure.
 */
MLPD_API struct mlpd_reader *mlpd_reader_open(const char *path,
                                              const struct mlpd_reader_options *options,
                                              struct mlpd_error *error);
MLPD_API struct mlpd_reader *mlpd_reader_open_fd(int fd, const struct mlpd_reader_options *options,
                                                 struct mlpd_error *error);
MLPD_API struct mlpd_reader *mlpd_reader_open_memory(const void *data, size_t size,
                                                     const struct mlpd_reader_options *options,
                                                     struct mlpd_error *error);

/*
 * Returns 1 and the next event, 0 at the end, or -1. The event and all that it points to are valid
 * until the next call on this reader. The first event is a header, and each joined trace begins
 * with another. After -1 you may call again: reading goes on behind damage, and otherwise ends.
 */
MLPD_API int mlpd_reader_next(struct mlpd_reader *reader, const struct mlpd_event **event,
                              struct mlpd_error *error);

/* The same, but faster: gives one or more events at once. A header is always alone in its batch. */
MLPD_API int mlpd_reader_next_batch(struct mlpd_reader *reader, const struct mlpd_event **events,
                                    size_t *count, struct mlpd_error *error);

/*
 * Starts again, since an id can be named after its first use. Input that was read to its end gives
 * the same events again, even if the file has grown. Returns 0 or -1.
 */
MLPD_API int mlpd_reader_rewind(struct mlpd_reader *reader, struct mlpd_error *error);

/*
 * Until the next rewind, the buffers at these offsets come with MLPD_HAS_PAYLOAD, and their events
 * are not decoded. The offsets must ascend, and are copied. Call this before the first event or
 * after a rewind. Returns 0 or -1.
 */
MLPD_API int mlpd_reader_keep_encoded(struct mlpd_reader *reader, const uint64_t *offsets,
                                      size_t count, struct mlpd_error *error);

/* Bytes taken from the input so far, before inflating: a measure of progress. */
MLPD_API uint64_t mlpd_reader_position(const struct mlpd_reader *reader);

/* Frees the reader, which may be NULL. */
MLPD_API void mlpd_reader_close(struct mlpd_reader *reader);

/* ---- Reading with names and stacks ---- */

struct mlpd_trace;

/*
 * These read the whole input once, since a name can come after its use. A pipe is copied to an
 * unlinked file in TMPDIR. The descriptor stays the caller's. They return NULL on failure.
 */
MLPD_API struct mlpd_trace *mlpd_trace_open(const char *path, struct mlpd_error *error);
MLPD_API struct mlpd_trace *mlpd_trace_open_fd(int fd, struct mlpd_error *error);

/* As mlpd_reader_next. The event becomes the current event, and its process the current process. */
MLPD_API int mlpd_trace_next(struct mlpd_trace *trace, const struct mlpd_event **event,
                             struct mlpd_error *error);

/*
 * What an id of the current process stood for at that time, or NULL if the trace does not say.
 * A name is valid until the trace is closed. A class is found by `vtable` unless that is 0.
 */
MLPD_API const char *mlpd_trace_method_name(struct mlpd_trace *trace, uint64_t method,
                                            uint64_t time_ns);
MLPD_API const char *mlpd_trace_class_name(struct mlpd_trace *trace, uint64_t klass,
                                           uint64_t vtable, uint64_t time_ns);
MLPD_API const char *mlpd_trace_thread_name(struct mlpd_trace *trace, uint64_t thread,
                                            uint64_t time_ns);
MLPD_API const char *mlpd_trace_address_name(struct mlpd_trace *trace, uint64_t address,
                                             uint64_t time_ns);

/*
 * The current event's backtrace, or else the calls that its thread has open. The stack may be
 * empty, and is valid until mlpd_trace_next. NULL if memory runs out.
 */
MLPD_API const struct mlpd_stack *mlpd_trace_stack(struct mlpd_trace *trace);

/* 1 if the current event is a malloc (an MLPD_ALLOC) or a free (an MLPD_FINALIZE_END), else 0. */
MLPD_API int mlpd_trace_is_native(struct mlpd_trace *trace);

/* 1 if the current event is a sample of a thread that sleeps or waits, else 0. */
MLPD_API int mlpd_trace_is_idle(struct mlpd_trace *trace);

/* Frees the trace, which may be NULL. */
MLPD_API void mlpd_trace_close(struct mlpd_trace *trace);

/* ---- Writing ---- */

struct mlpd_writer;

enum mlpd_writer_flag {
	MLPD_WRITE_JSONL = 1, /* JSON Lines in place of MLPD */
	MLPD_WRITE_GZIP = 2
};

struct mlpd_writer_options {
	size_t size;    /* sizeof(struct mlpd_writer_options) */
	uint64_t flags; /* enum mlpd_writer_flag */
	uint64_t jobs;  /* from 2, that many threads may compress; the bytes are the same */
};

/* The path is created or emptied; the descriptor stays the caller's. NULL on failure. */
MLPD_API struct mlpd_writer *mlpd_writer_open(const char *path,
                                              const struct mlpd_writer_options *options,
                                              struct mlpd_error *error);
MLPD_API struct mlpd_writer *mlpd_writer_open_fd(int fd, const struct mlpd_writer_options *options,
                                                 struct mlpd_error *error);

/*
 * Writes one event in the data version of the latest header, which must come first. Buffer events
 * are optional: the writer begins a buffer wherever it needs one, as for another thread, or for an
 * event that the version stores without a time and whose time is not the latest. Returns 0 or -1.
 * After MLPD_ERROR_INVALID or MLPD_ERROR_VERSION the event is left out and the writer is still
 * good. An enter with MLPD_HAS_STEPS is written as a batch of itself and its steps. The payload of
 * a buffer with MLPD_HAS_PAYLOAD is written unchecked, and only as MLPD.
 */
MLPD_API int mlpd_writer_write(struct mlpd_writer *writer, const struct mlpd_event *event,
                               struct mlpd_error *error);

/* The same for each event in turn, but faster. It stops at the first that fails. */
MLPD_API int mlpd_writer_write_batch(struct mlpd_writer *writer, const struct mlpd_event *events,
                                     size_t count, struct mlpd_error *error);

/* Ends the open buffer and hands all that was written to the system. Returns 0 or -1. */
MLPD_API int mlpd_writer_flush(struct mlpd_writer *writer, struct mlpd_error *error);

/* Finishes the output and frees the writer, which may be NULL. -1: the output is not whole. */
MLPD_API int mlpd_writer_close(struct mlpd_writer *writer, struct mlpd_error *error);

#ifdef __cplusplus
}
#endif

#endif
