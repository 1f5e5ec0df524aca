/*
 * An "evented" profile, with weight in the place of time, takes two events for each box, and a
 * "sampled" one spells out every stack. The first is the smaller by far, except for a reversed
 * tree, whose stacks share few boxes.
 */
#include "formats/speedscope.h"

#include "base/error.h"
#include "formats/flame.h"
#include "profile/flame_layout.h"

struct lists {
	struct out *out;
	const char *separator;
	struct out stack;   /* ",3,1,4": the names of the open boxes */
	struct out weights; /* likewise, those of the samples so far */
};

static bool write_event(struct lists *lists, char type, uint32_t name, uint64_t at)
{
	struct out *out = lists->out;

	out_text(out, lists->separator);
	out_text(out, "{\"type\":\"");
	out_char(out, type);
	out_text(out, "\",\"frame\":");
	out_unsigned(out, name);
	out_text(out, ",\"at\":");
	out_unsigned(out, at);
	out_char(out, '}');
	lists->separator = ",\n";
	return !out->errnum;
}

static bool open_event(void *lists, const struct box *box)
{
	return write_event(lists, 'O', box->name, box->start);
}

static bool close_event(void *lists, const struct box *box)
{
	return write_event(lists, 'C', box->name, box->start + box->total.after);
}

static bool push_frame(void *context, const struct box *box)
{
	struct lists *lists = context;

	out_char(&lists->stack, ',');
	out_unsigned(&lists->stack, box->name);
	return !lists->stack.errnum;
}

static bool pop_frame(void *context, const struct box *box)
{
	struct lists *lists = context;
	struct out *stack = &lists->stack;

	if (box->self.after) {
		out_text(lists->out, lists->separator);
		out_char(lists->out, '[');
		out_bytes(lists->out, stack->data + 1, stack->length - 1);
		out_char(lists->out, ']');
		out_char(&lists->weights, ',');
		out_unsigned(&lists->weights, box->self.after);
		lists->separator = ",\n";
	}
	while (stack->data[--stack->length] != ',')
		continue;
	return !lists->out->errnum && !lists->weights.errnum;
}

static const char *unit_of(const struct weight *weight)
{
	if (strcmp(weight->unit, "ns") == 0)
		return "nanoseconds";
	return strcmp(weight->unit, "bytes") == 0 ? "bytes" : "none";
}

static bool write_thread(const struct view *view, const struct sorted_tree *tree, uint32_t thread,
                         struct out *out)
{
	const struct sorted_tree_row *row = &tree->rows.items[thread];
	struct lists lists = {out, .separator = "\n"};
	struct flame_layout boxes = {.tree = tree,
	                             .top = thread,
	                             .with_top = view->by_thread,
	                             .reverse = view->reverse,
	                             .enter = view->reverse ? push_frame : open_event,
	                             .leave = view->reverse ? pop_frame : close_event,
	                             .context = &lists};

	out_text(out, view->reverse ? "{\"type\":\"sampled\"" : "{\"type\":\"evented\"");
	out_text(out, ",\"name\":");
	out_quoted(out, tree->names.items[row->name].text);
	out_text(out, ",\"unit\":");
	out_quoted(out, unit_of(view->profile->weight));
	out_text(out, ",\"startValue\":0,\"endValue\":");
	out_unsigned(out, row->total.after);
	out_text(out, view->reverse ? ",\"samples\":[" : ",\"events\":[");

	bool ok = flame_layout_walk(&boxes);
	if (view->reverse)
		out_text(out, "],\n\"weights\":[");
	if (lists.weights.length)
		out_bytes(out, lists.weights.data + 1, lists.weights.length - 1);
	out_text(out, "]}");
	out_free(&lists.stack);
	out_free(&lists.weights);
	return ok;
}

/* The heaviest thread is the one that speedscope opens. */
static bool write_threads(const struct view *view, const struct sorted_tree *tree, struct out *out)
{
	const struct sorted_tree_row *rows = tree->rows.items;
	uint64_t most = 0;
	size_t count = 0, heaviest = 0;

	out_text(out, "\"profiles\":[");
	for (uint32_t row = 1; row < tree->rows.count; row = rows[row].end, count++) {
		if (rows[row].total.after > most) {
			most = rows[row].total.after;
			heaviest = count;
		}
		out_text(out, count ? ",\n" : "\n");
		if (!write_thread(view, tree, row, out))
			return false;
	}
	out_text(out, "],\n\"activeProfileIndex\":");
	out_unsigned(out, heaviest);
	return true;
}

static void write_head(const struct view *view, const struct sorted_tree *tree, struct out *out)
{
	out_text(out, "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\",\n"
	              "\"exporter\":\"mlpd-stack\",\"name\":");
	out_quoted(out, flame_title(view));
	out_text(out, ",\n\"shared\":{\"frames\":[");
	vec_each(name, &tree->names) {
		out_text(out, name == tree->names.items ? "\n{\"name\":" : ",\n{\"name\":");
		out_quoted(out, name->text);
		out_char(out, '}');
	}
	out_text(out, "]},\n");
}

int speedscope_write(const struct view *view, struct out *out, struct mlpd_error *error)
{
	struct sorted_tree tree;
	int result = sorted_tree_init(&tree, view, error);

	if (result == 0) {
		write_head(view, &tree, out);
		if (!write_threads(view, &tree, out) && !out->errnum)
			result = error_memory(error);
		out_text(out, "}\n");
	}
	sorted_tree_free(&tree);
	return result;
}
