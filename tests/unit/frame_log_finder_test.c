#include "ssdtop/record/frame_log.h"

#include "ssdtop/store/files.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define STAMP "_2026-03-01_21-14-03.csv"
#define STARTED_UNIX_S 1000
#define FLATPAK "/.var/app/com.valvesoftware.Steam"

static struct arena *arena;
static char home[] = "/tmp/ssdtop-frame-finder.XXXXXX";
static struct frame_log_hints hints;
static struct name_list expected;
static time_t now_unix_s = STARTED_UNIX_S;

static void set_up(void)
{
	arena = arena_new();
	cr_assert(mkdtemp(home) && clearenv() == 0);
	setenv("HOME", home, true);
	hints.started_unix_s = STARTED_UNIX_S;
	name_list_add(arena, &hints.programs, "game");
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	(void)status;
	(void)type;
	(void)walk;
	return remove(path);
}

static void tear_down(void)
{
	nftw(home, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
	arena_free(arena);
}

TestSuite(frame_log_finder, .init = set_up, .fini = tear_down);

static const char *in_home(const char *path)
{
	return arena_printf(arena, "%s%s", home, path);
}

/* Each file is a second newer than the last. */
static const char *write_file(const char *path, const char *text)
{
	const char *name;
	int dir_fd = dir_open_parent(in_home(path), true, &name);
	int fd = openat(dir_fd, name, O_WRONLY | O_CREAT, 0600);
	const struct timespec times[2] = { { 0, 0 }, { ++now_unix_s, 0 } };

	cr_assert_eq(write(fd, text, strlen(text)), (ssize_t)strlen(text));
	cr_assert_eq(futimens(fd, times), 0);
	close(fd);
	close(dir_fd);
	return in_home(path);
}

static void expect_log(const char *path)
{
	name_list_add(arena, &expected, write_file(path, ""));
}

static void set_for_game(const char *name, const char *value)
{
	name_list_add(arena, &hints.environment, arena_printf(arena, "%s=%s", name, value));
}

static void assert_found(void)
{
	struct name_list found = frame_log_find(arena, &hints);

	cr_assert_eq(found.count, expected.count, "%zu logs", found.count);
	for (size_t i = 0; i < found.count; i++)
		cr_assert_str_eq(found.names[i], expected.names[i]);
}

Test(frame_log_finder, only_new_logs_of_the_game_oldest_first)
{
	now_unix_s = STARTED_UNIX_S - 2;
	write_file("/game_2026-03-01_20-00-00.csv", "");
	write_file("/game_2026-03-01_21-14-03_summary.csv", "");
	write_file("/game.csv", "");
	write_file("/gam" STAMP, "");
	write_file("/game2" STAMP, "");
	write_file("/game_2026-03-01_21-00-00.csv/file", "");
	cr_assert_eq(mkfifo(in_home("/game_2026-03-01_21-00-01.csv"), 0600), 0);
	assert_found();
	expect_log("/mangoapp" STAMP);
	expect_log("/game_2026-03-01_22-00-00.csv");
	expect_log("/game" STAMP);
	assert_found();
}

Test(frame_log_finder, names_that_comm_cuts_or_ends_in_exe)
{
	static const char *const comms[] = { "Hades.EXE", "Cyberpunk2077.e", "HorizonZeroDawn",
					     "a_very_long_nat" };

	for (size_t i = 0; i < COUNT_OF(comms); i++)
		name_list_add(arena, &hints.programs, comms[i]);
	expect_log("/Hades" STAMP);
	expect_log("/Cyberpunk2077" STAMP);
	expect_log("/HorizonZeroDawn" STAMP);
	expect_log("/a_very_long_native_game" STAMP);
	write_file("/Hades2" STAMP, "");
	write_file("/Cyberpunk" STAMP, "");
	write_file("/a_very_long" STAMP, "");
	assert_found();
}

Test(frame_log_finder, the_config_variable_of_the_game_before_ours)
{
	setenv("MANGOHUD_CONFIG", "output_folder=~/ours", true);
	expect_log("/ours/game" STAMP);
	assert_found();
	expected = (struct name_list){ 0 };
	set_for_game("MANGOHUD_CONFIG",
		     "fps;custom_text=output_folder:output_folder=a\\,b\\:c,ram");
	hints.working_dir = in_home("/work");
	expect_log("/work/a,b:c/game" STAMP);
	write_file("/work/ram/game" STAMP, "");
	assert_found();
}

Test(frame_log_finder, every_config_file)
{
	set_for_game("MANGOHUD_CONFIG", "read_cfg");
	set_for_game("MANGOHUD_CONFIGFILE", write_file("/named", "output_folder=~/a"));
	set_for_game("XDG_CONFIG_HOME", in_home("/xdg"));
	hints.program_dir = in_home("/bin");
	write_file("/bin/MangoHud.conf", "fps\r\n output_folder = ~/b c/ # a note\r\n");
	write_file("/xdg/MangoHud/wine-game.conf", "output_folder=~/d\n");
	write_file("/.config/MangoHud/MangoHud.conf", "# output_folder=~/no\noutput_folder=~/e\n");
	cr_assert_eq(mkfifo(in_home("/xdg/MangoHud/game.conf"), 0600), 0);
	expect_log("/a/game" STAMP);
	expect_log("/b c/game" STAMP);
	expect_log("/d/game" STAMP);
	expect_log("/e/game" STAMP);
	write_file("/no/game" STAMP, "");
	assert_found();
}

Test(frame_log_finder, an_open_log_counts_once_whatever_its_program)
{
	expect_log("/elsewhere/renamed" STAMP);
	expect_log("/game" STAMP);
	name_list_add(arena, &hints.open_logs, expected.names[0]);
	name_list_add(arena, &hints.open_logs, expected.names[1]);
	name_list_add(arena, &hints.open_logs, write_file("/items.csv", ""));
	assert_found();
}

Test(frame_log_finder, a_flatpak_has_its_own_home)
{
	write_file(FLATPAK "/config/MangoHud/MangoHud.conf", "output_folder=~/logs\n");
	name_list_add(arena, &hints.open_logs, in_home("/open/game" STAMP));
	write_file(FLATPAK "/game" STAMP, "");
	assert_found();
	set_for_game("FLATPAK_ID", "com.valvesoftware.Steam");
	expect_log(FLATPAK "/game" STAMP);
	expect_log(FLATPAK "/logs/game" STAMP);
	expect_log(FLATPAK "/open/game" STAMP);
	expect_log("/logs/game" STAMP);
	assert_found();
}
