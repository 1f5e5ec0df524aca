/* Detects the format of an input from its first bytes. */
#ifndef STREAM_SNIFF_H
#define STREAM_SNIFF_H

#include "stream/input_window.h"

enum form {
	FORM_UNKNOWN,
	FORM_MLPD,
	FORM_JSONL
};

/* Starts inflating if the input is gzip. On failure, the error says what the input is. */
int sniff_form(struct input_window *input, enum form *form, struct mlpd_error *error);

/* Turns the reason why the input ended before a whole header into the error. Returns -1. */
int sniff_no_header(struct input_window *input, struct mlpd_error *error);

#endif
