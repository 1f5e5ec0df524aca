/*
 * The agent's replacements for malloc and related functions, which C++'s new and delete also call.
 * They are never called if only Mono has loaded the agent.
 */
#include "agent/preload.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

#include "agent/malloc_events.h"
#include "agent/methods.h"

/* The same functions in the next library, which may be another allocator than libc's. */
static struct {
	void *_Atomic malloc, *_Atomic calloc, *_Atomic realloc, *_Atomic free;
	void *_Atomic memalign, *_Atomic aligned_alloc, *_Atomic posix_memalign;
	void *_Atomic valloc, *_Atomic pvalloc;
	void *_Atomic dlclose, *_Atomic pthread_getattr_np;
} real;

#define REAL(name) ((__typeof__(&(name)))find_real(&real.name))

/*
 * dlsym clears the error that dlerror would return, and frees its text. So the first intercepted
 * call, which comes before the program can have such an error, looks up all the functions. From
 * glibc 2.34 a successful dlsym allocates nothing.
 */
static __attribute__((noinline)) void find_all(void)
{
#define FIND(name) (real.name = dlsym(RTLD_NEXT, #name))
	FIND(free);
	FIND(malloc);
	FIND(calloc);
	FIND(realloc);
	FIND(memalign);
	FIND(aligned_alloc);
	FIND(posix_memalign);
	FIND(valloc);
	FIND(pvalloc);
	FIND(dlclose);
	FIND(pthread_getattr_np);
#undef FIND
}

static inline void *find_real(void *_Atomic *slot)
{
	if (unlikely(!*slot))
		find_all();
	return *slot;
}

/* Looks the functions up early, in case the program's dlsym fails before its first allocation. */
static __attribute__((constructor)) void find_early(void)
{
	preload_works();
}

bool preload_works(void)
{
	void *(*volatile allocate)(size_t) = malloc;

	free(allocate(1));
	return real.malloc;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved */

#if CAN_UNWIND

static ALWAYS_INLINE void *allocated(void *block, size_t size, struct registers caller)
{
	malloc_events_allocated(block, size, caller);
	return block;
}

static void *resize(void *block, size_t size, struct registers caller)
{
	uintptr_t old = (uintptr_t)block;
	uint64_t since_ns = malloc_events_moving(block);
	void *resized = REAL(realloc)(block, size);

	malloc_events_moved(old, since_ns, resized || !size);
	return allocated(resized, size, caller);
}

MLPD_API void *malloc(size_t size)
{
	return allocated(REAL(malloc)(size), size, UNWIND_CALLER);
}

MLPD_API void *calloc(size_t count, size_t size)
{
	return allocated(REAL(calloc)(count, size), count * size, UNWIND_CALLER);
}

MLPD_API void *realloc(void *block, size_t size)
{
	return resize(block, size, UNWIND_CALLER);
}

/* libc's reallocarray would call realloc, and the block would be recorded twice. */
MLPD_API void *reallocarray(void *block, size_t count, size_t size)
{
	if (!__builtin_mul_overflow(count, size, &size))
		return resize(block, size, UNWIND_CALLER);
	errno = ENOMEM;
	return NULL;
}

MLPD_API void *memalign(size_t alignment, size_t size)
{
	return allocated(REAL(memalign)(alignment, size), size, UNWIND_CALLER);
}

MLPD_API void *aligned_alloc(size_t alignment, size_t size)
{
	return allocated(REAL(aligned_alloc)(alignment, size), size, UNWIND_CALLER);
}

MLPD_API void *valloc(size_t size)
{
	return allocated(REAL(valloc)(size), size, UNWIND_CALLER);
}

MLPD_API void *pvalloc(size_t size)
{
	return allocated(REAL(pvalloc)(size), size, UNWIND_CALLER);
}

MLPD_API int posix_memalign(void **block, size_t alignment, size_t size)
{
	int errnum = REAL(posix_memalign)(block, alignment, size);

	if (!errnum)
		malloc_events_allocated(*block, size, UNWIND_CALLER);
	return errnum;
}

MLPD_API void free(void *block)
{
	malloc_events_freed(block);
	REAL(free)(block);
}

#endif

/* Invalidates what the unwinders have cached about the library's addresses. */
MLPD_API UNWIND_HIDDEN int dlclose(void *library)
{
	int result = REAL(dlclose)(library);

	methods_freed++;
	return result;
}

/*
 * pthread_getattr_np allocates under a lock. Looking up the stack's bounds during that allocation
 * would deadlock, so the bounds are looked up first.
 */
MLPD_API UNWIND_HIDDEN int pthread_getattr_np(pthread_t thread, pthread_attr_t *attributes)
{
	malloc_events_prepare();
	return REAL(pthread_getattr_np)(thread, attributes);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
