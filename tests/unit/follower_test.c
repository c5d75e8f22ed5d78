#include "../../ui/term/terminal.h"
#include "workstation.h"

#include "ssdtop/base/text.h"
#include "ssdtop/codec/tree_json.h"

#include <criterion/criterion.h>
#include <math.h>

#define INTERVAL_S 0.25
#define FAST 450e6

struct load {
	const char *name;
	double bytes_per_s, iops; /* of writes; of reads if negative */
};

static struct machine *machine;
static struct follower follower;
static struct copy_verdict copy;

static void set_up(void)
{
	struct error err;

	machine = tree_read_json(WORKSTATION_TREE, NULL, &err);
	cr_assert(machine, "%s", err.text);
}

static void tear_down(void)
{
	machine_free(machine);
}

TestSuite(follower, .init = set_up, .fini = tear_down);

/* Returns the choice afterwards. `loads` ends with a zeroed one. */
static const char *run_for(double seconds, const struct load *loads)
{
	struct device_sample devices[4];
	struct sample sample = sample_unknown(devices);

	sample.interval_s = INTERVAL_S;
	for (; loads->name; loads++) {
		struct device_sample *device = &devices[sample.device_count++];

		*device = device_sample_unknown(loads->name, COUNTERS_OK);
		device->values[loads->bytes_per_s < 0 ? METRIC_READ_BYTES_PER_S
						      : METRIC_WRITE_BYTES_PER_S] =
			fabs(loads->bytes_per_s);
		device->values[METRIC_WRITE_IOPS] = loads->iops;
	}
	for (int i = 0; i < (int)(seconds / INTERVAL_S); i++)
		follower_add(&follower, machine, &sample, &copy);
	return follower.choice.device;
}

#define RUN(seconds, ...) run_for(seconds, (struct load[]){ __VA_ARGS__, { 0 } })
#define IDLE(seconds) run_for(seconds, &(struct load){ 0 })

static void set_copy(const char *source, const char *target)
{
	copy.is_copying = *target != '\0';
	text_copy(copy.source, sizeof(copy.source), source);
	text_copy(copy.target, sizeof(copy.target), target);
}

Test(follower, goes_to_the_busiest_with_the_first_sample_and_stays_when_all_is_idle)
{
	cr_expect_str_eq(RUN(INTERVAL_S, { "nvme0n1", 9e6, 1 }, { "nvme1n1", FAST, 1 }), "nvme1n1");
	cr_expect_str_eq(IDLE(600), "nvme1n1");
}

Test(follower, ignores_a_trickle_but_not_many_small_requests)
{
	cr_expect_str_eq(RUN(60, { "nvme1n1", 500e3, 20 }), "");
	cr_expect_str_eq(RUN(3, { "nvme1n1", 800e3, 200 }), "nvme1n1");
}

Test(follower, changes_only_for_a_clear_lead_that_lasts)
{
	RUN(5, { "nvme0n1", FAST, 1 });
	cr_expect_str_eq(RUN(60, { "nvme0n1", FAST, 1 }, { "nvme1n1", 1.8 * FAST, 1 }), "nvme0n1");
	for (int i = 0; i < 10; i++) {
		cr_expect_str_eq(RUN(2, { "nvme1n1", 5 * FAST, 1 }), "nvme0n1");
		IDLE(3);
	}
	cr_expect_str_eq(RUN(3, { "nvme1n1", FAST, 1 }), "nvme1n1");
}

Test(follower, stays_between_the_bursts_of_writeback)
{
	for (int i = 0; i < 10; i++) {
		RUN(1, { "nvme0n1", FAST, 1 }, { "nvme1n1", 20e6, 1 });
		cr_expect_str_eq(RUN(5, { "nvme1n1", 20e6, 1 }), "nvme0n1");
	}
	cr_expect_str_eq(RUN(4, { "nvme1n1", 20e6, 1 }), "nvme1n1");
}

Test(follower, two_drives_that_take_turns_in_the_lead_still_win_over_an_idle_one)
{
	IDLE(5);
	for (int i = 0; i < 20; i++)
		RUN(INTERVAL_S, { "nvme0n1", FAST + i % 2 * 2e6, 1 }, { "nvme1n1", FAST + 1e6, 1 });
	cr_expect_str_eq(follower.choice.device, "nvme1n1");
}

Test(follower, prefers_an_array_unless_the_traffic_is_its_members_own)
{
	cr_expect_str_eq(RUN(5, { "sda", FAST, 900 }, { "sdb", FAST, 900 }, { "md0", FAST, 1 }),
			 "md0");
	cr_expect_str_eq(RUN(10, { "sda", FAST, 1 }, { "md0", 5e6, 1 }), "sda");
}

Test(follower, shows_both_ends_of_a_copy_until_another_drive_takes_over)
{
	RUN(5, { "nvme0n1", FAST, 1 });
	set_copy("nvme0n1", "nvme1n1");
	cr_expect_str_eq(RUN(1, { "nvme0n1", FAST, 1 }), "nvme1n1");
	RUN(600, { "nvme0n1", FAST, 1 });
	set_copy("", "");
	cr_expect_str_eq(IDLE(60), "nvme1n1");
	cr_expect_str_eq(follower.choice.source, "nvme0n1");
	cr_expect_str_eq(RUN(3, { "sda", FAST, 1 }), "sda");
	cr_expect_str_empty(follower.choice.source);
}

Test(follower, a_finished_copy_gives_way_to_reads_of_its_target)
{
	set_copy("nvme0n1", "nvme1n1");
	RUN(5, { "nvme0n1", 0, 0 }, { "nvme1n1", -FAST, 1 });
	cr_expect_str_eq(follower.choice.source, "nvme0n1");
	set_copy("", "");
	RUN(0.5, { "nvme0n1", 0, 0 }, { "nvme1n1", -FAST, 1 });
	cr_expect_str_eq(follower.choice.source, "nvme0n1");
	cr_expect_str_eq(RUN(1, { "nvme0n1", 0, 0 }, { "nvme1n1", -FAST, 1 }), "nvme1n1");
	cr_expect_str_empty(follower.choice.source);
}

Test(follower, a_source_expires_and_a_copy_within_a_drive_has_none)
{
	set_copy("nvme0n1", "md0");
	IDLE(5);
	set_copy("", "");
	cr_expect_str_eq(IDLE(180), "md0");
	cr_expect_str_empty(follower.choice.source);
	set_copy("nvme1n1", "nvme1n1");
	cr_expect_str_eq(IDLE(1), "nvme1n1");
	cr_expect_str_empty(follower.choice.source);
}

Test(follower, two_copies_do_not_alternate)
{
	set_copy("nvme0n1", "md0");
	IDLE(5);
	for (int i = 0; i < 10; i++) {
		set_copy("nvme0n1", i % 2 ? "md0" : "nvme1n1");
		cr_expect_str_eq(IDLE(2), "md0");
	}
}

/* The same through the app. */

static struct screen_rig rig;

static const char *selected_after_traffic_on(const char *name)
{
	for (int i = 0; i < 40; i++) {
		struct device_sample *device = arena_alloc(rig.arena, sizeof(*device));
		struct sample *sample = arena_alloc(rig.arena, sizeof(*sample));

		*device = device_sample_unknown(name, COUNTERS_OK);
		device->values[METRIC_READ_BYTES_PER_S] = FAST;
		*sample = sample_unknown(device);
		sample->device_count = 1;
		sample->interval_s = RIG_INTERVAL_S;
		sample->time_s = (rig.app.sample ? rig.app.sample->time_s : 0) + RIG_INTERVAL_S;
		app_add_sample(&rig.app, sample);
	}
	screen_rig_draw(&rig, 120, 40);
	return row_device_name(app_selection(&rig.app));
}

static void start_following(void)
{
	screen_rig_start_workstation(&rig);
	rig.live_ticks = 0;
	rig.follows = true;
	screen_rig_watch(&rig);
	cr_assert_str_eq(selected_after_traffic_on("nvme1n1"), "nvme1n1");
}

Test(follower, the_selection_is_held_while_the_user_may_act_on_it)
{
	static const int keys[] = { INPUT_ENTER, '?', 'l', 't', ' ', 'h', '2', '3' };

	start_following();
	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		screen_rig_press(&rig, keys[i]);
		cr_expect_str_eq(selected_after_traffic_on("nvme0n1"), "nvme1n1", "key %d",
				 keys[i]);
		screen_rig_press(&rig, INPUT_ESCAPE);
		cr_expect_str_eq(selected_after_traffic_on("nvme0n1"), "nvme0n1", "key %d",
				 keys[i]);
		selected_after_traffic_on("nvme1n1");
	}
	screen_rig_stop(&rig);
}

Test(follower, a_key_just_after_a_move_must_be_pressed_again)
{
	start_following();
	rig.app.moved_s = INFINITY;
	screen_rig_press(&rig, 'l');
	cr_expect(rig.app.hint && !rig.app.label_editor.open);
	screen_rig_press(&rig, 'l');
	cr_expect(!rig.app.hint && rig.app.label_editor.open);
	screen_rig_stop(&rig);
}
