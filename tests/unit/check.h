/* A unit program holds several tests, and runs the one that its argument names. */
#ifndef UNIT_CHECK_H
#define UNIT_CHECK_H

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK_FAIL(format, ...) \
	(fprintf(stderr, "%s:%d: " format "\n", __FILE__, __LINE__, __VA_ARGS__), exit(1))

#define CHECK(condition) ((condition) ? (void)0 : CHECK_FAIL("%s is false", #condition))

#define CHECK_NUMBER(got, wanted) \
	do { \
		int64_t got_ = (int64_t)(got), wanted_ = (int64_t)(wanted); \
		if (got_ != wanted_) \
			CHECK_FAIL("%s is %" PRId64 ", not %" PRId64, #got, got_, wanted_); \
	} while (0)

#define CHECK_TEXT(got, wanted) check_text(__FILE__, __LINE__, got, wanted)

#define CHECK_HOLDS(got, part) \
	(strstr(got, part) ? (void)0 : CHECK_FAIL("got:\n%.2000s\nwhich lacks:\n%s", got, part))

/* Shows the texts from the first line that differs. */
static inline void check_text(const char *file, int line, const char *got, const char *wanted)
{
	size_t start = 0;

	if (strcmp(got, wanted) == 0)
		return;
	for (size_t i = 0; got[i] && got[i] == wanted[i]; i++)
		if (got[i] == '\n')
			start = i + 1;
	fprintf(stderr, "%s:%d: got:\n%.500s\nwanted:\n%.500s\n", file, line, got + start,
	        wanted + start);
	exit(1);
}

struct test {
	const char *name; /* NULL ends a list */
	void (*run)(void);
};

static inline int check_run(const struct test *tests, int argc, char **argv)
{
	for (; argc == 2 && tests->name; tests++) {
		if (strcmp(tests->name, argv[1]) == 0) {
			tests->run();
			return 0;
		}
	}
	fprintf(stderr, "usage: %s TEST, as in tests/library/api.bats\n", argv[0]);
	return 2;
}

#endif
