/* A simulated thread, polled as the follower polls, against the waits that it really had. */
#include "../../src/monitor/game/internal.h"

#include <criterion/criterion.h>

#define TICK_S 1e-4
#define END_S 4.0

struct moment {
	enum thread_state state;
	bool submits;
	double completed_s; /* the latency of a read that ends now */
};

typedef struct moment thread_model(double time_s);

static double wait_from_s, wait_s, read_s;
static struct found_span spans[64];
static int span_count;

static bool is_at(double time_s, double start_s, double period_s)
{
	return llround((time_s - start_s) / TICK_S) % llround(period_s / TICK_S) == 0;
}

static struct moment frame_loop(double time_s)
{
	return (struct moment){ .state = fmod(time_s, 1 / 60.0) < 0.004 ? THREAD_RUNNING
									: THREAD_TIMER };
}

/* Reads of `read_s` each, one after the other, for `wait_s`. */
static struct moment reading_once(double time_s)
{
	double since_s = time_s - wait_from_s;

	if (since_s < -TICK_S / 2 || since_s > wait_s + TICK_S / 2)
		return frame_loop(time_s);
	if (!is_at(time_s, wait_from_s, read_s))
		return (struct moment){ .state = THREAD_DRIVE };
	return (struct moment){ THREAD_RUNNING,
				since_s<wait_s - TICK_S, since_s> TICK_S ? read_s : 0 };
}

/* One read of `read_s` in every frame. */
static struct moment reading_lightly(double time_s)
{
	long long tick = llround(time_s / TICK_S) % 167, read_ticks = llround(read_s / TICK_S);

	if (tick == 0 || tick == read_ticks)
		return (struct moment){ THREAD_RUNNING, tick == 0, tick ? read_s : 0 };
	return (struct moment){ .state = tick < read_ticks ? THREAD_DRIVE : THREAD_TIMER };
}

static struct moment computing_once(double time_s)
{
	bool is_held = time_s >= wait_from_s && time_s < wait_from_s + wait_s;

	return is_held ? (struct moment){ .state = THREAD_RUNNING } : frame_loop(time_s);
}

static struct moment reading_ahead(double time_s)
{
	struct moment now = frame_loop(time_s);

	now.submits = fabs(time_s - wait_from_s) < TICK_S / 2;
	now.completed_s = fabs(time_s - wait_from_s - wait_s) < TICK_S / 2 ? wait_s : 0;
	return now;
}

static void poll_model(thread_model *model, double period_s)
{
	struct span_finder finder = { 0 };
	struct thread_step step = { 0 };
	enum thread_state before = THREAD_TIMER;
	double drive_ms = 0;

	span_count = 0;
	for (long tick = 1; (double)tick * TICK_S < END_S; tick++) {
		double time_s = (double)tick * TICK_S;
		struct moment now = model(time_s);

		step.run_s += now.state == THREAD_RUNNING ? TICK_S : 0;
		step.timeslices += now.state == THREAD_RUNNING && before != THREAD_RUNNING;
		step.read_bytes += now.submits ? 4096 : 0;
		step.read_calls += now.completed_s > 0 && model != reading_ahead;
		step.counts.read.requests += now.completed_s > 0;
		drive_ms += now.completed_s * 1000;
		before = now.state;
		if (time_s - step.from_s < (finder.is_waiting ? 0.008 : period_s))
			continue;
		step.until_s = time_s;
		step.state = now.state;
		step.counts.in_flight = now.state == THREAD_DRIVE || now.submits;
		step.counts.read.bytes = step.counts.read.requests * 4096;
		step.counts.read.time_ms = (uint64_t)drive_ms;
		drive_ms -= floor(drive_ms);
		cr_assert_lt(span_count, 62);
		span_count += span_find_hold(&finder, &step, false, &spans[span_count]);
		span_count += span_find_wait(&finder, &step, &spans[span_count]);
		step = (struct thread_step){ .from_s = time_s };
	}
}

Test(spans, a_wait_has_its_length_wherever_it_falls_between_polls)
{
	const double reads_s[] = { 0.0004, 0.002, 0.01, 0 }, waits_s[] = { 0.06, 0.1, 0.2 };

	for (size_t i = 0; i < COUNT_OF(reads_s) * COUNT_OF(waits_s) * 30; i++) {
		double period_s = (const double[]){ 0.033, 0.05, 0.18 }[i % 3];

		wait_from_s = 2 + round((double)(i / 3 % 10) * period_s / 10 / TICK_S) * TICK_S;
		wait_s = waits_s[i / 30 % COUNT_OF(waits_s)];
		read_s = reads_s[i / 30 / COUNT_OF(waits_s)] ?: wait_s;
		poll_model(reading_once, period_s);
		cr_assert_eq(span_count, 1, "case %zu: %d spans", i, span_count);
		cr_expect_eq(spans[0].kind, SPAN_READ);
		cr_expect_eq(spans[0].source, 0);
		cr_expect_float_eq(spans[0].until_s - spans[0].from_s, wait_s, 0.025,
				   "case %zu: %f", i, spans[0].until_s - spans[0].from_s);
		cr_expect_float_eq(spans[0].until_s, wait_from_s + wait_s, 0.015 + spans[0].slack_s,
				   "case %zu", i);
	}
}

Test(spans, a_short_read_in_every_frame_is_no_wait)
{
	const double reads_s[] = { 0.0003, 0.002, 0.006 };

	for (size_t i = 0; i < COUNT_OF(reads_s); i++) {
		read_s = reads_s[i];
		poll_model(reading_lightly, 0.033);
		for (int found = 0; found < span_count; found++)
			cr_expect_lt(spans[found].until_s - spans[found].from_s, 0.035, "case %zu",
				     i);
	}
}

Test(spans, a_slow_read_that_the_thread_does_not_wait_for_is_no_wait)
{
	wait_from_s = 3.1;
	wait_s = 0.08;
	poll_model(reading_ahead, 0.18);
	cr_expect_eq(span_count, 0);
}

Test(spans, a_hung_drive_is_reported_in_parts_that_join)
{
	wait_from_s = 0.5;
	wait_s = read_s = 2.5;
	poll_model(reading_once, 0.02);
	cr_assert_eq(span_count, 3);
	cr_expect(spans[0].until_s == spans[1].from_s && spans[1].until_s == spans[2].from_s);
	cr_expect_float_eq(spans[2].until_s - spans[0].from_s, wait_s, 0.02);
	cr_expect_eq(spans[2].source, 0);
}

Test(spans, computing_is_a_hold_and_usual_frames_are_none)
{
	wait_from_s = 1;
	wait_s = 0.15;
	poll_model(computing_once, 0.02);
	cr_assert_eq(span_count, 1);
	cr_expect_eq(spans[0].kind, SPAN_CPU);
	cr_expect_float_eq(spans[0].until_s - spans[0].from_s, wait_s, 0.025);
}

Test(spans, a_kernel_function_counts_only_if_it_waits_for_storage)
{
	cr_expect_eq(thread_state_of("folio_wait_bit_common"), THREAD_DRIVE);
	cr_expect_eq(thread_state_of("wait_on_page_bit_common.constprop.0"), THREAD_DRIVE);
	cr_expect_eq(thread_state_of("submit_dio_bio_wait"), THREAD_DRIVE);
	cr_expect_eq(thread_state_of("io_cqring_wait"), THREAD_MAYBE_DRIVE);
	cr_expect_eq(thread_state_of("dma_fence_default_wait"), THREAD_KERNEL);
	cr_expect_eq(thread_state_of("futex_do_wait"), THREAD_LOCK);
	cr_expect_eq(thread_state_of("snd_usb_audio_wait"), THREAD_UNREAD);
}
