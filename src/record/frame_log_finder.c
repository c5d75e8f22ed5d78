/* Finds the logs that MangoHud wrote during a run. Which of its settings wins differs between
 * versions, so this looks in every folder that any of them names, and goes by name and time. */
#include "ssdtop/record/frame_log.h"

#include "ssdtop/base/text.h"
#include "ssdtop/store/files.h"
#include "ssdtop/store/user.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#define DIGITS "[0-9][0-9]"
#define LOG_PATTERN                                                                                \
	"?*_" DIGITS DIGITS "-" DIGITS "-" DIGITS "_" DIGITS "-" DIGITS "-" DIGITS ".csv"
#define LOG_SUFFIX_LENGTH (sizeof("_YYYY-MM-DD_HH-MM-SS.csv") - 1)
#define MAX_COMM_LENGTH (THREAD_NAME_SIZE - 1)
#define OPTION_DELIMITERS ",:;="

struct found_log {
	const char *path;
	dev_t device;
	ino_t inode;
	double written_unix_s;
};

struct finder {
	struct arena *arena;
	const struct frame_log_hints *hints;
	const char *home;         /* as the game sees it */
	const char *flatpak_home; /* where the host has that, or NULL */
	struct name_list folders;
	struct found_log *logs;
	size_t log_count;
};

static const char *game_variable(const struct frame_log_hints *hints, const char *name)
{
	for (size_t i = 0; i < hints->environment.count; i++) {
		const char *entry = hints->environment.names[i];

		if (text_starts_with(entry, name) && entry[strlen(name)] == '=')
			return entry + strlen(name) + 1;
	}
	return NULL;
}

static const char *variable(const struct finder *finder, const char *name)
{
	return game_variable(finder->hints, name) ?: getenv(name);
}

/* Adds a path of the game's, and where the host has it if the game is in a Flatpak. */
static void add_path(struct finder *finder, struct name_list *list, const char *path)
{
	size_t home_length = strlen(finder->home);

	if (!path || !path[0])
		return;
	if (path[0] == '~' && (!path[1] || path[1] == '/'))
		path = arena_printf(finder->arena, "%s%s", finder->home, path + 1);
	else if (path[0] != '/')
		path = arena_printf(finder->arena, "%s/%s", finder->hints->working_dir ?: ".",
				    path);
	name_list_add(finder->arena, list, path);
	if (finder->flatpak_home && text_starts_with(path, finder->home) &&
	    (!path[home_length] || path[home_length] == '/'))
		name_list_add(finder->arena, list,
			      arena_printf(finder->arena, "%s%s", finder->flatpak_home,
					   path + home_length));
}

/* The paths of the files in `folder` whose names match. */
static struct name_list list_folder(struct arena *arena, const char *folder, const char *pattern)
{
	struct name_list paths = { 0 };
	DIR *dir = dir_list(AT_FDCWD, folder);
	const char *slash = text_ends_with(folder, "/") ? "" : "/";

	if (!dir)
		return paths;
	for (const struct dirent *entry; (entry = readdir(dir));) {
		if (fnmatch(pattern, entry->d_name, 0) == 0)
			*ARENA_PUSH(arena, paths.names, paths.count) =
				arena_printf(arena, "%s%s%s", folder, slash, entry->d_name);
	}
	closedir(dir);
	return paths;
}

/* MANGOHUD_CONFIG is NAME=VALUE,...; a backslash keeps a delimiter in a value. */
static void read_config_variable(struct finder *finder, const char *text)
{
	char *word = arena_alloc(finder->arena, strlen(text) + 1);

	for (bool is_folder = false; *text; text += *text != '\0') {
		size_t length = 0;

		while (!strchr(OPTION_DELIMITERS, *text)) {
			text += text[0] == '\\' && text[1] && strchr(OPTION_DELIMITERS, text[1]);
			word[length++] = *text++;
		}
		word[length] = '\0';
		if (is_folder)
			add_path(finder, &finder->folders, word);
		is_folder = *text == '=' && text_equal(text_trim(word), "output_folder");
	}
}

static void read_config_file(struct finder *finder, const char *path)
{
	struct text_file file;
	struct error ignored;

	if (user_file_read(finder->arena, path, &file, &ignored))
		return;
	for (char *rest = file.text; rest;) {
		char *line = strsep(&rest, "\r\n");
		char *value = strsep(&line, "#");
		char *name = strsep(&value, "=");

		if (value && text_equal(text_trim(name), "output_folder"))
			add_path(finder, &finder->folders, text_trim(value));
	}
}

/* A program's own file is PROGRAM.conf or wine-PROGRAM.conf, by a name that comm may have cut. */
static struct name_list list_config_files(struct finder *finder)
{
	struct arena *arena = finder->arena;
	struct name_list dirs = { 0 }, files = { 0 };

	add_path(finder, &files, variable(finder, "MANGOHUD_CONFIGFILE"));
	if (finder->hints->program_dir)
		add_path(finder, &files,
			 arena_printf(arena, "%s/MangoHud.conf", finder->hints->program_dir));
	add_path(finder, &files, "/etc/MangoHud.conf");
	add_path(finder, &dirs, variable(finder, "XDG_CONFIG_HOME"));
	add_path(finder, &dirs, "~/.config");
	if (finder->flatpak_home)
		name_list_add(arena, &dirs, arena_printf(arena, "%s/config", finder->flatpak_home));
	for (size_t i = 0; i < dirs.count; i++) {
		struct name_list listed = list_folder(
			arena, arena_printf(arena, "%s/MangoHud", dirs.names[i]), "*.conf");

		for (size_t j = 0; j < listed.count; j++)
			name_list_add(arena, &files, listed.names[j]);
	}
	return files;
}

/* Under Wine, MangoHud drops the ".exe" that comm has, or has a part of. */
static bool is_comm_of(const char *comm, const char *program, size_t length)
{
	size_t comm_length = strlen(comm);

	if (comm_length == MAX_COMM_LENGTH && length >= comm_length)
		return strncmp(comm, program, comm_length) == 0;
	if (strncmp(comm, program, length) != 0)
		return false;
	if (comm_length == MAX_COMM_LENGTH)
		return strncasecmp(comm + length, ".exe", comm_length - length) == 0;
	return !comm[length] || strcasecmp(comm + length, ".exe") == 0;
}

static bool is_named_for_game(const struct frame_log_hints *hints, const char *file_name)
{
	size_t length = strlen(file_name) - LOG_SUFFIX_LENGTH;

	for (size_t i = 0; i < hints->programs.count; i++) {
		if (is_comm_of(hints->programs.names[i], file_name, length))
			return true;
	}
	return is_comm_of("mangoapp", file_name, length);
}

static void add_log_if_new(struct finder *finder, const char *path)
{
	struct stat status;

	if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
		return;

	struct found_log log = { path, status.st_dev, status.st_ino,
				 (double)status.st_mtim.tv_sec +
					 (double)status.st_mtim.tv_nsec / 1e9 };

	if (log.written_unix_s < finder->hints->started_unix_s)
		return;
	for (size_t i = 0; i < finder->log_count; i++) {
		if (finder->logs[i].device == log.device && finder->logs[i].inode == log.inode)
			return;
	}
	*ARENA_PUSH(finder->arena, finder->logs, finder->log_count) = log;
}

static void add_logs(struct finder *finder)
{
	struct name_list open_logs = { 0 };

	/* These are the game's whatever their names, which matters if it has changed its comm. */
	for (size_t i = 0; i < finder->hints->open_logs.count; i++)
		add_path(finder, &open_logs, finder->hints->open_logs.names[i]);
	for (size_t i = 0; i < open_logs.count; i++) {
		if (fnmatch(LOG_PATTERN, basename(open_logs.names[i]), 0) == 0)
			add_log_if_new(finder, open_logs.names[i]);
	}
	for (size_t i = 0; i < finder->folders.count; i++) {
		struct name_list paths =
			list_folder(finder->arena, finder->folders.names[i], LOG_PATTERN);

		for (size_t j = 0; j < paths.count; j++) {
			if (is_named_for_game(finder->hints, basename(paths.names[j])))
				add_log_if_new(finder, paths.names[j]);
		}
	}
}

static int compare_logs(const void *a, const void *b)
{
	const struct found_log *first = a, *second = b;

	return COMPARE(first->written_unix_s, second->written_unix_s)
		       ?: strcmp(first->path, second->path);
}

struct name_list frame_log_find(struct arena *arena, const struct frame_log_hints *hints)
{
	struct finder finder = { .arena = arena_new(),
				 .hints = hints,
				 .home = game_variable(hints, "HOME") ?: user_home() };
	const char *flatpak_id = variable(&finder, "FLATPAK_ID");
	struct name_list configs = { 0 }, paths = { 0 };
	struct error ignored;

	if (flatpak_id)
		finder.flatpak_home =
			arena_printf(finder.arena, "%s/.var/app/%s", user_home(), flatpak_id);
	if (user_rights_begin(&ignored) == 0) {
		configs = list_config_files(&finder);
		user_rights_end();
	}
	read_config_variable(&finder, variable(&finder, "MANGOHUD_CONFIG") ?: "");
	for (size_t i = 0; i < configs.count; i++)
		read_config_file(&finder, configs.names[i]);
	add_path(&finder, &finder.folders, finder.home);
	add_path(&finder, &finder.folders, user_home());
	if (user_rights_begin(&ignored) == 0) {
		add_logs(&finder);
		user_rights_end();
	}
	if (finder.log_count)
		qsort(finder.logs, finder.log_count, sizeof(*finder.logs), compare_logs);
	for (size_t i = 0; i < finder.log_count; i++)
		name_list_add(arena, &paths, finder.logs[i].path);
	arena_free(finder.arena);
	return paths;
}
