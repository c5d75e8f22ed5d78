/* What a busy process is moving, as its open descriptors show. Plain data, without pointers. */
#pragma once

#include "ssdtop/model/process.h"

#define MAX_TRANSFERS 6
#define FILE_NAME_SIZE 128

/* What its working thread was doing when it was polled. */
enum transfer_wait { WAIT_UNKNOWN, WAIT_NONE, WAIT_IO, WAIT_SYNC, WAIT_OTHER };

/* NAN or empty where unknown. */
struct transfer {
	int pid;
	char source[DEVICE_NAME_SIZE], target[DEVICE_NAME_SIZE]; /* a drive or an array */
	char file[FILE_NAME_SIZE]; /* its last path component; in recordings only on request */
	double done_percent;       /* of that file */
	double left_s;             /* until its last byte has been read */

	/* Evidence for what limits a copy. */
	double cpu_percent;       /* of one core */
	double passed_file_bytes; /* the size of a file that is new since the previous poll */
	bool uses_remote_file;    /* moves one that is on no block device, such as NFS */
	bool writes_in_sync;      /* O_SYNC or O_DSYNC */
	enum transfer_wait wait;
};

struct transfer_list {
	const struct transfer *items; /* busiest first */
	size_t count;
};
