/* The main loop of mlpd-record: waits for the agent, drains the ring and announces pauses. */
#include "record/session.h"

#include <unistd.h>

#include "base/monotonic.h"
#include "record/environment.h"
#include "record/process.h"
#include "record/summary.h"

#define POLL_MS 50

/* How long the agent gets to apply a stop, before the file is announced as readable. */
#define STOP_DELAY_MS 100

struct session {
	struct record_file *file;
	struct cli *cli;
	struct ring *ring;
	struct record_store store;
	struct drain drain;
	struct symbolizer symbolizer;
	bool paused, ever_on;
	uint64_t stopped_ms; /* time of a stop that is yet to be announced, or 0 */
};

/* Sleeps for POLL_MS, or until a signal arrives. */
static void sleep_briefly(struct ring *ring)
{
	monotonic_wait(&ring->wake_drain, (monotonic_ms() + POLL_MS) * NS_PER_MS);
}

static int announce_pauses(struct session *session, struct mlpd_error *error)
{
	struct record_file *file = session->file;
	bool paused = session->ring->paused;

	if (paused != session->paused) {
		session->paused = paused;
		session->ever_on = true;
		session->stopped_ms = paused ? monotonic_ms() : 0;
		if (!paused)
			cli_note(session->cli, "recording");
	}
	if (!session->stopped_ms || monotonic_ms() < session->stopped_ms + STOP_DELAY_MS)
		return 0;
	session->stopped_ms = 0;
	if (drain_flush(&session->drain, error) < 0 || record_file_update(file, error) < 0)
		return -1;

	struct out name = {0};
	if (file->path)
		record_store_name(&session->store, &name);
	cli_note(session->cli, "stopped; %s%sthe program goes on", out_string(&name),
	         file->path ? " can be read, and " : "");
	out_free(&name);
	return 0;
}

static int record(struct session *session, struct mlpd_error *error)
{
	struct record_store *store = &session->store;

	if (record_store_open(store, session->ring->owner, error) < 0 ||
	    drain_open(&session->drain, session->ring, store->output, error) < 0)
		return -1;
	session->drain.symbolizer = &session->symbolizer;
	while (record_process_running(session->cli)) {
		if (record_process_take_request())
			flight_request(&store->flight);
		if (drain_step(&session->drain, error) < 0 || announce_pauses(session, error) < 0)
			return -1;
	}
	return drain_finish(&session->drain, error);
}

/* Keeps the part of the trace that was written, and converts that part if there is room. */
static void give_up(struct session *session, const struct mlpd_error *error)
{
	ring_end(session->ring);
	cli_error(session->cli, "%s: %s; the recording has stopped%s", session->file->name,
	          error->message,
	          record_process_running(session->cli) ? ", and the program goes on" : "");
	record_store_close(&session->store, &(struct mlpd_error){0});
	while (record_process_running(session->cli))
		sleep_briefly(session->ring);
}

bool record_session_run(struct record_file *file, struct ring *ring)
{
	struct session session = {.file = file,
	                          .cli = file->cli,
	                          .ring = ring,
	                          .store.file = file,
	                          .paused = file->plan->paused,
	                          .ever_on = !file->plan->paused};
	struct mlpd_error error;
	bool whole = false;

	if (session.paused && !file->plan->delay_ns)
		cli_note(file->cli, "paused; 'kill -USR1 %d' starts and stops recording", getpid());
	if (file->plan->retention.last_ns)
		cli_note(file->cli, "'kill -USR1 %d' writes the latest events", getpid());
	while (!ring->header.length && record_process_running(file->cli))
		sleep_briefly(ring);
	if (ring->fallback.length)
		ring_claim(ring, ring->command, &ring->fallback);

	if (!ring->owner && ring->saw_aot_compiler) {
		cli_note(file->cli, "nothing was recorded: Mono only compiled, with --aot");
		whole = true;
	} else if (!ring->owner) {
		record_environment_explain(file->cli, file->plan);
	} else if (!ring->header.length) {
		cli_error(file->cli, "nothing was recorded: Mono ended as the agent was starting");
	} else if (record(&session, &error) < 0) {
		give_up(&session, &error);
	} else if (record_store_close(&session.store, &error) < 0) {
		cli_error(file->cli, "%s: %s", file->name, error.message);
	} else {
		record_summary(&session.store, &session.drain, session.ever_on);
		whole = !session.store.has_lost;
	}
	drain_free(&session.drain);
	record_store_free(&session.store);
	symbol_table_free(&session.symbolizer.table);
	return whole;
}
