/* mlpd-top's full screen. This is the only module that uses ncurses. */
#ifndef TOP_SCREEN_H
#define TOP_SCREEN_H

#include "top/page.h"

enum top_key {
	TOP_KEY_NONE,
	TOP_KEY_OTHER, /* or a resize */
	TOP_KEY_QUIT,
	TOP_KEY_SORT,
	TOP_KEY_PAUSE,
	TOP_KEY_NEXT_THREAD,
	TOP_KEY_UP,
	TOP_KEY_DOWN,
	TOP_KEY_CALLERS,
	TOP_KEY_BACK
};

/*
 * False if the terminal cannot show a screen. Until screen_close, which also runs at exit, all that
 * this process and its later children write to a terminal on standard error is held back.
 */
bool screen_open(void);

/* Waits at most that long for a key. */
enum top_key screen_read_key(int wait_ms);

/* The lines and columns that a page can have. */
size_t screen_height(void);
size_t screen_width(void);

void screen_draw(const struct top_page *page);

/* Restores the terminal. */
void screen_close(void);

/* Writes what has been held back so far to standard error. Also runs at exit. */
void screen_release_messages(void);

#endif
