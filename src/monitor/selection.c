#include "internal.h"

#include "ssdtop/base/text.h"
#include "ssdtop/monitor/selection.h"
#include "ssdtop/probe/locate.h"
#include "ssdtop/sys/block.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#define MAX_STACK_DEPTH 16
#define MAX_NAMES_LISTED 24

/* By number, as a node may have any name. NULL if `path` is no block device. */
static const char *name_of_node(struct arena *arena, const char *path)
{
	struct stat status;

	if (stat(path, &status) != 0 || !S_ISBLK(status.st_mode))
		return NULL;
	return block_by_number(arena, status.st_rdev);
}

static const char *name_of_volume(struct arena *arena, const char *label)
{
	return block_by_mapper_name(arena, label) ?: label;
}

/* A container may have a drive in /sys but no node for it, so a path in /dev is a name too. */
static const char *name_of_path(struct arena *arena, const char *path)
{
	const char *name = name_of_node(arena, path);
	char target[PATH_MAX];

	if (name)
		return name;
	if (realpath(path, target))
		path = arena_strdup(arena, target);
	if (text_starts_with(path, "/dev/mapper/"))
		return name_of_volume(arena, path + strlen("/dev/mapper/"));
	return text_starts_with(path, "/dev/") ? path + strlen("/dev/") : path;
}

static const char *kernel_name(struct arena *arena, const char *word)
{
	static const char *const dirs[] = { "/dev/md", "/dev", "." };

	if (word[0] == '/')
		return name_of_path(arena, word);
	if (block_exists(word))
		return word;
	for (size_t i = 0; i < COUNT_OF(dirs); i++) {
		if (sysfile_exists(dirs[i], word))
			return name_of_path(arena, arena_printf(arena, "%s/%s", dirs[i], word));
	}
	return name_of_volume(arena, word);
}

/* An md array stands for itself, and for its drives too if `with_members`. */
static void add_names(struct arena *arena, struct name_list *list, const char *name, int depth,
		      bool with_members)
{
	bool is_md = block_is_md(arena, name);
	struct name_list below = { 0 };

	if (depth < MAX_STACK_DEPTH && (!is_md || with_members))
		below = block_below(arena, name);
	if (!below.count || is_md)
		name_list_add(arena, list, block_first_path(arena, name));
	for (size_t i = 0; i < below.count; i++)
		add_names(arena, list, below.names[i], depth + 1, with_members);
}

/* The arrays that a directory is on, and all its drives. */
static void add_names_of_dir(struct arena *arena, struct name_list *list, const char *path)
{
	struct location location;

	if (locate_path(arena, path, &location, NULL))
		return;
	for (size_t i = 0; i < location.all_devices.count; i++)
		add_names(arena, list, location.all_devices.names[i], 0, true);
}

/* The whole drives or arrays that `word` stands for. They need not exist, and may repeat. */
static struct name_list block_names_of(struct arena *arena, const char *word)
{
	const char *name = kernel_name(arena, word);
	struct name_list list = { 0 };
	struct stat status;

	if (!block_exists(name) && stat(word, &status) == 0 && S_ISDIR(status.st_mode))
		add_names_of_dir(arena, &list, word);
	if (!list.count)
		add_names(arena, &list, name, 0, false);
	return list;
}

struct kept_events {
	struct event *items;
	size_t capacity;
};

struct selection {
	struct arena *arena;
	const char **names;
	const char **arguments; /* what the user typed for each name */
	size_t count;
	struct sample sample;
	struct kept_events ended, ongoing[2]; /* of this sample and the one before */
	int turn;
};

static bool is_named(const struct selection *selection, const char *name)
{
	return name_list_has((struct name_list){ selection->names, selection->count }, name);
}

static void add_name(struct selection *selection, const char *name, const char *word)
{
	size_t word_count = selection->count;

	*ARENA_PUSH(selection->arena, selection->arguments, word_count) = word;
	*ARENA_PUSH(selection->arena, selection->names, selection->count) = name;
}

struct selection *selection_new(char *const *arguments)
{
	struct arena *arena = arena_new();
	struct selection *selection = arena_alloc(arena, sizeof(*selection));

	selection->arena = arena;
	for (; *arguments; arguments++) {
		const char *word = arena_strdup(arena, *arguments);
		struct name_list found = block_is_array(arena, word) && !strchr(word, '/')
						 ? (struct name_list){ &word, 1 }
						 : block_names_of(arena, word);

		for (size_t i = 0; i < found.count; i++) {
			if (!is_named(selection, found.names[i]))
				add_name(selection, found.names[i], word);
		}
	}
	add_name(selection, NULL, NULL);
	selection->sample.device_count = --selection->count;
	selection->sample.devices =
		arena_alloc(arena, selection->count * sizeof(*selection->sample.devices));
	return selection;
}

void selection_free(struct selection *selection)
{
	if (selection)
		arena_free(selection->arena);
}

const char *const *selection_names(const struct selection *selection)
{
	return selection->names;
}

static int unknown_device_error(const char *word, const struct machine *machine, struct error *err)
{
	size_t count = machine->drive_count + machine->array_count;
	char list[sizeof(err->text) / 2] = "";

	if (!count)
		return error_set(err, -ENODEV, "'%.200s' is not a drive: none was found here",
				 word);
	for (size_t i = 0; i < count && i < MAX_NAMES_LISTED; i++)
		text_append(list, sizeof(list), "%s%s", i ? ", " : "",
			    i < machine->drive_count
				    ? machine->drives[i]->name
				    : machine->arrays[i - machine->drive_count]->name);
	return error_set(err, -ENODEV, "'%.200s' is not a drive or an array; there %s %s%s", word,
			 count > 1 ? "are" : "is", list,
			 count > MAX_NAMES_LISTED ? " and more, which 'ssdtop tree' lists" : "");
}

int selection_check(const struct selection *selection, const struct machine *machine,
		    struct error *err)
{
	for (size_t i = 0; i < selection->count; i++) {
		const char *name = selection->names[i];

		if (!machine_drive(machine, name) && !machine_array(machine, name))
			return unknown_device_error(selection->arguments[i], machine, err);
	}
	return 0;
}

/* The topmost array or drive at or below a block device or pool; NULL if the tree has none. */
static const char *device_below(struct arena *arena, const struct machine *machine, const char *top)
{
	struct name_list stack = stack_below(arena, machine, top);

	for (size_t i = 0; i < stack.count; i++) {
		const struct array *array = machine_array(machine, stack.names[i]);
		const struct drive *drive = machine_drive(machine, stack.names[i]);

		if (array || drive)
			return array ? array->name : drive->name;
	}
	for (size_t i = 0; i < machine->drive_count; i++) {
		const struct drive *drive = machine->drives[i];

		for (size_t part = 0; part < drive->partition_count; part++) {
			if (name_list_has(stack, drive->partitions[part].name))
				return drive->name;
		}
	}
	return NULL;
}

static const char *device_with_label(struct arena *arena, const struct machine *machine,
				     const char *label)
{
	for (size_t i = 0; i < machine->drive_count; i++) {
		const struct drive *drive = machine->drives[i];

		if (drive->slot.name && strcasecmp(drive->slot.name, label) == 0)
			return drive->name;
	}
	for (size_t i = 0; i < machine->stacks.volume_count; i++) {
		if (text_equal(machine->stacks.volumes[i].label, label))
			return device_below(arena, machine, machine->stacks.volumes[i].name);
	}
	return NULL;
}

static const char *device_of_path(struct arena *arena, const struct machine *machine,
				  const char *path, struct error *err)
{
	struct location location;

	if (locate_path(arena, path, &location, err) < 0)
		return NULL;
	/* A btrfs or ZFS pool is no block device, so only its mount leads to it. */
	for (size_t i = 0; i < machine->stacks.mount_count; i++) {
		const struct mount *mount = &machine->stacks.mounts[i];

		if (mount->pool && location.device && text_equal(mount->path, location.mount_path))
			location.device = mount->pool;
	}

	const char *device = location.device ? device_below(arena, machine, location.device) : NULL;

	for (size_t i = 0; !device && i < location.drives.count; i++)
		device = device_below(arena, machine, location.drives.names[i]);
	if (!device && location.filesystem)
		error_set(err, -ENODEV,
			  "'%.200s' is on no drive of this machine: its filesystem is %.40s", path,
			  location.filesystem);
	else if (!device)
		error_set(err, -ENODEV, "'%.200s' is on no drive of this machine", path);
	return device;
}

static const char *find_local_device(struct arena *arena, const struct machine *machine,
				     const char *word, struct error *err)
{
	const char *device = device_below(arena, machine, kernel_name(arena, word));
	const char *by_label = arena_printf(arena, "/dev/disk/by-label/%s", word);
	struct stat status;

	if (device)
		return device;
	if (stat(word, &status) == 0)
		return device_of_path(arena, machine, word, err);
	if (errno != ENOENT && errno != ENOTDIR && strchr(word, '/')) {
		error_set(err, -ENODEV, "%.200s: %s", word, strerror(errno));
		return NULL;
	}
	return device_below(arena, machine, name_of_path(arena, by_label));
}

const char *selection_find_device(const struct machine *machine, bool is_local, const char *word,
				  struct error *err)
{
	struct arena *arena = arena_new();
	const char *name = text_starts_with(word, "/dev/") ? word + strlen("/dev/") : word;
	const char *device = device_below(arena, machine, name);

	err->code = 0;
	if (!device && is_local && *word)
		device = find_local_device(arena, machine, word, err);
	if (!device && !err->code)
		device = device_with_label(arena, machine, word);
	if (!device && !err->code) {
		unknown_device_error(word, machine, err);
		err->code = -ENOENT;
	}
	arena_free(arena);
	return device;
}

static bool is_covered(const struct selection *selection, const struct machine *machine,
		       const struct drive *drive)
{
	for (size_t i = 0; i < machine->array_count; i++) {
		const struct array *array = machine->arrays[i];

		if (array_uses(array, drive) && is_named(selection, array->name))
			return true;
	}
	return is_named(selection, drive->name);
}

/* Returns whether the selection covers any such drive. */
static bool add_totals(struct selection *selection, const struct machine *machine,
		       const struct sample *sample, bool physical)
{
	bool any = false;

	for (size_t i = 0; i < machine->drive_count; i++) {
		const struct drive *drive = machine->drives[i];

		if (drive_is_physical(drive) != physical || !is_covered(selection, machine, drive))
			continue;

		const struct device_sample *device = sample_device(sample, drive->name);

		if (device)
			sample_add_to_total(&selection->sample, device);
		any = true;
	}
	return any;
}

/* An event that was shown must be seen to end, also if its drive has left a named array since. */
static bool was_ongoing(const struct selection *selection, const struct event *event)
{
	for (size_t i = 0; i < selection->sample.ongoing.count; i++) {
		if (selection->sample.ongoing.items[i].id == event->id)
			return true;
	}
	return false;
}

/* A link's event names a node. */
static bool is_selected_device(const struct selection *selection, const struct machine *machine,
			       const char *device)
{
	for (size_t i = 0; i < machine->drive_count; i++) {
		const struct drive *drive = machine->drives[i];
		bool matches = text_equal(drive->name, device);

		for (const struct node *node = drive->parent; node; node = node->parent)
			matches |= text_equal(node->name, device);
		if (matches && is_covered(selection, machine, drive))
			return true;
	}
	return is_named(selection, device);
}

static struct event_list keep_events(struct selection *selection, const struct machine *machine,
				     struct event_list events, struct kept_events *kept)
{
	size_t count = 0;

	if (kept->capacity < events.count) {
		kept->capacity = 2 * events.count;
		kept->items = arena_alloc(selection->arena, kept->capacity * sizeof(*kept->items));
	}
	for (size_t i = 0; i < events.count; i++) {
		if (is_selected_device(selection, machine, events.items[i].device) ||
		    was_ongoing(selection, &events.items[i]))
			kept->items[count++] = events.items[i];
	}
	return (struct event_list){ kept->items, count };
}

const struct sample *selection_apply(struct selection *selection, const struct machine *machine,
				     const struct sample *sample)
{
	struct sample *part = &selection->sample;
	struct device_sample *devices = part->devices;
	struct event_list ended = keep_events(selection, machine, sample->ended, &selection->ended);
	struct event_list ongoing = keep_events(selection, machine, sample->ongoing,
						&selection->ongoing[selection->turn ^= 1]);

	*part = *sample;
	part->ended = ended;
	part->ongoing = ongoing;
	part->devices = devices;
	part->device_count = selection->count;
	for (size_t i = 0; i < selection->count; i++) {
		const char *name = selection->names[i];
		const struct device_sample *device = sample_device(sample, name);

		part->devices[i] =
			device ? *device : device_sample_unknown(name, COUNTERS_UNREADABLE);
	}
	part->total_read_bytes_per_s = part->total_write_bytes_per_s = NAN;
	if (!add_totals(selection, machine, sample, true))
		add_totals(selection, machine, sample, false);
	return part;
}
