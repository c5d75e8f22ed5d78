#include "ssdtop/sys/fs.h"

#include "ssdtop/base/text.h"
#include "ssdtop/sys/block.h"

#include <inttypes.h>
#include <linux/btrfs.h>
#include <linux/btrfs_tree.h>
#include <string.h>
#include <sys/ioctl.h>

#define FS_DIR "/sys/fs"
#define ZFS_DIR "/proc/spl/kstat/zfs"

struct name_list fs_uuids(struct arena *arena, const char *type)
{
	return sysfile_list(arena, FS_DIR, type, "");
}

const char *fs_dir(struct arena *arena, const char *type, const char *uuid)
{
	return arena_printf(arena, FS_DIR "/%s/%s", type, uuid);
}

uint64_t fs_fingerprint(void)
{
	struct arena *scratch = arena_new();
	struct name_list dirs = sysfile_list_paths(scratch, FS_DIR "/btrfs", "");
	uint64_t hash = sysfile_hash_dir(ZFS_DIR, "", "state") +
			sysfile_hash_dir(FS_DIR "/bcachefs", NULL, NULL);

	for (size_t i = 0; i < dirs.count; i++)
		hash += sysfile_hash_dir(arena_printf(scratch, "%s/devices", dirs.names[i]), NULL,
					 NULL);
	arena_free(scratch);
	return hash;
}

struct held_devices {
	struct arena *arena;
	struct name_list names;
};

static bool add_swap_device(void *context, char *line)
{
	struct held_devices *held = context;

	line[strcspn(line, " \t")] = '\0';
	if (text_starts_with(line, "/dev/"))
		name_list_add(held->arena, &held->names, basename(line));
	return true;
}

static void add_entries(struct held_devices *held, const char *dir, const char *name)
{
	struct name_list entries = sysfile_list(held->arena, dir, name, "");

	for (size_t i = 0; i < entries.count; i++)
		*ARENA_PUSH(held->arena, held->names.names, held->names.count) = entries.names[i];
}

struct name_list fs_held_devices(struct arena *arena)
{
	struct name_list btrfs_dirs = sysfile_list_paths(arena, FS_DIR "/btrfs", "");
	struct held_devices held = { .arena = arena };

	sysfile_each_line("/proc/swaps", add_swap_device, &held);
	add_entries(&held, FS_DIR, "ext4");
	add_entries(&held, FS_DIR, "xfs");
	add_entries(&held, FS_DIR, "f2fs");
	for (size_t i = 0; i < btrfs_dirs.count; i++)
		add_entries(&held, btrfs_dirs.names[i], "devices");
	return held.names;
}

/* ext4 names an external journal only in the name of its thread: "jbd2/sdb1", cut to 15 bytes. */
const char *fs_ext4_journal(struct arena *arena, const char *device)
{
	int64_t pid = sysfile_number(fs_dir(arena, "ext4", device), "journal_task", 0);
	const char *thread =
		pid > 0 ? sysfile_strdup(arena, arena_printf(arena, "/proc/%d", (int)pid), "comm")
			: NULL;

	if (!thread || !text_starts_with(thread, "jbd2/"))
		return NULL;

	const char *name = thread + strlen("jbd2/");

	if (strlen(thread) == 15) {
		struct name_list journals = sysfile_list(arena, "/proc/fs", "jbd2", name);

		name = journals.count == 1 ? journals.names[0] : "";
	}
	return block_exists(name) ? name : NULL;
}

const char *fs_btrfs_dir_of(struct arena *arena, const char *device)
{
	struct name_list dirs = sysfile_list_paths(arena, FS_DIR "/btrfs", "");

	for (size_t i = 0; i < dirs.count; i++) {
		if (sysfile_exists(dirs.names[i], arena_printf(arena, "devices/%s", device)))
			return dirs.names[i];
	}
	return NULL;
}

static uint64_t read_bytes(const char *dir, const char *name)
{
	return (uint64_t)sysfile_number(dir, name, 0);
}

/* Bytes move from "may use" to "reserved" to used; reading against that order counts none twice. */
uint64_t fs_btrfs_reserved_bytes(const char *dir)
{
	uint64_t bytes = read_bytes(dir, "allocation/mixed/bytes_reserved");

	bytes += read_bytes(dir, "allocation/data/bytes_reserved");
	return bytes + read_bytes(dir, "allocation/data/bytes_may_use");
}

const char *fs_btrfs_qgroup_dir(struct arena *arena, const char *dir, int fd)
{
	struct btrfs_ioctl_ino_lookup_args subvolume = { .objectid = BTRFS_FIRST_FREE_OBJECTID };

	if (!sysfile_exists(dir, "qgroups") || ioctl(fd, BTRFS_IOC_INO_LOOKUP, &subvolume) < 0)
		return NULL;
	return arena_printf(arena, "%s/qgroups/0_%" PRIu64, dir, (uint64_t)subvolume.treeid);
}

struct qgroup_usage fs_btrfs_qgroup_usage(const char *qgroup_dir, enum qgroup_limit limit)
{
	bool is_exclusive = limit == QGROUP_EXCLUSIVE;
	struct qgroup_usage usage;

	usage.used_bytes = read_bytes(qgroup_dir, is_exclusive ? "exclusive" : "referenced");
	usage.reserved_bytes = read_bytes(qgroup_dir, "rsv_data");
	usage.limit_bytes =
		read_bytes(qgroup_dir, is_exclusive ? "max_exclusive" : "max_referenced");
	return usage;
}

const char *fs_zfs_dir(struct arena *arena, const char *pool)
{
	return arena_printf(arena, ZFS_DIR "/%s", pool);
}

struct name_list fs_zfs_imported_pools(struct arena *arena)
{
	struct name_list entries = sysfile_list(arena, ZFS_DIR, ".", ""), pools = { 0 };

	for (size_t i = 0; i < entries.count; i++) {
		if (sysfile_exists(fs_zfs_dir(arena, entries.names[i]), "state"))
			name_list_add(arena, &pools, entries.names[i]);
	}
	return pools;
}

bool fs_zfs_is_loaded(void)
{
	return sysfile_exists(ZFS_DIR, ".");
}
