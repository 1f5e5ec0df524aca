/* Encodes coverage records into the spare copy of the ring's reserve. */
#include "coverage/reserve.h"

#include <errno.h>

#include "agent/agent.h"
#include "agent/clock.h"
#include "coverage/records.h"
#include "wire/encode.h"

static struct reserve_copy *copy;
static struct encoder encoder;
static struct out payload;
static bool overflowed;

static int refuse(struct out *out)
{
	out->capacity = 0;
	return ENOSPC;
}

static void put(struct mlpd_event *event)
{
	event->time_ns = encoder.start_ns;
	event->thread = encoder.thread;
	if (event->kind == MLPD_COVERAGE_METHOD)
		copy->methods++;
	if (!overflowed)
		overflowed = encode_event(&encoder, &payload, event, NULL) < 0;
}

/* As in a stream, `out` begins with the buffer's header, and so calls refuse and never grows. */
static struct out begin_buffer(size_t payload_length)
{
	struct out out = {.data = (char *)copy->bytes, .capacity = RESERVE_BYTES, .drain = refuse};

	encode_buffer(&encoder, &out, payload_length);
	return out;
}

void coverage_reserve_renew(void)
{
	struct reserve *reserve = &agent.ring->reserve;
	uint32_t spare = reserve->current == 1 ? 1 : 0;

	if (!agent.ring->is_shared || agent.ring->ended)
		return;
	copy = &reserve->copies[spare];
	copy->methods = 0;
	overflowed = false;
	encoder.dialect = agent.dialect;
	encode_begin(&encoder, clock_ns(), (uintptr_t)pthread_self(), NULL);
	payload = begin_buffer(0);
	coverage_records_emit(put);
	if (overflowed)
		return;
	begin_buffer(payload.length - BUFFER_HEADER_BYTES);
	copy->length = (uint32_t)payload.length;
	reserve->current = spare + 1;
}

void coverage_reserve_cancel(void)
{
	agent.ring->reserve.current = 0;
}
