/* Reads the contents of consecutive gzip members from a raw input. */
#ifndef STREAM_GUNZIP_H
#define STREAM_GUNZIP_H

#include "base/vec.h"
#include "stream/inflater.h"
#include "stream/raw_input.h"

#define GZIP_MAGIC "\x1f\x8b"

/* All zero is idle. */
struct gunzip {
	bool active;       /* until the members end or fail, which frees the raw input */
	uint64_t position; /* of the raw input, as of the latest read */
	struct gunzip_thread *thread;

	/* While the thread runs, only the thread may use the fields below. */
	struct raw_input *raw;
	VEC(uint8_t) packed; /* read but not inflated; the inflater's input points here */
	struct inflater inflater;
	bool finished;
	struct mlpd_error failure;
};

/* `bytes` is the start of the first member, already read. False when memory runs out. */
bool gunzip_begin(struct gunzip *gunzip, struct raw_input *raw, const uint8_t *bytes,
                  size_t length);

/* Moves the work to a thread, if one can be started. */
void gunzip_run_ahead(struct gunzip *gunzip);

/* Returns up to READ_BYTES bytes, and 0 only at the end. A failure sets the error's code. */
size_t gunzip_read(struct gunzip *gunzip, uint8_t *bytes, struct mlpd_error *error);

/* After the end, returns up to READ_BYTES of the bytes that were read beyond the last member. */
size_t gunzip_read_trailing(struct gunzip *gunzip, uint8_t *bytes);

void gunzip_free(struct gunzip *gunzip);

#endif
