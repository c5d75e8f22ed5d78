/* Events in the Overview: shaded and labelled bands on a graph, and the line below. */
#include "../widgets/internal.h"
#include "internal.h"

#include "ssdtop/base/text.h"
#include "ssdtop/document/format.h"
#include "ssdtop/topology/format.h"

#include <math.h>

#define HEIGHT_FOR_ONE 14
#define COLUMNS_PER_LABEL 12
#define WIDTH_FOR_ALL_IN_ONE 160

static struct short_text label_text(const struct event *event)
{
	struct short_text label = { "" }, length = format_latency(event->duration_ms * 1000);

	if (event->kind == EVENT_STALL)
		text_append(label.text, sizeof(label.text), " stall %s ", length.text);
	else
		text_append(label.text, sizeof(label.text), " %.*fx, %s ", event->slowdown < 10,
			    event->slowdown, length.text);
	return label;
}

/* As high as it fits without hiding data or another label. */
static bool try_label(struct canvas *canvas, struct rect plot, int x, const struct event *event,
		      const char *text)
{
	for (int y = plot.y; y < plot.y + plot.height; y++) {
		if (plot_try_text(canvas, plot, x, y, event_style(event), text))
			return true;
	}
	return false;
}

/* Inside its band, or else with a corner that points into the band. */
static bool try_label_at_band(struct canvas *canvas, struct rect plot, struct rect band,
			      const struct event *event, const char *text)
{
	const int anchors[] = { band.x + band.width / 2, band.x, band.x + band.width - 1 };
	char leading[100] = "", trailing[100] = "";
	int width = text_columns(text);

	text_append(leading, sizeof(leading), "╭%s", text);
	text_append(trailing, sizeof(trailing), "%s╮", text);
	if (width <= band.width &&
	    try_label(canvas, plot, band.x + (band.width - width) / 2, event, text))
		return true;
	for (size_t i = 0; i < COUNT_OF(anchors); i++) {
		if (try_label(canvas, plot, anchors[i], event, leading) ||
		    try_label(canvas, plot, anchors[i] - width, event, trailing))
			return true;
	}
	return false;
}

static void draw_label(struct canvas *canvas, struct rect plot, struct rect band,
		       const struct event *event)
{
	struct short_text label = label_text(event);

	if (try_label_at_band(canvas, plot, band, event, label.text))
		return;

	int width = text_columns(label.text);
	const int places[] = { band.x + (band.width - width) / 2, band.x - width,
			       band.x + band.width };

	for (size_t i = 0; i < COUNT_OF(places); i++) {
		if (try_label(canvas, plot,
			      clamp_int(places[i], plot.x, plot.x + plot.width - width), event,
			      label.text))
			return;
	}
}

/* Its width is 0 out of view. */
static struct rect band_of(const struct timeline *timeline, const struct time_map *map,
			   struct rect plot, const struct event *event)
{
	double margin_s = timeline->interval_s / 4; /* samples come a little late */
	double until_s = event->started_s + fmax(event->duration_ms / 1000 - margin_s, margin_s);
	int first =
		time_map_columns_of(map, timeline_tick_at(timeline, event->started_s + margin_s))
			.first;
	int last = time_map_columns_of(map, timeline_tick_at(timeline, until_s)).last;

	if (last < 0 || first >= map->column_count)
		return (struct rect){ 0 };

	int left = max_int(first, 0);
	int right = min_int(last, map->column_count - 1);

	return (struct rect){ plot.x + left, plot.y, right - left + 1, plot.height };
}

void episodes_draw(struct canvas *canvas, struct rect plot, const struct app *app,
		   const struct outline_row *source)
{
	struct time_map map = timeline_map(&app->timeline);
	int band_count = 0;

	for (int labelling = 0; labelling < 2; labelling++) {
		/* A game may stall every few seconds, and that many labels would fill the plot. */
		if (app_game(app) && band_count > plot.width / COLUMNS_PER_LABEL)
			return;
		for (size_t age = 0; age < app_event_count(app); age++) {
			const struct event *event = app_event_at(app, age);

			if (!event_is_stall_or_spike(event) ||
			    !(row_has_event(app->machine, app_selection(app), event) ||
			      (source && row_has_event(app->machine, source, event))))
				continue;

			struct rect band = band_of(&app->timeline, &map, plot, event);

			band_count += band.width > 0;
			if (band.width > 0 && labelling)
				draw_label(canvas, plot, band, event);
			else if (band.width > 0)
				plot_shade(canvas, band);
		}
	}
}

void episodes_add_stalls(const struct app *app, struct moment last, struct history_point *points,
			 int point_count)
{
	for (size_t age = 0; age < app_event_count(app); age++) {
		const struct event *event = app_event_at(app, age);

		if (event->kind != EVENT_STALL ||
		    !row_has_event(app->machine, app_selection(app), event))
			continue;

		int64_t tick = timeline_tick_at(&app->timeline, event_until_s(event));
		int64_t offset = last.tick / last.step_ticks - tick / last.step_ticks;

		if (offset >= 0 && offset < point_count)
			history_point_add_stall(&points[point_count - 1 - offset], event);
	}
}

/* Of the selection's events under the cursor, a stall before a spike before the rest. */
const struct event *event_at_cursor(const struct app *app)
{
	const struct outline_row *row = app_selection(app);
	struct moment moment = timeline_moment(&app->timeline);
	double tick_s = app->timeline.interval_s;
	double from_s = (double)((moment.tick & -moment.step_ticks) - 1) * tick_s;
	double until_s = from_s + (double)moment.step_ticks * tick_s;
	const struct event *best = NULL;

	for (size_t age = 0; row && age < app_event_count(app); age++) {
		const struct event *event = app_event_at(app, age);

		if (!row_has_event(app->machine, row, event) || event->started_s > until_s ||
		    event->started_s + event->duration_ms / 1000 < from_s)
			continue;
		if (event->id == app->visited_event_id)
			return event;
		if (!best || event->kind < best->kind)
			best = event;
	}
	return best;
}

void event_line_draw(struct canvas *canvas, struct rect area, const struct app *app)
{
	const struct event_totals *totals = event_log_totals(history_events(app->history));
	const struct event *pointed = app->timeline.has_cursor ? event_at_cursor(app) : NULL;
	const struct event *event = pointed ?: &totals->latest_stall_or_spike;
	struct arena *arena = arena_new();

	canvas_add_hotspot(canvas, area, HOTSPOT_KEY, '1' + VIEW_EVENTS);
	rect_take_left(&area, 1);
	if (event->id && (pointed || !app->replay)) {
		canvas_printf(canvas, &area, event_style(event), "%s ",
			      format_clock(event->started_unix_s).text);
		canvas_paragraph(canvas, area, 0, STYLE_TEXT,
				 format_join(arena, event->text, "; ",
					     pointed ? format_event_processes(arena, event) : ""));
	} else {
		canvas_text(
			canvas, &area, STYLE_DIM,
			format_event_totals(arena, totals, app->timeline.interval_s, area.width));
	}
	arena_free(arena);
}

int event_line_height(struct rect area, const struct app *app)
{
	if (app->from_file || !app->machine->drive_count || area.height < HEIGHT_FOR_ONE)
		return 0;
	return app->timeline.has_cursor && app->visited_event_id &&
			       area.width < WIDTH_FOR_ALL_IN_ONE
		       ? 2
		       : 1;
}
