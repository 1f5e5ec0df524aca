/* The output of --track and --find: the events of chosen objects, in file order. */
#include "report/section.h"

/* The state of an address. */
enum {
	LEFT = 1, /* its object has moved away or is dead */
	FOLLOWED,
	GIVEN /* named by --track, so any object there is followed */
};

struct object_tracker {
	struct map addresses; /* of this process */
	json_t *events;
};

static bool is_followed(const struct object_tracker *tracker, uint64_t object)
{
	return map_get(&tracker->addresses, object) > LEFT;
}

static void follow(struct object_tracker *tracker, struct report *report, uint64_t object,
                   bool followed)
{
	uint64_t state = map_get(&tracker->addresses, object);

	if (state != GIVEN && (state || followed))
		report_check(report,
		             map_set(&tracker->addresses, object, followed ? FOLLOWED : LEFT));
}

static json_t *add_event(struct object_tracker *tracker, struct report *report,
                         const struct mlpd_event *e, uint64_t object, const char *what)
{
	json_t *event = doc_object(&report->doc, doc_kept_list(&tracker->events), NULL);

	doc_text(&report->doc, event, "event", what);
	doc_address(&report->doc, event, "object", object);
	doc_signed(&report->doc, event, "time_ns", report_time(report, e->time_ns));
	return event;
}

static bool is_found(struct report *report, const struct mlpd_event *e)
{
	const struct report_options *options = report->options;

	if (!options->find_name || e->alloc.size < options->find_size)
		return false;

	uint32_t label =
		report_class(report, class_id_of(e->alloc.klass, e->alloc.vtable), e->time_ns);
	return strstr(report_text(report, label), options->find_name);
}

static void on_alloc(struct object_tracker *tracker, struct report *report,
                     const struct mlpd_event *e)
{
	const struct mlpd_alloc *alloc = &e->alloc;
	struct doc *doc = &report->doc;

	follow(tracker, report, alloc->object, is_found(report, e));
	if (!is_followed(tracker, alloc->object))
		return;

	json_t *event = add_event(tracker, report, e, alloc->object, "created");
	doc_text(doc, event, "class",
	         report_text(report, report_class(report, class_id_of(alloc->klass, alloc->vtable),
	                                          e->time_ns)));
	doc_number(doc, event, "bytes", alloc->size);
	if (!report->options->traces)
		return;

	struct stack_view view = site_stack(report->method_times.stack, e);
	uint64_t most = report->options->max_frames;
	json_t *frames = doc_list(doc, event, "frames");
	for (size_t i = view.depth < most ? view.depth : most; i--;) {
		struct frame frame = stack_view_frame(&view, i);

		doc_text(doc, frames, NULL,
		         report_text(report, report_method(report, frame.method, frame.time_ns)));
	}
}

static void on_move(struct object_tracker *tracker, struct report *report,
                    const struct mlpd_event *e, struct mlpd_move move)
{
	bool followed = is_followed(tracker, move.from);

	if (followed)
		doc_address(&report->doc, add_event(tracker, report, e, move.from, "moved to"),
		            "other", move.to);
	else if (map_get(&tracker->addresses, move.to) == GIVEN)
		doc_address(&report->doc, add_event(tracker, report, e, move.to, "moved from"),
		            "other", move.from);
	follow(tracker, report, move.from, false);
	follow(tracker, report, move.to, followed);
}

static void on_heap_object(struct object_tracker *tracker, struct report *report,
                           const struct mlpd_event *e)
{
	const struct mlpd_heap_object *referrer = &e->heap_object;

	for (size_t i = 0; i < referrer->count; i++) {
		if (!is_followed(tracker, referrer->references[i].object))
			continue;

		json_t *event = add_event(tracker, report, e, referrer->references[i].object,
		                          "referenced from");
		uint32_t label = report_class(
			report, class_id_of(referrer->klass, referrer->vtable), e->time_ns);
		doc_address(&report->doc, event, "other", referrer->object);
		doc_text(&report->doc, event, "class", report_text(report, label));
	}
}

static void on_event(void *state, struct report *report, const struct mlpd_event *e)
{
	struct object_tracker *tracker = state;

	if (e->kind == MLPD_HEADER) {
		map_free(&tracker->addresses);
		vec_each(object, &report->options->tracked)
			report_check(report, map_set(&tracker->addresses, *object, GIVEN));
	} else if (e->kind == MLPD_ALLOC) {
		on_alloc(tracker, report, e);
	} else if (e->kind == MLPD_GC_MOVES) {
		for (size_t i = 0; i < e->moves.count; i++)
			on_move(tracker, report, e, e->moves.items[i]);
	} else if (e->kind == MLPD_HEAP_OBJECT) {
		on_heap_object(tracker, report, e);
	} else if (is_followed(tracker, e->handle.object)) {
		json_t *event =
			add_event(tracker, report, e, e->handle.object, "referenced from handle");

		doc_number(&report->doc, event, "handle", e->handle.handle);
	}
}

static void describe(void *state, struct report *report, json_t *figures)
{
	doc_share(&report->doc, figures, "events", &((struct object_tracker *)state)->events);
}

static void print(const json_t *figures, const struct report_options *options, struct out *out)
{
	(void)options;
	doc_each(event, figures, "events") {
		out_format(out, "Object %s %s ", text_at(event, "object"), text_at(event, "event"));
		if (knows(event, "bytes"))
			out_format(out, "(%s, %" PRIu64 " bytes) at %.3f secs.\n",
			           text_at(event, "class"), number_at(event, "bytes"),
			           seconds_at(event, "time_ns"));
		else if (knows(event, "handle"))
			out_format(out, "%" PRIu64 " at %.3f secs.\n", number_at(event, "handle"),
			           seconds_at(event, "time_ns"));
		else if (knows(event, "class"))
			out_format(out, "%s (%s).\n", text_at(event, "other"),
			           text_at(event, "class"));
		else
			out_format(out, "%s\n", text_at(event, "other"));
		doc_each(frame, event, "frames")
			out_format(out, "\t%s\n", text_of(frame));
	}
}

static void release(void *state)
{
	struct object_tracker *tracker = state;

	map_free(&tracker->addresses);
	json_decref(tracker->events);
}

const struct section section_track = {
	.name = "track",
	.size = sizeof(struct object_tracker),
	.kinds = KIND_BIT(MLPD_HEADER) | KIND_BIT(MLPD_ALLOC) | KIND_BIT(MLPD_GC_MOVES) |
                 KIND_BIT(MLPD_HANDLE_CREATE) | KIND_BIT(MLPD_HEAP_OBJECT),
	.traces = true,
	.on_event = on_event,
	.describe = describe,
	.print = print,
	.free = release,
};
