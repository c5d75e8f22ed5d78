/* A game's name, from what Steam tells it or else from its process. */
#include "internal.h"

#include "ssdtop/base/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define LIBRARY "/steamapps/"
#define GAMES LIBRARY "common/"
#define COMM_LENGTH 15
#define MAX_MANIFEST_BYTES 4096 /* the name is among its first lines */

static const char *variable(struct name_list environment, const char *name)
{
	size_t length = strlen(name);

	for (size_t i = 0; i < environment.count; i++) {
		if (text_starts_with(environment.names[i], name) &&
		    environment.names[i][length] == '=')
			return environment.names[i] + length + 1;
	}
	return NULL;
}

/* From the line `"name"  "Cyberpunk 2077"` of the manifest in the library that holds `path`. */
static const char *name_in_manifest(struct arena *arena, int pid, const char *path,
				    const char *app_id)
{
	const char *library = strstr(path, LIBRARY);
	unsigned long long id = strtoull(app_id ?: "", NULL, 10);

	if (!library || !id || *path != '/')
		return NULL;

	const char *dir =
		proc_path_within(arena, PROC_ROOT, pid,
				 arena_printf(arena, "%.*s" LIBRARY, (int)(library - path), path));
	const char *file = arena_printf(arena, "appmanifest_%llu.acf", id);
	char *text = arena_alloc(arena, MAX_MANIFEST_BYTES + 1);
	struct stat status;

	if (stat(arena_printf(arena, "%s%s", dir, file), &status) == 0 && S_ISREG(status.st_mode))
		sysfile_bytes(dir, file, text, MAX_MANIFEST_BYTES);

	char *key = strstr(text, "\"name\""),
	     *name = key ? strchr(key + strlen("\"name\""), '"') : NULL;
	char *end = name;

	for (const char *at = name ? name + 1 : ""; *at && *at != '"' && *at != '\n'; at++) {
		at += *at == '\\' && at[1];
		*end++ = *at;
	}
	if (end == name)
		return NULL;
	*end = '\0';
	return name;
}

/* Steam installs its own tools beside the games. */
static const char *name_of_install_dir(struct arena *arena, const char *path)
{
	static const char *const tools[] = { "Proton*", "SteamLinuxRuntime*", "", NULL };
	const char *games = strstr(path, GAMES), *dir = games ? games + strlen(GAMES) : "";
	const char *name = arena_printf(arena, "%.*s", (int)strcspn(dir, "/"), dir);

	return text_matches_any(name, tools) ? NULL : name;
}

static const char *steam_name(struct arena *arena, int pid, int root_pid)
{
	struct name_list environment = proc_read_strings(arena, PROC_ROOT, pid, "environ");
	struct name_list arguments = proc_read_strings(arena, PROC_ROOT, root_pid, "cmdline");
	const char *app_id = variable(environment, "SteamAppId");
	const char *install_path = variable(environment, "STEAM_COMPAT_INSTALL_PATH");
	struct name_list paths = { 0 };
	const char *name = NULL;

	name_list_add(arena, &paths, install_path ?: "");
	for (size_t i = arguments.count; i-- > 0;) {
		if (arguments.names[i][0] == '/' && (app_id || !i))
			name_list_add(arena, &paths, arguments.names[i]);
	}
	if (app_id) {
		name_list_add(arena, &paths, proc_read_link(arena, PROC_ROOT, pid, "cwd") ?: "");
		name_list_add(arena, &paths, variable(environment, "STEAM_COMPAT_DATA_PATH") ?: "");
	}
	for (size_t i = 0; !name && i < paths.count; i++)
		name = name_in_manifest(arena, pid, paths.names[i], app_id);
	for (size_t i = 0; !name && i < paths.count; i++)
		name = name_of_install_dir(arena, paths.names[i]);
	if (!name && app_id && install_path && strrchr(install_path, '/'))
		name = strrchr(install_path, '/') + 1;
	return name && *name ? name : NULL;
}

/* The kernel cuts a name short; the first argument has the rest. A program may have written its
 * whole command line to both, so a name with a blank is completed only to a program's. */
static const char *process_name(struct arena *arena, const struct game_process *game)
{
	char *name = arena_strdup(arena, game->stat.name);
	struct name_list arguments = proc_read_strings(arena, PROC_ROOT, game->pid, "cmdline");
	const char *whole = arguments.count ? strstr(arguments.names[0], name) : NULL;

	if (whole && strlen(name) == COMM_LENGTH) {
		char *longer = arena_printf(arena, "%.*s",
					    COMM_LENGTH + (int)strcspn(whole + COMM_LENGTH, " /\\"),
					    whole);

		name = !strchr(name, ' ') || text_ends_with(longer, ".exe") ? longer : name;
	}
	if (text_ends_with(name, ".exe"))
		name[strlen(name) - strlen(".exe")] = '\0';
	if (strstr(name, " -") || strchr(name, '='))
		name[strcspn(name, " =")] = '\0';
	return name;
}

void game_find_name(const struct game_process *game, int root_pid, char name[GAME_NAME_SIZE])
{
	struct arena *arena = arena_new();

	text_clean(name, GAME_NAME_SIZE,
		   steam_name(arena, game->pid, root_pid) ?: process_name(arena, game));
	arena_free(arena);
}
