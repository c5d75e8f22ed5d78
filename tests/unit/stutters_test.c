/* From spans, events and frames to a game's verdict. */
#include "ssdtop/base/text.h"
#include "ssdtop/document/format.h"
#include "ssdtop/history/game_log.h"

#include <criterion/criterion.h>
#include <errno.h>

#define UNIX_START_S 1.8e9
#define LENGTH_S 30
#define FRAME_MS 10.0f
#define MAIN_TID 100

static struct arena *arena;
static struct machine *machine;
static struct game_log *game_log;
static struct thread_span spans[32];
static struct event events[32];
static size_t span_count, event_count;
static float frames_ms[LENGTH_S * 100];
static size_t frame_count;
static double frames_until_s, suspended_s;
static bool has_game;
static int discards_every_s;

static void set_up(void)
{
	arena = arena_new();
	machine = machine_new();
	game_log = game_log_new();
	has_game = true;
}

static void tear_down(void)
{
	game_log_free(game_log);
	machine_free(machine);
	arena_free(arena);
}

TestSuite(stutters, .init = set_up, .fini = tear_down);

static struct thread_span *span(enum span_kind kind, int tid, double from_s, double ms)
{
	struct thread_span *added = &spans[span_count++];

	*added = (struct thread_span){ kind,
				       tid,
				       .is_main = tid == MAIN_TID,
				       .started_s = from_s,
				       .duration_ms = ms,
				       .waited_ms = ms };
	text_copy(added->device, sizeof(added->device), span_is_drive_wait(kind) ? "nvme1n1" : "");
	return added;
}

static void stall(const char *device, double from_s, double ms, enum event_cause cause)
{
	events[event_count] = (struct event){ event_count + 1, EVENT_STALL, .started_s = from_s,
					      .duration_ms = ms, .cause = cause };
	text_copy(events[event_count++].device, DEVICE_NAME_SIZE, device);
}

static void calm_frames_until(double until_s)
{
	while (frames_until_s < until_s - 0.001) {
		frames_ms[frame_count++] = FRAME_MS;
		frames_until_s += FRAME_MS / 1000;
	}
}

/* Held from `from_s` for `ms`. */
static void long_frame(double from_s, float ms)
{
	calm_frames_until(from_s - FRAME_MS / 1000);
	frames_ms[frame_count++] = FRAME_MS + ms;
	frames_until_s += (FRAME_MS + ms) / 1000;
}

/* The machine is suspended half-way. */
static void add_samples(void)
{
	const char *drives[] = { "nvme1n1" };
	struct device_sample device = device_sample_unknown("nvme1n1", COUNTERS_OK);

	for (int second = 1; second <= LENGTH_S; second++) {
		struct sample sample = sample_unknown(&device);
		double offset_s = second > LENGTH_S / 2 ? suspended_s : 0;

		sample.device_count = 1;
		sample.interval_s = 1;
		sample.unwatched_s = 0;
		sample.time_s = second + offset_s;
		sample.unix_time_s = UNIX_START_S + sample.time_s;
		device.counts.queue_ms = second > 10 ? 500 : 0;
		device.counts.discard.bytes =
			discards_every_s && second % discards_every_s == 0 ? 40 << 20 : 0;
		if (has_game)
			sample.game = (struct game_sample){ true,
							    "Quake",
							    { drives, 1 },
							    spans,
							    second == LENGTH_S ? span_count : 0,
							    offset_s };
		for (size_t i = 0; i < event_count; i++) {
			if ((int)events[i].started_s + 1 == second)
				sample.ended = (struct event_list){ &events[i], 1 };
		}
		game_log_add(game_log, machine, &sample);
	}
}

/* Of the frames so far, which begin with the samples. */
static struct frame_log frame_log(void)
{
	calm_frames_until(LENGTH_S - 1);
	return (struct frame_log){ "log.csv",
				   frames_ms,
				   frame_count,
				   .length_s = frames_until_s,
				   .written_unix_s = UNIX_START_S + frames_until_s + suspended_s,
				   .named_unix_s = UNIX_START_S };
}

static const struct game_report *judge_with(struct frame_log frames)
{
	struct frame_run run;
	struct error err;

	add_samples();
	cr_assert_eq(game_log_place_frames(game_log, &frames, &run, &err), 0, "%s", err.text);
	game_log_add_frames(game_log, &run);
	return game_log_report(arena, game_log);
}

/* A letter for each stutter. */
static const char *causes(const struct game_report *report)
{
	char *letters = arena_alloc(arena, report->stutter_count + 1);

	for (size_t i = 0; i < report->stutter_count; i++)
		letters[i] = "?DN"[report->stutters[i].cause];
	return letters;
}

Test(stutters, each_is_judged_by_what_the_threads_did)
{
	for (int second = 1; second <= 12; second++)
		long_frame(second, 100);
	span(SPAN_READ, MAIN_TID, 1, 100);
	span(SPAN_READ, 7, 2, 100); /* a loader */
	span(SPAN_LOCK, MAIN_TID, 2, 100);
	span(SPAN_CPU, MAIN_TID, 3, 100);
	span(SPAN_READ, MAIN_TID, 5, 30);                   /* only a part */
	span(SPAN_READ, 8, 5.5, 2000)->is_streaming = true; /* over the next two */
	span(SPAN_TIMER, MAIN_TID, 6, 100);
	span(SPAN_LOCK, MAIN_TID, 7, 100);
	span(SPAN_UNWATCHED, 0, 7.9, 500);
	stall("nvme1n1", 9, 100, CAUSE_NONE); /* but nobody waited */
	stall("sda", 10, 100, CAUSE_NONE);    /* not the game's */
	span(SPAN_READ, 7, 11, 100);          /* polled for, or chance */
	span(SPAN_CPU, MAIN_TID, 11, 100);
	span(SPAN_FAULT, MAIN_TID, 12, 100)->device[0] = '\0'; /* as on a network */

	const struct game_report *report = judge_with(frame_log());

	cr_expect_str_eq(causes(report), "DDNN?N???N??");
	cr_expect_str_eq(
		format_game_verdict(arena, report),
		"Quake, 30 s: 12 stutters. 2 were the drive (nvme1n1; the worst 110 ms). 4 were "
		"not. For 6 the cause is unknown.");
}

Test(stutters, repeats_get_their_period_and_advice)
{
	for (int second = 4; second <= 20; second += 4) {
		long_frame(second, 170);
		span(SPAN_READ, MAIN_TID, second, 170);
		stall("nvme1n1", second, 170, CAUSE_TRIM);
	}

	const struct game_report *report = judge_with(frame_log());

	cr_expect_str_eq(
		format_game_outcome(arena, report),
		"5 stutters. 5 were the drive (nvme1n1; the worst 180 ms, just after a TRIM).");
	cr_expect_str_eq(format_game_repeats(arena, report),
			 "5 times, every 4 s, each after a TRIM: run fstrim at a time when you do "
			 "not play.");
}

static enum event_cause cause_of_stalls_every_5_s(void)
{
	for (int second = 5; second <= 20; second += 5) {
		span(SPAN_READ, MAIN_TID, second, 170);
		stall("nvme1n1", second, 170, CAUSE_NONE);
	}
	add_samples();
	return game_log_report(arena, game_log)->worst->drive_cause;
}

Test(stutters, small_discards_are_the_cause_if_each_stall_comes_with_one)
{
	discards_every_s = 5;
	cr_expect_eq(cause_of_stalls_every_5_s(), CAUSE_TRIM);
}

Test(stutters, discards_that_never_stop_are_no_cause)
{
	discards_every_s = 1;
	cr_expect_eq(cause_of_stalls_every_5_s(), CAUSE_NONE);
}

Test(stutters, a_low_frame_rate_is_no_stutter)
{
	calm_frames_until(5);
	for (int i = 0; i < 100; i++)
		long_frame(0, 60);
	cr_expect_str_eq(format_game_outcome(arena, judge_with(frame_log())), "no stutter.");
}

Test(stutters, without_frames_the_main_threads_waits_are_listed)
{
	span(SPAN_READ, MAIN_TID, 0, 3000)->is_loading = true;
	span(SPAN_READ, MAIN_TID, 4, 1000); /* in two parts */
	span(SPAN_READ, MAIN_TID, 5, 200);
	span(SPAN_READ, 8, 6, 300); /* held up nothing */
	span(SPAN_CPU, MAIN_TID, 7, 100);
	span(SPAN_READ, 7, 8, 90);
	span(SPAN_LOCK, MAIN_TID, 8, 90);
	add_samples();
	cr_expect_str_eq(
		format_game_verdict(arena, game_log_report(arena, game_log)),
		"Quake, 30 s: after 3 s of loading, it waited for the drive 2 times (nvme1n1; "
		"the worst 1.2 s). Without a frame log, other stutters could not be seen.");
}

Test(stutters, other_threads_waits_are_mentioned_only_if_the_first_stood_still)
{
	span(SPAN_READ, 8, 6, 300);
	span(SPAN_READ, 7, 12, 300);
	span(SPAN_LOCK, MAIN_TID, 10, 9000);
	add_samples();
	cr_expect_str_eq(format_game_outcome(arena, game_log_report(arena, game_log)),
			 "other threads than its main one waited for a drive once, which may have "
			 "held up frames.");
}

Test(stutters, without_a_game_only_a_matching_stall_or_idle_drives_decide)
{
	has_game = false;
	long_frame(5, 100);
	long_frame(15, 100);
	long_frame(20, 100);
	stall("nvme1n1", 15, 100, CAUSE_NONE);
	cr_expect_str_eq(causes(judge_with(frame_log())), "ND?");
}

static struct frame_log log_of_three(void)
{
	long_frame(2, 80);
	long_frame(3.3, 150);
	long_frame(25, 100);
	span(SPAN_READ, MAIN_TID, 2, 80);
	span(SPAN_CPU, MAIN_TID, 3.3, 150);
	span(SPAN_READ, MAIN_TID, 25, 100);
	return frame_log();
}

Test(stutters, frames_stay_in_place_across_a_suspend)
{
	suspended_s = 1000;

	const struct game_report *report = judge_with(log_of_three());
	float max_ms[2];

	cr_expect_str_eq(causes(report), "DND");
	cr_expect_float_eq(report->stutters[2].started_unix_s, UNIX_START_S + 1025, 0.02);
	game_log_read_frames(game_log, 500, 525, max_ms, 2);
	cr_expect(isnan(max_ms[0]) && max_ms[1] == 110);
}

Test(stutters, a_copy_is_placed_by_its_name_and_its_long_frames)
{
	struct frame_log frames = log_of_three();

	frames.written_unix_s += 86400 * 3;
	cr_expect_str_eq(causes(judge_with(frames)), "DND");
}

Test(stutters, a_late_mtime_is_corrected)
{
	struct frame_log frames = log_of_three();

	frames.written_unix_s += 0.7;
	cr_expect_str_eq(causes(judge_with(frames)), "DND");
}

Test(stutters, a_log_may_be_from_another_time_zone)
{
	struct frame_log frames = log_of_three();

	frames.named_unix_s -= 5.5 * 3600;
	cr_expect_str_eq(causes(judge_with(frames)), "DND");
}

Test(stutters, a_log_that_is_not_placed_exactly_blames_nothing)
{
	long_frame(2, 100);
	long_frame(9, 100);
	span(SPAN_READ, 7, 2, 100);

	struct frame_log frames = frame_log();

	frames.written_unix_s = NAN;
	cr_expect_str_eq(causes(judge_with(frames)), "?N");
}

Test(stutters, a_log_whose_frames_contradict_the_waits_is_refused)
{
	struct frame_log frames = log_of_three();
	struct frame_run run;
	struct error err;

	frames.named_unix_s -= 3;
	frames.written_unix_s -= 3;
	add_samples();
	cr_expect_eq(game_log_place_frames(game_log, &frames, &run, &err), -ERANGE);
	cr_expect(strstr(err.text, "2 of the main thread's 2 waits"), "%s", err.text);
}

Test(stutters, a_first_thread_that_always_sleeps_clears_nothing)
{
	long_frame(5, 100);
	span(SPAN_TIMER, MAIN_TID, 0, 20000);
	span(SPAN_READ, 7, 5, 100);
	cr_expect_str_eq(causes(judge_with(frame_log())), "D");
}

Test(stutters, a_log_from_another_run_is_refused)
{
	struct frame_log frames = log_of_three();
	struct frame_run run;
	struct error err;

	frames.named_unix_s -= 100;
	frames.written_unix_s -= 100;
	add_samples();
	cr_expect_eq(game_log_place_frames(game_log, &frames, &run, &err), -ERANGE);
	cr_expect(strstr(err.text, "log.csv is from another run"), "%s", err.text);
}
