/*
 * A plain program with known native allocations. Each function below makes its own.
 * usage: blocks [CASE [ARGUMENT]...], where the cases are those of main.
 */
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define SITE static __attribute__((noinline))

/* Every block passes through here, so the compiler keeps the calls. */
static void *volatile seen;

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): the leaks are the point */

static void *use(void *block)
{
	if (!block)
		abort();
	return seen = block;
}

SITE void first(void) __attribute__((constructor));
SITE void first(void)
{
	use(malloc(11));
}

SITE void last(void) __attribute__((destructor));
SITE void last(void)
{
	use(malloc(13));
}

SITE void churn(long count)
{
	while (count--)
		free(use(malloc(100)));
}

SITE void leak(void)
{
	for (int i = 0; i < 10; i++)
		use(calloc(10, 100));
}

SITE void mountain(void)
{
	void *low = use(malloc(3000000)), *high = use(malloc(2000000));

	free(low);
	free(high);
}

/* A realloc that fails leaves its block as it was. */
SITE void grow(void)
{
	static volatile size_t too_much = PTRDIFF_MAX;
	void *block = use(realloc(NULL, 10));

	block = use(realloc(block, 1000));
	block = use(reallocarray(block, 30, 100));
	if (realloc(block, too_much) || reallocarray(seen, too_much, 4) || errno != ENOMEM)
		abort();
}

SITE void aligned(void)
{
	void *block;

	if (posix_memalign(&block, 64, 1))
		abort();
	free(use(block));
	free(use(aligned_alloc(64, 64)));
	free(use(memalign(64, 200)));
	free(use(valloc(4000)));
	free(use(pvalloc(50000)));
}

SITE void *give(void *unused)
{
	return unused ? unused : use(malloc(777));
}

SITE void farewell(void *block)
{
	free(block);
	use(malloc(5));
}

SITE void *take(void *block)
{
	pthread_key_t key;

	if (pthread_key_create(&key, farewell) || pthread_setspecific(key, block))
		abort();
	return NULL;
}

static void *on_a_thread(void *(*work)(void *), void *argument)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, work, argument) || pthread_join(thread, &argument))
		abort();
	return argument;
}

static void spawn(pid_t (*how)(void))
{
	int status;
	pid_t child = how();

	if (!child) {
		churn(10000);
		_exit(0);
	}
	if (waitpid(child, &status, 0) < 0 || status)
		abort();
}

/* The libraries are unloaded in turn, so each takes the place of the last. */
static void plug(char **paths)
{
	for (; *paths; paths++) {
		void *library = use(dlopen(*paths, RTLD_NOW));

		use(((void *(*)(int))use(dlsym(library, "work_new")))(321));
		dlclose(library);
	}
}

static void on_another_stack(void)
{
	static char stack[1 << 16];
	ucontext_t here, there;

	getcontext(&there);
	there.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof(stack)};
	there.uc_link = &here;
	makecontext(&there, leak, 0);
	swapcontext(&here, &there);
}

int main(int argc, char **argv)
{
	const char *what = argc > 1 ? argv[1] : "";

	churn(strcmp(what, "churn") == 0 ? strtol(argv[2], NULL, 10) : 1000);
	mountain();
	leak();
	if (strcmp(what, "kinds") == 0) {
		grow();
		aligned();
	} else if (strcmp(what, "threads") == 0) {
		on_a_thread(take, on_a_thread(give, NULL));
	} else if (strcmp(what, "fork") == 0) {
		spawn(fork);
		spawn(_Fork);
	} else if (strcmp(what, "exec") == 0) {
		execvp(argv[2], argv + 2);
	} else if (strcmp(what, "plug") == 0) {
		plug(argv + 2);
	} else if (strcmp(what, "context") == 0) {
		on_another_stack();
	} else if (strcmp(what, "kill") == 0) {
		raise(SIGKILL);
	}
	return 0;
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */
