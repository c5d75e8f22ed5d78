/* Each reading has its own thread and child process, so that one hung mount hides no other. */
#include "ssdtop/monitor/space.h"

#include "ssdtop/base/clock.h"
#include "ssdtop/base/named_array.h"
#include "ssdtop/base/task.h"
#include "ssdtop/base/text.h"
#include "ssdtop/sys/child.h"
#include "ssdtop/sys/mounts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BUSY_PERIOD_S 3.0
#define TRICKLE_PERIOD_S 10.0 /* while less than BUSY_SHARE of its size has been written */
#define BUSY_SHARE 0.001
#define SURELY_AWAKE_S 4.0 /* the shortest spin-down timer is 5 s */
#define MAX_CONCURRENT 4
#define COUNTED_AS_RUNNING_S 0.1 /* a reading that hangs soon stops counting */
#define WAIT_STEP_MS 5
#define MAX_MOUNTS 256 /* of one filesystem */

/* Belongs to its task. */
struct space_reading {
	struct arena *arena;
	struct mount *mounts; /* only `path` and `id` */
	dev_t *datasets;      /* ZFS only: those that have been counted */
	size_t mount_count;
	double used_bytes, available_bytes;
};

/* A drive or an array, at its index in samples. */
struct space_device {
	char name[DEVICE_NAME_SIZE];
	double active_s;
};

/* A device below a filesystem. One that shares it with others is taken to be as full as the whole,
 * and gets its part's size over the whole's: all of a mirror, half of a stripe of two. */
struct device_share {
	size_t index;
	bool has_data; /* not a cache, nor the holder of an image */
	bool can_sleep;
	double part_bytes;  /* 0: it has all of the filesystem */
	double whole_bytes; /* an array's size; 0: the filesystem's */
};

struct polled_filesystem {
	struct filesystem_space known; /* 0 bytes before its first answer */
	struct mount *mounts;          /* only `path` and `id` */
	size_t mount_count;
	struct device_share *devices;
	size_t device_count;
	bool is_zfs, is_writable, may_read_drive;
	struct task *task;
	struct space_reading *reading;
	double asked_s, written_bytes; /* since then; infinite before the first reading */
};

struct space {
	struct arena *arena;
	struct space_device *devices;
	size_t device_count;
	struct polled_filesystem *polled;
	size_t polled_count;
	struct filesystem_space *published; /* outlives a machine, as the last sample does */
	size_t published_capacity;
};

/* Reading. */

/* Any mount that can be reached tells all, except that each ZFS dataset reports only its own use,
 * beside the free space that all share. */
static void read_mounts(void *argument)
{
	struct space_reading *reading = argument;
	size_t dataset_count = 0;

	for (size_t i = 0; i < reading->mount_count; i++) {
		struct mount_space found;
		size_t at = 0;

		if (!mounts_read_space(reading->mounts[i].path, reading->mounts[i].id, &found))
			continue;
		while (at < dataset_count && reading->datasets[at] != found.device)
			at++;
		if (at < dataset_count)
			continue;
		reading->used_bytes += (double)found.used_bytes;
		reading->available_bytes =
			fmax(reading->available_bytes, (double)found.available_bytes);
		if (!reading->datasets)
			return;
		reading->datasets[dataset_count++] = found.device;
	}
}

static void take_reading(void *argument)
{
	run_in_child(read_mounts, argument);
}

static void release_reading(void *argument)
{
	arena_free(((struct space_reading *)argument)->arena);
}

static void start_reading(struct polled_filesystem *polled, double now_s)
{
	struct arena *arena = arena_new();
	struct space_reading *reading = arena_alloc(arena, sizeof(*reading));

	reading->arena = arena;
	reading->mounts = ARENA_COPY(arena, polled->mounts, polled->mount_count);
	reading->mount_count = polled->mount_count;
	for (size_t i = 0; i < reading->mount_count; i++)
		reading->mounts[i].path = arena_strdup(arena, polled->mounts[i].path);
	if (polled->is_zfs)
		reading->datasets = arena_alloc(arena, reading->mount_count * sizeof(dev_t));
	polled->reading = reading;
	polled->asked_s = now_s;
	polled->task = task_start(take_reading, reading);
	if (polled->task)
		polled->written_bytes = 0;
	else
		release_reading(reading);
}

static bool collect(struct polled_filesystem *polled, int timeout_ms)
{
	if (!polled->task || !task_wait(polled->task, timeout_ms))
		return false;
	polled->known.used_bytes = polled->reading->used_bytes;
	polled->known.available_bytes = polled->reading->available_bytes;
	task_drop(polled->task, release_reading);
	polled->task = NULL;
	return true;
}

/* When to read. */

/* These answer statfs from counters in memory. FAT scans its whole table at the first call, and
 * what a FUSE program does is unknown. */
static bool answers_from_memory(const char *type)
{
	static const char *const types[] = { "ext2", "ext3",     "ext4",  "xfs",   "btrfs", "f2fs",
					     "zfs",  "bcachefs", "exfat", "ntfs3", "jfs" };

	for (size_t i = 0; i < COUNT_OF(types); i++) {
		if (text_equal(type, types[i]))
			return true;
	}
	return false;
}

static double total_bytes(const struct polled_filesystem *polled)
{
	return polled->known.used_bytes + polled->known.available_bytes;
}

static bool is_due(const struct space *space, const struct polled_filesystem *polled, double now_s)
{
	bool is_busy = polled->written_bytes >= total_bytes(polled) * BUSY_SHARE;

	if (polled->task || !(polled->written_bytes > 0) ||
	    now_s - polled->asked_s < (is_busy ? BUSY_PERIOD_S : TRICKLE_PERIOD_S))
		return false;
	for (size_t i = 0; polled->may_read_drive && i < polled->device_count; i++) {
		const struct device_share *device = &polled->devices[i];

		if (device->can_sleep &&
		    now_s - space->devices[device->index].active_s > SURELY_AWAKE_S)
			return false;
	}
	return true;
}

static void start_readings(struct space *space, double now_s)
{
	size_t running_count = 0;

	for (size_t i = 0; i < space->polled_count; i++)
		running_count += space->polled[i].task &&
				 now_s - space->polled[i].asked_s < COUNTED_AS_RUNNING_S;
	for (size_t i = 0; i < space->polled_count && running_count < MAX_CONCURRENT; i++) {
		if (is_due(space, &space->polled[i], now_s)) {
			start_reading(&space->polled[i], now_s);
			running_count++;
		}
	}
}

/* From a machine to its filesystems. */

static void measure_part(struct device_share *device, const struct machine *machine,
			 struct name_list stack, const struct drive *drive)
{
	for (size_t i = 0; i < drive->partition_count; i++) {
		if (name_list_has(stack, drive->partitions[i].name))
			device->part_bytes += (double)drive->partitions[i].size_bytes;
	}
	device->part_bytes = device->part_bytes ?: (double)drive->size_bytes;
	for (size_t i = 0; !device->whole_bytes && i < stack.count; i++) {
		const struct array *array = machine_array(machine, stack.names[i]);

		if (array && array_is_device(array))
			device->whole_bytes = (double)array->size_bytes;
	}
}

/* Returns whether any device of the machine holds its data. */
static bool add_devices(struct space *space, struct polled_filesystem *polled,
			const struct machine *machine, const struct mount *mount)
{
	struct arena *scratch = arena_new();
	struct name_list data = stack_data_below(scratch, machine, mount_top(mount));
	struct name_list drives = stack_drives(scratch, machine, mount_top(mount));
	bool is_shared = drives.count > 1, is_held = false;

	for (size_t i = 0; i < mount->image_on.count; i++) {
		struct name_list holders = stack_drives(scratch, machine, mount->image_on.names[i]);

		for (size_t j = 0; j < holders.count; j++)
			name_list_add(scratch, &drives, holders.names[j]);
	}
	for (size_t i = 0; i < space->device_count; i++) {
		const struct drive *drive = i < machine->drive_count ? machine->drives[i] : NULL;
		bool has_data = name_list_has(data, space->devices[i].name);
		struct device_share device = { .index = i,
					       .has_data = has_data,
					       .can_sleep = drive_can_sleep(drive) };

		if (has_data && drive && is_shared)
			measure_part(&device, machine, data, drive);
		if (has_data || name_list_has(drives, space->devices[i].name))
			*ARENA_PUSH(space->arena, polled->devices, polled->device_count) = device;
		is_held |= has_data;
	}
	arena_free(scratch);
	return is_held;
}

static struct polled_filesystem *find_polled(const struct space *space, const char *name)
{
	for (size_t i = 0; i < space->polled_count; i++) {
		if (text_equal(space->polled[i].known.name, name))
			return &space->polled[i];
	}
	return NULL;
}

static void add_mount(struct space *space, const struct machine *machine, const struct mount *mount)
{
	struct polled_filesystem *polled = find_polled(space, mount_top(mount));

	if (!polled) {
		struct polled_filesystem added = {
			.is_zfs = text_equal(mount->filesystem, "zfs"),
			.may_read_drive = !answers_from_memory(mount->filesystem),
			.asked_s = -INFINITY,
			.written_bytes = INFINITY,
		};

		text_copy(added.known.name, sizeof(added.known.name), mount_top(mount));
		if (!text_equal(added.known.name, mount_top(mount)) ||
		    !add_devices(space, &added, machine, mount))
			return;
		polled = ARENA_PUSH(space->arena, space->polled, space->polled_count);
		*polled = added;
	}
	polled->is_writable |= !mount->read_only;
	if (polled->mount_count < MAX_MOUNTS && !strstr(mount->path, "/.zfs/snapshot/"))
		*ARENA_PUSH(space->arena, polled->mounts, polled->mount_count) =
			(struct mount){ .path = arena_strdup(space->arena, mount->path),
					.id = mount->id };
}

static void carry_over(struct polled_filesystem *polled, struct polled_filesystem *old)
{
	polled->known = old->known;
	polled->task = old->task;
	polled->reading = old->reading;
	polled->asked_s = old->asked_s;
	/* One that gave no answer may now have a mount that can be reached. */
	if (total_bytes(old) > 0)
		polled->written_bytes = old->written_bytes;
	old->task = NULL;
}

static void release_filesystems(struct space *space)
{
	for (size_t i = 0; i < space->polled_count; i++)
		task_drop(space->polled[i].task, release_reading);
	arena_free(space->arena);
}

void space_set_machine(struct space *space, const struct machine *machine)
{
	struct space old = *space;

	space->arena = arena_new();
	space->polled = NULL;
	space->polled_count = 0;
	space->device_count = machine->drive_count + machine->array_count;
	space->devices = arena_alloc(space->arena, space->device_count * sizeof(*space->devices));
	for (size_t i = 0; i < space->device_count; i++) {
		const char *name = i < machine->drive_count
					   ? machine->drives[i]->name
					   : machine->arrays[i - machine->drive_count]->name;
		const struct space_device *before =
			NAMED_FIND(old.devices, old.device_count, name, i);

		text_copy(space->devices[i].name, sizeof(space->devices[i].name), name);
		space->devices[i].active_s = before ? before->active_s : -INFINITY;
	}
	for (size_t i = 0; i < machine->stacks.mount_count; i++) {
		const struct mount *mount = &machine->stacks.mounts[i];

		if (mount->id && mount_has_space_of(mount, mount_top(mount)))
			add_mount(space, machine, mount);
	}
	for (size_t i = 0; i < space->polled_count; i++) {
		struct polled_filesystem *before = find_polled(&old, space->polled[i].known.name);

		if (before)
			carry_over(&space->polled[i], before);
	}
	release_filesystems(&old);
}

struct space *space_new(const struct machine *machine)
{
	struct space *space = xcalloc(1, sizeof(*space));

	space_set_machine(space, machine);
	return space;
}

void space_free(struct space *space)
{
	if (!space)
		return;
	release_filesystems(space);
	free(space->published);
	free(space);
}

/* Results. */

static struct filesystem_list publish(struct space *space)
{
	size_t count = 0;

	RESERVE(space->published, space->published_capacity, space->polled_count);
	for (size_t i = 0; i < space->polled_count; i++) {
		if (total_bytes(&space->polled[i]) > 0)
			space->published[count++] = space->polled[i].known;
	}
	return (struct filesystem_list){ space->published, count };
}

struct filesystem_list space_wait(struct space *space, double timeout_s)
{
	double deadline_s = clock_boot_s() + timeout_s;

	for (bool is_waiting = true; is_waiting && clock_boot_s() < deadline_s;) {
		start_readings(space, clock_boot_s());
		is_waiting = false;
		for (size_t i = 0; i < space->polled_count; i++) {
			bool is_running = space->polled[i].task;

			collect(&space->polled[i], is_waiting ? 0 : WAIT_STEP_MS);
			is_waiting |= is_running;
		}
	}
	return publish(space);
}

static void add_share(struct space_sample *sum, const struct polled_filesystem *polled,
		      const struct device_share *device)
{
	double whole_bytes = device->whole_bytes ?: total_bytes(polled);
	double share = device->part_bytes ? fmin(device->part_bytes / whole_bytes, 1) : 1;

	sum->used_bytes = fmax(sum->used_bytes, 0) + polled->known.used_bytes * share;
	sum->total_bytes = fmax(sum->total_bytes, 0) + total_bytes(polled) * share;
	if (polled->is_writable)
		sum->fullest_percent =
			fmax(sum->fullest_percent, filesystem_used_percent(&polled->known));
}

bool space_update(struct space *space, struct sample *sample)
{
	double now_s = clock_boot_s();
	bool any_finished = false;

	for (size_t i = 0; i < space->device_count; i++) {
		const struct io_counts *counts = &sample->devices[i].counts;

		/* The requests may all have come at the interval's start. */
		if (counts->read.requests || counts->write.requests)
			space->devices[i].active_s = now_s - sample->interval_s;
		sample->devices[i].space = (struct space_sample){ NAN, NAN, NAN };
	}
	for (size_t i = 0; i < space->polled_count; i++) {
		struct polled_filesystem *polled = &space->polled[i];

		any_finished |= collect(polled, 0);
		for (size_t j = 0; j < polled->device_count; j++) {
			const struct device_share *part = &polled->devices[j];
			struct device_sample *device = &sample->devices[part->index];

			if (!part->has_data)
				continue;
			polled->written_bytes +=
				(double)(device->counts.write.bytes + device->counts.discard.bytes);
			if (total_bytes(polled) > 0)
				add_share(&device->space, polled, part);
		}
	}
	start_readings(space, now_s);
	sample->filesystems = publish(space);
	return any_finished;
}
