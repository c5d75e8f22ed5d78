#include "../../ui/internal.h"

#include <criterion/criterion.h>

static struct history *history;
static struct timeline timeline;

static void add_ticks(int count)
{
	for (int i = 0; i < count; i++) {
		double time_s = (double)(history_last_tick(history) + 1) * 0.25;

		history_add(history, &(struct sample){ .time_s = time_s, .interval_s = 0.25 });
	}
}

static void start(void)
{
	history = history_new(&(struct history_options){ 0.25, .span_s = TIMELINE_SPAN_S });
	timeline = (struct timeline){ .history = history, .interval_s = 0.25, .column_count = 56 };
	add_ticks(400);
}

static void finish(void)
{
	history_free(history);
}

static int cursor_column(void)
{
	struct time_map map = timeline_map(&timeline);

	return time_map_column_of(&map, timeline.cursor_tick);
}

static void replay_at(int column_count, int zoom)
{
	timeline.replay_span_s = 100;
	timeline.column_count = column_count;
	timeline.zoom = zoom;
	timeline_set_cursor(&timeline, 400);
}

TestSuite(timeline, .init = start, .fini = finish);

Test(timeline, a_pause_holds_the_picture_while_samples_arrive)
{
	timeline_toggle_pause(&timeline);
	add_ticks(10);
	cr_expect_eq(timeline_end_tick(&timeline), 400);
	timeline_toggle_pause(&timeline);
	cr_expect_eq(timeline_end_tick(&timeline), 410);
}

Test(timeline, zooming_out_stops_once_an_hour_is_in_view)
{
	for (int i = 0; i < 30; i++)
		timeline_zoom(&timeline, 1);
	cr_expect_geq(timeline_span_s(&timeline), 3600);
	cr_expect_lt(timeline_span_s(&timeline), 7200);
}

Test(timeline, the_cursor_scrolls_the_graph_and_stays_within_the_history)
{
	timeline_move_cursor(&timeline, -100);
	cr_expect_eq(timeline_moment(&timeline).tick, 300);
	cr_expect_eq(cursor_column(), 0);
	timeline_move_cursor(&timeline, -1000);
	cr_expect_eq(timeline_moment(&timeline).tick, history_first_tick(history));
	timeline_move_cursor(&timeline, 1000);
	cr_expect_eq(timeline_moment(&timeline).tick, 400);
	cr_expect_eq(cursor_column(), 55);
}

Test(timeline, a_live_history_is_not_stretched)
{
	timeline.column_count = 1000;

	struct time_map map = timeline_map(&timeline);

	cr_expect_eq(map.point_count, 1000);
	cr_expect_eq(time_map_columns_of(&map, 1).first, 600);
	cr_expect_eq(time_map_columns_of(&map, 400).last, 999);
}

Test(timeline, the_whole_of_a_replay_fills_any_width_without_gaps)
{
	for (int columns = 102; columns < 700; columns += 26) {
		replay_at(columns, 2);

		struct time_map map = timeline_map(&timeline);
		int next_column = 0;

		for (int point = 0; point < map.point_count; point++) {
			struct column_range range = time_map_columns_of(&map, point * 4);

			cr_assert(range.first == next_column && range.last >= range.first);
			cr_assert_eq(time_map_point_at(&map, range.first), point);
			cr_assert_eq(time_map_point_at(&map, range.last), point);
			next_column = range.last + 1;
		}
		cr_expect_eq(next_column, columns);
		cr_expect_eq(time_map_column_of(&map, 404), -1);
		cr_expect_eq(timeline_span_s(&timeline), 101);
	}
}

Test(timeline, a_click_puts_the_cursor_in_its_column)
{
	for (int columns = 56; columns <= 200; columns += 48) {
		replay_at(columns, 2);
		for (int column = 0; column < columns; column++) {
			timeline_put_cursor(&timeline, column);

			struct time_map map = timeline_map(&timeline);
			struct column_range range = time_map_columns_of(&map, timeline.cursor_tick);

			cr_assert(range.first <= column && column <= range.last, "of %d", columns);
		}
	}
}

Test(timeline, the_start_of_a_replay_is_at_the_left_edge)
{
	replay_at(56, 0);
	timeline_visit(&timeline, 1, 0.5);
	cr_expect_eq(timeline_map(&timeline).first_tick, history_first_tick(history));
	cr_expect_eq(timeline_map(&timeline).point_count, 56);
}
