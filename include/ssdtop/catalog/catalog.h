/* The recordings in the default directory, each with its verdict. Reading an hour of recording
 * takes about a second, so the verdicts are cached. Every call that touches a file may block. */
#pragma once

#include "ssdtop/base/error.h"
#include "ssdtop/base/json.h"
#include "ssdtop/history/game_log.h"
#include "ssdtop/record/recording.h"

#define CATALOG_TEXT_SIZE 640

/* Plain data. The texts are not sanitized, and are empty where there is none. */
struct catalog_entry {
	char name[64];
	uint64_t size_bytes, mtime_ns;
	bool is_being_written;
	bool is_read; /* until then, the start is that in the name, and the rest is unknown */
	bool is_cacheable;
	double started_unix_s, duration_s;
	bool has_game;
	char game[GAME_NAME_SIZE];
	uint64_t stutter_counts[STUTTER_CAUSE_COUNT];
	char verdict[24];                /* as in `replay --json` */
	char text[CATALOG_TEXT_SIZE];    /* the game's verdict, or else that on the drives */
	char outcome[CATALOG_TEXT_SIZE]; /* the same without the game's name and the length */
	char advice[256];
	char flaw[256]; /* why it is not complete; without a `text`, why it cannot be read */
};

struct catalog {
	struct catalog_entry *entries; /* the newest first */
	size_t count, unread_count;
	bool is_cache_stale;
	struct error record_failure; /* of a later `record`; its code is 0 if there is none */
};

/* Lists the directory with what the cache knows, and reads no recording. NULL on failure. */
struct catalog *catalog_open(struct error *err);
struct catalog *catalog_copy(const struct catalog *catalog);
void catalog_free(struct catalog *catalog); /* accepts NULL */

/* Reads unread recordings until `budget_s` is spent, at least one, and updates the cache. */
void catalog_read_more(struct catalog *catalog, double budget_s);

/* Caches the verdict of one recording in the directory. */
void catalog_add(const char *path);

/* The last finished recording of a game, or NULL. It is read if the cache lacks it. */
const struct catalog_entry *catalog_last_game(struct catalog *catalog);

/* Remembers that this verdict was shown. False if it had been shown before. */
bool catalog_mark_shown(const struct catalog_entry *entry);

const char *catalog_path(struct arena *arena, const char *name);

/* As recording_open(), with the user's permissions. */
struct recording *catalog_open_recording(const char *name, struct error *err);

/* output.c */

/* The outcome, after a word on a recording that is not whole. */
const char *catalog_format_outcome(struct arena *arena, const struct catalog_entry *entry);

/* The whole verdict, with any advice, and why the recording is not whole. */
const char *catalog_format_verdict(struct arena *arena, const struct catalog_entry *entry);

void catalog_print_text(FILE *out, const struct catalog *catalog);
json_object *catalog_to_json(const struct catalog *catalog);
