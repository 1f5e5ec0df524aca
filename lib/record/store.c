/* Picks the drain's output by the options, and finishes it. */
#include "record/store.h"

#include "base/libc.h"

int record_store_open(struct record_store *store, pid_t pid, struct mlpd_error *error)
{
	struct record_file *file = store->file;
	const struct retention *retention = &file->plan->retention;

	if (!retention_option(retention)) {
		int fd = record_file_begin(file, error);

		store->output = &store->plain.output;
		return fd < 0 ? -1
		              : fd_output_open(&store->plain, fd,
		                               file->cli->gzip && !file->plan->convert_to, error);
	}
	record_series_open(&store->series, file, pid);
	if (retention->last_ns) {
		flight_open(&store->flight, &store->series, retention);
		store->output = &store->flight.output;
	} else {
		rotation_open(&store->rotation, &store->series, retention->rotate);
		store->output = &store->rotation.output;
	}
	return 0;
}

/* The flight recorder's last file gets the output's own name, unless that is a pattern. */
static bool ends_in_series(const struct record_store *store)
{
	return store->output == &store->rotation.output ||
	       (store->output == &store->flight.output && strchr(basename(store->file->path), '%'));
}

static int close_flight(struct record_store *store, struct mlpd_error *error)
{
	int result = 0;

	if (ends_in_series(store)) {
		flight_save(&store->flight, "the recording has ended");
	} else {
		int fd = record_file_begin(store->file, error);

		result = fd < 0 ? -1 : flight_write(&store->flight, fd, error);
	}
	store->has_lost = !flight_close(&store->flight);
	return result;
}

int record_store_close(struct record_store *store, struct mlpd_error *error)
{
	if (store->output == &store->rotation.output)
		store->has_lost = !rotation_close(&store->rotation);
	else if (store->output == &store->flight.output && close_flight(store, error) < 0)
		return -1;
	return store->file->fd >= 0 ? record_file_close(store->file, error) : 0;
}

void record_store_name(const struct record_store *store, struct out *name)
{
	if (store->output == &store->rotation.output)
		record_series_glob(&store->series, name);
	else
		out_text(name, ends_in_series(store) ? store->series.path.data : store->file->name);
}

bool record_store_operand(const struct record_store *store, struct out *words)
{
	const struct record_series *series = &store->series;

	if (ends_in_series(store) ? !series->closed.count : !store->file->path)
		return false;
	if (store->output == &store->rotation.output)
		record_series_glob(series, words);
	else
		out_shell_path(words, ends_in_series(store)
		                              ? series->closed.items[series->closed.count - 1].path
		                              : store->file->name);
	return true;
}

void record_store_free(struct record_store *store)
{
	fd_output_free(&store->plain);
	record_series_free(&store->series);
}
