#include "ssdtop/store/settings.h"

#include "ssdtop/base/text.h"
#include "ssdtop/store/files.h"
#include "ssdtop/store/user.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define FILE_NAME "settings"
#define FORMAT_VERSION 1
#define BLANKS " \t"
#define QUOTES "\"'"
#define LINE_ENDS "\r\n"

/* The start of the value if the line has this key, or else NULL. */
static const char *find_value(const char *line, const char *key)
{
	line += strspn(line, BLANKS);
	if (strncasecmp(line, key, strlen(key)) != 0)
		return NULL;
	line += strlen(key);
	line += strspn(line, BLANKS);
	return *line == '=' ? line + 1 : NULL;
}

static const char *next_line(const char *line)
{
	line += strcspn(line, LINE_ENDS);
	return line + strspn(line, LINE_ENDS);
}

/* Without blanks, quotes or a comment. Empty if it is too long to be a good one. */
static void read_value(char value[SETTINGS_VALUE_SIZE], const char *text)
{
	text += strspn(text, BLANKS QUOTES);

	size_t length = strcspn(text, "#;" LINE_ENDS);

	while (length && strchr(BLANKS QUOTES, text[length - 1]))
		length--;
	if (length >= SETTINGS_VALUE_SIZE)
		length = 0;
	for (size_t i = 0; i < length; i++)
		value[i] = (char)tolower((unsigned char)text[i]);
	value[length] = '\0';
}

void settings_parse(const char *text, struct settings_entry *entries, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		entries[i].value[0] = '\0';
		for (const char *line = text; *line; line = next_line(line)) {
			const char *value = find_value(line, entries[i].key);

			if (value)
				read_value(entries[i].value, value);
		}
	}
}

/* Replaces the last line with the entry's key, or else adds one. */
static char *set_entry(struct arena *arena, const char *text, const struct settings_entry *entry)
{
	const char *ending = strstr(text, "\r\n") ? "\r\n" : "\n", *found = NULL;

	for (const char *line = text; *line; line = next_line(line))
		found = find_value(line, entry->key) ? line : found;
	if (found)
		return arena_printf(arena, "%.*s%s = %s%s", (int)(found - text), text, entry->key,
				    entry->value, found + strcspn(found, LINE_ENDS));

	bool ends_line = text_ends_with(text, "\n") || text_ends_with(text, "\r");

	return arena_printf(arena, "%s%s%s = %s%s", text, ends_line ? "" : ending, entry->key,
			    entry->value, ending);
}

char *settings_edit(struct arena *arena, const char *text, const struct settings_entry *entries,
		    size_t count, struct error *err)
{
	struct settings_entry format = { .key = "format" };

	settings_parse(text, &format, 1);
	if (strtol(format.value, NULL, 10) > FORMAT_VERSION) {
		error_set(err, -ENOTSUP, "a newer ssdtop wrote it");
		return NULL;
	}

	char *edited =
		*text ? arena_strdup(arena, text)
		      : arena_printf(arena,
				     "# How the screen was left; see 'man 5 ssdtop-formats'.\n"
				     "format = %d\n",
				     FORMAT_VERSION);

	for (size_t i = 0; i < count; i++) {
		if (*entries[i].value)
			edited = set_entry(arena, edited, &entries[i]);
	}
	return edited;
}

void settings_load(struct settings_entry *entries, size_t count)
{
	struct arena *arena = arena_new();
	const char *path = user_dirs_answer() ? user_path(arena, USER_CONFIG, FILE_NAME) : NULL;
	struct text_file file;
	struct error err;
	bool is_read = path && user_file_read(arena, path, &file, &err) == 0;

	settings_parse(is_read ? file.text : "", entries, count);
	arena_free(arena);
}

struct edit_request {
	const struct settings_entry *entries;
	size_t count;
};

static char *edit_text(struct arena *arena, const char *text, void *argument, struct error *err)
{
	const struct edit_request *request = argument;

	return settings_edit(arena, text, request->entries, request->count, err);
}

int settings_save(const struct settings_entry *entries, size_t count, struct error *err)
{
	if (!user_dirs_answer())
		return error_set(err, -ETIMEDOUT, "your home folder does not answer");

	struct arena *arena = arena_new();
	const char *path = user_path(arena, USER_CONFIG, FILE_NAME);
	struct edit_request request = { entries, count };
	struct error cause;
	int failure = 0;

	if (!path)
		failure = error_set(err, -ENOENT, "you have no home folder");
	else if (user_file_edit(path, edit_text, &request, &cause) < 0)
		failure = error_set(err, cause.code, "%.200s (%.200s)", cause.text,
				    user_path_shown(arena, path));
	arena_free(arena);
	return failure;
}
