/* Walks the volume graph, and knows the redundancy of each RAID level. */
#include "ssdtop/model/machine.h"

#include "ssdtop/base/text.h"

#include <fnmatch.h>

const struct volume *machine_volume(const struct machine *machine, const char *name)
{
	for (size_t i = 0; i < machine->stacks.volume_count; i++) {
		if (text_equal(machine->stacks.volumes[i].name, name))
			return &machine->stacks.volumes[i];
	}
	return NULL;
}

const char *mount_top(const struct mount *mount)
{
	return mount->pool ?: mount->device;
}

bool mount_is_on(const struct mount *mount, const char *name)
{
	return text_equal(mount_top(mount), name) || name_list_has(mount->also_on, name) ||
	       name_list_has(mount->image_on, name);
}

bool mount_has_space_of(const struct mount *mount, const char *top)
{
	static const char *const images[] = { "squashfs", "iso9660", "erofs", "cramfs", "romfs" };

	if (mount->is_stacked || !text_equal(mount_top(mount), top))
		return false;
	for (size_t i = 0; i < COUNT_OF(images); i++) {
		if (text_equal(mount->filesystem, images[i]))
			return false;
	}
	return !(mount->read_only && text_equal(mount->filesystem, "udf"));
}

bool path_is_for_booting(const char *mount_path)
{
	static const char *const patterns[] = { "/boot",     "/efi",           "/esp",
						"/recovery", "/cdrom",         "/isodevice",
						"/run/live", "/run/initramfs", "/run/archiso" };

	for (size_t i = 0; mount_path && i < COUNT_OF(patterns); i++) {
		if (fnmatch(patterns[i], mount_path, FNM_LEADING_DIR | FNM_CASEFOLD) == 0)
			return true;
	}
	return false;
}

bool volume_is_pool(const struct volume *volume)
{
	return volume->kind == VOLUME_BTRFS || volume->kind == VOLUME_ZFS ||
	       volume->kind == VOLUME_BCACHEFS;
}

/* Breadth first. Each name is added once, so a cycle does no harm. */
static struct name_list walk(struct arena *arena, const struct machine *machine, const char *top,
			     bool data_only)
{
	struct name_list stack = { 0 };

	if (top)
		name_list_add(arena, &stack, top);
	for (size_t i = 0; i < stack.count; i++) {
		const struct volume *volume = machine_volume(machine, stack.names[i]);

		for (size_t j = 0; volume && j < volume->below.count; j++) {
			const char *name = volume->below.names[j];

			if (name && !(data_only && name_list_has(volume->side, name)))
				name_list_add(arena, &stack, name);
		}
	}
	return stack;
}

struct name_list stack_below(struct arena *arena, const struct machine *machine, const char *top)
{
	return walk(arena, machine, top, false);
}

struct name_list stack_data_below(struct arena *arena, const struct machine *machine,
				  const char *top)
{
	return walk(arena, machine, top, true);
}

struct name_list stack_drives(struct arena *arena, const struct machine *machine, const char *top)
{
	struct name_list stack = stack_below(arena, machine, top), drives = { 0 };

	for (size_t i = 0; i < stack.count; i++) {
		if (!machine_volume(machine, stack.names[i]))
			name_list_add(arena, &drives, stack.names[i]);
	}
	return drives;
}

static const struct level {
	const char *name;
	int redundancy; /* members that it can always lose without data loss */
	bool is_stripe;
} levels[] = {
	{ "linear", 0, false },  { "single", 0, false }, { "dup", 0, false },
	{ "raid0", 0, true },    { "raid1", 1, false },  { "raid1c3", 2, false },
	{ "raid1c4", 3, false }, { "raid10", 1, false }, { "raid4", 1, true },
	{ "raid5", 1, true },    { "raid6", 2, true },
};

static const struct level *level_of(const struct array *array)
{
	for (size_t i = 0; i < COUNT_OF(levels); i++) {
		if (text_equal(levels[i].name, array->level))
			return &levels[i];
	}
	return NULL;
}

bool array_is_stripe(const struct array *array)
{
	const struct level *level = level_of(array);

	return level && level->is_stripe;
}

bool array_margin(const struct array *array, int *member_count)
{
	const struct level *level = level_of(array);

	if (!level || array->lost_count < 0)
		return false;
	*member_count = level->redundancy - array->lost_count;
	if (text_equal(level->name, "raid1") && array_is_device(array) && array->wanted_count > 0)
		*member_count = array->wanted_count - 1 - array->lost_count;
	/* RAID10 survives more, if the right members are lost. */
	if (text_equal(level->name, "raid10") && *member_count < 0)
		*member_count = 0;
	return true;
}

bool array_is_device(const struct array *array)
{
	return array->kind != ARRAY_BTRFS && array->kind != ARRAY_ZFS &&
	       array->kind != ARRAY_BCACHEFS;
}
