/* The Overview's tree: a row for each link, drive and array, and a line about the selection. */
#include "internal.h"

#include "ssdtop/base/text.h"

#include <math.h>
#include <string.h>

#define WIDTH_FOR_LONG_FOLLOWING 110
#define BRANCH_WIDTH 3 /* of a level, as the outline has it */
#define NARROW_BRANCH_WIDTH 2
#define WIDTH_FOR_WIDE_BRANCHES 140
#define MAX_UNCUT_PLACE_WIDTH 18
#define MAX_NAME_WIDTH 24
#define MAX_TITLE_WIDTH 30
#define MAX_USE_WIDTH 24

/* How long the figures and meters are, by the width that the slots and names leave. */
static const struct density {
	int min_width, meter_width;
	bool has_full_rates, has_full_sizes;
} densities[] = {
	{ 160, 10, true, true }, { 125, 8, true, true },  { 100, 5, true, true },
	{ 88, 5, false, true },  { 72, 3, false, false }, { 0, 1, false, false },
};

static int level_width(int line_width)
{
	return line_width >= WIDTH_FOR_WIDE_BRANCHES ? BRANCH_WIDTH : NARROW_BRANCH_WIDTH;
}

static int depth_of(const struct outline_row *row)
{
	return text_columns(row->branches) / BRANCH_WIDTH;
}

static int note_width(const struct outline_row *row)
{
	return *row->link_note ? text_columns(row->link_note) + 2 : 0;
}

/* "1 TB" becomes "1T". */
static struct short_text short_size(const struct outline_row *row)
{
	struct short_text size;

	text_copy(size.text, sizeof(size.text), row->size);

	char *blank = strchr(size.text, ' ');

	if (blank && blank[1]) {
		blank[0] = blank[1];
		blank[1] = '\0';
	}
	return size;
}

/* A live machine's column is there before the first figures are, so that nothing jumps. */
static bool shows_space(const struct app *app, const struct outline_row *row)
{
	return (app->monitor && row->kind == ROW_DRIVE && row->drive->mount_count) ||
	       !isnan(row_space(app, row).total_bytes);
}

static void measure_texts(struct column *columns, const struct app *app, struct rect line)
{
	struct column *place = &columns[TREE_COLUMN_PLACE], *name = &columns[TREE_COLUMN_NAME];

	for (size_t i = 0; i < app->outline->row_count; i++) {
		const struct outline_row *row = &app->outline->rows[i];
		int depth = depth_of(row), place_width = text_columns(row->place);

		/* Before a slot's name is cut, the outer branches go. */
		place->min_width = max_int(place->min_width,
					   place_width + min_int(depth, 2) * NARROW_BRANCH_WIDTH);
		column_widen(place, place_width + depth * level_width(line.width));
		column_widen(name, min_int(text_columns(row->name), MAX_NAME_WIDTH));
		column_widen(&columns[TREE_COLUMN_TITLE],
			     min_int(text_columns(row->title), MAX_TITLE_WIDTH));
		column_widen(&columns[TREE_COLUMN_SIZE], text_columns(row->size));
		column_widen(&columns[TREE_COLUMN_LINK],
			     *row->link ? text_columns(row->link) + 1 : 0);
		column_widen(&columns[TREE_COLUMN_NOTE], note_width(row));
		column_widen(&columns[TREE_COLUMN_CEILING],
			     row->ceiling_bytes_per_s ? FULL_RATE_WIDTH + units_binary_rates() : 0);
		column_widen(&columns[TREE_COLUMN_USE],
			     *row->use ? clamp_int(text_columns(row->use) + 1, 7, MAX_USE_WIDTH)
				       : 0);
		if (!columns[TREE_COLUMN_SPACE].full_width)
			columns[TREE_COLUMN_SPACE].full_width = shows_space(app, row);
	}
	place->min_width = clamp_int(line.width - name->full_width - 1, 0,
				     min_int(place->min_width, MAX_UNCUT_PLACE_WIDTH));
}

static void set_width(struct column *column, int width)
{
	column->min_width = column->full_width = width;
}

static void apply_density(struct column *columns, const struct app *app, struct rect line)
{
	int width = line.width - columns[TREE_COLUMN_PLACE].full_width -
		    columns[TREE_COLUMN_NAME].full_width;
	const struct density *density = densities;
	struct column *size = &columns[TREE_COLUMN_SIZE];

	while (density->min_width > max_int(width, 0))
		density++;

	int gauge_width = GAUGE_FIGURE_WIDTH + density->meter_width + (density->meter_width > 1);

	set_width(&columns[TREE_COLUMN_BUSY], gauge_width);
	set_width(&columns[TREE_COLUMN_THERMAL],
		  history_has_temperatures(app->history) ? gauge_width : 0);
	set_width(&columns[TREE_COLUMN_SPACE],
		  columns[TREE_COLUMN_SPACE].full_width ? gauge_width : 0);
	if (density->has_full_rates) {
		set_width(&columns[TREE_COLUMN_READ], FULL_RATE_WIDTH);
		set_width(&columns[TREE_COLUMN_WRITE], FULL_RATE_WIDTH);
	}
	if (size->full_width && !density->has_full_sizes && !app->from_file) {
		size->min_width = max_int(size->full_width - 2, text_columns(size->heading));
		size->grow_rank = 0; /* before it is placed, so never */
	}
}

static void fit_columns(struct column *columns, const struct app *app, struct rect line)
{
	/* A text column's min width is lowered below to that of its longest entry. A column is
	 * wider than its heading, so that two headings are never one space apart. */
	static const struct column table[TREE_COLUMN_COUNT] = {
		[TREE_COLUMN_PLACE] = { "", 0, 0, 0, 7, false, 0, 0 },
		[TREE_COLUMN_NAME] = { "", 0, MAX_NAME_WIDTH, 0, 0, false, 0, 0 },
		[TREE_COLUMN_TITLE] = { "", 8, 15, 0, 12, false, 0, 0 },
		[TREE_COLUMN_SIZE] = { "size", 6, 8, 0, 6, true, 0, 0 },
		[TREE_COLUMN_LINK] = { " link", 2, 12, 0, 8, false, 0, 0 },
		[TREE_COLUMN_NOTE] = { "", 13, 12, 0, 14, false, 0, 0 },
		[TREE_COLUMN_CEILING] = { "ceiling", 15, 11, 0, 15, true, 0, 0 },
		[TREE_COLUMN_USE] = { " holds", 11, 9, 0, 16, false, 0, 0 },
		[TREE_COLUMN_ACTIVITY] = { "", 7, 4, 12, 10, false, 0, 0 },
		[TREE_COLUMN_READ] = { "read", 1, 5, 5, 1, true, 0, 0 },
		[TREE_COLUMN_WRITE] = { "write", 1, 6, 6, 1, true, 0, 0 },
		[TREE_COLUMN_IOPS] = { "IOPS", 17, 6, 6, 17, true, 0, 0 },
		[TREE_COLUMN_LATENCY] = { "latency", 9, 8, 8, 9, true, 0, 0 },
		[TREE_COLUMN_QUEUE] = { "queue", 18, 6, 6, 18, true, 0, 0 },
		[TREE_COLUMN_BUSY] = { " busy", 3, 0, 0, 3, false, 0, 0 },
		[TREE_COLUMN_THERMAL] = { " temp", 4, 0, 0, 4, false, 0, 0 },
		[TREE_COLUMN_SPACE] = { " used", 5, 0, 0, 5, false, 0, 0 },
	};

	memcpy(columns, table, sizeof(table));
	measure_texts(columns, app, line);
	apply_density(columns, app, line);
	for (int i = 0; i < TREE_COLUMN_COUNT; i++)
		columns[i].min_width = min_int(columns[i].min_width, columns[i].full_width);
	for (int i = TREE_COLUMN_ACTIVITY; app->from_file && i < TREE_COLUMN_COUNT; i++)
		columns[i].min_width = 0;
	columns_fit(columns, TREE_COLUMN_COUNT, line);
	columns_stretch(columns, TREE_COLUMN_COUNT, line,
			columns[TREE_COLUMN_ACTIVITY].width ? TREE_COLUMN_ACTIVITY
							    : TREE_COLUMN_USE);
}

static enum style place_style(const struct outline_row *row)
{
	if (row->kind != ROW_NODE)
		return row->kind == ROW_ARRAY    ? STYLE_KEY
		       : row->kind == ROW_MEMBER ? STYLE_DIM
						 : STYLE_TEXT;
	return row->node->kind == NODE_CPU       ? STYLE_CPU
	       : row->node->kind == NODE_CHIPSET ? STYLE_CHIPSET
						 : STYLE_TEXT;
}

static void draw_place(struct canvas *canvas, struct rect cell, int width_per_level,
		       const struct outline_row *row)
{
	const char *branches = row->branches;
	int room = cell.width - text_columns(row->place);
	int dropped = text_is_ascii() ? 2 : 1; /* of a narrow branch: "|-", or "├ " */

	for (int levels_left = depth_of(row); levels_left > 0; levels_left--) {
		bool fits = levels_left * width_per_level <= room;

		for (int i = 0; i < BRANCH_WIDTH; i++) {
			wchar_t glyph = text_next_shown(&branches);

			if (fits && (i != dropped || width_per_level == BRANCH_WIDTH))
				canvas_fill(canvas, rect_take_left(&cell, 1), glyph, STYLE_DIM);
		}
	}
	canvas_text(canvas, &cell, place_style(row), row->place);
}

/* A node has neither a name nor a size, so its title can stand in their place. */
static struct rect title_cell(const struct column *columns, int y, const struct outline_row *row)
{
	struct rect cell = column_cell(&columns[TREE_COLUMN_TITLE], y);

	if (row->kind == ROW_NODE) {
		cell.x = columns[TREE_COLUMN_NAME].x;
		cell.width =
			columns[*row->link ? TREE_COLUMN_LINK : TREE_COLUMN_NOTE].x - 1 - cell.x;
	}
	return cell;
}

static void draw_texts(struct canvas *canvas, const struct column *columns, struct rect line,
		       const struct outline_row *row)
{
	int y = line.y;
	const struct column *size = &columns[TREE_COLUMN_SIZE];
	struct rect note = column_cell(&columns[TREE_COLUMN_NOTE], y);
	struct rect title = title_cell(columns, y, row);

	draw_place(canvas, column_cell(&columns[TREE_COLUMN_PLACE], y), level_width(line.width),
		   row);
	column_text(canvas, &columns[TREE_COLUMN_NAME], y,
		    row->kind == ROW_MEMBER ? STYLE_TEXT : STYLE_STRONG, row->name);
	canvas_words(canvas, &title, row->kind == ROW_DRIVE ? STYLE_TEXT : STYLE_DIM, row->title);
	column_text(canvas, size, y, STYLE_TEXT,
		    size->width < size->full_width ? short_size(row).text : row->size);
	row_draw_link(canvas, column_cell(&columns[TREE_COLUMN_LINK], y), row);
	if (*row->link_note)
		canvas_printf(canvas, &note, STYLE_DIM, "(%s)", row->link_note);
	if (row->ceiling_bytes_per_s && columns[TREE_COLUMN_CEILING].width)
		column_text(canvas, &columns[TREE_COLUMN_CEILING], y, STYLE_DIM,
			    format_rate((double)row->ceiling_bytes_per_s).text);

	struct rect use = column_cell(&columns[TREE_COLUMN_USE], y);

	rect_take_left(&use, 1);
	canvas_words(canvas, &use, STYLE_DIM, row->use);
}

static void draw_row(struct canvas *canvas, const struct column *columns, struct rect line,
		     const struct app *app, const struct outline_row *row)
{
	draw_texts(canvas, columns, line, row);
	if (app->from_file)
		return;
	activity_draw(canvas, columns, line, app, row);
	if (app_counter_error(app, row))
		return;
	if (row->kind == ROW_DRIVE)
		gauge_draw_temperature(canvas, column_cell(&columns[TREE_COLUMN_THERMAL], line.y),
				       app, row->drive);
	gauge_draw_space(canvas, column_cell(&columns[TREE_COLUMN_SPACE], line.y),
			 row_space(app, row));
}

struct summary {
	char text[512];
	int spare_width;
};

/* A fact that does not fit is left out, not cut. */
static void add_fact(struct summary *summary, const char *fact, const char *suffix)
{
	const char *separator = *summary->text ? " · " : "";
	int width = text_columns(separator) + text_columns(fact) + text_columns(suffix);

	if (!*fact || width > summary->spare_width)
		return;
	text_append(summary->text, sizeof(summary->text), "%s%s%s", separator, fact, suffix);
	summary->spare_width -= width;
}

/* Puts in the border what did not fit in the selected row's columns. */
static void draw_summary(struct canvas *canvas, struct rect border, const struct column *columns,
			 const struct outline_row *row, struct space_sample space)
{
	const char *name = row_short_name(row);
	struct summary summary = { "", border.width - text_columns(name) - 3 };

	if (text_columns(row->title) > title_cell(columns, 0, row).width)
		add_fact(&summary, row->title, "");
	if (!columns[TREE_COLUMN_SIZE].width)
		add_fact(&summary, row->size, "");
	if (row->drive && row->drive->attach != ATTACH_UNKNOWN)
		add_fact(&summary, row->drive->attach == ATTACH_CPU ? "CPU" : "chipset", " lanes");
	if (note_width(row) > columns[TREE_COLUMN_NOTE].width)
		add_fact(&summary, row->link_note, "");
	if (row->ceiling_bytes_per_s && !columns[TREE_COLUMN_CEILING].width)
		add_fact(&summary, format_rate((double)row->ceiling_bytes_per_s).text, " ceiling");
	if (text_columns(row->use) >= columns[TREE_COLUMN_USE].width)
		add_fact(&summary, row->use, "");
	if (space.total_bytes >= space.used_bytes)
		add_fact(&summary, format_capacity(space.total_bytes - space.used_bytes).text,
			 " free");
	box_title(canvas, &border, STYLE_STRONG, name);
	border.x--;
	border.width++;
	box_title(canvas, &border, STYLE_TEXT, summary.text);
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

int tree_panel_short_height(const struct app *app)
{
	size_t count = app->outline->row_count;

	/* A member that has failed is worth its row. */
	while (count > 0 && app->outline->rows[count - 1].kind == ROW_MEMBER &&
	       !app->outline->rows[count - 1].alert)
		count--;
	return max_int((int)count, 1) + 2;
}

/* The tree's bottom border becomes the line between the two. */
static struct box draw_frame(struct canvas *canvas, struct rect area, const struct app *app,
			     bool has_gauges)
{
	if (!has_gauges)
		return box_draw(canvas, area, STYLE_BORDER_DRIVES);

	struct rect lower = rect_take_bottom(&area, TREE_GAUGES_HEIGHT + 1);

	area.height++;

	struct box box = box_draw(canvas, area, STYLE_BORDER_DRIVES);

	gauges_draw_large(canvas, box_draw(canvas, lower, STYLE_BORDER_DRIVES).inside, app);
	canvas_put(canvas, lower.x, lower.y, L'├', STYLE_BORDER_DRIVES);
	canvas_put(canvas, lower.x + lower.width - 1, lower.y, L'┤', STYLE_BORDER_DRIVES);
	return box;
}

void tree_panel_draw(struct canvas *canvas, struct rect area, struct app *app)
{
	const struct outline_row *selection = app_selection(app);
	bool has_gauges = selection && !app->from_file && area.width >= TREE_GAUGES_MIN_WIDTH &&
			  area.height >= tree_panel_height(app) + TREE_GAUGES_HEIGHT;
	struct box box = draw_frame(canvas, area, app, has_gauges);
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
		draw_summary(canvas, box.bottom, columns, selection,
			     has_gauges ? (struct space_sample){ NAN, NAN, NAN }
					: row_space(app, selection));
	}
	rows_draw(canvas, box, columns, TREE_COLUMN_COUNT, app, draw_row);
}
