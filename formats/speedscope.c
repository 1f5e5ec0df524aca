/*
 * Writes speedscope's JSON. An "evented" profile, with weight in the place of time, needs two
 * events for each box, and a "sampled" profile lists every stack in full. The evented form is far
 * smaller, except for a reversed tree, whose stacks share few boxes.
 */
#include "formats/speedscope.h"

#include "base/error.h"
#include "base/json_writer.h"
#include "formats/flame.h"
#include "profile/flame_layout.h"

struct thread_writer {
	struct json_writer *json;
	struct out stack;   /* ",3,1,4": the frames of the open boxes, formatted only once */
	struct out weights; /* the weights of the samples so far, in the same form */
};

static bool write_event(struct thread_writer *writer, char type, uint32_t frame, uint64_t at)
{
	struct json_writer *json = writer->json;

	json_open_line(json, NULL, '{');
	out_bytes(json_put(json, "type"), (char[]){'"', type, '"'}, 3);
	json_put_number(json, "frame", frame);
	json_put_number(json, "at", at);
	json_close(json);
	return !json->out->errnum;
}

static bool open_event(void *context, const struct box *box)
{
	return write_event(context, 'O', box->frame, box->start);
}

static bool close_event(void *context, const struct box *box)
{
	return write_event(context, 'C', box->frame, box->start + box->total.after);
}

static bool push_frame(void *context, const struct box *box)
{
	struct thread_writer *writer = context;

	out_char(&writer->stack, ',');
	out_unsigned(&writer->stack, box->frame);
	return !writer->stack.errnum;
}

static bool pop_frame(void *context, const struct box *box)
{
	struct thread_writer *writer = context;
	struct out *stack = &writer->stack;

	if (box->self.after) {
		json_open_line(writer->json, NULL, '[');
		out_bytes(writer->json->out, stack->data + 1, stack->length - 1);
		json_close(writer->json);
		out_char(&writer->weights, ',');
		out_unsigned(&writer->weights, box->self.after);
	}
	while (stack->data[--stack->length] != ',')
		continue;
	return !writer->json->out->errnum && !writer->weights.errnum;
}

static const char *unit_of(const struct weight *weight)
{
	if (strcmp(weight->unit, "ns") == 0)
		return "nanoseconds";
	return strcmp(weight->unit, "bytes") == 0 ? "bytes" : "none";
}

static bool write_thread(const struct view *view, const struct sorted_tree *tree, uint32_t thread,
                         struct json_writer *json)
{
	const struct sorted_tree_row *row = &tree->rows.items[thread];
	struct thread_writer writer = {.json = json};
	struct flame_layout layout = {.tree = tree,
	                              .top = thread,
	                              .with_top = view->by_thread,
	                              .reverse = view->reverse,
	                              .enter = view->reverse ? push_frame : open_event,
	                              .leave = view->reverse ? pop_frame : close_event,
	                              .context = &writer};

	json_open_line(json, NULL, '{');
	json_put_string(json, "type", view->reverse ? "sampled" : "evented");
	json_put_string(json, "name", tree->frames.items[row->frame]->text.text);
	json_put_string(json, "unit", unit_of(view->profile->weight));
	json_put_number(json, "startValue", 0);
	json_put_number(json, "endValue", row->total.after);
	json_open(json, view->reverse ? "samples" : "events", '[');

	bool ok = flame_layout_walk(&layout);
	json_close(json);
	if (view->reverse) {
		json_open_line(json, "weights", '[');
		if (writer.weights.length)
			out_bytes(json->out, writer.weights.data + 1, writer.weights.length - 1);
		json_close(json);
	}
	json_close(json);
	out_free(&writer.stack);
	out_free(&writer.weights);
	return ok;
}

/* speedscope opens the active profile first, so the heaviest thread is made active. */
static bool write_threads(const struct view *view, const struct sorted_tree *tree,
                          struct json_writer *json)
{
	const struct sorted_tree_row *rows = tree->rows.items;
	uint64_t most = 0;
	size_t count = 0, heaviest = 0;

	json_open_line(json, "profiles", '[');
	for (uint32_t row = 1; row < tree->rows.count; row = rows[row].end, count++) {
		if (rows[row].total.after > most) {
			most = rows[row].total.after;
			heaviest = count;
		}
		if (!write_thread(view, tree, row, json))
			return false;
	}
	json_close(json);
	json->new_line = true;
	json_put_number(json, "activeProfileIndex", heaviest);
	return true;
}

/* A frame for a whole method has the method's first line. */
static void write_source(const struct source_line *source, struct json_writer *json)
{
	if (!source->path)
		return;
	json_put_string(json, "file", source->path);
	json_put_number(json, "line", source->number ? source->number : source->first);
}

static void write_head(const struct view *view, const struct sorted_tree *tree,
                       struct json_writer *json)
{
	json_put_string(json, "$schema", "https://www.speedscope.app/file-format-schema.json");
	json->new_line = true;
	json_put_string(json, "exporter", "mlpd-stack");
	json_put_string(json, "name", flame_title(view));
	json_open_line(json, "shared", '{');
	json_open(json, "frames", '[');
	vec_each(frame, &tree->frames) {
		json_open_line(json, NULL, '{');
		json_put_string(json, "name", (*frame)->text.text);
		write_source(&(*frame)->source, json);
		json_close(json);
	}
	json_close(json);
	json_close(json);
}

int speedscope_write(struct view *view, struct out *out, struct mlpd_error *error)
{
	struct json_writer json = {.out = out};
	struct sorted_tree tree;

	if (view_escape(view, out_printable, error) < 0)
		return -1;

	int result = sorted_tree_init(&tree, view, error);
	if (result == 0) {
		json_open(&json, NULL, '{');
		write_head(view, &tree, &json);
		if (!write_threads(view, &tree, &json) && !out->errnum)
			result = error_memory(error);
		json_close(&json);
		out_char(out, '\n');
	}
	sorted_tree_free(&tree);
	return result;
}
