#include "internal.h"

#include <math.h>

#define MAX_ZOOM 20

static int64_t clamp_tick(int64_t tick, int64_t low, int64_t high)
{
	return tick > high ? high : tick < low ? low : tick;
}

int64_t timeline_end_tick(const struct timeline *timeline)
{
	return timeline->paused ? timeline->end_tick : history_last_tick(timeline->history);
}

/* Old samples have been merged, so scrolling back to them zooms out by itself. */
int64_t timeline_step_ticks(const struct timeline *timeline)
{
	const struct history *history = timeline->history;
	int64_t step = INT64_C(1) << timeline->zoom;
	int64_t left = timeline_end_tick(timeline) - step * (timeline->point_count - 1);
	int64_t finest = history_finest_step(
		history, clamp_tick(left, history_first_tick(history), history_last_tick(history)));

	return finest > step ? finest : step;
}

double timeline_span_s(const struct timeline *timeline)
{
	return (double)timeline_step_ticks(timeline) * timeline->interval_s * timeline->point_count;
}

struct moment timeline_moment(const struct timeline *timeline)
{
	int64_t end_tick = timeline_end_tick(timeline);

	if (timeline->has_cursor)
		return (struct moment){ timeline->cursor_tick, timeline_step_ticks(timeline) };
	return (struct moment){ end_tick, history_finest_step(timeline->history, end_tick) };
}

int64_t timeline_tick_at(const struct timeline *timeline, double time_s)
{
	return llround(ceil(time_s / timeline->interval_s));
}

int64_t timeline_offset_of(const struct timeline *timeline, int64_t tick)
{
	int64_t step = timeline_step_ticks(timeline);

	return timeline_end_tick(timeline) / step - tick / step;
}

int timeline_cursor_offset(const struct timeline *timeline)
{
	return (int)timeline_offset_of(timeline, timeline->cursor_tick);
}

static void pause_here(struct timeline *timeline)
{
	timeline->end_tick = timeline_end_tick(timeline);
	timeline->paused = true;
}

void timeline_go_live(struct timeline *timeline)
{
	timeline->paused = timeline->has_cursor = false;
}

void timeline_toggle_pause(struct timeline *timeline)
{
	if (timeline->paused)
		timeline_go_live(timeline);
	else
		pause_here(timeline);
}

static void keep_cursor_in_view(struct timeline *timeline)
{
	int points = timeline->point_count > 0 ? timeline->point_count : 1;
	int64_t reach = timeline_step_ticks(timeline) * (points - 1);

	timeline->end_tick = clamp_tick(timeline->end_tick, timeline->cursor_tick,
					timeline->cursor_tick + reach);
}

void timeline_zoom(struct timeline *timeline, int steps_out)
{
	double span_s = (double)(INT64_C(1) << timeline->zoom) * timeline->interval_s *
			timeline->point_count;

	if (steps_out > 0 && span_s >= (timeline->max_span_s ?: TIMELINE_SPAN_S))
		return;
	timeline->zoom = (int)clamp_tick(timeline->zoom + steps_out, 0, MAX_ZOOM);
	if (timeline->has_cursor)
		keep_cursor_in_view(timeline);
}

void timeline_set_cursor(struct timeline *timeline, int64_t tick)
{
	pause_here(timeline);
	timeline->has_cursor = true;
	timeline->cursor_tick = clamp_tick(tick, history_first_tick(timeline->history),
					   history_last_tick(timeline->history));
	keep_cursor_in_view(timeline);
}

void timeline_move_cursor(struct timeline *timeline, int points)
{
	timeline_set_cursor(timeline, timeline_moment(timeline).tick +
					      points * timeline_step_ticks(timeline));
}

void timeline_put_cursor(struct timeline *timeline, int offset)
{
	timeline_set_cursor(timeline,
			    timeline_end_tick(timeline) - offset * timeline_step_ticks(timeline));
}

void timeline_visit(struct timeline *timeline, double start_s, double length_s)
{
	double tick_s = timeline->interval_s, points = fmax(timeline->point_count, 2);

	timeline->zoom = (int)fmin(fmax(ceil(log2(1.5 * length_s / tick_s / points)), 0), MAX_ZOOM);
	timeline->paused = true;
	timeline->end_tick = clamp_tick(
		llround((start_s + length_s / 2) / tick_s + ldexp(points / 2, timeline->zoom)),
		history_first_tick(timeline->history), history_last_tick(timeline->history));
	/* A tick is named by its end. */
	timeline_set_cursor(timeline, llround(ceil(start_s / tick_s + 0.25)));
}
