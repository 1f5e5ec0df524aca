/* The service thread's loop, which wakes for commands and for periodic work. */
#include "agent/service.h"

#include "agent/control.h"
#include "agent/counters.h"
#include "agent/descriptors.h"
#include "agent/gc_events.h"
#include "agent/inprocess_writer.h"
#include "agent/thread.h"
#include "base/units.h"
#include "coverage/writer.h"
#include "sampler/sampler.h"

#define READING_PERIOD_NS NS_PER_SECOND

static pthread_t server;
static bool serving;
static _Atomic bool stopping;

static void apply_start_or_stop(void)
{
	uint32_t epoch = agent.epoch;
	bool wanted = !agent.ring->paused && !agent.ring->ended;

	if (wanted == (epoch & 1))
		return;
	counters_read();

	uint64_t now_ns = clock_ns();
	agent.switched_ns[(epoch + 1) % AGENT_SWITCHES] = now_ns;
	agent.epoch = epoch + 1;
	thread_annotate(&(struct annotation){.kind = ANNOTATION_TOGGLE, .value = now_ns});
	sampler_follow_switch();
	counters_read();
	if (!wanted)
		coverage_writer_request(COVERAGE_WRITE, 0);
}

/* Whether the deadline has passed. If so, the deadline is set one period ahead. */
static bool is_due(uint64_t *due_ns, uint64_t period_ns)
{
	if (monotonic_ns() < *due_ns)
		return false;
	*due_ns = monotonic_ns() + period_ns;
	return true;
}

static void *serve(void *unused)
{
	uint64_t snapshot_ns = agent.settings.snapshot_every * NS_PER_MS, reading_due_ns = 0;
	uint64_t snapshot_due_ns = agent.settings.snapshots == SNAPSHOTS_BY_TIME
	                                   ? monotonic_ns() + snapshot_ns
	                                   : UINT64_MAX;

	/* Some of Mono's counters read files, and so does the symbolizer. */
	descriptors_isolate(-1);
	while (!stopping) {
		ring_check_drainer(agent.ring);
		apply_start_or_stop();
		inprocess_writer_name_functions();
		if (is_due(&reading_due_ns, READING_PERIOD_NS)) {
			counters_read();
			coverage_writer_request(COVERAGE_CHECKPOINT, 0);
		}

		bool timed = is_due(&snapshot_due_ns, snapshot_ns) && agent.epoch & 1;
		if ((atomic_exchange(&agent.ring->snapshot_requests, 0) || timed) &&
		    !agent.ring->ended)
			gc_events_request_snapshot();
		monotonic_wait(&agent.ring->wake_agent, MIN(snapshot_due_ns, reading_due_ns));
	}
	counters_read();
	inprocess_writer_name_functions();
	return unused;
}

void service_start(void)
{
	if (agent.settings.control)
		control_start(agent.settings.control);
	serving = agent_spawn(serve, &server);
}

void service_stop(void)
{
	if (atomic_exchange(&stopping, true) || !serving)
		return;
	sem_post(&agent.ring->wake_agent);
	pthread_join(server, NULL);
}
