/* The mount table, indexed so that the thousands of mounts of a container host stay cheap. */
#include "internal.h"

#include "ssdtop/base/text.h"
#include "ssdtop/sys/fs.h"
#include "ssdtop/sys/mounts.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#define MAX_SYMLINKS 40 /* as in the kernel */

static int by_superblock(const void *a, const void *b)
{
	struct libmnt_fs *x = (*(struct mount_entry *const *)a)->fs;
	struct libmnt_fs *y = (*(struct mount_entry *const *)b)->fs;

	return COMPARE(mnt_fs_get_devno(x), mnt_fs_get_devno(y))
		       ?: strcmp(mnt_fs_get_source(x) ?: "", mnt_fs_get_source(y) ?: "");
}

static int by_target(const void *a, const void *b)
{
	const struct mount_entry *x = *(struct mount_entry *const *)a;
	const struct mount_entry *y = *(struct mount_entry *const *)b;

	return strcmp(x->target, y->target) ?: COMPARE(x, y);
}

static void index_entries(struct mount_table *table)
{
	struct mount_entry **order = arena_alloc(table->arena, table->count * sizeof(void *));

	for (size_t i = 0; i < table->count; i++)
		order[i] = &table->entries[i];
	qsort(order, table->count, sizeof(void *), by_superblock);
	for (size_t i = 0; i < table->count; i++) {
		if (i && by_superblock(&order[i - 1], &order[i]) == 0) {
			order[i]->filesystem = order[i - 1]->filesystem;
		} else {
			order[i]->filesystem = arena_alloc(table->arena, sizeof(struct filesystem));
			order[i]->filesystem->first_mount = order[i]->fs;
		}
	}
	qsort(order, table->count, sizeof(void *), by_target);
	table->by_target = order;
}

struct mount_table *mount_table_read(struct arena *arena, struct facts *facts)
{
	struct mount_table *table = arena_alloc(arena, sizeof(*table));
	struct libmnt_iter *cursor = mnt_new_iter(MNT_ITER_FORWARD);
	struct libmnt_fs *fs;

	table->arena = arena;
	table->facts =
		facts ?: arena_copy(arena, &(struct facts){ .arena = arena }, sizeof(*facts));
	table->pool_kinds_read = facts ? UINT_MAX : 0;
	table->parsed = mounts_parse();
	while (table->parsed && mnt_table_next_fs(table->parsed, cursor, &fs) == 0) {
		if (mnt_fs_get_target(fs))
			*ARENA_PUSH(arena, table->entries, table->count) =
				(struct mount_entry){ .fs = fs, .target = mnt_fs_get_target(fs) };
	}
	mnt_free_iter(cursor);
	index_entries(table);
	return table;
}

void mount_table_close(struct mount_table *table)
{
	mnt_unref_table(table->parsed);
}

/* A path, as far as it has been walked. */
struct mount_walk {
	char path[PATH_MAX];
	const struct mount_entry *visible, *holder;
	const struct mount_entry *missing_from;
	bool may_readlink;
};

static bool is_local(const struct mount_entry *entry)
{
	static const char *const types[] = { "btrfs", "zfs", "bcachefs", "tmpfs" };
	const char *type = mnt_fs_get_fstype(entry->fs);

	for (size_t i = 0; i < COUNT_OF(types); i++) {
		if (text_equal(type, types[i]))
			return true;
	}
	if (text_equal(type, "overlay"))
		return text_equal(entry->target, "/");
	return major(mnt_fs_get_devno(entry->fs)) && !text_starts_with(type, "fuse");
}

/* Steps onto whatever is mounted at `target`. Returns whether anything is. */
static bool cross_mounts(const struct mount_table *table, struct mount_walk *walk,
			 const char *target)
{
	size_t low = 0, high = table->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (strcmp(table->by_target[middle]->target, target) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	for (; high < table->count && text_equal(table->by_target[high]->target, target); high++) {
		walk->visible = table->by_target[high];
		if (walk->visible->filesystem->state != SOURCES_BEING_READ)
			walk->holder = walk->visible;
	}
	if (high > low && !is_local(walk->visible))
		walk->may_readlink = false;
	return high > low;
}

/* The target of the walk's last step, if that is a symlink. */
static const char *link_at(struct mount_table *table, struct mount_walk *walk)
{
	size_t length = strlen(walk->path);
	char target[PATH_MAX];

	if (!walk->may_readlink || !walk->holder || walk->holder != walk->visible ||
	    (text_starts_with(table->last_real_path, walk->path) &&
	     strchr("/", table->last_real_path[length])))
		return NULL;

	ssize_t size = readlink(walk->path, target, sizeof(target));

	if (size > 0)
		return arena_printf(table->arena, "%.*s", (int)size, target);
	walk->may_readlink = errno == EINVAL;
	if (errno == ENOENT)
		walk->missing_from = walk->holder;
	if (walk->may_readlink)
		table->last_real_path = arena_strdup(table->arena, walk->path);
	return NULL;
}

/* Returns the path to start again with, after a symlink or "..", or NULL at the end. */
static const char *walk_path(struct mount_table *table, struct mount_walk *walk, const char *rest)
{
	cross_mounts(table, walk, "/");
	while (*(rest += strspn(rest, "/"))) {
		const char *name = rest, *slash = strrchr(walk->path, '/');
		int length = (int)strcspn(rest, "/"), dir_length = (int)strlen(walk->path);

		rest += length;
		if (length == 1 && name[0] == '.')
			continue;
		if (length == 2 && text_starts_with(name, ".."))
			return arena_printf(table->arena, "%.*s%s",
					    slash ? (int)(slash - walk->path) : 0, walk->path,
					    rest);
		text_append(walk->path, sizeof(walk->path), "/%.*s", length, name);

		const char *target =
			cross_mounts(table, walk, walk->path) ? NULL : link_at(table, walk);

		if (target)
			return arena_printf(table->arena, "%.*s/%s%s",
					    target[0] == '/' ? 0 : dir_length, walk->path, target,
					    rest);
	}
	return NULL;
}

/* A missing path proves something only if the lookup ran on the mount that the table names. */
static bool is_reachable(const struct mount_entry *entry)
{
	struct statx status;

	return statx(AT_FDCWD, entry->target, AT_STATX_DONT_SYNC, STATX_MNT_ID, &status) == 0 &&
	       (status.stx_mask & STATX_MNT_ID) &&
	       status.stx_mnt_id == (uint64_t)mnt_fs_get_id(entry->fs);
}

static const struct mount_entry *resolve_mount(struct mount_table *table, const char *path,
					       bool may_readlink)
{
	if (!text_starts_with(path, "/"))
		return NULL;
	for (int restarts = 0; restarts < MAX_SYMLINKS; restarts++) {
		struct mount_walk walk = { .may_readlink = may_readlink };

		path = walk_path(table, &walk, path);
		if (path)
			continue;
		/* The kernel shows a path from another mount namespace as if it were one of
		 * ours. */
		if (walk.holder && walk.holder == walk.missing_from && is_reachable(walk.holder))
			break;
		return walk.holder;
	}
	return NULL;
}

const struct mount_entry *mount_holding(struct mount_table *table, const char *path)
{
	return resolve_mount(table, path, true);
}

const struct mount_entry *mount_above(struct mount_table *table, const char *path)
{
	return resolve_mount(table, path, false);
}

static void add_mount(struct facts *facts, struct mount_table *table,
		      const struct mount_entry *entry, bool is_real)
{
	const struct mount_sources *sources = mount_sources(table, entry);
	struct arena *arena = table->arena;

	if (!sources->device)
		return;
	*ARENA_PUSH(arena, facts->stacks.mounts, facts->stacks.mount_count) = (struct mount){
		.path = arena_strdup(arena, entry->target),
		.filesystem = arena_strdup(arena, mnt_fs_get_fstype(entry->fs)),
		.device = sources->device,
		.pool = sources->pool,
		.also_on = sources->also_on,
		.image_on = sources->image_on,
		.is_stacked = sources->is_stacked,
		.id = is_real ? mnt_fs_get_id(entry->fs) : 0,
		.read_only = mnt_fs_get_option(entry->fs, "ro", NULL, NULL) == 0,
		/* btrfs and f2fs list the option also where it is their default. */
		.discards = mnt_fs_get_option(entry->fs, "discard", NULL, NULL) == 0,
	};
}

void probe_mounts(struct facts *facts)
{
	arena_free(facts->stacks.mounts_arena);
	facts->stacks.mounts_arena = arena_new();
	facts->stacks.mounts = NULL;
	facts->stacks.mount_count = 0;

	struct mount_table *table = mount_table_read(facts->stacks.mounts_arena, facts);
	bool is_real = mounts_are_real();

	for (size_t i = 0; i < table->count; i++)
		add_mount(facts, table, &table->entries[i], is_real);
	facts->stacks.held = is_real ? fs_held_devices(table->arena) : (struct name_list){ 0 };
	probe_trim_schedule(&facts->stacks, table);
	mount_table_close(table);
}
