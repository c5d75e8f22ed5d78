#include "ssdtop/record/frame_log.h"

#include "ssdtop/base/text.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <zlib.h>

#define SYSTEM "os,cpu,gpu,ram,kernel,driver\nArch,Ryzen,Advanced Micro Devices, Inc.,1,6.9,\n"
#define COLUMNS "fps,frametime,cpu_load,elapsed\n"
#define ROWS "5,200,1,300000000\n62.5,16,1,316000000\n8,125,1,441000000\n50,20,1,461000000\n"
#define LOG SYSTEM COLUMNS ROWS

static struct arena *arena;
static char dir[] = "/tmp/ssdtop-frame-log.XXXXXX";
static struct frame_log frames;
static const char *warning;
static struct error err;

static void set_up(void)
{
	arena = arena_new();
	cr_assert(mkdtemp(dir) && chdir(dir) == 0);
	setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", true);
	tzset();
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
	nftw(dir, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
	arena_free(arena);
}

TestSuite(frame_log, .init = set_up, .fini = tear_down);

static void write_bytes(const char *path, const char *bytes, size_t size)
{
	FILE *out = fopen(path, "w");

	cr_assert(out && fwrite(bytes, 1, size, out) == size && fclose(out) == 0);
}

static int read_file(const char *path)
{
	return frame_log_read(arena, path, &frames, &warning, &err);
}

static int read_text(const char *text)
{
	write_bytes("log.csv", text, strlen(text));
	return read_file("log.csv");
}

static void assert_frames_of_rows(int outcome)
{
	cr_assert_eq(outcome, 0, "%s", err.text);
	cr_assert_null(warning);
	cr_assert_eq(frames.count, 3);
	cr_assert_float_eq(frames.frames_ms[0], 16, 1e-4);
	cr_assert_float_eq(frames.frames_ms[1], 125, 1e-4);
	cr_assert_float_eq(frames.frames_ms[2], 20, 1e-4);
	cr_assert_float_eq(frames.lead_s, 0.3, 1e-9);
	cr_assert_float_eq(frames.length_s, 0.461, 1e-9);
}

static void assert_refused(int outcome, const char *cause)
{
	cr_assert_lt(outcome, 0, "%s", cause);
	cr_assert(text_starts_with(err.text, "log.csv: ") && strstr(err.text, cause), "%s: %s",
		  cause, err.text);
}

/* A log with a row every `interval_ms`, of frames that all take 16.7 ms but the one in row 50. */
static const char *sampled_log(double interval_ms, double odd_ms)
{
	const char *text = COLUMNS;

	for (int row = 1; row <= 400; row++) {
		double frame_ms = row == 50 ? odd_ms : 16.7;

		text = arena_printf(arena, "%s%g,%g,1,%.0f\n", text, 1000 / frame_ms, frame_ms,
				    row * interval_ms * 1e6);
	}
	return text;
}

Test(frame_log, each_version_gives_the_same_frames)
{
	assert_frames_of_rows(read_text(LOG));
	cr_assert_not(frames.is_named_by_end);
	assert_frames_of_rows(read_text("v1\nv0.8.1\n---SYSTEM INFO---\n" SYSTEM
					"---FRAME METRICS---\n" COLUMNS ROWS));
	assert_frames_of_rows(read_text(SYSTEM COLUMNS
					"5,200000,1,300000000\n62.5,16000,1,316000000\n"
					"8,125000,1,441000000\n50,20000,1,461000000\n"));
	cr_assert(frames.is_named_by_end);
	/* The first releases of 0.6 have `elapsed` in µs, and a mean for `fps`. */
	assert_frames_of_rows(read_text(SYSTEM COLUMNS "60,200000,1,300000\n60,16000,1,316000\n"
						       "60,125000,1,441000\n60,20000,1,461000\n"));
	cr_assert(frames.is_named_by_end);
}

Test(frame_log, forms_that_spreadsheets_and_editors_save)
{
	static const char *const texts[] = {
		"\xef\xbb\xbf"
		"fps,frametime,elapsed\r\n5,200,300000000\r\n62.5,16,316000000\r\n\r\n"
		"8,125,441000000\r\n50,20,461000000\r\n,,\r\n",
		"fps,frametime,elapsed\r5,200,300000000\r62.5,16,316000000\r8,125,441000000\r"
		"50,20,461000000",
		"sep=;\nos;cpu;;\nElapsed;FPS;Frametime;\n300000000;5;200;\n316000000;62,5;16,0;\n"
		"441000000;8;125;\n461000000;50;20;\n",
		"\"fps\",\"frametime\",\"elapsed\"\n\"5\",\"200\",\"3E+08\"\n"
		"\"62,5\",\"16\",\"3,16E+08\"\n\"8\",\"125\",\"4,41E+08\"\n50, 20, 4.61e8\n",
		"fps\tframetime\telapsed\n5\t200\t300000000\n62.5\t16\t316000000\n"
		"8\t125\t441000000\n50\t20\t461000000\n",
	};

	for (size_t i = 0; i < COUNT_OF(texts); i++)
		assert_frames_of_rows(read_text(texts[i]));
}

Test(frame_log, utf16_of_either_byte_order)
{
	static const char text[] = COLUMNS ROWS;

	for (size_t is_big = 0; is_big < 2; is_big++) {
		char wide[2 * sizeof(text)] = { 0 };

		wide[is_big] = '\xff';
		wide[!is_big] = '\xfe';
		for (size_t i = 0; text[i]; i++)
			wide[2 + 2 * i + is_big] = text[i];
		write_bytes("log.csv", wide, sizeof(wide));
		assert_frames_of_rows(read_file("log.csv"));
		write_bytes("log.csv", wide + 2, sizeof(wide) - 2);
		assert_frames_of_rows(read_file("log.csv"));
	}
}

Test(frame_log, gzip_whole_cut_and_damaged)
{
	gzFile out = gzopen("log.csv", "w");
	struct stat status;

	cr_assert(out && gzputs(out, LOG) > 0 && gzclose(out) == Z_OK);
	assert_frames_of_rows(read_file("log.csv"));
	cr_assert(stat("log.csv", &status) == 0 && truncate("log.csv", status.st_size - 8) == 0);
	cr_assert_eq(read_file("log.csv"), 0);
	cr_assert_not_null(warning);
	cr_assert_eq(truncate("log.csv", status.st_size), 0);
	assert_refused(read_file("log.csv"), "gzip is damaged");
}

Test(frame_log, the_start_of_the_program_is_no_frame)
{
	assert_frames_of_rows(read_text(COLUMNS "5.2e-05,1.90747e+07,1,100000000\n" ROWS));
}

Test(frame_log, a_new_swapchain_keeps_its_true_frame_time)
{
	assert_frames_of_rows(read_text(COLUMNS "5,200,1,300000000\n62.5,16,1,316000000\n"
						"5.2e-05,1.90747e+07,1,441000000\n"
						"50,20,1,461000000\n"));
}

Test(frame_log, a_game_that_is_preempted_while_it_logs)
{
	cr_assert_eq(read_text(LOG "50,20,1,581000000\n7.14,140,1,621000000\n"), 0, "%s", err.text);
	cr_assert_eq(frames.count, 5);
	cr_assert_float_eq(frames.frames_ms[3], 120, 1e-4);
}

Test(frame_log, rows_that_are_often_late_are_taken_only_from_mangoapp)
{
	static const char text[] = COLUMNS "50,20,1,20000000\n50,20,1,41000000\n50,20,1,60000000\n";

	assert_refused(read_text(text), "log_interval=0");
	write_bytes("mangoapp_1.csv", text, strlen(text));
	cr_assert_eq(read_file("mangoapp_1.csv"), 0, "%s", err.text);
}

Test(frame_log, a_cut_last_row_is_dropped_with_a_warning)
{
	static const char row[] = "50,20,1,481000000";

	for (int length = 1; row[length]; length++) {
		cr_assert_eq(read_text(arena_printf(arena, LOG "%.*s", length, row)), 0);
		cr_assert_eq(frames.count, 3);
		cr_assert(warning && strstr(warning, "log.csv: it is cut off at line 8"));
	}
	cr_assert_eq(read_text(arena_printf(arena, LOG "%s", row)), 0);
	cr_assert(frames.count == 4 && !warning);
}

Test(frame_log, each_refusal_names_its_cause)
{
	static const char *const cases[][2] = {
		{ "", "it is empty" },
		{ "hello\n", "not a MangoHud log" },
		{ "0.1% Min FPS,1% Min FPS,Average FPS\n4.6,21.1,60", "summary" },
		{ "Application,ProcessID,msBetweenPresents\na.exe,1,16\n", "PresentMon" },
		{ "{\"schema\":1}\n", "recording" },
		{ "PK\3\4", "spreadsheet" },
		{ SYSTEM "fps,cpu_load,elapsed\n60,1,100\n", "no column frametime" },
		{ SYSTEM "fps,frametime,cpu_load\n60,16,1\n", "no column elapsed" },
		{ SYSTEM "fps,fra", "cut off before its first frame" },
		{ SYSTEM COLUMNS, "no frames" },
		{ SYSTEM COLUMNS "5,200,1,300000000\n", "no frames" },
		{ LOG "50,20,1\n", "line 8 is damaged: it has no elapsed" },
		{ LOG "50,x,1,481000000\n", "line 8 is damaged: its frametime is 'x'" },
		{ LOG "50,-20,1,481000000\n", "line 8 is damaged" },
		{ LOG "50,20,1,1e300\n", "line 8 is damaged" },
		{ LOG "50,20,5,1,481000000\n", "line 8 is damaged: it has 5 fields, not 4" },
		{ LOG "50,20,1,451000000\n", "backwards in line 8" },
		{ LOG LOG, "another log starts in line 8" },
		{ LOG "50,20,1,981000000\n50,20,1,1001000000\n", "missing before line 8" },
		{ COLUMNS "50,20,1,1.23456E+12\n50,20,1,1.23458E+12\n", "rounded to 6 digits" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		assert_refused(read_text(cases[i][0]), cases[i][1]);
	write_bytes("log.csv", "\177ELF\0\0\n", 7);
	assert_refused(read_file("log.csv"), "not a text file");
	cr_assert_eq(read_file(dir), -EISDIR);
	cr_assert_eq(read_file("absent.csv"), -ENOENT);
}

Test(frame_log, a_log_interval_is_refused_even_near_the_frame_time)
{
	cr_assert_eq(read_text(sampled_log(16.7, 16.7)), 0, "%s", err.text);
	cr_assert_eq(frames.count, 399);
	assert_refused(read_text(sampled_log(100, 16.7)), "every 100 ms");
	assert_refused(read_text(sampled_log(1, 16.7)), "log_interval=0");
	assert_refused(read_text(sampled_log(17.1, 16.7)), "log_interval=0");
	assert_refused(read_text(sampled_log(16.7, 150)), "log_interval=0");
}

Test(frame_log, a_far_too_long_log_is_refused_by_its_first_rows)
{
	FILE *out = fopen("log.csv", "w");

	fputs(COLUMNS, out);
	for (long long row = 0; row < 70000; row++)
		fprintf(out, "50,20,1,%lld\n", row * 20000000);
	cr_assert_eq(fclose(out), 0);
	cr_assert_eq(read_file("log.csv"), 0);
	cr_assert_eq(frames.count, 69999);
	cr_assert_eq(truncate("log.csv", 1 << 30), 0);
	assert_refused(read_file("log.csv"), "16 million frames");
}

static double named_unix_s(const char *path, time_t written_unix_s)
{
	const struct timespec times[2] = { { written_unix_s, 0 }, { written_unix_s, 500000000 } };

	write_bytes(path, LOG, strlen(LOG));
	cr_assert_eq(utimensat(AT_FDCWD, path, times, 0), 0);
	cr_assert_eq(read_file(path), 0);
	cr_assert_eq(frames.written_unix_s, (double)written_unix_s + 0.5);
	return frames.named_unix_s;
}

Test(frame_log, the_time_in_the_name_is_local)
{
	cr_assert_eq(named_unix_s("my_game_2026-01-01_01-00-00.csv", 0), 1767225600);
	cr_assert_eq(named_unix_s("game_2026-07-01_02-00-00 (1).csv", 0), 1782864000);
	cr_assert(isnan(named_unix_s("game.csv", 0)));
	cr_assert(isnan(named_unix_s("game_2026-02-30_01-00-00.csv", 0)));
	cr_assert(isnan(named_unix_s("game_2026-03-29_02-30-00.csv", 0)));
}

Test(frame_log, the_mtime_tells_which_of_a_repeated_hour_is_meant)
{
	cr_assert_eq(named_unix_s("game_2026-10-25_02-30-00.csv", 1792888201), 1792888200);
	cr_assert_eq(named_unix_s("game_2026-10-25_02-30-00.csv", 1792891801), 1792891800);
}
