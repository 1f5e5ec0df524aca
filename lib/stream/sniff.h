/* Telling from its first bytes what an input is. */
#ifndef STREAM_SNIFF_H
#define STREAM_SNIFF_H

#include "stream/input_window.h"

enum form {
	FORM_UNKNOWN,
	FORM_MLPD,
	FORM_JSONL
};

/* Enters gzip if there is any. With FORM_UNKNOWN the error tells what the input is instead. */
enum form sniff_form(struct input_window *input, struct mlpd_error *error);

/* Turns the reason why the input ended before a whole header into the error. Returns -1. */
int sniff_no_header(struct input_window *input, struct mlpd_error *error);

#endif
