/* Parses a line of JSON Lines into an event. */
#ifndef JSON_PARSE_H
#define JSON_PARSE_H

#include "base/arena.h"
#include "wire/dialect.h"

/* A zeroed struct is a parser at the start of its input. Free its arena afterwards. */
struct parser {
	struct dialect dialect;
	struct mlpd_header header;
	uint64_t time_ns, thread; /* of the line before, for lines that need neither */
	struct arena arena;
};

/*
 * What the event points to is valid until the next call. A line that merely stops too soon gives
 * MLPD_ERROR_CUT. The caller adds the line number to the error.
 */
int parse_line(struct parser *parser, const char *line, size_t length, struct mlpd_event *event,
               struct mlpd_error *error);

#endif
