/* The times below a graph, and its cursor. */
#include "internal.h"

#include "ssdtop/base/text.h"

#include <math.h>

#define CELLS_PER_MARK 11
#define MIN_CELLS_PER_MARK 8

static struct short_text clock_text(const struct timeline *timeline, int64_t tick, bool fraction)
{
	double unix_time_s = history_unix_time_s(timeline->history, tick);
	struct short_text text = format_clock(unix_time_s);

	if (fraction && tick > 0 && isfinite(unix_time_s))
		text_append(text.text, sizeof(text.text), ".%02d",
			    (int)(fmod(unix_time_s, 1) * 100));
	return text;
}

static struct rect centred(const char *text, int x, struct rect border)
{
	int width = text_columns(text) + 2;

	return (struct rect){ x - width / 2, border.y, width, border.height };
}

static bool overlap(struct rect a, struct rect b)
{
	return a.x < b.x + b.width && b.x < a.x + a.width;
}

static int cursor_column(struct rect plot, const struct timeline *timeline)
{
	struct time_map map = timeline_map(timeline);

	return plot.x + time_map_column_of(&map, timeline->cursor_tick);
}

void cursor_line_draw(struct canvas *canvas, struct rect plot, const struct timeline *timeline)
{
	int x = cursor_column(plot, timeline);

	for (int y = plot.y; timeline->has_cursor && x >= plot.x && y < plot.y + plot.height; y++) {
		struct cell *behind = canvas_cell(canvas, x, y);

		if (behind &&
		    (behind->glyph == L' ' || behind->glyph == L'╌' || behind->glyph == L'┄'))
			behind->glyph = L'│';
		if (behind)
			behind->style = STYLE_CURSOR;
	}
}

/* Returns the part of the border that it takes. */
static struct rect draw_cursor_time(struct canvas *canvas, struct rect plot, struct rect border,
				    const struct timeline *timeline)
{
	struct short_text time =
		clock_text(timeline, timeline->cursor_tick, timeline->interval_s < 1);
	struct rect place =
		centred(time.text, max_int(cursor_column(plot, timeline), plot.x), border);

	place.x = clamp_int(place.x, border.x, border.x + border.width - place.width);
	place.width = min_int(place.width, border.width);

	struct rect taken = place;

	box_title(canvas, &place, STYLE_BADGE, time.text);
	return taken;
}

void time_axis_draw(struct canvas *canvas, struct rect plot, struct rect border,
		    const struct timeline *timeline)
{
	double cell_s = timeline_span_s(timeline) / plot.width;
	/* A legend may have taken much of the border. */
	int mark_cells = clamp_int(border.width / 2, MIN_CELLS_PER_MARK, CELLS_PER_MARK);
	double step_s = scale_time_step_s(cell_s * mark_cells);
	struct rect cursor = { 0 };

	cursor_line_draw(canvas, plot, timeline);
	if (timeline->has_cursor)
		cursor = draw_cursor_time(canvas, plot, border, timeline);

	struct short_text edge = timeline->paused
					 ? clock_text(timeline, timeline_end_tick(timeline), false)
					 : (struct short_text){ "now" };
	struct rect place = rect_take_right(&border, text_columns(edge.text) + 2);

	if (!overlap(place, cursor))
		box_title(canvas, &place, STYLE_DIM, edge.text);
	for (int mark = 1; mark * step_s <= cell_s * plot.width; mark++) {
		int x = plot.x + plot.width - (int)lround(mark * step_s / cell_s);
		char text[48] = "";

		text_append(text, sizeof(text), "-%s", format_duration(mark * step_s).text);
		place = centred(text, x, border);
		place.x = max_int(place.x, border.x);
		if (x >= border.x && place.x + place.width <= border.x + border.width &&
		    !overlap(place, cursor)) {
			border.width = place.x - border.x;
			box_title(canvas, &place, STYLE_DIM, text);
		}
	}
}
