/* The Overview's busiest processes, and its line about a copy. */
#include "internal.h"

#include "ssdtop/base/text.h"

#include <math.h>

#define MIN_PANEL_HEIGHT 5
#define MAX_PANEL_HEIGHT 8
#define HEIGHT_FOR_LINE 14
#define HEIGHT_FOR_PANEL 20
#define HEIGHT_FOR_TALLER 36
#define FRESH_HITCH_S 30
#define WIDTH_FOR_LONG_TEXT 110
#define NOTABLE_BYTES 100e6
#define HIGH_PRESSURE_PERCENT 30

int usage_panel_height(int spare_height, const struct app *app)
{
	if (app->from_file || !app->machine->drive_count || spare_height < HEIGHT_FOR_LINE)
		return 0;
	if (spare_height < HEIGHT_FOR_PANEL)
		return 1;
	return spare_height < HEIGHT_FOR_TALLER ? MIN_PANEL_HEIGHT : MAX_PANEL_HEIGHT;
}

/* `line` may be a border. Returns whether a copy was described. */
static bool draw_copy(struct canvas *canvas, struct rect *line, const struct copy_verdict *copy)
{
	char text[COPY_TEXT_SIZE], pressure[32] = "";

	copy_describe(text, copy, line->width < WIDTH_FOR_LONG_TEXT);
	if (*text)
		box_title(canvas, line, STYLE_TEXT, text);
	if (!isnan(copy->waiting_percent)) {
		enum style style =
			copy->waiting_percent >= HIGH_PRESSURE_PERCENT ? STYLE_WARNING : STYLE_DIM;

		text_append(pressure, sizeof(pressure), "I/O pressure %.0f %%",
			    copy->waiting_percent);
		if (!box_title_right(canvas, line, style, pressure)) {
			snprintf(pressure, sizeof(pressure), "wait %.0f %%", copy->waiting_percent);
			box_title_right(canvas, line, style, pressure);
		}
	}
	return *text;
}

static void draw_busiest(struct canvas *canvas, struct rect line, struct process_rows rows)
{
	const struct process_sample *process = rows.count ? &rows.items[0].entry->process : NULL;

	if (!process || process_bytes_per_s(process) < 1)
		return;

	bool writes = process->write_bytes_per_s > process->read_bytes_per_s;

	canvas_text(canvas, &line, STYLE_DIM, " Busiest: ");
	canvas_printf(canvas, &line, STYLE_TEXT, "%s %s ", process->name,
		      writes ? "writes" : "reads");
	canvas_text(canvas, &line, writes ? STYLE_WRITE : STYLE_READ,
		    format_rate(fmax(process->read_bytes_per_s, process->write_bytes_per_s)).text);
}

static struct process_rows event_rows(struct arena *arena, const struct event *event)
{
	struct process_rows rows = { arena_alloc(arena, event->process_count * sizeof(*rows.items)),
				     (int)event->process_count };

	for (int i = 0; i < rows.count; i++) {
		struct process_entry *entry = arena_alloc(arena, sizeof(*entry));

		entry->process = event->processes[i];
		entry->read_bytes = entry->written_bytes = NAN;
		rows.items[i] = (struct process_row){ entry, entry->process.device };
	}
	return rows;
}

static void draw_panel(struct canvas *canvas, struct rect area, const struct app *app,
		       struct arena *arena, const struct usage_snapshot *usage,
		       struct process_rows rows)
{
	const struct event *event = app->timeline.has_cursor ? event_at_cursor(app) : NULL;
	struct box box = box_draw(canvas, area, STYLE_BORDER);
	struct column columns[PROCESS_KEY_COUNT];
	struct list list = { 0 };
	const char *title = "Processes";

	if (event) {
		rows = event_rows(arena, event);
		title = arena_printf(arena, "At %s", format_clock(event->started_unix_s).text);
	} else if (app->timeline.paused) {
		title = arena_printf(arena, "At %s",
				     format_clock(usage->processes.unix_time_s).text);
	}
	box_title(canvas, &box.top, STYLE_STRONG, title);
	process_columns_fit(columns, box.inside);
	list_begin(canvas, &box, columns, PROCESS_KEY_COUNT, &list,
		   min_int(rows.count, box.inside.height));
	for (int row = 0; row < list.length; row++)
		process_row_draw(canvas, columns, box.inside.y + row, &rows.items[row]);
	if (!rows.count)
		canvas_text(canvas, &box.inside, STYLE_DIM,
			    event ? "No process was seen to read or write then."
				  : "No process is seen to read or write.");
	if (!event)
		draw_copy(canvas, &box.bottom, &usage->copy);
	if (usage->processes.others_hidden)
		box_title_right(canvas, &box.bottom, STYLE_DIM, "other users are hidden");
}

void usage_panel_draw(struct canvas *canvas, struct rect area, struct app *app)
{
	static const struct process_order busiest_first;

	if (!area.height)
		return;

	const struct usage_snapshot *usage = app_usage(app);
	struct arena *arena = arena_new();
	struct process_rows rows = process_rows(arena, &usage->processes, NULL, &busiest_first);

	canvas_add_hotspot(canvas, area, HOTSPOT_KEY, '1' + VIEW_PROCESSES);
	if (area.height > 1)
		draw_panel(canvas, area, app, arena, usage, rows);
	else if (!app->timeline.has_cursor && !draw_copy(canvas, &area, &usage->copy))
		draw_busiest(canvas, area, rows);
	arena_free(arena);
}

bool copy_line_draw(struct canvas *canvas, struct rect line, struct app *app)
{
	const struct usage_snapshot *usage = app_usage(app);
	const struct event *hitch =
		&event_log_totals(history_events(app->history))->latest_stall_or_spike;
	const struct copy_verdict *copy = &usage->copy;
	bool is_notable =
		copy->is_copying && (copy->limit || copy->unwritten_bytes >= NOTABLE_BYTES);

	if (!line.height || !is_notable || app->timeline.has_cursor ||
	    (hitch->id && usage->processes.time_s - hitch->started_s < FRESH_HITCH_S))
		return false;
	draw_copy(canvas, &line, copy);
	return true;
}
