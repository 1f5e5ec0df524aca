/* Reads and writes the dates and times of day that a user types, in the forms of ISO 8601. */
#ifndef CLI_CALENDAR_H
#define CLI_CALENDAR_H

#include "cli/cli.h"

/* Parses a duration since time zero, a time of day or a date. Wrong usage ends the program. */
struct edge calendar_read_edge(struct cli *cli, const char *option, const char *text);

/* Appends a Unix time as a local date and time, to the second. */
void calendar_format(int64_t date_ns, struct out *out);

#endif
