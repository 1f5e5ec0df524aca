/* Whether an output is sound in its format, judged where possible by code that is not ours. */
#ifndef RIG_VALID_H
#define RIG_VALID_H

#include "tests/unit/traces.h"

/* Each returns what is wrong, or NULL. All text must be UTF-8 that is safe on a terminal. */
typedef const char *validator(struct bytes output);

validator valid_text, valid_json, valid_jsonl, valid_mlpd, valid_folded, valid_svg, valid_html,
	valid_lcov, valid_pprof;

#endif
