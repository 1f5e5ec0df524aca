#include "tests/rig/mutate.h"

#include "base/compiler.h"
#include "tests/rig/dice.h"
#include "wire/kinds.h"

#define MAX_SEEN 64

/* How many words at the start of an event's member are numbers, and not pointers. */
static const uint8_t plain_words[MLPD_AOT_ID + 1] = {
	[MLPD_ALLOC] = 4,
	[MLPD_GC_PHASE] = 1,
	[MLPD_GC_RESIZE] = 1,
	[MLPD_HANDLE_CREATE] = 3,
	[MLPD_HANDLE_DESTROY] = 2,
	[MLPD_FINALIZE_START] = 1,
	[MLPD_FINALIZE_END] = 1,
	[MLPD_CLASS_LOAD] = 2,
	[MLPD_VTABLE_LOAD] = 3,
	[MLPD_ENTER] = 1,
	[MLPD_LEAVE] = 1,
	[MLPD_UNWIND] = 1,
	[MLPD_JIT] = 3,
	[MLPD_THROW] = 1,
	[MLPD_CLAUSE] = 4,
	[MLPD_MONITOR] = 2,
	[MLPD_HEAP_OBJECT] = 5,
	[MLPD_ROOT_RANGE_ADD] = 4,
	[MLPD_SYMBOL] = 2,
	[MLPD_BINARY] = 3,
	[MLPD_HELPER] = 3,
	[MLPD_COVERAGE_STATEMENT] = 5,
};

struct mutation {
	struct dice dice;
	uint64_t seen[MAX_SEEN]; /* numbers from earlier events */
	uint32_t kind;           /* if not 0, every event of this kind is changed alike */
};

static uint64_t other_number(struct mutation *m, struct dice *dice, uint64_t number)
{
	static const uint64_t edges[] = {
		0,          1,         INT32_MAX,  UINT32_MAX, 1ULL << 53,
		1ULL << 62, INT64_MAX, 1ULL << 63, UINT64_MAX, UINT64_MAX - 7};

	switch (roll(dice, 4)) {
	case 0:
		return edges[roll(dice, COUNT_OF(edges))];
	case 1:
		return number + edges[roll(dice, COUNT_OF(edges))];
	case 2:
		return number + (roll(dice, 17) - 8) * (1ULL << roll(dice, 32));
	default:
		return m->seen[roll(dice, MAX_SEEN)];
	}
}

/* Returns how many times to write the event. */
static uint64_t change_event(struct mutation *m, struct dice dice, struct mlpd_event *event)
{
	uint64_t words = plain_words[event->kind], choice = roll(&dice, 5 + 2 * words);
	uint64_t *number = choice == 2  ? &event->thread
	                   : choice < 5 ? &event->time_ns
	                                : &event->reserved[(choice - 5) / 2];

	if (choice < 2)
		return choice * (2 + roll(&dice, 3));
	*number = other_number(m, &dice, *number);
	return 1;
}

/* The writer leaves out an event that its version cannot hold. */
static struct bytes change_events(struct mutation *m, const uint8_t *data, size_t size)
{
	struct mlpd_reader *reader = mlpd_reader_open_memory(data, size, NULL, NULL);
	struct draft draft = draft_open(0);
	const struct mlpd_event *read;
	struct dice alike = {.seed = roll(&m->dice, UINT64_MAX)};
	uint64_t odds = 1 + size / (20U << roll(&m->dice, 3));

	CHECK(reader);
	for (int result; (result = mlpd_reader_next(reader, &read, NULL));) {
		if (result < 0 || read->kind == MLPD_BUFFER)
			continue;

		struct mlpd_event event = *read;
		uint64_t copies = 1;
		if (event.kind == m->kind)
			copies = change_event(m, alike, &event);
		else if (event.kind != MLPD_HEADER && !roll(&m->dice, odds))
			copies = change_event(m, (struct dice){.seed = roll(&m->dice, UINT64_MAX)},
			                      &event);
		for (size_t i = 0; i < plain_words[event.kind]; i++)
			m->seen[roll(&m->dice, MAX_SEEN)] = event.reserved[i];
		m->seen[roll(&m->dice, MAX_SEEN)] = event.thread;
		while (copies--)
			mlpd_writer_write(draft.writer, &event, NULL);
	}
	mlpd_reader_close(reader);
	return draft_close(draft);
}

/* Picks a buffer whose length is right, and gives its size with the header. */
static size_t pick_buffer(struct dice *dice, const uint8_t *data, size_t size, size_t *at)
{
	size_t from = roll(dice, size);
	const uint8_t *found = memmem(data + from, size - from, BUFFER_MAGIC, MAGIC_BYTES);
	uint32_t length;

	if (!found)
		found = memmem(data, size, BUFFER_MAGIC, MAGIC_BYTES);
	if (!found || (size_t)(data + size - found) < BUFFER_HEADER)
		return 0;
	*at = (size_t)(found - data);
	memcpy(&length, found + LENGTH_AT, sizeof(length));
	return length <= size - *at - BUFFER_HEADER ? BUFFER_HEADER + length : 0;
}

/* Changes the bytes of one buffer and mends its length, or moves or copies it to the end. */
static struct bytes change_buffer(struct dice *dice, const uint8_t *data, size_t size)
{
	size_t at, whole = pick_buffer(dice, data, size, &at);
	struct bytes changed = {0};
	uint64_t choice = roll(dice, 6);

	if (whole <= BUFFER_HEADER)
		return changed;
	append(&changed, data, choice == 0 ? at : at + whole);
	if (choice > 1) {
		static const char room[64];
		size_t body = whole - BUFFER_HEADER;

		append(&changed, room, sizeof(room));

		uint32_t length = (uint32_t)LLVMFuzzerMutate(
			(uint8_t *)changed.data + at + BUFFER_HEADER, body, body + sizeof(room));
		memcpy(changed.data + at + LENGTH_AT, &length, sizeof(length));
		changed.size = at + BUFFER_HEADER + length;
	}
	append(&changed, data + at + whole, size - at - whole);
	if (choice <= 1)
		append(&changed, data + at, whole);
	return changed;
}

size_t mutate_trace(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
	struct mutation m = {.dice.seed = seed};
	uint64_t choice = roll(&m.dice, 10);
	struct bytes changed = {0};

	if (size <= COMMAND_AT || memcmp(data, FILE_MAGIC, MAGIC_BYTES) != 0 || choice < 2)
		return LLVMFuzzerMutate(data, size, capacity);
	if (choice == 2) {
		data[COMMAND_AT] = (uint8_t)roll(&m.dice, UINT8_MAX);
		return size;
	}
	if (choice < 5)
		m.kind = MLPD_ALLOC + (uint32_t)roll(&m.dice, MLPD_AOT_ID - MLPD_ALLOC);
	changed = choice < 7 ? change_events(&m, data, size) : change_buffer(&m.dice, data, size);
	if (changed.size && changed.size <= capacity)
		memcpy(data, changed.data, size = changed.size);
	else
		size = LLVMFuzzerMutate(data, size, capacity);
	free(changed.data);
	return size;
}
