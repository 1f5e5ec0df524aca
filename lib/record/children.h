/*
 * Handles the trace files of any further Mono that the command starts: app.PID.mlpd beside
 * app.mlpd.
 */
#ifndef RECORD_CHILDREN_H
#define RECORD_CHILDREN_H

#include "record/file.h"
#include "ring/ring.h"

struct record_children {
	struct out folder;       /* absolute, and ends in a slash */
	struct out stem;         /* the file name up to the process id */
	const char *suffix;      /* the file name after the process id */
	const struct ring *ring; /* lists the files, and must stay attached */
};

/* Puts the pattern of the file names into the ring. A failure ends the program. */
void record_children_name(struct record_children *children, const struct record_file *file,
                          struct ring *ring);

/*
 * Lists the files that the children wrote, and converts them if asked to. False if a conversion
 * fails.
 */
bool record_children_finish(struct record_children *children, const struct record_file *file);

void record_children_free(struct record_children *children);

#endif
