/* What mounted filesystems show of themselves in sysfs and procfs. */
#pragma once

#include "ssdtop/sys/sysfile.h"

/* For "btrfs" or "bcachefs": the UUIDs of those that are mounted (among other entries), and the
 * directory of one. */
struct name_list fs_uuids(struct arena *arena, const char *type);
const char *fs_dir(struct arena *arena, const char *type, const char *uuid);

/* Changes with the members of btrfs, and with the pools of bcachefs and ZFS. */
uint64_t fs_fingerprint(void);

/* The block devices that are swap, or that ext4, XFS, F2FS or btrfs has open: also in another mount
 * namespace, or after a lazy unmount. Other filesystems do not show that. */
struct name_list fs_held_devices(struct arena *arena);

/* The block device of an ext4's external journal, or NULL. */
const char *fs_ext4_journal(struct arena *arena, const char *device);

/* The directory of the btrfs that has this member, or NULL. */
const char *fs_btrfs_dir_of(struct arena *arena, const char *device);

/* Data space that is reserved but not yet committed. */
uint64_t fs_btrfs_reserved_bytes(const char *dir);

/* The directory of the quota group of an open file's subvolume; NULL if quotas are off. */
const char *fs_btrfs_qgroup_dir(struct arena *arena, const char *dir, int fd);

enum qgroup_limit { QGROUP_REFERENCED, QGROUP_EXCLUSIVE };

struct qgroup_usage {
	uint64_t used_bytes, reserved_bytes;
	uint64_t limit_bytes; /* 0: none */
};

struct qgroup_usage fs_btrfs_qgroup_usage(const char *qgroup_dir, enum qgroup_limit limit);

/* The directory of an imported ZFS pool. It need not exist. */
const char *fs_zfs_dir(struct arena *arena, const char *pool);
struct name_list fs_zfs_imported_pools(struct arena *arena);
bool fs_zfs_is_loaded(void);
