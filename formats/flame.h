/* Flame graphs: a picture (flame_svg.c), a page (flame_html.c), and the words that both use. */
#ifndef FORMATS_FLAME_H
#define FORMATS_FLAME_H

#include "profile/sorted_tree.h"

/* An SVG with no script. */
int flame_write_svg(const struct view *view, struct out *out, struct mlpd_error *error);

/* A page that needs no other file. The view's profile must have been gathered by thread. */
int flame_write_html(const struct view *view, struct out *out, struct mlpd_error *error);

#define FLAME_KINDS (LABEL_REMARK + 1)

struct flame_kind {
	const char *key;   /* names its colour in flame/page.css */
	const char *words; /* for the legend */
};

extern const struct flame_kind flame_kinds[FLAME_KINDS];

/* What the legend calls a kind. */
const char *flame_words(const struct view *view, size_t kind);

/* The kind that a frame is coloured as. */
enum label_kind flame_kind(const struct sorted_tree_name *name);

const char *flame_title(const struct view *view);

/* Appends what a narrow box shows of a name: no namespace, signature, or tag that colour tells. */
void flame_brief(const struct sorted_tree_name *name, struct out *out);

#endif
