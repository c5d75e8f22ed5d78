/* The Processes view: who reads and writes. */
#include "../widgets/internal.h"
#include "internal.h"

#include "ssdtop/topology/format.h"

#include <math.h>

#define QUIET_BYTES_PER_S 20e6 /* keeps a trickle's sparkline flat */

/* From left to right. */
static const enum process_key process_column_keys[PROCESS_KEY_COUNT] = {
	BY_NAME, BY_PID,   BY_USER,       BY_DRIVE,       BY_ACTIVITY,
	BY_READ, BY_WRITE, BY_READ_TOTAL, BY_WRITE_TOTAL,
};

void process_columns_fit(struct column columns[PROCESS_KEY_COUNT], struct rect line)
{
	static const struct column table[PROCESS_KEY_COUNT] = {
		[BY_NAME] = { "", 0, 15, 24, 7, false, 0, 0 },
		[BY_PID] = { "pid", 2, 7, 7, 2, true, 0, 0 },
		[BY_USER] = { "user", 6, 8, 12, 8, false, 0, 0 },
		[BY_DRIVE] = { "drive", 3, 7, 16, 6, false, 0, 0 },
		[BY_ACTIVITY] = { "activity", 5, 10, PROCESS_POINTS / DOTS_ACROSS, 7, false, 0, 0 },
		[BY_READ] = { "read", 1, 10, 10, 1, true, 0, 0 },
		[BY_WRITE] = { "write", 1, 10, 10, 1, true, 0, 0 },
		[BY_READ_TOTAL] = { "has read", 4, 9, 9, 4, true, 0, 0 },
		[BY_WRITE_TOTAL] = { "has written", 4, 12, 12, 4, true, 0, 0 },
	};

	for (int i = 0; i < PROCESS_KEY_COUNT; i++)
		columns[i] = table[process_column_keys[i]];
	columns_fit(columns, PROCESS_KEY_COUNT, line);
	columns_stretch(columns, PROCESS_KEY_COUNT, line, 0);
}

/* Square roots, as in the tree, so that light work shows beside heavy. */
static void draw_sparkline(struct canvas *canvas, struct rect cell, const float *points)
{
	struct plot plot = { canvas, cell, false };
	int count = cell.width * DOTS_ACROSS;
	float top = QUIET_BYTES_PER_S;

	points += PROCESS_POINTS - count;
	for (int x = 0; x < count; x++) {
		top = fmaxf(top, fabsf(points[x]));
		plot_span(&plot, x, 0, 0, STYLE_BORDER);
	}
	for (int x = 0; x < count; x++) {
		if (points[x] != 0)
			plot_span(&plot, x, 0,
				  (int)lroundf(sqrtf(fabsf(points[x]) / top) * (DOTS_UP - 1)),
				  points[x] > 0 ? STYLE_READ : STYLE_WRITE);
	}
}

static void draw_value(struct canvas *canvas, const struct column *column, int y, double value,
		       struct short_text (*format)(double), enum style style)
{
	if (!isnan(value))
		column_text(canvas, column, y, value >= 1 ? style : STYLE_DIM,
			    value >= 1 ? format(value).text : "0");
}

static void draw_cell(struct canvas *canvas, const struct column *column, enum process_key key,
		      int y, const struct process_row *row)
{
	const struct process_entry *entry = row->entry;
	const struct process_sample *process = &entry->process;
	bool is_active = process_bytes_per_s(process) > 0;
	char pid[16];

	switch (key) {
	case BY_NAME:
		column_text(canvas, column, y, is_active ? STYLE_STRONG : STYLE_DIM, process->name);
		break;
	case BY_PID:
		snprintf(pid, sizeof(pid), "%d", process->pid);
		column_text(canvas, column, y, STYLE_DIM, pid);
		break;
	case BY_USER:
		column_text(canvas, column, y, STYLE_DIM, process->user);
		break;
	case BY_DRIVE:
		column_text(canvas, column, y, *row->drives ? STYLE_TEXT : STYLE_DIM,
			    *row->drives || !is_active ? row->drives : "all");
		break;
	case BY_READ:
		draw_value(canvas, column, y, process->read_bytes_per_s, format_rate, STYLE_READ);
		break;
	case BY_WRITE:
		draw_value(canvas, column, y, process->write_bytes_per_s, format_rate, STYLE_WRITE);
		break;
	case BY_READ_TOTAL:
		draw_value(canvas, column, y, entry->read_bytes, format_capacity, STYLE_TEXT);
		break;
	case BY_WRITE_TOTAL:
		draw_value(canvas, column, y, entry->written_bytes, format_capacity, STYLE_TEXT);
		break;
	default:
		if (!isnan(entry->read_bytes))
			draw_sparkline(canvas, column_cell(column, y), entry->points);
	}
}

void process_row_draw(struct canvas *canvas, const struct column *columns, int y,
		      const struct process_row *row)
{
	for (int i = 0; i < PROCESS_KEY_COUNT; i++) {
		if (columns[i].width)
			draw_cell(canvas, &columns[i], process_column_keys[i], y, row);
	}
}

static const char *const key_names[PROCESS_KEY_COUNT] = {
	[BY_ACTIVITY] = "activity",
	[BY_READ] = "reads",
	[BY_WRITE] = "writes",
	[BY_READ_TOTAL] = "all that was read",
	[BY_WRITE_TOTAL] = "all that was written",
	[BY_NAME] = "name",
	[BY_PID] = "pid",
	[BY_USER] = "user",
	[BY_DRIVE] = "drive",
};

/* The selection stays on its process as the order changes, unless it is at the top. */
static void follow_selection(struct process_view *view, struct list *list, struct process_rows rows)
{
	bool was_moved = list->selected != view->selected_row;

	for (int row = 0; view->selected_row && !was_moved && row < rows.count; row++) {
		if (process_is_same(&rows.items[row].entry->process, &view->selected))
			list->selected = row;
	}
	list->selected = clamp_int(list->selected, 0, rows.count - 1);
	view->selected_row = list->selected;
	if (rows.count)
		view->selected = rows.items[list->selected].entry->process;
}

static void mark_headings(struct canvas *canvas, const struct box *box, int y,
			  const struct column *columns, const struct process_order *order)
{
	for (int i = 0; i < PROCESS_KEY_COUNT; i++) {
		struct rect cell = column_cell(&columns[i], y);

		cell.height = box->top.height;
		canvas_add_hotspot(canvas, cell, HOTSPOT_HEADING, (int)process_column_keys[i]);
		for (int x = cell.x; i && process_column_keys[i] == order->key && cell.height &&
				     x < cell.x + cell.width;
		     x++) {
			struct cell *shown = canvas_cell(canvas, x, y);

			if (shown && shown->style == STYLE_DIM)
				shown->style = STYLE_KEY;
		}
	}
}

static void draw_order(struct canvas *canvas, struct rect line, const struct process_view *view)
{
	const struct process_order *order = &view->order;
	char text[64];

	snprintf(text, sizeof(text), " sorted by %s%s ", key_names[order->key],
		 order->is_reversed ? ", inverted" : "");
	canvas_text_right(canvas, &line, STYLE_DIM, text);
	if (!view->is_filtering && !*order->filter)
		return;
	canvas_text(canvas, &line, STYLE_KEY, " Filter: ");
	canvas_text(canvas, &line, STYLE_STRONG, order->filter);
	if (view->is_filtering)
		canvas_text(canvas, &line, STYLE_SELECTED, " ");
}

/* What the values cover; for a selection that is on several drives, each drive's part. */
static const char *format_scope(struct arena *arena, struct process_rows rows, int selected)
{
	const struct process_entry *entry = rows.count ? rows.items[selected].entry : NULL;
	const char *parts = "";
	int part_count = 0;
	bool any_placed = false;

	for (int i = 1; entry && i <= MAX_PROCESS_PARTS; i++) {
		const struct process_part *part = &entry->parts[i % MAX_PROCESS_PARTS];
		double bytes_per_s = (double)part->read_bytes_per_s + part->write_bytes_per_s;

		if (bytes_per_s == 0)
			continue;
		parts = format_join(arena, parts, ", ",
				    arena_printf(arena, "%s %s", *part->device ? part->device : "?",
						 format_rate(bytes_per_s).text));
		part_count++;
	}
	for (int row = 0; row < rows.count; row++)
		any_placed |= *rows.items[row].drives != '\0';
	return part_count > 1 ? parts
	       : any_placed   ? "By drive where that is certain"
			      : "For all drives together";
}

static const char *format_empty(struct arena *arena, const struct app *app,
				const struct process_table *table)
{
	if (app->from_file)
		return "This tree comes from a file, so there is nothing to watch.";
	if (*app->process_view.order.filter)
		return arena_printf(arena, "No process%s matches '%s'.",
				    app->replay            ? " that has read or written"
				    : table->others_hidden ? " of yours"
							   : "",
				    app->process_view.order.filter);
	return arena_printf(
		arena,
		"No process%s has read or written %s. Reads that are served from RAM "
		"do not count, nor does the kernel's own work.%s",
		table->others_hidden ? " of yours" : "", table->count ? "for a minute" : "yet",
		app->replay ? "" : " / finds an idle process, such as a game to record.");
}

void processes_draw(struct canvas *canvas, struct rect area, struct app *app)
{
	struct process_view *view = &app->process_view;
	const struct process_table *table = &app_usage(app)->processes;
	struct list *list = &app->lists[VIEW_PROCESSES];
	struct arena *arena = arena_new();
	struct process_rows rows = process_rows(arena, table, &view->idle.table, &view->order);
	struct column columns[PROCESS_KEY_COUNT];

	if (!app->from_file && area.height > 1)
		draw_order(canvas, rect_take_bottom(&area, 1), view);

	struct box box = box_draw(canvas, area, STYLE_BORDER);

	box_title(canvas, &box.top, STYLE_STRONG, "Processes");
	process_columns_fit(columns, box.inside);
	follow_selection(view, list, rows);
	list_begin(canvas, &box, columns, PROCESS_KEY_COUNT, list, rows.count);
	mark_headings(canvas, &box, area.y, columns, &view->order);
	if (table->others_hidden)
		box_title_right(canvas, &box.bottom, STYLE_WARNING,
				"Other users are hidden; root sees them");
	if (rows.count)
		box_title(canvas, &box.bottom, STYLE_TEXT,
			  format_scope(arena, rows, list->selected));
	else
		canvas_paragraph(canvas, box.inside, 0, STYLE_TEXT,
				 format_empty(arena, app, table));
	for (int row = list->first; list_line(&box, list, row).height; row++) {
		struct rect line = list_line(&box, list, row);

		process_row_draw(canvas, columns, line.y, &rows.items[row]);
		list_finish_row(canvas, line, list, row, HOTSPOT_ITEM);
	}
	arena_free(arena);
}
