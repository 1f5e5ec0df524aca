/*
 * A trace through one command line, which a byte of its header picks: see commands.c. Input that
 * begins as JSON does is a saved report or JSON Lines, and becomes the base of a comparison.
 */
#include "tests/rig/commands.h"
#include "tests/rig/generate.h"
#include "tests/rig/mutate.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct command compare = {
		"mlpd-report --diff @ --fail-above live-bytes:*e*=+5% --fail-above calls=+1",
		valid_text};
	static struct bytes sound;
	struct bytes fuzzed = {(char *)data, size};

	if (!sound.size)
		sound = generate((struct recipe){MLPD_MAX_DATA_VERSION, .steps = 16});
	if (size && *data == '{')
		command_check(&compare, sound, fuzzed);
	else if (size > COMMAND_AT)
		command_check(&commands[data[COMMAND_AT] % command_count], fuzzed, sound);
	return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
	return mutate_trace(data, size, capacity, seed);
}
