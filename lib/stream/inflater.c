/* The two implementations of inflater.h: ISA-L and zlib. */
#include "stream/inflater.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

static void fail(struct mlpd_error *error, bool checksum)
{
	error_set(error, MLPD_ERROR_DAMAGED, 0, "%s",
	          checksum ? "bad gzip checksum: events may be wrong"
	                   : "damaged gzip data: the rest cannot be read");
}

#ifdef HAVE_ISAL

#include <isa-l/igzip_lib.h>

struct inflater_state {
	struct inflate_state isal, before;
	struct isal_gzip_header header; /* ISA-L would otherwise forget a partial header */
	bool past_header;
	bool bytewise; /* bad data is near, so input is fed a byte at a time */
};

bool inflater_begin(struct inflater *inflater)
{
	if (!inflater->state && !(inflater->state = calloc(1, sizeof(*inflater->state))))
		return false;
	isal_inflate_init(&inflater->state->isal);
	isal_gzip_header_init(&inflater->state->header);
	inflater->state->isal.crc_flag = ISAL_GZIP_NO_HDR_VER;
	inflater->state->past_header = inflater->state->bytewise = inflater->ended = false;
	return true;
}

/*
 * At bad data ISA-L gives a few bytes too many or too few, depending on how its input was split,
 * unless it is fed a byte at a time. So the call that meets bad data is undone, and the rest of the
 * input is fed byte by byte.
 */
static int inflate_exactly(struct inflater_state *state)
{
	if (!state->bytewise) {
		state->before = state->isal;

		int status = isal_inflate(&state->isal);
		if (status >= 0 || status == ISAL_INCORRECT_CHECKSUM)
			return status;
		state->isal = state->before;
		state->bytewise = true;
	}
	state->isal.avail_in = state->isal.avail_in > 0;
	return isal_inflate(&state->isal);
}

size_t inflater_run(struct inflater *inflater, uint8_t *bytes, size_t capacity,
                    struct mlpd_error *error)
{
	struct inflater_state *state = inflater->state;
	struct inflate_state *isal = &state->isal;
	int status = ISAL_DECOMP_OK;

	isal->next_in = inflater->next;
	isal->avail_in = (uint32_t)inflater->available;
	isal->next_out = bytes;
	isal->avail_out = (uint32_t)capacity;
	if (!state->past_header)
		status = isal_read_gzip_header(isal, &state->header);
	state->past_header = status == ISAL_DECOMP_OK;
	if (state->past_header)
		status = inflate_exactly(state);
	inflater->available -= (size_t)(isal->next_in - inflater->next);
	inflater->next = isal->next_in;
	if (status < 0)
		fail(error, status == ISAL_INCORRECT_CHECKSUM && state->past_header);
	else
		inflater->ended = isal->block_state == ISAL_BLOCK_FINISH;
	return (size_t)(isal->next_out - bytes);
}

void inflater_free(struct inflater *inflater)
{
	free(inflater->state);
}

#else

#include <zlib.h>

struct inflater_state {
	z_stream zlib;
};

bool inflater_begin(struct inflater *inflater)
{
	inflater->ended = false;
	if (inflater->state)
		return inflateReset(&inflater->state->zlib) == Z_OK;
	inflater->state = calloc(1, sizeof(*inflater->state));
	return inflater->state && inflateInit2(&inflater->state->zlib, MAX_WBITS + 16) == Z_OK;
}

size_t inflater_run(struct inflater *inflater, uint8_t *bytes, size_t capacity,
                    struct mlpd_error *error)
{
	z_stream *z = &inflater->state->zlib;

	z->next_in = inflater->next;
	z->avail_in = (uInt)inflater->available;
	z->next_out = bytes;
	z->avail_out = (uInt)capacity;

	int status = inflate(z, Z_NO_FLUSH);
	inflater->next = z->next_in;
	inflater->available = z->avail_in;
	inflater->ended = status == Z_STREAM_END;
	if (status == Z_MEM_ERROR)
		error_memory(error);
	else if (status != Z_OK && status != Z_BUF_ERROR && !inflater->ended)
		fail(error,
		     z->msg && (strstr(z->msg, "data check") || strstr(z->msg, "length check")));
	return capacity - z->avail_out;
}

void inflater_free(struct inflater *inflater)
{
	if (inflater->state)
		inflateEnd(&inflater->state->zlib);
	free(inflater->state);
}

#endif
