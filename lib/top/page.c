/* Words the summary, and shares the height among threads, spans and methods. */
#include "top/page.h"

#include <inttypes.h>

#include "base/units.h"
#include "base/utf8.h"

#define BYTES_PER_MIB (1U << 20)

/* Threads and spans each get at most this part of the height. */
#define SIDE_TABLE_SHARE 6

static void begin_line(struct top_page *page, enum top_line_style style)
{
	if (page->lines.count)
		out_char(&page->text, '\0');
	page->failed |= !vec_push(&page->lines, ((struct top_line){style, page->text.length}));
}

static double in_ms(uint64_t ns)
{
	return (double)ns / NS_PER_MS;
}

static void add_count(struct out *out, const char *name, bool is_known, uint64_t count)
{
	out_format(out, "  %s: ", name);
	if (is_known)
		out_unsigned(out, count);
	else
		out_char(out, '-');
}

static void add_summary(struct top_page *page, const struct top_tables *tables, const char *remark)
{
	struct out *out = &page->text;

	begin_line(page, TOP_PLAIN);
	out_format(out, "Process %" PRIu32 " at %.1f s. Last %.1f s: %" PRIu64 " sample%s",
	           tables->pid, in_ms(tables->age_ns) / 1000, in_ms(tables->window_ns) / 1000,
	           tables->samples, tables->samples == 1 ? "" : "s");
	if (tables->knows_cpu)
		out_format(out, ", CPU %.0f%%", percent(tables->cpu_ns, tables->window_ns));
	if (remark)
		out_format(out, " (%s)", remark);

	begin_line(page, TOP_PLAIN);
	if (tables->heap_bytes)
		out_format(out, "Heap: %.1f MiB", (double)tables->heap_bytes / BYTES_PER_MIB);
	else
		out_text(out, "Heap: -");
	add_count(out, "Throws", tables->has_throws, tables->throws);
	add_count(out, "Pauses", tables->has_pauses, tables->pauses.count);
	if (tables->pauses.count)
		out_format(out, ", %.1f ms in all, longest %.1f ms", in_ms(tables->pauses.total_ns),
		           in_ms(tables->pauses.max_ns));
}

/* The first row of `rows` that are shown, so that the marked one is among them. */
static size_t first_shown(size_t marked, size_t rows)
{
	return marked != SIZE_MAX && marked >= rows ? marked + 1 - rows : 0;
}

static void add_more(struct top_page *page, size_t count, size_t rows)
{
	if (count > rows)
		out_format(&page->text, " (%zu of %zu)", rows, count);
}

static void add_threads(struct top_page *page, const struct top_tables *tables, uint64_t chosen,
                        size_t rows)
{
	size_t count = tables->threads.count, marked = SIZE_MAX;

	for (size_t i = 0; i < count; i++)
		if (tables->threads.items[i].key == chosen)
			marked = i;
	begin_line(page, TOP_PLAIN);
	begin_line(page, TOP_HEADING);
	out_format(&page->text, "%7s  Thread", tables->knows_cpu ? "CPU" : "Share");
	add_more(page, count, rows);
	for (size_t i = first_shown(marked, rows); i < count && rows; i++, rows--) {
		const struct top_thread *thread = &tables->threads.items[i];

		begin_line(page, i == marked ? TOP_CHOSEN : TOP_PLAIN);
		out_format(&page->text, "%6.1f%%  %s",
		           tables->knows_cpu ? percent(thread->ns, tables->window_ns)
		                             : percent(thread->samples, tables->samples),
		           thread->name);
	}
}

static void add_spans(struct top_page *page, const struct top_tables *tables, size_t rows)
{
	begin_line(page, TOP_PLAIN);
	begin_line(page, TOP_HEADING);
	out_format(&page->text, "%7s %9s %9s  Span", "Count", "Mean ms", "Max ms");
	add_more(page, tables->spans.count, rows);
	for (size_t i = 0; i < tables->spans.count && i < rows; i++) {
		const struct top_durations *span = &tables->spans.items[i];

		begin_line(page, TOP_PLAIN);
		out_format(&page->text, "%7" PRIu64 " %9.2f %9.2f  %s", span->count,
		           in_ms(span->total_ns / span->count), in_ms(span->max_ns), span->name);
	}
}

static void add_methods(struct top_page *page, const struct top_tables *tables,
                        const struct top_choice *choice, struct top_layout layout)
{
	bool by_total = choice->by_total || choice->callee;

	begin_line(page, TOP_PLAIN);
	begin_line(page, TOP_HEADING);
	out_format(&page->text, "%7s %7s  %s%s%s", by_total ? "Self" : "*Self",
	           by_total ? "*Total" : "Total", choice->callee ? "Caller of " : "Method",
	           choice->callee ? choice->callee : "",
	           choice->thread ? ", on the chosen thread" : "");

	size_t rows = layout.height - MIN(layout.height, page->lines.count);
	for (size_t i = first_shown(layout.cursor, rows); i < tables->methods.count && rows;
	     i++, rows--) {
		const struct top_method *method = &tables->methods.items[i];

		begin_line(page, i == layout.cursor ? TOP_CHOSEN : TOP_PLAIN);
		out_format(&page->text, "%6.1f%% %6.1f%%  %s",
		           percent(method->self, tables->chosen_samples),
		           percent(method->total, tables->chosen_samples), method->name);
	}
}

bool top_page_lay_out(struct top_page *page, const struct top_tables *tables,
                      const struct top_choice *choice, struct top_layout layout)
{
	size_t side_rows = layout.height / SIDE_TABLE_SHARE;

	page->text.length = page->lines.count = 0;
	if (!tables->has_process) {
		begin_line(page, TOP_PLAIN);
		out_text(&page->text, "Waiting for the trace to begin");
	} else {
		add_summary(page, tables, layout.remark);
		if (tables->threads.count && side_rows > 1)
			add_threads(page, tables, choice->thread, side_rows);
		if (tables->spans.count && side_rows > 2)
			add_spans(page, tables, side_rows);
		add_methods(page, tables, choice, layout);
	}
	out_char(&page->text, '\0');
	return !page->failed && !page->text.errnum;
}

size_t top_line_fit(const char *text, size_t columns)
{
	size_t length = 0;

	for (size_t used = 0; text[length];) {
		uint32_t character;
		size_t bytes = utf8_next(text + length, &character);

		used += (size_t)utf8_columns(character);
		if (used > columns)
			break;
		length += bytes;
	}
	return length;
}

void top_page_free(struct top_page *page)
{
	out_free(&page->text);
	free(page->lines.items);
}
