/* Drains the ring into the file for as long as the command runs. */
#ifndef RECORD_SESSION_H
#define RECORD_SESSION_H

#include "record/file.h"
#include "ring/ring.h"

/* Records, closes the file and prints the summary. On failure, prints why and returns false. */
bool record_session_run(struct record_file *file, struct ring *ring);

#endif
