/* The kinds of event that are neither a stall nor a spike. */
#include "event_rig.h"

#include "ssdtop/monitor/selection.h"

static void start(void)
{
	rig_start(0.25);
}

TestSuite(events, .init = start, .fini = rig_stop);

static void follow(void)
{
	rig_follow();
	rig_run(0.25);
}

static void rest(void)
{
	for (size_t i = 0; i <= RIG_DRIVES; i++)
		memset(rig.drives[i].jobs, 0, sizeof(rig.drives[i].jobs));
	rig_run(7);
}

Test(events, a_long_write_that_drops_is_a_cliff_and_no_spike)
{
	DRIVE_A->jobs[0] = LARGE(WRITES, 8);
	rig_run(10);
	rig_slow(DRIVE_A, 4, 20);
	rest();
	cr_assert_eq(rig.ended_count, 1);
	cr_assert_float_eq(rig_only(EVENT_WRITE_CLIFF)->slowdown, 4, 0.2);
	cr_assert_float_eq(rig.ended->duration_ms, 20000, 250);
	ASSERT_HOLDS(rig.ended->text, "after 4.3");
}

Test(events, a_queue_that_runs_low_just_at_the_drop_hides_no_cliff)
{
	DRIVE_A->jobs[0] = LARGE(WRITES, 8);
	rig_run(10);
	DRIVE_A->jobs[0] = LARGE(WRITES, 1);
	rig_slow(DRIVE_A, 4, 0.5);
	DRIVE_A->jobs[0] = LARGE(WRITES, 8);
	rig_slow(DRIVE_A, 4, 10);
	rest();
	cr_assert_float_eq(rig_only(EVENT_WRITE_CLIFF)->slowdown, 4, 0.3);
}

Test(events, a_writer_that_asks_for_less_or_has_to_share_meets_no_cliff)
{
	DRIVE_A->jobs[0] = LARGE(WRITES, 8);
	rig_run(5);
	DRIVE_A->jobs[0].rest_s = 0.04;
	rig_run(5);
	DRIVE_A->jobs[0].rest_s = 0;
	rig_run(5);
	DRIVE_A->jobs[1] = LARGE(READS, 8);
	rig_run(5);
	rig_assert_calm();
}

static void read_at(struct rig_drive *drive, double bytes_per_s)
{
	drive->request_s = 0;
	drive->bytes_per_s = bytes_per_s;
	drive->jobs[0] = LARGE(READS, 8);
}

static size_t ongoing_for(char *name)
{
	struct selection *selection = selection_new((char *[]){ name, NULL });
	size_t count = selection_apply(selection, &rig.tree->machine, &rig.sample)->ongoing.count;

	selection_free(selection);
	return count;
}

Test(events, it_takes_two_drives_to_fill_a_shared_link)
{
	read_at(DRIVE_A, 3.4e9);
	rig_run(3);
	rest();
	rig_assert_calm();
	read_at(DRIVE_A, 1.7e9);
	read_at(DRIVE_B, 1.7e9);
	rig_run(2);
	rig_edit();
	follow();
	cr_assert_eq(ongoing_for((char[]){ "a" }), 1);
	cr_assert_eq(ongoing_for((char[]){ "elsewhere" }), 0);
	rest();
	cr_assert_str_eq(rig_only(EVENT_LINK_FULL)->device, "B550");
	cr_assert_float_eq(rig_only(EVENT_LINK_FULL)->duration_ms, 2250, 250);
}

Test(events, one_drive_fills_a_link_that_is_slower_than_itself)
{
	rig_edit()->drives[0].link.drive_gen = 4;
	follow();
	read_at(DRIVE_A, 3.4e9);
	rig_run(3);
	cr_assert_eq(ongoing_for((char[]){ "a" }), 1);
	cr_assert_eq(ongoing_for((char[]){ "b" }), 0);
	rest();
	cr_assert_str_eq(rig_only(EVENT_LINK_FULL)->device, "a");
}

static size_t throttles_when_slower(struct thermal_sample thermal)
{
	DRIVE_A->jobs[0] = SMALL_READS(1);
	DRIVE_A->thermal = thermal;
	rig_run(10);
	rig_assert_calm();
	rig_slow(DRIVE_A, 2, 4);
	DRIVE_A->thermal.celsius = 50;
	rig_run(6);
	return rig_count(EVENT_THROTTLE);
}

Test(events, a_drive_possibly_throttles_if_it_is_hot_and_slower)
{
	throttles_when_slower(
		(struct thermal_sample){ 84, .warning_celsius = 82, .critical_celsius = 85 });
	cr_assert_float_eq(rig_only(EVENT_THROTTLE)->duration_ms, 3250, 500);
	ASSERT_HOLDS(rig_only(EVENT_THROTTLE)->text, "possibly");
}

Test(events, its_own_threshold_counts_before_its_limit)
{
	throttles_when_slower((struct thermal_sample){ 71, 82, 85, .threshold_celsius = 70 });
	ASSERT_HOLDS(rig_only(EVENT_THROTTLE)->text, "probably");
}

Test(events, a_hard_disk_does_not_throttle)
{
	rig_edit()->drives[0].rotational = true;
	rig_follow();
	cr_assert_eq(
		throttles_when_slower((struct thermal_sample){ 70, NAN, .critical_celsius = 60 }),
		0);
}

Test(events, a_writer_that_rests_between_bursts_meets_no_cliff)
{
	DRIVE_A->jobs[0] = LARGE(WRITES, 64);
	rig_run(5);
	DRIVE_A->jobs[0].rest_s = 3 * 64 * MIB / DRIVE_A->bytes_per_s;
	rig_run(10);
	rig_assert_calm();
}

Test(events, a_drive_that_says_so_throttles_below_its_limit)
{
	DRIVE_A->thermal = (struct thermal_sample){
		.celsius = 70, .warning_celsius = 82, .critical_celsius = 85, .is_throttling = true
	};
	DRIVE_A->jobs[0] = SMALL_READS(1);
	rig_run(4);
	DRIVE_A->thermal.is_throttling = false;
	rig_run(6);
	cr_assert_float_eq(rig_only(EVENT_THROTTLE)->duration_ms, 4000, 250);
	ASSERT_HOLDS(rig_only(EVENT_THROTTLE)->text, "a was throttling, at up to 70");
}

Test(events, a_reset_lasts_while_the_controller_is_not_live)
{
	DRIVE_B->thermal.is_resetting = true;
	rig_run(3);
	DRIVE_B->thermal.is_resetting = false;
	rig_run(1);
	cr_assert_float_eq(rig_only(EVENT_RESET)->duration_ms, 3000, 250);
}

static void set_link(int gen, bool is_at_work)
{
	struct drive *drive = &rig_edit()->drives[0];

	drive->link.gen = gen;
	drive->was_busy = is_at_work;
	follow();
}

Test(events, a_link_may_slow_down_at_idle_but_not_at_work)
{
	set_link(1, false);
	set_link(3, true);
	set_link(1, false);
	rig_assert_calm();
	set_link(1, true);
	cr_assert_str_eq(rig_only(EVENT_LINK_CHANGE)->text,
			 "a's link fell from Gen3 x4 to Gen1 x4");
	set_link(3, true);
	cr_assert_str_eq(rig.ended[1].text, "a's link rose from Gen1 x4 to Gen3 x4");
}

Test(events, a_serial_link_changes_too)
{
	rig_edit()->drives[0].serial_link.bits_per_s = 6000000000;
	follow();
	rig_edit()->drives[0].serial_link.bits_per_s = 3000000000;
	follow();
	ASSERT_HOLDS(rig_only(EVENT_LINK_CHANGE)->text, "fell from 6 Gb/s to 3 Gb/s");
}

static void load_array(double slowness_of_b, int depth_of_b)
{
	ARRAY->jobs[0] = DRIVE_A->jobs[0] = SMALL_READS(1);
	DRIVE_B->jobs[0] = SMALL_READS(depth_of_b);
	rig_slow(DRIVE_B, slowness_of_b, 8);
	rest();
}

Test(events, a_member_is_slow_against_its_peers)
{
	load_array(4, 1);
	cr_assert_str_eq(rig_only(EVENT_SLOW_MEMBER)->device, "b");
	cr_assert_float_eq(rig_only(EVENT_SLOW_MEMBER)->slowdown, 4, 0.2);
}

Test(events, a_member_with_a_longer_queue_or_another_role_is_not_slow)
{
	load_array(1, 16);
	rig_edit()->members[1].role = "write-mostly";
	follow();
	load_array(4, 1);
	cr_assert_eq(rig_count(EVENT_SLOW_MEMBER), 0);
}

Test(events, what_changes_in_an_array_at_once_is_one_event)
{
	struct rig_tree *tree = rig_edit();

	tree->array.state = ARRAY_DEGRADED;
	tree->members[1].state = MEMBER_FAILED;
	follow();
	rig_edit()->array.sync.done_bytes = GIB;
	follow();
	cr_assert_str_eq(rig_only(EVENT_ARRAY)->text, "md0 is degraded: b failed");
}

Test(events, another_drive_under_the_same_name_is_a_removal_and_an_arrival)
{
	rig_edit()->drives[1].id = "other";
	follow();
	cr_assert_eq(rig_count(EVENT_HOT_PLUG), 2);
	cr_assert_str_eq(rig.ended[0].text, "b was removed");
	cr_assert_str_eq(rig.ended[1].text, "b was plugged in");
	cr_assert_float_eq(rig.ended[0].started_unix_s, 1e9, 1);
}
