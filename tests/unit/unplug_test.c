#include "ssdtop/history/unplug.h"

#include <criterion/criterion.h>
#include <math.h>

#define INTERVAL_S 0.25
#define DESKTOP_BYTES 3e6 /* dirty at all times, for other drives */

static struct mount mount = { .path = "/media/stick", .device = "sdb1" };
static struct partition partition = { .name = "sdb1" };
static struct drive stick = { .name = "sdb",
			      .transport = TRANSPORT_USB,
			      .partitions = &partition,
			      .partition_count = 1,
			      .mounts = &mount };
static struct drive fixed = { .name = "sda", .transport = TRANSPORT_SATA };
static struct drive *drives[] = { &fixed, &stick };
static struct machine machine = { .drives = drives, .drive_count = 2 };
static struct unplug_table table;
static double now_s, dirty_bytes = DESKTOP_BYTES;
static struct transfer transfer;

static const struct io_counts idle, writes = { .write.requests = 1 }, stuck = { .in_flight = 1 };

/* Returns the stick's last state. It must not have been safe before its last `safe_s` seconds. */
static enum unplug_state pass(double seconds, struct io_counts counts, double safe_s)
{
	for (long left = lround(seconds / INTERVAL_S); left-- > 0;) {
		struct device_sample devices[] = { device_sample_unknown("sda", COUNTERS_OK),
						   device_sample_unknown("sdb", COUNTERS_OK) };
		struct sample sample = sample_unknown(devices);

		devices[1].counts = counts;
		sample.device_count = 2;
		sample.time_s = now_s += INTERVAL_S;
		sample.system.dirty_bytes = dirty_bytes;
		sample.system.writeback_bytes = 0;
		sample.transfers = (struct transfer_list){ &transfer, 1 };
		unplug_table_add(&table, &machine, &sample);
		cr_assert(table.drives[0].state != UNPLUG_SAFE ||
			  (double)left * INTERVAL_S < safe_s);
	}
	return table.drives[0].state;
}

static void write_and_unmount(void)
{
	stick.mount_count = 1;
	pass(1, writes, 0);
	stick.mount_count = 0;
	cr_assert_eq(pass(3, idle, 1.5), UNPLUG_SAFE);
}

Test(unplug, an_untouched_stick_is_safe_but_no_news)
{
	dirty_bytes = 0;
	cr_assert_eq(pass(1, idle, 0), UNPLUG_UNKNOWN);
	cr_assert_eq(pass(2, idle, 1), UNPLUG_SAFE);
	cr_assert_not(table.drives[0].is_news);
	cr_assert_null(unplug_table_find(&table, "sda"));
}

Test(unplug, a_copy_and_an_unmount_that_flushes_slowly)
{
	char text[UNPLUG_TEXT_SIZE];

	stick.mount_count = 1;
	cr_assert_eq(pass(3, idle, 0), UNPLUG_MOUNTED);
	transfer = (struct transfer){ .target = "sdb" };
	dirty_bytes = 500e6;
	cr_assert_eq(pass(1, idle, 0), UNPLUG_WRITING);
	transfer = (struct transfer){ 0 };
	cr_assert_eq(pass(10, idle, 0), UNPLUG_UNWRITTEN);
	stick.mount_count = 0;
	cr_assert_eq(pass(20, writes, 0), UNPLUG_WRITING);
	dirty_bytes = DESKTOP_BYTES;
	cr_assert_eq(pass(200, stuck, 0), UNPLUG_WRITING);
	cr_assert_eq(pass(3, idle, 1.5), UNPLUG_SAFE);
	cr_assert(table.drives[0].is_news);
	unplug_describe(text, &table.drives[0]);
	cr_assert_str_eq(text, "sdb is safe to unplug.");
}

Test(unplug, a_lazy_unmount_proves_nothing)
{
	stick.mount_count = 1;
	pass(1, writes, 0);
	pass(10, idle, 0);
	stick.mount_count = 0;
	cr_assert_eq(pass(10, idle, 0), UNPLUG_UNWRITTEN);
}

Test(unplug, dirty_pages_must_expire_or_vanish)
{
	pass(1, writes, 0);
	cr_assert_eq(pass(34, idle, 0), UNPLUG_UNWRITTEN);
	cr_assert_eq(pass(2, idle, 2), UNPLUG_SAFE);
	cr_assert_eq(pass(1, writes, 0), UNPLUG_WRITING);
	dirty_bytes = 0;
	cr_assert_eq(pass(3, idle, 1.5), UNPLUG_SAFE);
}

Test(unplug, an_unseen_writer_may_be_writing_to_the_raw_device)
{
	write_and_unmount();
	transfer = (struct transfer){ .target = "sda" };
	dirty_bytes += 100e6;
	cr_assert_eq(pass(1, idle, 1), UNPLUG_SAFE);
	transfer = (struct transfer){ 0 };
	dirty_bytes += 100e6;
	cr_assert_eq(pass(30, idle, 0), UNPLUG_UNWRITTEN);
}

Test(unplug, an_open_volume_or_swap_keeps_it_in_use)
{
	struct volume luks = { "dm-0", .kind = VOLUME_LUKS, .below = { &partition.name, 1 } };

	machine.stacks = (struct stacks){ .volumes = &luks, .volume_count = 1 };
	cr_assert_eq(pass(3, idle, 0), UNPLUG_IN_USE);
	machine.stacks.volume_count = 0;
	stick.is_held = true;
	cr_assert_eq(pass(1, idle, 0), UNPLUG_IN_USE);
}

Test(unplug, without_an_unmount_any_growth_may_be_for_it)
{
	cr_assert_eq(pass(30, idle, 0), UNPLUG_IDLE);
	cr_assert_eq(pass(10, idle, 6), UNPLUG_SAFE);
	transfer = (struct transfer){ .target = "sda" };
	dirty_bytes += 500e3;
	cr_assert_eq(pass(30, idle, 0), UNPLUG_IDLE);
	dirty_bytes = 0;
	cr_assert_eq(pass(1, idle, 1), UNPLUG_SAFE);
}

Test(unplug, a_request_after_an_unmount_may_be_an_unseen_mount)
{
	write_and_unmount();
	pass(1, (struct io_counts){ .read.requests = 1 }, 0);
	dirty_bytes += 1e6;
	cr_assert_eq(pass(10, idle, 0), UNPLUG_IDLE);
}
