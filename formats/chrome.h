/* A timeline as Trace Event JSON, for Perfetto, Chrome's DevTools and speedscope. */
#ifndef FORMATS_CHROME_H
#define FORMATS_CHROME_H

#include "base/json_writer.h"
#include "timeline/timeline.h"

/* DevTools reads a file as one string, and this is the length of V8's longest string. */
#define CHROME_MAX_BYTES 536870888U

/* From about this many slices, speedscope needs over a minute to open a file. */
#define CHROME_MANY_SLICES 200000U

struct chrome {
	struct out *out;
	struct out line; /* JSON that is not yet in `out` */
	struct json_writer json;
	uint64_t bytes; /* written so far */
};

/* Nothing is written before the first item. */
void chrome_open(struct chrome *chrome, struct out *out);

int chrome_write(struct chrome *chrome, const struct timeline_item *item, struct mlpd_error *error);

/* Ends the document, if any item was written, and frees the buffer. */
void chrome_close(struct chrome *chrome);

#endif
