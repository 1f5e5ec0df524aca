/* Copies the public options structs, which begin with their size so that they can grow. */
#ifndef STREAM_OPTIONS_H
#define STREAM_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "base/error.h"

/* The first fields of every options struct. */
struct options_lead {
	size_t size;
	uint64_t flags;
};

_Static_assert(offsetof(struct mlpd_reader_options, flags) == offsetof(struct options_lead, flags),
               "reader options begin with the common fields");
_Static_assert(offsetof(struct mlpd_writer_options, flags) == offsetof(struct options_lead, flags),
               "writer options begin with the common fields");

/*
 * Copies the caller's options, which may be NULL, or shorter or longer than this library's. Options
 * from a later release are refused if they set any field or flag that is unknown here.
 */
static inline int options_copy(void *ours, size_t our_size, uint64_t known_flags,
                               const void *theirs, struct mlpd_error *error)
{
	struct options_lead lead;
	bool unknown = false;

	memset(ours, 0, our_size);
	if (!theirs)
		return 0;
	memcpy(&lead.size, theirs, sizeof(lead.size));
	if (lead.size < sizeof(lead))
		return error_set(error, MLPD_ERROR_INVALID, 0,
		                 "the size of the options is not set");
	memcpy(&lead, theirs, sizeof(lead));
	memcpy(ours, theirs, MIN(lead.size, our_size));
	for (size_t i = our_size; i < lead.size; i++)
		unknown |= ((const char *)theirs)[i] != 0;
	if (unknown || lead.flags & ~known_flags)
		return error_set(error, MLPD_ERROR_INVALID, 0,
		                 "an option is unknown to libmlpd " MLPD_VERSION);
	return 0;
}

#endif
