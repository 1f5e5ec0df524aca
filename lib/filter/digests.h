/*
 * Digests of buffers, which save the later passes from decoding them. Most buffers of a large trace
 * hold only what one thread did, and a filter keeps or drops them whole. All that it then needs
 * from such a buffer is how the thread's stack is left, and the first pass notes that.
 */
#ifndef FILTER_DIGESTS_H
#define FILTER_DIGESTS_H

#include "base/vec.h"
#include "trace/kind_set.h"
#include "wire/encoded_size.h"

enum buffer_fate {
	BUFFER_DECODED,
	BUFFER_DROPPED,
	BUFFER_COPIED
};

struct digest {
	uint64_t offset; /* of the buffer in the input */
	size_t process;
	uint64_t thread;
	uint64_t first_ns, last_ns; /* of the thread's own events, which are in order */
	uint64_t kinds;
	/* The buffer leaves frames of earlier buffers, and then has some of its own still open. */
	uint32_t left, entered;
	uint32_t most_entered;
	size_t methods; /* in `struct digests`: those left, innermost first, then those entered */
	bool may_copy;  /* encoding the events would give the buffer's own bytes */
	enum buffer_fate fate;
};

/* Else the buffer has only what the collector reports. */
static inline bool digest_has_thread_events(const struct digest *digest)
{
	return digest->first_ns <= digest->last_ns;
}

/* All zero is empty. Past a fixed size no digest is added, which only costs time. */
struct digests {
	VEC(struct digest) all; /* by offset */
	VEC(uint64_t) methods;
	/* The buffer that is being read, if its offset is set. */
	struct digest current;
	size_t length;
	VEC(uint64_t) open; /* from index 1 */
	struct sizer *sizer;
	bool other_dialect; /* a buffer has shown that the header's dialect is not the process's */
};

/* Where a batch of the first pass stands. */
struct digest_context {
	size_t process;
	const struct dialect *dialect;
	uint64_t copy_from_ns, copy_to_ns; /* only buffers that begin between these can be copied */
};

/* Call with every batch. When memory runs out, there are just fewer digests. */
void digests_add(struct digests *digests, const struct digest_context *context,
                 const struct mlpd_event *events, size_t count);

/* NULL if the buffer at that offset has no digest. */
const struct digest *digests_find(const struct digests *digests, uint64_t offset);

static inline const uint64_t *digests_methods(const struct digests *digests,
                                              const struct digest *digest)
{
	return digest->left || digest->entered ? &digests->methods.items[digest->methods] : NULL;
}

void digests_free(struct digests *digests);

#endif
