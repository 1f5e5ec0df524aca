/* Creates and frees each thread's state, and writes the thread's events. */
#include "agent/thread.h"

#include <sys/mman.h>

#include "agent/spans.h"

THREAD_LOCAL struct agent_thread *thread_current;
THREAD_LOCAL bool thread_ended;

static pthread_key_t key;

void thread_destroy(void)
{
	struct agent_thread *thread = thread_current;

	if (!thread)
		return;
	thread_current = NULL;
	pthread_setspecific(key, NULL);
	atomic_signal_fence(memory_order_seq_cst);
	stream_close(&thread->events);
	stream_close(&thread->names);
	munmap(thread, sizeof(*thread));
}

/* Other destructors, such as Mono's, raise events. So the state is freed in the second round. */
static void on_thread_end(void *thread)
{
	spans_end_thread();
	if (thread_ended)
		thread_destroy();
	else
		pthread_setspecific(key, thread);
	thread_ended = true;
}

bool thread_init(void)
{
	return pthread_key_create(&key, on_thread_end) == 0;
}

/* Avoids malloc, since the collector's workers call this while the world is stopped. */
struct agent_thread *thread_create(void)
{
	if (!agent.live)
		return NULL;

	struct agent_thread *thread = mmap(NULL, sizeof(*thread), PROT_READ | PROT_WRITE,
	                                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (thread == MAP_FAILED) {
		agent.ring->dropped++;
		return NULL;
	}
	/* A huge page would make the whole struct resident. */
	madvise(thread, sizeof(*thread), MADV_NOHUGEPAGE);
	thread->epoch = agent.epoch;
	thread->events =
		(struct stream){.use = CHUNK_FOR_EVENTS, .thread = (uintptr_t)pthread_self()};
	thread->names = thread->events;
	thread->names.use = CHUNK_FOR_NAMES;
	atomic_signal_fence(memory_order_seq_cst);
	thread_current = thread;
	pthread_setspecific(key, thread);
	return thread;
}

static void put(struct agent_thread *thread, struct stream *stream, struct mlpd_event *event)
{
	event->time_ns = thread_now(thread);
	if (!event->thread)
		event->thread = stream->thread;
	stream_put(stream, event);
}

void thread_put(struct agent_thread *thread, struct mlpd_event *event)
{
	put(thread, &thread->events, event);
}

void thread_put_name(struct mlpd_event *event)
{
	struct agent_thread *thread = thread_self();

	if (thread)
		put(thread, &thread->names, event);
}

void thread_annotate(const struct annotation *annotation)
{
	struct mlpd_event event = {0};
	char room[ANNOTATION_BYTES];

	annotation_format(&event, annotation, room);
	thread_put_name(&event);
}
