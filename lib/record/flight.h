/*
 * --last: the flight recorder. It is a drain's output that keeps the latest buffers in memory, and
 * only the context of the older ones.
 */
#ifndef RECORD_FLIGHT_H
#define RECORD_FLIGHT_H

#include "record/context.h"
#include "record/series.h"
#include "record/triggers.h"

#define FLIGHT_MAX_MIB 256

/* The buffers up to the end of one complete round. */
struct flight_block {
	struct flight_block *next;
	uint64_t to_ns;
	size_t length;
	uint8_t bytes[];
};

/* Must not move once it is open. */
struct flight {
	struct drain_output output;
	struct record_series *series;
	uint64_t last_ns;
	struct record_context context; /* of all that has left the memory */
	uint64_t from_ns;              /* where the memory begins; 0 while it has everything */
	struct flight_block *oldest, **end;
	size_t bytes;     /* of the blocks */
	struct out fresh; /* the buffers that are in no block yet */
	struct buffer_reader watcher;
	struct triggers triggers;
	uint64_t triggered_ns; /* when a trigger last wrote a file, or 0 */
	bool is_requested;
	bool has_expired, has_overflowed, has_failed;
};

void flight_open(struct flight *flight, struct record_series *series,
                 const struct retention *retention);

/* Has a file written after the next round. */
void flight_request(struct flight *flight);

/* Writes what is in memory as a trace, with the events up to the last complete round. */
int flight_write(struct flight *flight, int fd, struct mlpd_error *error);

/* Writes it to the next file of the series, and says so. A failure is reported. */
void flight_save(struct flight *flight, const char *reason);

/* False if a file could not be written. */
bool flight_close(struct flight *flight);

#endif
