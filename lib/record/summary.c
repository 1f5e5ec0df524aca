/* Words the counts of a finished recording, with advice for each mode that found nothing. */
#include "record/summary.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "record/environment.h"
#include "record/process.h"

static const struct {
	const char *noun;
	const char *if_none;
	const char *next; /* the command to suggest, without the trace's name */
} modes[RING_COUNTERS] = {
	[COUNTER_SAMPLES] = {"sample",
                             "the program ran too briefly for this rate; try --cpu=5000, "
                             "or --wall if it mostly waits",
                             "mlpd-stack -o samples.html"},
	[COUNTER_CALLS] = {"call",
                           "no method that ran matches; try a glob such as --calls='*Name*'",
                           "mlpd-stack --of call-time -o calls.html"},
	[COUNTER_ALLOCS] = {"allocation", "try a smaller mean, or --alloc alone",
                            "mlpd-stack --of alloc-bytes -o alloc.html"},
	[COUNTER_BLOCKS] = {"native allocation", "malloc was not called, or the mean is too large",
                            "mlpd-stack --of native-leaked -o leaks.html"},
	[COUNTER_SNAPSHOTS] = {"heap snapshot", "send SIGUSR2 for one, or add --heapshot=exit",
                               "mlpd-heap"},
	[COUNTER_COVERAGE] = {"coverage record", "no method of the program's own assemblies ran",
                              "mlpd-report --reports=coverage"},
	[COUNTER_SPANS] = {"span", NULL, "mlpd-report --reports=latency"},
};

static bool was_asked_for(const struct record_plan *plan, enum ring_counter counter)
{
	const struct settings *settings = &plan->settings;

	switch (counter) {
	case COUNTER_SAMPLES:
		return settings->sampler && !plan->lacks_samples;
	case COUNTER_CALLS:
		return settings->recorded & RECORD_CALLS;
	case COUNTER_ALLOCS:
		return settings->recorded & RECORD_ALLOCS;
	case COUNTER_BLOCKS:
		return settings->recorded & RECORD_NATIVE;
	case COUNTER_COVERAGE:
		return settings->recorded & RECORD_COVERAGE;
	case COUNTER_SPANS:
		return false;
	default:
		return settings->snapshots || settings->snapshot_at_exit;
	}
}

static void list_contents(struct out *out, const struct record_plan *plan, const uint64_t *counters)
{
	for (enum ring_counter i = 0; i < RING_COUNTERS; i++) {
		if (i == COUNTER_COVERAGE || (!counters[i] && !was_asked_for(plan, i)))
			continue;

		bool sampled = (i == COUNTER_ALLOCS && plan->settings.alloc_mean) ||
		               (i == COUNTER_BLOCKS && plan->settings.native_mean);
		out_format(out, "%s%" PRIu64 " %s%s%s", out->length ? ", " : "", counters[i],
		           sampled ? "sampled " : "", modes[i].noun, counters[i] == 1 ? "" : "s");
	}
	if (counters[COUNTER_COVERAGE])
		out_text(out, out->length ? ", coverage" : "coverage");
	if (!out->length)
		out_text(out, "the runtime's events");
}

static void describe_files(const struct record_store *store, struct out *out)
{
	const struct record_series *series = &store->series;
	struct stat status;

	record_store_name(store, out);
	if (store->output == &store->rotation.output) {
		out_format(out, " (%zu file%s, ", series->closed.count,
		           series->closed.count == 1 ? "" : "s");
		out_size(out, series->closed_bytes);
		if (series->removed)
			out_format(out, "; %" PRIu64 " older removed", series->removed);
		out_char(out, ')');
	} else if (store->file->path && stat(store->file->path, &status) == 0) {
		out_text(out, " (");
		out_size(out, (uint64_t)status.st_size);
		out_char(out, ')');
	}
}

static void print_contents(const struct record_store *store, const uint64_t *counters)
{
	const struct record_file *file = store->file;
	struct out contents = {0}, files = {0};

	list_contents(&contents, file->plan, counters);
	describe_files(store, &files);
	if (store->has_lost)
		cli_note(file->cli, "recorded %s, but could not write every file",
		         out_string(&contents));
	else if (store->flight.has_expired)
		cli_note(file->cli, "recorded %s, and wrote the latest to %s",
		         out_string(&contents), out_string(&files));
	else
		cli_note(file->cli, "wrote %s to %s", out_string(&contents), out_string(&files));
	out_free(&contents);
	out_free(&files);
}

static void print_caveat(const char *sentence, void *cli)
{
	cli_note(cli, "%s", sentence);
}

static void print_next(const struct record_store *store, const uint64_t *counters)
{
	const struct record_file *file = store->file;
	struct out name = {0};

	if (!record_store_operand(store, &name))
		return;
	for (enum ring_counter i = 0; i < RING_COUNTERS; i++)
		if (counters[i])
			cli_note(file->cli, "next: %s%s %s", modes[i].next,
			         i == COUNTER_SNAPSHOTS && counters[i] > 1 ? " --leaks" : "",
			         out_string(&name));
	cli_note(file->cli, "for a first look: mlpd-report --reports=summary %s",
	         out_string(&name));
	out_free(&name);
}

static const char *why_none(const struct ring *ring, enum ring_counter counter)
{
	if (counter == COUNTER_SNAPSHOTS && ring->cannot_snapshot)
		return "this Mono's collector cannot walk the heap; run mono-sgen, not mono-boehm";
	return record_process_failed() ? "the program failed before there were any"
	                               : modes[counter].if_none;
}

void record_summary(const struct record_store *store, const struct drain *drain, bool ever_on)
{
	const struct record_file *file = store->file;
	uint64_t counters[RING_COUNTERS], dropped = drain->ring->dropped;

	memcpy(counters, drain->counters, sizeof(counters));
	if (file->plan->lacks_samples)
		counters[COUNTER_SAMPLES] = 0;
	print_contents(store, counters);
	if (dropped)
		cli_error(file->cli, "%" PRIu64 " events were dropped, as %s", dropped,
		          drain->ring->exhausted
		                  ? "more threads recorded at once than there are buffers"
		                  : "the output fell behind");
	if (!drain->ring->has_mono)
		cli_note(
			file->cli,
			"no Mono loaded the agent in process %d, so the trace has only its native heap",
			drain->ring->owner);
	if (!ever_on)
		cli_note(file->cli, "the program ended before recording was started");
	for (enum ring_counter i = 0; ever_on && i < RING_COUNTERS; i++)
		if (!counters[i] && was_asked_for(file->plan, i))
			cli_note(file->cli, "no %ss: %s", modes[i].noun, why_none(drain->ring, i));
	caveats_report(&drain->ring->caveats, drain->counters, print_caveat, file->cli);
	print_next(store, counters);
}
