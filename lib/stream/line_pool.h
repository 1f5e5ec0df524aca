/*
 * Parses JSON Lines ahead on several threads. The pool takes only lines that are already whole in
 * the input window, so it never waits for input. It leaves headers, changes of dialect and faulty
 * lines to its caller, so the events and the errors are the same as on one thread.
 */
#ifndef STREAM_LINE_POOL_H
#define STREAM_LINE_POOL_H

#include "stream/input_window.h"
#include "json/parse.h"

struct line_pool;

/* NULL if no thread is spare, if the window holds too little to share, or if memory runs out. */
struct line_pool *line_pool_create(const struct input_window *input);

/*
 * Gives the event of the window's first line, skips that line and updates the parser. An empty line
 * gives an event of kind 0. The event is valid until the next call. Returns false if the caller
 * must read the line itself, and only then may the caller fill the window.
 */
bool line_pool_next(struct line_pool *pool, struct parser *parser, struct input_window *input,
                    struct mlpd_event *event);

/* Accepts NULL. */
void line_pool_free(struct line_pool *pool);

#endif
