/* Packs each thread's switches into blocks, and searches the blocks. */
#include "trace/switches.h"

#include "wire/leb128.h"

#define BLOCK_BYTES 192

/* A thread's buffers can be out of order, so a switch to an earlier time begins a block. */
bool switches_add(struct switches *switches, uint64_t id, struct span_switch next)
{
	struct thread_switches *thread =
		table_get(&switches->by_thread, id, (struct thread_switches){0});

	if (!thread || !vec_reserve(&thread->bytes, thread->bytes.count + 2UL * LEB128_MAX_BYTES))
		return false;

	struct span_switch last = thread->last;
	size_t end = thread->bytes.count, blocks = thread->blocks.count;
	thread->last = next;
	if (!blocks || next.time_ns < last.time_ns ||
	    end - thread->blocks.items[blocks - 1].start >= BLOCK_BYTES)
		return vec_push(&thread->blocks, ((struct switch_block){next, end, end}));

	uint8_t *bytes = thread->bytes.items;
	end += leb128_write(bytes + end, next.time_ns - last.time_ns);
	end += leb128_write(bytes + end, next.span);
	thread->bytes.count = thread->blocks.items[blocks - 1].end = end;
	return true;
}

static int by_time(const void *left, const void *right)
{
	const struct switch_block *a = left, *b = right;
	int order = COMPARE(a->first.time_ns, b->first.time_ns);

	order = order ? order : COMPARE(a->start, b->start);
	return order ? order : COMPARE(a->end, b->end);
}

void switches_finish(struct switches *switches)
{
	vec_each(thread, &switches->by_thread)
		vec_sort(&thread->blocks, by_time);
}

/* The number of blocks that begin at that time or earlier. */
static size_t count_begun(const struct thread_switches *thread, uint64_t time_ns)
{
	size_t low = 0, high = thread->blocks.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (thread->blocks.items[middle].first.time_ns <= time_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static uint64_t take_number(const struct thread_switches *thread, size_t *at)
{
	struct leb128 number = leb128_read(thread->bytes.items + *at, thread->bytes.count - *at);

	*at += number.length;
	return number.bits;
}

struct switch_interval switches_at(const struct switches *switches, uint64_t id, uint64_t time_ns)
{
	const struct thread_switches *thread = table_find(&switches->by_thread, id);
	size_t begun = thread ? count_begun(thread, time_ns) : 0;
	struct switch_interval found = {.last_ns = UINT64_MAX};

	if (thread && begun < thread->blocks.count)
		found.last_ns = thread->blocks.items[begun].first.time_ns - 1;
	if (!begun)
		return found;

	const struct switch_block *block = &thread->blocks.items[begun - 1];
	found.span = block->first.span;
	found.first_ns = block->first.time_ns;
	for (size_t at = block->start; at < block->end;) {
		uint64_t next_ns = found.first_ns + take_number(thread, &at);

		if (next_ns > time_ns) {
			found.last_ns = MIN(found.last_ns, next_ns - 1);
			break;
		}
		found.first_ns = next_ns;
		found.span = take_number(thread, &at);
	}
	return found;
}

void switches_free(struct switches *switches)
{
	vec_each(thread, &switches->by_thread) {
		free(thread->blocks.items);
		free(thread->bytes.items);
	}
	table_free(&switches->by_thread);
}
