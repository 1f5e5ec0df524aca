/* Looks ids up for the printers, through a cache of recent names. */
#include "trace/resolve.h"

#include <stdlib.h>

#include "base/error.h"

#define RECENT_COUNT ((size_t)1 << RESOLVER_RECENT_BITS)

static const char *to_csharp(struct resolver *resolver, const char *name)
{
	if (!name || !resolver->csharp)
		return name;
	resolver->text.length = 0;
	csharp_name(name, CSHARP_FULL, &resolver->process->iterators, &resolver->text);
	name = intern_text(&resolver->csharp_names, out_string(&resolver->text));
	resolver->out_of_memory |= !name;
	return name;
}

static const char *text_of(struct resolver *resolver, const struct mlpd_event *event,
                           enum role role, uint64_t id)
{
	if (role == ROLE_THREAD && !thread_of(event))
		return UNKNOWN_THREAD;
	if (role == ROLE_METHOD || role == ROLE_CLASS || role == ROLE_VTABLE)
		return to_csharp(resolver,
		                 process_name(resolver->process, role, id, event->time_ns));
	if (role != ROLE_CODE)
		return process_name(resolver->process, role, id, event->time_ns);

	/* Only the first address of a sample can be in its innermost frame. */
	uint64_t innermost =
		id == event->sample.ips[0] ? code_map_innermost(&event->sample.stack) : 0;
	struct code_location location =
		code_map_locate(resolver->process, id, innermost, event->time_ns);
	if (location.kind == LOCATION_METHOD)
		location.name = to_csharp(resolver, location.name);
	resolver->text.length = 0;
	code_location_format(&location, &resolver->text);
	return out_string(&resolver->text);
}

static __attribute__((noinline)) struct name look_up(struct resolver *resolver,
                                                     const struct mlpd_event *event, enum role role,
                                                     uint64_t id, struct recent_name *recent)
{
	const char *text = text_of(resolver, event, role, id);
	size_t plain = text ? out_plain_length(text) : 0;
	struct name name = {text, plain && !text[plain] ? plain : 0};

	if (recent) {
		*recent = (struct recent_name){id, 0, UINT64_MAX, name, role};
		process_name_span(resolver->process, role, id, event->time_ns, &recent->first_ns,
		                  &recent->last_ns);
	}
	return name;
}

static struct name name(struct name_lookup *lookup, const struct mlpd_event *event, enum role role,
                        uint64_t id)
{
	struct resolver *resolver = (struct resolver *)lookup;

	/* These depend on more than the id and the time. */
	if (!resolver->recent || role == ROLE_CODE || (role == ROLE_THREAD && !thread_of(event)))
		return look_up(resolver, event, role, id, NULL);

	struct recent_name *recent = &resolver->recent[(id + role) * UINT64_C(0x9e3779b97f4a7c15) >>
	                                               (64 - RESOLVER_RECENT_BITS)];
	return recent->id == id && recent->role == role && event->time_ns >= recent->first_ns &&
	                       event->time_ns <= recent->last_ns
	               ? recent->name
	               : look_up(resolver, event, role, id, recent);
}

static const char *counter(struct name_lookup *lookup, const struct mlpd_event *event,
                           struct mlpd_counter_value *reading)
{
	struct process *process = ((struct resolver *)lookup)->process;
	struct counter *found = counters_find(&process->counters, reading->index);

	if (!found)
		return NULL;
	counter_run(found, process->header.pointer_size, event->time_ns, reading);
	return found->info.name;
}

int resolver_open(struct resolver *resolver, struct event_source *source, struct mlpd_error *error)
{
	*resolver = (struct resolver){.lookup = {name, counter}, .knows_all_names = source};
	if (!source)
		return 0;
	resolver->recent = calloc(RECENT_COUNT, sizeof(*resolver->recent));
	return resolver->recent ? trace_index_read(&resolver->index, source, error)
	                        : error_memory(error);
}

int resolver_advance(struct resolver *resolver, const struct mlpd_event *events, size_t count,
                     struct mlpd_error *error)
{
	if (!resolver->knows_all_names &&
	    trace_index_add(&resolver->index, events, count, error) < 0)
		return -1;
	if (events->kind == MLPD_HEADER)
		resolver->process =
			trace_index_next_process(&resolver->index, &resolver->headers_seen, error);
	if (events->kind == MLPD_HEADER && resolver->recent)
		memset(resolver->recent, 0, RECENT_COUNT * sizeof(*resolver->recent));
	if (!resolver->process)
		return -1;
	return threads_finish(&resolver->process->threads) && !resolver->text.errnum &&
	                       !resolver->out_of_memory
	               ? 0
	               : error_memory(error);
}

void resolver_free(struct resolver *resolver)
{
	trace_index_free(&resolver->index);
	out_free(&resolver->text);
	intern_free(&resolver->csharp_names);
	free(resolver->recent);
}
