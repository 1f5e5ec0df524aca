/* Writes MLPD: groups events into buffers, and begins a buffer wherever the caller did not. */
#ifndef STREAM_PACKER_H
#define STREAM_PACKER_H

#include "wire/encode.h"

/* All zero is a packer that awaits a header. */
struct packer {
	struct encoder encoder;
	struct out payload;
	bool open;       /* a buffer is open */
	bool given;      /* the open buffer came as an event, so the caller decides its end */
	bool copied;     /* the payload came whole, so the encoder has not followed it */
	bool needs_zero; /* no buffer has set the trace's time zero yet */
};

int packer_write(struct packer *packer, struct out *out, const struct mlpd_event *event,
                 struct mlpd_error *error);

/* The fast path of packer_write, for the calls at the start. Returns how many were written. */
size_t packer_write_calls(struct packer *packer, const struct mlpd_event *events, size_t count);

/* Writes the open buffer, if there is one. */
void packer_end_buffer(struct packer *packer, struct out *out);

#endif
