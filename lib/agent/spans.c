/*
 * A thread is in a span of the host's and in one of C# code's, either of which may be none. Ids
 * rise, so the higher of the two is the inner span, which the thread works for.
 */
#include "agent/spans.h"

#include <errno.h>
#include <mono/metadata/attrdefs.h>
#include <mono/metadata/class.h>
#include <mono/metadata/object.h>

#include "agent/thread.h"
#include "base/utf8.h"
#include "span/mlpd_span.h"

/* As in Mlpd.cs. Programs keep their copies of that file, so these numbers never change. */
enum request {
	REQUEST_BEGIN,
	REQUEST_END,
	REQUEST_WORK,
	REQUEST_MARK,
	REQUEST_CURRENT
};

static _Atomic uint64_t last_id;
static THREAD_LOCAL uint64_t host_span, flow_span;
static THREAD_LOCAL uint64_t written_span;   /* that the trace has the thread working for */
static THREAD_LOCAL uint64_t outermost_span; /* the latest that the thread began in no other */

static uint64_t current_span(void)
{
	return MAX(host_span, flow_span);
}

/* The annotation comes with how long ago its time was. */
static void put(struct agent_thread *thread, struct annotation annotation)
{
	struct mlpd_event event = {.time_ns = thread_now(thread), .thread = thread->events.thread};
	char room[ANNOTATION_BYTES];
	int errnum = errno;

	annotation.span.time_ns = event.time_ns - annotation.span.time_ns;
	annotation_format(&event, &annotation, room);
	stream_put(&thread->events, &event);
	errno = errnum;
}

/* NULL once nothing more may be written. */
static struct agent_thread *writing_thread(void)
{
	struct agent_thread *thread = agent.live && !thread_ended ? thread_self() : NULL;

	if (thread)
		thread_records(thread);
	return thread;
}

static bool is_recording(const struct agent_thread *thread)
{
	return thread && thread->epoch & 1;
}

/* While recording is stopped, no thread works for any span. */
static void write_switch(void)
{
	struct agent_thread *thread = written_span == current_span() ? NULL : writing_thread();
	uint64_t id = is_recording(thread) ? current_span() : 0;

	if (!thread || id == written_span)
		return;
	put(thread, (struct annotation){ANNOTATION_WORK, .span.id = id});
	written_span = id;
}

/* Stores the new span's id in `slot` too. Returns 0 while recording is stopped. */
static uint64_t begin(uint64_t *slot, const char *name, uint64_t ago_ns)
{
	struct agent_thread *thread = writing_thread();

	if (!is_recording(thread))
		return 0;

	uint64_t id = ++last_id;
	put(thread, (struct annotation){ANNOTATION_BEGIN, .span = {ago_ns, id, current_span()},
	                                .text = name});
	stream_count(&thread->events, COUNTER_SPANS);
	if (!current_span())
		outermost_span = id;
	return *slot = written_span = id;
}

/*
 * A span that began while recording gets its end even after a stop. Readers know that a thread
 * returns to no span when an outermost span ends, so that switch is not written.
 */
static void end(uint64_t *slot, uint64_t id, uint64_t outer)
{
	struct agent_thread *thread = writing_thread();

	if (thread)
		put(thread, (struct annotation){ANNOTATION_END, .span.id = id});
	if (*slot != id)
		return;
	*slot = outer;
	if (written_span == id && !current_span() && id == outermost_span)
		written_span = 0;
	write_switch();
}

static void mark(const char *name)
{
	struct agent_thread *thread = writing_thread();

	if (is_recording(thread))
		put(thread, (struct annotation){ANNOTATION_MARK, .text = name ? name : ""});
}

void spans_end_thread(void)
{
	host_span = flow_span = 0;
	write_switch();
}

/* ---- For hosts ---- */

static struct mlpd_span begin_for_host(const char *name)
{
	uint64_t outer = host_span;

	return (struct mlpd_span){begin(&host_span, name ? name : "", 0), outer};
}

static void end_for_host(struct mlpd_span span)
{
	end(&host_span, span.id, span.outer);
}

MLPD_API extern const struct mlpd_span_calls mlpd_span_calls_1;
const struct mlpd_span_calls mlpd_span_calls_1 = {begin_for_host, end_for_host, mark};

/* ---- For C# ---- */

static uint64_t serve(enum request request, uint64_t span, uint64_t detail, const uint16_t *name,
                      int32_t length)
{
	char text[ANNOTATION_MAX_TEXT + 1];

	utf8_from_utf16(text, sizeof(text), name, (size_t)length);
	switch (request) {
	case REQUEST_BEGIN:
		return begin(&flow_span, text, detail);
	case REQUEST_END:
		end(&flow_span, span, detail);
		break;
	case REQUEST_WORK:
		flow_span = span;
		write_switch();
		break;
	case REQUEST_MARK:
		mark(text);
		break;
	case REQUEST_CURRENT:
		return flow_span;
	}
	return 0;
}

/* Mono adds the range of a class's static fields before any thread can read them. */
void spans_add_range(const struct mlpd_root_range *range)
{
	if (!agent.live || range->source != MLPD_SOURCE_STATIC || !range->key)
		return;

	MonoClass *klass = mono_vtable_class((MonoVTable *)(uintptr_t)range->key);
	if (strcmp(mono_class_get_name(klass), "Span") != 0 ||
	    strcmp(mono_class_get_namespace(klass), "Mlpd") != 0)
		return;

	MonoClassField *field = mono_class_get_field_from_name(klass, "entry");
	__typeof__(serve) *entry = serve;
	if (field && mono_type_get_type(mono_field_get_type(field)) == MONO_TYPE_I &&
	    mono_field_get_flags(field) & MONO_FIELD_ATTR_STATIC &&
	    (uint64_t)mono_field_get_offset(field) + sizeof(entry) <= range->size)
		memcpy((char *)(uintptr_t)range->address + mono_field_get_offset(field),
		       (const void *)&entry, sizeof(entry));
}
