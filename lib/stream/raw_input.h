/* Reads the unprocessed bytes of a descriptor or of memory, and can rewind them. */
#ifndef STREAM_RAW_INPUT_H
#define STREAM_RAW_INPUT_H

#include <stdbool.h>
#include <sys/types.h>

#include "base/spsc_queue.h"
#include "mlpd.h"
#include "stream/spool.h"

#define READ_BYTES (128U << 10) /* the best size for one read */

struct raw_input {
	int fd; /* -1: memory */
	const uint8_t *memory;
	struct mlpd_reader_options options;
	bool regular;
	off_t start;         /* of a regular file */
	uint64_t position;   /* from the start */
	uint64_t size;       /* UINT64_MAX until the end is known */
	struct spool *spool; /* the copy of input that cannot seek, or NULL */
	int cancel;          /* an eventfd that ends the wait for input, or -1 */
};

/* `raw` must not move afterwards. */
int raw_input_open_fd(struct raw_input *raw, int fd, const struct mlpd_reader_options *options,
                      struct mlpd_error *error);
void raw_input_open_memory(struct raw_input *raw, const void *data, size_t size,
                           const struct mlpd_reader_options *options);

/* Returns 1 to `capacity` bytes, 0 at the end, or -1. */
ssize_t raw_input_read(struct raw_input *raw, void *bytes, size_t capacity,
                       struct mlpd_error *error);

/* As spsc_queue_start, for a thread that reads this input. */
bool raw_input_start_thread(struct raw_input *raw, struct spsc_queue *queue, spsc_queue_fill *fill,
                            void *context);

/* As spsc_queue_stop, but a read of this input that could block meanwhile fails instead. */
void raw_input_cancel_thread(const struct raw_input *raw, struct spsc_queue *queue);

/* Fails if the input was not opened to be read twice. Any thread may call this. */
int raw_input_check_rewind(const struct raw_input *raw, struct mlpd_error *error);

int raw_input_rewind(struct raw_input *raw, struct mlpd_error *error);

/* Leaves the descriptor open. */
void raw_input_close(struct raw_input *raw);

#endif
