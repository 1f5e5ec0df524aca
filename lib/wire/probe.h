/*
 * Decodes a buffer on trial, to see whether it is valid and in which layout. When memory runs out,
 * both functions set *no_memory, and their result is meaningless.
 */
#ifndef WIRE_PROBE_H
#define WIRE_PROBE_H

#include "wire/decode.h"

/* Returns the cursor after the last whole event of the payload. */
struct cursor probe_decode(const struct decoder *decoder, struct cursor payload, bool *no_memory);

enum probe_verdict {
	VERDICT_NONE,
	VERDICT_PLAIN,
	/* A later buffer that decodes in only one layout overrides the two LIKELY verdicts. */
	VERDICT_LIKELY_PLAIN,
	VERDICT_LIKELY_VARIANT,
	VERDICT_VARIANT
};

/* Returns what a buffer shows about the layout of a trace whose version has a variant. */
enum probe_verdict probe_variant(const struct decoder *decoder, struct cursor payload,
                                 bool *no_memory);

#endif
