/* Converts between the class ids of objects in old versions and the vtable ids of new versions. */
#include "convert/plan.h"

bool plan_vtable(struct vtable_plan *vtables, const struct mlpd_event *load)
{
	return time_map_add(&vtables->by_id, load->vtable.id, load->time_ns,
	                    vtables->loads.count) &&
	       vec_push(&vtables->loads, load->vtable);
}

/* Emits a vtable's load by its first use, as mprof-report never names a vtable that loads late. */
static bool emit_load_once(struct conversion *run, uint64_t key, const struct mlpd_vtable *vtable,
                           uint64_t time_ns, uint64_t thread)
{
	if (map_get(&run->announced, key))
		return true;

	struct mlpd_event load = {
		.kind = MLPD_VTABLE_LOAD, .time_ns = time_ns, .thread = thread, .vtable = *vtable};
	return map_set(&run->announced, key, 1) && convert_emit(run, &load);
}

/* Invents a vtable for a class, with the class's own address as its id. */
static bool invent_vtable(struct conversion *run, uint64_t klass, const struct mlpd_event *event)
{
	return emit_load_once(run, klass, &(struct mlpd_vtable){.id = klass, .klass = klass},
	                      event->time_ns, event->thread);
}

bool convert_vtables_load(struct conversion *run, const struct mlpd_event *event)
{
	if (event->kind == MLPD_CLASS_LOAD)
		return convert_emit(run, event) && (!plan_gains(run->plan, HAS_VTABLES) ||
		                                    invent_vtable(run, event->klass.id, event));
	return emit_load_once(run, run->vtable_loads++, &event->vtable, event->time_ns,
	                      event->thread);
}

static bool convert_type(struct conversion *run, const struct mlpd_event *event, uint64_t *klass,
                         uint64_t *vtable)
{
	struct plan *plan = run->plan;

	if (plan_gains(plan, HAS_VTABLES)) {
		*vtable = *klass;
		*klass = 0;
		return invent_vtable(run, *vtable, event);
	}
	if (!dialect_has(&plan->from, HAS_VTABLES))
		return true;

	const struct time_map_entry *entry =
		time_map_at(&plan->vtables.by_id, *vtable, event->time_ns);
	const struct mlpd_vtable *load = entry ? &plan->vtables.loads.items[entry->value] : NULL;
	if (dialect_has(&plan->to, HAS_VTABLES))
		return !load ||
		       emit_load_once(run, entry->value, load, entry->time_ns, event->thread);

	/* A vtable that is never loaded becomes a class that is never named. */
	*klass = load ? load->klass : *vtable;
	*vtable = 0;
	return true;
}

bool convert_vtables_use(struct conversion *run, const struct mlpd_event *event)
{
	struct mlpd_event e = *event;
	uint64_t *klass = e.kind == MLPD_ALLOC ? &e.alloc.klass : &e.heap_object.klass;
	uint64_t *vtable = e.kind == MLPD_ALLOC ? &e.alloc.vtable : &e.heap_object.vtable;

	return convert_type(run, &e, klass, vtable) && convert_emit(run, &e);
}
