/* What the kernel says about this process and thread. */
#pragma once

#include <linux/capability.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whether it is in this thread's effective set, within its own user namespace. */
bool self_has_capability(int capability);

/* These are false in most containers. */
bool self_is_in_host_user_namespace(void);
bool self_is_in_host_pid_namespace(void);

/* Time that this thread has spent runnable but not running. 0 on a kernel without schedstat. */
uint64_t self_cpu_wait_ns(void);

/* A path from which this program can be run again, even once its file has been replaced. */
void self_program_path(char *path, size_t size);

/* Gives a name to a file opened with O_TMPFILE. Returns 0, or -1 with errno set. */
int self_link_fd(int fd, int dir_fd, const char *name);
