/* Answers TOOL --complete WORD... for completion.bash and completion.zsh; see mlpd(7). */
#ifndef CLI_COMPLETE_H
#define CLI_COMPLETE_H

#include "cli/cli.h"

/* Prints the completions of the last word. `words` ends with NULL. */
void complete_print(const struct cli *cli, char **words);

#endif
