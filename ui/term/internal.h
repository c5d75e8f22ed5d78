/* What the files of ui/term share. */
#pragma once

#include "canvas.h"

#include <curses.h>

/* crash_handler.c: restores the terminal after a crash, when calling curses is unsafe. */

/* Call before curses changes the terminal's modes. */
void crash_handler_save_modes(void);

/* Call once curses has started. */
void crash_handler_install(void);
void crash_handler_remove(void);

/* theme.c: the curses attributes of each style. */

struct term_attr {
	attr_t attributes;
	short pair;
};

/* Call once curses has started. */
void theme_start(bool color, struct term_attr attrs[CELL_STYLE_COUNT]);
