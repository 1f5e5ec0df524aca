/* Searches the command line, response files and MONO_ENV_OPTIONS for --aot. */
#include "agent/aot.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/vec.h"

#define RESPONSE_FILE "--response="
#define BLANKS " \t\r\n"

static bool is_aot_option(const char *word)
{
	return strcmp(word, "--aot") == 0 || strncmp(word, "--aot=", strlen("--aot=")) == 0;
}

/* These options of Mono's take the next word as their value. */
static bool takes_value(const char *word)
{
	static const char *const options[] = {"--config", "--compile",   "--ncompile", "--graph",
	                                      "--break",  "--breakonex", "--statfile"};

	for (size_t i = 0; i < COUNT_OF(options); i++)
		if (strcmp(word, options[i]) == 0)
			return true;
	return false;
}

/* Overwrites the separators in `text`. */
static bool text_has_option(char *text)
{
	for (const char *word; text && (word = strtok_r(text, BLANKS "\"'", &text));)
		if (is_aot_option(word))
			return true;
	return false;
}

static bool file_has_option(const char *path)
{
	FILE *file = fopen(path, "re");
	char *text = NULL;
	bool found = file && getdelim(&text, &(size_t){0}, '\0', file) > 0 && text_has_option(text);

	free(text);
	if (file)
		(void)fclose(file);
	return found;
}

/* Mono's own options end at the name of the assembly. */
static bool command_has_option(FILE *command_line)
{
	bool found = false, is_value = true; /* skips the first word, which is the command */
	char *word = NULL;
	size_t size = 0;

	while (!found && getdelim(&word, &size, '\0', command_line) > 0 &&
	       (is_value || *word == '-')) {
		found = strncmp(word, RESPONSE_FILE, strlen(RESPONSE_FILE)) == 0
		                ? file_has_option(word + strlen(RESPONSE_FILE))
		                : is_aot_option(word);
		is_value = takes_value(word);
	}
	free(word);
	return found;
}

bool aot_is_compiling(void)
{
	const char *variable = getenv("MONO_ENV_OPTIONS");
	char *options = variable ? strdup(variable) : NULL;
	FILE *command_line = fopen("/proc/self/cmdline", "re");
	bool found = text_has_option(options) || (command_line && command_has_option(command_line));

	free(options);
	if (command_line)
		(void)fclose(command_line);
	return found;
}

static void run_again(const char *program, FILE *command_line)
{
	VEC(char *) words = {0};
	char *word = NULL;

	while (getdelim(&word, &(size_t){0}, '\0', command_line) > 0 && vec_push(&words, word))
		word = NULL;
	free(word);
	if (feof(command_line) && vec_push(&words, NULL))
		execv(program, words.items);
	vec_each(each, &words)
		free(*each);
	free(words.items);
}

void aot_restart_without(size_t words)
{
	const char *options = getenv("MONO_ENV_OPTIONS");
	char program[PATH_MAX] = "";

	if (!options || readlink("/proc/self/exe", program, sizeof(program) - 1) < 0 ||
	    strncmp(basename(program), "mono", strlen("mono")) != 0)
		return;
	while (words--) {
		options += strcspn(options, BLANKS);
		options += strspn(options, BLANKS);
	}

	FILE *command_line = fopen("/proc/self/cmdline", "re");
	if (!command_line)
		return;
	if (setenv("MONO_ENV_OPTIONS", options, true) == 0)
		run_again(program, command_line);
	(void)fclose(command_line);
}
