/* The command line. Unlike getopt_long this takes no abbreviations, which a new option can break.
 */
#ifndef BIN_OPTIONS_H
#define BIN_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

struct cli;

/* Words of the command line. free(all) releases the list. */
struct words {
	const char **all;
	size_t count;
};

/* A table ends with a NULL name. Set one of the three places for the value. */
struct option {
	const char *name;
	char letter;
	bool needs_no_file; /* a flag that prints something by itself */
	bool *flag;
	const char **text;  /* the last value counts */
	struct words *list; /* every value counts */
	/*
	 * Set if the value may be left out, which stores "". Tells whether the next word was meant
	 * as the value, and only lacks its "=".
	 */
	bool (*optional)(const char *word);
};

/*
 * Fills in cli->files or cli->command, and the options of two NULL-terminated lists of tables.
 * Wrong usage ends the program.
 */
void options_parse(struct cli *cli, const struct option *const *common,
                   const struct option *const *tables, int argc, char **argv);

void options_add_word(struct cli *cli, struct words *words, const char *word);
bool options_has_word(const struct words *words, const char *word);

#endif
