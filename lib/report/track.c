/* The output of --track and --find: the events of chosen objects, in file order. */
#include "report/section.h"

/* The section's state is a map from the addresses of this process to these values. */
enum {
	LEFT = 1, /* its object has moved away or is dead */
	FOLLOWED,
	GIVEN /* named by --track, so any object there is followed */
};

static bool is_followed(const struct map *addresses, uint64_t object)
{
	return map_get(addresses, object) > LEFT;
}

static void follow(struct map *addresses, struct report *report, uint64_t object, bool followed)
{
	uint64_t state = map_get(addresses, object);

	if (state != GIVEN && (state || followed))
		report_check(report, map_set(addresses, object, followed ? FOLLOWED : LEFT));
}

static json_t *add_event(struct report *report, const struct mlpd_event *e, uint64_t object,
                         const char *what)
{
	json_t *event = doc_object(report_list(report, &section_track, "events"), NULL);

	doc_text(event, "event", what);
	doc_address(event, "object", object);
	doc_signed(event, "time_ns", report_time(report, e->time_ns));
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

static void on_alloc(struct map *addresses, struct report *report, const struct mlpd_event *e)
{
	const struct mlpd_alloc *alloc = &e->alloc;

	follow(addresses, report, alloc->object, is_found(report, e));
	if (!is_followed(addresses, alloc->object))
		return;

	json_t *event = add_event(report, e, alloc->object, "created");
	doc_text(event, "class",
	         report_text(report, report_class(report, class_id_of(alloc->klass, alloc->vtable),
	                                          e->time_ns)));
	doc_number(event, "bytes", alloc->size);
	if (!report->options->traces)
		return;

	struct stack_view view = site_stack(report->method_times.stack, e);
	json_t *frames = doc_list(event, "frames");
	for (size_t i = MIN(view.depth, report->options->max_frames); i--;) {
		struct call_frame frame = stack_view_frame(&view, i);

		doc_text(frames, NULL,
		         report_text(report, report_method(report, frame.method, frame.time_ns)));
	}
}

static void on_move(struct map *addresses, struct report *report, const struct mlpd_event *e,
                    struct mlpd_move move)
{
	bool followed = is_followed(addresses, move.from);

	if (followed)
		doc_address(add_event(report, e, move.from, "moved to"), "other", move.to);
	else if (map_get(addresses, move.to) == GIVEN)
		doc_address(add_event(report, e, move.to, "moved from"), "other", move.from);
	follow(addresses, report, move.from, false);
	follow(addresses, report, move.to, followed);
}

static void on_heap_object(struct map *addresses, struct report *report, const struct mlpd_event *e)
{
	const struct mlpd_heap_object *referrer = &e->heap_object;

	for (size_t i = 0; i < referrer->count; i++) {
		if (!is_followed(addresses, referrer->references[i].object))
			continue;

		json_t *event =
			add_event(report, e, referrer->references[i].object, "referenced from");
		uint32_t label = report_class(
			report, class_id_of(referrer->klass, referrer->vtable), e->time_ns);
		doc_address(event, "other", referrer->object);
		doc_text(event, "class", report_text(report, label));
	}
}

static void on_event(void *state, struct report *report, const struct mlpd_event *e)
{
	struct map *addresses = state;

	if (e->kind == MLPD_HEADER) {
		map_free(addresses);
		vec_each(object, &report->options->tracked)
			report_check(report, map_set(addresses, *object, GIVEN));
	} else if (e->kind == MLPD_ALLOC) {
		on_alloc(addresses, report, e);
	} else if (e->kind == MLPD_GC_MOVES) {
		for (size_t i = 0; i < e->moves.count; i++)
			on_move(addresses, report, e, e->moves.items[i]);
	} else if (e->kind == MLPD_HEAP_OBJECT) {
		on_heap_object(addresses, report, e);
	} else if (is_followed(addresses, e->handle.object)) {
		json_t *event = add_event(report, e, e->handle.object, "referenced from handle");

		doc_number(event, "handle", e->handle.handle);
	}
}

static void print(const json_t *figures, const struct report_options *options, struct out *out)
{
	(void)options;
	doc_each(event, figures, "events") {
		doc_print(out, event, "Object %(object)s %(event)s ");
		if (knows(event, "bytes"))
			doc_print(out, event,
			          "(%(class)s, %(bytes)d bytes) at %(time_ns).3f secs.\n");
		else if (knows(event, "handle"))
			doc_print(out, event, "%(handle)d at %(time_ns).3f secs.\n");
		else if (knows(event, "class"))
			doc_print(out, event, "%(other)s (%(class)s).\n");
		else
			doc_print(out, event, "%(other)s\n");
		doc_each(frame, event, "frames")
			out_format(out, "\t%s\n", text_of(frame));
	}
}

static void release(void *state)
{
	map_free(state);
}

const struct section section_track = {
	.name = "track",
	.size = sizeof(struct map),
	.kinds = KIND_BIT(MLPD_HEADER) | KIND_BIT(MLPD_ALLOC) | KIND_BIT(MLPD_GC_MOVES) |
                 KIND_BIT(MLPD_HANDLE_CREATE) | KIND_BIT(MLPD_HEAP_OBJECT),
	.traces = true,
	.on_event = on_event,
	.lists = {"events"},
	.print = print,
	.free = release,
};
