/* The collector's callbacks, most of which run while the world is stopped. */
#include "agent/gc_events.h"

#include <dlfcn.h>
#include <mono/metadata/appdomain.h>
#include <mono/metadata/mono-gc.h>

#include "agent/ephemerons.h"
#include "agent/fields.h"
#include "agent/messages.h"
#include "agent/spans.h"
#include "agent/statics.h"
#include "agent/survivors.h"
#include "agent/thread.h"

#define LIST_ITEMS 64

_Static_assert(ENUMS_AGREE(MONO_GC_EVENT_START, MLPD_GC_START) &&
                       ENUMS_AGREE(MONO_GC_EVENT_END, MLPD_GC_END) &&
                       ENUMS_AGREE(MONO_GC_EVENT_PRE_STOP_WORLD, MLPD_GC_STOPPING) &&
                       ENUMS_AGREE(MONO_GC_EVENT_POST_START_WORLD_UNLOCKED,
                                   MLPD_GC_RESTARTED_UNLOCKED),
               "phases are written with Mono's numbers");

_Static_assert(ENUMS_AGREE(MONO_ROOT_SOURCE_STACK, MLPD_SOURCE_STACK) &&
                       ENUMS_AGREE(MONO_ROOT_SOURCE_DOMAIN, MLPD_SOURCE_DOMAIN) &&
                       ENUMS_AGREE(MONO_ROOT_SOURCE_HANDLE, MLPD_SOURCE_HANDLE_STACK),
               "root sources are written with Mono's numbers");

static _Atomic bool requested;

/* These change only under the collector's lock. */
static bool in_snapshot, has_ephemerons, has_collected, has_moved;
static struct addresses weak_values; /* ephemeron key to value */
static uint64_t majors;

static bool wants_snapshots(void)
{
	return agent.settings.snapshots || agent.settings.snapshot_at_exit;
}

/* mlpd-record prints its own explanation if its options ask for snapshots. */
static void warn_no_snapshots(void)
{
	static _Atomic bool warned;

	if ((agent.settings.shared < 0 || !wants_snapshots()) && !atomic_exchange(&warned, true))
		messages_print("no heap snapshots: this Mono's collector cannot walk the heap; run "
		               "mono-sgen, not mono-boehm");
}

void gc_events_request_snapshot(void)
{
	if (agent.ring->cannot_snapshot) {
		warn_no_snapshots();
		return;
	}
	requested = true;
	mono_gc_finalize_notify();
}

/* Only a serial collection leaves a walkable heap, and an explicit collection is serial. */
void gc_events_serve_request(void)
{
	if (requested && agent.running)
		mono_gc_collect(mono_gc_max_generation());
}

void gc_events_snapshot_now(void)
{
	requested = !agent.ring->cannot_snapshot;
	gc_events_serve_request();
}

/*
 * With sampled allocations, only the moves of sampled objects are written. They are written while
 * recording is stopped too, since a snapshot may yet come. Readers also rely on each collection
 * having a move, so the first move is always written.
 */
static bool is_wanted(struct mlpd_move move, bool recording)
{
	if (!agent.settings.alloc_mean)
		return recording;

	bool first = recording && !has_moved;
	has_moved = true;
	return survivors_on_move(move.from, move.to) || first;
}

static void on_moves(PROFILER, MonoObject *const *objects, uint64_t count)
{
	struct agent_thread *thread = thread_self();
	bool recording = thread && thread_records(thread);
	struct mlpd_move moves[LIST_ITEMS];

	while (thread && count >= 2) {
		size_t kept = 0;

		for (; count >= 2 && kept < LIST_ITEMS; count -= 2, objects += 2) {
			moves[kept] =
				(struct mlpd_move){(uintptr_t)objects[0], (uintptr_t)objects[1]};
			if (is_wanted(moves[kept], recording))
				kept++;
		}
		if (!kept)
			return;
		thread->events.bases.object_base = moves[0].from >> 3;
		thread_put(thread,
		           &(struct mlpd_event){.kind = MLPD_GC_MOVES, .moves = {moves, kept}});
	}
}

static void on_roots(PROFILER, uint64_t count, const mono_byte *const *addresses,
                     MonoObject *const *objects)
{
	struct agent_thread *thread = in_snapshot ? thread_self() : thread_recording();
	struct mlpd_root roots[LIST_ITEMS];

	for (uint64_t i = 0; in_snapshot && i < count; i++)
		has_ephemerons |= (uintptr_t)addresses[i] == EPHEMERON_ROOT;
	while (thread && count) {
		struct mlpd_event event = {.kind = MLPD_ROOTS, .roots = {.items = roots}};

		for (; count && event.roots.count < LIST_ITEMS; count--)
			roots[event.roots.count++] =
				(struct mlpd_root){.object = (uintptr_t)*objects++,
			                           .address = (uintptr_t)*addresses++};
		thread_put(thread, &event);
	}
}

static void on_root_register(PROFILER, const mono_byte *start, uintptr_t size,
                             MonoGCRootSource source, const void *key, const char *name)
{
	struct mlpd_event event = {
		.kind = MLPD_ROOT_RANGE_ADD,
		.root_range = {(uintptr_t)start, size, source, (uintptr_t)key, name}};

	/* Traces identify domains and contexts by number, not by address. */
	if (key && source == MONO_ROOT_SOURCE_DOMAIN)
		event.root_range.key = (uint64_t)mono_domain_get_id((MonoDomain *)key);
	if (key && source == MONO_ROOT_SOURCE_CONTEXT_STATIC)
		event.root_range.key = (uint64_t)mono_context_get_id((MonoAppContext *)key);
	thread_put_name(&event);
	statics_add_range(&event.root_range);
	spans_add_range(&event.root_range);
}

static void on_root_unregister(PROFILER, const mono_byte *start)
{
	statics_remove_range((uintptr_t)start);
	thread_put_name(&(struct mlpd_event){.kind = MLPD_ROOT_RANGE_REMOVE,
	                                     .root_range.address = (uintptr_t)start});
}

static void on_vtable_loaded(PROFILER, MonoVTable *vtable)
{
	statics_name_thread_statics(vtable);
}

static void on_resize(PROFILER, uintptr_t size)
{
	struct agent_thread *thread = thread_recording();

	if (thread)
		thread_put(thread, &(struct mlpd_event){.kind = MLPD_GC_RESIZE, .resize = {size}});
}

static ALWAYS_INLINE void put_object(struct agent_thread *thread,
                                     const struct mlpd_heap_object *record,
                                     const uintptr_t *offsets, const uintptr_t *targets)
{
	struct stream *stream = &thread->events;
	size_t bytes = FAST_OBJECT_BYTES(record->count);

	if (!stream_has_room(stream, bytes) &&
	    !stream_renew_near(stream, thread_now(thread), bytes, record->vtable, record->object))
		return;
	stream_commit(stream, fast_heap_object(&stream->encoder, stream_end(stream), record,
	                                       offsets, targets));
}

/*
 * Writes a reference from an ephemeron's key to each of its values, as if from a field just past
 * the key's end.
 */
static void put_weak_values(struct agent_thread *thread, struct mlpd_heap_object key)
{
	uintptr_t offset = key.size;

	key.size = 0;
	key.count = 1;
	for (uintptr_t value; (value = addresses_remove(&weak_values, key.object));)
		put_object(thread, &key, &offset, &value);
}

/* Mono reports at most 128 references in a call, and the object's size only in the first call. */
static int on_object(MonoObject *object, MonoClass *klass, uintptr_t size, uintptr_t count,
                     MonoObject **targets, uintptr_t *offsets, void *thread)
{
	struct mlpd_heap_object record = {.object = (uintptr_t)object,
	                                  .vtable = (uintptr_t)mono_object_get_vtable(object),
	                                  .size = roundup(size, OBJECT_ALIGNMENT),
	                                  .generation = (uint32_t)mono_gc_get_generation(object),
	                                  .count = count};

	fields_name(thread, object, klass, size, offsets, count);
	put_object(thread, &record, offsets, (const uintptr_t *)targets);
	if (weak_values.count)
		put_weak_values(thread, record);
	return 0;
}

static void begin_snapshot(struct agent_thread *thread)
{
	bool due = false;

	if (agent.settings.snapshots == SNAPSHOTS_BY_COUNT && thread_records(thread))
		due = ++majors % agent.settings.snapshot_every == 0;
	in_snapshot = atomic_exchange(&requested, false) || due;
	if (!in_snapshot)
		return;
	statics_begin_snapshot();
	thread_put(thread, &(struct mlpd_event){.kind = MLPD_HEAP_START});
	mono_profiler_set_gc_roots_callback(agent.handle, on_roots);
}

static void end_snapshot(struct agent_thread *thread)
{
	if (has_ephemerons)
		ephemerons_find(&weak_values);
	fields_begin_snapshot();
	mono_gc_walk_heap(0, on_object, thread);
	fields_end_snapshot();
	addresses_free(&weak_values);
	thread_put(thread, &(struct mlpd_event){.kind = MLPD_HEAP_END});
	statics_end_snapshot();
	stream_count(&thread->events, COUNTER_SNAPSHOTS);
	if (!agent_records(RECORD_ROOTS))
		mono_profiler_set_gc_roots_callback(agent.handle, NULL);
	in_snapshot = has_ephemerons = false;
}

static void end_pause(void)
{
	if (has_collected)
		survivors_end_pause();
	has_collected = has_moved = false;
}

static void on_phase(PROFILER, MonoProfilerGCEvent phase, uint32_t generation, mono_bool serial)
{
	struct agent_thread *thread = thread_self();

	if (!thread)
		return;
	if (thread_records(thread) && agent_records(RECORD_PHASES))
		thread_put(thread,
		           &(struct mlpd_event){.kind = MLPD_GC_PHASE, .gc = {phase, generation}});
	/* `serial` can be trusted at this phase, but not at the start and the end. */
	if (phase == MONO_GC_EVENT_PRE_STOP_WORLD_LOCKED && serial &&
	    !agent.ring->cannot_snapshot && (int)generation == mono_gc_max_generation())
		begin_snapshot(thread);
	if (phase == MONO_GC_EVENT_PRE_START_WORLD && in_snapshot)
		end_snapshot(thread);
	has_collected |= phase == MONO_GC_EVENT_START;
	if (phase == MONO_GC_EVENT_PRE_START_WORLD)
		end_pause();
}

void gc_events_install(void)
{
	/* In Mono 5 the callback that has the parameter `serial` is set by another function. */
	__typeof__(mono_profiler_set_gc_event_callback) *set_phase_callback =
		dlsym(RTLD_DEFAULT, "mono_profiler_set_gc_event2_callback");
	MonoProfilerHandle handle = agent.handle;

	/* Boehm is the collector without generations. */
	agent.ring->cannot_snapshot = !mono_gc_max_generation();
	if (agent.ring->cannot_snapshot && wants_snapshots())
		warn_no_snapshots();
	/*
	 * The usual setter is only ever called. Taking its address would need the symbol at load
	 * time, also in programs without Mono.
	 */
	if (set_phase_callback)
		set_phase_callback(handle, on_phase);
	else
		mono_profiler_set_gc_event_callback(handle, on_phase);
	/* A snapshot can be requested in any mode, and its roots need the registered ranges. */
	mono_profiler_set_gc_root_register_callback(handle, on_root_register);
	mono_profiler_set_gc_root_unregister_callback(handle, on_root_unregister);
	/* The agent's own handle has another callback for this event. */
	if (wants_snapshots())
		mono_profiler_set_vtable_loaded_callback(mono_profiler_create(NULL),
		                                         on_vtable_loaded);
	if (agent_records(RECORD_PHASES))
		mono_profiler_set_gc_resize_callback(handle, on_resize);
	if (agent_records(RECORD_MOVES))
		mono_profiler_set_gc_moves_callback(handle, on_moves);
	if (agent_records(RECORD_ROOTS))
		mono_profiler_set_gc_roots_callback(handle, on_roots);
}
