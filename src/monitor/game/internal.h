/* Follows a game's processes, and finds when its threads wait for a drive. */
#pragma once

#include "ssdtop/model/machine.h"
#include "ssdtop/model/sample.h"
#include "ssdtop/monitor/counters.h"
#include "ssdtop/sys/procfs.h"

/* follower.c: the thread that polls, since a read in /proc may block. */

struct follower;

/* With `has_orphans`, ssdtop is the subreaper of `pid`'s descendants. NULL without a thread. */
struct follower *follower_start(int pid, bool has_orphans, const struct machine *machine,
				double time_s);
void follower_free(struct follower *follower); /* never waits; accepts NULL */

void follower_set_machine(struct follower *follower, const struct machine *machine);
struct game_sample follower_take(struct follower *follower, const struct sample *drives,
				 double time_s);

/* Ends the open spans, for the last take. The hints are valid until follower_free(). */
struct frame_log_hints follower_stop(struct follower *follower);

/* spans.c: turns the polls of one thread into spans. No I/O. */

#define MAX_SOURCES 8
#define NO_SOURCE (-1)
#define MIN_BURST_REQUESTS 8

enum thread_state {
	THREAD_RUNNING, /* or waiting for a CPU */
	THREAD_DRIVE,
	THREAD_TIMER,
	THREAD_LOCK,
	THREAD_KERNEL,
	THREAD_UNREAD,      /* there was no need to read it */
	THREAD_MAYBE_DRIVE, /* never in a step: its reads and the drives then decide */
};

/* From the name in "wchan". THREAD_UNREAD if the name alone does not tell. */
enum thread_state thread_state_of(const char *wchan);

/* What a thread did between two polls. */
struct thread_step {
	double from_s, until_s;
	double run_s, queued_s;
	double timeslices; /* NAN if the thread was not polled at `from_s` */
	double read_bytes, read_calls, written_bytes;
	bool is_writing;         /* its latest I/O was a write */
	enum thread_state state; /* at `until_s` */
	int source;              /* the drives that most likely served it, or NO_SOURCE */
	unsigned ruled_out;      /* a bit for each source that cannot have */
	struct io_counts counts; /* their change in the step */
	double proven_s;         /* of waiting, by those counts; set by span_find_wait() */
};

static inline bool step_is_blocked(const struct thread_step *step)
{
	return step->timeslices == 0 && step->run_s == 0;
}

/* It wrote and slept many times, as with an fsync after each write. */
static inline bool step_may_be_saving(const struct thread_step *step)
{
	return step->timeslices >= MIN_BURST_REQUESTS &&
	       step->written_bytes >= MIN_BURST_REQUESTS * 4096;
}

/* A span, before it is given names. */
struct found_span {
	enum span_kind kind;
	double from_s, until_s, waited_s;
	int source;
	double read_bytes, read_calls;
	double slack_s; /* it may have been this much earlier or later */
};

struct open_wait {
	struct thread_step onset; /* in which it began */
	bool has_parts;           /* an earlier part of it has been reported */
	/* Between the first and the last poll that saw it. */
	double from_s, until_s, waited_s;
	double read_bytes, written_bytes, timeslices;
	double working_s; /* the steps in which the thread ran at all */
	bool starts_blocked, ends_blocked;
	/* The evidence: time that the drive's counters prove, and polls that found it asleep. */
	double proven_s;
	double request_s; /* of its first request, if the drive had no other */
	int hit_count;
	double source_s[MAX_SOURCES], ruled_out_s[MAX_SOURCES];
	double read_calls;
	bool is_writing;
};

struct open_hold {
	struct found_span span;
	double proven_s;
	bool matters; /* however short */
};

/* Starts zeroed. */
struct span_finder {
	struct thread_step last;
	double timeslices_per_s; /* a moving mean, outside waits */
	bool is_waiting, is_held;
	struct open_wait wait;
	struct open_hold hold;
};

/* Each returns whether it has filled `span`. */
bool span_find_wait(struct span_finder *finder, struct thread_step *step, struct found_span *span);

/* For the main thread, before span_find_wait(). A short hold counts only if `others_wait`. */
bool span_find_hold(struct span_finder *finder, const struct thread_step *step, bool others_wait,
		    struct found_span *span);

/* sources.c: the drives behind a game's files. A source is those of one filesystem. */

/* How the drive's counters are read, and the array that it is in. */
struct drive_facts {
	const char *name, *array;
	struct name_list counter_names;
};

struct source {
	struct name_list drives;
	const char *name; /* "nvme0n1", their array, or "sda+sdb" */
	struct counters *counters;
	struct io_counts change;
	bool has_open_files; /* not only mapped ones, as libraries are */
	double read_bytes;   /* by the game */
};

struct sources {
	struct arena *arena;
	const struct drive_facts *drives;
	size_t drive_count;
	struct source items[MAX_SOURCES];
	int count;
	struct known_filesystem {
		dev_t number;
		int source;
	} * filesystems;
	size_t filesystem_count;
	struct name_list open_logs;
};

/* Returns whether the process has a GPU open. */
bool sources_add_process(struct sources *sources, int pid);
void sources_release(struct sources *sources);

void sources_poll(struct sources *sources);

/* Finds the source of a step's reads or wait. `game_bytes` is what all threads read in it. */
void sources_pick(struct sources *sources, struct thread_step *step, double game_bytes);

/* Their drives, the most read first. Returns the count. */
size_t sources_list_drives(const struct sources *sources, const char *names[MAX_GAME_DRIVES]);

/* threads.c: polls the threads of one process. */

struct span_list {
	struct thread_span *items;
	size_t count, capacity;
};

/* Joins a gap to the one before it. Past a limit, one SPAN_UNWATCHED stands for all the rest. */
void span_list_add(struct span_list *spans, const struct thread_span *span);

/* One poll of the game. */
struct game_poll {
	struct sources *sources;
	struct span_list *spans;
	double from_s, until_s;
	double budget; /* reads of threads' files that may still be made */

	/* Results. */
	bool has_polled_sources;
	bool has_read, has_written, has_unplaced_reads;
	bool is_waiting, wants_fast_poll;
	bool has_woken; /* the main thread, from a long sleep */
};

void game_poll_add_gap(struct game_poll *poll, enum span_kind kind, double from_s);

struct threads;

struct threads *threads_open(int pid, double started_s);
void threads_close(struct threads *threads, struct game_poll *poll); /* accepts NULL */

void threads_note_exec(struct threads *threads, double now_s);

/* `is_game` says that its first thread is the game's main thread. False if it cannot be read. */
bool threads_poll(struct threads *threads, bool is_game, struct game_poll *poll);

/* tree.c: the processes below a pid, and which of them is the game itself. */

#define MAX_GAME_PROCESSES 1024

struct game_process {
	int pid;
	struct proc_files files;
	int schedule_fd;
	struct proc_stat stat;
	double started_s, scanned_s;
	double files_due_s;
	uint64_t files_progress; /* of its CPU time, when its files were last listed */
	struct proc_schedule schedule;
	uint64_t read_bytes, sleeps; /* the latter only while its first thread is busy */
	double read_s;               /* when it was last seen to have read */
	double cpu, pacing; /* moving means: CPUs in use; 1 if it wakes as a frame loop does */
	bool has_gpu;
	struct threads *threads; /* NULL while it is not polled */
};

struct game_tree {
	int root_pid;
	bool has_orphans;
	int newest_pid_fd, newest_pid;
	int *known_pids; /* every process of the machine at the last listing, ascending */
	size_t known_count;
	struct game_process *processes;
	size_t count, capacity;
	int game_pid;
};

void game_tree_start(struct game_tree *tree, int root_pid, bool has_orphans, double now_s);
void game_tree_release(struct game_tree *tree, struct game_poll *poll);

/* Finds new and ended processes, lists files that are due, and decides which to poll. */
void game_tree_scan(struct game_tree *tree, struct game_poll *poll);
struct game_process *game_tree_find(const struct game_tree *tree, int pid);
bool game_process_has_ended(const struct game_process *process);

/* name.c */

/* From Steam's manifest or directory, or else the name of the process. Never its arguments. */
void game_find_name(const struct game_process *game, int root_pid, char name[GAME_NAME_SIZE]);
