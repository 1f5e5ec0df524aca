/*
 * --last: the flight recorder. It is a drain's output that keeps the latest buffers in memory, and
 * only the context of the older ones.
 */
#ifndef RECORD_FLIGHT_H
#define RECORD_FLIGHT_H

#include "record/block_writer.h"
#include "record/context.h"
#include "record/series.h"
#include "record/triggers.h"

#define FLIGHT_MAX_MIB 256

/* Must not move once it is open. */
struct flight {
	struct drain_output output;
	struct record_series *series;
	uint64_t last_ns;
	struct record_context context; /* of all that has left the memory */
	uint64_t from_ns;              /* where the memory begins; 0 while it has everything */
	struct block *oldest, **end;
	size_t bytes;     /* of the blocks */
	struct out fresh; /* the buffers that are in no block yet */
	struct buffer_reader watcher;
	struct cut_guard guard; /* of the latest events */
	struct triggers triggers;
	uint64_t triggered_ns; /* when a trigger last wrote a file, or 0 */
	bool is_requested;
	struct block_writer writer;
	bool is_saving;    /* the writer has a file of the series */
	struct out reason; /* for that file */
	bool has_expired, has_overflowed, has_failed;
};

void flight_open(struct flight *flight, struct record_series *series,
                 const struct retention *retention);

/* Has a file written after the next round. */
void flight_request(struct flight *flight);

/* Writes what is in memory as a trace, and waits for that. */
int flight_write(struct flight *flight, int fd, struct mlpd_error *error);

/* Begins to write it to the next file of the series. The end or a failure is reported. */
void flight_save(struct flight *flight, const char *reason);

/* Waits for the last file. False if any could not be written. */
bool flight_close(struct flight *flight);

#endif
