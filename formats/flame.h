/* Writes flame graphs, as an SVG picture (flame_svg.c) or an HTML page (flame_html.c). */
#ifndef FORMATS_FLAME_H
#define FORMATS_FLAME_H

#include "profile/sorted_tree.h"

/* An SVG with no script. */
int flame_write_svg(struct view *view, struct out *out, struct mlpd_error *error);

/* A self-contained page. The view's profile must have been built with `by_thread`. */
int flame_write_html(struct view *view, struct out *out, struct mlpd_error *error);

#define FLAME_KINDS (FRAME_REMARK + 1)

struct flame_kind {
	const char *key;    /* names its colour in flame/page.css */
	const char *legend; /* for the legend */
};

extern const struct flame_kind flame_kinds[FLAME_KINDS];

/* What the legend calls a kind. */
const char *flame_legend(const struct view *view, size_t kind);

/* The kind that a frame is coloured as. */
enum frame_kind flame_kind(const struct frame *frame);

const char *flame_title(const struct view *view);

/* Appends a name for a narrow box: no namespace, no signature, no tag that the colour shows. */
void flame_brief(const struct frame *frame, struct out *out);

#endif
