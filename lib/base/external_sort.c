/* Sorts runs of records in memory, spills them to a temporary file, and merges the runs. */
#include "base/external_sort.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/compiler.h"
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

/* Writes or reads `size` bytes at that offset in the file. */
static int transfer(struct sorter *sorter, bool write, char *bytes, size_t size, uint64_t offset,
                    struct mlpd_error *error)
{
	for (size_t done = 0; done < size;) {
		off_t at = (off_t)(offset + done);
		ssize_t length = write ? pwrite(sorter->fd, bytes + done, size - done, at)
		                       : pread(sorter->fd, bytes + done, size - done, at);

		if (length > 0)
			done += (size_t)length;
		else if (!length || errno != EINTR)
			return file_error(error, length ? errno : EIO);
	}
	return 0;
}

static int by_group_and_time(const void *left, const void *right)
{
	const struct sort_key *a = left, *b = right;

	return a->group != b->group ? COMPARE(a->group, b->group) : COMPARE(a->time_ns, b->time_ns);
}

static int by_key(const void *left, const void *right)
{
	const struct sort_key *a = left, *b = right;
	int order = by_group_and_time(a, b);

	return order ? order : COMPARE(a->arrival, b->arrival);
}

static void sort_records(struct sorter *sorter)
{
	char *records = sorter->records.items;
	size_t size = sorter->record_size, sorted = size;

	/* One busy thread fills whole runs with calls, which are in order already. */
	while (sorted < sorter->records.count &&
	       by_group_and_time(records + sorted - size, records + sorted) <= 0)
		sorted += size;
	if (sorted < sorter->records.count)
		qsort(records, sorter->run_length, size, by_key);
}

static int spill(struct sorter *sorter, struct mlpd_error *error)
{
	size_t size = sorter->records.count;
	struct sorted_run run = {.offset = sorter->file_size, .left = size};

	sort_records(sorter);
	if ((!sorter->has_file && open_file(sorter, error) < 0) ||
	    transfer(sorter, true, sorter->records.items, size, run.offset, error) < 0)
		return -1;
	sorter->file_size += size;
	sorter->records.count = sorter->run_length = 0;
	return vec_push(&sorter->runs, run) ? 0 : error_memory(error);
}

int sorter_add(struct sorter *sorter, const struct sort_key *key, size_t record_size,
               struct mlpd_error *error)
{
	sorter->record_size = record_size;
	if (sorter->run_length == RUN_RECORDS && spill(sorter, error) < 0)
		return -1;
	if (!vec_reserve(&sorter->records, sorter->records.count + record_size))
		return error_memory(error);

	struct sort_key *copy =
		memcpy(sorter->records.items + sorter->records.count, key, record_size);
	copy->arrival = sorter->run_length++;
	sorter->records.count += record_size;
	return 0;
}

static int refill(struct sorter *sorter, struct sorted_run *run, struct mlpd_error *error)
{
	size_t size = run->left < sorter->window_size ? (size_t)run->left : sorter->window_size;

	if (transfer(sorter, false, run->window, size, run->offset, error) < 0)
		return -1;
	run->next = run->window;
	run->end = run->window + size;
	run->offset += size;
	run->left -= size;
	return 0;
}

/* The window of an earlier run has a lower address, which keeps the order of arrival. */
static bool comes_first(const struct sorted_run *a, const struct sorted_run *b)
{
	int order = by_group_and_time(a->next, b->next);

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
	sorter->window_size = (count < RUN_RECORDS ? RUN_RECORDS / count : 1) * sorter->record_size;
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

int sorter_next(struct sorter *sorter, void *record, struct mlpd_error *error)
{
	struct sorted_run *run = sorter->runs.items;

	if (!sorter->runs.count)
		return 0;
	memcpy(record, run->next, sorter->record_size);
	run->next += sorter->record_size;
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
	*sorter = (struct sorter){0};
}
