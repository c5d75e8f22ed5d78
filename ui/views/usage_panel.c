/* The Overview's busiest processes, and its line about a copy. */
#include "internal.h"

#include "ssdtop/base/text.h"

#include <math.h>
#include <string.h>

#define FRESH_HITCH_S 30
#define WIDTH_FOR_LONG_TEXT 110
#define ROWS_FOR_VERDICT 3 /* in a box; with fewer, it goes into the border */
#define HEIGHT_FOR_VIEW_VERDICT 8
#define LINE_PROGRESS_WIDTH 24
#define MIN_LINE_FILE_WIDTH 10
#define MIN_VERDICT_WIDTH 36
#define NOTABLE_BYTES 100e6
#define HIGH_PRESSURE_PERCENT 30

/* Ends the text after its last sentence that fits, or else after its last word that does. */
static void shorten(char *text, int width)
{
	char *sentence_end = NULL, *word_end = text;

	if (text_columns(text) <= width)
		return;
	for (char *blank = text; *blank && (blank = strchr(blank + 1, ' '));) {
		*blank = '\0';

		int used = text_columns(text);

		*blank = ' ';
		if (used <= width && blank[-1] == '.')
			sentence_end = blank;
		if (used < width && text_may_break_at(blank))
			word_end = blank;
	}
	if (sentence_end || word_end == text)
		*(sentence_end ?: text) = '\0';
	else
		text_copy(word_end, strlen(word_end) + 1,
			  strlen(word_end) >= strlen("…") ? "…" : "");
}

/* The long form where the screen is wide and it fits in `rows`; else the brief one. */
static void format_verdict(char text[COPY_TEXT_SIZE], const struct copy_verdict *copy, int width,
			   int rows)
{
	struct rect area = { .width = width };

	copy_describe(text, copy, width < WIDTH_FOR_LONG_TEXT);
	if (width >= WIDTH_FOR_LONG_TEXT &&
	    canvas_paragraph(NULL, area, 0, STYLE_TEXT, text) > rows)
		copy_describe(text, copy, true);
	if (canvas_paragraph(NULL, area, 0, STYLE_TEXT, text) > rows)
		shorten(text, width);
}

static enum style verdict_style(const struct copy_verdict *copy)
{
	return copy->cause.limit ? STYLE_STRONG : STYLE_TEXT;
}

/* `line` may be a border. */
static void draw_verdict_line(struct canvas *canvas, struct rect *line,
			      const struct copy_verdict *copy)
{
	char text[COPY_TEXT_SIZE];

	format_verdict(text, copy, line->width - 2, 1);
	box_title(canvas, line, verdict_style(copy), text);
}

/* Takes its rows off the bottom of `area`. */
static void draw_verdict_rows(struct canvas *canvas, struct rect *area,
			      const struct copy_verdict *copy, int max_rows)
{
	char text[COPY_TEXT_SIZE];

	format_verdict(text, copy, area->width, max_rows);
	if (!*text)
		return;

	int rows = canvas_paragraph(NULL, *area, 0, STYLE_TEXT, text);
	struct rect place = rect_take_bottom(area, rows);
	char *stop = strstr(text, ". ");

	/* Two sentences on two rows get one each. */
	if (rows == 2 && stop && stop - text < place.width && text_columns(stop) <= place.width) {
		struct rect line = rect_take_bottom(&place, 1);

		canvas_text(canvas, &line, STYLE_TEXT, stop + 2);
		stop[1] = '\0';
	}
	canvas_paragraph(canvas, place, 0, verdict_style(copy), text);
}

void copy_verdict_take(struct canvas *canvas, struct rect *area, const struct copy_verdict *copy)
{
	struct rect inside = *area;

	if (area->height < HEIGHT_FOR_VIEW_VERDICT)
		return;
	rect_take_left(&inside, 1);
	draw_verdict_rows(canvas, &inside, copy, 2);
	area->height = inside.height;
}

/* In what the verdict leaves of `line`, if it fits. */
static void draw_pressure(struct canvas *canvas, struct rect *line, double waiting_percent)
{
	enum style style = waiting_percent >= HIGH_PRESSURE_PERCENT ? STYLE_WARNING : STYLE_DIM;
	char text[32];

	if (isnan(waiting_percent))
		return;
	snprintf(text, sizeof(text), "I/O pressure %.0f %%", waiting_percent);
	if (!box_title_right(canvas, line, style, text)) {
		snprintf(text, sizeof(text), "wait %.0f %%", waiting_percent);
		box_title_right(canvas, line, style, text);
	}
}

/* A fresh stall or spike keeps the line. */
static bool borrows_event_line(const struct app *app, const struct usage_snapshot *usage)
{
	const struct event *hitch =
		&event_log_totals(history_events(app->history))->latest_stall_or_spike;
	const struct copy_verdict *copy = &usage->copy;

	return copy->is_copying && (copy->cause.limit || copy->unwritten_bytes >= NOTABLE_BYTES) &&
	       !app->timeline.has_cursor &&
	       !(hitch->id && usage->processes.time_s - hitch->started_s < FRESH_HITCH_S);
}

/* The process that the verdict is about, or else the busiest. NULL if none is active. */
static const struct process_row *main_row(struct process_rows rows, const struct copy_verdict *copy)
{
	for (int i = 0; i < rows.count; i++) {
		const struct transfer *transfer = rows.items[i].transfer;

		if (transfer && copy->is_copying && text_equal(transfer->target, copy->target) &&
		    text_equal(rows.items[i].entry->process.name, copy->program))
			return &rows.items[i];
	}
	return rows.count && process_bytes_per_s(&rows.items[0].entry->process) >= 1 ? rows.items
										     : NULL;
}

/* "cp  a.pak  nvme1n1 → sda  ■■■■┄┄ 41 %  2 min left  450 MB/s". The file gets what is spare. */
static void draw_summary(struct canvas *canvas, struct rect *line, const struct process_row *row)
{
	const struct process_sample *process = &row->entry->process;
	const struct transfer *transfer = row->transfer;
	bool writes = process->write_bytes_per_s > process->read_bytes_per_s;
	int progress_width = transfer && !isnan(transfer->done_percent) ? LINE_PROGRESS_WIDTH : 0;

	canvas_add_hotspot(canvas, *line, HOTSPOT_PROCESS, process->pid);
	rect_take_left(line, 1);
	canvas_text(canvas, line, STYLE_STRONG, process->name);
	rect_take_left(line, 2);
	if (transfer && *transfer->file) {
		int rest = text_columns(row->drives) + progress_width + FULL_RATE_WIDTH + 6;
		int width = min_int(text_columns(transfer->file),
				    max_int(MIN_LINE_FILE_WIDTH, line->width - rest));
		struct rect file = rect_take_left(line, width);

		file_name_draw(canvas, &file, transfer->file);
		rect_take_left(line, 2);
	}
	if (*row->drives && text_columns(row->drives) + progress_width / 2 <= line->width) {
		if (transfer_has_route(transfer))
			route_draw(canvas, line, transfer->source, transfer->target);
		else
			canvas_text(canvas, line, STYLE_TEXT, row->drives);
		rect_take_left(line, 2);
	}
	if (progress_width) {
		progress_draw(canvas, rect_take_left(line, progress_width), transfer);
		rect_take_left(line, 2);
	}
	if (!transfer_has_route(transfer))
		canvas_text(canvas, line, STYLE_TEXT, writes ? "writes " : "reads ");

	struct short_text rate =
		format_rate(fmax(process->read_bytes_per_s, process->write_bytes_per_s));

	if (text_columns(rate.text) <= line->width)
		canvas_text(canvas, line, writes ? STYLE_WRITE : STYLE_READ, rate.text);
}

/* The panel without a box. A second line is the verdict's. */
static void draw_lines(struct canvas *canvas, struct rect area, const struct app *app,
		       const struct usage_snapshot *usage, struct process_rows rows)
{
	const struct process_row *row = main_row(rows, &usage->copy);
	struct rect line = rect_take_top(&area, 1);

	if (app->timeline.has_cursor && !app->replay)
		return;
	if (row)
		draw_summary(canvas, &line, row);
	else if (!usage->copy.is_copying)
		canvas_text(canvas, &line, STYLE_DIM, " No process is seen to read or write.");
	if (area.height)
		draw_verdict_line(canvas, &area, &usage->copy);
	else if (borrows_event_line(app, usage))
		return;
	else if (!row || line.width >= MIN_VERDICT_WIDTH)
		draw_verdict_line(canvas, &line, &usage->copy);
	draw_pressure(canvas, &line, usage->copy.waiting_percent);
}

static struct process_rows event_rows(struct arena *arena, const struct event *event)
{
	struct process_rows rows = { arena_alloc(arena, event->process_count * sizeof(*rows.items)),
				     (int)event->process_count };

	for (int i = 0; i < rows.count; i++) {
		struct process_entry *entry = arena_alloc(arena, sizeof(*entry));

		entry->process = event->processes[i];
		entry->read_bytes = entry->written_bytes = NAN;
		rows.items[i] = (struct process_row){ entry, entry->process.device, NULL };
	}
	return rows;
}

static void draw_panel(struct canvas *canvas, struct rect area, const struct app *app,
		       struct arena *arena, const struct usage_snapshot *usage,
		       struct process_rows rows)
{
	const struct event *event = app->timeline.has_cursor ? event_at_cursor(app) : NULL;
	struct box box = box_draw(canvas, area, STYLE_BORDER_PROCESSES);
	struct process_columns columns;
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
	if (!event && box.inside.height >= ROWS_FOR_VERDICT)
		draw_verdict_rows(canvas, &box.inside, &usage->copy,
				  box.inside.height > ROWS_FOR_VERDICT || rows.count < 2 ? 2 : 1);
	else if (!event)
		draw_verdict_line(canvas, &box.bottom, &usage->copy);
	process_columns_fit(&columns, box.inside, true);
	list_begin(canvas, &box, columns.items, PROCESS_COLUMN_COUNT, &list,
		   min_int(rows.count, box.inside.height));
	for (int row = 0; row < list.length; row++) {
		struct rect line = list_line(&box, &list, row);

		process_row_draw(canvas, &columns, line, &rows.items[row]);
		canvas_add_hotspot(canvas, line, HOTSPOT_PROCESS,
				   rows.items[row].entry->process.pid);
	}
	if (!rows.count)
		canvas_text(canvas, &box.inside, STYLE_DIM,
			    event ? "No process was seen to read or write then."
				  : "No process is seen to read or write.");
	if (!event)
		draw_pressure(canvas, &box.bottom, usage->copy.waiting_percent);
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
	if (area.height > 2)
		draw_panel(canvas, area, app, arena, usage, rows);
	else
		draw_lines(canvas, area, app, usage, rows);
	arena_free(arena);
}

bool copy_line_draw(struct canvas *canvas, struct rect line, struct app *app)
{
	const struct usage_snapshot *usage = app_usage(app);

	if (!line.height || !borrows_event_line(app, usage))
		return false;
	draw_verdict_line(canvas, &line, &usage->copy);
	draw_pressure(canvas, &line, usage->copy.waiting_percent);
	return true;
}

/* Of several drives, the one that is furthest from safe. */
static const struct unplug_drive *unplug_news(const struct unplug_table *table)
{
	const struct unplug_drive *news = NULL;

	for (size_t i = 0; i < table->count; i++) {
		const struct unplug_drive *drive = &table->drives[i];

		if (drive->is_news && drive->state && (!news || drive->state < news->state))
			news = drive;
	}
	return news;
}

void unplug_note_draw(struct canvas *canvas, struct rect *line, struct app *app)
{
	const struct usage_snapshot *usage = app_usage(app);
	const struct outline_row *row = app_selection(app);
	const struct event *hitch =
		&event_log_totals(history_events(app->history))->latest_stall_or_spike;
	const struct unplug_drive *drive =
		row && row->drive ? unplug_table_find(&usage->unplug, row->drive->name) : NULL;
	char text[UNPLUG_TEXT_SIZE];

	/* What the user may be waiting for comes before a fresh event, and that before the rest. */
	if (!drive || !drive->is_news) {
		bool has_event =
			hitch->id && usage->processes.time_s - hitch->started_s < FRESH_HITCH_S;

		drive = unplug_news(&usage->unplug) ?: has_event ? NULL : drive;
	}
	if (!line->height || !drive || !drive->state ||
	    (app->timeline.has_cursor && event_at_cursor(app)))
		return;
	unplug_describe(text, drive);

	struct rect note = rect_take_left(line, (int)strlen(text) + 2);

	canvas_printf(canvas, &note,
		      drive->state == UNPLUG_SAFE ? STYLE_GOOD
		      : drive->state == UNPLUG_MOUNTED || drive->state == UNPLUG_IDLE ||
				      !drive->is_news
			      ? STYLE_TEXT
			      : STYLE_WARNING,
		      " %s", text);
}
