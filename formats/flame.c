/* The titles, legend texts and short names that the SVG and HTML flame graphs share. */
#include "formats/flame.h"

#include "runtime/method_name.h"

const struct flame_kind flame_kinds[FLAME_KINDS] = {
	[FRAME_METHOD] = {"managed", "Managed code"},
	[FRAME_WRAPPER] = {"wrapper", "Wrapper or P/Invoke"},
	[FRAME_HELPER] = {"helper", "JIT helper"},
	[FRAME_NATIVE] = {"native", "Native code"},
	[FRAME_CLASS] = {"class", "Allocated class"},
	[FRAME_THREAD] = {"thread", "Thread"},
	[FRAME_REMARK] = {"other", "Other"},
};

const char *flame_legend(const struct view *view, size_t kind)
{
	if (view->of_heap)
		return kind == FRAME_CLASS ? "Objects of a class" : "Root";
	return flame_kinds[kind].legend;
}

/* A profile keeps a P/Invoke as the program's own method, but the code that runs is a wrapper. */
enum frame_kind flame_kind(const struct frame *frame)
{
	return frame->kind == FRAME_METHOD && method_native_target(frame->text.text) ? FRAME_WRAPPER
	                                                                             : frame->kind;
}

const char *flame_title(const struct view *view)
{
	static const char *const titles[MEASURE_NONE][2] = {
		[MEASURE_SAMPLES] = {"Sampled time", "CPU samples"},
		[MEASURE_CALLS] = {"Time in calls", "Calls"},
		[MEASURE_ALLOCS] = {"Allocated bytes", "Allocated objects"},
		[MEASURE_THROWS] = {"Exceptions thrown", "Exceptions thrown"},
		[MEASURE_LOCKS] = {"Time waiting for locks", "Waits for locks"},
		[MEASURE_LIVE] = {"Live bytes, by where they were allocated",
	                          "Live objects, by where they were allocated"},
		[MEASURE_NATIVE] = {"Native bytes allocated", "Native allocations"},
		[MEASURE_LEAKED] = {"Native bytes never freed"},
		[MEASURE_PEAK] = {"Native bytes live at the peak"},
		[MEASURE_TEMPORARY] = {NULL, "Temporary native allocations"},
	};
	const struct weight *weight = view->profile->weight;
	const char *title = titles[weight->measure][weight->counts];

	if (view->title)
		return view->title;
	if (weight->of_waits)
		return "Time waiting";
	if (weight->measure == MEASURE_SAMPLES && view->profile->chose_wall)
		return "Time running and waiting";
	if (weight->measure == MEASURE_SAMPLES && view->profile->options.idle)
		return "Samples, busy and idle";
	return title ? title : weight->name;
}

void flame_brief(const struct frame *frame, struct out *out)
{
	if (frame->kind == FRAME_METHOD || frame->kind == FRAME_WRAPPER ||
	    frame->kind == FRAME_CLASS)
		method_shorten(method_split(frame->text.text).space, out);
	else
		out_text(out, frame->tag ? frame->name : frame->text.text);
}
