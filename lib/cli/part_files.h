/* Finds the files of a command line that are parts of one recording, which count as one input. */
#ifndef CLI_PART_FILES_H
#define CLI_PART_FILES_H

#include "cli/cli.h"

/*
 * Leaves only the first part of each recording in `files`, and links each part to the next one.
 * The parts may be given in any order. Running out of memory ends the program.
 */
void part_files_gather(struct cli *cli, struct strvec *files);

/* Ends the program if a pattern after --diff has spilled the base's parts into the inputs. */
void part_files_check_bases(struct cli *cli, const struct strvec *bases);

/* The path of the part after this one, or NULL. */
const char *part_files_next(const struct cli *cli, const char *path);

/* Appends the file and its later parts as words for a shell: one pattern, if that gives them. */
void part_files_quote(const struct cli *cli, const char *first, struct out *words);

#endif
