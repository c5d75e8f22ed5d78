#include "ssdtop/probe/locate.h"

#include "internal.h"

#include "ssdtop/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool is_within(const char *path, const char *dir)
{
	size_t length = text_equal(dir, "/") ? 0 : strlen(dir);

	return strncmp(path, dir, length) == 0 && (path[length] == '/' || !path[length]);
}

/* By mount id where the kernel gives one, as a later mount can hide one with a longer path. */
static const struct mount_entry *find_mount(struct mount_table *table, const char *path)
{
	struct statx status;
	bool has_id = statx(AT_FDCWD, path, 0, STATX_MNT_ID, &status) == 0 &&
		      (status.stx_mask & STATX_MNT_ID);

	for (size_t i = 0; has_id && i < table->count; i++) {
		const struct mount_entry *entry = &table->entries[i];

		if ((uint64_t)mnt_fs_get_id(entry->fs) == status.stx_mnt_id &&
		    is_within(path, entry->target))
			return entry;
	}
	return mount_above(table, path);
}

/* Block devices only: a pool is replaced by its members. */
static void add_device(struct mount_table *table, struct name_list *devices, const char *name)
{
	const struct stack_facts *pools = &table->facts->stacks;
	struct name_list members = { &name, name ? 1 : 0 };

	for (size_t i = 0; i < pools->volume_count; i++) {
		if (text_equal(pools->volumes[i].name, name))
			members = pools->volumes[i].below;
	}
	for (size_t i = 0; i < members.count; i++)
		name_list_add(table->arena, devices, members.names[i]);
}

static struct name_list devices_of(struct mount_table *table, const struct mount_sources *sources)
{
	struct name_list devices = { 0 };

	add_device(table, &devices, sources->device);
	add_device(table, &devices, sources->pool);
	for (size_t i = 0; i < sources->also_on.count; i++)
		add_device(table, &devices, sources->also_on.names[i]);
	return devices;
}

static struct name_list drives_below(struct mount_table *table, struct name_list devices)
{
	struct name_list stack = mount_devices_below(table, devices), drives = { 0 };

	for (size_t i = 0; i < stack.count; i++) {
		/* A volume can rest on nothing, as when it stands in for a lost drive. */
		if (!block_below(table->arena, stack.names[i]).count &&
		    !text_starts_with(stack.names[i], "dm-"))
			name_list_add(table->arena, &drives,
				      block_first_path(table->arena, stack.names[i]));
	}
	return drives;
}

/* Returns the devices that a new file is written to. */
static struct name_list locate_mount(struct mount_table *table, const char *path,
				     struct location *out)
{
	const struct mount_entry *mount = find_mount(table, path);

	if (!mount)
		return (struct name_list){ 0 };

	const struct mount_sources *sources = mount_sources(table, mount);

	out->mount_path = arena_strdup(table->arena, mount->target);
	out->filesystem = arena_strdup(table->arena, mnt_fs_get_fstype(mount->fs));
	out->options = arena_strdup(table->arena, mnt_fs_get_options(mount->fs));
	out->all_devices = devices_of(table, sources);
	for (size_t i = 0; i < sources->image_on.count; i++)
		add_device(table, &out->all_devices, sources->image_on.names[i]);
	return devices_of(table, sources->upper ?: sources);
}

int locate_path(struct arena *arena, const char *path, struct location *out, struct error *err)
{
	struct name_list devices = { 0 };
	char real[PATH_MAX];
	struct stat status;

	*out = (struct location){ 0 };
	if (stat(path, &status) < 0 || !realpath(path, real))
		return error_set(err, -errno, "%s: %s", path, strerror(errno));

	struct mount_table *table = mount_table_read(arena, NULL);

	if (!S_ISBLK(status.st_mode))
		devices = locate_mount(table, real, out);

	/* The device number also serves where the mount table does not, as in a chroot. */
	const char *by_number =
		block_by_number(arena, S_ISBLK(status.st_mode) ? status.st_rdev : status.st_dev);

	if (!devices.count && by_number) {
		name_list_add(arena, &devices, by_number);
		name_list_add(arena, &out->all_devices, by_number);
	}
	out->device = devices.count ? devices.names[0] : NULL;
	out->drives = drives_below(table, devices);
	mount_table_close(table);
	return 0;
}

/* Sets `pool` if it is one. */
static struct name_list devices_by_number(struct mount_table *table, dev_t number,
					  const char **pool)
{
	const char *by_number = block_by_number(table->arena, number);
	struct name_list devices = { 0 };

	for (size_t i = 0; i < table->count && !devices.count; i++) {
		if (mnt_fs_get_devno(table->entries[i].fs) != number)
			continue;

		const struct mount_sources *sources = mount_sources(table, &table->entries[i]);

		devices = devices_of(table, sources);
		*pool = sources->pool;
	}
	/* It may be mounted only in a container. */
	if (!devices.count && by_number)
		name_list_add(table->arena, &devices, by_number);
	return devices;
}

struct name_list locate_filesystem(struct arena *arena, dev_t number)
{
	struct mount_table *table = mount_table_read(arena, NULL);
	const char *pool;
	struct name_list drives = drives_below(table, devices_by_number(table, number, &pool));

	mount_table_close(table);
	return drives;
}

const char *locate_holder(struct arena *arena, dev_t number)
{
	struct mount_table *table = mount_table_read(arena, NULL);
	const char *pool = NULL, *array = NULL;
	struct name_list devices = devices_by_number(table, number, &pool);
	struct name_list stack = mount_devices_below(table, devices);
	struct name_list drives = drives_below(table, devices);

	for (size_t i = 0; i < stack.count && !array; i++) {
		if (block_is_array(arena, stack.names[i]) &&
		    drives_below(table, (struct name_list){ &stack.names[i], 1 }).count ==
			    drives.count)
			array = stack.names[i];
	}
	mount_table_close(table);
	return array ?: drives.count == 1 ? drives.names[0] : pool;
}
