#include "tests/rig/system.h"

#include <errno.h>
#include <pthread.h>
#include <search.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/compiler.h"

/* Declares real_NAME and begins wrap_NAME. The Makefile takes its list from these lines. */
#define WRAP(name, type, parameters) \
	type real_##name parameters __asm__("__real_" #name); \
	type wrap_##name parameters __asm__("__wrap_" #name); \
	type wrap_##name parameters

static bool watching;
static struct fault *planned;
static void *blocks;
static size_t block_count;

static bool strikes(enum call call, int errnum)
{
	if (!planned || planned->call != call || (planned->struck && !planned->lasting))
		return false;
	if (planned->after) {
		planned->after--;
		return false;
	}
	errno = errnum;
	planned->struck = true;
	return true;
}

static int by_address(const void *a, const void *b)
{
	return COMPARE((uintptr_t)a, (uintptr_t)b);
}

static void *remember(void *block)
{
	if (watching && block && tsearch(block, &blocks, by_address))
		block_count++;
	return block;
}

static void forget(const void *block)
{
	if (watching && block && tdelete(block, &blocks, by_address))
		block_count--;
}

WRAP(malloc, void *, (size_t size))
{
	return strikes(CALL_ALLOCATE, ENOMEM) ? NULL : remember(real_malloc(size));
}

WRAP(calloc, void *, (size_t count, size_t size))
{
	return strikes(CALL_ALLOCATE, ENOMEM) ? NULL : remember(real_calloc(count, size));
}

WRAP(reallocarray, void *, (void *block, size_t count, size_t size))
{
	if (strikes(CALL_ALLOCATE, ENOMEM))
		return NULL;
	forget(block);

	void *grown = real_reallocarray(block, count, size);
	remember(grown ? grown : block);
	return grown;
}

WRAP(realloc, void *, (void *block, size_t size))
{
	return wrap_reallocarray(block, 1, size);
}

WRAP(strdup, char *, (const char *text))
{
	return strikes(CALL_ALLOCATE, ENOMEM) ? NULL : remember(real_strdup(text));
}

WRAP(strndup, char *, (const char *text, size_t length))
{
	return strikes(CALL_ALLOCATE, ENOMEM) ? NULL : remember(real_strndup(text, length));
}

WRAP(vasprintf, int, (char **text, const char *format, va_list arguments))
{
	int length = strikes(CALL_ALLOCATE, ENOMEM) ? -1 : real_vasprintf(text, format, arguments);

	if (length >= 0)
		remember(*text);
	return length;
}

WRAP(free, void, (void *block))
{
	forget(block);
	real_free(block);
}

WRAP(write, ssize_t, (int fd, const void *bytes, size_t length))
{
	return strikes(CALL_WRITE, ENOSPC) ? -1 : real_write(fd, bytes, length);
}

WRAP(pwrite64, ssize_t, (int fd, const void *bytes, size_t length, off_t offset))
{
	return strikes(CALL_WRITE, ENOSPC) ? -1 : real_pwrite64(fd, bytes, length, offset);
}

WRAP(read, ssize_t, (int fd, void *bytes, size_t length))
{
	return strikes(CALL_READ, EIO) ? -1 : real_read(fd, bytes, length);
}

WRAP(pread64, ssize_t, (int fd, void *bytes, size_t length, off_t offset))
{
	return strikes(CALL_READ, EIO) ? -1 : real_pread64(fd, bytes, length, offset);
}

/* A thread would outlive a tool that exits. */
WRAP(pthread_create, int, (pthread_t * id, const pthread_attr_t *how, void *run(void *), void *on))
{
	return watching ? EAGAIN : real_pthread_create(id, how, run, on);
}

void system_begin(struct fault *fault)
{
	planned = fault;
	watching = true;
}

size_t system_end(void)
{
	size_t left = block_count;

	watching = false;
	planned = NULL;
	tdestroy(blocks, real_free);
	blocks = NULL;
	block_count = 0;
	return left;
}
