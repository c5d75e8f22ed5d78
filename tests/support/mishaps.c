/* Preloaded, this makes the system misbehave. With $CLOCK_STEP_S the date jumps that far, 50 ms
 * after the start. With $SHORT_IO_BYTES, no read or write of a stored file moves more. Reading
 * a link whose path starts with $HANGING_LINK never returns. */
#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

#define STEP_AFTER_S 0.05

static long step_s;
static size_t max_bytes;
static double started_s;

static double monotonic_s(void)
{
	struct timespec now;

	syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

__attribute__((constructor)) static void read_settings(void)
{
	step_s = strtol(getenv("CLOCK_STEP_S") ?: "0", NULL, 10);
	max_bytes = strtoul(getenv("SHORT_IO_BYTES") ?: "0", NULL, 10);
	started_s = monotonic_s();
}

/* The kernel's own files always come whole. */
static size_t shortened(int fd, size_t size)
{
	struct statfs filesystem;
	struct stat file;

	if (!max_bytes || size <= max_bytes || fstat(fd, &file) < 0 || !S_ISREG(file.st_mode) ||
	    fstatfs(fd, &filesystem) < 0 || filesystem.f_type == SYSFS_MAGIC ||
	    filesystem.f_type == PROC_SUPER_MAGIC)
		return size;
	return max_bytes;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *now)
{
	int result = (int)syscall(SYS_clock_gettime, clock, now);

	if (result == 0 && clock == CLOCK_REALTIME && monotonic_s() > started_s + STEP_AFTER_S)
		now->tv_sec += step_s;
	return result;
}

time_t time(time_t *copy)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	if (copy)
		*copy = now.tv_sec;
	return now.tv_sec;
}

ssize_t read(int fd, void *bytes, size_t size)
{
	return syscall(SYS_read, fd, bytes, shortened(fd, size));
}

ssize_t write(int fd, const void *bytes, size_t size)
{
	return syscall(SYS_write, fd, bytes, shortened(fd, size));
}

ssize_t readlink(const char *path, char *target, size_t size)
{
	const char *hanging = getenv("HANGING_LINK");

	while (hanging && strncmp(path, hanging, strlen(hanging)) == 0)
		pause();
	return syscall(SYS_readlinkat, AT_FDCWD, path, target, size);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
