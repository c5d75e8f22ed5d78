#include "ssdtop/sys/mounts.h"

#include "ssdtop/base/text.h"

#include <fcntl.h>
#include <libmount.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#define MOUNT_TABLE "/proc/self/mountinfo"

static int skip_bad_line(struct libmnt_table *table, const char *file, int line)
{
	(void)table, (void)file, (void)line;
	return 1;
}

struct libmnt_table *mounts_parse(void)
{
	struct libmnt_table *table = mnt_new_table();

	if (table && mnt_table_set_parser_errcb(table, skip_bad_line) == 0)
		mnt_table_parse_file(table, MOUNT_TABLE);
	return table;
}

void mounts_each_line(line_visitor *visit, void *context)
{
	sysfile_each_line(MOUNT_TABLE, visit, context);
}

int mounts_open(void)
{
	return sysfile_open("/proc/self", "mountinfo");
}

bool mounts_are_real(void)
{
	struct statfs status;
	int fd = mounts_open();
	bool is_real = fd >= 0 && fstatfs(fd, &status) == 0 && status.f_type == PROC_SUPER_MAGIC;

	sysfile_close(&fd);
	return is_real;
}

/* statfs on a path would trigger an automount; O_PATH without O_DIRECTORY does not. The descriptor
 * is the child's alone, so it bypasses the wrappers of sanitizers, which track descriptors. */
bool mounts_read_space(const char *path, int id, struct mount_space *space)
{
	int fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	struct statx file = { 0 };
	struct statfs status;

	if (fd < 0)
		return false;

	bool is_read = syscall(SYS_statx, fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_MNT_ID,
			       &file) == 0 &&
		       file.stx_mnt_id == (uint64_t)id && fstatfs(fd, &status) == 0;

	syscall(SYS_close, fd);
	if (!is_read || status.f_bfree > status.f_blocks)
		return false;
	*space = (struct mount_space){
		.used_bytes = (status.f_blocks - status.f_bfree) * (uint64_t)status.f_frsize,
		.available_bytes = status.f_bavail * (uint64_t)status.f_frsize,
		.device = makedev(file.stx_dev_major, file.stx_dev_minor),
	};
	return space->used_bytes || space->available_bytes;
}

static bool root_device(const char *table_path, dev_t *device)
{
	struct libmnt_table *table = mnt_new_table_from_file(table_path);
	struct libmnt_iter *cursor = mnt_new_iter(MNT_ITER_FORWARD);
	bool found = false;

	for (struct libmnt_fs *entry; table && mnt_table_next_fs(table, cursor, &entry) == 0;) {
		if (text_equal(mnt_fs_get_target(entry), "/")) {
			*device = mnt_fs_get_devno(entry);
			found = true;
		}
	}
	mnt_free_iter(cursor);
	mnt_unref_table(table);
	return found;
}

bool mounts_share_root_with_init(void)
{
	dev_t ours, inits;

	return root_device("/proc/1/mountinfo", &inits) && root_device(MOUNT_TABLE, &ours) &&
	       ours == inits;
}
