/* A game's thread spans and frames over a whole recording, and what caused each stutter. No I/O.
 * A frame_run is on the game clock; all other times here are on that of sample.time_s. */
#pragma once

#include "ssdtop/base/error.h"
#include "ssdtop/model/machine.h"
#include "ssdtop/model/sample.h"

/* A stutter is a frame that takes this long, and twice as long as those around it. */
#define MIN_STUTTER_MS 50

struct game_log;

struct game_log *game_log_new(void);
void game_log_free(struct game_log *log); /* accepts NULL */

void game_log_add(struct game_log *log, const struct machine *machine, const struct sample *sample);

/* Once all samples are added: finds when a log's frames were drawn. `run` points into `frames`.
 * Fails if the log is from another time. */
int game_log_place_frames(const struct game_log *log, const struct frame_log *frames,
			  struct frame_run *run, struct error *err);

/* Copies and returns the part of the run that lies within the samples, and after earlier runs. */
struct frame_run game_log_add_frames(struct game_log *log, const struct frame_run *run);
bool game_log_has_frames(const struct game_log *log);

/* The longest frame that overlaps each of `count` steps from `from_s`; NAN where there is none. */
void game_log_read_frames(const struct game_log *log, double from_s, double step_s, float *max_ms,
			  size_t count);

enum stutter_cause { STUTTER_UNKNOWN, STUTTER_DRIVE, STUTTER_NOT_DRIVE, STUTTER_CAUSE_COUNT };

/* A long frame; or, where no frames are known, a wait of the main thread for a drive. */
struct stutter {
	double started_s, started_unix_s, duration_ms;
	bool is_frame;
	enum stutter_cause cause;
	const char *device;           /* that it waited for; NULL: none, or unknown */
	const char *evidence;         /* "its main thread waited 118 ms for reads" */
	bool was_writing;             /* the thread that waited */
	bool has_stalled;             /* the drive did, at the time */
	bool mount_discards;          /* that drive has a mount with the discard option */
	enum event_cause drive_cause; /* why the drive was slow, if that is known */
};

/* Why the drive was slow, as in "after a TRIM"; NULL if that is unknown. */
const char *stutter_circumstance(const struct stutter *stutter);

struct game_report {
	const char *name; /* NULL if frames were joined to a recording without a game */
	struct name_list drives;
	double duration_s;
	size_t frame_count;
	double frames_s;       /* the time that the frames cover */
	double usual_frame_ms; /* the median; NAN without frames */
	double loading_s;      /* that the main thread waited for drives as the game started */
	double unwatched_s;
	size_t other_wait_count;    /* of other threads, while the main thread stood still too */
	size_t unlogged_wait_count; /* of the main thread, outside the time of the frames */
	struct stutter *stutters;   /* in order of time */
	size_t stutter_count, counts[STUTTER_CAUSE_COUNT];
	const struct stutter *worst; /* of those that were the drive, or NULL */
	const char *repeats;         /* "5 times, every 4 s, each after a TRIM", or NULL */
	const char *advice;          /* "mount without `discard`", or NULL */
};

/* The drive to show with the frames: one that stutters name, or else the first. NULL: none. */
static inline const char *game_main_drive(const struct game_report *report)
{
	if (report->worst)
		return report->worst->device;
	for (size_t i = 0; i < report->stutter_count; i++) {
		if (report->stutters[i].device)
			return report->stutters[i].device;
	}
	return report->drives.count ? report->drives.names[0] : NULL;
}

/* For sorting: the drive's first, and then the longest. */
static inline int stutter_compare_gravity(const struct stutter *a, const struct stutter *b)
{
	return (b->cause == STUTTER_DRIVE) - (a->cause == STUTTER_DRIVE)
		       ?: COMPARE(b->duration_ms, a->duration_ms);
}

/* NULL if there is neither a game nor a frame. */
const struct game_report *game_log_report(struct arena *arena, const struct game_log *log);
