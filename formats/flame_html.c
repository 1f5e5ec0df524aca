/* Writes the HTML flame graph: the page in flame/, with the data that flame/tree.js describes. */
#include "formats/flame.h"

#include "base/error.h"
#include "base/json_writer.h"

#define DATA_MARK "@data"

/* flame/page.html with the files that it includes, made by the Makefile. */
extern const unsigned char flame_page[];

struct html_page {
	const struct view *view;
	struct sorted_tree tree;
	struct json_writer json;
	struct out brief, quoted;
};

/* Escapes "<" too, so that a string can neither end the script element nor open a comment. */
static void write_string(struct html_page *page, const char *key, const char *text)
{
	struct out *out = json_put(&page->json, key);

	page->quoted.length = 0;
	out_quoted(&page->quoted, text);
	text = out_string(&page->quoted);
	for (const char *less; (less = strchr(text, '<')); text = less + 1) {
		out_bytes(out, text, (size_t)(less - text));
		out_text(out, "\\u003c");
	}
	out_text(out, text);
}

static void write_settings(struct html_page *page)
{
	const struct view *view = page->view;
	struct json_writer *json = &page->json;

	write_string(page, "title", flame_title(view));
	write_string(page, "unit", view->profile->weight->unit);
	json_put_bool(json, "reverse", view->reverse);
	json_put_bool(json, "byThread", view->by_thread);
	if (view->of_heap)
		json_put_bool(json, "ofHeap", true);
	json_put_number(json, "idleSamples", view->profile->remarks.idle_samples);
	if (view->normalized)
		json_put_number(json, "scaledFrom", view->base_total);
	json_open_line(json, "kinds", '[');
	for (size_t i = 0; i < FLAME_KINDS; i++) {
		json_open(json, NULL, '[');
		write_string(page, NULL, flame_kinds[i].key);
		write_string(page, NULL, flame_legend(view, i));
		json_close(json);
	}
	json_close(json);
}

static void write_names(struct html_page *page)
{
	json_open_line(&page->json, "names", '[');
	for (size_t i = 0; i < page->tree.frames.count; i++) {
		const struct frame *frame = page->tree.frames.items[i];

		page->brief.length = 0;
		flame_brief(frame, &page->brief);
		json_open_line(&page->json, NULL, '[');
		write_string(page, NULL, frame->text.text);
		write_string(page, NULL, out_string(&page->brief));
		json_put_number(&page->json, NULL, flame_kind(frame));
		json_close(&page->json);
	}
	json_close(&page->json);
}

enum column {
	COLUMN_NAME,
	COLUMN_DEPTH,
	COLUMN_AFTER,
	COLUMN_BEFORE
};

static void write_column(struct html_page *page, const char *key, enum column column)
{
	json_open_line(&page->json, key, '[');
	vec_each(row, &page->tree.rows) {
		const uint64_t values[] = {[COLUMN_NAME] = row->frame,
		                           [COLUMN_DEPTH] = row->depth,
		                           [COLUMN_AFTER] = row->self.after,
		                           [COLUMN_BEFORE] = row->self.before};

		json_put_number(&page->json, NULL, values[column]);
	}
	json_close(&page->json);
}

static void write_page(struct html_page *page)
{
	const char *text = (const char *)flame_page, *mark = strstr(text, DATA_MARK);

	out_bytes(page->json.out, text, (size_t)(mark - text));
	json_open(&page->json, NULL, '{');
	write_settings(page);
	write_names(page);
	write_column(page, "name", COLUMN_NAME);
	write_column(page, "depth", COLUMN_DEPTH);
	write_column(page, "after", COLUMN_AFTER);
	if (page->view->base)
		write_column(page, "before", COLUMN_BEFORE);
	json_close(&page->json);
	out_text(page->json.out, mark + strlen(DATA_MARK));
}

int flame_write_html(struct view *view, struct out *out, struct mlpd_error *error)
{
	struct html_page page = {.view = view, .json.out = out};

	if (view_escape(view, out_printable, error) < 0)
		return -1;

	int result = sorted_tree_init(&page.tree, view, error);
	if (result == 0)
		write_page(&page);
	if (page.brief.errnum || page.quoted.errnum)
		result = error_memory(error);
	sorted_tree_free(&page.tree);
	out_free(&page.brief);
	out_free(&page.quoted);
	return result;
}
