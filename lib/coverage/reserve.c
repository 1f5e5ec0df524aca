/* Encodes coverage records into the spare copy of the ring's reserve. */
#include "coverage/reserve.h"

#include "agent/clock.h"
#include "agent/stream.h"
#include "coverage/records.h"

static struct reserve_copy *copy;
static struct encoder encoder;
static struct out payload;
static bool overflowed;

static void put(struct mlpd_event *event)
{
	event->time_ns = encoder.start_ns;
	event->thread = encoder.thread;
	if (event->kind == MLPD_COVERAGE_METHOD)
		copy->methods++;
	if (!overflowed)
		overflowed = encode_event(&encoder, &payload, event, NULL) < 0;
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
	payload = stream_begin_buffer(&encoder, copy->bytes, RESERVE_BYTES, 0);
	coverage_records_emit(put, false);
	if (overflowed)
		return;
	stream_begin_buffer(&encoder, copy->bytes, RESERVE_BYTES,
	                    payload.length - BUFFER_HEADER_BYTES);
	copy->length = (uint32_t)payload.length;
	reserve->current = spare + 1;
}

void coverage_reserve_cancel(void)
{
	agent.ring->reserve.current = 0;
}
