/* Parses the command line. Unlike getopt_long, it refuses abbreviations: new options break them. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "cli/choices.h"

#define DIGITS "0123456789"

/* Words of the command line. free(all) releases the list. */
struct strvec {
	const char **all;
	size_t count;
};

/* A table of options ends with a NULL name. Set exactly one of `flag`, `text` and `list`. */
struct option {
	const char *name;
	char letter;
	bool needs_no_file; /* a flag that prints something by itself */
	bool is_path;       /* the shell completes the value as a file name */
	bool hidden;        /* not offered in completions and suggestions */
	bool *flag;
	const char **text;   /* the last value counts */
	struct strvec *list; /* every value counts */
	/*
	 * Set if the value may be left out, which stores "". Returns whether the next word looks
	 * like a value that only lacks its "=".
	 */
	bool (*optional)(const char *word);
	struct choices choices; /* the values to offer, if there is a list */
};

/* Two NULL-terminated lists of tables. A tool's own option hides a common option of its name. */
struct option_tables {
	const struct option *const *common, *const *own;
};

/* Fills in the options, and cli->files or cli->command. Wrong usage ends the program. */
void options_parse(struct cli *cli, const struct option_tables *tables, int argc, char **argv);

/* Finds an option by `letter`, or if that is 0 by `length` bytes of `name`. NULL if unknown. */
const struct option *options_find(const struct option_tables *tables, char letter, const char *name,
                                  size_t length);

/* Whether the text is a whole number, without a sign, that fits. The base is strtoull's. */
bool options_read_number(const char *text, int base, uint64_t *number);

void options_add_word(struct cli *cli, struct strvec *words, const char *word);
bool options_has_word(const struct strvec *words, const char *word);

#endif
