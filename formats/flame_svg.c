/* Writes the SVG flame graph as a flat list of shapes with plain attributes, for any viewer. */
#include "formats/flame.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/digits.h"
#include "base/error.h"
#include "base/units.h"
#include "base/utf8.h"
#include "profile/flame_layout.h"

/* In pixels. */
#define WIDTH 1200
#define MARGIN 16
#define HEAD 68
#define FOOT 40
#define ROW 18
#define PADDING 3
#define COLUMN 6.65 /* a character's width; the frames' font is monospace, so that is known */

#define FINEST 10000 /* a box under 1/FINEST of the total would be too narrow to see */
#define DEEPEST 1000 /* see reversed_depth */
#define ELLIPSIS "\xe2\x80\xa6"

#define INK 0x1c2128
#define FAINT_INK 0x59636e
#define UNCHANGED 0xe4e6ea
#define GROWN 0xf4685c
#define SHRUNK 0x5b9bf0

/* A hash of a frame's name picks its colour between these two, so that neighbours differ. */
static const uint32_t palette[FLAME_KINDS][2] = {
	[FRAME_METHOD] = {0xf7a05f, 0xfbd07f}, [FRAME_WRAPPER] = {0xc3aeea, 0xd6c6f2},
	[FRAME_HELPER] = {0x74cfc0, 0x9adfd2}, [FRAME_NATIVE] = {0x86b9ec, 0xa9d0f4},
	[FRAME_CLASS] = {0x96d18a, 0xbbe2a2},  [FRAME_THREAD] = {0xb9c4d2, 0xc8d1dc},
	[FRAME_REMARK] = {0xdadde1, 0xdadde1},
};

struct picture {
	const struct view *view;
	struct sorted_tree tree;
	struct out *out;
	struct out brief;
	struct diff_value total;
	uint32_t depth;
};

/* Counts generously: from U+1100 on, a character may be a wide one. */
static size_t columns_of(uint32_t character)
{
	return character < 0x1100 ? 1 : 2;
}

static size_t count_columns(const char *text)
{
	size_t columns = 0;

	for (uint32_t character; *text; columns += columns_of(character))
		text += utf8_next(text, &character);
	return columns;
}

/* Writes as much of the text as fits, as XML. */
static void put_text(struct out *out, const char *text, size_t columns)
{
	for (size_t length; *text; text += length) {
		uint32_t character;

		length = utf8_next(text, &character);
		if (columns_of(character) > columns)
			break;
		columns -= columns_of(character);
		if (character == '<')
			out_text(out, "&lt;");
		else if (character == '>')
			out_text(out, "&gt;");
		else if (character == '&')
			out_text(out, "&amp;");
		else if (utf8_is_printable(character))
			out_bytes(out, text, length);
		else
			out_text(out, UTF8_REPLACEMENT);
	}
}

/* "12 samples", "1 sample". */
static void put_weight(const struct picture *p, uint64_t value)
{
	const char *unit = p->view->profile->weight->unit;
	int length = (int)strlen(unit) - (value == 1 && strcmp(unit, "ns") != 0 ? 1 : 0);

	out_format(p->out, "%s %.*s", GROUPED(value), length, unit);
}

/* "10 samples before, 15 after: +5, +50.00%". */
static void put_change(const struct picture *p, struct diff_value value)
{
	struct out *out = p->out;
	bool grew = value.after > value.before;
	char sign = grew ? '+' : '-';
	uint64_t change = grew ? value.after - value.before : value.before - value.after;

	put_weight(p, value.before);
	out_format(out, " before, %s after: ", GROUPED(value.after));
	if (!change || !value.before || !value.after)
		out_text(out, !change ? "no change" : grew ? "new" : "gone");
	else
		out_format(out, "%c%s, %c%.2f%%", sign, GROUPED(change), sign,
		           percent(change, value.before));
}

static void put_figures(const struct picture *p, const struct box *box)
{
	if (p->view->base) {
		put_change(p, box->total);
		return;
	}
	put_weight(p, box->total.after);
	out_format(p->out, ", %.2f%%", percent(box->total.after, p->total.after));

	/* In a reversed graph, the self weights are the first row. */
	if (box->self.after && !p->view->reverse)
		out_format(p->out, "; self %s", GROUPED(box->self.after));
}

static uint32_t blend(uint32_t from, uint32_t to, double share)
{
	uint32_t colour = 0;

	for (int shift = 0; shift < 24; shift += 8) {
		double start = from >> shift & 0xff, end = to >> shift & 0xff;

		colour |= (uint32_t)(start + (end - start) * share) << shift;
	}
	return colour;
}

/* Full red for a new frame and full blue for a vanished one. Small changes are exaggerated. */
static uint32_t change_colour(struct diff_value value)
{
	bool grew = value.after > value.before;
	double kept = grew ? (double)value.before / (double)value.after
	                   : (double)value.after / (double)value.before;

	return blend(UNCHANGED, grew ? GROWN : SHRUNK, 3 * (1 - kept) / (3 - 2 * kept));
}

static uint32_t name_colour(const struct frame *frame)
{
	const uint32_t *range = palette[flame_kind(frame)];
	uint32_t hash = 0;

	for (const char *c = frame->text.text; *c; c++)
		hash = (hash * 31 + (unsigned char)*c) % 251;
	return blend(range[0], range[1], hash / 250.0);
}

/* A name that is too long loses its namespace and signature, then its class, then its end. */
static void put_label(struct picture *p, const struct frame *frame, size_t columns)
{
	if (count_columns(frame->text.text) <= columns) {
		put_text(p->out, frame->text.text, columns);
		return;
	}
	p->brief.length = 0;
	flame_brief(frame, &p->brief);

	const char *text = out_string(&p->brief), *colon = strchr(text, ':');
	if (count_columns(text) > columns && colon && colon[1]) {
		size_t member = count_columns(colon);

		if (member + 4 <= columns) {
			put_text(p->out, text, columns - member - 1);
			out_text(p->out, ELLIPSIS);
			put_text(p->out, colon, member);
			return;
		}
		text = colon + 1;
	}

	bool cut = count_columns(text) > columns;
	put_text(p->out, text, cut ? columns - 1 : columns);
	out_text(p->out, cut ? ELLIPSIS : "");
}

static void put_box(struct picture *p, const struct box *box, const struct frame *frame)
{
	struct out *out = p->out;
	double scale = (WIDTH - 2 * MARGIN) / (double)diff_value_width(p->total);
	double x = MARGIN + scale * (double)box->start;
	double width = scale * (double)diff_value_width(box->total);
	unsigned y = HEAD + ROW * (p->view->reverse ? box->depth : p->depth - box->depth);

	out_text(out, "<g><title>");
	put_text(out, frame->text.text, SIZE_MAX);
	out_text(out, " (");
	put_figures(p, box);
	out_format(
		out,
		")</title><rect x=\"%.2f\" y=\"%u\" width=\"%.2f\" height=\"%d\" fill=\"#%06x\"/>",
		x, y, width > 3 ? width - 1 : width, ROW - 1,
		p->view->base ? change_colour(box->total) : name_colour(frame));
	if (width >= 2 * PADDING + 4 * COLUMN) {
		out_format(out, "<text x=\"%.2f\" y=\"%u\">", x + PADDING, y + ROW - 6);
		put_label(p, frame, (size_t)((width - 2 * PADDING) / COLUMN));
		out_text(out, "</text>");
	}
	out_text(out, "</g>\n");
}

static bool draw_box(void *picture, const struct box *box)
{
	struct picture *p = picture;

	put_box(p, box, p->tree.frames.items[box->frame]);
	return !p->out->errnum;
}

static bool measure_depth(void *picture, const struct box *box)
{
	struct picture *p = picture;

	p->depth = MAX(p->depth, box->depth);
	return true;
}

static unsigned height_of(const struct picture *p)
{
	return HEAD + ROW * (p->depth + 1) + FOOT;
}

/* A program that embeds Mono can spend most of its time outside Mono, which looks like a bug. */
static void remark_on_native(const struct picture *p)
{
	uint64_t bare = 0;

	vec_each(row, &p->tree.rows)
		if (row->depth == (p->view->by_thread ? 2 : 1) &&
		    p->tree.frames.items[row->frame]->kind == FRAME_NATIVE)
			bare += row->self.after;
	if (bare > p->total.after / 10)
		out_format(p->out, "; %.2f%% have no managed frame", percent(bare, p->total.after));
}

static void put_summary(const struct picture *p)
{
	const struct view *view = p->view;
	struct out *out = p->out;

	if (view->base && !view->normalized)
		put_change(p, p->total);
	else
		put_weight(p, p->total.after);
	if (view->normalized)
		out_format(out, ", and a base scaled from %s", GROUPED(view->base_total));
	if (!view->base && view->profile->remarks.idle_samples)
		out_format(out, ", leaving out %s idle",
		           GROUPED(view->profile->remarks.idle_samples));
	if (!view->base)
		remark_on_native(p);
	if (view->of_heap)
		out_text(out, view->reverse ? ". Reversed: under each frame is what retains it."
		                            : ". Above each frame is what it alone keeps alive.");
	else
		out_text(out, view->reverse ? ". Reversed: under each frame are its callers."
		                            : ". Above each frame are those that it calls.");
	if (view->base)
		out_text(out, " Width is before plus after.");
}

static void put_head(const struct picture *p)
{
	struct out *out = p->out;

	out_format(
		out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" "
		"viewBox=\"0 0 %d %u\" font-family=\"Helvetica, Arial, sans-serif\" font-size=\"12\" "
		"fill=\"#%06x\">\n",
		WIDTH, height_of(p), WIDTH, height_of(p), INK);
	out_text(out, "<style>g > g:hover rect { stroke: #000 }</style>\n"
	              "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n");
	out_format(out, "<text x=\"%d\" y=\"30\" font-size=\"18\" font-weight=\"bold\">", MARGIN);
	put_text(out, flame_title(p->view), SIZE_MAX);
	out_format(out, "</text>\n<text x=\"%d\" y=\"50\" fill=\"#%06x\">", MARGIN, FAINT_INK);
	put_summary(p);
	out_text(out, "</text>\n");
}

/* Writes one entry of the legend, and returns the x of the next entry. */
static unsigned put_legend_entry(const struct picture *p, unsigned x, uint32_t colour,
                                 const char *legend)
{
	unsigned y = height_of(p) - FOOT + 14;

	out_format(p->out,
	           "<rect x=\"%u\" y=\"%u\" width=\"12\" height=\"12\" rx=\"2\" fill=\"#%06x\"/>"
	           "<text x=\"%u\" y=\"%u\">%s</text>\n",
	           x, y, colour, x + 17, y + 10, legend);
	return x + 38 + 7 * (unsigned)strlen(legend);
}

static void put_change_legend(const struct picture *p)
{
	static const struct {
		struct diff_value value;
		const char *legend;
	} changes[] = {{{1, 0}, "Gone"},
	               {{2, 1}, "Halved"},
	               {{1, 1}, "Same"},
	               {{1, 2}, "Doubled"},
	               {{0, 1}, "New"}};
	unsigned x = MARGIN;

	for (size_t i = 0; i < COUNT_OF(changes); i++)
		x = put_legend_entry(p, x, change_colour(changes[i].value), changes[i].legend);
}

/* Lists the kinds in use, each with its share of the self weight unless that is 0 or 100%. */
static void put_kind_legend(const struct picture *p)
{
	uint64_t self[FLAME_KINDS] = {0};
	bool used[FLAME_KINDS] = {0};
	unsigned x = MARGIN;

	for (size_t i = 1; i < p->tree.rows.count; i++) {
		const struct sorted_tree_row *row = &p->tree.rows.items[i];
		enum frame_kind kind = flame_kind(p->tree.frames.items[row->frame]);

		self[kind] += row->self.after;
		used[kind] = true;
	}
	for (size_t i = 0; i < FLAME_KINDS; i++) {
		char legend[64];

		if (self[i] && self[i] < p->total.after)
			snprintf(legend, sizeof(legend), "%s %.2f%%", flame_legend(p->view, i),
			         percent(self[i], p->total.after));
		else
			snprintf(legend, sizeof(legend), "%s", flame_legend(p->view, i));
		if (used[i])
			x = put_legend_entry(p, x, blend(palette[i][0], palette[i][1], 0.5),
			                     legend);
	}
}

static void put_legend(const struct picture *p, const struct flame_layout *layout)
{
	if (p->view->base)
		put_change_legend(p);
	else
		put_kind_legend(p);
	if (layout->left_out || layout->cut)
		out_format(p->out,
		           "<text x=\"%d\" y=\"%u\" text-anchor=\"end\" fill=\"#%06x\">"
		           "Frames under %g%%%s are counted but not drawn</text>\n",
		           WIDTH - MARGIN, height_of(p) - FOOT + 24, FAINT_INK, 100.0 / FINEST,
		           layout->cut ? " or past the last row" : "");
}

/*
 * Returns a depth limit, or 0 for none. Reversing visits each frame of each stack, which takes too
 * long with deep recursion.
 */
static uint32_t reversed_depth(const struct sorted_tree *tree)
{
	uint64_t steps = 0;

	vec_each(row, &tree->rows)
		steps += diff_value_width(row->self) ? row->depth : 0;
	return steps > (uint64_t)DEEPEST * tree->rows.count ? DEEPEST : 0;
}

/* The boxes are walked twice, since the picture begins with its height. */
static bool draw(struct picture *p)
{
	static const struct frame all = {.text.text = "all", .kind = FRAME_REMARK};
	struct flame_layout layout = {.tree = &p->tree,
	                              .top = SORTED_TREE_ROOT,
	                              .reverse = p->view->reverse,
	                              .enter = measure_depth,
	                              .context = p};

	p->total = p->tree.rows.items[SORTED_TREE_ROOT].total;
	layout.min_width = diff_value_width(p->total) / FINEST;
	layout.max_depth = layout.reverse ? reversed_depth(&p->tree) : 0;
	if (!flame_layout_walk(&layout))
		return false;
	put_head(p);
	out_text(p->out, "<g font-family=\"DejaVu Sans Mono, Menlo, Consolas, monospace\" "
	                 "font-size=\"11\">\n");
	put_box(p, &(struct box){.total = p->total}, &all);
	layout.enter = draw_box;
	if (!flame_layout_walk(&layout))
		return false;
	out_text(p->out, "</g>\n");
	put_legend(p, &layout);
	out_text(p->out, "</svg>\n");
	return !p->brief.errnum;
}

int flame_write_svg(struct view *view, struct out *out, struct mlpd_error *error)
{
	struct picture picture = {.view = view, .out = out};

	if (view_escape(view, out_printable, error) < 0)
		return -1;

	int result = sorted_tree_init(&picture.tree, view, error);
	if (result == 0 && !draw(&picture) && !out->errnum)
		result = error_memory(error);
	sorted_tree_free(&picture.tree);
	out_free(&picture.brief);
	return result;
}
