#include "internal.h"

#include "ssdtop/base/clock.h"
#include "ssdtop/base/text.h"
#include "ssdtop/document/format.h"
#include "ssdtop/record/recordings_dir.h"
#include "ssdtop/store/files.h"
#include "ssdtop/store/user.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define SHOWN_NAME "last-game-shown"
/* The search for the last game runs at every launch, so it opens few files and reads little. */
#define MAX_PEEKED_FILES 8
#define MAX_PEEKED_SAMPLES 16

const char *catalog_path(struct arena *arena, const char *name)
{
	return arena_printf(arena, "%s/%s", recordings_dir(arena) ?: "", name);
}

struct recording *catalog_open_recording(const char *name, struct error *err)
{
	if (user_rights_begin(err))
		return NULL;

	struct arena *arena = arena_new();
	struct recording *recording = recording_open(catalog_path(arena, name), err);

	arena_free(arena);
	user_rights_end();
	return recording;
}

static double start_in_name(const struct recording_file *file)
{
	struct tm local = { .tm_isdst = -1 };

	return (double)(strptime(file->name, "%Y-%m-%d_%H-%M-%S", &local) ? mktime(&local)
									  : file->status.st_mtime);
}

static int compare_newest(const void *a, const void *b)
{
	const struct catalog_entry *x = a, *y = b;

	return COMPARE(y->started_unix_s, x->started_unix_s) ?: strcmp(y->name, x->name);
}

static void sort_entries(struct catalog *catalog)
{
	qsort(catalog->entries, catalog->count, sizeof(*catalog->entries), compare_newest);
}

static struct catalog *list_files(struct arena *arena, struct error *err)
{
	struct recording_file *files = NULL;
	size_t count;
	int failure = recordings_list(arena, &files, &count);

	if (failure) {
		error_set(err, failure, "cannot read %.300s: %s",
			  user_path_shown(arena, recordings_dir(arena)), strerror(-failure));
		return NULL;
	}

	struct catalog *catalog = xcalloc(1, sizeof(*catalog));

	catalog->entries = xcalloc(count + 1, sizeof(*catalog->entries));
	catalog->count = catalog->unread_count = count;
	for (size_t i = 0; i < count; i++) {
		struct catalog_entry *entry = &catalog->entries[i];

		text_copy(entry->name, sizeof(entry->name), files[i].name);
		entry->size_bytes = (uint64_t)files[i].status.st_size;
		entry->mtime_ns = timespec_ns(files[i].status.st_mtim);
		entry->started_unix_s = start_in_name(&files[i]);
		entry->duration_s = NAN;
	}
	return catalog;
}

/* A file that is cached had been closed, so it need not be opened to test its lock. */
static void find_writers(struct arena *arena, struct catalog *catalog)
{
	for (size_t i = 0; i < catalog->count; i++) {
		struct catalog_entry *entry = &catalog->entries[i];

		entry->is_being_written =
			!entry->is_read &&
			recordings_is_being_written(catalog_path(arena, entry->name));
	}
}

struct catalog *catalog_open(struct error *err)
{
	if (!user_dirs_answer()) {
		error_set(err, -ETIMEDOUT, "the folder of recordings does not answer");
		return NULL;
	}
	if (user_rights_begin(err))
		return NULL;

	struct arena *arena = arena_new();
	struct catalog *catalog = list_files(arena, err);
	struct error cause;

	user_rights_end();
	if (catalog) {
		catalog_cache_load(catalog);
		if (user_rights_begin(NULL) == 0) {
			find_writers(arena, catalog);
			user_rights_end();
		}
		sort_entries(catalog);
		if (!recordings_latest(arena, &cause) && cause.code == -ECANCELED)
			catalog->record_failure = cause;
	}
	arena_free(arena);
	return catalog;
}

struct catalog *catalog_copy(const struct catalog *catalog)
{
	struct catalog *copy = xcalloc(1, sizeof(*copy));

	*copy = *catalog;
	copy->entries = memcpy(xcalloc(catalog->count + 1, sizeof(*copy->entries)),
			       catalog->entries, catalog->count * sizeof(*copy->entries));
	return copy;
}

void catalog_free(struct catalog *catalog)
{
	if (catalog)
		free(catalog->entries);
	free(catalog);
}

/* Without the path, which may hold the user's name. Only an error in the content will recur. */
static void set_unreadable(struct catalog_entry *entry, const struct error *err)
{
	const char *marker = RECORDING_SUFFIX ": ", *cause = strstr(err->text, marker);

	text_copy(entry->flaw, sizeof(entry->flaw),
		  cause ? cause + strlen(marker) : strerror(-err->code));
	entry->is_cacheable = err->code == -EINVAL || err->code == -EMEDIUMTYPE;
}

static void set_verdict(struct catalog_entry *entry, const struct summary *summary)
{
	struct arena *arena = arena_new();
	const struct game_report *game = summary->game;
	const char *text = game                    ? format_game_verdict(arena, game)
			   : summary->sample_count ? format_summary_verdict(arena, summary)
						   : "It holds no sample.";
	const char *outcome = game ? strstr(text, format_game_outcome(arena, game)) : NULL;

	entry->duration_s = summary->duration_s;
	entry->is_cacheable = true;
	text_copy(entry->verdict, sizeof(entry->verdict), summary_verdict_name(summary));
	text_clean(entry->text, sizeof(entry->text), text);
	text_clean(entry->outcome, sizeof(entry->outcome), outcome ?: text);
	entry->outcome[0] = (char)toupper((unsigned char)entry->outcome[0]);
	if (game) {
		entry->has_game = true;
		text_copy(entry->game, sizeof(entry->game), game->name);
		text_clean(entry->advice, sizeof(entry->advice), format_game_repeats(arena, game));
		for (int cause = 0; cause < STUTTER_CAUSE_COUNT; cause++)
			entry->stutter_counts[cause] = game->counts[cause];
	}
	arena_free(arena);
}

static int summarize(struct recording *recording, struct catalog_entry *entry, struct error *err)
{
	const struct recording_header *header = recording_header(recording);
	const struct sample *sample;
	struct summary summary;
	int status;

	if (header->started_unix_s > 0)
		entry->started_unix_s = header->started_unix_s;
	summary_start(&summary, header->interval_s, SUMMARY_MAX_EVENTS);
	while ((status = recording_next(recording, &sample, err)) > 0)
		summary_add(&summary, recording_machine(recording), sample);
	status = status ?: recording_add_frames(recording, summary.game_log, err);
	if (status == 0) {
		summary_judge_game(&summary);
		set_verdict(entry, &summary);
		text_copy(entry->flaw, sizeof(entry->flaw), recording_error(recording));
	}
	summary_release(&summary);
	return status;
}

/* Even `record` takes the verdict from the file, so the cache holds no name that the file hides. */
static void read_entry(struct catalog *catalog, struct catalog_entry *entry)
{
	struct error err;
	struct recording *recording = catalog_open_recording(entry->name, &err);

	if (!recording || summarize(recording, entry, &err) < 0)
		set_unreadable(entry, &err);
	recording_close(recording);
	entry->is_read = true;
	entry->is_cacheable &= !entry->is_being_written;
	catalog->unread_count--;
	catalog->is_cache_stale |= entry->is_cacheable;
}

void catalog_read_more(struct catalog *catalog, double budget_s)
{
	double deadline_s = clock_monotonic_s() + budget_s;

	for (size_t i = 0; i < catalog->count; i++) {
		if (catalog->entries[i].is_read)
			continue;
		read_entry(catalog, &catalog->entries[i]);
		if (clock_monotonic_s() >= deadline_s)
			break;
	}
	sort_entries(catalog);
	catalog_cache_save(catalog);
}

void catalog_add(const char *path)
{
	struct catalog *catalog = catalog_open(NULL);

	if (!catalog)
		return;
	for (size_t i = 0; i < catalog->count; i++) {
		if (!catalog->entries[i].is_read && text_ends_with(path, catalog->entries[i].name))
			read_entry(catalog, &catalog->entries[i]);
	}
	catalog_cache_save(catalog);
	catalog_free(catalog);
}

static bool starts_with_game(const struct catalog_entry *entry)
{
	struct error err;
	struct recording *recording = catalog_open_recording(entry->name, &err);
	const struct sample *sample;
	bool is_followed = false;

	for (int i = 0; recording && !is_followed && i < MAX_PEEKED_SAMPLES &&
			recording_next(recording, &sample, &err) > 0;
	     i++)
		is_followed = sample->game.is_followed;
	recording_close(recording);
	return is_followed;
}

const struct catalog_entry *catalog_last_game(struct catalog *catalog)
{
	const struct catalog_entry *found = NULL;
	int peeked_count = 0;

	for (size_t i = 0; !found && i < catalog->count; i++) {
		struct catalog_entry *entry = &catalog->entries[i];

		if (entry->is_being_written)
			continue;
		if (!entry->is_read && ++peeked_count > MAX_PEEKED_FILES)
			break;
		if (!entry->is_read && starts_with_game(entry))
			read_entry(catalog, entry);
		if (entry->has_game)
			found = entry;
	}
	catalog_cache_save(catalog);
	return found;
}

struct shown_mark {
	const char *name;
	bool was_shown;
};

static char *mark_text(struct arena *arena, const char *old, void *argument, struct error *err)
{
	struct shown_mark *mark = argument;
	char *text = arena_printf(arena, "%s\n", mark->name);

	(void)err;
	mark->was_shown = text_equal(old, text);
	return text;
}

bool catalog_mark_shown(const struct catalog_entry *entry)
{
	struct arena *arena = arena_new();
	const char *path = user_path(arena, USER_STATE, SHOWN_NAME);
	struct shown_mark mark = { entry->name, false };
	struct error err;

	if (path)
		user_file_edit(path, mark_text, &mark, &err);
	arena_free(arena);
	return !mark.was_shown;
}
