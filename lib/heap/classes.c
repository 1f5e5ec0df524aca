/* Numbers the class ids of a snapshot, and later turns the numbers into labels. */
#include "heap/classes.h"

#include <stdlib.h>

uint32_t classes_look_up(struct class_ids *ids, struct class_id id)
{
	const struct class_id *found = table_get(&ids->all, id.id, id);

	if (!found || ids->all.count > NO_CLASS)
		return NO_CLASS;
	return ids->recent = (uint32_t)(found - ids->all.items);
}

uint32_t *classes_label(const struct class_ids *ids, struct labels *labels, struct process *process,
                        uint64_t time_ns)
{
	uint32_t *found = calloc(ids->all.count + 1, sizeof(*found));

	for (size_t i = 0; found && i < ids->all.count; i++) {
		const struct class_id *id = &ids->all.items[i];

		found[i] = labels_class(labels, process, id->role, id->id, time_ns);
		if (found[i] == NO_LABEL) {
			free(found);
			return NULL;
		}
	}
	return found;
}

void classes_free(struct class_ids *ids)
{
	table_free(&ids->all);
	*ids = (struct class_ids){0};
}
