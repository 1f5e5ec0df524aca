/*
 * The one thread that collects hits and writes coverage. Mono does not know it, and it needs no
 * lock and no malloc for that work, so a thread that is about to die can wait for it.
 */
#ifndef COVERAGE_WRITER_H
#define COVERAGE_WRITER_H

#include <stdbool.h>
#include <stdint.h>

enum coverage_task {
	COVERAGE_COLLECT = 1,
	COVERAGE_CHECKPOINT = 2, /* and write, if it is time to */
	COVERAGE_WRITE = 4,
	COVERAGE_END = 8 /* write for the last time */
};

#define COVERAGE_NO_LIMIT UINT32_MAX

bool coverage_writer_start(void);

/* Waits for at most that long until it is done. Safe in a signal handler and in a forked child. */
void coverage_writer_ask(enum coverage_task task, uint32_t wait_ms);

#endif
