#include "internal.h"

#include "ssdtop/base/text.h"
#include "ssdtop/store/files.h"
#include "ssdtop/store/user.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

#define CACHE_NAME "recordings-cache.json"
/* Another version may judge the same recording differently. */
#define PROGRAM "ssdtop " SSDTOP_VERSION
#define MAX_ENTRY_BYTES (16 << 10)

const char *const catalog_cause_keys[STUTTER_CAUSE_COUNT] = {
	[STUTTER_DRIVE] = "drive", [STUTTER_NOT_DRIVE] = "not_drive", [STUTTER_UNKNOWN] = "unknown"
};

#define TEXT_MEMBER(member)                                                                        \
	{                                                                                          \
#member, offsetof(struct catalog_entry, member),                                   \
			sizeof(((struct catalog_entry *)NULL)->member)                             \
	}

static const struct text_member {
	const char *key;
	size_t offset, size;
} text_members[] = { TEXT_MEMBER(game),    TEXT_MEMBER(verdict), TEXT_MEMBER(text),
		     TEXT_MEMBER(outcome), TEXT_MEMBER(advice),  TEXT_MEMBER(flaw) };

/* NULL if it is missing, or of another type. */
static json_object *member_of(json_object *object, const char *key, json_type type)
{
	json_object *value = json_object_object_get(object, key);

	return json_object_is_type(value, type) ? value : NULL;
}

static bool read_count(json_object *object, const char *key, uint64_t *count)
{
	json_object *value = member_of(object, key, json_type_int);

	*count = (uint64_t)json_object_get_int64(value);
	return value && *count <= INT64_MAX;
}

static const char *stamp_of(struct arena *arena, const struct catalog_entry *entry)
{
	return arena_printf(arena, "%s %ju %ju", entry->name, (uintmax_t)entry->size_bytes,
			    (uintmax_t)entry->mtime_ns);
}

static bool read_entry(json_object *object, struct catalog_entry *entry)
{
	json_object *has_game = member_of(object, "has_game", json_type_boolean);
	uint64_t started_unix_ms, duration_ms;

	if (!has_game || !read_count(object, "started_unix_ms", &started_unix_ms) ||
	    !read_count(object, "duration_ms", &duration_ms))
		return false;
	for (int cause = 0; cause < STUTTER_CAUSE_COUNT; cause++) {
		if (!read_count(object, catalog_cause_keys[cause], &entry->stutter_counts[cause]))
			return false;
	}
	for (size_t i = 0; i < COUNT_OF(text_members); i++) {
		json_object *text = member_of(object, text_members[i].key, json_type_string);

		if (!text)
			return false;
		text_copy((char *)entry + text_members[i].offset, text_members[i].size,
			  json_object_get_string(text));
	}
	entry->has_game = json_object_get_boolean(has_game);
	entry->started_unix_s = (double)started_unix_ms / 1000;
	entry->duration_s = *entry->text ? (double)duration_ms / 1000 : NAN;
	entry->is_read = entry->is_cacheable = true;
	return true;
}

/* Returns a bound on its size as text. */
static size_t write_entry(json_object *object, const struct catalog_entry *entry)
{
	size_t length;

	json_add_bool(object, "has_game", entry->has_game);
	json_add_count(object, "started_unix_ms",
		       (uint64_t)llround(fmax(entry->started_unix_s, 0) * 1000));
	json_add_count(object, "duration_ms", (uint64_t)llround(fmax(entry->duration_s, 0) * 1000));
	for (int cause = 0; cause < STUTTER_CAUSE_COUNT; cause++)
		json_add_count(object, catalog_cause_keys[cause], entry->stutter_counts[cause]);
	for (size_t i = 0; i < COUNT_OF(text_members); i++)
		json_add_text(object, text_members[i].key,
			      (const char *)entry + text_members[i].offset);
	json_object_to_json_string_length(object, JSON_C_TO_STRING_PLAIN, &length);
	return length + 2 * sizeof(entry->name);
}

void catalog_cache_load(struct catalog *catalog)
{
	struct arena *arena = arena_new();
	const char *path = user_path(arena, USER_STATE, CACHE_NAME);
	struct text_file file;
	struct error err;
	json_object *document = path && user_file_read(arena, path, &file, &err) == 0
					? json_file_parse(file.text, &err)
					: NULL;
	json_object *known = member_of(document, "recordings", json_type_object);
	bool is_ours = text_equal(
		json_object_get_string(member_of(document, "program", json_type_string)), PROGRAM);
	int used_count = 0;

	for (size_t i = 0; known && is_ours && i < catalog->count; i++) {
		struct catalog_entry entry = catalog->entries[i];

		if (read_entry(member_of(known, stamp_of(arena, &entry), json_type_object),
			       &entry)) {
			catalog->entries[i] = entry;
			catalog->unread_count--;
			used_count++;
		}
	}
	catalog->is_cache_stale = known && json_object_object_length(known) != used_count;
	json_object_put(document);
	arena_free(arena);
}

static char *cache_text(struct arena *arena, const char *old, void *argument, struct error *err)
{
	const struct catalog *catalog = argument;
	json_object *document = json_document();
	size_t bytes = 0;

	(void)old;
	(void)err;
	json_add_text(document, "program", PROGRAM);

	json_object *known = json_add_object(document, "recordings");

	for (size_t i = 0; i < catalog->count && bytes < USER_FILE_MAX_BYTES - MAX_ENTRY_BYTES;
	     i++) {
		const struct catalog_entry *entry = &catalog->entries[i];

		if (entry->is_cacheable)
			bytes += write_entry(json_add_object(known, stamp_of(arena, entry)), entry);
	}

	char *text = arena_printf(arena, "%s\n",
				  json_object_to_json_string_ext(document, JSON_C_TO_STRING_PLAIN));

	json_object_put(document);
	return text;
}

static bool remove_cache(const char *path)
{
	const char *name;

	if (user_rights_begin(NULL))
		return false;

	int dir_fd = dir_open_parent(path, false, &name);
	bool is_removed = dir_fd >= 0 && unlinkat(dir_fd, name, 0) == 0;

	if (dir_fd >= 0)
		close(dir_fd);
	user_rights_end();
	return is_removed;
}

void catalog_cache_save(struct catalog *catalog)
{
	struct arena *arena = arena_new();
	const char *path =
		catalog->is_cache_stale ? user_path(arena, USER_STATE, CACHE_NAME) : NULL;
	struct error err;
	int failure = path ? user_file_edit(path, cache_text, catalog, &err) : 0;

	/* A file that is read-only, or is not text, cannot be edited. */
	if (failure && failure != -EBUSY && failure != -ENOSPC && remove_cache(path))
		user_file_edit(path, cache_text, catalog, &err);
	catalog->is_cache_stale = false;
	arena_free(arena);
}
