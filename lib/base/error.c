/* Formats the messages of struct mlpd_error. */
#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/utf8.h"

int error_set(struct mlpd_error *error, enum mlpd_error_code code, uint64_t offset,
              const char *format, ...)
{
	va_list arguments;

	if (!error)
		return -1;
	*error = (struct mlpd_error){.code = (int)code, .offset = offset};
	va_start(arguments, format);
	vsnprintf(error->message, sizeof(error->message), format, arguments);
	va_end(arguments);
	utf8_make_printable(error->message);
	return -1;
}

int error_system(struct mlpd_error *error, int errnum, const char *what)
{
	if (errnum == ENOMEM)
		return error_memory(error);
	error_set(error, MLPD_ERROR_SYSTEM, 0, "%s: %s", what, strerror(errnum));
	if (error)
		error->errnum = errnum;
	return -1;
}

int error_memory(struct mlpd_error *error)
{
	return error_set(error, MLPD_ERROR_MEMORY, 0, "out of memory");
}

int error_changed(struct mlpd_error *error)
{
	return error_set(error, MLPD_ERROR_INVALID, 0, "the file changed while it was being read");
}
