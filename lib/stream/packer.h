/* Writing MLPD: gathers events into buffers, and begins one wherever the caller did not. */
#ifndef STREAM_PACKER_H
#define STREAM_PACKER_H

#include "wire/encode.h"

/* All zero is a packer that awaits a header. */
struct packer {
	struct encoder encoder;
	struct out payload;
	bool open;  /* a buffer */
	bool given; /* the open buffer came as an event, so its extent is the caller's choice */
	bool needs_zero; /* no buffer has set the trace's time zero yet */
};

int packer_write(struct packer *packer, struct out *out, const struct mlpd_event *event,
                 struct mlpd_error *error);

/* A short cut: as packer_write, for as many calls at the start as it can. Returns how many. */
size_t packer_write_calls(struct packer *packer, const struct mlpd_event *events, size_t count);

/* Writes the open buffer, if there is one. */
void packer_end_buffer(struct packer *packer, struct out *out);

#endif
