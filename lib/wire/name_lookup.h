/* The callbacks through which a printer gets the names of ids from the layers above. */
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
	const char *text;    /* NULL if the id has no name */
	size_t plain_length; /* the length, if the text is ASCII that needs no escapes; else 0 */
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
