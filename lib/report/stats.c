/* The stats section: events and bytes by type. The bytes are found by encoding each event again. */
#include "report/section.h"
#include "runtime/annotations.h"
#include "stream/packer.h"

struct sizes {
	uint64_t count, bytes, least, most;
};

struct stats {
	struct packer packer;
	struct out packed;
	uint64_t buffers;
	struct sizes by_tag[UINT8_MAX + 1];
};

/* The groups of events, by the low four bits of a tag, with mprof-report's names. */
static const char *const groups[] = {"ALLOC",     "GC",       "METADATA", "METHOD",
                                     "EXCEPTION", "MONITOR",  "HEAP",     "SAMPLE",
                                     "RUNTIME",   "COVERAGE", "META"};

/* clang-format off */
static const struct {
	uint8_t tag;
	const char *name;
} types[] = {
	{0x00, "ALLOC_NO_BT"}, {0x10, "ALLOC_BT"},
	{0x11, "GC_EVENT"}, {0x21, "GC_RESIZE"}, {0x31, "GC_MOVE"},
	{0x41, "GC_HANDLE_CREATED"}, {0x51, "GC_HANDLE_DESTROYED"},
	{0x61, "GC_HANDLE_CREATED_BT"}, {0x71, "GC_HANDLE_DESTROYED_BT"},
	{0x81, "GC_FINALIZE_START"}, {0x91, "GC_FINALIZE_END"},
	{0xa1, "GC_FINALIZE_OBJECT_START"}, {0xb1, "GC_FINALIZE_OBJECT_END"},
	{0x22, "END_LOAD"}, {0x42, "END_UNLOAD"}, {0x02, "NAME"},
	{0x13, "LEAVE"}, {0x23, "ENTER"}, {0x33, "EXC_LEAVE"}, {0x43, "JIT"},
	{0x04, "THROW_NO_BT"}, {0x84, "THROW_BT"}, {0x14, "CLAUSE"},
	{0x05, "MONITOR_NO_BT"}, {0x85, "MONITOR_BT"},
	{0x06, "HEAP_START"}, {0x16, "HEAP_END"}, {0x26, "HEAP_OBJECT"}, {0x36, "HEAP_ROOT"},
	{0x46, "HEAP_ROOT_REGISTER"}, {0x56, "HEAP_ROOT_UNREGISTER"},
	{0x07, "SAMPLE_HIT"}, {0x17, "SAMPLE_USYM"}, {0x27, "SAMPLE_UBIN"},
	{0x37, "SAMPLE_COUNTERS_DESC"}, {0x47, "SAMPLE_COUNTERS"},
	{0x18, "JITHELPER"},
	{0x09, "COVERAGE_ASSEMBLY"}, {0x19, "COVERAGE_METHOD"}, {0x29, "COVERAGE_STATEMENT"},
	{0x39, "COVERAGE_CLASS"},
	{0x0a, "SYNC_POINT"}, {0x1a, "AOT_ID"},
};
/* clang-format on */

/* A filter keeps names from all times and threads, and adds annotations of its own. */
static bool is_counted(struct report *report, const struct mlpd_event *e)
{
	enum annotation_kind annotation =
		e->kind == MLPD_SYMBOL ? annotation_read(e).kind : ANNOTATION_NONE;

	if (report->selected.process && annotation && annotation != ANNOTATION_DROPPED)
		return false;
	return !(KIND_BIT(e->kind) & KINDS_NAMING) || report_selects(report, e);
}

static void on_event(void *state, struct report *report, const struct mlpd_event *e)
{
	struct stats *stats = state;
	const struct out *payload = &stats->packer.payload;
	size_t before = payload->length;
	bool was_open = stats->packer.open;

	stats->packed.length = 0;

	struct mlpd_event plain = *e;
	plain.kind = native_plain_kind(e->kind);

	/* JSON Lines can hold an event that the data version cannot; such an event has no size. */
	bool fits = packer_write(&stats->packer, &stats->packed, &plain, NULL) == 0;
	bool begins_buffer = stats->packer.open && (!was_open || stats->packed.length);
	stats->buffers += begins_buffer;
	if (!report_check(report, !payload->errnum && !stats->packed.errnum) ||
	    e->kind == MLPD_HEADER || e->kind == MLPD_BUFFER || !is_counted(report, e))
		return;

	const struct kind *kind = &kinds[e->kind];
	bool stacked = e->flags & MLPD_HAS_STACK && kind->stack_tag;
	struct sizes *sizes = &stats->by_tag[stacked ? kind->stack_tag : kind->tag];
	uint64_t size = fits ? payload->length - (begins_buffer ? 0 : before) : 0;
	sizes->least = sizes->count ? MIN(sizes->least, size) : size;
	sizes->count++;
	sizes->most = MAX(sizes->most, size);
	sizes->bytes += size;
}

static void describe(void *state, struct report *report, json_t *figures)
{
	const struct stats *stats = state;

	(void)report;
	doc_number(figures, "buffers", stats->buffers);

	json_t *list = doc_list(figures, "types");
	for (size_t i = 0; i < COUNT_OF(types); i++) {
		const struct sizes *sizes = &stats->by_tag[types[i].tag];

		if (!sizes->count)
			continue;

		json_t *type = doc_object(list, NULL);
		doc_put(type, "name", json_sprintf("TYPE_%s", types[i].name));
		doc_put(type, "group", json_sprintf("TYPE_%s", groups[types[i].tag & 15]));
		doc_number(type, "count", sizes->count);
		doc_number(type, "bytes", sizes->bytes);
		doc_number(type, "min_bytes", sizes->least);
		doc_number(type, "max_bytes", sizes->most);
	}
}

static void print(const json_t *figures, const struct report_options *options, struct out *out)
{
	uint64_t buffers = number_at(figures, "buffers");

	(void)options;
	out_format(out,
	           "\nMlpd statistics\n\tBuffer count %" PRIu64 "\toverhead %" PRIu64
	           " (%d bytes per header)\n\nEvent details:\n",
	           buffers, buffers * BUFFER_HEADER_BYTES, BUFFER_HEADER_BYTES);
	doc_each(type, figures, "types")
		doc_print(out, type,
		          "\t%(group)16s\t%(name)26s\tcount %(count)6d\t"
		          "min %(min_bytes)3d\tmax %(max_bytes)6d\tbytes %(bytes)d\n");
}

static void release(void *state)
{
	struct stats *stats = state;

	out_free(&stats->packer.payload);
	out_free(&stats->packed);
}

const struct section section_stats = {
	.name = "stats",
	.on_request = true,
	.size = sizeof(struct stats),
	.kinds = UINT64_MAX,
	.on_event = on_event,
	.describe = describe,
	.print = print,
	.free = release,
};
