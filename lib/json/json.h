/* What the printer and the parser of JSON Lines agree on. See mlpd-json(5). */
#ifndef JSON_JSON_H
#define JSON_JSON_H

#define JSON_FORM_VERSION 1

/* jq and JavaScript round larger integers, so those are written as strings of digits. */
#define JSON_MAX_EXACT ((int64_t)1 << 53)

/* Beside a string that is not UTF-8, KEY_hex holds its bytes. */
#define JSON_BYTES_SUFFIX "_hex"

/* The NaN that "NaN" stands for; any other is written as "NaN:0x" and its bits. */
#define JSON_PLAIN_NAN 0x7ff8000000000000U

#endif
