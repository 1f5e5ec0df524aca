/* Answers TOOL --complete WORD... for completion.bash and completion.zsh; see mlpd(7). */
#ifndef CLI_COMPLETE_H
#define CLI_COMPLETE_H

#include "cli/options.h"

/* Prints the completions of the last word. `words` ends with NULL. */
void complete_print(const struct option_tables *tables, bool runs_command, char **words);

#endif
