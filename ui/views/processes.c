/* The Processes view: who reads and writes. */
#include "../widgets/internal.h"
#include "internal.h"

#include "ssdtop/topology/format.h"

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
	bool follows = view->selected_row && list->selected == view->selected_row;

	for (int row = 0; row < rows.count; row++) {
		const struct process_sample *process = &rows.items[row].entry->process;

		if (view->wanted_pid ? process->pid == view->wanted_pid
				     : follows && process_is_same(process, &view->selected))
			list->selected = row;
	}
	view->wanted_pid = 0;
	list->selected = clamp_int(list->selected, 0, rows.count - 1);
	view->selected_row = list->selected;
	if (rows.count)
		view->selected = rows.items[list->selected].entry->process;
}

static void mark_headings(struct canvas *canvas, const struct box *box, int y,
			  const struct column *columns, const struct process_order *order)
{
	for (int i = 0; i < PROCESS_COLUMN_COUNT; i++) {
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

/* For a process that is on several drives, each drive's part. */
static const char *format_parts(struct arena *arena, const struct process_entry *entry)
{
	const char *parts = "";
	int part_count = 0;

	for (int i = 1; i <= MAX_PROCESS_PARTS; i++) {
		const struct process_part *part = &entry->parts[i % MAX_PROCESS_PARTS];
		double bytes_per_s = (double)part->read_bytes_per_s + part->write_bytes_per_s;

		if (bytes_per_s == 0)
			continue;
		parts = format_join(arena, parts, ", ",
				    arena_printf(arena, "%s %s", *part->device ? part->device : "?",
						 format_rate(bytes_per_s).text));
		part_count++;
	}
	return part_count > 1 ? parts : "";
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

/* The list scrolls by rows, so it leaves out the room that second lines may take. */
static void draw_rows(struct canvas *canvas, struct box box, const struct process_columns *columns,
		      struct list *list, struct process_rows rows)
{
	struct rect area = box.inside;
	int second_lines = 0;

	for (int row = 0; row < rows.count; row++)
		second_lines += process_row_height(columns, &rows.items[row]) - 1;
	box.inside.height -= min_int(second_lines, area.height / 2);
	list_begin(canvas, &box, columns->items, PROCESS_COLUMN_COUNT, list, rows.count);
	for (int row = list->first; row < rows.count && area.height; row++) {
		int height = process_row_height(columns, &rows.items[row]);

		/* With an odd height, the selection still needs its line. */
		if (row < list->selected)
			height = min_int(height, area.height - (list->selected - row));

		struct rect lines = rect_take_top(&area, height);

		process_row_draw(canvas, columns, lines, &rows.items[row]);
		canvas_add_hotspot(canvas, lines, HOTSPOT_ITEM, row);
		list_finish_row(canvas, rect_take_top(&lines, 1), list, row, HOTSPOT_ITEM);
	}
}

void processes_draw(struct canvas *canvas, struct rect area, struct app *app)
{
	struct process_view *view = &app->process_view;
	const struct process_table *table = &app_usage(app)->processes;
	struct list *list = &app->lists[VIEW_PROCESSES];
	struct arena *arena = arena_new();
	struct process_rows rows = process_rows(arena, table, &view->idle.table, &view->order);
	struct process_columns columns;

	if (!app->from_file && area.height > 1)
		draw_order(canvas, rect_take_bottom(&area, 1), view);
	copy_verdict_take(canvas, &area, &app_usage(app)->copy);

	struct box box = box_draw(canvas, area, STYLE_BORDER_PROCESSES);

	box_title(canvas, &box.top, STYLE_STRONG, "Processes");
	process_columns_fit(&columns, box.inside, false);
	follow_selection(view, list, rows);
	draw_rows(canvas, box, &columns, list, rows);
	mark_headings(canvas, &box, area.y, columns.items, &view->order);
	if (table->others_hidden)
		box_title_right(canvas, &box.bottom, STYLE_WARNING,
				"Other users are hidden; root sees them");
	if (rows.count)
		box_title(canvas, &box.bottom, STYLE_TEXT,
			  format_parts(arena, rows.items[list->selected].entry));
	else
		canvas_paragraph(canvas, box.inside, 0, STYLE_TEXT,
				 format_empty(arena, app, table));
	arena_free(arena);
}
