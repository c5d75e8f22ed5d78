#include "ssdtop/sys/self.h"

#include "ssdtop/base/text.h"
#include "ssdtop/sys/sysfile.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define INITIAL_PID_NAMESPACE "pid:[4026531836]" /* fixed in the kernel */

bool self_has_capability(int capability)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };

	return syscall(SYS_capget, &header, sets) == 0 &&
	       sets[CAP_TO_INDEX(capability)].effective & 1U << capability % 32;
}

bool self_is_in_host_user_namespace(void)
{
	char map[64];

	/* The initial namespace maps every uid. A kernel without namespaces has no such file. */
	return !sysfile_text("/proc/self", "uid_map", map, sizeof(map)) ||
	       strstr(map, " 4294967295");
}

bool self_is_in_host_pid_namespace(void)
{
	char namespace[64];

	sysfile_link_name("/proc/self/ns", "pid", namespace, sizeof(namespace));
	return text_equal(namespace, INITIAL_PID_NAMESPACE);
}

uint64_t self_cpu_wait_ns(void)
{
	char line[128];

	sysfile_text("/proc/thread-self", "schedstat", line, sizeof(line));

	const char *second = strchr(line, ' ');

	return second ? strtoull(second, NULL, 10) : 0;
}

/* AT_EMPTY_PATH would need CAP_DAC_READ_SEARCH. */
int self_link_fd(int fd, int dir_fd, const char *name)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	return linkat(AT_FDCWD, path, dir_fd, name, AT_SYMLINK_FOLLOW);
}

/* The link itself is the last resort, since a process that is started from it is named "exe". */
void self_program_path(char *path, size_t size)
{
	ssize_t length = readlink("/proc/self/exe", path, size - 1);

	path[length > 0 ? length : 0] = '\0';
	if (access(path, X_OK) != 0)
		text_copy(path, size, "/proc/self/exe");
}
