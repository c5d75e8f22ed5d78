#include "internal.h"

#include <math.h>
#include <sys/param.h>

#define MAX_ZOOM 20

static int64_t clamp_tick(int64_t tick, int64_t low, int64_t high)
{
	return tick > high ? high : tick < low ? low : tick;
}

int timeline_zoom_for(double point_s, double interval_s)
{
	return (int)fmax(round(log2(point_s / interval_s)), 0);
}

int64_t timeline_end_tick(const struct timeline *timeline)
{
	int64_t last = history_last_tick(timeline->history);

	if (!timeline->paused)
		return last;
	if (!timeline->replay_span_s)
		return timeline->end_tick;

	/* A replay leaves no part of the plot empty. */
	int64_t reach = (INT64_C(1) << timeline->zoom) * MAX(timeline->column_count - 1, 0);

	return MAX(timeline->end_tick, MIN(history_first_tick(timeline->history) + reach, last));
}

/* Old samples have been merged, so scrolling back to them zooms out by itself. */
int64_t timeline_step_ticks(const struct timeline *timeline)
{
	const struct history *history = timeline->history;
	int64_t step = INT64_C(1) << timeline->zoom;
	int64_t left = timeline_end_tick(timeline) - step * (timeline->column_count - 1);
	int64_t finest = history_finest_step(
		history, clamp_tick(left, history_first_tick(history), history_last_tick(history)));

	return finest > step ? finest : step;
}

struct time_map timeline_map(const struct timeline *timeline)
{
	int64_t step = timeline_step_ticks(timeline), last = timeline_end_tick(timeline) / step;
	int columns = MAX(timeline->column_count, 1);
	int64_t count = columns;

	if (timeline->replay_span_s)
		count = clamp_tick(last - history_first_tick(timeline->history) / step + 1, 1,
				   columns);
	return (struct time_map){ (last + 1 - count) * step, step, (int)count, columns };
}

int time_map_point_at(const struct time_map *map, int column)
{
	return column * map->point_count / map->column_count;
}

static int first_column_of(const struct time_map *map, int point)
{
	return (point * map->column_count + map->point_count - 1) / map->point_count;
}

struct column_range time_map_columns_of(const struct time_map *map, int64_t tick)
{
	if (tick < map->first_tick)
		return (struct column_range){ -1, -1, -1 };

	int64_t point = (tick - map->first_tick) / map->step_ticks;

	if (point >= map->point_count)
		return (struct column_range){ map->column_count, map->column_count,
					      map->column_count };

	int first = first_column_of(map, (int)point),
	    last = first_column_of(map, (int)point + 1) - 1;

	return (struct column_range){ first, (first + last) / 2, last };
}

int time_map_column_of(const struct time_map *map, int64_t tick)
{
	int column = time_map_columns_of(map, tick).middle;

	return column < map->column_count ? column : -1;
}

double timeline_span_s(const struct timeline *timeline)
{
	struct time_map map = timeline_map(timeline);

	return (double)map.step_ticks * timeline->interval_s * map.point_count;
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
	int points = timeline->column_count > 0 ? timeline->column_count : 1;
	int64_t reach = timeline_step_ticks(timeline) * (points - 1);

	timeline->end_tick = clamp_tick(timeline->end_tick, timeline->cursor_tick,
					timeline->cursor_tick + reach);
}

void timeline_zoom(struct timeline *timeline, int steps_out)
{
	double span_s = (double)(INT64_C(1) << timeline->zoom) * timeline->interval_s *
			timeline->column_count;

	if (steps_out > 0 && span_s >= (timeline->replay_span_s ?: TIMELINE_SPAN_S))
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

void timeline_put_cursor(struct timeline *timeline, int column)
{
	struct time_map map = timeline_map(timeline);
	int points_back = map.point_count - 1 - time_map_point_at(&map, column);

	timeline_set_cursor(timeline, timeline_end_tick(timeline) - points_back * map.step_ticks);
}

void timeline_visit(struct timeline *timeline, double start_s, double length_s)
{
	double tick_s = timeline->interval_s, points = fmax(timeline->column_count, 2);

	timeline->zoom = (int)fmin(fmax(ceil(log2(1.5 * length_s / tick_s / points)), 0), MAX_ZOOM);
	timeline->paused = true;
	timeline->end_tick = clamp_tick(
		llround((start_s + length_s / 2) / tick_s + ldexp(points / 2, timeline->zoom)),
		history_first_tick(timeline->history), history_last_tick(timeline->history));
	/* A tick is named by its end. */
	timeline_set_cursor(timeline, llround(ceil(start_s / tick_s + 0.25)));
}
