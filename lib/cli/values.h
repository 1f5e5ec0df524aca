/* Parses the numeric values of options. In each cli_ function, wrong usage ends the program. */
#ifndef CLI_VALUES_H
#define CLI_VALUES_H

#include "cli/cli.h"

/* Returns the end of the decimal at the start of the text, or `text` if there is no decimal. */
const char *decimal_end(const char *text);

/* Multiplies that decimal by `unit` and rounds down. False for no decimal and for an overflow. */
bool decimal_parse(const char *text, uint64_t unit, uint64_t *value);

/* Reads "4096", "512k", "1.5 MiB" and the like. */
bool size_parse(const char *text, uint64_t *bytes);

/* Returns nanoseconds for "1.5", "200ms" and the like. */
int64_t cli_duration(struct cli *cli, const char *option, const char *text);

/* As cli_duration, for a time that cannot be negative. */
uint64_t cli_length_of_time(struct cli *cli, const char *option, const char *text);

/* As cli_duration, for a period of at least 100 ms. */
uint64_t cli_period(struct cli *cli, const char *option, const char *text);

uint32_t cli_data_version(struct cli *cli, const char *text);

/* Parses --top, and returns SIZE_MAX for 0. */
size_t cli_top(struct cli *cli, const char *text);

#endif
