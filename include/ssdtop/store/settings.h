/* The file in which the screen remembers how the user has set it: lines of "key = value". */
#pragma once

#include "ssdtop/base/error.h"
#include "ssdtop/base/memory.h"

#define SETTINGS_VALUE_SIZE 32

struct settings_entry {
	const char *key;
	char value[SETTINGS_VALUE_SIZE]; /* in lower case; empty: none */
};

/* Gives each entry the value of the last line with its key. All other lines are ignored. */
void settings_parse(const char *text, struct settings_entry *entries, size_t count);

/* Returns the text with the values of the entries that have one; all other lines stay. NULL if a
 * newer version wrote it. */
char *settings_edit(struct arena *arena, const char *text, const struct settings_entry *entries,
		    size_t count, struct error *err);

/* The same on the user's file. Both may block. A file that cannot be read has no values. */
void settings_load(struct settings_entry *entries, size_t count);
int settings_save(const struct settings_entry *entries, size_t count, struct error *err);
