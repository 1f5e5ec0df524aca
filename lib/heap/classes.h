/* Numbers for the classes of one snapshot, whose names may be known only at the trace's end. */
#ifndef HEAP_CLASSES_H
#define HEAP_CLASSES_H

#include "trace/labels.h"

#define NO_CLASS UINT32_MAX

/* All zero is empty. */
struct class_ids {
	TABLE(struct class_id) all; /* by id */
	uint32_t recent;            /* the number that was returned last */
};

uint32_t classes_look_up(struct class_ids *ids, struct class_id id);

/* Numbers the object's class, from 0 in order of arrival. NO_CLASS when memory runs out. */
static inline uint32_t classes_number(struct class_ids *ids, const struct mlpd_heap_object *object)
{
	struct class_id id = class_id_of(object->klass, object->vtable);

	return ids->all.count && ids->all.items[ids->recent].id == id.id ? ids->recent
	                                                                 : classes_look_up(ids, id);
}

/* Returns each number's label as of `time_ns`, or NULL when memory runs out. Free the array. */
uint32_t *classes_label(const struct class_ids *ids, struct labels *labels, struct process *process,
                        uint64_t time_ns);

void classes_free(struct class_ids *ids);

#endif
