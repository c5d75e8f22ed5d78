#include "internal.h"

#include "ssdtop/base/text.h"

#include <string.h>

#define WIDTH_FOR_LONG_FOLLOWING 110
#define WIDTH_FOR_FULL_RATES 110

static int note_width(const struct outline_row *row)
{
	return *row->link_note ? text_columns(row->link_note) + 2 : 0;
}

static void fit_columns(struct column *columns, const struct app *app, struct rect line)
{
	/* A text column's min width is lowered below to that of its longest entry. */
	static const struct column table[TREE_COLUMN_COUNT] = {
		[TREE_COLUMN_PLACE] = { "", 0, 30, 0, 8, false, 0, 0 },
		[TREE_COLUMN_TITLE] = { "", 3, 18, 0, 12, false, 0, 0 },
		[TREE_COLUMN_SIZE] = { "size", 6, 8, 0, 6, true, 0, 0 },
		[TREE_COLUMN_LINK] = { " link", 2, 12, 0, 8, false, 0, 0 },
		[TREE_COLUMN_NOTE] = { "", 7, 12, 0, 14, false, 0, 0 },
		[TREE_COLUMN_CEILING] = { "ceiling", 10, 11, 0, 10, true, 0, 0 },
		[TREE_COLUMN_USE] = { "holds", 9, 9, 0, 15, false, 0, 0 },
		[TREE_COLUMN_ACTIVITY] = { "", 5, 4, 10, 11, false, 0, 0 },
		[TREE_COLUMN_READ] = { "read", 1, 5, 5, 1, true, 0, 0 },
		[TREE_COLUMN_WRITE] = { "write", 1, 5, 5, 1, true, 0, 0 },
		[TREE_COLUMN_IOPS] = { "IOPS", 13, 6, 6, 13, true, 0, 0 },
		[TREE_COLUMN_LATENCY] = { "latency", 4, 7, 7, 4, true, 0, 0 },
		[TREE_COLUMN_QUEUE] = { "queue", 16, 5, 5, 16, true, 0, 0 },
		[TREE_COLUMN_THERMAL] = { "temp", 8, THERMAL_CELL_WIDTH, 0, 8, true, 0, 0 },
	};

	memcpy(columns, table, sizeof(table));
	for (size_t i = 0; i < app->outline->row_count; i++) {
		const struct outline_row *row = &app->outline->rows[i];

		column_widen(&columns[TREE_COLUMN_PLACE], row_place_width(row));
		column_widen(&columns[TREE_COLUMN_TITLE], min_int(text_columns(row->title), 30));
		column_widen(&columns[TREE_COLUMN_SIZE], text_columns(row->size));
		column_widen(&columns[TREE_COLUMN_LINK],
			     *row->link ? text_columns(row->link) + 1 : 0);
		column_widen(&columns[TREE_COLUMN_NOTE], note_width(row));
		column_widen(&columns[TREE_COLUMN_CEILING],
			     row->ceiling_bytes_per_s ? FULL_RATE_WIDTH + units_binary_rates() : 0);
		column_widen(&columns[TREE_COLUMN_USE],
			     *row->use ? clamp_int(text_columns(row->use), 6, 24) : 0);
	}
	column_widen(&columns[TREE_COLUMN_THERMAL],
		     history_has_temperatures(app->history) ? THERMAL_CELL_WIDTH : 0);
	for (int i = 0; i < TREE_COLUMN_COUNT; i++)
		columns[i].min_width = min_int(columns[i].min_width, columns[i].full_width);
	if (line.width >= WIDTH_FOR_FULL_RATES)
		columns[TREE_COLUMN_READ].min_width = columns[TREE_COLUMN_WRITE].min_width =
			FULL_RATE_WIDTH;
	for (int i = TREE_COLUMN_ACTIVITY; app->from_file && i < TREE_COLUMN_COUNT; i++)
		columns[i].min_width = 0;
	columns_fit(columns, TREE_COLUMN_COUNT, line);
	columns_stretch(columns, TREE_COLUMN_COUNT, line,
			columns[TREE_COLUMN_ACTIVITY].width ? TREE_COLUMN_ACTIVITY
							    : TREE_COLUMN_USE);
}

static void draw_row(struct canvas *canvas, const struct column *columns, struct rect line,
		     const struct app *app, const struct outline_row *row)
{
	int y = line.y;
	struct rect note = column_cell(&columns[TREE_COLUMN_NOTE], y);

	row_draw_place(canvas, column_cell(&columns[TREE_COLUMN_PLACE], y), row);
	column_text(canvas, &columns[TREE_COLUMN_TITLE], y,
		    row->kind == ROW_DRIVE ? STYLE_TEXT : STYLE_DIM, row->title);
	column_text(canvas, &columns[TREE_COLUMN_SIZE], y, STYLE_TEXT, row->size);
	row_draw_link(canvas, column_cell(&columns[TREE_COLUMN_LINK], y), row);
	if (*row->link_note)
		canvas_printf(canvas, &note, STYLE_DIM, "(%s)", row->link_note);
	if (row->ceiling_bytes_per_s)
		column_text(canvas, &columns[TREE_COLUMN_CEILING], y, STYLE_DIM,
			    format_rate((double)row->ceiling_bytes_per_s).text);
	column_text(canvas, &columns[TREE_COLUMN_USE], y, STYLE_DIM, row->use);
	if (!app->from_file)
		activity_draw(canvas, columns, line, app, row);
	if (row->kind == ROW_DRIVE && !app_counter_error(app, row))
		thermal_moment_draw(canvas, &columns[TREE_COLUMN_THERMAL], y, app, row->drive);
}

static void add_fact(char *text, size_t size, const char *fact, const char *suffix)
{
	if (*fact)
		text_append(text, size, "%s%s%s", *text ? " · " : "", fact, suffix);
}

/* Puts in the border what did not fit in the selected row's columns. */
static void draw_summary(struct canvas *canvas, struct rect border, const struct column *columns,
			 const struct outline_row *row)
{
	char text[512] = "";

	if (!columns[TREE_COLUMN_SIZE].width)
		add_fact(text, sizeof(text), row->size, "");
	if (row->drive && row->drive->attach != ATTACH_UNKNOWN)
		add_fact(text, sizeof(text), row->drive->attach == ATTACH_CPU ? "CPU" : "chipset",
			 " lanes");
	if (note_width(row) > columns[TREE_COLUMN_NOTE].width)
		add_fact(text, sizeof(text), row->link_note, "");
	if (row->ceiling_bytes_per_s && !columns[TREE_COLUMN_CEILING].width)
		add_fact(text, sizeof(text), format_rate((double)row->ceiling_bytes_per_s).text,
			 " ceiling");
	if (text_columns(row->use) > columns[TREE_COLUMN_USE].width)
		add_fact(text, sizeof(text), row->use, "");
	if (text_columns(row->title) > columns[TREE_COLUMN_TITLE].width)
		add_fact(text, sizeof(text), row->title, "");
	if (*text) {
		box_title(canvas, &border, STYLE_STRONG, row_short_name(row));
		border.x--;
		box_title(canvas, &border, STYLE_TEXT, text);
	}
}

static void draw_following(struct canvas *canvas, struct rect *border, const struct app *app)
{
	if (app->is_following && app->view == VIEW_OVERVIEW && app->machine->drive_count > 1)
		box_title_right(canvas, border, STYLE_DIM,
				border->width >= WIDTH_FOR_LONG_FOLLOWING ? "following the busiest"
									  : "following");
}

int tree_panel_height(const struct app *app)
{
	return max_int((int)app->outline->row_count, 1) + 2;
}

void tree_panel_draw(struct canvas *canvas, struct rect area, struct app *app)
{
	struct box box = box_draw(canvas, area, STYLE_BORDER_DRIVES);
	struct column columns[TREE_COLUMN_COUNT];

	box_title(canvas, &box.top, STYLE_STRONG, "Drives");
	if (!app->machine->drive_count) {
		canvas_paragraph(canvas, box.inside, 0, STYLE_TEXT,
				 "No drives found. One that is plugged in will appear here; "
				 "--all adds loop, zram and RAM devices.");
		return;
	}
	fit_columns(columns, app, box.inside);
	if (!full_link_draw(canvas, box.bottom, app)) {
		draw_following(canvas, &box.bottom, app);
		draw_summary(canvas, box.bottom, columns, app_selection(app));
	}
	rows_draw(canvas, box, columns, TREE_COLUMN_COUNT, app, draw_row);
}
