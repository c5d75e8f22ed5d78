/* Adds volumes, arrays and mounts to the tree, and links them through every layer to their
 * drives. */
#include "internal.h"

#include "ssdtop/base/text.h"

#include <stdlib.h>
#include <string.h>

static struct name_list copy_names(struct arena *arena, struct name_list source)
{
	struct name_list copy = { 0 };

	for (size_t i = 0; i < source.count; i++)
		name_list_add(arena, &copy, source.names[i]);
	return copy;
}

static void add_volume(struct builder *builder, struct volume volume)
{
	struct arena *arena = builder->arena;
	struct stacks *stacks = &builder->machine->stacks;

	volume.name = arena_strdup(arena, volume.name);
	volume.label = arena_strdup(arena, volume.label);
	volume.below = copy_names(arena, volume.below);
	volume.side = copy_names(arena, volume.side);
	*ARENA_PUSH(arena, stacks->volumes, stacks->volume_count) = volume;
}

static void add_members(struct builder *builder, struct arena *scratch, struct array *array,
			const struct array *source)
{
	struct arena *arena = builder->arena;
	const struct machine *machine = builder->machine;
	struct name_list all = { 0 };

	array->members = arena_alloc(arena, source->member_count * sizeof(*array->members));
	for (size_t i = 0; i < source->member_count; i++) {
		struct member *member = &array->members[i];
		struct name_list drives = stack_drives(scratch, machine, source->members[i].device);

		member->device = arena_strdup(arena, source->members[i].device);
		member->state = source->members[i].state;
		member->role = arena_strdup(arena, source->members[i].role);
		member->drive = drives.count == 1 ? machine_drive(machine, drives.names[0]) : NULL;
		/* A vanished member leaves only its name, which may be a partition's. */
		if (member->state == MEMBER_FAILED && !member->drive &&
		    !machine_volume(machine, member->device))
			continue;
		for (size_t j = 0; j < drives.count; j++)
			name_list_add(arena, &all, drives.names[j]);
	}
	array->drive_names = all.names;
	array->drive_count = all.count;
}

static void add_array(struct builder *builder, struct arena *scratch, const struct array *source)
{
	struct arena *arena = builder->arena;
	struct machine *machine = builder->machine;
	struct array *array = arena_alloc(arena, sizeof(*array));
	int margin;

	*array = *source;
	array->name = arena_strdup(arena, source->name);
	array->level = arena_strdup(arena, source->level);
	array->container = arena_strdup(arena, source->container);
	array->sync.action = arena_strdup(arena, source->sync.action);
	add_members(builder, scratch, array, source);
	if (array->state == ARRAY_DEGRADED && array_margin(array, &margin) && margin < 0)
		array->state = ARRAY_FAILED;
	array->degraded = array->state == ARRAY_DEGRADED || array->state == ARRAY_FAILED;
	array->ceiling_bytes_per_s = array_ceiling(machine, array).bytes_per_s;
	*ARENA_PUSH(arena, machine->arrays, machine->array_count) = array;
}

/* These compare pointers into one array, and break ties by position, so the sort is stable. */
static int compare_paths(const void *a, const void *b)
{
	const struct mount *x = *(struct mount *const *)a, *y = *(struct mount *const *)b;

	return strcmp(x->path, y->path) ?: (x > y) - (x < y);
}

static int compare_path_lengths(const void *a, const void *b)
{
	const struct mount *x = *(struct mount *const *)a, *y = *(struct mount *const *)b;

	return (int)strlen(x->path) - (int)strlen(y->path) ?: (x > y) - (x < y);
}

/* Shortest path first: "/" matters more than what is mounted deep below it. A later mount on the
 * same path replaces the one that it hides. */
static void sort_mounts(struct arena *scratch, struct mount *mounts, size_t *count)
{
	struct mount *copy = ARENA_COPY(scratch, mounts, *count);
	struct mount **order = arena_alloc(scratch, *count * sizeof(void *));
	size_t kept = 0;

	for (size_t i = 0; i < *count; i++)
		order[i] = &copy[i];
	qsort(order, *count, sizeof(void *), compare_paths);
	for (size_t i = 0; i < *count; i++) {
		if (kept && text_equal(order[kept - 1]->path, order[i]->path))
			*order[kept - 1] = *order[i];
		else
			order[kept++] = order[i];
	}
	qsort(order, kept, sizeof(void *), compare_path_lengths);
	for (size_t i = 0; i < kept; i++)
		mounts[i] = *order[i];
	*count = kept;
}

static void add_layers_below(struct arena *arena, const struct machine *machine,
			     struct name_list *all, struct name_list tops)
{
	for (size_t i = 0; i < tops.count; i++) {
		struct name_list stack = stack_below(arena, machine, tops.names[i]);

		for (size_t j = 0; j < stack.count; j++)
			name_list_add(arena, all, stack.names[j]);
	}
}

static void add_mount(struct builder *builder, struct arena *scratch, struct mount mount)
{
	struct arena *arena = builder->arena;
	struct machine *machine = builder->machine;
	struct name_list stack = stack_below(scratch, machine, mount_top(&mount));
	bool is_on_known_device = false;

	add_layers_below(scratch, machine, &stack, mount.also_on);
	add_layers_below(scratch, machine, &stack, mount.image_on);
	mount.also_on = copy_names(arena, mount.also_on);
	mount.image_on = copy_names(arena, mount.image_on);
	mount.path = arena_strdup(arena, mount.path);
	mount.filesystem = arena_strdup(arena, mount.filesystem);
	mount.device = arena_strdup(arena, mount.device);
	mount.pool = arena_strdup(arena, mount.pool);
	for (size_t i = 0; i < machine->drive_count; i++) {
		struct drive *drive = machine->drives[i];

		if (name_list_has(stack, drive->name)) {
			*ARENA_PUSH(arena, drive->mounts, drive->mount_count) = mount;
			is_on_known_device = true;
		}
	}
	for (size_t i = 0; i < machine->array_count; i++) {
		struct array *array = machine->arrays[i];

		if (name_list_has(stack, array->name)) {
			*ARENA_PUSH(arena, array->mounts, array->mount_count) = mount;
			is_on_known_device = true;
		}
	}
	if (is_on_known_device)
		*ARENA_PUSH(arena, machine->stacks.mounts, machine->stacks.mount_count) = mount;
}

static bool is_held(const struct drive *drive, struct name_list held)
{
	bool is_found = name_list_has(held, drive->name);

	for (size_t i = 0; i < drive->partition_count; i++)
		is_found |= name_list_has(held, drive->partitions[i].name);
	return is_found && !drive->mount_count && drive_is_unpluggable(drive);
}

void builder_add_stacks(struct builder *builder)
{
	const struct stack_facts *facts = &builder->facts->stacks;
	struct machine *machine = builder->machine;
	struct arena *scratch = arena_new();

	for (size_t i = 0; i < facts->volume_count; i++)
		add_volume(builder, facts->volumes[i]);
	for (size_t i = 0; i < facts->array_count; i++)
		add_array(builder, scratch, &facts->arrays[i]);
	for (size_t i = 0; i < facts->mount_count; i++)
		add_mount(builder, scratch, facts->mounts[i]);
	for (size_t i = 0; i < machine->drive_count; i++) {
		struct drive *drive = machine->drives[i];

		sort_mounts(scratch, drive->mounts, &drive->mount_count);
		drive->is_held = is_held(drive, facts->held);
	}
	for (size_t i = 0; i < machine->array_count; i++)
		sort_mounts(scratch, machine->arrays[i]->mounts, &machine->arrays[i]->mount_count);
	sort_mounts(scratch, machine->stacks.mounts, &machine->stacks.mount_count);
	machine->stacks.trim_schedule = facts->trim_schedule;
	arena_free(scratch);
}
