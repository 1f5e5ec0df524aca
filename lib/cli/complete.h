/* TOOL --complete WORD...: what completion.bash and completion.zsh ask. mlpd(7) has the answers. */
#ifndef CLI_COMPLETE_H
#define CLI_COMPLETE_H

#include "cli/options.h"

/* Prints what the last of the words, a list that ends with NULL, may become. */
void complete_print(const struct option_tables *tables, bool runs_command, char **words);

#endif
