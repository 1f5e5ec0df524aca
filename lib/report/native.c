/* The native section: the native heap by site, which is a function and its managed caller. */
#include "report/section.h"
#include "runtime/method_name.h"
#include "trace/native_events.h"
#include "trace/native_heap.h"
#include "wire/kinds.h"

#define USUAL_SITES 20
#define MARSHAL "System.Runtime.InteropServices.Marshal:"

struct native_site {
	uint32_t function, caller; /* labels; 0, the empty label, if there is none */
	struct allocated categories[CATEGORY_COUNT];
};

struct natives {
	struct native_heap native_heap;  /* of this process */
	TABLE(struct native_site) sites; /* by their two labels */
	bool estimated, lacks_frees;
};

static const struct {
	const char *count, *bytes, *title;
} keys[CATEGORY_COUNT] = {
	[CATEGORY_ANY] = {"count", "bytes", "allocated"},
	[CATEGORY_LEAKED] = {"leaked_count", "leaked_bytes", "never freed"},
	[CATEGORY_PEAK] = {"peak_count", "peak_bytes", "at the peak"},
	[CATEGORY_TEMPORARY] = {"temporary_count", "temporary_bytes", "temporary"},
};

static bool is_marshal(const char *name)
{
	return name && strncmp(name, MARSHAL, strlen(MARSHAL)) == 0;
}

/* Whether the function only passes on a request for memory, so that its caller is to blame. */
static bool is_allocator(const char *name)
{
	static const char *const prefixes[] = {
		METHOD_NATIVE_TAG "operator new", METHOD_NATIVE_TAG "monoeg_",
		METHOD_NATIVE_TAG "strdup", METHOD_NATIVE_TAG "strndup"};

	for (size_t i = 0; i < COUNT_OF(prefixes); i++)
		if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
			return true;
	return is_marshal(name) || method_is_remark(name) || method_is_wrapper(name) ||
	       method_native_target(name);
}

static uint32_t find_site(struct natives *natives, struct report *report,
                          const struct mlpd_event *e)
{
	const struct mlpd_stack *stack = kind_stack(e);
	struct native_site site = {0};
	bool marshals = false;

	for (size_t i = stack ? stack->depth : 0; !site.caller && i--;) {
		const char *name =
			process_name(report->process, ROLE_METHOD, stack->methods[i], e->time_ns);
		uint32_t *label = !name || method_is_native(name) ? &site.function : &site.caller;

		/* The frames inside the runtime say less than AllocHGlobal does. */
		bool enters = name && is_marshal(method_native_target(name));
		marshals |= enters;
		if (enters || (marshals && is_marshal(name)))
			site.function = report_method(report, stack->methods[i], e->time_ns);
		else if (!*label && !(name && is_allocator(name)))
			*label = report_method(report, stack->methods[i], e->time_ns);
	}

	const struct native_site *known =
		table_get(&natives->sites, (uint64_t)site.function << 32 | site.caller, site);
	return report_check(report, known) ? (uint32_t)(known - natives->sites.items) : 0;
}

static void on_event(void *state, struct report *report, const struct mlpd_event *e)
{
	struct natives *natives = state;
	uint32_t site = e->kind == KIND_MALLOC ? find_site(natives, report, e) : 0;

	if (!report->failed)
		report_check(report,
		             native_heap_add(&natives->native_heap, e, site, &report->error) == 0);
}

static void add_categories(struct allocated *sums, const struct allocated *categories)
{
	for (size_t category = 0; category < CATEGORY_COUNT; category++) {
		sums[category].objects += categories[category].objects;
		sums[category].bytes += categories[category].bytes;
	}
}

static void end(void *state, struct report *report)
{
	struct natives *natives = state;
	struct native_heap *native_heap = &natives->native_heap;

	natives->estimated |= report->process->sampling.native_mean != 0;
	natives->lacks_frees |=
		native_heap->events && !native_heap_has_frees(report->process, NULL);
	if (report_check(report,
	                 native_heap_finish(native_heap, report->process, &report->error) == 0))
		for (size_t i = 0; i < native_heap->sites.count; i++)
			add_categories(natives->sites.items[i].categories,
			               native_heap->sites.items[i].categories);
	native_heap_free(native_heap);
}

static void describe_categories(const struct natives *natives, json_t *to,
                                const struct allocated *categories)
{
	for (size_t category = 0; category < CATEGORY_COUNT; category++) {
		bool known = category == CATEGORY_ANY || !natives->lacks_frees;

		doc_maybe(to, keys[category].count, known, categories[category].objects);
		doc_maybe(to, keys[category].bytes, known, categories[category].bytes);
	}
}

static void describe(void *state, struct report *report, json_t *figures)
{
	struct natives *natives = state;
	struct allocated total[CATEGORY_COUNT] = {0};

	vec_each(site, &natives->sites)
		add_categories(total, site->categories);
	doc_flag(figures, "estimated", natives->estimated);
	describe_categories(natives, figures, total);

	json_t *list = doc_list(figures, "sites");
	vec_each(site, &natives->sites) {
		json_t *row = doc_object(list, NULL);

		if (site->caller || site->function)
			doc_put(row, "name",
			        json_sprintf("%s%s%s", report_text(report, site->caller),
			                     site->caller && site->function ? " > " : "",
			                     report_text(report, site->function)));
		else
			doc_text(row, "name", NO_STACK_LABEL);
		describe_categories(natives, row, site->categories);
	}
	doc_rank(list, natives->lacks_frees ? "bytes" : "peak_bytes");
}

static void print(const json_t *figures, const struct report_options *options, struct out *out)
{
	if (!flag_at(figures, "recorded"))
		return;
	out_format(out, "\nNative heap summary\n%10s %10s %12s %10s %10s Site\n", "Peak", "Leaked",
	           "Bytes", "Count", "Temporary");
	doc_each_top(row, figures, "sites", report_top(options, USUAL_SITES))
		doc_print(out, row,
		          "%(peak_bytes)10d %(leaked_bytes)10d %(bytes)12d %(count)10d "
		          "%(temporary_count)10d %(name)s\n");
	for (size_t category = 0; category < CATEGORY_COUNT; category++)
		if (knows(figures, keys[category].bytes))
			out_format(out,
			           "Native memory %s: %" PRIu64 " bytes in %" PRIu64 " blocks\n",
			           keys[category].title, number_at(figures, keys[category].bytes),
			           number_at(figures, keys[category].count));
	if (!knows(figures, "leaked_bytes"))
		out_text(out,
		         "(only bytes and counts are known, as this data version has no frees)\n");
	if (flag_at(figures, "estimated"))
		out_text(out, "(estimates, since allocations were sampled)\n");
}

static void release(void *state)
{
	struct natives *natives = state;

	native_heap_free(&natives->native_heap);
	table_free(&natives->sites);
}

const struct section section_native = {
	.name = "native",
	.needs = KIND_BIT(KIND_MALLOC),
	.events = "native allocations",
	.recording = TO_RECORD_NATIVE,
	.size = sizeof(struct natives),
	.kinds = KINDS_NATIVE,
	.on_event = on_event,
	.end = end,
	.describe = describe,
	.print = print,
	.free = release,
};
