/* Figures with a meter: short ones in the tree's rows, and long ones for the selection. */
#include "internal.h"

#include "ssdtop/base/text.h"

#include <math.h>

#define ROOM_CELSIUS 20 /* where a temperature's meter starts */
#define LABEL_WIDTH 6
#define RATE_TEXT_WIDTH 24
#define STATE_TEXT_WIDTH 23
#define MIN_LARGE_METER_WIDTH 8
#define LARGE_GAUGE_GAP 2

/* A `fraction` of NAN leaves the figure alone. */
static void draw_gauge(struct canvas *canvas, struct rect cell, enum style style,
		       const char *figure, double fraction, enum style meter)
{
	struct rect left = rect_take_left(&cell, GAUGE_FIGURE_WIDTH);

	if (left.width && text_columns(figure) > left.width) { /* "!!100°" takes the gap too */
		left.x--;
		left.width++;
	}
	canvas_text_right(canvas, &left, style, figure);
	rect_take_left(&cell, cell.width > 1);
	if (!isnan(fraction))
		meter_draw(canvas, cell, fraction, meter);
}

static void draw_percent(struct canvas *canvas, struct rect cell, double percent, bool is_alarming,
			 enum style meter)
{
	if (!cell.width || isnan(percent))
		return;

	int rounded = (int)lround(fmin(fmax(percent, 0), 100));
	enum style style = is_alarming ? STYLE_WARNING : rounded ? STYLE_TEXT : STYLE_DIM;
	char figure[16];

	snprintf(figure, sizeof(figure), "%s%d%%", is_alarming ? "!" : "", rounded);
	draw_gauge(canvas, cell, style, figure, rounded / 100.0, meter);
}

void gauge_draw_busy(struct canvas *canvas, struct rect cell, double percent)
{
	draw_percent(canvas, cell, percent, false, STYLE_BUSY_METER);
}

void gauge_draw_link_load(struct canvas *canvas, struct rect cell, double share)
{
	if (share >= LINK_FULL_SHARE)
		draw_gauge(canvas, cell, STYLE_WARNING, "full", share, STYLE_LOAD_METER);
	else
		draw_percent(canvas, cell, 100 * share, false, STYLE_LOAD_METER);
}

static double heat_fraction(const struct thermal_sample *thermal)
{
	double range = thermal_limit_celsius(thermal) - ROOM_CELSIUS;

	return range > 0 ? (thermal->celsius - ROOM_CELSIUS) / range : NAN;
}

void gauge_draw_temperature(struct canvas *canvas, struct rect cell, const struct app *app,
			    const struct drive *drive)
{
	if (!cell.width)
		return;

	struct thermal_sample thermal = thermal_at_moment(app, drive);
	enum style style = thermal_cell_style(&thermal);

	if (!isnan(thermal.celsius))
		draw_gauge(canvas, cell, style == STYLE_GOOD ? STYLE_TEXT : style,
			   thermal_cell_text(&thermal, true).text, heat_fraction(&thermal),
			   STYLE_LOAD_METER);
}

static double used_percent(struct space_sample space)
{
	return space.total_bytes > 0 ? 100 * space.used_bytes / space.total_bytes : NAN;
}

void gauge_draw_space(struct canvas *canvas, struct rect cell, struct space_sample space)
{
	double percent = used_percent(space);

	/* It is not rounded up to the limit, so that the figure and its mark agree. */
	if (percent < SPACE_FULL_PERCENT)
		percent = fmin(percent, SPACE_FULL_PERCENT - 1);
	draw_percent(canvas, cell, percent, percent >= SPACE_FULL_PERCENT, STYLE_LOAD_METER);
}

struct space_sample row_space(const struct app *app, const struct outline_row *row)
{
	bool has_own = app->sample && (row->kind == ROW_DRIVE || row->kind == ROW_ARRAY);
	const struct device_sample *device =
		has_own ? sample_device(app->sample, row_device_name(row)) : NULL;

	return device ? device->space : (struct space_sample){ NAN, NAN, NAN };
}

double row_ceiling_bytes_per_s(const struct outline_row *row, bool is_read)
{
	bool is_redundant = row->kind == ROW_ARRAY && !array_is_stripe(row->array);

	return is_read || !is_redundant ? (double)row->ceiling_bytes_per_s : 0;
}

/* Draws the label and, unless `fraction` is NAN, the meter. Returns the place for the text. */
static struct rect draw_large(struct canvas *canvas, struct rect line, const char *label,
			      int text_width, double fraction, enum style meter)
{
	struct rect left = rect_take_left(&line, LABEL_WIDTH);

	canvas_text(canvas, &left, STYLE_DIM, label);
	if (isnan(fraction))
		return line;
	meter_draw(
		canvas,
		rect_take_left(&line, max_int(line.width - text_width - 1, MIN_LARGE_METER_WIDTH)),
		fraction, meter);
	rect_take_left(&line, 1);
	return line;
}

/* What a text adds is left out unless all of it fits. */
static void draw_aside(struct canvas *canvas, struct rect line, const char *words,
		       struct short_text value)
{
	if (text_columns(words) + text_columns(value.text) > line.width)
		return;
	canvas_text(canvas, &line, STYLE_DIM, words);
	canvas_text(canvas, &line, STYLE_DIM, value.text);
}

static void draw_large_rate(struct canvas *canvas, struct rect line, bool is_read,
			    double bytes_per_s, double ceiling_bytes_per_s)
{
	line = draw_large(canvas, line, is_read ? "read" : "write", RATE_TEXT_WIDTH,
			  ceiling_bytes_per_s > 0 ? fmax(bytes_per_s, 0) / ceiling_bytes_per_s
						  : NAN,
			  is_read ? STYLE_READ_METER : STYLE_WRITE_METER);

	struct rect figure = rect_take_left(&line, FULL_RATE_WIDTH);

	canvas_text_right(canvas, &figure, is_read ? STYLE_READ : STYLE_WRITE,
			  format_rate(bytes_per_s).text);
	if (ceiling_bytes_per_s > 0)
		draw_aside(canvas, line, " of ", format_rate(ceiling_bytes_per_s));
}

static void draw_large_space(struct canvas *canvas, struct rect line, struct space_sample space)
{
	double percent = used_percent(space);

	line = draw_large(canvas, line, "used", STATE_TEXT_WIDTH, percent / 100, STYLE_LOAD_METER);
	if (isnan(percent)) {
		canvas_text(canvas, &line, STYLE_DIM, format_capacity(NAN).text);
		return;
	}
	canvas_printf(canvas, &line, percent >= SPACE_FULL_PERCENT ? STYLE_WARNING : STYLE_TEXT,
		      "%s free",
		      format_capacity(fmax(space.total_bytes - space.used_bytes, 0)).text);
	draw_aside(canvas, line, " of ", format_capacity(space.total_bytes));
}

static void draw_large_temperature(struct canvas *canvas, struct rect line, const struct app *app,
				   const struct drive *drive)
{
	struct thermal_sample thermal = drive ? thermal_at_moment(app, drive)
					      : device_sample_unknown("", COUNTERS_NEW).thermal;
	enum style style = thermal_cell_style(&thermal);

	line = draw_large(canvas, line, "temp", STATE_TEXT_WIDTH, heat_fraction(&thermal),
			  STYLE_LOAD_METER);
	canvas_text(canvas, &line, style == STYLE_GOOD ? STYLE_TEXT : style,
		    thermal_cell_text(&thermal, false).text);
	if (!isnan(heat_fraction(&thermal)))
		draw_aside(canvas, line, ", limit ",
			   format_celsius(thermal_limit_celsius(&thermal)));
}

void gauges_draw_large(struct canvas *canvas, struct rect area, const struct app *app)
{
	const struct outline_row *row = app_selection(app);
	struct rect rates = rect_take_left(&area, area.width / 2 - LARGE_GAUGE_GAP / 2);
	struct history_point now;

	rect_take_left(&area, LARGE_GAUGE_GAP);
	row_history_read(app->history, app->machine, row, timeline_moment(&app->timeline), &now, 1);
	draw_large_rate(canvas, rect_take_top(&rates, 1), true, now.mean[METRIC_READ_BYTES_PER_S],
			row_ceiling_bytes_per_s(row, true));
	draw_large_rate(canvas, rates, false, now.mean[METRIC_WRITE_BYTES_PER_S],
			row_ceiling_bytes_per_s(row, false));
	draw_large_space(canvas, rect_take_top(&area, 1), row_space(app, row));
	draw_large_temperature(canvas, area, app, row->drive);
}
