/* An event source that detects a wrapping clock, finds its period and unwraps it. */
#include "trace/windows_clock.h"

#include <string.h>

#include "base/compiler.h"
#include "base/error.h"
#include "base/units.h"
#include "trace/pass.h"
#include "wire/dialect.h"

#define SECONDS(count) ((count) * (int64_t)NS_PER_SECOND)

/* Half a period, for counters of about 30 MHz and of 1 MHz. */
#define LEAST_HALF_NS SECONDS(300)
#define MOST_HALF_NS SECONDS(9224)

/* How long before time zero an event is expected at most. */
#define EARLY_NS SECONDS(10)

/* A running profiler writes something at least this near to a wrap. */
#define SILENCE_NS SECONDS(2)

#define SHIFT_NS (2 * MOST_HALF_NS)

/* The frequency of the counter on most machines since Windows 10, and its tick. */
#define USUAL_HZ 10000000
#define USUAL_TICK_NS (NS_PER_SECOND / USUAL_HZ)

/* ---- Finding the period ---- */

static bool in_range(int64_t time_ns)
{
	return time_ns >= -MOST_HALF_NS && time_ns <= MOST_HALF_NS;
}

/* Up to version 12 a header names no system. */
static struct process_clock clock_of(const struct mlpd_header *header)
{
	int64_t zero_ns = (int64_t)header->zero_ns;
	bool windows = dialect_header_is_from(header, "windows");
	struct dialect dialect;

	if (!in_range(zero_ns) || !(windows || dialect_header_is_from(header, "")) ||
	    dialect_init(&dialect, header, NULL) < 0)
		return (struct process_clock){0};
	return (struct process_clock){.possible = true,
	                              .near_zero = zero_ns < (windows ? EARLY_NS : 0),
	                              .punctual = dialect_has(&dialect, HAS_ALL_TIMES),
	                              .zero_ns = zero_ns,
	                              .lowest_ns = zero_ns,
	                              .highest_ns = zero_ns,
	                              .previous_ns = zero_ns};
}

/* Times on both sides of zero can also come from a clock that has merely risen through zero. */
static bool shows_wrap(const struct process_clock *clock, int64_t time_ns)
{
	if ((time_ns < 0) == (clock->highest_ns < 0) ||
	    llabs(time_ns - clock->highest_ns) < 2 * LEAST_HALF_NS)
		return false;
	if (time_ns < 0)
		return clock->punctual || time_ns < clock->zero_ns - EARLY_NS;
	/* The wrap came between the earliest event and time zero. */
	return llabs(time_ns + clock->zero_ns) < EARLY_NS;
}

static void add_time(struct process_clock *clock, int64_t time_ns)
{
	if (!in_range(time_ns) || time_ns == clock->previous_ns)
		return;
	if ((time_ns < 0) == (clock->previous_ns < 0)) {
		clock->gaps++;
		clock->round_gaps += (time_ns - clock->previous_ns) % USUAL_TICK_NS == 0;
	}
	clock->wraps |= shows_wrap(clock, time_ns);
	clock->lowest_ns = time_ns < clock->lowest_ns ? time_ns : clock->lowest_ns;
	clock->highest_ns = time_ns > clock->highest_ns ? time_ns : clock->highest_ns;
	clock->previous_ns = time_ns;
}

/* 2^64 / hz, to the nearest nanosecond. */
static int64_t period_at(uint64_t hz)
{
	return (int64_t)(UINT64_MAX / hz + (UINT64_MAX % hz >= hz / 2));
}

/* The trace does not record the frequency, but no time lies beyond half a period. */
static void find_period(struct process_clock *clock)
{
	/* After the usual frequency: the HPET, the ACPI timer, and two timers of ARM machines. */
	static const uint64_t known_hz[] = {USUAL_HZ, 14318180, 3579545, 19200000, 24000000};
	int64_t reach_ns =
		clock->highest_ns > -clock->lowest_ns ? clock->highest_ns : -clock->lowest_ns;
	bool usual_ticks = clock->round_gaps >= clock->gaps - clock->gaps / 4;

	clock->estimated = false;
	for (size_t i = 0; i < COUNT_OF(known_hz); i++) {
		int64_t unseen_ns = period_at(known_hz[i]) / 2 - reach_ns;

		clock->period_ns = period_at(known_hz[i]);
		if (unseen_ns >= 0 &&
		    (unseen_ns < SILENCE_NS || (known_hz[i] == USUAL_HZ && usual_ticks)))
			return;
	}
	clock->period_ns = 2 * reach_ns + 2;
	clock->estimated = true;
}

static void add_events(struct process_clock *clock, const struct mlpd_event *events, size_t count)
{
	for (const struct mlpd_event *e = events; clock->possible && e < events + count; e++) {
		if (e->kind != MLPD_HEADER)
			add_time(clock, (int64_t)e->time_ns);
		if (e->flags & MLPD_HAS_STEPS)
			add_time(clock, (int64_t)e->call.last_ns);
	}
	if (clock->wraps)
		find_period(clock);
}

static int scan_batch(void *context, const struct mlpd_event *events, size_t count,
                      struct mlpd_error *error)
{
	struct windows_clock_source *self = context;

	if (events->kind == MLPD_HEADER)
		return vec_push(&self->clocks, clock_of(events->header)) ? 0 : error_memory(error);
	add_events(&self->clocks.items[self->clocks.count - 1], events, count);
	return 0;
}

/* Scans all of `upstream` for the clocks of its processes, and rewinds. */
static int find_overflows(struct windows_clock_source *self, struct mlpd_error *error)
{
	struct pass pass = {.batch = scan_batch, .context = self};

	self->scanned = true;
	self->clocks.count = 0;

	int result = pass_again(self->upstream, SIZE_MAX, pass, error);
	vec_each(clock, &self->clocks)
		clock->shifts = clock->near_zero && clock->lowest_ns < 0 && clock->highest_ns >= 0;
	return result < 0 ? -1 : self->source.rewind(&self->source, error);
}

/* ---- Repairing ---- */

/* Adds the multiple of the period that brings the time near to the latest time so far. */
static int64_t unwrap(const struct process_clock *clock, int64_t latest_ns, int64_t time_ns)
{
	int64_t period_ns = clock->period_ns;
	int64_t ahead_ns = period_ns / (clock->punctual ? 2 : 4);
	int64_t last_ns = latest_ns + ahead_ns;
	int64_t before_ns = ((last_ns - time_ns) % period_ns + period_ns) % period_ns;

	time_ns = last_ns - before_ns;
	return time_ns < clock->zero_ns - period_ns / 4 ? time_ns + period_ns : time_ns;
}

static uint64_t repair(const struct process_clock *clock, int64_t *latest_ns, uint64_t raw_ns)
{
	int64_t time_ns = (int64_t)raw_ns;

	if (in_range(time_ns)) {
		/* Mono's division has rounded negative times up, and all others down. */
		time_ns -= time_ns < 0;
		if (clock->period_ns)
			time_ns = unwrap(clock, *latest_ns, time_ns);
		if (time_ns > *latest_ns && time_ns < INT64_MAX / 2)
			*latest_ns = time_ns;
	}
	return (uint64_t)time_ns + (clock->shifts ? SHIFT_NS : 0);
}

static int repair_batch(struct windows_clock_source *self, const struct process_clock *clock,
                        const struct mlpd_event **events, size_t count, struct mlpd_error *error)
{
	if (!vec_reserve(&self->events, count))
		return error_memory(error);

	struct mlpd_event *all = memcpy(self->events.items, *events, count * sizeof(*all));
	*events = all;
	if (all->kind == MLPD_HEADER) {
		struct mlpd_header *header = &self->header;
		int64_t latest_ns = clock->zero_ns;

		*header = *all->header;
		all->header = header;
		all->time_ns = header->zero_ns = repair(clock, &latest_ns, header->zero_ns);
		if (header->start_ns)
			header->start_ns = repair(clock, &latest_ns, header->start_ns);
		return 1;
	}
	for (struct mlpd_event *e = all; e < all + count; e++) {
		uint64_t raw_ns = e->time_ns;

		e->time_ns = repair(clock, &self->latest_ns, raw_ns);
		if (e->flags & MLPD_HAS_STEPS)
			e->call.last_ns += e->time_ns - raw_ns;
	}
	return 1;
}

/* ---- The event source ---- */

/* The clock of the batch's process. NULL on failure. */
static struct process_clock *clock_for(struct windows_clock_source *self,
                                       const struct mlpd_event *events, struct mlpd_error *error)
{
	if (events->kind == MLPD_HEADER) {
		struct process_clock clock = clock_of(events->header);

		clock.shifts = clock.near_zero && !self->may_rewind;
		self->latest_ns = clock.zero_ns;
		if (self->processes++ == self->clocks.count && !vec_push(&self->clocks, clock)) {
			error_memory(error);
			return NULL;
		}
	}
	return &self->clocks.items[self->processes - 1];
}

static bool has_negative_times(const struct mlpd_event *events, size_t count)
{
	uint64_t bits = 0;

	for (size_t i = 0; i < count; i++)
		bits |= events[i].time_ns;
	return (int64_t)bits < 0;
}

/* Reads and repairs a batch. Sets *suspect instead if the whole source needs a scan first. */
static int read_batch(struct windows_clock_source *self, const struct mlpd_event **events,
                      size_t *count, bool *suspect, struct mlpd_error *error)
{
	int result = self->upstream->next(self->upstream, events, count, error);

	if (result <= 0)
		return result;
	self->position += *count;

	struct process_clock *clock = clock_for(self, *events, error);
	if (!clock)
		return -1;
	if (!clock->possible)
		return 1;
	if (!self->may_rewind)
		add_events(clock, *events, *count);
	else if (!self->scanned)
		*suspect = clock->near_zero || has_negative_times(*events, *count);
	if (clock->shifts || clock->period_ns)
		return repair_batch(self, clock, events, *count, error);
	self->latest_ns = clock->highest_ns;
	return 1;
}

static int next(struct event_source *source, const struct mlpd_event **events, size_t *count,
                struct mlpd_error *error)
{
	struct windows_clock_source *self = (struct windows_clock_source *)source;
	uint64_t returned = self->position;
	bool suspect = false;
	int result = read_batch(self, events, count, &suspect, error);

	if (!suspect)
		return result;
	if (find_overflows(self, error) < 0)
		return -1;

	/* Skip the events that were returned before the scan; they needed no repair. */
	do
		result = read_batch(self, events, count, &suspect, error);
	while (result > 0 && self->position <= returned);
	if (result > 0) {
		size_t fresh = (size_t)(self->position - returned);

		*events += *count - fresh;
		*count = fresh;
	}
	return result;
}

static int rewind_source(struct event_source *source, struct mlpd_error *error)
{
	struct windows_clock_source *self = (struct windows_clock_source *)source;

	self->processes = 0;
	self->position = 0;
	return self->upstream->rewind(self->upstream, error);
}

/* Times can be repaired only in events that are decoded. */
static int keep_encoded(struct event_source *source, const uint64_t *offsets, size_t count,
                        struct mlpd_error *error)
{
	struct windows_clock_source *self = (struct windows_clock_source *)source;

	vec_each(clock, &self->clocks)
		if (clock->shifts || clock->period_ns)
			return 0;
	return event_source_keep_encoded(self->upstream, offsets, count, error);
}

void windows_clock_source_open(struct windows_clock_source *self, struct event_source *upstream,
                               bool may_rewind)
{
	*self = (struct windows_clock_source){.source = {next, rewind_source, keep_encoded},
	                                      .upstream = upstream,
	                                      .may_rewind = may_rewind};
}

bool windows_clock_source_estimates(const struct windows_clock_source *self)
{
	vec_each(clock, &self->clocks)
		if (clock->estimated)
			return true;
	return false;
}

void windows_clock_source_free(struct windows_clock_source *self)
{
	free(self->clocks.items);
	free(self->events.items);
}
