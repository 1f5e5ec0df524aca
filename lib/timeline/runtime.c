/* What the process as a whole did: collections, heap snapshots, JIT, loads and counters. */
#include <math.h>
#include <strings.h>

#include "timeline/builder.h"

#define PROGRAM_SUFFIX ".exe"

/* The unit of Mono's CPU times. */
#define TICK_NS 100

/* Mono has over 200 counters, nearly all about its own insides. */
static const struct usual_counter {
	const char *name;
	const char *cpu_title; /* if it is a CPU time */
} usual_counters[] = {
	{"User Time", "CPU, user (%)"}, {"System Time", "CPU, system (%)"},
	{"Working Set", NULL},          {"Private Bytes", NULL},
	{"Page Faults", NULL},          {"Compiled methods", NULL},
};

static void add_value(struct draft *draft, uint32_t track, uint64_t time_ns, double value)
{
	draft_add(draft, (struct record){time_ns, value, track, .kind = RECORD_VALUE});
}

static void take_phase(struct draft *draft, const struct mlpd_event *e)
{
	bool pause = e->gc.phase == MLPD_GC_STOPPING || e->gc.phase == MLPD_GC_RESTARTED;
	bool begin = e->gc.phase == MLPD_GC_STOPPING || e->gc.phase == MLPD_GC_START;

	if (!pause && !begin && e->gc.phase != MLPD_GC_END)
		return;
	out_text(&draft->text, pause ? "GC pause" : "GC gen ");
	if (!pause)
		out_unsigned(&draft->text, e->gc.generation);
	draft_add(draft,
	          (struct record){e->time_ns, .track = pause ? TRACK_PAUSES : TRACK_COLLECTIONS,
	                          draft_label(draft), begin ? RECORD_BEGIN : RECORD_END});
}

static void end_snapshot(struct draft *draft, const struct snapshot *snapshot, uint64_t time_ns)
{
	/* Version 14 also brackets collections at which it took none. */
	if (!snapshot->open || !snapshot->objects)
		return;
	out_text(&draft->text, "heap snapshot (");
	out_unsigned(&draft->text, snapshot->objects);
	out_text(&draft->text, snapshot->objects == 1 ? " object, " : " objects, ");
	out_unsigned(&draft->text, snapshot->bytes);
	out_text(&draft->text, " bytes)");
	draft_span(draft, TRACK_SNAPSHOTS, draft_label(draft), snapshot->time_ns, time_ns);
	add_value(draft, TRACK_LIVE_BYTES, time_ns, (double)snapshot->bytes);
}

static void take_heap(struct draft *draft, const struct mlpd_event *e)
{
	struct snapshot *snapshot = table_get(&draft->snapshots, e->thread, (struct snapshot){0});

	if (!snapshot) {
		draft_check(draft, false);
		return;
	}
	if (e->kind == MLPD_HEAP_START) {
		*snapshot = (struct snapshot){e->time_ns, .open = true};
	} else if (e->kind == MLPD_HEAP_OBJECT) {
		snapshot->objects += e->heap_object.size > 0;
		snapshot->bytes += e->heap_object.size;
	} else {
		end_snapshot(draft, snapshot, e->time_ns);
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

static uint32_t make_counter_track(struct draft *draft, const struct mlpd_counter *info)
{
	bool own = info->section == MLPD_SECTION_PERFORMANCE;
	const struct usual_counter *usual = own ? NULL : find_usual(info);

	if (!own && !usual && !draft->timeline->options.all_counters)
		return 0;
	if (usual && usual->cpu_title) {
		out_text(&draft->text, usual->cpu_title);
		return draft_track(draft, LANE_CPU, "counter");
	}
	if (own && *info->category) {
		out_text(&draft->text, info->category);
		out_text(&draft->text, ": ");
	}
	out_text(&draft->text, info->name);
	return draft_track(draft, LANE_LEVEL, "counter");
}

/* 0 for a counter that is not shown. */
static uint32_t counter_track(struct draft *draft, const struct mlpd_counter *info)
{
	uint64_t known = map_get(&draft->counter_tracks, info->index);

	if (known)
		return (uint32_t)(known - 1);

	uint32_t track = make_counter_track(draft, info);
	return draft_check(draft, map_set(&draft->counter_tracks, info->index, track + 1)) ? track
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

static void take_reading(struct draft *draft, uint64_t time_ns, struct mlpd_counter_value reading)
{
	struct counter *counter = counters_find(&draft->names->counters, reading.index);
	uint32_t track = counter && counter->info.name ? counter_track(draft, &counter->info) : 0;

	if (!track)
		return;
	counter_run(counter, draft->names->header.pointer_size, time_ns, &reading);

	double value = number_of(&reading);
	if (draft->tracks.items[track].lane == LANE_CPU)
		value *= TICK_NS;
	if (isfinite(value) && draft_shows(draft, time_ns))
		add_value(draft, track, time_ns, value);
}

/* A trace may be from Windows. */
static const char *file_name(const char *path)
{
	const char *name = path + strlen(path);

	while (name > path && name[-1] != '/' && name[-1] != '\\')
		name--;
	return name;
}

static void note_program(struct draft *draft, const char *path)
{
	size_t length = strlen(path), suffix = strlen(PROGRAM_SUFFIX);

	if (draft->program || length <= suffix ||
	    strcasecmp(path + length - suffix, PROGRAM_SUFFIX) != 0)
		return;
	draft->program = intern_text(&draft->names->text, file_name(path));
	draft_check(draft, draft->program);
}

static void add_instant(struct draft *draft, uint32_t track, uint32_t label, uint64_t time_ns)
{
	draft_add(draft, (struct record){time_ns, .track = track, label, RECORD_INSTANT});
}

/* The text may have been begun. */
static void add_remark(struct draft *draft, const char *what, const char *name, uint64_t time_ns)
{
	out_text(&draft->text, what);
	out_text(&draft->text, name);
	add_instant(draft, TRACK_RUNTIME, draft_label(draft), time_ns);
}

static void take_domain(struct draft *draft, const struct mlpd_event *e)
{
	const char *name = names_get(draft->names, ROLE_DOMAIN, e->domain.id, e->time_ns);

	out_text(&draft->text, e->kind == MLPD_DOMAIN_LOAD ? "load domain" : "unload domain");
	add_remark(draft, name ? " " : "", name ? name : "", e->time_ns);
}

static void take_thread(struct draft *draft, const struct mlpd_event *e)
{
	struct thread thread = threads_at(&draft->names->threads, e->thread, e->time_ns);

	out_text(&draft->text, e->kind == MLPD_THREAD_START ? "start " : "end ");
	out_text(&draft->text, thread.name ? "thread " : "");
	thread_spell(&thread, &draft->text);
	add_instant(draft, TRACK_RUNTIME, draft_label(draft), e->time_ns);
}

static void take_jit(struct draft *draft, const struct mlpd_event *e)
{
	/* Labels are looked up by the address of a name, so it must be the lasting copy. */
	const char *name = names_get(draft->names, ROLE_METHOD, e->jit.method, e->time_ns);

	add_instant(draft, TRACK_JIT, labels_method(&draft->labels, name, e->jit.method),
	            e->time_ns);
}

static void take_moment(struct draft *draft, const struct mlpd_event *e)
{
	switch (e->kind) {
	case MLPD_GC_RESIZE:
		add_value(draft, TRACK_HEAP_SIZE, e->time_ns, (double)e->resize.size);
		break;
	case MLPD_JIT:
		take_jit(draft, e);
		break;
	case MLPD_CLASS_LOAD:
		add_instant(draft, TRACK_CLASSES,
		            labels_class(&draft->labels, draft->names, ROLE_CLASS, e->klass.id,
		                         e->time_ns),
		            e->time_ns);
		break;
	/* Every assembly has an image, and only those are in all versions. */
	case MLPD_IMAGE_LOAD:
	case MLPD_IMAGE_UNLOAD:
		add_remark(draft, e->kind == MLPD_IMAGE_LOAD ? "load " : "unload ",
		           file_name(e->image.name), e->time_ns);
		break;
	case MLPD_DOMAIN_LOAD:
	case MLPD_DOMAIN_UNLOAD:
		take_domain(draft, e);
		break;
	case MLPD_THREAD_START:
	case MLPD_THREAD_END:
		take_thread(draft, e);
		break;
	default:
		break;
	}
}

void draft_runtime_event(struct draft *draft, const struct mlpd_event *e)
{
	switch (e->kind) {
	case MLPD_GC_PHASE:
		take_phase(draft, e);
		break;
	case MLPD_HEAP_START:
	case MLPD_HEAP_OBJECT:
	case MLPD_HEAP_END:
		take_heap(draft, e);
		break;
	case MLPD_COUNTER_VALUES:
		for (size_t i = 0; i < e->counter_values.count; i++)
			take_reading(draft, e->time_ns, e->counter_values.items[i]);
		break;
	default:
		if (e->kind == MLPD_IMAGE_LOAD)
			note_program(draft, e->image.name);
		if (draft_shows(draft, e->time_ns))
			take_moment(draft, e);
	}
}
