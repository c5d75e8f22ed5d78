/* A game's log, and the judging of its stutters. Times here are on the game clock. */
#pragma once

#include "ssdtop/history/game_log.h"

static inline int compare_doubles(const void *a, const void *b)
{
	return COMPARE(*(const double *)a, *(const double *)b);
}

/* game_log.c */

/* One moment by three clocks. A new mark is made when they have drifted apart. */
struct clock_mark {
	double game_s, time_s, unix_s;
};

enum game_clock { CLOCK_OF_GAME, CLOCK_OF_SAMPLES, CLOCK_OF_UNIX };

/* What matters here of a stall or a spike. */
struct slow_period {
	uint64_t id;
	char device[DEVICE_NAME_SIZE];
	double from_s, until_s;
	bool is_stall;
	enum event_cause cause;
	bool follows_discard; /* of any size above a trickle */
	bool mount_discards;  /* the drive has a mount with the discard option */
};

struct discard_history {
	char name[DEVICE_NAME_SIZE];
	double from_s, until_s; /* the latest sample with discards */
	double total_s;         /* of all such samples */
};

/* Some consecutive frames of `frames_ms`. */
struct frame_block {
	double from_s, until_s, uncertainty_s;
	size_t first, count;
	float max_ms;
};

struct game_log {
	struct arena *arena;
	bool has_game;
	double from_s, until_s;
	struct game_name {
		const char *text;
		double seconds;
	} * names;
	size_t name_count;
	struct name_list drives; /* as last ranked */
	struct clock_mark *marks;
	size_t mark_count, mark_capacity;
	struct thread_span *spans;
	size_t span_count, span_capacity;
	struct slow_period *periods;
	size_t period_count, period_capacity;
	struct discard_history *discards;
	size_t discard_count;
	float *frames_ms;
	size_t frame_count, frame_capacity;
	struct frame_block *blocks;
	size_t block_count, block_capacity;
};

struct clock_mark game_log_moment(const struct game_log *log, enum game_clock clock,
				  double seconds);

struct span_array {
	struct thread_span *items;
	size_t count;
};

/* In order of their starts, with the parts of each joined. */
struct span_array game_log_spans(struct arena *arena, const struct game_log *log);

/* Whether this drive's stalls come with discards too often for chance, though each discard was too
 * small to be named as an event's cause. */
bool game_log_stalls_follow_discards(const struct game_log *log, const char *device);

/* The median of the frames around it if frame `index` is a stutter, or else NAN. */
double frames_usual_ms(const float *frames_ms, size_t count, size_t index);

/* judge.c */

/* A stutter, and the spans that may overlap it. */
struct stutter_case {
	double from_s, until_s;
	double usual_s, uncertainty_s;
	const struct thread_span **spans;
	size_t span_count;
};

/* Each fills all but the times. The second returns false if the span is no wait that held up the
 * main thread; if it is, it sets the case's times to the wait's. */
void judge_frame(struct arena *arena, const struct game_log *log, const struct stutter_case *frame,
		 struct stutter *stutter);
bool judge_span(struct arena *arena, const struct game_log *log, const struct thread_span *span,
		struct stutter_case *around, struct stutter *stutter);
