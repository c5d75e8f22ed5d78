/* The note on a filesystem that is nearly full. */
#include "internal.h"

#include "ssdtop/advice/advice.h"
#include "ssdtop/base/text.h"
#include "ssdtop/base/units.h"

#include <math.h>

#define STALE_FREE_RATIO 1.1 /* the note is written again when its free space is this far off */

static bool is_full(const struct filesystem_space *filesystem)
{
	return filesystem_used_percent(filesystem) >= SPACE_FULL_PERCENT;
}

/* The one with the shortest path, or NULL. What cannot be written cannot run out of space. */
static const struct mount *writable_mount(const struct machine *machine, const char *top)
{
	for (size_t i = 0; i < machine->stacks.mount_count; i++) {
		const struct mount *mount = &machine->stacks.mounts[i];

		if (!mount->read_only && mount_has_space_of(mount, top))
			return mount;
	}
	return NULL;
}

/* Its uppermost array, or else its drives. */
static struct name_list holders_of(struct rule_context *ctx, const char *top)
{
	struct name_list stack = stack_data_below(ctx->arena, ctx->machine, top), drives = { 0 };

	for (size_t i = 0; i < stack.count; i++) {
		if (machine_array(ctx->machine, stack.names[i]))
			return (struct name_list){ &stack.names[i], 1 };
		if (machine_drive(ctx->machine, stack.names[i]))
			name_list_add(ctx->arena, &drives, stack.names[i]);
	}
	return drives;
}

static const char *advice_for(const struct mount *mount)
{
	if (path_is_for_booting(mount->path))
		return "Remove old kernels, or the next update may fail.";
	if (text_equal(mount->filesystem, "btrfs") || text_equal(mount->filesystem, "zfs"))
		return "Delete or move files or old snapshots; writes fail once it is full.";
	return "Delete or move files; writes fail once it is full.";
}

void advice_add_space_findings(struct machine *machine, struct filesystem_list filesystems)
{
	struct rule_context ctx = { machine, machine->arena, "filesystem-full", NULL };

	for (size_t i = 0; i < filesystems.count; i++) {
		const struct filesystem_space *filesystem = &filesystems.items[i];
		const struct mount *mount =
			is_full(filesystem) ? writable_mount(machine, filesystem->name) : NULL;

		if (!mount)
			continue;

		struct name_list holders = holders_of(&ctx, mount_top(mount));
		const char *text =
			arena_printf(ctx.arena, "%s on %s is %.0f %% full, with %s free.",
				     mount->path, format_name_list(ctx.arena, holders),
				     round(filesystem_used_percent(filesystem)),
				     format_capacity(filesystem->available_bytes).text);

		rule_add_devices(&ctx,
				 rule_report(&ctx, SEVERITY_NOTE, NULL, text, advice_for(mount)),
				 holders);
	}
}

uint64_t advice_space_stamp(struct filesystem_list filesystems)
{
	uint64_t stamp = 0;

	for (size_t i = 0; i < filesystems.count; i++) {
		const struct filesystem_space *filesystem = &filesystems.items[i];

		if (!is_full(filesystem))
			continue;

		double free_step = log1p(filesystem->available_bytes) / log(STALE_FREE_RATIO);

		stamp += hash_text(HASH_START, filesystem->name) + (uint64_t)free_step * 101 +
			 (uint64_t)round(filesystem_used_percent(filesystem));
	}
	return stamp;
}
