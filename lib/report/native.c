/* The native section: the native heap by site, which is a function and its managed caller. */
#include <stdlib.h>

#include "report/section.h"
#include "runtime/method_name.h"
#include "trace/native_events.h"
#include "trace/native_heap.h"
#include "wire/kinds.h"

#define USUAL_SITES 20
#define MARSHAL "System.Runtime.InteropServices.Marshal:"

struct site {
	uint32_t function, caller; /* labels; 0, the empty one, if there is none */
	struct allocated fates[FATE_COUNT];
};

struct natives {
	struct ledger ledger;     /* of this process */
	TABLE(struct site) sites; /* by their two labels */
	bool estimated, lacks_frees;
};

static const struct {
	const char *count, *bytes, *title;
} keys[FATE_COUNT] = {
	[FATE_ANY] = {"count", "bytes", "allocated"},
	[FATE_LEAKED] = {"leaked_count", "leaked_bytes", "never freed"},
	[FATE_PEAK] = {"peak_count", "peak_bytes", "at the peak"},
	[FATE_TEMPORARY] = {"temporary_count", "temporary_bytes", "temporary"},
};

static bool is_marshal(const char *name)
{
	return name && strncmp(name, MARSHAL, strlen(MARSHAL)) == 0;
}

/* Whether it only passes a request for memory on, so that its caller is the one to blame. */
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
	struct site site = {0};
	bool marshals = false;

	for (size_t i = stack ? stack->depth : 0; !site.caller && i--;) {
		const char *name =
			names_get(report->names, ROLE_METHOD, stack->methods[i], e->time_ns);
		uint32_t *label = !name || method_is_native(name) ? &site.function : &site.caller;

		/* The frames inside the runtime say less than AllocHGlobal does. */
		bool enters = name && is_marshal(method_native_target(name));
		marshals |= enters;
		if (enters || (marshals && is_marshal(name)))
			site.function = report_method(report, stack->methods[i], e->time_ns);
		else if (!*label && !(name && is_allocator(name)))
			*label = report_method(report, stack->methods[i], e->time_ns);
	}

	const struct site *known =
		table_get(&natives->sites, (uint64_t)site.function << 32 | site.caller, site);
	return report_check(report, known) ? (uint32_t)(known - natives->sites.items) : 0;
}

static void take(void *state, struct report *report, const struct mlpd_event *e)
{
	struct natives *natives = state;
	uint32_t site = e->kind == KIND_MALLOC ? find_site(natives, report, e) : 0;

	if (!report->doc.failed)
		report_check(report, ledger_add(&natives->ledger, e, site, &report->error) == 0);
}

static void add_fates(struct allocated *sums, const struct allocated *fates)
{
	for (size_t fate = 0; fate < FATE_COUNT; fate++) {
		sums[fate].objects += fates[fate].objects;
		sums[fate].bytes += fates[fate].bytes;
	}
}

static void end(void *state, struct report *report)
{
	struct natives *natives = state;
	struct ledger *ledger = &natives->ledger;

	natives->estimated |= report->names->sampling.native_mean != 0;
	natives->lacks_frees |= ledger->events && !ledger_has_frees(report->names, NULL);
	if (report_check(report, ledger_settle(ledger, report->names, &report->error) == 0))
		for (size_t i = 0; i < ledger->sites.count; i++)
			add_fates(natives->sites.items[i].fates, ledger->sites.items[i].fates);
	ledger_free(ledger);
}

static void describe_fates(const struct natives *natives, struct doc *doc, json_t *to,
                           const struct allocated *fates)
{
	for (size_t fate = 0; fate < FATE_COUNT; fate++) {
		bool known = fate == FATE_ANY || !natives->lacks_frees;

		doc_maybe(doc, to, keys[fate].count, known, fates[fate].objects);
		doc_maybe(doc, to, keys[fate].bytes, known, fates[fate].bytes);
	}
}

static void describe(void *state, struct report *report, json_t *figures)
{
	struct natives *natives = state;
	struct allocated total[FATE_COUNT] = {0};
	struct doc *doc = &report->doc;
	struct out name = {0};

	vec_each(site, &natives->sites)
		add_fates(total, site->fates);
	doc_flag(doc, figures, "estimated", natives->estimated);
	describe_fates(natives, doc, figures, total);

	json_t *list = doc_list(doc, figures, "sites");
	vec_each(site, &natives->sites) {
		json_t *row = doc_object(doc, list, NULL);

		name.length = 0;
		out_text(&name, report_text(report, site->caller));
		out_text(&name, site->caller && site->function ? " > " : "");
		out_text(&name, report_text(report, site->function));
		doc_text(doc, row, "name", name.length ? out_string(&name) : NO_STACK_LABEL);
		describe_fates(natives, doc, row, site->fates);
	}
	report_check(report, !name.errnum);
	out_free(&name);
	doc_rank(doc, list, natives->lacks_frees ? "bytes" : "peak_bytes");
}

static void print(const json_t *figures, const struct report_options *options, struct out *out)
{
	if (!flag_at(figures, "recorded"))
		return;
	out_format(out, "\nNative heap summary\n%10s %10s %12s %10s %10s Site\n", "Peak", "Leaked",
	           "Bytes", "Count", "Temporary");
	doc_each_top(row, figures, "sites", report_top(options, USUAL_SITES))
		out_format(out,
		           "%10" PRIu64 " %10" PRIu64 " %12" PRIu64 " %10" PRIu64 " %10" PRIu64
		           " %s\n",
		           number_at(row, "peak_bytes"), number_at(row, "leaked_bytes"),
		           number_at(row, "bytes"), number_at(row, "count"),
		           number_at(row, "temporary_count"), text_at(row, "name"));
	for (size_t fate = 0; fate < FATE_COUNT; fate++)
		if (knows(figures, keys[fate].bytes))
			out_format(out,
			           "Native memory %s: %" PRIu64 " bytes in %" PRIu64 " blocks\n",
			           keys[fate].title, number_at(figures, keys[fate].bytes),
			           number_at(figures, keys[fate].count));
	if (!knows(figures, "leaked_bytes"))
		out_text(out,
		         "(only bytes and counts are known, as this data version has no frees)\n");
	if (flag_at(figures, "estimated"))
		out_text(out, "(estimates, since allocations were sampled)\n");
}

static void release(void *state)
{
	struct natives *natives = state;

	ledger_free(&natives->ledger);
	table_free(&natives->sites);
}

const struct section section_native = {
	"native",
	.needs = KIND_BIT(KIND_MALLOC),
	.events = "native allocations",
	.recording = TO_RECORD_NATIVE,
	.size = sizeof(struct natives),
	.kinds = TYPES_NATIVE,
	.take = take,
	.end = end,
	.describe = describe,
	.print = print,
	.free = release,
};
