/* The titles, legend texts and short names that the SVG and HTML flame graphs share. */
#include "formats/flame.h"

#include "runtime/method_name.h"

const struct flame_kind flame_kinds[FLAME_KINDS] = {
	[LABEL_METHOD] = {"managed", "Managed code"},
	[LABEL_WRAPPER] = {"wrapper", "Wrapper or P/Invoke"},
	[LABEL_HELPER] = {"helper", "JIT helper"},
	[LABEL_NATIVE] = {"native", "Native code"},
	[LABEL_CLASS] = {"class", "Allocated class"},
	[LABEL_THREAD] = {"thread", "Thread"},
	[LABEL_REMARK] = {"other", "Other"},
};

const char *flame_legend(const struct view *view, size_t kind)
{
	if (view->of_heap)
		return kind == LABEL_CLASS ? "Objects of a class" : "Root";
	return flame_kinds[kind].legend;
}

/* A profile keeps a P/Invoke as the program's own method, but the code that runs is a wrapper. */
enum label_kind flame_kind(const struct sorted_tree_name *name)
{
	return name->kind == LABEL_METHOD && method_native_target(name->text) ? LABEL_WRAPPER
	                                                                      : name->kind;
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
	if (weight->measure == MEASURE_SAMPLES && view->profile->options.idle)
		return "Samples, busy and idle";
	return title ? title : weight->name;
}

void flame_brief(const struct sorted_tree_name *name, struct out *out)
{
	bool tagged = name->kind == LABEL_NATIVE || name->kind == LABEL_HELPER;
	const char *tag_end = tagged ? strstr(name->text, "] ") : NULL;

	if (name->kind == LABEL_METHOD || name->kind == LABEL_WRAPPER || name->kind == LABEL_CLASS)
		method_shorten(method_split(name->text).space, out);
	else
		out_text(out, tag_end ? tag_end + 2 : name->text);
}
