#include "internal.h"

#include "ssdtop/base/text.h"
#include "ssdtop/probe/locate.h"
#include "ssdtop/sys/device.h"
#include "ssdtop/sys/fs.h"
#include "ssdtop/sys/host.h"
#include "ssdtop/sys/mounts.h"

#include <string.h>
#include <unistd.h>

#define TIMERS_DIR "/etc/systemd/system/timers.target.wants"

/* Containers and desktop sessions mount much that is on no drive. */
static bool hash_mount_line(void *context, char *line)
{
	uint64_t *hash = context;
	const char *type = strstr(line, " - ");
	char name[32] = "";

	if (type)
		snprintf(name, sizeof(name), "%.*s", (int)strcspn(type + 3, " "), type + 3);
	if (strstr(line, " /dev/") || mount_type_is_indirect(name))
		*hash = hash_text(*hash, line);
	return true;
}

/* A drive goes offline without an event. */
static uint64_t hash_offline_drives(struct name_list dirs, const char *state_file)
{
	uint64_t hash = 0;

	for (size_t i = 0; i < dirs.count; i++) {
		if (probe_offline_reason(dirs.names[i], state_file))
			hash += hash_text(HASH_START, dirs.names[i]);
	}
	return hash;
}

/* dm-raid is not in /proc/mdstat. */
static uint64_t hash_dm_raids(struct arena *scratch)
{
	if (geteuid() != 0 || !host_has_module("dm_raid"))
		return 0;

	struct name_list names = block_names(scratch, "dm-");
	uint64_t hash = 0;

	for (size_t i = 0; i < names.count; i++) {
		struct dm_raid_status status;

		if (!block_is_array(scratch, names.names[i]) ||
		    !dm_raid_status(scratch, names.names[i], &status))
			continue;
		hash = hash_text(hash, status.health);
		if (status.sync.action)
			hash += 1 + status.sync.done_bytes * 100 / status.sync.total_bytes;
	}
	return hash;
}

uint64_t probe_fingerprint(void)
{
	struct arena *scratch = arena_new();
	uint64_t hash = block_fingerprint() + fs_fingerprint() + hash_dm_raids(scratch) +
			sysfile_hash_dir(TIMERS_DIR, NULL, NULL) +
			hash_offline_drives(block_disk_dirs(scratch, "sd"), "device/state") +
			hash_offline_drives(device_nvme_dirs(scratch), "state");

	arena_free(scratch);
	return hash;
}

uint64_t probe_mounts_fingerprint(void)
{
	struct arena *scratch = arena_new();
	struct name_list held = fs_held_devices(scratch);
	uint64_t hash = HASH_START;

	mounts_each_line(hash_mount_line, &hash);
	for (size_t i = 0; i < held.count; i++)
		hash = hash_text(hash, held.names[i]);
	arena_free(scratch);
	return hash;
}
