#include "trace/resolve.h"

#include "base/error.h"

static const char *name(struct namer *namer, const struct mlpd_event *event, enum role role,
                        uint64_t id)
{
	struct resolver *resolver = (struct resolver *)namer;

	if (role == ROLE_THREAD && !thread_of(event))
		return UNKNOWN_THREAD;
	if (role != ROLE_CODE)
		return names_get(resolver->names, role, id, event->time_ns);

	/* Only the first address of a sample can be in its innermost frame. */
	uint64_t innermost = id == event->sample.ips[0] ? code_innermost(&event->sample.stack) : 0;
	struct place place = code_locate(resolver->names, id, innermost, event->time_ns);
	resolver->text.length = 0;
	code_spell(&place, &resolver->text);
	return out_string(&resolver->text);
}

static const char *counter(struct namer *namer, const struct mlpd_event *event,
                           struct mlpd_counter_value *reading)
{
	struct names *names = ((struct resolver *)namer)->names;
	struct counter *found = counters_find(&names->counters, reading->index);

	if (!found)
		return NULL;
	counter_run(found, names->header.pointer_size, event->time_ns, reading);
	return found->info.name;
}

int resolver_open(struct resolver *resolver, struct feed *feed, struct mlpd_error *error)
{
	*resolver = (struct resolver){.namer = {name, counter}, .surveyed = feed};
	return feed ? survey_read(&resolver->survey, feed, error) : 0;
}

int resolver_advance(struct resolver *resolver, const struct mlpd_event *events, size_t count,
                     struct mlpd_error *error)
{
	if (!resolver->surveyed && survey_note(&resolver->survey, events, count, error) < 0)
		return -1;
	if (events->kind == MLPD_HEADER)
		resolver->names =
			survey_next_process(&resolver->survey, &resolver->headers_seen, error);
	if (!resolver->names)
		return -1;
	return threads_settle(&resolver->names->threads) && !resolver->text.errnum
	               ? 0
	               : error_memory(error);
}

void resolver_free(struct resolver *resolver)
{
	survey_free(&resolver->survey);
	out_free(&resolver->text);
}
