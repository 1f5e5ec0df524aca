/* The loops of mlpd-top, and what its keys do. */
#include "bin/top_view.h"

#include <poll.h>

#include "base/monotonic.h"
#include "bin/top_screen.h"

#define POLL_MS 50

struct interaction {
	struct top_view *view;
	struct top_tables tables;
	struct top_page page;
	size_t cursor;
	char *marked; /* the method under the cursor, which the cursor follows; NULL for the first
	               */
	bool is_paused;
};

static void set_text(struct interaction *state, char **field, const char *text)
{
	char *copy = text ? strdup(text) : NULL;

	cli_check_memory(state->view->cli, copy || !text);
	free(*field);
	*field = copy;
}

static const char *method_at(const struct interaction *state, size_t row)
{
	return row < state->tables.methods.count ? state->tables.methods.items[row].name : NULL;
}

/* The threads are chosen from the busiest on, and after the last come all together. */
static uint64_t next_thread(const struct top_tables *tables, uint64_t chosen)
{
	size_t next = 0;

	while (chosen && next < tables->threads.count &&
	       tables->threads.items[next++].key != chosen)
		continue;
	return next < tables->threads.count ? tables->threads.items[next].key : 0;
}

static void apply_key(struct interaction *state, enum top_key key)
{
	struct top_choice *choice = &state->view->choice;
	const char *neighbour =
		method_at(state, key == TOP_KEY_UP ? state->cursor - 1 : state->cursor + 1);

	if (key == TOP_KEY_SORT) {
		choice->by_total = !choice->by_total;
		set_text(state, &state->marked, NULL);
	} else if (key == TOP_KEY_PAUSE) {
		state->is_paused = !state->is_paused;
		feed_hold(state->view->feed, state->is_paused);
	} else if (key == TOP_KEY_NEXT_THREAD) {
		choice->thread = next_thread(&state->tables, choice->thread);
	} else if ((key == TOP_KEY_UP || key == TOP_KEY_DOWN) && neighbour) {
		set_text(state, &state->marked, neighbour);
	} else if (key == TOP_KEY_CALLERS && method_at(state, state->cursor)) {
		set_text(state, &choice->callee, method_at(state, state->cursor));
		set_text(state, &state->marked, NULL);
	} else if (key == TOP_KEY_BACK && choice->callee) {
		set_text(state, &state->marked, choice->callee);
		set_text(state, &choice->callee, NULL);
	} else if (key == TOP_KEY_BACK) {
		choice->thread = 0;
	}
}

static const char *remark(const struct interaction *state)
{
	const struct feed *feed = state->view->feed;

	if (state->is_paused)
		return "paused";
	if (feed->has_ended)
		return "ended";
	return feed->is_live ? NULL : "reading";
}

static void redraw(struct interaction *state)
{
	struct top_view *view = state->view;
	const char *status = remark(state);

	feed_fill(view->feed, &state->tables, &view->choice);
	state->cursor = 0;
	for (size_t i = 0; state->marked && method_at(state, i); i++)
		if (strcmp(method_at(state, i), state->marked) == 0)
			state->cursor = i;
	cli_check_memory(view->cli, top_page_lay_out(&state->page, &state->tables, &view->choice,
	                                             (struct top_layout){screen_height(),
	                                                                 state->cursor, status}));
	screen_draw(&state->page);
}

/* A trace that was finished from the start stays on the screen, and so does a paused one. */
static bool is_over(const struct interaction *state)
{
	const struct feed *feed = state->view->feed;

	return *state->view->stop ||
	       (feed->has_ended && !state->is_paused && (feed->is_live || feed->failure.code));
}

void top_view_interact(struct top_view *view)
{
	struct interaction state = {.view = view};
	enum top_key key = TOP_KEY_NONE;
	const char *shown = NULL;

	for (uint64_t due_ms = 0; key != TOP_KEY_QUIT && !is_over(&state);) {
		apply_key(&state, key);
		if (key != TOP_KEY_NONE || monotonic_ms() >= due_ms || remark(&state) != shown ||
		    !state.tables.has_process) {
			shown = remark(&state);
			redraw(&state);
			due_ms = monotonic_ms() + view->interval_ms;
		}
		key = screen_read_key(POLL_MS);
	}
	top_tables_free(&state.tables);
	top_page_free(&state.page);
	free(state.marked);
	set_text(&state, &view->choice.callee, NULL);
	view->choice.thread = 0;
	view->width = screen_width();
	view->height = screen_height() - 1;
}

bool top_view_print(struct top_view *view, struct output *output)
{
	struct top_tables tables = {0};
	struct top_page page = {0};
	struct mlpd_error error;

	feed_fill(view->feed, &tables, &view->choice);

	bool has_begun = tables.has_process;
	if (has_begun) {
		struct out *out = output_stream(output);

		cli_check_memory(view->cli, top_page_lay_out(&page, &tables, &view->choice,
		                                             (struct top_layout){view->height,
		                                                                 SIZE_MAX, NULL}));
		vec_each(line, &page.lines) {
			const char *text = page.text.data + line->start;

			out_bytes(out, text, top_line_fit(text, view->width));
			out_char(out, '\n');
		}
		out_char(out, '\n');
		output_check(output, sink_flush(&output->sink, &error), &error);
	}
	top_tables_free(&tables);
	top_page_free(&page);
	return has_begun;
}

void top_view_repeat(struct top_view *view, struct output *output, uint64_t count)
{
	uint64_t due_ms = monotonic_ms() + view->interval_ms, printed = 0;

	while (!*view->stop && (!count || printed < count)) {
		if (view->feed->has_ended) {
			top_view_print(view, output);
			return;
		}
		if (view->feed->is_live && monotonic_ms() >= due_ms) {
			printed += top_view_print(view, output);
			due_ms = monotonic_ms() + view->interval_ms;
		} else {
			poll(NULL, 0, POLL_MS);
		}
	}
}
