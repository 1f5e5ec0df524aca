/*
 * Spans for a C or C++ program that embeds Mono. This header is all that the program needs, with
 * -ldl before glibc 2.34. Unless the program is being recorded, the calls do nothing. See
 * mlpd-span(3).
 */
#ifndef MLPD_SPAN_H
#define MLPD_SPAN_H

#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The members are private. All zero is a span that is not recorded. */
struct mlpd_span {
	uint64_t id, outer;
};

/* What the recording agent offers. A program uses the functions below. */
struct mlpd_span_calls {
	struct mlpd_span (*begin)(const char *name);
	void (*end)(struct mlpd_span span);
	void (*mark)(const char *name);
};

/* Weak, so that all files of a program or library share one copy. */
__attribute__((weak, visibility("hidden"))) const struct mlpd_span_calls *mlpd_span_agent_;
__attribute__((weak, visibility("hidden"))) int mlpd_span_has_looked_;

/*
 * Looks for the agent, and returns whether it is there. The first span or mark does so too, so
 * this call is needed only if that may have come before Mono had started.
 */
static inline int mlpd_span_connect(void)
{
	void *library = dlopen("libmono-profiler-mlpd.so", RTLD_LAZY | RTLD_NOLOAD);
	const struct mlpd_span_calls *calls =
		library ? (const struct mlpd_span_calls *)dlsym(library, "mlpd_span_calls_1")
			: NULL;

	dlerror();
	__atomic_store_n(&mlpd_span_agent_, calls, __ATOMIC_RELAXED);
	__atomic_store_n(&mlpd_span_has_looked_, 1, __ATOMIC_RELEASE);
	return calls != NULL;
}

static inline const struct mlpd_span_calls *mlpd_span_calls_(void)
{
	if (!__atomic_load_n(&mlpd_span_has_looked_, __ATOMIC_ACQUIRE))
		mlpd_span_connect();
	return __atomic_load_n(&mlpd_span_agent_, __ATOMIC_RELAXED);
}

/* The calling thread works for the span from now on. */
static inline struct mlpd_span mlpd_span_begin(const char *name)
{
	const struct mlpd_span_calls *calls = mlpd_span_calls_();
	struct mlpd_span none = {0, 0};

	return calls ? calls->begin(name) : none;
}

/* Any thread may end a span. */
static inline void mlpd_span_end(struct mlpd_span span)
{
	const struct mlpd_span_calls *calls = span.id ? mlpd_span_calls_() : NULL;

	if (calls)
		calls->end(span);
}

static inline void mlpd_span_mark(const char *name)
{
	const struct mlpd_span_calls *calls = mlpd_span_calls_();

	if (calls)
		calls->mark(name);
}

#ifdef __cplusplus
}
#endif

#endif
