/* Draws a page, reads keys, and keeps other output off the screen. */
#include "bin/top_screen.h"

#include <curses.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/scratch.h"
#include "stream/sink.h"

#define KEYS "q quit  s sort  p pause  t thread  Up, Down choose  Enter callers  Esc back"
#define ESCAPE 27
#define ESCAPE_DELAY_MS 50

static SCREEN *screen;
static FILE *keyboard;
static int held_fd = -1, error_fd = -1;
static off_t released;

static void hold_messages(void)
{
	if (!isatty(STDERR_FILENO) || (held_fd = scratch_open(O_APPEND)) < 0)
		return;
	error_fd = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
	if (error_fd >= 0)
		dup2(held_fd, STDERR_FILENO);
}

void screen_release_messages(void)
{
	char bytes[BUFSIZ];
	ssize_t length;

	while (held_fd >= 0 && (length = pread(held_fd, bytes, sizeof(bytes), released)) > 0 &&
	       !sink_write_all(STDERR_FILENO, bytes, (size_t)length))
		released += length;
}

bool screen_open(void)
{
	keyboard = fopen("/dev/tty", "re");
	screen = keyboard ? newterm(NULL, stdout, keyboard) : NULL;
	if (!screen || !tigetstr("cup")) {
		screen_close();
		return false;
	}
	atexit(screen_release_messages);
	atexit(screen_close);
	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, TRUE);
	set_escdelay(ESCAPE_DELAY_MS);
	hold_messages();
	return true;
}

enum top_key screen_read_key(int wait_ms)
{
	timeout(wait_ms);
	switch (getch()) {
	case ERR:
		return TOP_KEY_NONE;
	case 'q':
		return TOP_KEY_QUIT;
	case 's':
		return TOP_KEY_SORT;
	case 'p':
	case ' ':
		return TOP_KEY_PAUSE;
	case 't':
		return TOP_KEY_NEXT_THREAD;
	case KEY_UP:
	case 'k':
		return TOP_KEY_UP;
	case KEY_DOWN:
	case 'j':
		return TOP_KEY_DOWN;
	case '\n':
	case KEY_ENTER:
	case KEY_RIGHT:
	case 'c':
		return TOP_KEY_CALLERS;
	case ESCAPE:
	case KEY_LEFT:
		return TOP_KEY_BACK;
	default:
		return TOP_KEY_OTHER;
	}
}

size_t screen_height(void)
{
	return (size_t)MAX(LINES - 1, 1);
}

size_t screen_width(void)
{
	return (size_t)COLS;
}

/* A line is cut at the edge, as ncurses would wrap it. */
static void draw_line(int row, const char *text, attr_t style)
{
	mvaddnstr(row, 0, text, (int)top_line_fit(text, screen_width()));
	mvchgat(row, 0, -1, style, 0, NULL);
}

void screen_draw(const struct top_page *page)
{
	static const attr_t styles[] = {
		[TOP_PLAIN] = A_NORMAL, [TOP_HEADING] = A_BOLD, [TOP_CHOSEN] = A_REVERSE};

	erase();
	for (size_t i = 0; i < MIN(page->lines.count, screen_height()); i++)
		draw_line((int)i, page->text.data + page->lines.items[i].start,
		          styles[page->lines.items[i].style]);
	if (LINES > 1)
		draw_line(LINES - 1, KEYS, A_DIM);
	refresh();
}

void screen_close(void)
{
	if (screen) {
		endwin();
		delscreen(screen);
	}
	if (keyboard)
		(void)fclose(keyboard);
	if (error_fd >= 0) {
		dup2(error_fd, STDERR_FILENO);
		close(error_fd);
	}
	screen = NULL;
	keyboard = NULL;
	error_fd = -1;
}
