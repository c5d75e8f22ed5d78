/* The kernel's mount table, as this process sees it. */
#pragma once

#include "ssdtop/sys/sysfile.h"

struct libmnt_table;

/* Skips malformed lines. The caller unrefs the table, which may be empty or NULL. */
struct libmnt_table *mounts_parse(void);

/* The raw lines of mountinfo, which is much cheaper. */
void mounts_each_line(line_visitor *visit, void *context);

/* A descriptor that signals POLLPRI when the table changes, or a negative errno. */
int mounts_open(void);

/* False if a plain file stands in for the table, as when umockdev replays another machine. */
bool mounts_are_real(void);

struct mount_space {
	uint64_t used_bytes, available_bytes; /* as df has them */
	dev_t device;
};

/* For run_in_child(), as it may hang. False unless `path` leads to the mount with this id. */
bool mounts_read_space(const char *path, int id, struct mount_space *space);

/* Whether our root is on the same filesystem as that of pid 1. */
bool mounts_share_root_with_init(void);
