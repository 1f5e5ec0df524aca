/* Writes the flight recorder's blocks on a thread, so that the drain and the program go on. */
#ifndef RECORD_BLOCK_WRITER_H
#define RECORD_BLOCK_WRITER_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/vec.h"
#include "mlpd.h"

/* The buffers up to the end of one complete round. They never change. */
struct block {
	struct block *next; /* only for the flight recorder's queue */
	_Atomic unsigned owners;
	uint64_t to_ns;
	size_t length;
	uint8_t bytes[];
};

/* The last owner frees the block. */
void block_release(struct block *block);

struct block_writer {
	VEC(struct block *) blocks;
	int fd;
	bool gzip, has_thread;
	pthread_t thread;
	_Atomic bool is_done;
	int result;
	struct mlpd_error error;
};

/* Begins to write `first` and the blocks after it. The struct must not move until the wait. */
int block_writer_start(struct block_writer *writer, struct block *first, int fd, bool gzip,
                       struct mlpd_error *error);

/* Call once after each start that has worked. */
int block_writer_wait(struct block_writer *writer, struct mlpd_error *error);

#endif
