/* Looks an option's value up in a list of choices, and refuses unknown values. */
#include "cli/choices.h"

#include "cli/cli.h"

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
