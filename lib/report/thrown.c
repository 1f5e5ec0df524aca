/*
 * Allocations, moves and throws are sorted by address and time. A throw that finds a move before it
 * becomes a throw of the old address in another round.
 */
#include "report/thrown.h"

#define FILTER_BITS (1U << 23)
#define MAX_MOVES 8
#define MAX_ARRIVALS 1024

/* The kinds of record. Its `number` is the class's label, or where the object came from. */
enum {
	ALLOCATED,
	MOVED,
	THROWN
};

/* One round through the sorted records. */
struct round {
	struct thrown *thrown;
	struct report *report;
	TABLE(struct record) arrivals; /* the latest at each address of the recent tracks */
	struct sorter next;
	bool has_next, needs_next;
};

static bool has_bit(const uint64_t *bits, uint64_t hash)
{
	return bits[hash % FILTER_BITS / 64] >> hash % 64 & 1;
}

static void set_bit(uint64_t *bits, uint64_t hash)
{
	bits[hash % FILTER_BITS / 64] |= (uint64_t)1 << hash % 64;
}

static bool may_be_thrown(const struct thrown *thrown, uint64_t address)
{
	uint64_t hash = hash_mix(0, address);

	return has_bit(thrown->addresses, hash) && has_bit(thrown->addresses, hash >> 32);
}

void thrown_preview(struct thrown *thrown, struct report *report, const struct mlpd_event *event)
{
	uint64_t hash = hash_mix(0, event->thrown.object);

	if (!thrown->addresses)
		thrown->addresses = calloc(FILTER_BITS / 64, sizeof(*thrown->addresses));
	report_check(report, thrown->addresses);
	if (!thrown->addresses)
		return;
	set_bit(thrown->addresses, hash);
	set_bit(thrown->addresses, hash >> 32);
}

/* Times are doubled, so that a throw sorts behind an arrival of the same time. */
static struct record record_of(uint32_t kind, uint64_t address, uint64_t twice_ns, uint64_t number)
{
	return (struct record){twice_ns | (kind == THROWN), .track = (uint32_t)hash_mix(0, address),
	                       .kind = kind & 3, .address = address, number};
}

static void add(struct sorter *sorter, struct report *report, struct record record)
{
	if (!report->doc.failed)
		report_check(report, sorter_add(sorter, &record, &report->error) == 0);
}

void thrown_take(struct thrown *thrown, struct report *report, const struct mlpd_event *e)
{
	struct sorter *sorter = &thrown->sorter;
	uint64_t twice_ns = e->time_ns << 1;

	/* Among sampled allocations, the last at an address need not be the exception. */
	if (!thrown->addresses || !(report->summary.kinds & KIND_BIT(MLPD_ALLOC)) ||
	    report->process->sampling.alloc_mean) {
		thrown->unknown += e->kind == MLPD_THROW;
	} else if (e->kind == MLPD_THROW) {
		add(sorter, report, record_of(THROWN, e->thrown.object, twice_ns, 0));
	} else if (e->kind == MLPD_GC_MOVES) {
		for (size_t i = 0; i < e->moves.count; i++) {
			const struct mlpd_move *move = &e->moves.items[i];

			if (!may_be_thrown(thrown, move->to))
				continue;
			add(sorter, report, record_of(MOVED, move->to, twice_ns, move->from));
			thrown->has_moves = true;
		}
	} else if (may_be_thrown(thrown, e->alloc.object)) {
		uint32_t label = report_class(report, e->alloc.klass, e->alloc.vtable, e->time_ns);

		add(sorter, report, record_of(ALLOCATED, e->alloc.object, twice_ns, label));
	}
}

static void take_arrival(struct round *round, const struct record *record)
{
	size_t count = round->arrivals.count;

	/* Addresses share a track only by chance, and no earlier track comes again. */
	if (count >= MAX_ARRIVALS && round->arrivals.items[count - 1].track != record->track)
		table_free(&round->arrivals);

	struct record *latest = table_get(&round->arrivals, record->address, *record);
	report_check(round->report, latest);
	if (latest)
		*latest = *record;
	if (round->has_next)
		add(&round->next, round->report, *record);
}

static void take_throw(struct round *round, const struct record *record)
{
	const struct record *arrival = table_find(&round->arrivals, record->address);

	if (arrival && arrival->kind == ALLOCATED) {
		tally_add(&round->thrown->classes, round->report, arrival->number, 1, 0);
	} else if (arrival && round->has_next) {
		add(&round->next, round->report,
		    record_of(THROWN, arrival->number, arrival->time_ns, 0));
		round->needs_next = true;
	} else {
		round->thrown->unknown++;
	}
}

/* Replaces the sorter with that of the next round, and returns whether there is to be one. */
static bool play_round(struct thrown *thrown, struct report *report, bool follows_moves)
{
	struct round round = {thrown, report, .has_next = follows_moves};
	struct record record;
	int result = sorter_finish(&thrown->sorter, &report->error);

	while (result >= 0 && (result = sorter_next(&thrown->sorter, &record, &report->error)) > 0)
		(record.kind == THROWN ? take_throw : take_arrival)(&round, &record);
	table_free(&round.arrivals);
	sorter_free(&thrown->sorter);
	thrown->sorter = round.next;
	return report_check(report, result == 0) && round.needs_next;
}

void thrown_settle(struct thrown *thrown, struct report *report)
{
	size_t moves = 0;

	while (!report->doc.failed &&
	       play_round(thrown, report, thrown->has_moves && moves < MAX_MOVES))
		moves++;
	sorter_free(&thrown->sorter);
	thrown->sorter = (struct sorter){0};
	thrown->has_moves = false;
}

void thrown_free(struct thrown *thrown)
{
	free(thrown->addresses);
	sorter_free(&thrown->sorter);
	tally_free(&thrown->classes);
}
