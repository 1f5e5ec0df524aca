/* Tells the two layouts of data versions 14 and 15 apart, by decoding a buffer in both. */
#include "wire/probe.h"

#include "base/compiler.h"

struct probe_evidence {
	struct cursor after; /* the last good event */
	bool whole;
	size_t anomalies; /* values that Mono never wrote */
	bool seen[KIND_COUNT];
};

static size_t count_anomalies(const struct mlpd_event *event)
{
	size_t count = 0;

	switch (event->kind) {
	case MLPD_SAMPLE:
		return event->sample.count != 1 || event->sample.kind > MLPD_SAMPLE_BRANCH_MISSES;
	case MLPD_HELPER:
		return event->helper.kind == MLPD_HELPER_UNKNOWN ||
		       event->helper.kind > MLPD_HELPER_EXCEPTION_HANDLING;
	case MLPD_ROOTS:
		for (size_t i = 0; i < event->roots.count; i++)
			count += event->roots.items[i].kind >= MLPD_ROOT_UNKNOWN;
		return count;
	default:
		return 0;
	}
}

static struct probe_evidence trial_decode(struct decoder decoder, uint32_t variant,
                                          struct cursor cursor, bool *no_memory)
{
	struct probe_evidence found = {.whole = true};
	struct mlpd_event events[32];
	struct arena arena = {0};
	struct mlpd_error error;

	decoder.backtraces = NULL; /* which could leave its entries to the arena of the trial */
	if (variant)
		decoder_set_variant(&decoder, variant);
	while (found.whole && cursor.at < cursor.end) {
		size_t count;

		arena_reset(&arena);
		found.whole = decode_events(&decoder, &cursor, &arena, events, COUNT_OF(events),
		                            &count, &error) == 0;
		if (!found.whole && error.code == MLPD_ERROR_MEMORY)
			*no_memory = true;
		for (size_t i = 0; i < count; i++) {
			found.seen[events[i].kind] = true;
			found.anomalies += count_anomalies(&events[i]);
		}
	}
	arena_free(&arena);
	found.after = cursor;
	return found;
}

struct cursor probe_decode(const struct decoder *decoder, struct cursor payload, bool *no_memory)
{
	return trial_decode(*decoder, MLPD_VARIANT_NONE, payload, no_memory).after;
}

/* A damaged buffer's first events are delivered too, so prefer the layout that decodes more. */
static enum probe_verdict by_progress(const struct probe_evidence *plain,
                                      const struct probe_evidence *other)
{
	if (plain->after.at == other->after.at)
		return VERDICT_NONE;
	return plain->after.at > other->after.at ? VERDICT_LIKELY_PLAIN : VERDICT_LIKELY_VARIANT;
}

static enum probe_verdict judge_early14(const struct probe_evidence *late,
                                        const struct probe_evidence *early)
{
	if (early->whole != late->whole)
		return early->whole ? VERDICT_VARIANT : VERDICT_PLAIN;
	if (!early->whole)
		return by_progress(late, early);
	if (early->anomalies == late->anomalies)
		return VERDICT_NONE;
	return early->anomalies < late->anomalies ? VERDICT_LIKELY_VARIANT : VERDICT_LIKELY_PLAIN;
}

/* A true version 15 has shown a vtable or a root range before its first object. */
static enum probe_verdict judge_false15(const struct probe_evidence *plain,
                                        const struct probe_evidence *other)
{
	if (!other->whole)
		return plain->whole || plain->seen[MLPD_VTABLE_LOAD] ? VERDICT_PLAIN
		                                                     : by_progress(plain, other);
	if (!plain->whole)
		return VERDICT_VARIANT;
	if (other->seen[MLPD_ALLOC] || other->seen[MLPD_HEAP_OBJECT] || other->seen[MLPD_ROOTS])
		return VERDICT_LIKELY_VARIANT;
	return VERDICT_NONE;
}

enum probe_verdict probe_variant(const struct decoder *decoder, struct cursor payload,
                                 bool *no_memory)
{
	uint32_t variant = decoder->dialect.other_variant;
	struct probe_evidence plain = trial_decode(*decoder, MLPD_VARIANT_NONE, payload, no_memory);

	/* The two layouts of version 14 store all other kinds alike. */
	if (variant == MLPD_VARIANT_EARLY14 && plain.whole && !plain.seen[MLPD_SAMPLE] &&
	    !plain.seen[MLPD_HELPER] && !plain.seen[MLPD_ROOTS])
		return VERDICT_NONE;

	struct probe_evidence other = trial_decode(*decoder, variant, payload, no_memory);
	return variant == MLPD_VARIANT_EARLY14 ? judge_early14(&plain, &other)
	                                       : judge_false15(&plain, &other);
}
