/* The terminal itself: curses, keys, and the signals that concern it. */
#pragma once

#include "canvas.h"

#include "ssdtop/base/error.h"
#include "ssdtop/document/braille.h"

/* A key is a Unicode code point, or one of these. */
enum {
	INPUT_TAB = '\t',
	INPUT_ENTER = '\n',
	INPUT_ESCAPE = 27,
	INPUT_UP = 0x110000,
	INPUT_DOWN,
	INPUT_LEFT,
	INPUT_RIGHT,
	INPUT_FAR_LEFT, /* with Shift */
	INPUT_FAR_RIGHT,
	INPUT_PAGE_UP,
	INPUT_PAGE_DOWN,
	INPUT_HOME,
	INPUT_END,
	INPUT_BACK_TAB,
	INPUT_BACKSPACE,
	INPUT_F1,
	INPUT_F10,
	INPUT_CLICK,
	INPUT_WHEEL_UP,
	INPUT_WHEEL_DOWN,
};

struct input {
	int key;
	int x, y; /* of the mouse */
};

/* Views draw in Unicode; glyph_in_set() finds the closest glyph that the terminal can show. */

enum glyph_set {
	GLYPHS_UNICODE,
	GLYPHS_CONSOLE, /* the Linux console's font: lines and half blocks, but no braille */
	GLYPHS_ASCII,
};

wchar_t glyph_in_set(wchar_t glyph, enum glyph_set set);

/* Few fonts have the upper eighths, so each is shown as this lower block, in reverse video. 0 for
 * any other glyph. */
wchar_t glyph_complement(wchar_t glyph);

struct terminal;

/* From here on the terminal is restored on every exit, a crash included. NULL on failure. */
struct terminal *terminal_open(bool color, bool mouse, struct error *err);
void terminal_close(struct terminal *terminal); /* accepts NULL */

/* Readable when a signal is pending. The handler resizes or suspends; false means quit. */
int terminal_signal_fd(const struct terminal *terminal);
bool terminal_handle_signals(struct terminal *terminal);

/* False once no more keys are waiting. */
bool terminal_read(struct terminal *terminal, struct input *input);

/* Blanks `canvas` at the window's size. */
void terminal_begin_frame(struct canvas *canvas);
void terminal_show(struct terminal *terminal, const struct canvas *canvas);
