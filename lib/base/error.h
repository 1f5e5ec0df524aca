/* Fills in a struct mlpd_error. Each call accepts NULL and returns -1, for `return error_...`. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <stdbool.h>

#include "base/compiler.h"
#include "mlpd.h"

/* The message is made printable, so it may quote the input. */
int error_set(struct mlpd_error *error, enum mlpd_error_code code, uint64_t offset,
              const char *format, ...) PRINTF_LIKE(4, 5);

/* "WHAT: No such file or directory". ENOMEM becomes MLPD_ERROR_MEMORY. */
int error_system(struct mlpd_error *error, int errnum, const char *what);

int error_memory(struct mlpd_error *error);

/* For a later pass over a file that finds other events than the first pass did. */
int error_changed(struct mlpd_error *error);

/* Whether reading can continue after this error. */
static inline bool error_is_passable(const struct mlpd_error *error)
{
	return error->code == MLPD_ERROR_CUT || error->code == MLPD_ERROR_DAMAGED;
}

#endif
