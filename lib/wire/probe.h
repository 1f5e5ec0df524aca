/*
 * Decoding a buffer only to see whether, and in which layout, it makes sense. When memory runs out
 * these set *no_memory, and their result means nothing.
 */
#ifndef WIRE_PROBE_H
#define WIRE_PROBE_H

#include "wire/decode.h"

/* Returns how many bytes of the payload are whole events. */
size_t probe_decode(const struct decoder *decoder, struct cursor payload, bool *no_memory);

enum probe_result {
	VERDICT_NONE,
	VERDICT_PLAIN,
	/* These two give way to a buffer that decodes in one layout only. */
	VERDICT_LIKELY_PLAIN,
	VERDICT_LIKELY_VARIANT,
	VERDICT_VARIANT
};

/* What one buffer tells about the layout of a trace whose version has a variant. */
enum probe_result probe_variant(const struct decoder *plain, struct cursor payload,
                                bool *no_memory);

#endif
