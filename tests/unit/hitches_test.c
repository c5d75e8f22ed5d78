/* Stalls and spikes: when they are raised, and how long they are said to be. */
#include "event_rig.h"

TestSuite(hitches, .fini = rig_stop);

static void start_reading(double interval_s, int depth)
{
	rig_start(interval_s);
	DRIVE_A->jobs[0] = SMALL_READS(depth);
	rig_run(2);
}

static void make_hard_disk(void)
{
	struct drive *drive = &rig_edit()->drives[0];

	drive->transport = TRANSPORT_SATA;
	drive->rotational = true;
	rig_follow();
	DRIVE_A->bytes_per_s = 150e6;
}

Test(hitches, any_freeze_over_the_claimed_bound_is_one_stall_of_its_length)
{
	static const double intervals_s[] = { 0.05, 0.25, 0.4, 1, 3 };

	cr_assert_eq(event_unseen_stall_ms(0.25), 250);
	cr_assert_eq(event_unseen_stall_ms(1), 500);
	for (int trial = 0; trial < 150; trial++) {
		double interval_s = intervals_s[trial % 5];

		start_reading(interval_s, 1 << trial % 6);
		rig.seed = (uint64_t)trial * 7919;
		if (trial % 7 == 0)
			DRIVE_A->jobs[1] = (struct rig_job){ WRITES, 64 * KIB, 4, 0.1 };
		rig_run(rig_random() * interval_s);

		double from_s = rig.now_s, unseen_ms = event_unseen_stall_ms(interval_s);
		double length_ms = unseen_ms + 1 + pow(rig_random(), 3) * 2000;

		rig_freeze(DRIVE_A, length_ms / 1000);
		rig_run(1.5 + 2 * interval_s);

		const struct event *stall = rig_only(EVENT_STALL);

		cr_assert_float_eq(stall->duration_ms, length_ms, trial % 7 ? 20 : unseen_ms / 2,
				   "trial %d: %g for %g", trial, stall->duration_ms, length_ms);
		cr_assert_float_eq(stall->started_s, from_s, trial % 7 ? 0.02 : 0.25, "trial %d",
				   trial);
		cr_assert_eq(stall->cause, CAUSE_NONE);
		cr_assert_eq(rig.ended_count, 1);
	}
}

Test(hitches, a_hung_drive_shows_at_once_and_ends_when_it_is_removed)
{
	start_reading(0.25, 1);
	DRIVE_B->jobs[0] = SMALL_READS(1);
	DRIVE_B->frozen_until_s = INFINITY;
	rig_run(0.5);
	cr_assert_eq(rig.sample.ongoing.count, 1);
	rig_run(30);
	ASSERT_HOLDS(rig.sample.ongoing.items[0].text, "b has been stalled for 30");
	rig_edit()->machine.drive_count = 1;
	rig_follow();
	rig_run(0.25);
	cr_assert_float_eq(rig_only(EVENT_STALL)->duration_ms, 30500, 250);
}

Test(hitches, a_burst_is_one_stall)
{
	start_reading(0.25, 4);
	for (int i = 0; i < 10; i++) {
		rig_freeze(DRIVE_A, 0.4);
		rig_run(0.3);
	}
	rig_run(3);
	cr_assert_eq(rig.ended_count, 1);
	cr_assert_float_eq(rig_only(EVENT_STALL)->duration_ms, 6700, 20);
	cr_assert_float_eq(rig_only(EVENT_STALL)->longest_pause_ms, 400, 20);
	ASSERT_HOLDS(rig_only(EVENT_STALL)->text, "10 pauses");
}

Test(hitches, a_miscount_of_requests_in_flight_is_learnt)
{
	start_reading(0.25, 1);
	DRIVE_A->phantoms = 1;
	DRIVE_A->jobs[0].rest_s = 0.6;
	rig_run(20);
	cr_assert_leq(rig.ended_count, 1);
	cr_assert_eq(rig.sample.ongoing.count, 0);
}

Test(hitches, an_interval_without_counts_ends_what_was_going_on)
{
	start_reading(0.25, 1);
	rig_freeze(DRIVE_A, 1);
	DRIVE_A->state = COUNTERS_OFF;
	rig_freeze(DRIVE_A, 10);
	cr_assert_float_eq(rig_only(EVENT_STALL)->duration_ms, 1000, 250);
	cr_assert_eq(rig.sample.ongoing.count, 0);
}

Test(hitches, an_array_stalls_only_if_no_drive_below_it_did)
{
	start_reading(0.25, 1);
	ARRAY->jobs[0] = SMALL_READS(1);
	rig_run(1);
	ARRAY->frozen_until_s = rig.now_s + 1;
	rig_freeze(DRIVE_A, 1);
	rig_run(3);
	cr_assert_str_eq(rig_only(EVENT_STALL)->device, "a");
	rig_freeze(ARRAY, 1);
	rig_run(3);
	cr_assert_eq(rig.ended_count, 2);
	cr_assert_str_eq(rig.ended[1].device, "md0");
}

Test(hitches, a_hard_disk_may_seek_and_dawdle_over_writes_but_not_keep_reads_waiting)
{
	rig_start(0.25);
	make_hard_disk();
	DRIVE_A->jobs[0] = SMALL_READS(1);
	rig_run(5);
	DRIVE_A->request_s = 0.012;
	rig_run(5);
	DRIVE_A->jobs[0] = LARGE(WRITES, 4);
	rig_run(2);
	rig_freeze(DRIVE_A, 1.2);
	rig_run(3);
	rig_assert_calm();
	DRIVE_A->jobs[1] = SMALL_READS(1);
	rig_freeze(DRIVE_A, 1.2);
	rig_run(3);
	rig_only(EVENT_STALL);
}

Test(hitches, a_drive_that_is_always_slow_stops_stalling)
{
	start_reading(1, 0);
	DRIVE_A->request_s = 0.3;
	DRIVE_A->jobs[0] = SMALL_READS(1);
	rig_run(60);
	cr_assert_leq(rig.ended_count, 1);
	cr_assert_eq(rig.sample.ongoing.count, 0);
}

Test(hitches, a_threefold_slowdown_is_one_spike_of_its_length)
{
	for (int trial = 0; trial < 40; trial++) {
		double interval_s = (double[]){ 0.1, 0.25, 0.25, 1 }[trial % 4];

		start_reading(interval_s, 1 << trial % 5);
		rig.seed = (uint64_t)trial * 7919;
		rig_run(rig_random());

		double length_s = 1 + interval_s + rig_random() * 8;

		rig_slow(DRIVE_A, 3, length_s);
		rig_run(4);

		const struct event *spike = rig_only(EVENT_SPIKE);

		cr_assert_float_eq(spike->duration_ms / 1000, length_s, interval_s, "trial %d",
				   trial);
		cr_assert_float_eq(spike->slowdown, 3, 0.45, "trial %d: %g", trial,
				   spike->slowdown);
		cr_assert_eq(spike->cause, CAUSE_NONE);
	}
}

Test(hitches, a_light_load_shows_a_slowdown_after_a_trim)
{
	rig_start(0.25);
	DRIVE_A->jobs[0] = (struct rig_job){ READS, 4 * KIB, 1, 0.0093 };
	rig_run(5);
	rig_trim(DRIVE_A, GIB);
	rig_slow(DRIVE_A, 3, 5);
	rig_run(4);
	cr_assert_float_eq(rig_only(EVENT_SPIKE)->duration_ms, 5000, 250);
}

Test(hitches, writes_in_the_mix_do_not_hide_a_slowdown_after_a_trim)
{
	for (int length_s = 4; length_s <= 44; length_s += 40) {
		rig_start(0.25);
		DRIVE_A->request_s = 100e-6;
		DRIVE_A->jobs[0] = SMALL_READS(2);
		DRIVE_A->jobs[1] = (struct rig_job){ WRITES, 4 * KIB, 2, 0 };
		rig_run(5);
		rig_slow(DRIVE_A, 3, 4);
		rig_run(4);
		rig_assert_calm(); /* without a TRIM, that is what writes may take */
		rig_trim(DRIVE_A, GIB);
		rig_slow(DRIVE_A, 3, length_s);
		rig_run(4);
		cr_assert_float_eq(rig_only(EVENT_SPIKE)->duration_ms, length_s * 1000, 250);
		cr_assert_eq(rig_only(EVENT_SPIKE)->cause, CAUSE_TRIM);
	}
}

Test(hitches, requests_that_are_almost_slow_enough_to_stall_are_a_spike)
{
	start_reading(0.25, 1);
	rig_slow(DRIVE_A, 110, 10);
	rig_run(4);
	cr_assert_float_eq(rig_only(EVENT_SPIKE)->duration_ms, 10000, 750);
	cr_assert_eq(rig.ended_count, 1);
}

Test(hitches, a_baseline_outlasts_a_long_episode_but_not_a_lasting_change)
{
	start_reading(0.25, 1);
	rig_slow(DRIVE_A, 3, 120);
	rig_run(3);
	cr_assert_float_eq(rig_only(EVENT_SPIKE)->duration_ms, 120000, 250);
	rig_slow(DRIVE_A, 3, 400);
	cr_assert_eq(rig.ended_count, 2);
	cr_assert_eq(rig.sample.ongoing.count, 0);
	ASSERT_HOLDS(rig.ended[1].evidence, "counts as usual");
}

Test(hitches, a_freeze_and_its_slowdown_are_one_story)
{
	start_reading(0.25, 1);
	rig_trim(DRIVE_A, 31000000000);
	rig_run(0.1);
	rig_freeze(DRIVE_A, 0.84);
	rig_slow(DRIVE_A, 3, 5);
	rig_run(3);
	ASSERT_HOLDS(rig_only(EVENT_STALL)->text, "during a TRIM of 31 GB");
	ASSERT_HOLDS(rig_only(EVENT_SPIKE)->text, "following its stall of 8");
	cr_assert_eq(rig_only(EVENT_SPIKE)->cause, CAUSE_TRIM);
	cr_assert_float_eq(rig_only(EVENT_SPIKE)->duration_ms, 5000, 250);
}

static void change_load(struct rig_drive *drive)
{
	for (int i = 0; i < RIG_JOBS; i++) {
		enum operation operation =
			(enum operation)(rig_random() * rig_random() * DISCARDS * 1.3) % DISCARDS;

		if (rig_random() < 0.4)
			continue;
		drive->jobs[i] = (struct rig_job){
			operation,
			operation == FLUSHES ? 0
					     : 4 * KIB << (int)(rig_random() * rig_random() * 9),
			rig_random() < 0.4     ? 0
			: operation == FLUSHES ? 1
					       : 1 << (int)(rig_random() * 6),
			rig_random() < 0.3 ? pow(rig_random(), 3) : 0,
		};
	}
}

Test(hitches, no_load_makes_a_healthy_drive_seem_slow)
{
	for (uint64_t seed = 0; seed < 70; seed++) {
		rig_start((double[]){ 0.25, 1, 0.1 }[seed % 3]);
		rig.seed = seed * 104729;
		DRIVE_A->request_s = (double[]){ 100e-6, 300e-6, 1e-3, 3e-3 }[seed % 4];
		while (rig.now_s < 200) {
			change_load(DRIVE_A);
			rig_trim(DRIVE_A, rig_random() < 0.05 ? GIB : 0);
			rig_run(rig_random() * 6);
		}
		/* Reads that wait behind writes are slow for whoever sent them. */
		for (const struct event *event = rig.ended; event < rig.ended + rig.ended_count;
		     event++)
			cr_assert(event->kind == EVENT_TRIM ||
					  strstr(event->evidence, "Behind heavy writes"),
				  "seed %d: %s", (int)seed, event->text);
	}
}

Test(hitches, whatever_goes_wrong_each_event_ends_exactly_once)
{
	for (uint64_t seed = 0; seed < 8; seed++) {
		rig_start(seed % 2 ? 0.25 : 1);
		rig.seed = seed * 104729;
		while (rig.now_s < 150) {
			struct rig_drive *drive = &rig.drives[(int)(rig_random() * 3)];

			change_load(drive);
			drive->state = rig_random() < 0.1 ? COUNTERS_NEW : COUNTERS_OK;
			drive->thermal.is_resetting = rig_random() < 0.1;
			rig_trim(drive, rig_random() < 0.2 ? GIB : 0);
			rig_freeze(drive, rig_random() < 0.3 ? rig_random() * 2 : 0);
			rig_slow(drive, 1 + pow(rig_random(), 2) * 9, rig_random() * 4);
			rig_edit()->machine.drive_count = rig_random() < 0.1 ? 1 : 2;
			rig_follow();
		}
		for (size_t i = 0; i <= RIG_DRIVES; i++) {
			memset(rig.drives[i].jobs, 0, sizeof(rig.drives[i].jobs));
			rig.drives[i].thermal.is_resetting = false;
		}
		rig_run(10);
		cr_assert_gt(rig.ended_count, 10);
		cr_assert_eq(rig.sample.ongoing.count, 0, "%s", rig.sample.ongoing.items->text);
	}
}

Test(hitches, stalls_are_counted_alike_at_a_long_interval)
{
	start_reading(30, 4);
	for (int i = 0; i < 4; i++) {
		rig_freeze(DRIVE_A, 0.6);
		rig_run(3);
	}
	rig_run(60);
	cr_assert_eq(rig_count(EVENT_STALL), 4);
	for (size_t i = 0; i < rig.ended_count; i++)
		cr_assert_float_eq(rig.ended[i].duration_ms, 600, 30);
}

static void read_after_a_rest(double rest_s, double delay_s)
{
	DRIVE_A->jobs[0].depth = 0;
	rig_run(rest_s);
	DRIVE_A->jobs[0].depth = 1;
	rig_freeze(DRIVE_A, delay_s);
	rig_run(0.002);
}

Test(hitches, waking_up_is_no_spike_even_after_a_trim)
{
	start_reading(0.25, 1);
	rig_trim(DRIVE_A, 200 * MIB);
	for (int i = 0; i < 6; i++)
		read_after_a_rest(3.07, 0.045);
	rig_run(5);
	cr_assert_eq(rig_count(EVENT_SPIKE) + rig_count(EVENT_STALL), 0);
}

Test(hitches, reads_that_wait_behind_a_copy_are_a_spike)
{
	rig_start(0.25);
	DRIVE_A->jobs[0] = (struct rig_job){ READS, 64 * KIB, 1, 0.01 };
	rig_run(6);
	DRIVE_A->jobs[1] = LARGE(WRITES, 128);
	rig_run(4);
	DRIVE_A->jobs[1].depth = 0;
	rig_run(5);
	cr_assert_float_eq(rig_only(EVENT_SPIKE)->duration_ms, 4000, 500);
	ASSERT_HOLDS(rig_only(EVENT_SPIKE)->evidence, "Behind heavy writes");
}
