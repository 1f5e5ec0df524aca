/* Parses the command line. Unlike getopt_long, it refuses abbreviations: new options break them. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdnoreturn.h>

#include "base/vec.h"

#define DIGITS "0123456789"

struct cli;

/* A VEC of words of the command line, with a name so that functions can take it. */
struct strvec {
	const char **items;
	size_t count, capacity;
};

/* The values that an option takes, for its error message and for the shell's completion. */
struct choices {
	const char *(*at)(const void *table, size_t index); /* returns NULL after the last choice */
	const void *table;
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

/* Fills in the options, and cli->files or cli->command. Wrong usage ends the program. */
void options_parse(struct cli *cli, int argc, char **argv);

/* Each returns NULL for an unknown option. The name has `length` bytes. */
const struct option *options_find(const struct cli *cli, const char *name, size_t length);
const struct option *options_find_letter(const struct cli *cli, char letter);

/* Whether the text is a whole number, without a sign, that fits. The base is strtoull's. */
bool options_read_number(const char *text, int base, uint64_t *number);

/* Calls `add` for each item of each comma-separated list. A list with no item counts as one. */
void options_each_item(struct cli *cli, const struct strvec *lists,
                       void (*add)(struct cli *cli, const char *item, void *context),
                       void *context);

/* `words` ends with NULL. */
struct choices choices_of_words(const char *const *words);

/* Ends the program with "unknown NOUN 'TEXT'; --OPTION takes A, B, C". */
noreturn void choices_refuse(struct choices choices, struct cli *cli, const char *option,
                             const char *noun, const char *text, size_t length);

/* Returns the index of the choice, in any letter case, or else calls choices_refuse. */
size_t choices_pick(struct choices choices, struct cli *cli, const char *option, const char *noun,
                    const char *text, size_t length);

#endif
