/* Converts between the class ids of objects in old versions and the vtable ids of new versions. */
#include "convert/plan.h"

bool plan_vtable(struct plan *plan, const struct mlpd_event *load)
{
	return time_map_add(&plan->vtables_by_id, load->vtable.id, load->time_ns,
	                    plan->vtables.count) &&
	       vec_push(&plan->vtables, load->vtable);
}

/* Emits a vtable's load by its first use, as mprof-report never names a vtable that loads late. */
static void emit_load_once(struct conversion *run, uint64_t key, const struct mlpd_vtable *vtable,
                           uint64_t time_ns, uint64_t thread)
{
	if (map_get(&run->announced, key))
		return;

	struct mlpd_event load = {
		.kind = MLPD_VTABLE_LOAD, .time_ns = time_ns, .thread = thread, .vtable = *vtable};
	convert_check(run, map_set(&run->announced, key, 1));
	convert_emit(run, &load);
}

/* Invents a vtable for a class, with the class's own address as its id. */
static void invent_vtable(struct conversion *run, uint64_t klass, const struct mlpd_event *event)
{
	emit_load_once(run, klass, &(struct mlpd_vtable){.id = klass, .klass = klass},
	               event->time_ns, event->thread);
}

void convert_vtables_load(struct conversion *run, const struct mlpd_event *event)
{
	if (event->kind == MLPD_VTABLE_LOAD) {
		emit_load_once(run, run->vtable_loads++, &event->vtable, event->time_ns,
		               event->thread);
		return;
	}
	convert_emit(run, event);
	if (plan_gains(run->plan, HAS_VTABLES))
		invent_vtable(run, event->klass.id, event);
}

void convert_vtables_use(struct conversion *run, const struct mlpd_event *event)
{
	struct plan *plan = run->plan;
	struct mlpd_event e = *event;
	uint64_t *klass = e.kind == MLPD_ALLOC ? &e.alloc.klass : &e.heap_object.klass;
	uint64_t *vtable = e.kind == MLPD_ALLOC ? &e.alloc.vtable : &e.heap_object.vtable;
	const struct time_map_entry *entry = time_map_at(&plan->vtables_by_id, *vtable, e.time_ns);
	const struct mlpd_vtable *load = entry ? &plan->vtables.items[entry->value] : NULL;

	if (plan_gains(plan, HAS_VTABLES)) {
		*vtable = *klass;
		*klass = 0;
		invent_vtable(run, *vtable, event);
	} else if (plan_loses(plan, HAS_VTABLES)) {
		/* A vtable that is never loaded becomes a class that is never named. */
		*klass = load ? load->klass : *vtable;
		*vtable = 0;
	} else if (load && dialect_has(&plan->to, HAS_VTABLES)) {
		emit_load_once(run, entry->value, load, entry->time_ns, e.thread);
	}
	convert_emit(run, &e);
}
