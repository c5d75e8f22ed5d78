/* What a busy process is moving, as its open descriptors show. Plain data, without pointers. */
#pragma once

#include "ssdtop/model/process.h"

#define MAX_TRANSFERS 6
#define FILE_NAME_SIZE 128

/* What the process was doing when it was polled. */
enum transfer_wait {
	WAIT_UNKNOWN, /* also while it waits for a child, which may do the work */
	WAIT_NONE,
	WAIT_IO,
	WAIT_SYNC,
	WAIT_THROTTLED, /* the kernel holds it back until more has been written out */
	WAIT_OTHER,
	WAIT_COUNT
};

enum write_mode { WRITE_BUFFERED, WRITE_DIRECT, WRITE_SYNC };

/* NAN or empty where unknown. */
struct transfer {
	int pid;
	char source[DEVICE_NAME_SIZE], target[DEVICE_NAME_SIZE]; /* a drive or an array */
	char file[FILE_NAME_SIZE]; /* its last path component; in recordings only on request */
	double done_percent;       /* of that file */
	double left_s;             /* until its last byte has been read */

	/* Evidence for what limits a copy. */
	double cpu_percent;      /* of one core */
	double file_bytes;       /* the size of the file in hand, so far */
	bool is_new_file;        /* it was not open at the previous poll */
	bool uses_other_storage; /* a file is on no one drive or array, as with NFS */
	enum write_mode mode;
	enum transfer_wait wait;
};

/* Those that were polled in the interval. Each is polled a few times a second at most. */
struct transfer_list {
	const struct transfer *items;
	size_t count;
};
