/*
 * The part of the ring for events that go into the trace only if the program dies before it writes
 * them itself. The agent rewrites one copy while the other copy stays valid.
 */
#ifndef RING_RESERVE_H
#define RING_RESERVE_H

#include <stdatomic.h>
#include <stdint.h>

#define RESERVE_BYTES (8U << 20)

struct reserve {
	_Atomic uint32_t current; /* 1 + an index into `copies`, or 0 if there are no such events */
	struct reserve_copy {
		uint32_t length;              /* bytes, in whole buffers */
		uint32_t methods;             /* the number of coverage method records */
		uint8_t bytes[RESERVE_BYTES]; /* only the pages in use take memory */
	} copies[2];
};

#endif
