/* Lays the program's own spans out on tracks. Slices on a track must nest, and spans can overlap.
 */
#include "runtime/annotations.h"
#include "timeline/builder.h"

/* When this many tracks are busy, a further span shows only as an instant. */
#define MAX_SPAN_TRACKS 256

struct span_track {
	uint32_t track;
	const struct span *top; /* the span that was placed last, or one that encloses it */
	const struct span *bottom;
};

struct layout {
	struct timeline_builder *builder;
	const struct spans *spans;
	struct span_track tracks[MAX_SPAN_TRACKS];
	size_t count;
};

/* Whether the span can go on the track: as the only open slice, or directly inside its parent. */
static bool fits(const struct layout *layout, struct span_track *track, const struct span *span,
                 const struct span *parent)
{
	while (track->top != track->bottom && track->top->to_ns <= span->from_ns)
		track->top = span_parent(layout->spans, track->top);
	return parent ? track->top == parent && span->from_ns >= parent->from_ns &&
	                        span->to_ns <= parent->to_ns
	              : track->bottom->to_ns <= span->from_ns;
}

static struct span_track *find_track(struct layout *layout, const struct span *span,
                                     const struct span *parent)
{
	for (struct span_track *track = layout->tracks; track < layout->tracks + layout->count;
	     track++)
		if (fits(layout, track, span, parent))
			return track;
	return NULL;
}

static struct span_track *add_track(struct layout *layout)
{
	struct timeline_builder *builder = layout->builder;
	uint32_t label = layout->count
	                         ? labels_remark(&builder->labels, "Spans %zu", layout->count + 1)
	                         : labels_remark(&builder->labels, "Spans");

	layout->tracks[layout->count].track =
		builder_track(builder, LANE_SPANS, builder_text(builder, label), "span");
	return &layout->tracks[layout->count++];
}

/* NULL if all tracks are busy. */
static struct span_track *place(struct layout *layout, const struct span *span)
{
	const struct span *parent = span_parent(layout->spans, span);
	struct span_track *track = parent ? find_track(layout, span, parent) : NULL;

	if (!track) {
		track = find_track(layout, span, NULL);
		if (!track && layout->count == MAX_SPAN_TRACKS)
			return NULL;
		track = track ? track : add_track(layout);
		track->bottom = span;
	}
	track->top = span;
	return track;
}

static void add_span(struct layout *layout, const struct span *span)
{
	struct timeline_builder *builder = layout->builder;
	const struct process *process = builder->process;
	uint64_t from_ns = MAX(span->from_ns, process->from_ns);
	const struct span_track *track = place(layout, span);
	uint32_t label = labels_remark(&builder->labels, "%s%s", span_name(layout->spans, span),
	                               span->is_open ? " (open)" : "");

	if (track)
		builder_span(builder, track->track, label, from_ns,
		             MIN(span->to_ns, process->to_ns));
	else
		builder_mark(builder, TRACK_MARKS, from_ns, RECORD_INSTANT, label);
}

void builder_add_spans(struct timeline_builder *builder)
{
	struct layout layout = {.builder = builder, .spans = &builder->process->spans[SPANS_OWN]};

	vec_each(span, &layout.spans->all) {
		if (builder->failed)
			return;
		if (span_duration(span) < builder->timeline->options.min_duration_ns)
			builder->timeline->remarks.short_slices++;
		else if (span->to_ns >= builder->process->from_ns)
			add_span(&layout, span);
	}
}

void builder_symbol_event(struct timeline_builder *builder, const struct mlpd_event *event)
{
	struct annotation mark = annotation_read(event);

	if (mark.kind == ANNOTATION_MARK)
		builder_mark(builder, TRACK_MARKS, mark.span.time_ns, RECORD_INSTANT,
		             labels_add(&builder->labels, FRAME_REMARK, mark.text));
}
