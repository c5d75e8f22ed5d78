/* The Events view: a list, newest first, and the evidence and graphs of the selected one. */
#include "../term/terminal.h"
#include "../widgets/internal.h"
#include "internal.h"

#include "ssdtop/document/format.h"

#include <limits.h>
#include <string.h>

#define DETAILS_HEIGHT 7
#define HEIGHT_FOR_DETAILS 14
#define GRAPHS_HEIGHT 14
#define HEIGHT_FOR_GRAPHS 30

enum { COLUMN_TIME, COLUMN_KIND, COLUMN_LENGTH, COLUMN_CAUSE, COLUMN_TEXT, COLUMN_COUNT };

enum style event_style(const struct event *event)
{
	static const enum style styles[EVENT_KIND_COUNT] = {
		[EVENT_STALL] = STYLE_FAULT,         [EVENT_SPIKE] = STYLE_WARNING,
		[EVENT_TRIM] = STYLE_TRIM,           [EVENT_THROTTLE] = STYLE_WARNING,
		[EVENT_SLOW_MEMBER] = STYLE_WARNING, [EVENT_RESET] = STYLE_FAULT,
	};

	return styles[event->kind];
}

static void fit_columns(struct column *columns, struct rect line)
{
	static const struct column table[COLUMN_COUNT] = {
		[COLUMN_TIME] = { "", 1, 8, 8, 1, false, 0, 0 },
		[COLUMN_KIND] = { "kind", 2, 11, 12, 5, false, 0, 0 },
		[COLUMN_LENGTH] = { "length", 4, 8, 8, 4, true, 0, 0 },
		[COLUMN_CAUSE] = { " cause", 6, 14, 14, 6, false, 0, 0 },
		[COLUMN_TEXT] = { "what happened", 0, 20, 86, 3, false, 0, 0 },
	};

	memcpy(columns, table, sizeof(table));
	columns_fit(columns, COLUMN_COUNT, line);
	columns_stretch(columns, COLUMN_COUNT, line, COLUMN_TEXT);
}

static void draw_row(struct canvas *canvas, const struct column *columns, int y,
		     const struct logged_event *item)
{
	const struct event *event = &item->event;
	const char *cause = event_cause_name(event->cause);
	struct rect cause_cell = column_cell(&columns[COLUMN_CAUSE], y);

	column_text(canvas, &columns[COLUMN_TIME], y, item->is_ongoing ? STYLE_WARNING : STYLE_DIM,
		    item->is_ongoing ? "going on" : format_clock(event->started_unix_s).text);
	column_text(canvas, &columns[COLUMN_KIND], y, event_style(event),
		    event_kind_name(event->kind));
	if (event->duration_ms > 0)
		column_text(canvas, &columns[COLUMN_LENGTH], y, STYLE_TEXT,
			    format_latency(event->duration_ms * 1000).text);
	if (cause || event_is_stall_or_spike(event))
		canvas_printf(canvas, &cause_cell, cause ? STYLE_TEXT : STYLE_DIM, " %s",
			      cause ?: "unknown");
	column_text(canvas, &columns[COLUMN_TEXT], y,
		    event_is_stall_or_spike(event) ? STYLE_STRONG : STYLE_TEXT, event->text);
}

static void draw_details(struct canvas *canvas, struct rect area, struct arena *arena,
			 const struct event *event)
{
	struct box box = box_draw(canvas, area, STYLE_BORDER_LATENCY);
	struct detail_list sheet = { 0 };

	box_title(canvas, &box.top, STYLE_STRONG,
		  arena_printf(arena, "%s %s", format_clock(event->started_unix_s).text,
			       event->device));
	detail_list_add(arena, &sheet, "What", event->text);
	if (*event->evidence)
		detail_list_add(arena, &sheet, "Evidence", event->evidence);
	else if (event_is_stall_or_spike(event))
		detail_list_add(arena, &sheet, "Evidence",
				"Nothing that ssdtop can see coincided.");
	if (event->process_count)
		detail_list_add(arena, &sheet, "Active", format_event_processes(arena, event));
	sheet_draw(canvas, box.inside, sheet, 0);
}

/* A preview of what Enter would show. */
static void draw_graphs(struct canvas *canvas, struct rect area, const struct app *app,
			const struct event *event)
{
	struct app preview = *app;

	memset(preview.axes, 0, sizeof(preview.axes));
	app_show_event(&preview, event);
	preview.timeline.has_cursor = false;
	graphs_draw(canvas, area, &preview);
	canvas_add_hotspot(canvas, area, HOTSPOT_KEY, INPUT_ENTER);
}

static bool has_graphs(const struct app *app, const struct event *event)
{
	struct app preview = *app;

	return app_show_event(&preview, event) &&
	       event->started_s + event->duration_ms / 1000 >=
		       (double)(history_first_tick(app->history) - 1) * app->timeline.interval_s;
}

void events_draw(struct canvas *canvas, struct rect area, struct app *app)
{
	struct list *list = &app->lists[VIEW_EVENTS];
	int count = (int)app_event_count(app);
	const struct event *selected =
		count ? app_event_at(app, (size_t)min_int(list->selected, count - 1)) : NULL;
	struct rect graphs = rect_take_bottom(&area, selected && area.height >= HEIGHT_FOR_GRAPHS &&
								     has_graphs(app, selected)
							     ? GRAPHS_HEIGHT
							     : 0);
	struct rect details = rect_take_bottom(
		&area, selected && area.height >= HEIGHT_FOR_DETAILS ? DETAILS_HEIGHT : 0);
	struct box box = box_draw(canvas, area, STYLE_BORDER_LATENCY);
	struct arena *arena = arena_new();
	const char *totals =
		app->from_file
			? "This tree comes from a file, so there is nothing to watch."
			: format_event_totals(arena, event_log_totals(history_events(app->history)),
					      app->timeline.interval_s,
					      count ? box.bottom.width - 2 : INT_MAX);
	struct column columns[COLUMN_COUNT];

	box_title(canvas, &box.top, STYLE_STRONG, "Events");
	fit_columns(columns, box.inside);
	list_begin(canvas, &box, columns, count ? COLUMN_COUNT : 0, list, count);
	if (count)
		box_title(canvas, &box.bottom, STYLE_TEXT, totals);
	else
		canvas_paragraph(canvas, box.inside, 0, STYLE_TEXT, totals);
	for (int row = list->first; list_line(&box, list, row).height; row++) {
		struct rect line = list_line(&box, list, row);

		draw_row(canvas, columns, line.y,
			 event_log_at(history_events(app->history), (size_t)row));
		list_finish_row(canvas, line, list, row, HOTSPOT_ITEM);
	}
	if (selected) {
		draw_details(canvas, details, arena, selected);
		draw_graphs(canvas, graphs, app, selected);
	}
	arena_free(arena);
}
