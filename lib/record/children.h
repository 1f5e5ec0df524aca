/* The trace files of any further Mono that the command starts: app.PID.mlpd beside app.mlpd. */
#ifndef RECORD_CHILDREN_H
#define RECORD_CHILDREN_H

#include "record/file.h"
#include "ring/ring.h"

struct record_children {
	char prefix[PATH_MAX]; /* the absolute path up to the process id */
	char suffix[sizeof(RECORD_LONGEST_SUFFIX)];
	const struct ring *ring; /* lists the files, and must stay attached */
};

/* Puts the pattern of the file names into the ring. A failure ends the program. */
void record_children_name(struct record_children *children, const struct record_file *file,
                          struct ring *ring);

/* Lists the children's files, and converts them if asked to. False if a conversion fails. */
bool record_children_finish(struct record_children *children, const struct record_file *file);

#endif
