#include "ssdtop/advice/advice.h"

#include <criterion/criterion.h>

static size_t count_notes(struct mount mount, double used_bytes)
{
	struct machine *machine = machine_new();
	struct drive drive = { .name = "sda" }, *drives[] = { &drive };
	struct filesystem_space space = { "sda", used_bytes, 1000 - used_bytes };

	mount.path = "/mnt";
	mount.device = "sda";
	machine->drives = drives;
	machine->drive_count = 1;
	machine->stacks = (struct stacks){ .mounts = &mount, .mount_count = 1 };
	advice_add_space_findings(machine, (struct filesystem_list){ &space, 1 });

	size_t count = machine->finding_count;

	machine_free(machine);
	return count;
}

Test(space, the_note_starts_at_90_percent)
{
	cr_assert_eq(count_notes((struct mount){ .filesystem = "ext4" }, 899), 0);
	cr_assert_eq(count_notes((struct mount){ .filesystem = "ext4" }, 900), 1);
}

Test(space, images_and_overlays_have_no_space_of_their_own)
{
	struct mount mount = { .device = "sda", .filesystem = "udf" };

	cr_assert(mount_has_space_of(&mount, "sda"));
	mount.read_only = true;
	cr_assert_not(mount_has_space_of(&mount, "sda"));
	cr_assert_eq(count_notes((struct mount){ .filesystem = "squashfs" }, 1000), 0);
	cr_assert_eq(
		count_notes((struct mount){ .filesystem = "overlay", .is_stacked = true }, 990), 0);
}

static uint64_t stamp_at(double available_bytes)
{
	struct filesystem_space space = { "sda", 1e12 - available_bytes, available_bytes };

	return advice_space_stamp((struct filesystem_list){ &space, 1 });
}

Test(space, only_a_change_that_shows_needs_a_new_note)
{
	cr_assert_eq(stamp_at(200e9), 0);
	cr_assert_eq(stamp_at(50e9), stamp_at(50e9 - 1e6));
	cr_assert_neq(stamp_at(50e9), stamp_at(40e9));
	cr_assert_neq(stamp_at(2e9), stamp_at(1e9));
}
