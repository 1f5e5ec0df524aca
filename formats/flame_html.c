/* The page is in flame/. This fills in its data, which flame/tree.js describes. */
#include "formats/flame.h"

#include "base/error.h"

#define DATA_MARK "@data"

/* flame/page.html with the files that it includes, made by the Makefile. */
extern const unsigned char flame_page[];

struct html_page {
	const struct view *view;
	struct sorted_tree tree;
	struct out *out;
	struct out brief, quoted;
};

/* With no "<" in it, a string can neither end the script element nor open a comment. */
static void write_string(struct html_page *page, const char *text)
{
	page->quoted.length = 0;
	out_quoted(&page->quoted, text);
	for (text = out_string(&page->quoted); *text;) {
		size_t length = strcspn(text, "<");

		out_bytes(page->out, text, length);
		text += length;
		if (*text) {
			out_text(page->out, "\\u003c");
			text++;
		}
	}
}

static void write_settings(struct html_page *page)
{
	const struct view *view = page->view;
	struct out *out = page->out;

	out_text(out, "\"title\":");
	write_string(page, flame_title(view));
	out_text(out, ",\"unit\":");
	write_string(page, view->profile->weight->unit);
	out_text(out, view->reverse ? ",\"reverse\":true" : ",\"reverse\":false");
	out_text(out, view->by_thread ? ",\"byThread\":true" : ",\"byThread\":false");
	if (view->of_heap)
		out_text(out, ",\"ofHeap\":true");
	out_text(out, ",\"idleSamples\":");
	out_unsigned(out, view->profile->remarks.idle_samples);
	if (view->normalized) {
		out_text(out, ",\"scaledFrom\":");
		out_unsigned(out, view->base_total);
	}
	out_text(out, ",\n\"kinds\":[");
	for (size_t i = 0; i < FLAME_KINDS; i++) {
		out_text(out, i ? ",[" : "[");
		write_string(page, flame_kinds[i].key);
		out_char(out, ',');
		write_string(page, flame_words(view, i));
		out_char(out, ']');
	}
	out_char(out, ']');
}

static void write_names(struct html_page *page)
{
	struct out *out = page->out;

	out_text(out, ",\n\"names\":[");
	vec_each(name, &page->tree.names) {
		page->brief.length = 0;
		flame_brief(name, &page->brief);
		out_text(out, name == page->tree.names.items ? "\n[" : ",\n[");
		write_string(page, name->text);
		out_char(out, ',');
		write_string(page, out_string(&page->brief));
		out_char(out, ',');
		out_unsigned(out, flame_kind(name));
		out_char(out, ']');
	}
	out_char(out, ']');
}

enum column {
	COLUMN_NAME,
	COLUMN_DEPTH,
	COLUMN_AFTER,
	COLUMN_BEFORE
};

static void write_column(struct html_page *page, const char *key, enum column column)
{
	struct out *out = page->out;

	out_text(out, ",\n");
	write_string(page, key);
	out_text(out, ":[");
	vec_each(row, &page->tree.rows) {
		const uint64_t values[] = {[COLUMN_NAME] = row->name,
		                           [COLUMN_DEPTH] = row->depth,
		                           [COLUMN_AFTER] = row->self.after,
		                           [COLUMN_BEFORE] = row->self.before};

		if (row != page->tree.rows.items)
			out_char(out, ',');
		out_unsigned(out, values[column]);
	}
	out_char(out, ']');
}

static void write_page(struct html_page *page)
{
	const char *text = (const char *)flame_page, *mark = strstr(text, DATA_MARK);

	out_bytes(page->out, text, (size_t)(mark - text));
	out_char(page->out, '{');
	write_settings(page);
	write_names(page);
	write_column(page, "name", COLUMN_NAME);
	write_column(page, "depth", COLUMN_DEPTH);
	write_column(page, "after", COLUMN_AFTER);
	if (page->view->base)
		write_column(page, "before", COLUMN_BEFORE);
	out_char(page->out, '}');
	out_text(page->out, mark + strlen(DATA_MARK));
}

int flame_write_html(const struct view *view, struct out *out, struct mlpd_error *error)
{
	struct html_page page = {.view = view, .out = out};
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
