/* Recognises idle samples by blocking calls, and by addresses hit under wait wrappers. */
#include "trace/idle.h"

#include <stdlib.h>

#include "runtime/method_name.h"
#include "trace/process.h"

/* A single hit under a wait can be the work on the way in or out. */
#define MIN_HITS 2

/* Without leading underscores. */
static const char *const blocking_calls[] = {
	"accept", "accept4", "clock_nanosleep", "do_futex_wait", "epoll_pwait", "epoll_wait",
	"libc_accept", "lll_lock_wait", "nanosleep", "pause", "poll", "ppoll", "pselect",
	"pthread_cond_clockwait", "pthread_cond_timedwait", "pthread_cond_wait", "pthread_join",
	"select", "sem_clockwait", "sem_timedwait", "sem_wait", "sigsuspend", "sigtimedwait",
	"sigwait", "sigwaitinfo", "sleep", "usleep", "wait4", "waitid", "waitpid",
	/* The exported neighbours of glibc's futex waits, which is all that dladdr can name. */
	"nptl_death_event", "sem_getvalue",
	/* macOS */
	"kevent", "mach_msg_trap", "psynch_cvwait", "psynch_mutexwait", "semaphore_timedwait_trap",
	"semaphore_wait_trap", "semwait_signal", "workq_kernreturn"};

static bool is_blocking_call(const char *name)
{
	name += strspn(name, "_");

	/* A symbol may go on with its version or the compiler's suffix. */
	size_t length = strcspn(name, "@.$ ");
	for (size_t i = 0; i < COUNT_OF(blocking_calls); i++)
		if (strncmp(blocking_calls[i], name, length) == 0 && !blocking_calls[i][length])
			return true;
	return false;
}

/* Only class library methods are judged by a word in their name; user names can mean anything. */
static bool is_wait_wrapper(const char *name)
{
	static const char *const owners[] = {"System.Threading.",
	                                     "System.GC:", "System.Diagnostics.Process:",
	                                     "object:__icall_wrapper_mono_monitor_"};
	static const char *const words[] = {"sleep", "wait", "join", "enter"};
	const char *target = name ? method_native_target(name) : NULL;

	if (!target)
		return false;

	struct method_parts parts = method_split(target);
	bool owned = false;
	for (size_t i = 0; i < COUNT_OF(owners); i++)
		owned |= strncmp(target, owners[i], strlen(owners[i])) == 0;
	for (size_t i = 0; owned && i < COUNT_OF(words); i++) {
		const char *word = strcasestr(parts.member, words[i]);

		if (word && word < parts.signature && !strstr(parts.member, "Spin"))
			return true;
	}
	return is_blocking_call(parts.member);
}

bool idle_add_sample(struct idle *idle, const struct mlpd_event *e)
{
	if (!e->sample.count || !e->sample.stack.depth)
		return true;

	uint64_t key[2] = {e->sample.ips[0], code_map_innermost(&e->sample.stack)};
	struct idle_site site = {.ip = key[0], .innermost = key[1], .time_ns = e->time_ns};
	int64_t number = intern_number(&idle->keys, key, sizeof(key));
	if (number < 0 || ((size_t)number == idle->sites.count && !vec_push(&idle->sites, site)))
		return false;
	idle->sites.items[number].hits++;
	return true;
}

static bool add_hits(struct idle *idle, uint64_t ip, uint64_t hits)
{
	uint64_t before = map_get(&idle->hits, ip);

	if (before >= MIN_HITS)
		return true;
	if (!map_set(&idle->hits, ip, before + hits))
		return false;
	return before + hits < MIN_HITS || vec_push(&idle->waits, ip);
}

bool idle_add_address(struct idle *idle, uint64_t ip)
{
	return add_hits(idle, ip, MIN_HITS);
}

bool idle_finish(struct process *process)
{
	struct idle *idle = &process->idle;

	vec_each(site, &idle->sites) {
		const char *frame =
			process_name(process, ROLE_METHOD, site->innermost, site->time_ns);

		if (site->hits && is_wait_wrapper(frame) && !add_hits(idle, site->ip, site->hits))
			return false;
		site->hits = 0;
	}
	return true;
}

bool idle_at(const struct process *process, const struct code_location *location)
{
	/* Our agent samples a waiting thread only when it is asked for wall time. */
	if (process->sampling.by_agent)
		return false;
	/* The versions without frames are of a Mono that sampled only the running thread. */
	if (location->kind != LOCATION_NATIVE || !dialect_has(&process->dialect, HAS_SAMPLE_FRAMES))
		return false;

	return map_get(&process->idle.hits, location->id) >= MIN_HITS ||
	       (location->name && is_blocking_call(location->name));
}

void idle_free(struct idle *idle)
{
	intern_free(&idle->keys);
	free(idle->sites.items);
	map_free(&idle->hits);
	free(idle->waits.items);
}
