/*
 * Runs the real main of a tool inside this process, which is a hundred times faster than a new one.
 */
#ifndef RIG_RUN_H
#define RIG_RUN_H

#include "tests/rig/system.h"
#include "tests/unit/traces.h"

struct job {
	const char *line;   /* such as "mlpd-stack --diff @"; no word can hold a space */
	struct bytes input; /* on standard input */
	struct bytes other; /* the file that the word @ stands for */
	bool piped;         /* the input cannot seek; it must fit in a pipe */
	struct fault *fault;
};

struct outcome {
	int status;
	struct bytes output, messages;
};

/* Fails the test if the tool returns from main with memory still allocated. */
struct outcome run(struct job job);

/* The same with the words apart, ending in NULL, in place of job.line. */
struct outcome run_words(struct job job, char **words);

void outcome_free(struct outcome outcome);

#endif
