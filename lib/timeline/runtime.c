/* Adds process-wide events to a timeline: collections, snapshots, JIT, loads and counters. */
#include <inttypes.h>
#include <math.h>
#include <strings.h>

#include "timeline/builder.h"

#define PROGRAM_SUFFIX ".exe"

/* The unit of Mono's CPU times. */
#define TICK_NS 100

/* The counters shown by default. Mono has over 200, nearly all about its own internals. */
static const struct usual_counter {
	const char *name;
	const char *cpu_title; /* set for a CPU time */
} usual_counters[] = {
	{"User Time", "CPU, user (%)"}, {"System Time", "CPU, system (%)"},
	{"Working Set", NULL},          {"Private Bytes", NULL},
	{"Page Faults", NULL},          {"Compiled methods", NULL},
};

/* An interval whose end is missing lasts to the end of the trace. */
static void on_gc_phase(struct timeline_builder *builder, const struct mlpd_event *e)
{
	struct gc_step step;

	if (!builder_check(builder, gc_cycles_add(&builder->gc_cycles, e, &step)) ||
	    step.interval == GC_NO_INTERVAL)
		return;

	enum record_kind kind = step.begins ? RECORD_BEGIN : RECORD_END;
	if (step.interval == GC_PAUSE)
		builder_mark(builder, TRACK_PAUSES, e->time_ns, kind,
		             labels_remark(&builder->labels, "GC pause"));
	else
		builder_mark(builder, TRACK_COLLECTIONS, e->time_ns, kind,
		             labels_remark(&builder->labels, "GC gen %u", e->gc.generation));
}

static void end_snapshot(struct timeline_builder *builder, const struct snapshot_span *snapshot,
                         uint64_t time_ns)
{
	/* Version 14 also writes a start and an end for collections without a snapshot. */
	if (!snapshot->open || !snapshot->objects)
		return;

	uint32_t label = labels_remark(
		&builder->labels, "heap snapshot (%" PRIu64 " object%s, %" PRIu64 " bytes)",
		snapshot->objects, snapshot->objects == 1 ? "" : "s", snapshot->bytes);
	builder_span(builder, TRACK_SNAPSHOTS, label, snapshot->time_ns, time_ns);
	builder_add_value(builder, TRACK_LIVE_BYTES, time_ns, (double)snapshot->bytes);
}

static void on_heap_event(struct timeline_builder *builder, const struct mlpd_event *e)
{
	struct snapshot_span *snapshot =
		table_get(&builder->snapshots, e->thread, (struct snapshot_span){0});

	if (!snapshot) {
		builder_check(builder, false);
		return;
	}
	if (e->kind == MLPD_HEAP_START) {
		*snapshot = (struct snapshot_span){.time_ns = e->time_ns, .open = true};
	} else if (e->kind == MLPD_HEAP_OBJECT) {
		snapshot->objects += e->heap_object.size > 0;
		snapshot->bytes += e->heap_object.size;
	} else {
		end_snapshot(builder, snapshot, e->time_ns);
		snapshot->open = false;
	}
}

static const struct usual_counter *find_usual(const struct mlpd_counter *info)
{
	for (size_t i = 0; i < COUNT_OF(usual_counters); i++)
		if (strcmp(usual_counters[i].name, info->name) == 0)
			return &usual_counters[i];
	return NULL;
}

static uint32_t make_counter_track(struct timeline_builder *builder,
                                   const struct mlpd_counter *info)
{
	bool own = info->section == MLPD_SECTION_PERFORMANCE;
	const struct usual_counter *usual = own ? NULL : find_usual(info);

	if (!own && !usual && !builder->timeline->options.all_counters)
		return 0;
	if (usual && usual->cpu_title)
		return builder_track(builder, LANE_CPU, usual->cpu_title, "counter");

	const char *name = info->name;
	if (own && *info->category)
		name = builder_text(
			builder, labels_remark(&builder->labels, "%s: %s", info->category, name));
	return builder_track(builder, LANE_LEVEL, name, "counter");
}

/* 0 for a counter that is not shown. */
static uint32_t counter_track(struct timeline_builder *builder, const struct mlpd_counter *info)
{
	uint64_t known = map_get(&builder->counter_tracks, info->index);

	if (known)
		return (uint32_t)(known - 1);

	uint32_t track = make_counter_track(builder, info);
	return builder_check(builder, map_set(&builder->counter_tracks, info->index, track + 1))
	               ? track
	               : 0;
}

static double number_of(const struct mlpd_counter_value *reading)
{
	switch (reading->kind) {
	case MLPD_COUNTER_UINT:
	case MLPD_COUNTER_ULONG:
		return (double)reading->natural;
	case MLPD_COUNTER_DOUBLE:
		return reading->real;
	case MLPD_COUNTER_STRING:
		return NAN;
	default:
		return (double)reading->integer;
	}
}

static void on_counter_reading(struct timeline_builder *builder, uint64_t time_ns,
                               struct mlpd_counter_value reading)
{
	struct counter *counter = counters_find(&builder->process->counters, reading.index);
	uint32_t track = counter && counter->info.name ? counter_track(builder, &counter->info) : 0;

	if (!track)
		return;
	counter_run(counter, builder->process->header.pointer_size, time_ns, &reading);

	double value = number_of(&reading);
	if (builder->tracks.items[track].lane == LANE_CPU)
		value *= TICK_NS;
	if (isfinite(value) && builder_shows(builder, time_ns))
		builder_add_value(builder, track, time_ns, value);
}

/* Splits at a backslash too, since a trace may be from Windows. */
static const char *file_name(const char *path)
{
	const char *name = path + strlen(path);

	while (name > path && name[-1] != '/' && name[-1] != '\\')
		name--;
	return name;
}

static void detect_program(struct timeline_builder *builder, const char *path)
{
	size_t length = strlen(path), suffix = strlen(PROGRAM_SUFFIX);

	if (builder->program || length <= suffix ||
	    strcasecmp(path + length - suffix, PROGRAM_SUFFIX) != 0)
		return;
	builder->program = intern_text(&builder->process->text, file_name(path));
	builder_check(builder, builder->program);
}

static uint32_t domain_label(struct timeline_builder *builder, const struct mlpd_event *e)
{
	const char *name = process_name(builder->process, ROLE_DOMAIN, e->domain.id, e->time_ns);

	return labels_remark(&builder->labels, "%s domain%s%s",
	                     e->kind == MLPD_DOMAIN_LOAD ? "load" : "unload", name ? " " : "",
	                     name ? name : "");
}

static uint32_t thread_label(struct timeline_builder *builder, const struct mlpd_event *e)
{
	struct thread thread = threads_at(&builder->process->threads, e->thread, e->time_ns);
	uint32_t label = labels_thread(&builder->labels, &thread);

	if (label == NO_LABEL)
		return NO_LABEL;
	return labels_remark(
		&builder->labels, "%s %s%s", e->kind == MLPD_THREAD_START ? "start" : "end",
		thread.name ? "thread " : "", labels_frame(&builder->labels, label)->name);
}

static void on_instant_event(struct timeline_builder *builder, const struct mlpd_event *e)
{
	uint32_t track = TRACK_RUNTIME, label;

	switch (e->kind) {
	case MLPD_JIT:
		track = TRACK_JIT;
		label = builder_method(builder, e->jit.method, e->time_ns);
		break;
	case MLPD_CLASS_LOAD:
		track = TRACK_CLASSES;
		label = labels_class(&builder->labels, builder->process, ROLE_CLASS, e->klass.id,
		                     e->time_ns);
		break;
	/* Every assembly has an image, and only image events are in all versions. */
	case MLPD_IMAGE_LOAD:
	case MLPD_IMAGE_UNLOAD:
		label = labels_remark(&builder->labels, "%s %s",
		                      e->kind == MLPD_IMAGE_LOAD ? "load" : "unload",
		                      file_name(e->image.name));
		break;
	case MLPD_DOMAIN_LOAD:
	case MLPD_DOMAIN_UNLOAD:
		label = domain_label(builder, e);
		break;
	case MLPD_THREAD_START:
	case MLPD_THREAD_END:
		label = thread_label(builder, e);
		break;
	default:
		return;
	}
	builder_mark(builder, track, e->time_ns, RECORD_INSTANT, label);
}

void builder_runtime_event(struct timeline_builder *builder, const struct mlpd_event *e)
{
	switch (e->kind) {
	case MLPD_GC_PHASE:
		on_gc_phase(builder, e);
		break;
	case MLPD_HEAP_START:
	case MLPD_HEAP_OBJECT:
	case MLPD_HEAP_END:
		on_heap_event(builder, e);
		break;
	case MLPD_COUNTER_VALUES:
		for (size_t i = 0; i < e->counter_values.count; i++)
			on_counter_reading(builder, e->time_ns, e->counter_values.items[i]);
		break;
	case MLPD_GC_RESIZE:
		if (builder_shows(builder, e->time_ns))
			builder_add_value(builder, TRACK_HEAP_SIZE, e->time_ns,
			                  (double)e->resize.size);
		break;
	default:
		if (e->kind == MLPD_IMAGE_LOAD)
			detect_program(builder, e->image.name);
		if (builder_shows(builder, e->time_ns))
			on_instant_event(builder, e);
	}
}
