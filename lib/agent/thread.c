#include "agent/thread.h"

#include <sys/mman.h>
#include <unistd.h>

#include "agent/sampler.h"

_Thread_local struct thread *thread_current __attribute__((tls_model("initial-exec")));

static pthread_key_t key;

/* Mono's own destructors may run later and raise events. They then get another turn. */
static void destroy(void *value)
{
	struct thread *thread = value;

	if (!thread_current)
		return;
	thread_current = NULL;
	atomic_signal_fence(memory_order_seq_cst);
	sampler_disarm(thread);
	stream_close(&thread->events);
	stream_close(&thread->names);
	stream_close(&thread->samples);
	munmap(thread, sizeof(*thread));
}

bool threads_init(void)
{
	return pthread_key_create(&key, destroy) == 0;
}

/* Without malloc, since the collector's workers come here while the world is stopped. */
struct thread *thread_create(void)
{
	if (!agent.live)
		return NULL;

	struct thread *thread = mmap(NULL, sizeof(*thread), PROT_READ | PROT_WRITE,
	                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (thread == MAP_FAILED) {
		agent.ring->dropped++;
		return NULL;
	}
	/* A huge page would make all of it real. */
	madvise(thread, sizeof(*thread), MADV_NOHUGEPAGE);
	thread->handle = pthread_self();
	thread->tid = gettid();
	thread->epoch = agent.epoch;
	thread->events =
		(struct stream){.sort = STREAM_EVENTS, .thread = (uintptr_t)thread->handle};
	thread->names = thread->samples = thread->events;
	thread->names.sort = STREAM_NAMES;
	thread->samples.sort = STREAM_SAMPLES;
	pthread_setspecific(key, thread);
	atomic_signal_fence(memory_order_seq_cst);
	return thread_current = thread;
}

static void put(struct thread *thread, struct stream *stream, struct mlpd_event *event)
{
	event->time_ns = thread_now(thread);
	if (!event->thread)
		event->thread = stream->thread;
	stream_put(stream, event);
}

void thread_put(struct thread *thread, struct mlpd_event *event)
{
	put(thread, &thread->events, event);
}

void thread_put_name(struct mlpd_event *event)
{
	struct thread *thread = thread_self();

	if (thread)
		put(thread, &thread->names, event);
}
