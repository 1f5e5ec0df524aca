/* The coverage writer's loop, and its schedule of checkpoints. */
#include "coverage/writer.h"

#include "agent/malloc_events.h"
#include "agent/thread.h"
#include "base/monotonic.h"
#include "coverage/hits.h"
#include "coverage/records.h"
#include "coverage/reserve.h"

#define POLL_NS 100000

/*
 * The thread collects hits this often, and also rests COLLECT_REST times as long as collecting
 * took.
 */
#define COLLECT_PERIOD_NS (100 * (uint64_t)NS_PER_MS)
#define COLLECT_REST 50

/*
 * Checkpoints guard against a SIGKILL that no mlpd-record outlives. They repeat records, so a short
 * busy run takes none. Newly hit statements are written once the program idles or a period has
 * passed. Mere changes of counts are written ever more rarely.
 */
#define IDLE_MS 500
#define CHECKPOINT_MS 5000
#define CHECKPOINT_SHARE 16 /* counts wait for this fraction of the run time so far */

static sem_t wake;
static _Atomic unsigned tasks;
static _Atomic uint64_t requested, done; /* numbers of requests */
static _Atomic bool working;

/* Only the writer thread uses these. */
static struct hits_changes unwritten;
static uint64_t started_ms, written_ms, active_ms;

static void put(struct mlpd_event *event)
{
	thread_put_name(event);
	if (event->kind == MLPD_COVERAGE_METHOD && thread_current)
		stream_count(&thread_current->names, COUNTER_COVERAGE);
}

static bool is_checkpoint_due(void)
{
	uint64_t now_ms = monotonic_ms(), waited_ms = now_ms - written_ms;

	return unwritten.any && waited_ms >= CHECKPOINT_MS &&
	       (unwritten.first || waited_ms >= (now_ms - started_ms) / CHECKPOINT_SHARE);
}

static void run_tasks(unsigned wanted)
{
	struct hits_changes changes = hits_collect();

	unwritten.any |= changes.any;
	unwritten.first |= changes.first;
	if (changes.any)
		active_ms = monotonic_ms();
	if (wanted & (COVERAGE_WRITE | COVERAGE_END) ||
	    (wanted & COVERAGE_CHECKPOINT && is_checkpoint_due()) ||
	    (unwritten.first && monotonic_ms() - active_ms >= IDLE_MS)) {
		coverage_reserve_cancel();
		coverage_records_emit(put, true);
		unwritten = (struct hits_changes){0};
		written_ms = monotonic_ms();
	} else if (changes.any) {
		coverage_reserve_renew();
	}
}

static void *work(void *unused)
{
	uint64_t rest_ns = 0;

	malloc_events_ignore(true);
	for (unsigned wanted = 0; !(wanted & COVERAGE_END) && agent.live;) {
		monotonic_wait(&wake, monotonic_ns() + COLLECT_PERIOD_NS + rest_ns);

		uint64_t request = requested, begun_ns = monotonic_ns();
		wanted = atomic_exchange(&tasks, 0);
		if (agent.live)
			run_tasks(wanted);
		done = request;
		rest_ns = (monotonic_ns() - begun_ns) * COLLECT_REST;
		/*
		 * Free only at a plain checkpoint: for other tasks, a dying thread may be inside
		 * malloc.
		 */
		if (wanted == COVERAGE_CHECKPOINT)
			hits_free_retired();
	}
	working = false;
	return unused;
}

bool coverage_writer_start(void)
{
	pthread_t thread;

	started_ms = written_ms = monotonic_ms();
	sem_init(&wake, 0, 0);
	working = agent_spawn(work, &thread);
	if (working)
		pthread_detach(thread);
	return working;
}

void coverage_writer_request(enum coverage_task task, uint32_t wait_ms)
{
	if (!working || !agent.live)
		return;
	tasks |= task;

	uint64_t request = ++requested, due_ms = monotonic_ms() + wait_ms;
	sem_post(&wake);
	while (working && done < request && monotonic_ms() < due_ms)
		nanosleep(&(struct timespec){0, POLL_NS}, NULL);
}
