/* The files that a process has open. Reading them may block. */
#pragma once

#include "ssdtop/base/memory.h"
#include "ssdtop/model/process.h"

struct open_file {
	int fd;
	const char *path;              /* raw bytes, as the process sees it */
	char device[DEVICE_NAME_SIZE]; /* the drive or array that holds it; empty if none does */
	bool is_readable, is_writable;
	double size_bytes;     /* NAN: unknown */
	double position_bytes; /* stays 0 under pread() and mmap() */
};

struct open_file_list {
	struct open_file *items; /* regular files and block devices, by descriptor */
	size_t count;
	bool is_cut; /* it has more descriptors than were looked at */
};

/* Returns 0 or a negative errno: -ESRCH if it is gone, -EACCES if it is another user's. */
int open_files_read(struct arena *arena, const struct process_sample *process,
		    struct open_file_list *files);
