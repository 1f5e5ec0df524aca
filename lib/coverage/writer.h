/*
 * The only thread that collects hits and writes coverage. Mono does not know this thread, and the
 * work needs no lock and no malloc, so a thread that is about to die can wait for the writer.
 */
#ifndef COVERAGE_WRITER_H
#define COVERAGE_WRITER_H

#include <stdbool.h>
#include <stdint.h>

enum coverage_task {
	COVERAGE_COLLECT = 1,
	COVERAGE_CHECKPOINT = 2, /* collect, and write if a checkpoint is due */
	COVERAGE_WRITE = 4,
	COVERAGE_END = 8 /* write for the last time */
};

#define COVERAGE_NO_LIMIT UINT32_MAX

bool coverage_writer_start(void);

/*
 * Requests the task, and waits at most `wait_ms` for its end. Safe in a signal handler and in a
 * forked child.
 */
void coverage_writer_request(enum coverage_task task, uint32_t wait_ms);

#endif
