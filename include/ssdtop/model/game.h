/* A game that is being followed: its drives, what its threads waited for, and its frames.
 *
 * Times are on the game clock: CLOCK_MONOTONIC_RAW, as in MangoHud's logs, shifted to begin near
 * the samples' `time_s`. Unlike that, it stops in suspend and is not slewed by NTP. */
#pragma once

#include "ssdtop/base/name_list.h"
#include "ssdtop/model/process.h"

#include <math.h>

#define GAME_NAME_SIZE 96
#define THREAD_NAME_SIZE 16
#define MAX_GAME_DRIVES 32

enum span_kind {
	/* The thread waited for a drive. */
	SPAN_READ,
	SPAN_FAULT,
	SPAN_WRITE,
	/* The main thread was held by something else. */
	SPAN_CPU,
	SPAN_TIMER,
	SPAN_LOCK,   /* any wait that another thread or process can end */
	SPAN_KERNEL, /* D state, in a function that is not known to wait for a drive */
	/* What was not seen. */
	SPAN_UNSEEN_READS, /* by threads that were not polled */
	SPAN_UNWATCHED,
	SPAN_KIND_COUNT,
};

static inline bool span_is_drive_wait(enum span_kind kind)
{
	return kind <= SPAN_WRITE;
}

/* A long span comes in parts, each of which starts where the last one ended. */
struct thread_span {
	enum span_kind kind;
	int tid; /* 0: no thread in particular */
	char thread[THREAD_NAME_SIZE];
	char device[DEVICE_NAME_SIZE]; /* a drive or an array; empty: unknown */
	bool is_main;                  /* the first thread of the game's own process */
	bool is_loading;               /* that process had only just started */
	bool is_streaming;             /* the thread had been reading most of the time */
	double started_s, duration_ms;
	/* Of a wait, the part in which the thread slept. Of a hold, the part that polls proved. */
	double waited_ms;
	double slack_ms; /* it fell between two polls, so may have been this much earlier or later
			  */
};

static inline struct thread_span span_of(enum span_kind kind, double from_s, double until_s)
{
	return (struct thread_span){ .kind = kind,
				     .started_s = from_s,
				     .duration_ms = (until_s - from_s) * 1000,
				     .waited_ms = NAN };
}

static inline double span_until_s(const struct thread_span *span)
{
	return span->started_s + span->duration_ms / 1000;
}

struct game_sample {
	bool is_followed;
	char name[GAME_NAME_SIZE];
	struct name_list drives;         /* behind the files that it has had open or mapped */
	const struct thread_span *spans; /* that ended in the interval, or just before it */
	size_t span_count;
	double clock_offset_s; /* time_s less the game clock */
};

/* What a run showed of itself, to find its frame logs by. */
struct frame_log_hints {
	struct name_list environment; /* the game's, as "NAME=value"; then ours is used */
	struct name_list programs;    /* the names of its processes, cut as in /proc/PID/comm */
	const char *program_dir, *working_dir; /* or NULL */
	struct name_list open_logs;            /* .csv files that it had open */
	double started_unix_s;
};

#define MAX_FRAMES (1 << 24) /* in a recording: 19 hours at 240 frames a second */

/* Consecutive frames. */
struct frame_run {
	double started_s;
	double uncertainty_s; /* of `started_s`, either way */
	const float *frames_ms;
	size_t count;
};

/* A frame log as it was read, with its two hints of when it was written. */
struct frame_log {
	const char *name; /* for messages */
	const float *frames_ms;
	size_t count;
	double lead_s;         /* from the start of logging to the start of the first frame */
	double length_s;       /* from the start of logging to the end of the last frame */
	double written_unix_s; /* the file's mtime, which a copy may have lost; NAN for a pipe */
	double named_unix_s;   /* the whole second in its name, in our time zone; NAN: none */
	bool is_from_run;      /* it was seen to be written during the recording */
	bool is_named_by_end;  /* MangoHud to 0.6.8; later ones name a log by its start */
};
