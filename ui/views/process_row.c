/* The table of processes, which the Processes view and the Overview share. */
#include "internal.h"

#include "ssdtop/base/text.h"

#include <math.h>
#include <string.h>

#define QUIET_BYTES_PER_S 20e6 /* keeps a trickle's sparkline flat */
#define WIDTH_FOR_FULL_RATES 88
#define ALIGNED_NAME_WIDTH 15 /* the kernel's limit */
#define MIN_FILE_WIDTH 6
#define ROOMY_FILE_WIDTH 20
#define MAX_EXTENSION_WIDTH 8
#define PERCENT_WIDTH 6    /* " 100 %" */
#define TIME_LEFT_WIDTH 12 /* " 59 min left" */
#define MIN_METER_WIDTH 4
#define MAX_PROGRESS_WIDTH 40

const enum process_key process_column_keys[PROCESS_COLUMN_COUNT] = {
	BY_NAME,     BY_PID,  BY_USER,  BY_DRIVE,      PROGRESS_COLUMN,
	BY_ACTIVITY, BY_READ, BY_WRITE, BY_READ_TOTAL, BY_WRITE_TOTAL,
};

static const struct column view_columns[PROCESS_COLUMN_COUNT] = {
	[BY_NAME] = { "", 0, 15, 24, 7, false, 0, 0 },
	[BY_PID] = { "pid", 2, 7, 7, 2, true, 0, 0 },
	[BY_USER] = { "user", 6, 8, 12, 8, false, 0, 0 },
	[BY_DRIVE] = { "drive", 3, 9, 19, 6, false, 0, 0 },
	[BY_ACTIVITY] = { "activity", 5, 10, PROCESS_POINTS, 7, false, 0, 0 },
	[BY_READ] = { "read", 1, 10, 10, 1, true, 0, 0 },
	[BY_WRITE] = { "write", 1, 10, 10, 1, true, 0, 0 },
	[BY_READ_TOTAL] = { "has read", 4, 8, 9, 6, true, 0, 0 },
	[BY_WRITE_TOTAL] = { "has written", 4, 11, 12, 6, true, 0, 0 },
};

/* Here the first column holds the file too. */
static const struct column panel_columns[PROCESS_COLUMN_COUNT] = {
	[BY_NAME] = { "", 0, 20, 37, 6, false, 0, 0 },
	[BY_PID] = { "pid", 7, 7, 7, 7, true, 0, 0 },
	[BY_USER] = { "user", 9, 8, 8, 9, false, 0, 0 },
	[BY_DRIVE] = { "drive", 2, 17, 19, 5, false, 0, 0 },
	[PROGRESS_COLUMN] = { "progress", 3, 10, 24, 3, false, 0, 0 },
	[BY_ACTIVITY] = { "activity", 4, 12, PROCESS_POINTS, 10, false, 0, 0 },
	[BY_READ] = { "read", 1, 5, 5, 1, true, 0, 0 },
	[BY_WRITE] = { "write", 1, 6, 6, 1, true, 0, 0 },
	[BY_READ_TOTAL] = { "has read", 8, 9, 9, 8, true, 0, 0 },
	[BY_WRITE_TOTAL] = { "has written", 8, 12, 12, 8, true, 0, 0 },
};

void process_columns_fit(struct process_columns *columns, struct rect line, bool is_panel)
{
	columns->is_panel = is_panel;
	for (int i = 0; i < PROCESS_COLUMN_COUNT; i++) {
		enum process_key key = process_column_keys[i];

		columns->items[i] = (is_panel ? panel_columns : view_columns)[key];
		if ((key == BY_READ || key == BY_WRITE) && line.width >= WIDTH_FOR_FULL_RATES)
			columns->items[i].min_width = FULL_RATE_WIDTH;
	}
	columns_fit(columns->items, PROCESS_COLUMN_COUNT, line);
	columns_stretch(columns->items, PROCESS_COLUMN_COUNT, line, 0);
}

static const struct column *column_of(const struct process_columns *columns, enum process_key key)
{
	int i = 0;

	while (process_column_keys[i] != key)
		i++;
	return &columns->items[i];
}

static void draw_value(struct canvas *canvas, const struct column *column, int y, double value,
		       struct short_text (*format)(double), enum style style)
{
	if (!isnan(value))
		column_text(canvas, column, y, value >= 1 ? style : STYLE_DIM,
			    value >= 1 ? format(value).text : "0");
}

/* ".pak" or ".tar.gz"; empty if there is none. */
static const char *extension_of(const char *name)
{
	const char *dot = strrchr(name, '.');

	if (!dot || dot == name)
		return "";
	if (dot - name > 4 && text_starts_with(dot - 4, ".tar."))
		dot -= 4;
	return text_columns(dot) <= MAX_EXTENSION_WIDTH ? dot : "";
}

void file_name_draw(struct canvas *canvas, struct rect *line, const char *name)
{
	const char *extension = text_columns(name) > line->width ? extension_of(name) : "";
	int extension_width = text_columns(extension);

	if (extension_width && extension_width + 1 < line->width) {
		struct rect end = rect_take_right(line, extension_width);

		canvas_text(canvas, line, STYLE_TEXT, name);
		canvas_text(canvas, &end, STYLE_TEXT, extension);
		*line = end;
	} else {
		canvas_text(canvas, line, STYLE_TEXT, name);
	}
}

void route_draw(struct canvas *canvas, struct rect *line, const char *source, const char *target)
{
	if (*source) {
		canvas_text(canvas, line, STYLE_READ, source);
		rect_take_left(line, 1);
	}
	canvas_text(canvas, line, STYLE_DIM, "→");
	if (*target) {
		rect_take_left(line, 1);
		canvas_text(canvas, line, STYLE_WRITE, target);
	}
}

void progress_draw(struct canvas *canvas, struct rect cell, const struct transfer *transfer)
{
	if (isnan(transfer->done_percent) || cell.width < PERCENT_WIDTH)
		return;

	bool has_room = cell.width >= MIN_METER_WIDTH + PERCENT_WIDTH + TIME_LEFT_WIDTH;
	struct rect left = rect_take_right(&cell, has_room ? TIME_LEFT_WIDTH : 0);
	struct rect percent = rect_take_right(&cell, PERCENT_WIDTH);

	meter_draw(canvas, cell, transfer->done_percent / 100,
		   *transfer->target ? STYLE_WRITE_METER : STYLE_READ_METER);
	canvas_printf(canvas, &percent, STYLE_STRONG, " %3.0f %%", floor(transfer->done_percent));
	if (transfer->left_s > 0) {
		struct short_text time = format_time_left(transfer->left_s);

		if (text_columns(time.text) + (int)strlen("  left") <= left.width)
			text_append(time.text, sizeof(time.text), " left");
		canvas_text_right(canvas, &left, STYLE_TEXT, time.text);
	}
}

/* Files line up where there is room, and follow the name where there is not. */
static void draw_name(struct canvas *canvas, struct rect cell, enum style style, const char *name,
		      const char *file)
{
	int width = cell.width;

	if (*file && width >= ALIGNED_NAME_WIDTH + 2 + ROOMY_FILE_WIDTH)
		width = ALIGNED_NAME_WIDTH;
	else if (*file)
		width = min_int(text_columns(name),
				max_int(width / 2, width - 2 - text_columns(file)));

	struct rect name_cell = rect_take_left(&cell, width);

	canvas_text(canvas, &name_cell, style, name);
	rect_take_left(&cell, 2);
	if (cell.width >= min_int(MIN_FILE_WIDTH, text_columns(file)))
		file_name_draw(canvas, &cell, file);
}

/* In the Processes view, a route that is too long has its target on the second line. */
static bool is_route_split(const struct process_columns *columns, const struct process_row *row)
{
	int width = column_of(columns, BY_DRIVE)->width;

	return !columns->is_panel && width && row->transfer && *row->transfer->source &&
	       *row->transfer->target && text_columns(row->drives) > width;
}

static void draw_drives(struct canvas *canvas, struct rect cell, const struct process_row *row,
			bool is_split)
{
	if (transfer_has_route(row->transfer))
		route_draw(canvas, &cell, row->transfer->source,
			   is_split ? "" : row->transfer->target);
	else if (*row->drives)
		canvas_text(canvas, &cell, STYLE_TEXT, row->drives);
	else
		canvas_text(canvas, &cell, STYLE_DIM, "–");
}

static void draw_cell(struct canvas *canvas, const struct process_columns *columns, int index,
		      int y, const struct process_row *row)
{
	const struct column *column = &columns->items[index];
	const struct process_entry *entry = row->entry;
	const struct process_sample *process = &entry->process;
	struct short_text (*rate)(double) =
		column->width >= FULL_RATE_WIDTH ? format_rate : format_short_rate;
	char pid[16];

	switch (process_column_keys[index]) {
	case BY_NAME:
		draw_name(canvas, column_cell(column, y),
			  process_bytes_per_s(process) > 0 ? STYLE_STRONG : STYLE_DIM,
			  process->name,
			  columns->is_panel && row->transfer ? row->transfer->file : "");
		break;
	case BY_PID:
		snprintf(pid, sizeof(pid), "%d", process->pid);
		column_text(canvas, column, y, STYLE_DIM, pid);
		break;
	case BY_USER:
		column_text(canvas, column, y, STYLE_DIM, process->user);
		break;
	case BY_DRIVE:
		draw_drives(canvas, column_cell(column, y), row, is_route_split(columns, row));
		break;
	case BY_ACTIVITY:
		if (!isnan(entry->read_bytes))
			sparkline_draw(canvas, column_cell(column, y),
				       entry->points + PROCESS_POINTS - column->width,
				       QUIET_BYTES_PER_S);
		break;
	case BY_READ:
		draw_value(canvas, column, y, process->read_bytes_per_s, rate, STYLE_READ);
		break;
	case BY_WRITE:
		draw_value(canvas, column, y, process->write_bytes_per_s, rate, STYLE_WRITE);
		break;
	case BY_READ_TOTAL:
		draw_value(canvas, column, y, entry->read_bytes, format_capacity, STYLE_TEXT);
		break;
	case BY_WRITE_TOTAL:
		draw_value(canvas, column, y, entry->written_bytes, format_capacity, STYLE_TEXT);
		break;
	case PROGRESS_COLUMN:
		if (row->transfer)
			progress_draw(canvas, column_cell(column, y), row->transfer);
	}
}

/* The file stands below the name and the pid, and its progress below the figures. */
static void draw_second_line(struct canvas *canvas, const struct process_columns *columns,
			     struct rect line, const struct process_row *row)
{
	const struct column *drive = column_of(columns, BY_DRIVE);
	struct rect file = rect_take_left(&line, drive->width ? drive->x - line.x : line.width / 2);
	struct rect target = rect_take_left(&line, drive->width + (drive->width > 0));

	rect_take_left(&file, 2);
	rect_take_right(&file, 1);
	file_name_draw(canvas, &file, row->transfer->file);
	if (is_route_split(columns, row))
		canvas_text(canvas, &target, STYLE_WRITE, row->transfer->target);
	progress_draw(canvas, rect_take_left(&line, MAX_PROGRESS_WIDTH), row->transfer);
}

int process_row_height(const struct process_columns *columns, const struct process_row *row)
{
	const struct transfer *transfer = row->transfer;

	if (columns->is_panel || !transfer)
		return 1;
	return *transfer->file || !isnan(transfer->done_percent) || is_route_split(columns, row)
		       ? 2
		       : 1;
}

void process_row_draw(struct canvas *canvas, const struct process_columns *columns,
		      struct rect area, const struct process_row *row)
{
	for (int i = 0; area.height && i < PROCESS_COLUMN_COUNT; i++) {
		if (columns->items[i].width)
			draw_cell(canvas, columns, i, area.y, row);
	}
	rect_take_top(&area, 1);
	if (area.height)
		draw_second_line(canvas, columns, area, row);
}
