/* Decodes a drain's buffers for a part of mlpd-record that follows the events. */
#ifndef RECORD_BUFFER_READER_H
#define RECORD_BUFFER_READER_H

#include "ring/drain_output.h"
#include "wire/decode.h"

typedef int buffer_reader_take(void *client, const struct mlpd_event *event,
                               struct mlpd_error *error);

struct buffer_reader {
	struct mlpd_header header;
	struct decoder decoder;
	struct arena arena;
	struct mlpd_error failure; /* the client's first; the code is 0 if there was none */
};

/* Takes the arguments of a drain output's put_header. */
void buffer_reader_open(struct buffer_reader *reader, const uint8_t *header, size_t length);

/* Hands over each event, with no steps, until the client fails. */
void buffer_reader_run(struct buffer_reader *reader, struct drain_buffer buffer,
                       buffer_reader_take *take, void *client);

/* Returns -1 if the client has failed. */
int buffer_reader_check(const struct buffer_reader *reader, struct mlpd_error *error);

void buffer_reader_free(struct buffer_reader *reader);

#endif
