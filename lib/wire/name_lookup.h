/* How a printer asks for the names of ids, which only the layers above it can know. */
#ifndef WIRE_NAME_LOOKUP_H
#define WIRE_NAME_LOOKUP_H

#include <stdbool.h>

#include "mlpd.h"

/* What an address stands for. */
enum role {
	ROLE_NONE,
	ROLE_THREAD,
	ROLE_METHOD,
	ROLE_CLASS,
	ROLE_VTABLE, /* named by its class */
	ROLE_IMAGE,
	ROLE_DOMAIN,
	ROLE_CODE
};

struct name {
	const char *text;    /* NULL if the id has none */
	size_t plain_length; /* its length if it is all ASCII that no output escapes; else 0 */
};

struct name_lookup {
	/* The name at the event's time, valid until the next call. */
	struct name (*name)(struct name_lookup *lookup, const struct mlpd_event *event,
	                    enum role role, uint64_t id);
	/*
	 * Turns a copy of one of the event's readings into the counter's running value, and returns
	 * the counter's name or NULL. Must be called once for each reading, in file order.
	 */
	const char *(*counter)(struct name_lookup *lookup, const struct mlpd_event *event,
	                       struct mlpd_counter_value *reading);
};

#endif
