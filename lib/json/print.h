/* Prints events as JSON Lines. */
#ifndef JSON_PRINT_H
#define JSON_PRINT_H

#include "base/out.h"
#include "wire/dialect.h"
#include "wire/name_lookup.h"

/* The state from the latest header. A zeroed struct is a printer that has seen no header. */
struct printer {
	struct dialect dialect;
	uint64_t zero_ns;
	struct name_lookup *lookup; /* if set, names are added beside ids */
};

/* Records a header or a buffer's variant, and checks that the version has such events. */
int print_prepare(struct printer *printer, const struct mlpd_event *event,
                  struct mlpd_error *error);

/* Appends one line. A failure leaves the printer as it was, but may leave a part in `out`. */
int print_event(struct printer *printer, struct out *out, const struct mlpd_event *event,
                struct mlpd_error *error);

/* The fast path of print_event for the calls at the start of `events`. Returns their count. */
size_t print_calls(const struct printer *printer, struct out *out, const struct mlpd_event *events,
                   size_t count);

/* Prints a double as a JSON number, or as a string if it is not finite. */
void print_real(struct out *out, double value);

#endif
