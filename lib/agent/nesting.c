/*
 * Mono flags a thread while it walks a stack without locks: for a sample, and also to abort or
 * suspend another thread, as at exit. Its handler of samples asserts that the flag is clear, so a
 * sample that comes during such a walk would end the program. This handler goes in front, and hides
 * the flag for that moment.
 *
 * No call of Mono's tells the flag. It is found by watching the thread's record during a sample.
 */
#include <signal.h>
#include <string.h>

#include "agent/sampler.h"

/* Of the thread's record. The flag lies well within them, and what follows is still the heap. */
#define WORDS 512

/* Another word may happen to change as the flag does, but not each time. */
#define ROUNDS 4

static volatile int32_t *(*own_record)(void);
static void (*monos_handler)(int, siginfo_t *, void *);
static size_t flag_at;

static volatile int32_t *_Atomic watched;
static int32_t during[WORDS];

static void copy_words(int32_t *copy, const volatile int32_t *record)
{
	for (size_t i = 0; i < WORDS; i++)
		copy[i] = record[i];
}

bool nesting_is_watching(void)
{
	volatile int32_t *record = watched;

	if (!record || own_record() != record)
		return false;
	copy_words(during, record);
	return true;
}

/* The one word that is 1 during a sample and 0 around it. False if there is no such word. */
static bool find_flag(int number, volatile int32_t *record)
{
	bool ruled_out[WORDS] = {0};
	int32_t before[WORDS], after[WORDS];
	size_t count = 0;

	watched = record;
	for (int round = 0; round < ROUNDS; round++) {
		memset(during, 0, sizeof(during));
		copy_words(before, record);
		raise(number);
		copy_words(after, record);
		for (size_t i = 0; i < WORDS; i++)
			ruled_out[i] |= before[i] != 0 || during[i] != 1 || after[i] != 0;
	}
	watched = NULL;
	for (size_t i = 0; i < WORDS; i++) {
		count += !ruled_out[i];
		flag_at = ruled_out[i] ? flag_at : i;
	}
	return count == 1;
}

static void on_signal(int number, siginfo_t *info, void *context)
{
	volatile int32_t *record = own_record();
	bool nested = record && record[flag_at];

	if (nested)
		record[flag_at] = 0;
	monos_handler(number, info, context);
	if (nested)
		record[flag_at] = 1;
}

void nesting_guard(int number)
{
	struct sigaction action;

	own_record = (__typeof__(own_record))agent_find("mono_thread_info_current_unchecked");
	if (!own_record || !own_record() || sigaction(number, NULL, &action) < 0 ||
	    !(action.sa_flags & SA_SIGINFO) || !find_flag(number, own_record()))
		return;
	monos_handler = action.sa_sigaction;
	action.sa_sigaction = on_signal;
	sigaction(number, &action, NULL);
}
