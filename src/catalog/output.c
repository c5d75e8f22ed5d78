/* The catalog as text and as JSON. */
#include "internal.h"

#include "ssdtop/base/text.h"
#include "ssdtop/document/format.h"
#include "ssdtop/record/recordings_dir.h"
#include "ssdtop/store/user.h"
#include "ssdtop/topology/format.h"

#include <sys/param.h>

#define PAGE_COLUMNS 80
#define INDENT 4
#define DATE_COLUMNS 18
#define LENGTH_COLUMNS 12

const char *catalog_format_outcome(struct arena *arena, const struct catalog_entry *entry)
{
	if (!entry->is_read)
		return "Reading…";
	if (entry->is_being_written)
		return format_join(arena, "Still being recorded.", " ", entry->outcome);
	if (!*entry->text)
		return arena_printf(arena, "Cannot be read: %s.", entry->flaw);
	return *entry->flaw
		       ? arena_printf(arena, "Incomplete (%s). %s", entry->flaw, entry->outcome)
		       : entry->outcome;
}

const char *catalog_format_verdict(struct arena *arena, const struct catalog_entry *entry)
{
	if (!*entry->text)
		return catalog_format_outcome(arena, entry);

	const char *note = entry->is_being_written ? "It is still being recorded."
			   : *entry->flaw ? arena_printf(arena, "The recording is incomplete: %s.",
							 entry->flaw)
					  : "";

	return format_join(arena, format_join(arena, entry->text, " ", entry->advice), " ", note);
}

static const char *game_label(const struct catalog_entry *entry)
{
	return *entry->game      ? entry->game
	       : entry->has_game ? "a game"
	       : *entry->text    ? "no game"
				 : "?";
}

void catalog_print_text(FILE *out, const struct catalog *catalog)
{
	struct arena *arena = arena_new();
	int game_columns = 0;

	for (size_t i = 0; i < catalog->count; i++)
		game_columns = MAX(game_columns, text_columns(game_label(&catalog->entries[i])));
	for (size_t i = 0; i < catalog->count; i++) {
		const struct catalog_entry *entry = &catalog->entries[i];

		text_print(out, format_date(entry->started_unix_s).text, DATE_COLUMNS);
		text_print(out, game_label(entry), game_columns);
		text_print_right(out, format_play_time(entry->duration_s).text, LENGTH_COLUMNS);
		fprintf(out, "  %s\n%*s", entry->name, INDENT, "");
		text_print_wrapped(out,
				   format_join(arena, catalog_format_outcome(arena, entry), " ",
					       entry->advice),
				   INDENT, PAGE_COLUMNS);
	}
	if (catalog->count) {
		fputs("\nThey are in ", out);
		text_print(out, user_path_shown(arena, recordings_dir(arena)), 0);
		fputs("; 'ssdtop replay FILE' shows one.\n", out);
	} else {
		fputs("No recordings yet; 'ssdtop record -- COMMAND' makes one.\n", out);
	}
	arena_free(arena);
}

static const char *unless_empty(const char *text)
{
	return *text ? text : NULL;
}

static void add_entry(struct arena *arena, json_object *object, const struct catalog_entry *entry)
{
	json_add_text(object, "path", catalog_path(arena, entry->name));
	json_add_count(object, "size_bytes", entry->size_bytes);
	json_add_real(object, "started_unix_s", entry->started_unix_s, 3);
	json_add_real(object, "duration_s", entry->duration_s, 3);
	json_add_text(object, "game", unless_empty(entry->game));
	json_add_text(object, "verdict", unless_empty(entry->verdict));
	json_add_text(object, "text", unless_empty(entry->text));
	json_add_text(object, "advice", unless_empty(entry->advice));
	if (entry->has_game) {
		json_object *counts = json_add_object(object, "stutters");

		for (int cause = 0; cause < STUTTER_CAUSE_COUNT; cause++)
			json_add_count(counts, catalog_cause_keys[cause],
				       entry->stutter_counts[cause]);
	} else {
		json_add_null(object, "stutters");
	}
	json_add_bool(object, "complete", !*entry->flaw && !entry->is_being_written);
	json_add_bool(object, "being_written", entry->is_being_written);
	json_add_text(object, "flaw",
		      entry->is_being_written ? "it is still being written"
					      : unless_empty(entry->flaw));
}

json_object *catalog_to_json(const struct catalog *catalog)
{
	struct arena *arena = arena_new();
	json_object *document = json_document();

	json_add_text(document, "kind", "recordings");

	json_object *entries = json_add_array(document, "recordings");

	for (size_t i = 0; i < catalog->count; i++)
		add_entry(arena, json_push_object(entries), &catalog->entries[i]);
	json_add_text(document, "record_failure", unless_empty(catalog->record_failure.text));
	arena_free(arena);
	return document;
}
