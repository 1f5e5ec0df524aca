/* Prints the completions of a partial command line. */
#include "cli/complete.h"

#include <stdio.h>
#include <string.h>

static void print_names(const struct cli *cli)
{
	vec_each(option, &cli->options)
		if (!option->hidden &&
		    option == options_find(cli, option->name, strlen(option->name)))
			printf("--%s\n", option->name);
}

static void print_values(const struct option *option)
{
	const char *name;

	puts(option && option->is_path ? "files" : "words");
	if (!option || !option->choices.at)
		return;
	for (size_t i = 0; (name = option->choices.at(option->choices.table, i)); i++)
		puts(name);
}

/* Returns the option in `word` whose value is the next word, or NULL. */
static const struct option *awaiting(const struct cli *cli, const char *word)
{
	const struct option *option = NULL;

	if (word[1] == '-')
		option = options_find(cli, word + 2, strlen(word + 2));
	for (size_t i = 1; word[1] != '-' && word[i]; i++) {
		option = options_find_letter(cli, word[i]);
		if (!option || (!option->flag && word[i + 1]))
			return NULL;
	}
	return option && !option->flag && !option->optional ? option : NULL;
}

void complete_print(const struct cli *cli, char **words)
{
	const struct option *option = NULL;
	bool only_files = false;
	size_t at = 0;

	for (; words[at] && words[at + 1]; at++) {
		if (option)
			option = NULL;
		else if (!only_files && strcmp(words[at], "--") == 0)
			only_files = true;
		else if (!only_files && *words[at] == '-')
			option = awaiting(cli, words[at]);
		else if (cli->runs_command || (only_files && cli->takes_command))
			break;
	}

	const char *word = words[at] ? words[at] : "";
	if (option) {
		print_values(option);
	} else if (only_files || *word != '-') {
		if (cli->runs_command || (only_files && cli->takes_command))
			printf("command %zu\n", at + 1);
		else
			puts("files");
	} else if (word[1] == '-' && strchr(word, '=')) {
		print_values(options_find(cli, word + 2, strcspn(word + 2, "=")));
	} else {
		puts("words");
		print_names(cli);
	}
}
