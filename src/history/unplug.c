/* The kernel counts dirty pages only for the whole machine. So a drive that may have some is taken
 * to have them until nearly none are left, they have expired, or its unmount has flushed them. */
#include "ssdtop/history/unplug.h"

#include "ssdtop/base/named_array.h"
#include "ssdtop/base/text.h"

#include <math.h>
#include <stdio.h>

#define QUIET_S 2.0
#define DIRTY_EXPIRY_S 35.0 /* the defaults of vm.dirty_expire_ and dirty_writeback_centisecs */
#define UNMOUNT_DELAY_S 2.0 /* from an unmount's last write until a machine shows it */
#define NEWS_S 90.0
#define CLEAN_BYTES 256e3
#define UNEXPLAINED_BYTES 8e6
#define BUSY_BYTES_PER_S 5e6

const char *const unplug_state_names[UNPLUG_STATE_COUNT] = {
	[UNPLUG_WRITING] = "writing",     [UNPLUG_READING] = "reading",
	[UNPLUG_UNWRITTEN] = "unwritten", [UNPLUG_MOUNTED] = "mounted",
	[UNPLUG_IN_USE] = "in-use",       [UNPLUG_IDLE] = "idle",
	[UNPLUG_SAFE] = "safe",
};

const struct unplug_drive *unplug_table_find(const struct unplug_table *table, const char *name)
{
	return NAMED_FIND(table->drives, table->count, name, 0);
}

/* Dirty pages that grow while no drive takes any and no process is seen to write may be for any
 * drive: another user's dd to a raw device looks like that. */
static bool backlog_grew_unexplained(struct unplug_table *table, const struct sample *sample)
{
	double backlog_bytes = sample->system.dirty_bytes + sample->system.writeback_bytes;
	double change_bytes = backlog_bytes - table->backlog_bytes;
	bool is_explained = sample->total_write_bytes_per_s >= BUSY_BYTES_PER_S;

	for (size_t i = 0; i < sample->transfers.count; i++)
		is_explained |= *sample->transfers.items[i].target != '\0';
	table->backlog_bytes = backlog_bytes;
	if (change_bytes < 0 || (change_bytes > 0 && !is_explained))
		table->unexplained_bytes = fmax(table->unexplained_bytes + change_bytes, 0);
	if (table->unexplained_bytes < UNEXPLAINED_BYTES)
		return false;
	table->unexplained_bytes = 0;
	return true;
}

/* Even a little may be for a drive that is open unseen: raw, or mounted in another namespace. What
 * is there at the start counts as growth. */
static bool backlog_grew(struct unplug_table *table, const struct sample *sample)
{
	double backlog_bytes = sample->system.dirty_bytes + sample->system.writeback_bytes;

	if (backlog_bytes < table->lowest_backlog_bytes + CLEAN_BYTES) {
		table->lowest_backlog_bytes = fmin(table->lowest_backlog_bytes, backlog_bytes);
		return false;
	}
	table->lowest_backlog_bytes = backlog_bytes;
	return true;
}

static bool is_target(const struct machine *machine, const struct sample *sample,
		      const struct drive *drive)
{
	for (size_t i = 0; i < sample->transfers.count; i++) {
		const char *target = sample->transfers.items[i].target;
		const struct array *array = machine_array(machine, target);

		if (text_equal(target, drive->name) || (array && array_uses(array, drive)))
			return true;
	}
	return false;
}

/* A pool is listed also while nobody has it open. */
static bool holds_its_devices(const struct machine *machine, const struct volume *volume)
{
	if (volume->kind != VOLUME_ZFS)
		return volume->kind != VOLUME_PARTITION && !volume_is_pool(volume);

	const struct array *pool = machine_array(machine, volume->name);

	return !pool || pool->state != ARRAY_INACTIVE;
}

static bool has_open_volume(const struct machine *machine, const struct drive *drive)
{
	for (size_t i = 0; i < machine->stacks.volume_count; i++) {
		const struct volume *volume = &machine->stacks.volumes[i];

		if (!holds_its_devices(machine, volume))
			continue;
		if (name_list_has(volume->below, drive->name))
			return true;
		for (size_t j = 0; j < drive->partition_count; j++) {
			if (name_list_has(volume->below, drive->partitions[j].name))
				return true;
		}
	}
	return false;
}

static void observe_requests(struct unplug_drive *entry, const struct device_sample *device,
			     double now_s)
{
	const struct io_counts *counts = &device->counts;
	bool has_read = counts->read.requests || counts->read.bytes;

	if (device->state != COUNTERS_OK)
		entry->watched_since_s = now_s;
	/* The counters do not tell the direction of what is in flight: it goes on as it was. */
	if (counts->write.requests || counts->write.bytes || counts->discard.bytes ||
	    counts->flush.requests ||
	    (counts->in_flight && !has_read && entry->written_s > entry->read_s))
		entry->written_s = entry->dirtied_s = now_s;
	else if (has_read || counts->in_flight)
		entry->read_s = now_s;
}

/* A mount leaves the table before umount has flushed it. A lazy unmount writes nothing while a file
 * is open, and so proves nothing. */
static void observe_mounts(struct unplug_drive *entry, bool is_mounted, double now_s)
{
	if (entry->was_mounted && !is_mounted) {
		entry->unmounted_s = now_s;
		entry->is_unmounting = true;
	}
	entry->was_mounted = is_mounted;
	if (!entry->is_unmounting || now_s - fmax(entry->unmounted_s, entry->written_s) < QUIET_S)
		return;
	entry->is_unmounting = false;
	if (is_mounted || entry->written_s < entry->unmounted_s - UNMOUNT_DELAY_S)
		return;
	entry->dirtied_s = entry->suspected_s = -INFINITY;
	entry->flushed_s = now_s;
}

static enum unplug_state judge(const struct unplug_drive *entry, const struct machine *machine,
			       const struct drive *drive, double now_s)
{
	if (now_s - entry->written_s < QUIET_S)
		return UNPLUG_WRITING;
	if (now_s - entry->read_s < QUIET_S)
		return UNPLUG_READING;
	if (now_s - entry->watched_since_s < QUIET_S)
		return UNPLUG_UNKNOWN;
	if (now_s - entry->dirtied_s < DIRTY_EXPIRY_S)
		return UNPLUG_UNWRITTEN;
	if (drive->mount_count)
		return UNPLUG_MOUNTED;
	if (entry->is_unmounting)
		return UNPLUG_UNKNOWN;
	if (drive->is_held || has_open_volume(machine, drive))
		return UNPLUG_IN_USE;
	return now_s - entry->suspected_s < DIRTY_EXPIRY_S ? UNPLUG_IDLE : UNPLUG_SAFE;
}

/* Nobody waits to unplug the drive that the system runs from. */
static bool is_news(const struct unplug_drive *entry, const struct drive *drive, double now_s)
{
	double changed_s = fmax(entry->written_s, entry->unmounted_s);

	if (!drive->mount_count)
		return isfinite(changed_s);
	return now_s - changed_s < NEWS_S && !text_equal(drive->mounts[0].path, "/");
}

static struct unplug_drive entry_new(const char *name, double now_s)
{
	struct unplug_drive entry = { .watched_since_s = now_s };

	entry.read_s = entry.written_s = entry.unmounted_s = entry.dirtied_s = -INFINITY;
	entry.suspected_s = entry.flushed_s = -INFINITY;
	text_copy(entry.name, sizeof(entry.name), name);
	return entry;
}

void unplug_table_add(struct unplug_table *table, const struct machine *machine,
		      const struct sample *sample)
{
	struct unplug_drive entries[MAX_UNPLUG_DRIVES];
	bool may_be_dirtied = backlog_grew_unexplained(table, sample);
	bool has_grown = backlog_grew(table, sample);
	double now_s = sample->time_s;
	size_t count = 0;

	for (size_t i = 0; i < machine->drive_count && count < MAX_UNPLUG_DRIVES; i++) {
		const struct drive *drive = machine->drives[i];
		const struct device_sample *device =
			drive_is_unpluggable(drive) ? sample_device(sample, drive->name) : NULL;

		if (!device)
			continue;

		const struct unplug_drive *before = unplug_table_find(table, drive->name);
		struct unplug_drive *entry = &entries[count++];

		*entry = before && !device->first ? *before : entry_new(drive->name, now_s);
		observe_requests(entry, device, now_s);
		if (is_target(machine, sample, drive))
			entry->written_s = entry->dirtied_s = now_s;
		observe_mounts(entry, drive->mount_count > 0, now_s);
		if (may_be_dirtied)
			entry->dirtied_s = now_s;
		if (has_grown && !(entry->flushed_s > fmax(entry->read_s, entry->written_s)))
			entry->suspected_s = now_s;
		if (table->backlog_bytes < CLEAN_BYTES)
			entry->dirtied_s = entry->suspected_s = -INFINITY;
		entry->state = judge(entry, machine, drive, now_s);
		entry->is_news = is_news(entry, drive, now_s);
	}
	for (size_t i = 0; i < count; i++)
		table->drives[i] = entries[i];
	table->count = count;
}

void unplug_describe(char text[UNPLUG_TEXT_SIZE], const struct unplug_drive *drive)
{
	static const struct {
		const char *before, *after;
	} sentences[UNPLUG_STATE_COUNT] = {
		[UNPLUG_WRITING] = { "Do not unplug ", ": it is being written to." },
		[UNPLUG_READING] = { "Do not unplug ", ": it is being read." },
		[UNPLUG_UNWRITTEN] = { "Do not unplug ", ": RAM may hold data for it." },
		[UNPLUG_MOUNTED] = { "", " is idle: unmount it before you unplug it." },
		[UNPLUG_IN_USE] = { "Do not unplug ", ": it is not mounted, but still open." },
		[UNPLUG_IDLE] = { "", " is idle and not mounted: run sync before you unplug it." },
		[UNPLUG_SAFE] = { "", " is safe to unplug." },
	};

	*text = '\0';
	if (drive->state)
		snprintf(text, UNPLUG_TEXT_SIZE, "%s%s%s", sentences[drive->state].before,
			 drive->name, sentences[drive->state].after);
}
