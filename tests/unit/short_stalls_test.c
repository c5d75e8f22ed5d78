/* Freezes of 50 to 200 ms under light reads, and what must not be taken for one. */
#include "event_rig.h"

TestSuite(short_stalls, .fini = rig_stop);

static void start_readers(double reads_per_s, int readers, int burst)
{
	rig_start(0.25);
	for (int i = 0; i < readers; i++) {
		DRIVE_A->jobs[i] =
			(struct rig_job){ READS, 64 * KIB, burst, readers * burst / reads_per_s };
		rig_run(0.013);
	}
	rig_run(3);
}

/* Freezes the drive from its next request on, and returns when that was. */
static double freeze_next_read(double length_s)
{
	DRIVE_A->frozen_until_s = INFINITY;
	while (!DRIVE_A->waiting)
		rig_run(0.0005);

	double from_s = rig.now_s;

	rig_freeze(DRIVE_A, length_s);
	return from_s;
}

Test(short_stalls, a_freeze_under_light_reads_is_one_stall_of_the_longest_wait)
{
	int missed = 0;

	for (int trial = 0; trial < 1080; trial++) {
		double length_s = (double[]){ 0.055, 0.06, 0.09, 0.15, 0.19 }[trial % 5];

		start_readers((double[]){ 10, 30, 200 }[trial / 5 % 3], trial / 15 % 2 ? 3 : 1,
			      trial / 30 % 2 ? 4 : 1);
		DRIVE_A->charges_starts = trial / 60 % 3 == 2;
		rig.seed = (uint64_t)trial * 7919;
		rig_run(0.25 + rig_random());

		double from_s = freeze_next_read(length_s);

		rig.visible_freeze_ms = 0;
		rig_run(4);
		/* A coarse busy time may hide the shortest, but then the samples say so. */
		if (DRIVE_A->charges_starts && length_s <= 0.06 && !rig_count(EVENT_STALL)) {
			cr_assert_gt(rig.visible_freeze_ms, length_s * 1000, "trial %d", trial);
			missed++;
			continue;
		}
		cr_assert_eq(rig.ended_count, 1, "trial %d: %zu events", trial, rig.ended_count);

		const struct event *stall = rig_only(EVENT_STALL);

		cr_assert_float_eq(stall->duration_ms, DRIVE_A->longest_read_s * 1000, 30,
				   "trial %d: %g", trial, stall->duration_ms);
		cr_assert_float_eq(stall->started_s, from_s,
				   DRIVE_A->charges_starts ? 0.045 : 0.015, "trial %d: %g", trial,
				   stall->started_s - from_s);
		cr_assert_leq(rig.slowest_read_s, DRIVE_A->longest_read_s, "trial %d", trial);
	}
	cr_assert_leq(missed, 7, "%d of 144", missed);
}

Test(short_stalls, a_shorter_freeze_or_a_run_of_slow_reads_is_no_stall)
{
	for (int trial = 0; trial < 300; trial++) {
		start_readers((double[]){ 10, 30, 200 }[trial % 3], 1, 1);
		rig.seed = (uint64_t)trial * 7919;
		rig_run(rig_random());
		freeze_next_read(0.04);
		rig_run(2 + rig_random());
		rig_slow(DRIVE_A, 5 + 40 * rig_random(), 0.15 + rig_random());
		rig_run(4);
		cr_assert_eq(rig_count(EVENT_STALL), 0, "trial %d", trial);
		cr_assert_leq(rig.slowest_read_s, DRIVE_A->longest_read_s);
	}
}

Test(short_stalls, a_deep_queue_of_large_reads_is_no_stall)
{
	for (int trial = 0; trial < 200; trial++) {
		start_readers(30, 1, 1);
		rig.seed = (uint64_t)trial * 7919;
		rig_run(rig_random());
		DRIVE_A->jobs[1] = (struct rig_job){ READS, 64 * KIB << trial % 7,
						     1 + (int)(200 * rig_random()), 5 };
		rig_run(4);
		cr_assert_eq(rig_count(EVENT_STALL), 0, "trial %d", trial);
	}
}

Test(short_stalls, waking_up_is_no_stall_and_raises_the_bound)
{
	rig_start(0.25);
	DRIVE_A->jobs[0] = (struct rig_job){ READS, 4 * KIB, 1, 2.13 };
	rig_run(1);
	for (int i = 0; i < 20; i++) {
		freeze_next_read(0.1);
		while (!rig.devices[0].counts.read.requests)
			rig_run(0.01);
		cr_assert_geq(rig.devices[0].visible_freeze_ms, 150);
		rig_run(1);
	}
	rig_assert_calm();
}

Test(short_stalls, a_pause_that_holds_up_no_read_is_no_stall)
{
	for (enum operation operation = WRITES; operation < OPERATION_COUNT; operation++) {
		rig_start(0.25);
		DRIVE_A->jobs[0] = (struct rig_job){ READS, 4 * KIB, 1, 2 };
		DRIVE_A->jobs[1] = (struct rig_job){ operation, 0, 1, 0.05 };
		rig_run(2.5);
		rig_freeze(DRIVE_A, 0.15);
		rig_run(4);
		rig_assert_calm();
	}
}

Test(short_stalls, a_pause_of_the_whole_machine_is_no_stall)
{
	for (int trial = 0; trial < 50; trial++) {
		start_readers(200, 1, 1);
		rig.seed = (uint64_t)trial * 7919;
		rig_run(rig_random());
		rig.stopped_until_s = rig.now_s + 0.12;
		rig_freeze(DRIVE_A, 0.12);
		rig_run(4);
		cr_assert_eq(rig_count(EVENT_STALL), 0, "trial %d", trial);
	}
}

Test(short_stalls, the_bound_depends_on_the_drive_the_interval_and_the_reads)
{
	start_readers(30, 1, 1);
	cr_assert_eq(rig.devices[0].visible_freeze_ms, 50);
	cr_assert_eq(rig.devices[1].visible_freeze_ms, 0);
	cr_assert_not(pause_needs_fast_polls(&rig.meters[1].pauses));

	rig_edit()->drives[0].rotational = true;
	rig_follow();
	freeze_next_read(0.1);
	rig_run(4);
	cr_assert_eq(rig_count(EVENT_STALL), 0);
	cr_assert_eq(rig.devices[0].visible_freeze_ms, 250);

	rig_start(1);
	DRIVE_A->jobs[0] = SMALL_READS(1);
	rig_run(2);
	cr_assert_eq(rig.devices[0].visible_freeze_ms, 500);
}

Test(short_stalls, one_after_a_trim_is_blamed_on_it)
{
	start_readers(30, 1, 1);
	rig_trim(DRIVE_A, GIB);
	rig_run(0.5);
	freeze_next_read(0.07);
	rig_run(4);
	cr_assert_eq(rig_only(EVENT_STALL)->cause, CAUSE_TRIM);
	cr_assert_eq(rig_count(EVENT_SPIKE), 0);
}
