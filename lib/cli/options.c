/* Parses options and their values, and suggests the right name for a mistyped option. */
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
	char **next; /* ends with NULL */
};

const struct option *options_find(const struct cli *cli, const char *name, size_t length)
{
	vec_each(option, &cli->options)
		if (strncmp(option->name, name, length) == 0 && !option->name[length])
			return option;
	return NULL;
}

const struct option *options_find_letter(const struct cli *cli, char letter)
{
	vec_each(option, &cli->options)
		if (option->letter == letter)
			return option;
	return NULL;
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
		cli_check_memory(parser->cli, vec_push(option->list, value));
}

/* Returns the option that begins with `name`, else an option one or two typos away, or NULL. */
static const struct option *find_suggestion(const struct cli *cli, const char *name, size_t length)
{
	const struct option *best = NULL;
	size_t typos = length / LETTERS_PER_TYPO > 1 ? 2 : 1;
	size_t least = typos * MATCH_EDIT + 2; /* with a letter left out too */
	char typed[32];

	vec_each(option, &cli->options)
		if (length && strncmp(option->name, name, length) == 0)
			return option;
	if (length < LETTERS_PER_TYPO)
		return NULL;
	snprintf(typed, sizeof(typed), "%.*s", (int)length, name);
	vec_each(option, &cli->options) {
		size_t distance = match_distance(typed, option->name);

		if (!option->hidden && distance < least) {
			best = option;
			least = distance;
		}
	}
	return best;
}

static void parse_long(struct option_parser *parser, const char *name)
{
	size_t length = strcspn(name, "=");
	const struct option *option = options_find(parser->cli, name, length);

	if (option) {
		store(parser, option, name[length] ? name + length + 1 : NULL);
		return;
	}
	option = find_suggestion(parser->cli, name, length);
	if (option)
		cli_misuse(parser->cli, "unknown option '--%.*s'; did you mean '--%s'?",
		           (int)length, name, option->name);
	cli_misuse(parser->cli, "unknown option '--%.*s'", (int)length, name);
}

static void parse_letters(struct option_parser *parser, const char *letters)
{
	/* "-of calls" would otherwise write to a file named f. */
	if (letters[1] && options_find(parser->cli, letters, strcspn(letters, "=")))
		cli_misuse(parser->cli, "unknown option '-%s'; did you mean '--%s'?", letters,
		           letters);
	for (; *letters; letters++) {
		const struct option *option = options_find_letter(parser->cli, *letters);

		if (!option)
			cli_misuse(parser->cli, "unknown option '-%c'", *letters);
		store(parser, option, option->flag || !letters[1] ? NULL : letters + 1);
		if (!option->flag)
			return;
	}
}

void options_parse(struct cli *cli, int argc, char **argv)
{
	struct option_parser parser = {.cli = cli, .next = argc ? argv + 1 : argv};
	bool only_files = false;

	while (*parser.next) {
		const char *word = *parser.next++;

		if (only_files || word[0] != '-' || !word[1]) {
			if (cli->runs_command || (only_files && cli->takes_command)) {
				cli->command = parser.next - 1;
				return;
			}
			cli_check_memory(cli, vec_push(&cli->files, word));
		} else if (word[1] != '-') {
			parse_letters(&parser, word + 1);
		} else if (word[2]) {
			parse_long(&parser, word + 2);
		} else {
			only_files = true;
		}
	}
}

/* ---- Values ---- */

bool options_read_number(const char *text, int base, uint64_t *number)
{
	char *end;

	errno = 0;
	*number = strtoull(text, &end, base);
	return *text >= '0' && *text <= '9' && !*end && !errno;
}

void options_each_item(struct cli *cli, const struct strvec *lists,
                       void (*add)(struct cli *cli, const char *item, void *context), void *context)
{
	vec_each(text, lists) {
		char *list = strdup(*text), *rest = list, *item;

		cli_check_memory(cli, list);
		if (!list[strspn(list, ", ")])
			add(cli, list, context);
		while ((item = strtok_r(rest, ", ", &rest)))
			add(cli, item, context);
		free(list);
	}
}

static const char *word_at(const void *words, size_t index)
{
	return ((const char *const *)words)[index];
}

struct choices choices_of_words(const char *const *words)
{
	return (struct choices){word_at, words};
}

void choices_refuse(struct choices choices, struct cli *cli, const char *option, const char *noun,
                    const char *text, size_t length)
{
	struct out known = {0};
	const char *name;

	for (size_t i = 0; (name = choices.at(choices.table, i)); i++)
		out_format(&known, "%s%s", i ? ", " : "", name);
	cli_misuse(cli, "unknown %s '%.*s'; --%s takes %s", noun, (int)length, text, option,
	           out_string(&known));
}

size_t choices_pick(struct choices choices, struct cli *cli, const char *option, const char *noun,
                    const char *text, size_t length)
{
	const char *name;

	for (size_t i = 0; (name = choices.at(choices.table, i)); i++)
		if (strncasecmp(name, text, length) == 0 && !name[length])
			return i;
	choices_refuse(choices, cli, option, noun, text, length);
}
