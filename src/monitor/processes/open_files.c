#include "ssdtop/monitor/open_files.h"

#include "internal.h"

#include "ssdtop/base/text.h"
#include "ssdtop/probe/locate.h"
#include "ssdtop/sys/block.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#define STORAGE_TTL_S 30 /* device numbers and mount ids are reused */
#define UNLISTED_TTL_S 0.1

/* False if its mount is not listed. */
static bool find_storage(struct storage *storage, const char *proc_dir, int pid,
			 const struct proc_descriptor *file)
{
	struct arena *arena = arena_new();
	struct proc_mount mount = file->is_device ? (struct proc_mount){ file->number, false }
						  : proc_find_mount(proc_dir, pid, file->mount_id);
	const char *name = file->is_device ? block_by_number(arena, file->number) : NULL;

	storage->is_in_memory = mount.is_in_memory || !mount.filesystem;
	if (!storage->is_in_memory)
		text_copy(storage->device, sizeof(storage->device),
			  locate_holder(arena, mount.filesystem) ?: "");
	if (name)
		storage->device_bytes = block_sectors_as_bytes(block_dir(arena, name), "size");
	arena_free(arena);
	return mount.filesystem;
}

struct storage storage_of(struct storage_cache *cache, const char *proc_dir, int pid,
			  const struct proc_descriptor *file, double now_s)
{
	struct storage *oldest = cache->items;

	for (struct storage *known = oldest; known < cache->items + MAX_KNOWN_STORAGE; known++) {
		if (known->number == file->number && known->mount_id == file->mount_id &&
		    known->expires_s > now_s)
			return *known;
		if (known->expires_s < oldest->expires_s)
			oldest = known;
	}

	struct storage found = { file->number, file->mount_id, .expires_s = now_s + STORAGE_TTL_S };

	/* A process that has just exited lists no mounts, so that answer is not kept for long. */
	if (!find_storage(&found, proc_dir, pid, file))
		found.expires_s = now_s + UNLISTED_TTL_S;
	*oldest = found;
	return found;
}

int open_files_read(struct arena *arena, const struct process_sample *process,
		    struct open_file_list *files)
{
	struct proc_descriptors descriptors = { 0 };
	struct storage_cache cache = { 0 };
	struct proc_stat status;
	int pid = process->pid;

	*files = (struct open_file_list){ 0 };
	if (proc_read_stat(PROC_ROOT, pid, PROC_FILES_CLOSED, &status) < 0 || status.state == 'Z' ||
	    (process->start_ticks && status.start_ticks != process->start_ticks))
		return -ESRCH;

	int failure = proc_read_descriptors(PROC_ROOT, pid, MAX_DESCRIPTORS, &descriptors);

	for (size_t i = 0; i < descriptors.count; i++) {
		const struct proc_descriptor *descriptor = &descriptors.items[i];
		struct storage storage = storage_of(&cache, PROC_ROOT, pid, descriptor, 0);
		struct open_file file = {
			.fd = descriptor->fd,
			.path = proc_read_link(arena, PROC_ROOT, pid,
					       arena_printf(arena, "fd/%d", descriptor->fd)),
			.is_readable = descriptor_is_readable(descriptor),
			.is_writable = descriptor_is_writable(descriptor),
			.size_bytes = (double)(storage.device_bytes ?: descriptor->size_bytes),
			.position_bytes = (double)descriptor->position_bytes,
		};

		text_copy(file.device, sizeof(file.device), storage.device);
		if (text_starts_with(file.path, "/"))
			*ARENA_PUSH(arena, files->items, files->count) = file;
	}
	files->is_cut = descriptors.listed_count > MAX_DESCRIPTORS;
	free(descriptors.items);
	return failure == -ENOENT ? -ESRCH : failure;
}
