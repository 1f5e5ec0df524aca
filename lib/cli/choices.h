/* The values that an option takes, for its error message and for the shell's completion. */
#ifndef CLI_CHOICES_H
#define CLI_CHOICES_H

#include <stddef.h>
#include <stdnoreturn.h>

struct cli;

struct choices {
	const char *(*at)(const void *table, size_t index); /* returns NULL after the last choice */
	const void *table;
};

/* `words` ends with NULL. */
struct choices choices_of_words(const char *const *words);

/* Ends the program with "unknown NOUN 'TEXT'; --OPTION takes A, B, C". */
noreturn void choices_refuse(struct choices choices, struct cli *cli, const char *option,
                             const char *noun, const char *text, size_t length);

/* Returns the index of the choice, in any letter case, or else calls choices_refuse. */
size_t choices_pick(struct choices choices, struct cli *cli, const char *option, const char *noun,
                    const char *text, size_t length);

#endif
