/* Opens an input file, stacks its event sources, and reports progress and damage. */
#include "cli/input.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/monotonic.h"
#include "base/scratch.h"
#include "cli/calendar.h"
#include "cli/part_files.h"
#include "filter/span_filter.h"
#include "runtime/annotations.h"
#include "stream/sink.h"
#include "trace/date.h"

#define COPY_BYTES (64 << 10)
#define MAX_FAULTS_SHOWN 5
#define FIRST_PROGRESS_MS 1000
#define NEXT_PROGRESS_MS 200
#define BATCHES_PER_CLOCK 64
#define FOLLOW_PAUSE_US 100000

static volatile sig_atomic_t stopped;

static void stop(int number)
{
	(void)number;
	stopped = 1;
}

static int wait_for_more(void *context)
{
	(void)context;
	if (!stopped)
		usleep(FOLLOW_PAUSE_US);
	return !stopped;
}

static void print_error(struct input *input, const struct mlpd_error *error)
{
	const char *name = input->parts_name.length ? input->part : input->name;

	if (error->line)
		cli_error(input->cli, "%s: line %" PRIu64 ": %s", name, error->line,
		          error->message);
	else if (error->offset)
		cli_error(input->cli, "%s: byte %" PRIu64 ": %s", name, error->offset,
		          error->message);
	else
		cli_error(input->cli, "%s: %s", name, error->message);
}

int input_check(struct input *input, int result, const struct mlpd_error *error)
{
	if (result >= 0)
		return result;
	print_error(input, error);
	exit(STATUS_FAILED);
}

static void show_progress(struct input *input)
{
	uint64_t position = mlpd_reader_position(input->reader);

	if (++input->batches % BATCHES_PER_CLOCK || monotonic_ms() < input->due_ms)
		return;
	input->due_ms = monotonic_ms() + NEXT_PROGRESS_MS;
	input->cli->progress_shown = true;
	fprintf(stderr, "\r%s: %s %" PRIu64 " MB", input->cli->tool->name,
	        input->passes ? "reading again," : "reading,", position / 1000000);
	if (position <= input->size && input->size)
		fprintf(stderr, " (%" PRIu64 "%%)", position * 100 / input->size);
	fputs("\033[K", stderr);
}

static void count_dropped(struct input *input, const struct mlpd_event *events, size_t count)
{
	for (const struct mlpd_event *e = events; e < events + count; e++) {
		if (e->kind != MLPD_SYMBOL || annotation_read(e).kind != ANNOTATION_DROPPED)
			continue;
		if (__builtin_add_overflow(input->dropped, annotation_read(e).value,
		                           &input->dropped))
			input->dropped = UINT64_MAX;
		input->most_dropped = MAX(input->most_dropped, input->dropped);
	}
}

static void find_size(struct input *input)
{
	struct stat status;
	int result = strcmp(input->part, "-") == 0 ? fstat(STDIN_FILENO, &status)
	                                           : stat(input->part, &status);

	input->size = result == 0 && S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0;
}

/* The last part is rewound and not opened again, so that each pass finds the same events. */
static int open_part(struct input *input, const char *path, struct mlpd_error *error)
{
	bool is_last = !part_files_next(input->cli, path);

	if (input->reader != input->last_reader)
		mlpd_reader_close(input->reader);
	input->part = path;
	find_size(input);
	if (is_last && input->last_reader) {
		input->reader = input->last_reader;
		return mlpd_reader_rewind(input->reader, error);
	}
	input->reader = mlpd_reader_open(path, &input->options, error);
	if (is_last)
		input->last_reader = input->reader;
	return input->reader ? 0 : -1;
}

static int next_in_file(struct input *input, const struct mlpd_event **events, size_t *count,
                        struct mlpd_error *error)
{
	int result;

	if (input->wants_progress)
		show_progress(input);
	while (!stopped && (result = mlpd_reader_next_batch(input->reader, events, count, error))) {
		/* A signal often stops --follow in mid-buffer, which is not damage. */
		if (result < 0 && stopped)
			break;
		if (result > 0)
			count_dropped(input, *events, *count);
		if (result > 0 || !error_is_passable(error))
			return result;
		input->cli->status = STATUS_DAMAGED;
		input->faults++;
		if (input->faults <= input->most_faults)
			continue;
		input->most_faults = input->faults;
		if (input->faults <= MAX_FAULTS_SHOWN)
			print_error(input, error);
	}
	return 0;
}

static int next(struct event_source *source, const struct mlpd_event **events, size_t *count,
                struct mlpd_error *error)
{
	struct input *input = (struct input *)source;
	const char *later;
	int result;

	while (!(result = next_in_file(input, events, count, error)) &&
	       (later = part_files_next(input->cli, input->part)))
		if (open_part(input, later, error) < 0)
			return -1;
	if (result)
		return result;
	cli_clear_progress(input->cli);
	input->passes++;
	return 0;
}

static int rewind_input(struct event_source *source, struct mlpd_error *error)
{
	struct input *input = (struct input *)source;

	input->faults = input->dropped = 0;
	return input->part == input->first_part ? mlpd_reader_rewind(input->reader, error)
	                                        : open_part(input, input->first_part, error);
}

static int keep_encoded(struct event_source *source, const uint64_t *offsets, size_t count,
                        struct mlpd_error *error)
{
	return mlpd_reader_keep_encoded(((struct input *)source)->reader, offsets, count, error);
}

/* Call once the filter is planned. */
static void check_patterns(struct input *input)
{
	struct out complaint = {0};

	input->cli->kinds_before |= input->filter.index.kinds;
	if (input->is_last &&
	    (selection_complain(&input->cli->selection, &input->filter.index, &complaint) ||
	     span_filter_complain(&input->cli->selection, &input->filter.index, &complaint)))
		cli_fail(input->cli, "%s", out_string(&complaint));
}

static void open_filter(struct input *input, enum input_mode mode)
{
	struct cli *cli = input->cli;
	enum filter_output output = cli->accepts_steps ? FILTER_STEPS : FILTER_PLAIN_EVENTS;
	struct mlpd_error error;

	filter_create(&input->filter, input->whole, &cli->selection,
	              cli->accepts_payloads ? FILTER_PAYLOADS : output);
	input->guesses = mode == INPUT_RESTARTABLE && guess_suits(&cli->selection);
	if (input->guesses) {
		input_check(input, guess_open(&input->guess, &input->filter, &error), &error);
		input->source = &input->guess.source;
		return;
	}
	input_check(input, filter_plan(&input->filter, &error), &error);
	native_source_open_plain(&input->plain, &input->filter.source);
	input->source = cli->copies_events ? &input->plain.source : &input->filter.source;
	check_patterns(input);
}

bool input_must_restart(struct input *input)
{
	struct mlpd_error error;

	if (!input->guesses || input->guess.stage == GUESS_FAILED)
		return false;

	bool restarts = input_check(input, guess_settle(&input->guess, &error), &error);
	check_patterns(input);
	return restarts;
}

/* Appends the times of the first and the last event, in the kind of time that the user has given.
 */
static void describe_extent(const struct filter *filter, struct out *out)
{
	const struct trace_index *index = &filter->index;

	if (!window_needs_date(&filter->selection->window) || !index->processes.count) {
		out_format(out, "%.3f to %.3f s", (double)filter->first_ns / 1e9,
		           (double)filter->last_ns / 1e9);
		return;
	}

	const struct process *first = index->processes.items[0];
	const struct process *last = index->processes.items[index->processes.count - 1];
	calendar_format(date_of(&first->header, first->header.zero_ns), out);
	out_text(out, " to ");
	calendar_format(date_of(&last->header, last->last_ns), out);
}

static void close_filter(struct input *input)
{
	struct filter *filter = &input->filter;
	struct out groups = {0}, extent = {0};

	if (filter->threadless_samples)
		cli_note(input->cli, "%s: dropped %" PRIu64 " samples whose thread is unknown: %s",
		         input->name, filter->threadless_samples,
		         "Mono records it only from data version 11, and not with perf events");
	input->cli->selected |= filter->state.selected;
	if (input->is_last && !input->cli->selected) {
		kind_set_list_groups(filter->index.kinds, &groups);
		describe_extent(filter, &extent);
		cli_fail(input->cli, "nothing is selected: %s runs from %s and holds %s%s",
		         input->name, out_string(&extent),
		         groups.length ? out_string(&groups) : "no events",
		         filter->state.matches.given[TARGET_CLASS]
		                 ? "; --class picks allocations, and in mlpd-heap objects"
		                 : "");
	}
	if (input->guesses)
		guess_free(&input->guess);
	filter_free(filter);
}

int input_copy_to_scratch(struct cli *cli, int fd, const char *name)
{
	char bytes[COPY_BYTES];
	int copy = scratch_open(0);
	ssize_t length = 0;

	while (copy >= 0 && (length = read(fd, bytes, sizeof(bytes))) > 0)
		if ((errno = sink_write_all(copy, bytes, (size_t)length)))
			copy = -1;
	if (length < 0)
		cli_fail(cli, "%s: cannot read: %s", name, strerror(errno));
	if (copy < 0 || lseek(copy, 0, SEEK_SET) < 0)
		cli_fail(cli, "%s: cannot keep a copy in %s: %s; set TMPDIR", name,
		         scratch_folder(), strerror(errno));
	return copy;
}

/* For cli->reads_twice: the copy of a pipe, from its start. Else -1. */
static int find_copy(struct cli *cli, const char *path, const char *name)
{
	bool standard = strcmp(path, "-") == 0;
	uint64_t known = map_get(&cli->copies, (uintptr_t)path);
	struct stat status;

	if (known)
		return lseek((int)known - 1, 0, SEEK_SET) < 0 ? -1 : (int)known - 1;
	if (!cli->reads_twice ||
	    (!standard && (stat(path, &status) < 0 || !S_ISFIFO(status.st_mode))))
		return -1;

	int fd = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		cli_fail(cli, "%s: cannot open: %s", name, strerror(errno));

	int copy = input_copy_to_scratch(cli, fd, name);
	close(fd);
	cli_check_memory(cli, map_set(&cli->copies, (uintptr_t)path, (uint64_t)copy + 1));
	return copy;
}

static void name_parts(struct input *input)
{
	size_t count = 0;

	for (const char *part = input->part; (part = part_files_next(input->cli, part));)
		count++;
	if (!count)
		return;
	out_format(&input->parts_name, "%s and %zu more", input->part, count);
	input->name = out_string(&input->parts_name);
}

static void open_with(struct input *input, struct cli *cli, const char *path, enum input_mode mode,
                      struct mlpd_reader_options options)
{
	bool standard = strcmp(path, "-") == 0;
	struct mlpd_error error;

	*input = (struct input){
		.file = {.next = next, .rewind = rewind_input, .keep_encoded = keep_encoded},
		.cli = cli,
		.name = standard ? "standard input" : path,
		.options = {.size = sizeof(options),
	                    .wait = options.wait,
	                    .context = options.context,
	                    .jobs = cli->jobs},
		.first_part = path,
		.part = path,
		.due_ms = monotonic_ms() + FIRST_PROGRESS_MS};

	bool selects = input->selects = !selection_is_everything(&cli->selection);
	bool rewinds = mode == INPUT_REWINDABLE || mode == INPUT_RESTARTABLE || selects;
	name_parts(input);
	parts_source_open(&input->joined, &input->file);
	windows_clock_source_open(&input->repaired, &input->joined.source, rewinds);
	native_source_open(&input->native, &input->repaired.source);
	input->source = input->whole = &input->native.source;
	/* A plain copy keeps even a clock that overflows, so that it gives the same bytes. */
	if (cli->copies_events)
		input->source = rewinds ? &input->repaired.source : &input->file;
	if (selects && mode == INPUT_FOLLOW)
		cli_misuse(cli, "--follow cannot select a part, since names can come late");
	input->is_last = path == cli->files.items[cli->files.count - 1];
	if (rewinds)
		input->options.flags = MLPD_READ_REWINDABLE;
	if (cli->accepts_steps || selects)
		input->options.flags |= MLPD_READ_STEPS;

	int fd = find_copy(cli, path, input->name);
	input->reader = fd >= 0 || standard ? mlpd_reader_open_fd(MAX(fd, STDIN_FILENO),
	                                                          &input->options, &error)
	                                    : mlpd_reader_open(path, &input->options, &error);
	input_check(input, input->reader ? 0 : -1, &error);
	if (mode == INPUT_FOLLOW) {
		/* Without SA_RESTART, so that a read from a pipe returns. */
		struct sigaction action = {.sa_handler = stop};

		sigaction(SIGINT, &action, NULL);
		sigaction(SIGTERM, &action, NULL);
	}
	input->wants_progress =
		!cli->quiet && !cli->no_progress && mode != INPUT_FOLLOW && isatty(STDERR_FILENO);
	find_size(input);
	if (selects)
		open_filter(input, mode);
}

void input_open(struct input *input, struct cli *cli, const char *path, enum input_mode mode)
{
	open_with(
		input, cli, path, mode,
		(struct mlpd_reader_options){.wait = mode == INPUT_FOLLOW ? wait_for_more : NULL});
}

void input_open_waiting(struct input *input, struct cli *cli, const char *path,
                        int (*wait)(void *context), void *context)
{
	open_with(input, cli, path, INPUT_ONCE,
	          (struct mlpd_reader_options){.wait = wait, .context = context});
}

bool input_next(struct input *input, const struct mlpd_event **events, size_t *count)
{
	struct mlpd_error error;

	return input_check(input, input->source->next(input->source, events, count, &error),
	                   &error);
}

void input_close(struct input *input)
{
	if (input->most_faults > MAX_FAULTS_SHOWN)
		cli_error(input->cli, "%s: damaged in %" PRIu64 " more places", input->name,
		          input->most_faults - MAX_FAULTS_SHOWN);
	if (input->most_dropped)
		cli_note(input->cli,
		         "%s: the agent had to drop %" PRIu64 " event%s while recording",
		         input->name, input->most_dropped, input->most_dropped == 1 ? "" : "s");
	if (input->joined.breaks)
		cli_note(
			input->cli,
			"%s: part %" PRIu64
			" does not go on where the part before it ends, so the recording shows as %" PRIu64
			" processes",
			input->name, input->joined.first_break, input->joined.breaks + 1);
	if (windows_clock_source_estimates(&input->repaired))
		cli_note(input->cli,
		         "%s: the clock overflowed, as on Windows, and its period had to be "
		         "estimated; what spans an overflow may seem too short",
		         input->name);
	if (input->selects)
		close_filter(input);
	windows_clock_source_free(&input->repaired);
	native_source_free(&input->native);
	native_source_free(&input->plain);
	parts_source_free(&input->joined);
	out_free(&input->parts_name);
	if (input->reader != input->last_reader)
		mlpd_reader_close(input->last_reader);
	mlpd_reader_close(input->reader);
}
