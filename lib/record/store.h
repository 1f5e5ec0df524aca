/* Where mlpd-record puts the recording: one file, rotated files, or the flight recorder. */
#ifndef RECORD_STORE_H
#define RECORD_STORE_H

#include "record/flight.h"
#include "record/rotation.h"

/* Set `file`, and zero the rest. Must not move once it is open. */
struct record_store {
	struct record_file *file;
	struct drain_output *output; /* that of one of the next three */
	struct fd_output plain;
	struct rotation rotation;
	struct flight flight;
	struct record_series series;
	bool has_lost; /* a file of the series could not be written, which has been reported */
};

/* `pid` is the recorded process. */
int record_store_open(struct record_store *store, pid_t pid, struct mlpd_error *error);

/* Call after the drain's last round, and after a failure too. */
int record_store_close(struct record_store *store, struct mlpd_error *error);

/* The name of the file or files for a message. */
void record_store_name(const struct record_store *store, struct out *name);

/* Appends the trace as words for a shell. False if there is no file to read. */
bool record_store_operand(const struct record_store *store, struct out *words);

void record_store_free(struct record_store *store);

#endif
