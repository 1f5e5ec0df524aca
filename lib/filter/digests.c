/* Follows the calls within each buffer, and keeps what they do not settle among themselves. */
#include "filter/digests.h"

#include <stdlib.h>

#include "trace/gc_cycles.h"

#define MAX_BYTES (24U << 20)

/* A smaller buffer is not worth a digest, and a larger one not worth a copy in memory. */
#define MIN_LENGTH SMALLER_FOR_FUZZING(1024, 1)
#define MAX_LENGTH (1U << 20)

/* Apart from calls, these change nothing of a thread but its time. */
#define THREAD_KINDS \
	(KINDS_CALL | KIND_BIT(MLPD_ALLOC) | KIND_BIT(MLPD_THROW) | KIND_BIT(MLPD_CLAUSE) | \
	 KIND_BIT(MLPD_GC_PHASE) | KIND_RANGE(MLPD_HANDLE_CREATE, MLPD_HANDLE_DESTROY))

/* What comes between them, and changes nothing of the thread. */
#define OTHER_KINDS \
	(KIND_RANGE(MLPD_CLASS_LOAD, MLPD_ASSEMBLY_UNLOAD) | KIND_BIT(MLPD_VTABLE_LOAD) | \
	 KIND_BIT(MLPD_JIT) | KIND_BIT(MLPD_HELPER) | KIND_RANGE(MLPD_GC_RESIZE, MLPD_GC_MOVES) | \
	 KIND_RANGE(MLPD_ROOTS, MLPD_ROOT_RANGE_REMOVE) | KIND_BIT(MLPD_SYNC))

static void begin_buffer(struct digests *digests, const struct digest_context *context,
                         const struct mlpd_event *buffer)
{
	size_t used = digests->all.count * sizeof(struct digest) +
	              digests->methods.count * sizeof(uint64_t);
	bool copies =
		buffer->time_ns >= context->copy_from_ns && buffer->time_ns < context->copy_to_ns;

	digests->length = buffer->stored.length;
	digests->other_dialect |= buffer->buffer.variant != 0;
	if (used >= MAX_BYTES || digests->other_dialect || digests->length < MIN_LENGTH ||
	    digests->length > MAX_LENGTH)
		return;
	if (copies && !digests->sizer)
		digests->sizer = calloc(1, sizeof(*digests->sizer));
	digests->current = (struct digest){.offset = buffer->stored.offset,
	                                   .process = context->process,
	                                   .thread = buffer->thread,
	                                   .first_ns = UINT64_MAX,
	                                   .methods = digests->methods.count,
	                                   .may_copy = copies && digests->sizer};
	if (digests->current.may_copy)
		sizer_begin(digests->sizer, context->dialect, buffer);
}

static void abandon_buffer(struct digests *digests)
{
	digests->methods.count = digests->current.methods;
	digests->current.offset = 0;
}

/*
 * After damage the reader may go on elsewhere than a reader that does not decode the buffer would,
 * so the next buffer must follow directly.
 */
static void end_buffer(struct digests *digests, const struct mlpd_event *next)
{
	struct digest *digest = &digests->current;
	bool ok = next->kind == MLPD_BUFFER &&
	          (digest_has_thread_events(digest) || digest->kinds & GC_CYCLE_KINDS) &&
	          next->stored.offset == digest->offset + BUFFER_HEADER_BYTES + digests->length;

	digest->may_copy = digest->may_copy && sizer_matches(digests->sizer, digests->length);
	for (size_t depth = 1; ok && depth <= digest->entered; depth++)
		ok = vec_push(&digests->methods, digests->open.items[depth]);
	if (!ok || !vec_push(&digests->all, *digest))
		abandon_buffer(digests);
	digest->offset = 0;
}

/* False if the calls do not nest, or if memory runs out. */
static bool follow_calls(struct digests *digests, const struct mlpd_step *step, size_t count)
{
	struct digest *digest = &digests->current;
	size_t depth = digest->entered, most = digest->most_entered;

	if (!vec_reserve(&digests->open, depth + count + 1))
		return false;

	/* There is no branch on the kind of the step, which no processor could predict. */
	uint64_t *open = digests->open.items;
	open[0] = 0;
	for (const struct mlpd_step *end = step + count; step < end; step++) {
		uint64_t enters = step->kind == MLPD_ENTER;

		__builtin_prefetch(step + 32);
		if (unlikely(((open[depth] ^ step->method) | !depth) & (enters - 1))) {
			if (depth || !vec_push(&digests->methods, step->method))
				return false;
			digest->left++;
			continue;
		}
		open[depth + 1] = step->method;
		depth += 2 * (size_t)enters - 1;
		most = MAX(most, depth);
	}
	digest->entered = (uint32_t)depth;
	digest->most_entered = (uint32_t)most;
	return true;
}

/* False if the buffer can have no digest. */
static bool add_events(struct digests *digests, const struct mlpd_event *e,
                       const struct mlpd_event *end)
{
	struct digest *digest = &digests->current;

	for (; e < end; e++) {
		digest->kinds |= KIND_BIT(e->kind);
		if (unlikely(!(KIND_BIT(e->kind) & THREAD_KINDS))) {
			if (KIND_BIT(e->kind) & OTHER_KINDS)
				continue;
			return false;
		}
		if (e->time_ns < digest->last_ns)
			return false;
		digest->first_ns = MIN(digest->first_ns, e->time_ns);
		digest->last_ns = e->time_ns;
		if (!kind_is_call(e->kind))
			continue;
		if (!follow_calls(digests, &(struct mlpd_step){e->call.method, 0, e->kind}, 1))
			return false;
		if (!(e->flags & MLPD_HAS_STEPS))
			continue;
		digest->last_ns = e->call.last_ns;
		if (!follow_calls(digests, e->call.steps, e->call.count))
			return false;
	}
	return true;
}

/* The reader begins a batch with each buffer of MLPD. Those of JSON Lines have no length. */
void digests_add(struct digests *digests, const struct digest_context *context,
                 const struct mlpd_event *events, size_t count)
{
	const struct mlpd_event *end = events + count;

	if (events->kind == MLPD_HEADER || events->kind == MLPD_BUFFER) {
		if (digests->current.offset)
			end_buffer(digests, events);
		if (events->kind == MLPD_BUFFER)
			begin_buffer(digests, context, events);
		else
			digests->other_dialect = false;
		events++;
	}
	if (!digests->current.offset)
		return;
	if (!add_events(digests, events, end))
		abandon_buffer(digests);
	else if (digests->current.may_copy)
		sizer_add(digests->sizer, events, (size_t)(end - events));
}

static int by_offset(const void *key, const void *item)
{
	return COMPARE(*(const uint64_t *)key, ((const struct digest *)item)->offset);
}

const struct digest *digests_find(const struct digests *digests, uint64_t offset)
{
	return digests->all.count ? bsearch(&offset, digests->all.items, digests->all.count,
	                                    sizeof(struct digest), by_offset)
	                          : NULL;
}

void digests_free(struct digests *digests)
{
	free(digests->all.items);
	free(digests->methods.items);
	free(digests->open.items);
	free(digests->sizer);
}
