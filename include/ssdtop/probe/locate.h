/* From a path to the drives that hold it. */
#pragma once

#include "ssdtop/base/error.h"
#include "ssdtop/base/name_list.h"

#include <sys/types.h>

struct location {
	const char *device; /* the top block device: "nvme0n1p2", "md0", "dm-3"; NULL if none */
	/* Of the mount that holds a directory or file. NULL for a device node. */
	const char *mount_path, *filesystem;
	const char *options; /* the mount's and the filesystem's: "rw,relatime,discard" */
	/* The whole drives that a new file goes to, each once. None for tmpfs or NFS. A loop device
	 * is a drive. */
	struct name_list drives;
	/* The top block devices of all that the mount is built on: also the lower layers of an
	 * overlay, and what holds the file of a loop device. */
	struct name_list all_devices;
};

/* `path` is a directory, a file or a block device node. Returns 0 or a negative errno. */
int locate_path(struct arena *arena, const char *path, struct location *out, struct error *err);

/* The whole drives that a filesystem reads from, by its number in mountinfo. */
struct name_list locate_filesystem(struct arena *arena, dev_t number);

/* The one drive, array or pool that holds all of a filesystem or a block device; or NULL. */
const char *locate_holder(struct arena *arena, dev_t number);

/* The device that stands for a disk with several paths; for any other device, itself. */
const char *block_first_path(struct arena *arena, const char *name);

/* Whether a partition's type or label says that it boots or recovers a system. */
bool block_is_for_booting(struct arena *arena, const char *name);

/* Whether a block device is an array, of md or of the device mapper. */
bool block_is_array(struct arena *arena, const char *name);
