/* A replay's game: its verdict, the graph of frame time, and the stutter at the cursor. */
#include "../widgets/internal.h"
#include "internal.h"

#include "ssdtop/base/text.h"
#include "ssdtop/document/format.h"

#include <math.h>
#include <stdlib.h>

#define MIN_TOP_MS 60
#define MAX_TOP_MS 600 /* so that a loading screen does not flatten the stutters */
#define HEIGHT_FOR_LINE 10
#define WIDTH_FOR_ONE_ROW 160
#define HEIGHT_FOR_MIDDLE_LABEL 4

static const struct cause_mark {
	const char *unicode, *ascii;
	enum style style;
} cause_marks[STUTTER_CAUSE_COUNT] = {
	[STUTTER_DRIVE] = { "●", "D", STYLE_FAULT },
	[STUTTER_NOT_DRIVE] = { "○", "n", STYLE_GOOD },
	[STUTTER_UNKNOWN] = { "?", "?", STYLE_WARNING },
};

static void draw_mark(struct canvas *canvas, struct rect *line, enum stutter_cause cause)
{
	const struct cause_mark *mark = &cause_marks[cause];

	canvas_text(canvas, line, mark->style, text_is_ascii() ? mark->ascii : mark->unicode);
}

static void draw_sentence(struct canvas *canvas, struct rect *area, enum style style,
			  const char *text)
{
	struct rect place = { area->x + 1, area->y, area->width - 2, area->height };

	place.height = rect_take_top(area, canvas_paragraph(NULL, place, 0, style, text)).height;
	canvas_paragraph(canvas, place, 0, style, text);
}

void game_verdict_draw(struct canvas *canvas, struct rect *area, const struct app *app)
{
	const struct game_report *game = app->replay ? replay_game(app->replay) : NULL;

	if (!game)
		return;

	struct arena *arena = arena_new();
	const char *repeats = format_game_repeats(arena, game);

	draw_sentence(canvas, area, STYLE_STRONG, format_game_verdict(arena, game));
	if (repeats)
		draw_sentence(canvas, area, STYLE_WARNING, repeats);
	arena_free(arena);
}

/* Of the stutters in one column, this one is marked and described. */
static const struct stutter *graver(const struct stutter *a, const struct stutter *b)
{
	return !a || stutter_compare_gravity(b, a) < 0 ? b : a;
}

static const struct stutter *stutter_at_cursor(const struct app *app)
{
	const struct game_report *game = app_game(app);
	const struct event *event = event_at_cursor(app);
	const struct stutter *found = NULL;
	struct time_map map = timeline_map(&app->timeline);
	int column = time_map_column_of(&map, app->timeline.cursor_tick);

	if (event && event->id == app->visited_event_id)
		return NULL;
	for (size_t i = 0; column >= 0 && i < game->stutter_count; i++) {
		const struct stutter *stutter = &game->stutters[i];

		if (time_map_column_of(&map, playback_stutter_tick(app, stutter)) == column)
			found = graver(found, stutter);
	}
	return playback_visited_stutter(app) ?: found;
}

void stutter_line_draw(struct canvas *canvas, struct rect *area, const struct app *app)
{
	if (area->height < HEIGHT_FOR_LINE)
		return;

	const struct game_report *game = app_game(app);
	const struct stutter *stutter = stutter_at_cursor(app);
	struct rect line = rect_take_bottom(area, area->width >= WIDTH_FOR_ONE_ROW ? 1 : 2);

	if (!stutter) {
		event_line_draw(canvas, line, app);
		return;
	}

	struct arena *arena = arena_new();

	canvas_add_hotspot(canvas, line, HOTSPOT_KEY, 's');
	rect_take_left(&line, 1);
	draw_mark(canvas, &line, stutter->cause);
	canvas_printf(canvas, &line, STYLE_STRONG, " %td of %zu  ", stutter - game->stutters + 1,
		      game->stutter_count);
	canvas_paragraph(canvas, line, 0, STYLE_TEXT, format_stutter(arena, stutter));
	arena_free(arena);
}

static void draw_key(struct canvas *canvas, struct rect border, const struct game_report *game)
{
	static const enum stutter_cause from_right[] = { STUTTER_UNKNOWN, STUTTER_NOT_DRIVE,
							 STUTTER_DRIVE };

	for (size_t i = 0; i < COUNT_OF(from_right); i++) {
		enum stutter_cause cause = from_right[i];
		char text[32] = "";

		text_append(text, sizeof(text), "  %s", stutter_cause_label(cause));
		if (game->counts[cause] && box_title_right(canvas, &border, STYLE_TEXT, text))
			draw_mark(canvas,
				  &(struct rect){ border.x + border.width + 1, border.y, 1, 1 },
				  cause);
	}
}

static void draw_titles(struct canvas *canvas, struct rect border, const struct app *app,
			float cursor_ms, bool is_cut)
{
	const struct game_report *game = app_game(app);
	char text[64] = "";

	if (!game->frame_count)
		text_append(text, sizeof(text), "(no frame log)");
	else if (cursor_ms > 0)
		text_append(text, sizeof(text), "%s", format_latency(cursor_ms * 1000).text);
	if (is_cut)
		text_append(text, sizeof(text), "%s(bars are cut)", *text ? " " : "");
	box_title(canvas, &border, STYLE_STRONG,
		  game->frame_count ? "frame time" : "main thread's waits");
	border.x--;
	border.width++;
	box_title(canvas, &border, STYLE_TEXT, text);
	draw_key(canvas, border, game);
}

/* The longest frame or wait, and the gravest stutter, in each column. */
static void read_view(const struct app *app, const struct time_map *map, float *values_ms,
		      const struct stutter **marked)
{
	const struct game_report *game = app_game(app);
	double tick_s = app->timeline.interval_s;

	/* A tick is named by its end. */
	game_log_read_frames(replay_game_log(app->replay), (double)(map->first_tick - 1) * tick_s,
			     (double)map->step_ticks * tick_s, values_ms, (size_t)map->point_count);
	for (int x = map->column_count - 1; x >= 0; x--)
		values_ms[x] = values_ms[time_map_point_at(map, x)];
	for (size_t i = 0; i < game->stutter_count; i++) {
		const struct stutter *stutter = &game->stutters[i];
		int64_t tick = playback_stutter_tick(app, stutter);
		struct column_range columns = time_map_columns_of(map, tick);
		int column = time_map_column_of(map, tick);

		if (column < 0)
			continue;
		for (int x = columns.first; x <= columns.last; x++)
			values_ms[x] = fmaxf(values_ms[x], (float)stutter->duration_ms);
		marked[column] = graver(marked[column], stutter);
	}
}

/* A long frame may reach into the next point, which is `reach` columns wide. */
static enum style bar_style(const struct stutter *const *marked, int width, int x, int reach,
			    float ms)
{
	for (int away = 0; ms >= MIN_STUTTER_MS && away <= reach; away++) {
		const struct stutter *stutter =
			marked[min_int(x + away, width - 1)] ?: marked[max_int(x - away, 0)];

		if (stutter)
			return cause_marks[stutter->cause].style;
	}
	return STYLE_DIM;
}

/* On top of the column's bars. */
static void draw_marks(const struct graph *graph, const struct plot *plot, const float *values_ms,
		       const struct stutter *const *marked)
{
	for (int column = 0; column < plot->area.width; column++) {
		if (!marked[column])
			continue;

		double fraction = fmin(values_ms[column] / graph->axis->tops[0], 1);
		struct rect cell = { plot->area.x + column, plot_row(plot, fraction) - 1, 1, 1 };

		draw_mark(graph->canvas, &cell, marked[column]->cause);
	}
}

void frame_graph_draw(const struct graph *graph, struct rect border, const struct app *app)
{
	struct time_map map = timeline_map(&app->timeline);
	int count = map.column_count,
	    cursor = time_map_columns_of(&map, app->timeline.cursor_tick).middle;
	int point_columns = (count + map.point_count - 1) / map.point_count;
	float *values_ms = xcalloc((size_t)count, sizeof(*values_ms)), max_ms = 0;
	const struct stutter **marked = xcalloc((size_t)graph->plot.width, sizeof(void *));
	struct plot plot = { graph->canvas, graph->plot, false };

	rect_take_top(&plot.area, 1); /* for the marks of the highest bars */
	read_view(app, &map, values_ms, marked);
	for (int x = 0; x < count; x++)
		max_ms = fmaxf(max_ms, values_ms[x]);

	double top = scale_linear_top(graph->axis->tops[0], max_ms, MIN_TOP_MS, 0, false);

	graph->axis->tops[0] = top = fmin(top, MAX_TOP_MS);
	for (int x = 0; x < count; x++)
		plot_bar(&plot, x, values_ms[x] / top,
			 bar_style(marked, plot.area.width, x, point_columns, values_ms[x]));
	if (plot.area.height >= HEIGHT_FOR_MIDDLE_LABEL)
		chart_label_row(graph, plot_row(&plot, 0.5), format_latency(top / 2 * 1000).text);
	chart_label_row(graph, plot_row(&plot, 1), format_latency(top * 1000).text);
	cursor_line_draw(graph->canvas, graph->plot, &app->timeline);
	draw_marks(graph, &plot, values_ms, marked);
	draw_titles(graph->canvas, border, app,
		    app->timeline.has_cursor && cursor >= 0 && cursor < count ? values_ms[cursor]
									      : NAN,
		    max_ms > top);
	free(marked);
	free(values_ms);
}
