/* What the files of src/monitor/processes share. */
#pragma once

#include "ssdtop/model/process.h"
#include "ssdtop/model/sample.h"
#include "ssdtop/sys/procfs.h"

#include <fcntl.h>
#include <stdatomic.h>

/* account.c: one process's counters, and what it has itself moved between two polls. */

enum account_state {
	ACCOUNT_UNREAD, /* the next poll only sets the baseline */
	ACCOUNT_OPEN,
	ACCOUNT_KERNEL,
	ACCOUNT_GONE,
};

struct io_account {
	int pid, parent_pid;
	enum account_state state;
	struct proc_files files;
	bool was_denied;      /* EACCES or EPERM at the last poll */
	uint64_t start_ticks; /* 0 until it has moved something */
	uint64_t reaped_mark;
	struct io_bytes total;       /* its reaped children's included */
	struct io_bytes reaped;      /* of children reaped since the previous poll */
	struct io_bytes threads_max; /* upper bound on its live threads' sum at that poll */
};

/* All bytes of a process that started after monitoring began are counted. */
struct io_account account_new(int pid, bool is_new);

/* False if neither it nor a reaped child has moved anything, or it cannot be read. `name` is set
 * only where it is true. */
bool account_update(struct io_account *account, const char *proc_dir, struct io_bytes *moved,
		    char name[PROCESS_NAME_SIZE]);

/* system.c: what the kernel counts for the whole machine: unwritten pages, traffic and I/O
 * pressure. */

enum io_direction { IO_READS, IO_WRITES, IO_DIRECTION_COUNT };

/* What all processes together asked of storage. Infinite where the kernel does not tell. */
struct system_io {
	double bytes[IO_DIRECTION_COUNT];
	double dirtied_bytes; /* the part of the writes that went into RAM */
};

struct system_meter;

struct system_meter *system_meter_open(const char *proc_dir);
void system_meter_close(struct system_meter *meter);

/* Both results are since the last call. Never blocks. */
struct system_sample system_meter_take(struct system_meter *meter, double interval_s,
				       struct system_io *system_io);

/* tracker.c: finds the processes behind the machine's traffic, reading as few as it can. May
 * block. */

#define MAX_STUCK 4
#define MAX_PROCESS_ROWS 96

struct tracker_request {
	double from_s, until_s; /* between two requests, the machine has moved nothing */
	struct system_io system_io;
	int stuck_pids[MAX_STUCK]; /* not to be read; 0: none */
};

struct tracker;

/* Reads nothing yet. `sys_dir` is for cgroups and the names of devices. */
struct tracker *tracker_new(const char *proc_dir, const char *sys_dir);
void tracker_free(struct tracker *tracker);

/* The first scan only sets the baselines. The lists are valid until the next one. */
struct process_list tracker_scan(struct tracker *tracker, const struct tracker_request *request);
struct transfer_list tracker_transfers(const struct tracker *tracker);

/* Whose files it is reading, or 0. For any thread. */
int tracker_current_pid(const struct tracker *tracker);

/* attribution.c: which drive a process's bytes went to. A cgroup's io.stat counts by device, for
 * all its processes together: if all that it read came from one drive, so did all that each of them
 * read. */

struct attribution;

struct attribution *attribution_new(const char *proc_dir, const char *sys_dir);
void attribution_free(struct attribution *attribution);

/* Names the drive in the busiest rows, where that is certain. One whose reads and writes went
 * different ways becomes two. Rows come and stay busiest first; returns their new count. */
size_t attribution_apply(struct attribution *attribution, const struct tracker_request *request,
			 struct process_sample rows[MAX_PROCESS_ROWS], size_t count);

/* merge.c: tracing sees a buffered write only when a kernel thread writes it back. /proc knows who
 * made it. */

struct process_merge {
	struct process_sample *items; /* its owner frees this */
	size_t capacity;
};

/* The traced rows, and the writes among `counted` that they leave unexplained. The list is valid
 * until the next call. */
struct process_list process_merge(struct process_merge *merge, struct process_list traced,
				  struct process_list counted);

/* pid_table.c: the processes that exist, kept up to date without listing /proc each time. */

struct process {
	struct io_account account;
	uint64_t cpu_ns;       /* when its counters were last read */
	double polled_until_s; /* up to when all that it moved has been seen */
	double unattributed_bytes[IO_DIRECTION_COUNT]; /* the machine's count at that time */
	double watched_until_s;                        /* it is young, or has moved data lately */
	double counted_bytes[IO_DIRECTION_COUNT];      /* already reported for exited children */
	char user[USER_NAME_SIZE];                     /* empty until it has moved data */
};

struct pid_table {
	const char *proc_dir;
	struct process *processes; /* by pid */
	size_t count, capacity;
	bool shows_our_pids; /* so that syscalls accept them */
	int load_fd;
	int newest_pid, settled_pid;
	double listed_s;
};

void pid_table_open(struct pid_table *pids, const char *proc_dir, double now_s);
void pid_table_close(struct pid_table *pids);

/* Drops those that are gone, and adds a copy of `initial` for each new one. */
void pid_table_update(struct pid_table *pids, const struct process *initial, double now_s);

struct process *pid_table_find(const struct pid_table *pids, int pid); /* or NULL */

/* The CPU time that a process has used, which takes a tenth of the time of reading a file. Returns
 * 0 or a negative errno: -ESRCH if it is gone. */
int pid_table_cpu_ns(const struct pid_table *pids, int pid, uint64_t *cpu_ns);

/* open_files.c: where open files are stored. */

#define MAX_DESCRIPTORS 1024
#define MAX_KNOWN_STORAGE 8

struct storage {
	dev_t number;
	uint64_t mount_id;
	double expires_s;
	char device[DEVICE_NAME_SIZE]; /* the drive or array, or empty */
	bool is_in_memory;
	uint64_t device_bytes; /* the size of a block device that is itself open */
};

/* Zeroed, it is empty. */
struct storage_cache {
	struct storage items[MAX_KNOWN_STORAGE];
};

struct storage storage_of(struct storage_cache *cache, const char *proc_dir, int pid,
			  const struct proc_descriptor *file, double now_s);

static inline bool descriptor_is_readable(const struct proc_descriptor *file)
{
	return (file->flags & O_ACCMODE) != O_WRONLY;
}

static inline bool descriptor_is_writable(const struct proc_descriptor *file)
{
	return (file->flags & O_ACCMODE) != O_RDONLY;
}

/* transfers.c: which files a busy process moves, found by comparing polls of its descriptors. */

struct transfers;

struct transfers *transfers_new(const char *proc_dir); /* which must outlive it */
void transfers_free(struct transfers *transfers);

/* False if it is not due, cannot be read, or has only now got its baseline. */
bool transfers_poll(struct transfers *transfers, const struct process *process, double now_s,
		    struct transfer *transfer);

/* watcher.c: fills in a sample's `system`, `processes` and `transfers`. */

struct process_watcher;

/* The directories are PROC_ROOT and SYS_ROOT, and must outlive it. Never fails. */
struct process_watcher *process_watcher_new(const char *proc_dir, const char *sys_dir);
void process_watcher_free(struct process_watcher *watcher); /* accepts NULL; never waits */

/* Waits a few milliseconds for the thread that reads the processes' files. What it finds after that
 * comes with a later sample. The list is valid until the next call. */
void process_watcher_fill(struct process_watcher *watcher, struct sample *sample);
