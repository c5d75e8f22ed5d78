/* The screen, a recording and `watch`'s formats against the files in tests/golden.
 * With UPDATE_GOLDEN=1 in the environment, the files are rewritten instead. */
#include "../../ui/term/terminal.h"
#include "workstation.h"

#include "ssdtop/base/text.h"
#include "ssdtop/codec/tree_json.h"
#include "ssdtop/export/prometheus.h"
#include "ssdtop/export/watch_output.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define SHOWN_DIFFERENCES 3
#define LEAD_BYTES 160 /* shown of a long line, before its first difference */
#define SHOWN_BYTES 400

static struct screen_rig rig;
static int width, height;

/* Decompresses it if need be. NULL if it cannot be opened. */
static char *read_file(const char *path)
{
	gzFile file = gzopen(path, "rb");
	struct text_stream stream;
	char buffer[4096];
	size_t size;
	int count;

	if (!file)
		return NULL;

	FILE *out = text_stream_open(&stream);

	while ((count = gzread(file, buffer, sizeof(buffer))) > 0)
		fwrite(buffer, 1, (size_t)count, out);
	cr_assert_eq(gzclose(file), Z_OK, "%s is cut off", path);
	return text_stream_close(&stream, &size);
}

static void print_line(char sign, const char *line, size_t skipped)
{
	size_t length = strcspn(line + skipped, "\n");

	fprintf(stderr, "%c%.*s\n", sign, length < SHOWN_BYTES ? (int)length : SHOWN_BYTES,
		*line ? line + skipped : "(the end)");
}

static void print_differences(const char *path, const char *expected, const char *actual)
{
	for (int line = 1, shown = 0; (*expected || *actual) && shown < SHOWN_DIFFERENCES; line++) {
		size_t same = 0;

		while (expected[same] == actual[same] && !strchr("\n", actual[same]))
			same++;
		if (expected[same] != actual[same]) {
			size_t skipped = same > SHOWN_BYTES ? same - LEAD_BYTES : 0;

			fprintf(stderr, "%s:%d:%zu:\n", path, line, same + 1);
			print_line('-', expected, skipped);
			print_line('+', actual, skipped);
			shown++;
		}
		expected = strchrnul(expected, '\n');
		expected += *expected != '\0';
		actual = strchrnul(actual, '\n');
		actual += *actual != '\0';
	}
}

/* Frees `actual`. */
static void expect_golden(const char *name, char *actual)
{
	const char *path = arena_printf(rig.arena, "tests/golden/%s", name);

	if (text_equal(getenv("UPDATE_GOLDEN"), "1")) {
		FILE *file = fopen(path, "we");

		cr_assert(file && fputs(actual, file) >= 0 && fclose(file) == 0, "cannot write %s",
			  path);
	}

	char *expected = read_file(path);

	if (expected)
		print_differences(path, expected, actual);
	cr_expect(text_equal(expected, actual), "%s %s; if that is meant, run 'make update-golden'",
		  path, expected ? "differs" : "is missing");
	free(expected);
	free(actual);
}

static char *close_stream(struct text_stream *stream)
{
	size_t size;

	return text_stream_close(stream, &size);
}

/* As the screen's loop does, until a replay has nothing more to read. */
static void draw(void)
{
	while (rig.app.replay) {
		screen_rig_draw(&rig, width, height);
		playback_update(&rig.app);
		if (playback_timeout_ms(&rig.app) != 0)
			break;
	}
	screen_rig_draw(&rig, width, height);
}

static void press(int key)
{
	draw();
	screen_rig_press(&rig, key);
}

static void type(const char *keys)
{
	while (*keys)
		press(*keys++);
}

static char *screen_text(void)
{
	struct text_stream stream;
	FILE *out = text_stream_open(&stream);

	draw();
	for (int y = 0; y < height; y++) {
		const struct cell *row = canvas_cell(&rig.canvas, 0, y);
		int end = width;

		while (end && row[end - 1].glyph == L' ')
			end--;
		for (int x = 0; x < end; x++) {
			if (row[x].glyph)
				fprintf(out, "%lc", row[x].glyph);
		}
		fputc('\n', out);
	}
	return close_stream(&stream);
}

static const char *screen_file(const char *name)
{
	return arena_printf(rig.arena, "screen/%s-%dx%d.txt", name, width, height);
}

static void expect_screen(const char *name)
{
	expect_golden(screen_file(name), screen_text());
}

static void expect_after(const char *keys, const char *name)
{
	type(keys);
	expect_screen(name);
}

static void expect_after_key(int key, const char *name)
{
	press(key);
	expect_screen(name);
}

static void expect_pop_up(int key, const char *name)
{
	expect_after_key(key, name);
	press(INPUT_ESCAPE);
}

static void at_both_sizes(void (*script)(void))
{
	static const int sizes[][2] = { { 80, 24 }, { 120, 40 } };

	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		width = sizes[i][0];
		height = sizes[i][1];
		screen_rig_start_workstation(&rig);
		script();
		screen_rig_stop(&rig);
	}
}

static void watch_untraced(void)
{
	rig.sample_at = workstation_untraced_sample_at;
	screen_rig_watch(&rig);
}

static void visit_views(void)
{
	watch_untraced();
	expect_screen("overview");
	expect_pop_up('?', "help");
	expect_pop_up(INPUT_ENTER, "details");
	expect_pop_up('f', "findings");
	expect_pop_up('l', "label");
	expect_after("2", "slots");
	expect_after("1jj2", "slots-chipset");
	expect_after("1jj2", "slots-sata");
	expect_after("4", "events");
	expect_after("j", "events-stall");
	expect_after_key(INPUT_ENTER, "overview-at-event");
	expect_after(" 5", "processes");
	expect_after("s/ada", "processes-filtered");
	press(INPUT_ESCAPE);
	expect_after("6", "health");
	expect_after("j", "health-hot");
	expect_after_key(INPUT_END, "health-worn");
}

Test(golden, views)
{
	at_both_sizes(visit_views);
}

/* The tree is itself a golden output, so these frames follow what discovery makes of the board. */
static void visit_retail_board(void)
{
	struct error err;

	machine_free(rig.machine);
	rig.machine = tree_read_json("tests/golden/cli/tree/retail.json", NULL, &err);
	cr_assert(rig.machine, "%s", err.text);
	rig.live_ticks = 0;
	screen_rig_watch(&rig);
	expect_screen("retail-overview");
	expect_after("2", "retail-slots");
	expect_after("jj", "retail-slots-free");
}

Test(golden, board_of_the_table)
{
	at_both_sizes(visit_retail_board);
}

static void visit_graphs(void)
{
	watch_untraced();
	expect_after(" ", "paused");
	expect_after("HHh", "cursor");
	expect_after(" --", "zoomed-out");
	expect_after("--Hh", "zoomed-out-cursor");
	expect_after("g", "zoomed-out-other-graphs");
	expect_after("g j", "shared-link");
	press(INPUT_END);
	expect_screen("array-member");
	expect_after("kk", "array");
	expect_pop_up(INPUT_ENTER, "array-details");
	expect_after("--------", "zoomed-out-fully");
}

Test(golden, graphs)
{
	at_both_sizes(visit_graphs);
}

static void visit_stall(void)
{
	rig.live_ticks = 920;
	watch_untraced();
	expect_screen("overview-stalled");
	expect_after("4", "events-stalled");
}

Test(golden, ongoing_stall)
{
	at_both_sizes(visit_stall);
}

static void visit_hot_copy(void)
{
	rig.live_ticks = 888;
	watch_untraced();
	expect_after("jj", "overview-copy-throttled");
}

Test(golden, throttled_copy)
{
	at_both_sizes(visit_hot_copy);
}

static void visit_tree_from_file(void)
{
	app_start(&rig.app, NULL, rig.machine, RIG_INTERVAL_S);
	expect_screen("from-file");
}

Test(golden, tree_from_file)
{
	at_both_sizes(visit_tree_from_file);
}

static void visit_traced(void)
{
	screen_rig_watch(&rig);
	expect_screen("traced");
	expect_after("oH", "traced-writes-cursor");
	expect_after(" ooo----", "traced-zoomed-out");
}

Test(golden, traced)
{
	at_both_sizes(visit_traced);
}

static void visit_tests(void)
{
	watch_untraced();
	expect_after("3", "tests-menu");
	expect_after_key(INPUT_END, "tests-menu-custom");
	expect_after("r", "results");
	for (int i = 0; i < 2; i++) {
		const char *profile = i ? "quick" : "trim";

		expect_after_key(INPUT_ENTER, arena_printf(rig.arena, "result-%s", profile));
		expect_pop_up(INPUT_ENTER, arena_printf(rig.arena, "result-%s-figures", profile));
		expect_after("c", arena_printf(rig.arena, "comparison-%s", profile));
		expect_after_key(INPUT_END, arena_printf(rig.arena, "comparison-%s-end", profile));
		press(INPUT_ESCAPE);
		type("jj");
	}
}

Test(golden, results)
{
	at_both_sizes(visit_tests);
}

static void visit_replay(void)
{
	rig.sample_at = workstation_untraced_sample_at;
	screen_rig_replay(&rig);
	expect_screen("replay");
	expect_after("2", "replay-slots");
	expect_after("3", "replay-tests");
	expect_after("4", "replay-events");
	expect_after("5", "replay-processes");
	expect_pop_up(INPUT_ENTER, "replay-process-files");
	expect_after("6", "replay-health");
	expect_after("1<", "replay-start");
	expect_after("]]+++", "replay-zoomed-in");
	expect_after("L5", "replay-processes-earlier");
	expect_after("6", "replay-health-earlier");
	expect_after("1>-", "replay-end");
}

Test(golden, replay)
{
	at_both_sizes(visit_replay);
}

/* The inputs are from played_game() in tests/support/recordings.py. */
static void replay_input(const char *name)
{
	struct error err;

	rig.recording =
		recording_open(arena_printf(rig.arena, "tests/golden/inputs/%s", name), &err);
	cr_assert(rig.recording, "%s", err.text);
	cr_assert_eq(playback_start(&rig.app, rig.recording, &err), 0, "%s", err.text);
}

static void visit_game(void)
{
	replay_input("game.jsonl.gz");
	expect_screen("replay-game");
	expect_after("s", "replay-game-next");
	expect_after("g", "replay-game-other-graph");
}

Test(golden, game_replay)
{
	at_both_sizes(visit_game);
}

static void visit_game_without_frames(void)
{
	replay_input("game-without-frames.jsonl.gz");
	expect_screen("replay-game-without-frames");
}

Test(golden, game_replay_without_frames)
{
	at_both_sizes(visit_game_without_frames);
}

static void visit_traced_replay(void)
{
	screen_rig_replay(&rig);
	expect_screen("replay-traced");
	expect_after("++++", "replay-traced-zoomed-in");
}

Test(golden, traced_replay)
{
	at_both_sizes(visit_traced_replay);
}

/* A saved history hides the host's and the user's names, which the other rows could contain. */
static void expect_graphs(const char *name)
{
	char *screen = screen_text();
	char *top = strstr(screen, "╭ nvme0n1 throughput");
	char *bottom = top ? strstr(top, "╯\n") : NULL;

	cr_assert(bottom, "%s", screen);
	strchr(bottom, '\n')[1] = '\0';
	expect_golden(screen_file(name), xstrdup(top));
	free(screen);
}

static void visit_saved_history(void)
{
	screen_rig_replay_saved_history(&rig);
	expect_graphs("saved-history");
	type("++++");
	expect_graphs("saved-history-zoomed-in");
}

Test(golden, saved_history)
{
	at_both_sizes(visit_saved_history);
}

/* The start, a TRIM, a long spike, unwatched time, throttling, a stall, flushes and the end. */
static const int excerpt_ticks[] = { 1, 2, 243, 270, 271, 282, 412, 883, 916, 919, 921, 933, 960 };

/* The last sample also has what the scene lacks. */
static struct sample *excerpt_at(size_t index)
{
	static const double peaks[METRIC_COUNT] = { 3.1e9, 2.2e8, 0, 9100, 1240, 5300, NAN, 7.25 };
	struct sample *sample = rig.sample_at(&rig, excerpt_ticks[index]);

	if (index + 1 < COUNT_OF(excerpt_ticks))
		return sample;

	struct process_sample *process = arena_alloc(rig.arena, sizeof(*process));
	struct smart *failing = arena_alloc(rig.arena, sizeof(*failing));

	*process = (struct process_sample){ .pid = 7,
					    .name = "a \"b\", c\\é",
					    .read_bytes_per_s = 4096,
					    .earlier_read_bytes = 1.5e6,
					    .earlier_write_bytes = 2.5e7 };
	sample->processes = (struct process_list){ process, 1, .others_hidden = true };
	*failing = *sample->devices[1].smart.latest;
	for (int alarm = 0; alarm < ALARM_COUNT; alarm++)
		failing->alarms[alarm] = true;
	sample->devices[0].peaks = peaks;
	sample->devices[1].smart.latest = failing;
	sample->devices[2] = device_sample_unknown("sda", COUNTERS_OFF);
	sample->devices[2].thermal.status = HEALTH_ASLEEP;
	sample->devices[2].smart.status = HEALTH_NEEDS_ROOT;
	sample->devices[3] = device_sample_unknown("sdb", COUNTERS_UNREADABLE);
	sample->devices[4] = device_sample_unknown("md0", COUNTERS_NEW);
	return sample;
}

static void start_excerpt(void)
{
	screen_rig_start_workstation(&rig);
}

static void stop_excerpt(void)
{
	screen_rig_stop(&rig);
}

static const char *record_excerpt(void)
{
	struct recorder *recorder = screen_rig_start_recorder(&rig);
	struct error err;

	for (size_t i = 0; i < COUNT_OF(excerpt_ticks); i++) {
		if (i + 1 == COUNT_OF(excerpt_ticks)) {
			rig.machine->drives[3]->ceiling_bytes_per_s /= 2;
			recorder_set_machine(recorder, rig.machine);
		}
		cr_assert_eq(recorder_add(recorder, excerpt_at(i), &err), 0, "%s", err.text);
	}
	return screen_rig_finish_recorder(&rig, recorder);
}

Test(golden, recording, .init = start_excerpt, .fini = stop_excerpt)
{
	expect_golden("recording/recording.jsonl", read_file(record_excerpt()));
}

static void print_json(FILE *out, const struct sample *sample, uint64_t index)
{
	(void)index;
	sample_print_json(out, sample, &(struct usage_snapshot){ 0 });
}

Test(golden, recording_read_back, .init = start_excerpt, .fini = stop_excerpt)
{
	struct text_stream stream;
	FILE *out = text_stream_open(&stream);
	const struct sample *sample;
	struct error err;
	uint64_t count = 0;

	record_excerpt();
	while (recording_next(rig.recording, &sample, &err) > 0)
		print_json(out, sample, count++);
	cr_expect_eq(count, COUNT_OF(excerpt_ticks));
	expect_golden("recording/read-back.jsonl", close_stream(&stream));
}

static void expect_watch(const char *name, void (*print)(FILE *, const struct sample *, uint64_t))
{
	struct text_stream stream;
	FILE *out = text_stream_open(&stream);

	for (size_t i = 0; i < COUNT_OF(excerpt_ticks); i++)
		print(out, excerpt_at(i), i);
	if (print == sample_print_text) /* as if it were ended during the stall */
		sample_print_text_ending(out, rig.sample_at(&rig, 919));
	expect_golden(arena_printf(rig.arena, "recording/%s", name), close_stream(&stream));
}

Test(golden, watch, .init = start_excerpt, .fini = stop_excerpt)
{
	expect_watch("watch-traced.jsonl", print_json);
	expect_watch("watch-traced.csv", sample_print_csv);
	expect_watch("watch-traced.txt", sample_print_text);
	rig.sample_at = workstation_untraced_sample_at;
	expect_watch("watch.jsonl", print_json);
	expect_watch("watch.csv", sample_print_csv);
	expect_watch("watch.txt", sample_print_text);
}

/* It is read from the clock, and is the only thing that is masked. */
static void mask_start_time(char *metrics)
{
	static const char name[] = "\nssdtop_start_time_seconds ";
	char *value = strstr(metrics, name);

	cr_assert(value);
	value += strlen(name);
	memset(value, 'X', strspn(value, "0123456789"));
}

Test(golden, prometheus, .init = start_excerpt, .fini = stop_excerpt)
{
	struct prometheus *counted = prometheus_new();
	const struct sample *sample = NULL;
	struct text_stream stream;

	for (int tick = 1; tick <= WORKSTATION_TICKS; tick++) {
		sample = rig.sample_at(&rig, tick);
		if (sample)
			prometheus_add(counted, rig.machine, sample);
	}
	prometheus_print(text_stream_open(&stream), counted, rig.machine, sample);
	prometheus_free(counted);

	char *metrics = close_stream(&stream);

	mask_start_time(metrics);
	expect_golden("recording/watch.prom", metrics);
}
