#include "trace/process.h"

#include <stdlib.h>

#include "runtime/annotations.h"

struct names *names_create(const struct mlpd_header *header)
{
	struct names *names = calloc(1, sizeof(*names));

	if (!names)
		return NULL;
	names->header = *header;
	names->to_ns = UINT64_MAX;
	names->header.args = intern_text(&names->text, header->args);
	names->header.arch = intern_text(&names->text, header->arch);
	names->header.os = intern_text(&names->text, header->os);
	if (!names->header.args || !names->header.arch || !names->header.os ||
	    dialect_init(&names->dialect, header, NULL) < 0 ||
	    !sampling_read(&names->sampling, header)) {
		names_free(names);
		return NULL;
	}
	names->threads.has_lifetimes = dialect_has(&names->dialect, HAS_LIFETIMES);
	return names;
}

static bool define(struct names *names, struct history *history, const struct mlpd_event *event,
                   uint64_t id, const char *name)
{
	int64_t number = intern_number(&names->text, name, strlen(name));

	return number >= 0 && history_add(history, id, event->time_ns, (uint64_t)number);
}

static bool note_symbol(struct names *names, const struct mlpd_event *event)
{
	struct mark mark = mark_read(event);

	if (mark.kind == MARK_FROM && mark.value > names->from_ns)
		names->from_ns = mark.value;
	if (mark.kind == MARK_TO && mark.value < names->to_ns)
		names->to_ns = mark.value;
	if (mark.kind == MARK_PEAK)
		names->peak_ns = mark.value;
	if (mark.kind == MARK_WITHOUT)
		names->dropped_kinds |= mark.value;
	if (mark.kind == MARK_IDLE)
		return idle_mark(&names->idle, mark.value);
	return mark.kind || code_note(names, event);
}

bool names_note(struct names *names, const struct mlpd_event *e)
{
	switch (e->kind) {
	case MLPD_JIT:
		return define(names, &names->methods, e, e->jit.method, e->jit.name) &&
		       code_note(names, e);
	case MLPD_CLASS_LOAD:
		return define(names, &names->classes, e, e->klass.id, e->klass.name);
	case MLPD_IMAGE_LOAD:
		return define(names, &names->images, e, e->image.id, e->image.name);
	case MLPD_DOMAIN_NAME:
		return define(names, &names->domains, e, e->domain.id, e->domain.name);
	case MLPD_VTABLE_LOAD:
		return history_add(&names->vtables, e->vtable.id, e->time_ns, e->vtable.klass);
	case MLPD_THREAD_START:
	case MLPD_THREAD_END:
	case MLPD_THREAD_NAME:
		return threads_note(&names->threads, e);
	case MLPD_HELPER:
	case MLPD_BINARY:
		return code_note(names, e);
	case MLPD_SYMBOL:
		return note_symbol(names, e);
	case MLPD_SAMPLE:
		return names->sampling.by_agent || idle_note(&names->idle, e);
	case MLPD_COUNTER_INFO:
	case MLPD_COUNTER_VALUES:
		return counters_note(&names->counters, e);
	default:
		return true;
	}
}

uint64_t names_class(struct names *names, uint64_t vtable, uint64_t time_ns)
{
	const struct fact *fact = history_at(&names->vtables, vtable, time_ns);

	return fact ? fact->value : 0;
}

static const char *look_up(struct names *names, struct history *history, uint64_t id,
                           uint64_t time_ns)
{
	const struct fact *fact = history_at(history, id, time_ns);
	const struct interned *name = fact ? &names->text.strings.items[fact->value] : NULL;

	return name && name->length ? name->text : NULL;
}

const char *names_get(struct names *names, enum role role, uint64_t id, uint64_t time_ns)
{
	switch (role) {
	case ROLE_THREAD:
		return threads_at(&names->threads, id, time_ns).name;
	case ROLE_METHOD:
		return look_up(names, &names->methods, id, time_ns);
	case ROLE_VTABLE:
		id = names_class(names, id, time_ns);
		return id ? look_up(names, &names->classes, id, time_ns) : NULL;
	case ROLE_CLASS:
		return look_up(names, &names->classes, id, time_ns);
	case ROLE_IMAGE:
		return look_up(names, &names->images, id, time_ns);
	case ROLE_DOMAIN:
		return look_up(names, &names->domains, id, time_ns);
	default:
		return NULL;
	}
}

void names_span(struct names *names, enum role role, uint64_t id, uint64_t time_ns,
                uint64_t *first_ns, uint64_t *last_ns)
{
	struct history *const histories[] = {[ROLE_THREAD] = &names->threads.lifetimes,
	                                     [ROLE_METHOD] = &names->methods,
	                                     [ROLE_CLASS] = &names->classes,
	                                     [ROLE_VTABLE] = &names->vtables,
	                                     [ROLE_IMAGE] = &names->images,
	                                     [ROLE_DOMAIN] = &names->domains};

	history_span(histories[role], id, time_ns, first_ns, last_ns);
	if (role == ROLE_VTABLE)
		history_span(&names->classes, names_class(names, id, time_ns), time_ns, first_ns,
		             last_ns);
}

bool names_list(const struct names *names, const struct history *history,
                struct candidates *candidates)
{
	vec_each(facts, &history->lists)
		vec_each(fact, &facts->all)
			if (!vec_push(&candidates->names,
			              names->text.strings.items[fact->value].text))
				return false;
	return true;
}

void names_free(struct names *names)
{
	if (!names)
		return;
	intern_free(&names->text);
	history_free(&names->methods);
	history_free(&names->classes);
	history_free(&names->images);
	history_free(&names->domains);
	history_free(&names->vtables);
	threads_free(&names->threads);
	code_free(&names->code);
	idle_free(&names->idle);
	counters_free(&names->counters);
	free(names);
}
