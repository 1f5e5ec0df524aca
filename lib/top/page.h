/* Lays the tables out as lines of text, for a screen or for plain output. */
#ifndef TOP_PAGE_H
#define TOP_PAGE_H

#include "top/tables.h"

enum top_line_style {
	TOP_PLAIN,
	TOP_HEADING,
	TOP_CHOSEN
};

struct top_line {
	enum top_line_style style;
	size_t start; /* in the page's text; the line ends with a NUL */
};

/* All zero is empty. */
struct top_page {
	struct out text;
	VEC(struct top_line) lines;
	bool failed; /* memory has run out */
};

struct top_layout {
	size_t height;      /* in lines */
	size_t cursor;      /* the row of the method that is marked, or SIZE_MAX */
	const char *remark; /* such as "paused", or NULL */
};

/* Replaces the page's lines. False when memory runs out. */
bool top_page_lay_out(struct top_page *page, const struct top_tables *tables,
                      const struct top_choice *choice, struct top_layout layout);

/* How many bytes of a line's text fit into that many columns. */
size_t top_line_fit(const char *text, size_t columns);

void top_page_free(struct top_page *page);

#endif
