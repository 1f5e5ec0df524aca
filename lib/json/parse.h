/* Parses a line of JSON Lines into an event. */
#ifndef JSON_PARSE_H
#define JSON_PARSE_H

#include "base/arena.h"
#include "wire/dialect.h"

/* What a line takes from the lines before it, if it has no time or no thread of its own. */
struct line_defaults {
	uint64_t time_ns, thread;
};

/* A zeroed struct is a parser at the start of its input. Free its arena afterwards. */
struct parser {
	struct dialect dialect;
	struct mlpd_header header;
	struct line_defaults defaults;
	bool used_defaults; /* for the latest event other than a header */
	struct arena arena;
};

/*
 * What the event points to is in the parser, whose arena the caller resets. A line that merely
 * stops too soon gives MLPD_ERROR_CUT. The caller adds the line number to the error.
 */
int parse_line(struct parser *parser, const char *line, size_t length, struct mlpd_event *event,
               struct mlpd_error *error);

/* Takes the defaults from an event of another parser, as parse_line does from its own events. */
void parser_follow(struct parser *parser, const struct mlpd_event *event);

#endif
