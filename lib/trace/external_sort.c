#include "trace/external_sort.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "base/scratch.h"

#define RUN_RECORDS (1U << 17)

static int file_error(struct mlpd_error *error, int errnum)
{
	char what[200];

	snprintf(what, sizeof(what), "cannot sort the events in %s (set TMPDIR)", scratch_folder());
	return error_system(error, errnum, what);
}

static int open_file(struct sorter *sorter, struct mlpd_error *error)
{
	sorter->fd = scratch_open(0);
	sorter->has_file = sorter->fd >= 0;
	return sorter->has_file ? 0 : file_error(error, errno);
}

/* Writes or reads `count` records at that position in the file. */
static int transfer(struct sorter *sorter, bool write, struct record *records, size_t count,
                    uint64_t first, struct mlpd_error *error)
{
	size_t size = count * sizeof(*records);

	for (size_t done = 0; done < size;) {
		char *bytes = (char *)records + done;
		off_t offset = (off_t)(first * sizeof(*records) + done);
		ssize_t length = write ? pwrite(sorter->fd, bytes, size - done, offset)
		                       : pread(sorter->fd, bytes, size - done, offset);

		if (length > 0)
			done += (size_t)length;
		else if (!length || errno != EINTR)
			return file_error(error, length ? errno : EIO);
	}
	return 0;
}

static int by_place(const struct record *a, const struct record *b)
{
	return a->track != b->track ? COMPARE(a->track, b->track) : COMPARE(a->time_ns, b->time_ns);
}

static int by_place_and_arrival(const void *left, const void *right)
{
	const struct record *a = left, *b = right;
	int order = by_place(a, b);

	return order ? order : COMPARE(a->order, b->order);
}

static void sort_records(struct sorter *sorter)
{
	struct record *records = sorter->records.items;
	size_t sorted = 1;

	/* One busy thread fills whole runs with calls, which are in order already. */
	while (sorted < sorter->records.count &&
	       by_place(&records[sorted - 1], &records[sorted]) <= 0)
		sorted++;
	if (sorted < sorter->records.count)
		qsort(records, sorter->records.count, sizeof(*records), by_place_and_arrival);
}

static int spill(struct sorter *sorter, struct mlpd_error *error)
{
	size_t count = sorter->records.count;
	struct sorted_run run = {.first = sorter->spilled, .left = count};

	sort_records(sorter);
	if ((!sorter->has_file && open_file(sorter, error) < 0) ||
	    transfer(sorter, true, sorter->records.items, count, run.first, error) < 0)
		return -1;
	sorter->spilled += count;
	sorter->records.count = 0;
	return vec_push(&sorter->runs, run) ? 0 : error_memory(error);
}

int sorter_add(struct sorter *sorter, const struct record *record, struct mlpd_error *error)
{
	if (sorter->records.count == RUN_RECORDS && spill(sorter, error) < 0)
		return -1;
	if (!vec_push(&sorter->records, *record))
		return error_memory(error);
	sorter->records.items[sorter->records.count - 1].order = (uint32_t)sorter->records.count;
	return 0;
}

static int refill(struct sorter *sorter, struct sorted_run *run, struct mlpd_error *error)
{
	size_t count = run->left < sorter->window_size ? (size_t)run->left : sorter->window_size;

	if (transfer(sorter, false, run->window, count, run->first, error) < 0)
		return -1;
	run->next = run->window;
	run->end = run->window + count;
	run->first += count;
	run->left -= count;
	return 0;
}

/* An earlier run has a lower window. */
static bool comes_first(const struct sorted_run *a, const struct sorted_run *b)
{
	int order = by_place(a->next, b->next);

	return order ? order < 0 : a->window < b->window;
}

static void sift_down(struct sorter *sorter, size_t parent)
{
	struct sorted_run *runs = sorter->runs.items;

	for (size_t child; (child = 2 * parent + 1) < sorter->runs.count; parent = child) {
		if (child + 1 < sorter->runs.count && comes_first(&runs[child + 1], &runs[child]))
			child++;
		if (comes_first(&runs[parent], &runs[child]))
			break;

		struct sorted_run moved = runs[parent];
		runs[parent] = runs[child];
		runs[child] = moved;
	}
}

int sorter_finish(struct sorter *sorter, struct mlpd_error *error)
{
	if (!sorter->records.count)
		return 0;
	if (!sorter->has_file) {
		struct sorted_run run = {.next = sorter->records.items,
		                         .end = sorter->records.items + sorter->records.count};

		sort_records(sorter);
		return vec_push(&sorter->runs, run) ? 0 : error_memory(error);
	}
	if (spill(sorter, error) < 0)
		return -1;

	size_t count = sorter->runs.count;
	sorter->window_size = count < RUN_RECORDS ? RUN_RECORDS / count : 1;
	if (!vec_reserve(&sorter->records, count * sorter->window_size))
		return error_memory(error);
	for (size_t i = count; i--;) {
		sorter->runs.items[i].window = sorter->records.items + i * sorter->window_size;
		if (refill(sorter, &sorter->runs.items[i], error) < 0)
			return -1;
		sift_down(sorter, i);
	}
	return 0;
}

int sorter_next(struct sorter *sorter, struct record *record, struct mlpd_error *error)
{
	struct sorted_run *run = sorter->runs.items;

	if (!sorter->runs.count)
		return 0;
	*record = *run->next++;
	if (run->next == run->end) {
		if (!run->left)
			*run = sorter->runs.items[--sorter->runs.count];
		else if (refill(sorter, run, error) < 0)
			return -1;
	}
	sift_down(sorter, 0);
	return 1;
}

void sorter_free(struct sorter *sorter)
{
	if (sorter->has_file)
		close(sorter->fd);
	free(sorter->records.items);
	free(sorter->runs.items);
}
