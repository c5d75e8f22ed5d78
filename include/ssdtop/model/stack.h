/* The storage stack: arrays, volumes and mounts on top of drives. A graph, linked by name. */
#pragma once

#include "ssdtop/base/name_list.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct drive;
struct machine;
struct node;

/* Whether a timer or a cron job runs fstrim. */
enum trim_schedule {
	SCHEDULE_UNKNOWN, /* as in a container */
	SCHEDULE_FOUND,
	SCHEDULE_NONE,
	SCHEDULE_NONE_SEEN, /* none found, but some cron jobs (root's) were unreadable */
};

struct mount {
	const char *path; /* raw bytes: display only through text.h */
	const char *filesystem;
	const char *device;        /* what is mounted: "nvme0n1p2", "md0", "dm-3", or a ZFS pool */
	const char *pool;          /* the volume for a ZFS pool or multi-device filesystem */
	struct name_list also_on;  /* further devices and pools: a log, the layers of an overlay */
	struct name_list image_on; /* what backs the loop devices and zvols below it */
	bool is_stacked; /* built on directories, like overlayfs; `device` holds the first */
	int id;          /* the kernel's; 0 unless this is the running machine. Not stored */
	bool read_only;
	bool discards;                    /* the discard option: TRIM as files are deleted */
	enum trim_schedule trim_schedule; /* set only if the scheduled fstrim skips this mount */
};

enum volume_kind {
	VOLUME_MAPPER, /* a device-mapper device of unknown purpose */
	VOLUME_PARTITION,
	VOLUME_MD,
	VOLUME_LUKS,
	VOLUME_CRYPT, /* plain, BitLocker, VeraCrypt */
	VOLUME_INTEGRITY,
	VOLUME_LVM,
	VOLUME_MULTIPATH,
	VOLUME_BCACHE,
	VOLUME_BTRFS,
	VOLUME_ZFS,
	VOLUME_BCACHEFS,
	VOLUME_PATH, /* an additional path to a multipath drive */
	VOLUME_KIND_COUNT,
};

/* Anything between a drive and a mount. An array is also a volume, of the same name. */
struct volume {
	const char *name;  /* the kernel's: "dm-3"; made up for a pool */
	const char *label; /* the user's: "vg-home" */
	enum volume_kind kind;
	uint64_t size_bytes;
	struct name_list below; /* the drives and volumes that it is directly built on */
	struct name_list side;  /* the subset of `below` that is only cache or metadata */
	bool internal;          /* a part of another volume, which LVM itself hides */
	bool read_only;
	bool takes_trim;
};

enum member_state { MEMBER_ACTIVE, MEMBER_REBUILDING, MEMBER_SPARE, MEMBER_FAILED };

struct member {
	const char *device;        /* as the array names it, often a partition */
	const struct drive *drive; /* the whole drive below it, if that is known */
	enum member_state state;
	const char *role; /* "journal" or "write-mostly"; NULL for an ordinary member */
};

enum array_kind {
	ARRAY_MD,
	ARRAY_IMSM,
	ARRAY_DDF,
	ARRAY_DM,
	ARRAY_BTRFS,
	ARRAY_ZFS,
	ARRAY_BCACHEFS,
};

enum array_state { ARRAY_UNKNOWN, ARRAY_HEALTHY, ARRAY_DEGRADED, ARRAY_FAILED, ARRAY_INACTIVE };

struct array_sync {
	const char *action;               /* "rebuild", "resync", "check", "repair", "reshape" */
	uint64_t done_bytes, total_bytes; /* no total while the sync is queued */
	uint64_t bytes_per_s;
};

struct array {
	const char *name;  /* "md0" */
	const char *level; /* "raid0"; for btrfs the profile of its data */
	enum array_kind kind;
	const char *container; /* of an IMSM or DDF array: "md127" */
	uint64_t size_bytes, chunk_bytes;
	enum array_state state;
	bool degraded;                /* or failed */
	int wanted_count, lost_count; /* members when complete; members missing */
	int reserved_count;           /* empty slots of a mirror, which count as neither */
	struct array_sync sync;
	struct member *members;
	size_t member_count;
	const char **drive_names; /* every whole drive below it, each once */
	size_t drive_count;
	struct mount *mounts;
	size_t mount_count;
	uint64_t ceiling_bytes_per_s;
};

struct stacks {
	struct volume *volumes;
	size_t volume_count;
	struct mount *mounts; /* of all drives and arrays, each once */
	size_t mount_count;
	enum trim_schedule trim_schedule;
};

const struct volume *machine_volume(const struct machine *machine, const char *name);

/* The top of a mount's stack: its pool, or else its device. */
const char *mount_top(const struct mount *mount);

/* Whether the mount uses a device or pool with no volume in between. */
bool mount_is_on(const struct mount *mount, const char *name);

/* Whether it shows the space of the filesystem on `top` itself. An overlay has none of its own, and
 * a read-only image is always full. */
bool mount_has_space_of(const struct mount *mount, const char *top);

/* Whether this is a usual mount point of a boot or recovery filesystem. */
bool path_is_for_booting(const char *mount_path);

/* btrfs, bcachefs or ZFS: no block device. */
bool volume_is_pool(const struct volume *volume);

/* `top` and all that it is built on, upper layers first. */
struct name_list stack_below(struct arena *arena, const struct machine *machine, const char *top);

/* The same without caches and metadata, which TRIM is not meant for. */
struct name_list stack_data_below(struct arena *arena, const struct machine *machine,
				  const char *top);

/* The whole drives at the bottom, also those that the tree leaves out, such as loop devices. */
struct name_list stack_drives(struct arena *arena, const struct machine *machine, const char *top);

/* Whether I/O is spread evenly over the members: RAID 0, 4, 5 and 6. */
bool array_is_stripe(const struct array *array);

/* Sets `member_count` to how many more members the array can safely lose; negative if it has lost
 * too many. False if that is unknown for its level. */
bool array_margin(const struct array *array, int *member_count);

/* Whether it has block counters of its own. A pool's traffic is the sum of its members'. */
bool array_is_device(const struct array *array);

struct joint_ceiling {
	uint64_t bytes_per_s;     /* 0 if the link of one of the drives is unknown */
	const struct node *limit; /* the shared link that is the bottleneck, or NULL */
};

/* The combined ceiling of drives that work independently. */
struct joint_ceiling drives_ceiling(const struct machine *machine, const char *const *names,
				    size_t count);

/* The whole drives that serve an array's reads. */
struct name_list array_working_drives(struct arena *arena, const struct machine *machine,
				      const struct array *array);

/* The read ceiling. A stripe is limited by its slowest drive. */
struct joint_ceiling array_ceiling(const struct machine *machine, const struct array *array);

/* Whether TRIM reaches the drive, and if not, what blocks it. */
enum trim_fate {
	TRIM_UNKNOWN,
	TRIM_PASSES,
	TRIM_NOT_TAKEN, /* the drive does not support it, like most hard disks */
	/* From here on, a layer blocks it. */
	TRIM_STOPS_AT_LUKS,
	TRIM_STOPS_AT_CRYPT,
	TRIM_STOPS_AT_PARITY,
	TRIM_STOPS_AT_SNAPSHOT,
	TRIM_STOPS_AT_MIXTURE, /* a volume that also spans a device without TRIM */
	TRIM_STOPS_AT_VOLUME,
	TRIM_STOPS_AT_USB,
	TRIM_STOPS_AT_SAS,
};

struct trim_path {
	enum trim_fate fate;
	const char *layer; /* the blocking volume, or the drive behind the blocking bridge */
};

/* Follows a TRIM down from `top`: a drive, a volume, or a mount_top(). */
struct trim_path trim_path(const struct machine *machine, const char *top);

/* Whether this layer itself blocks TRIM: TRIM_PASSES if not, or if a lower layer does. */
enum trim_fate trim_fate_at(const struct machine *machine, const char *layer);

/* Some USB bridges report every drive as rotational, so this also checks the model name. */
bool drive_is_flash(const struct drive *drive);
