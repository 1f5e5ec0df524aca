/* Adds the size of the native heap to a timeline, as a counter. */
#include "timeline/builder.h"

/* Of the heap sizes within each ALLOC_STEP_NS, only the highest and the last are shown. */
struct native_step {
	struct timeline_builder *builder;
	struct {
		uint64_t time_ns, bytes;
	} highest, last;
	bool begun;
};

static void end_step(struct native_step *step)
{
	if (step->begun)
		builder_add_value(step->builder, TRACK_NATIVE_BYTES, step->highest.time_ns,
		                  (double)step->highest.bytes);
	if (step->begun && step->last.time_ns != step->highest.time_ns)
		builder_add_value(step->builder, TRACK_NATIVE_BYTES, step->last.time_ns,
		                  (double)step->last.bytes);
	step->begun = false;
}

static void on_level(void *context, uint64_t time_ns, uint64_t bytes)
{
	struct native_step *step = context;

	if (!builder_shows(step->builder, time_ns))
		return;
	if (time_ns / ALLOC_STEP_NS != step->last.time_ns / ALLOC_STEP_NS)
		end_step(step);
	step->last.time_ns = time_ns;
	step->last.bytes = bytes;
	if (!step->begun || bytes > step->highest.bytes)
		step->highest = step->last;
	step->begun = true;
}

void builder_native_event(struct timeline_builder *builder, const struct mlpd_event *event)
{
	if (!builder->failed)
		builder->failed =
			native_heap_add(&builder->native_heap, event, 0, builder->error) < 0;
}

void builder_end_native(struct timeline_builder *builder)
{
	struct native_step step = {.builder = builder};

	builder->native_heap.context = &step;
	builder->native_heap.on_level = on_level;
	if (!builder->failed &&
	    native_heap_finish(&builder->native_heap, builder->process, builder->error) < 0)
		builder->failed = true;
	end_step(&step);
	native_heap_free(&builder->native_heap);
}
