/* Parses options by their tables, and suggests the right name for a mistyped option. */
#include "cli/options.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "runtime/name_match.h"

/* Each typo needs this many letters in the name, or a short name would resemble any option. */
#define LETTERS_PER_TYPO 4

struct option_parser {
	struct cli *cli;
	const struct option_tables *tables;
	char **next; /* ends with NULL */
};

void options_add_word(struct cli *cli, struct strvec *words, const char *word)
{
	const char **all = reallocarray(words->all, words->count + 1, sizeof(*all));

	cli_check_memory(cli, all);
	all[words->count++] = word;
	words->all = all;
}

bool options_has_word(const struct strvec *words, const char *word)
{
	for (size_t i = 0; i < words->count; i++)
		if (strcmp(words->all[i], word) == 0)
			return true;
	return false;
}

bool options_read_number(const char *text, int base, uint64_t *number)
{
	char *end;

	errno = 0;
	*number = strtoull(text, &end, base);
	return *text >= '0' && *text <= '9' && !*end && !errno;
}

/* Unless `whole`, `name` may be a prefix of the option's name. */
static const struct option *find_in(const struct option *const *tables, char letter,
                                    const char *name, size_t length, bool whole)
{
	for (; *tables; tables++)
		for (const struct option *option = *tables; option->name; option++)
			if (letter ? option->letter == letter
			           : strncmp(option->name, name, length) == 0 &&
			                     !(whole && option->name[length]))
				return option;
	return NULL;
}

static const struct option *find(const struct option_tables *tables, char letter, const char *name,
                                 size_t length, bool whole)
{
	const struct option *own = find_in(tables->own, letter, name, length, whole);

	return own ? own : find_in(tables->common, letter, name, length, whole);
}

const struct option *options_find(const struct option_tables *tables, char letter, const char *name,
                                  size_t length)
{
	return find(tables, letter, name, length, true);
}

static void refuse_loose_value(const struct option_parser *parser, const struct option *option)
{
	const char *word = *parser->next;

	if (!word || *word == '-' || strchr(word, '/'))
		return;
	if (option->optional(word) || (parser->next[1] && strcmp(parser->next[1], "--") == 0))
		cli_misuse(parser->cli, "the value of --%s needs an '='; did you mean '--%s=%s'?",
		           option->name, option->name, word);
}

/* If `value` is NULL and the option needs a value, the next word is the value. */
static void store(struct option_parser *parser, const struct option *option, const char *value)
{
	if (option->flag) {
		if (value)
			cli_misuse(parser->cli, "--%s takes no value", option->name);
		*option->flag = true;
		parser->cli->needs_no_file |= option->needs_no_file;
		return;
	}
	if (!value && option->optional) {
		refuse_loose_value(parser, option);
		value = "";
	} else {
		if (!value && *parser->next) {
			value = parser->cli->last_value = *parser->next++;
			parser->cli->last_option = option->name;
		}
		if (!value || !*value)
			cli_misuse(parser->cli, "--%s needs a value", option->name);
	}
	if (option->text)
		*option->text = value;
	else
		options_add_word(parser->cli, option->list, value);
}

/* Replaces `best` by any option of the tables that is nearer to what was typed. */
static void find_nearer(const struct option *const *tables, const char *typed,
                        const struct option **best, size_t *distance)
{
	for (; *tables; tables++) {
		for (const struct option *option = *tables; option->name; option++) {
			size_t own = match_distance(typed, option->name);

			if (!option->hidden && own < *distance) {
				*best = option;
				*distance = own;
			}
		}
	}
}

/* Returns the option that begins with `name`, else an option one or two typos away, or NULL. */
static const struct option *find_suggestion(const struct option_tables *tables, const char *name,
                                            size_t length)
{
	const struct option *best = length ? find(tables, 0, name, length, false) : NULL;
	size_t typos = length / LETTERS_PER_TYPO > 1 ? 2 : 1;
	size_t distance = typos * MATCH_EDIT + 2; /* with a letter left out too */
	char typed[32];

	if (best || length < LETTERS_PER_TYPO)
		return best;
	snprintf(typed, sizeof(typed), "%.*s", (int)length, name);
	find_nearer(tables->own, typed, &best, &distance);
	find_nearer(tables->common, typed, &best, &distance);
	return best;
}

static void parse_long(struct option_parser *parser, const char *name)
{
	size_t length = strcspn(name, "=");
	const struct option *option = options_find(parser->tables, 0, name, length);

	if (option) {
		store(parser, option, name[length] ? name + length + 1 : NULL);
		return;
	}
	option = find_suggestion(parser->tables, name, length);
	if (option)
		cli_misuse(parser->cli, "unknown option '--%.*s'; did you mean '--%s'?",
		           (int)length, name, option->name);
	cli_misuse(parser->cli, "unknown option '--%.*s'", (int)length, name);
}

static void parse_letters(struct option_parser *parser, const char *letters)
{
	/* "-of calls" would otherwise write to a file named f. */
	if (letters[1] && options_find(parser->tables, 0, letters, strcspn(letters, "=")))
		cli_misuse(parser->cli, "unknown option '-%s'; did you mean '--%s'?", letters,
		           letters);
	for (; *letters; letters++) {
		const struct option *option = options_find(parser->tables, *letters, NULL, 0);

		if (!option)
			cli_misuse(parser->cli, "unknown option '-%c'", *letters);
		store(parser, option, option->flag || !letters[1] ? NULL : letters + 1);
		if (!option->flag)
			return;
	}
}

void options_parse(struct cli *cli, const struct option_tables *tables, int argc, char **argv)
{
	struct option_parser parser = {
		.cli = cli, .tables = tables, .next = argc ? argv + 1 : argv};
	bool only_files = false;

	while (*parser.next) {
		const char *word = *parser.next++;

		if (only_files || word[0] != '-' || !word[1]) {
			if (cli->runs_command) {
				cli->command = parser.next - 1;
				return;
			}
			options_add_word(cli, &cli->files, word);
		} else if (word[1] != '-') {
			parse_letters(&parser, word + 1);
		} else if (word[2]) {
			parse_long(&parser, word + 2);
		} else {
			only_files = true;
		}
	}
}
