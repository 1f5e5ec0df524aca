/*
 * Matches throws with allocations by sorting both, and moves, by address and time. A throw that
 * follows a move to its address is retried with the old address in another round.
 */
#include "trace/thrown_classes.h"

#include "base/error.h"
#include "base/hash.h"

#define FILTER_BITS (1U << 23)
#define MAX_MOVES 8
#define MAX_ARRIVALS 1024

/* The key's group is a hash of the address. Its time is doubled, plus 1 for a throw. */
struct address_event {
	struct sort_key key;
	uint64_t address;
	enum {
		ALLOCATED,
		MOVED,
		THROWN
	} kind;
	union {
		struct class_id klass;
		uint64_t moved_from;
		struct throw_context context;
	};
};

/* One round through the sorted events. */
struct thrown_round {
	thrown_callback *callback;
	void *client;
	TABLE(struct address_event) arrivals; /* the latest at each address of the recent groups */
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

static bool may_be_thrown(const struct thrown_classes *thrown, uint64_t address)
{
	uint64_t hash = hash_mix(0, address);

	return has_bit(thrown->addresses, hash) && has_bit(thrown->addresses, hash >> 32);
}

bool thrown_classes_preview(struct thrown_classes *thrown, const struct mlpd_event *event)
{
	uint64_t hash = hash_mix(0, event->thrown.object);

	if (!thrown->addresses)
		thrown->addresses = calloc(FILTER_BITS / 64, sizeof(*thrown->addresses));
	if (!thrown->addresses)
		return false;
	set_bit(thrown->addresses, hash);
	set_bit(thrown->addresses, hash >> 32);
	return true;
}

/* With sampled allocations, the last allocation at an address need not be the exception. */
void thrown_classes_begin(struct thrown_classes *thrown, const struct process *process)
{
	thrown->kinds = 0;
	if (thrown->addresses && process->has_thrown_classes)
		thrown->kinds = KIND_BIT(MLPD_SYMBOL);
	else if (thrown->addresses && process->kinds & KIND_BIT(MLPD_ALLOC) &&
	         !process->sampling.alloc_mean)
		thrown->kinds = KIND_BIT(MLPD_ALLOC) | KIND_BIT(MLPD_GC_MOVES);
	thrown->has_moves = false;
}

/* A throw sorts after an allocation or move of the same time. */
static int add(struct sorter *sorter, struct address_event event, uint64_t time_ns,
               struct mlpd_error *error)
{
	event.key.time_ns = 2 * time_ns + (event.kind == THROWN ? 1 : 0);
	event.key.group = (uint32_t)hash_mix(0, event.address);
	return sorter_add(sorter, &event.key, sizeof(event), error);
}

static int add_object(struct thrown_classes *thrown, uint64_t address, struct class_id klass,
                      uint64_t time_ns, struct mlpd_error *error)
{
	struct address_event event = {.address = address, .kind = ALLOCATED, .klass = klass};

	return may_be_thrown(thrown, address) ? add(&thrown->sorter, event, time_ns, error) : 0;
}

int thrown_classes_add_objects(struct thrown_classes *thrown, const struct mlpd_event *e,
                               struct mlpd_error *error)
{
	if (e->kind == MLPD_ALLOC)
		return add_object(thrown, e->alloc.object,
		                  class_id_of(e->alloc.klass, e->alloc.vtable), e->time_ns, error);
	if (e->kind == MLPD_SYMBOL) {
		struct annotation annotation = annotation_read(e);

		return annotation.kind == ANNOTATION_THROWN
		               ? add_object(thrown, annotation.thrown.object,
		                            class_id_of(annotation.thrown.klass, 0), e->time_ns,
		                            error)
		               : 0;
	}
	for (size_t i = 0; i < e->moves.count; i++) {
		const struct mlpd_move *move = &e->moves.items[i];
		struct address_event event = {
			.address = move->to, .kind = MOVED, .moved_from = move->from};

		if (!may_be_thrown(thrown, move->to))
			continue;
		thrown->has_moves = true;
		if (add(&thrown->sorter, event, e->time_ns, error) < 0)
			return -1;
	}
	return 0;
}

int thrown_classes_add_throw(struct thrown_classes *thrown, const struct mlpd_event *e,
                             struct throw_context context, struct mlpd_error *error)
{
	struct address_event event = {
		.address = e->thrown.object, .kind = THROWN, .context = context};

	return add(&thrown->sorter, event, e->time_ns, error);
}

static int on_arrival(struct thrown_round *round, const struct address_event *event,
                      struct mlpd_error *error)
{
	size_t count = round->arrivals.count;

	/* Addresses share a group only by chance, and no earlier group comes again. */
	if (count >= MAX_ARRIVALS && round->arrivals.items[count - 1].key.group != event->key.group)
		table_free(&round->arrivals);

	struct address_event *latest = table_get(&round->arrivals, event->address, *event);
	if (!latest)
		return error_memory(error);
	*latest = *event;
	return round->has_next ? sorter_add(&round->next, &event->key, sizeof(*event), error) : 0;
}

static int on_throw(struct thrown_round *round, struct address_event event,
                    struct mlpd_error *error)
{
	const struct address_event *arrival = table_find(&round->arrivals, event.address);

	if (arrival && arrival->kind == MOVED && round->has_next) {
		round->needs_next = true;
		event.address = arrival->moved_from;
		return add(&round->next, event, arrival->key.time_ns / 2, error);
	}
	if (arrival && arrival->kind == ALLOCATED)
		round->callback(round->client, &event.context, arrival->klass,
		                arrival->key.time_ns / 2);
	else
		round->callback(round->client, &event.context, (struct class_id){0}, 0);
	return 0;
}

static int run_round(struct sorter *sorter, struct thrown_round *round, struct mlpd_error *error)
{
	struct address_event event;
	int result = sorter_finish(sorter, error);

	while (result >= 0 && (result = sorter_next(sorter, &event, error)) > 0)
		result = event.kind == THROWN ? on_throw(round, event, error)
		                              : on_arrival(round, &event, error);
	table_free(&round->arrivals);
	return result;
}

int thrown_classes_finish(struct thrown_classes *thrown, thrown_callback *callback, void *client,
                          struct mlpd_error *error)
{
	bool needs_round = true;
	int result = 0;

	for (size_t moves = 0; result == 0 && needs_round; moves++) {
		struct thrown_round round = {.callback = callback,
		                             .client = client,
		                             .has_next = thrown->has_moves && moves < MAX_MOVES};

		result = run_round(&thrown->sorter, &round, error);
		sorter_free(&thrown->sorter);
		thrown->sorter = round.next;
		needs_round = round.needs_next;
	}
	sorter_free(&thrown->sorter);
	return result;
}

void thrown_classes_free(struct thrown_classes *thrown)
{
	free(thrown->addresses);
	sorter_free(&thrown->sorter);
}
