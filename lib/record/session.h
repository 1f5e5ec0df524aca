/* Drains the ring into the file for as long as the command runs. */
#ifndef RECORD_SESSION_H
#define RECORD_SESSION_H

#include "record/file.h"
#include "ring/ring.h"

/* Closes the file and sums it up. False if the recording has failed, which has then been told. */
bool record_session_run(struct record_file *file, struct ring *ring);

#endif
