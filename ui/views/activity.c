#include "internal.h"

#include "../widgets/internal.h"

#include "ssdtop/base/text.h"

#include <math.h>
#include <string.h>

#define MAX_SPARK_CELLS 60
#define SPARK_STEPS_PER_CELL 2
#define QUIET_BYTES_PER_S 20e6 /* keeps a sparkline flat where no ceiling gives it a scale */

static void draw_value(struct canvas *canvas, const struct column *column, int y, double value,
		       struct short_text (*format)(double), enum style style)
{
	if (column->width)
		column_text(canvas, column, y, value > 0 ? style : STYLE_DIM,
			    value == 0 ? "0" : format(value).text);
}

static double mean_latency_us(const float *mean)
{
	double reads = isnan(mean[METRIC_READ_LATENCY_US]) ? 0 : mean[METRIC_READ_IOPS];
	double writes = isnan(mean[METRIC_WRITE_LATENCY_US]) ? 0 : mean[METRIC_WRITE_IOPS];

	if (!(reads + writes > 0))
		return NAN;
	return ((reads > 0 ? reads * mean[METRIC_READ_LATENCY_US] : 0) +
		(writes > 0 ? writes * mean[METRIC_WRITE_LATENCY_US] : 0)) /
	       (reads + writes);
}

static void draw_values(struct canvas *canvas, const struct column *columns, int y,
			const struct outline_row *row, const float *mean)
{
	struct short_text (*rate)(double) = columns[TREE_COLUMN_READ].width >= FULL_RATE_WIDTH
						    ? format_rate
						    : format_short_rate;

	draw_value(canvas, &columns[TREE_COLUMN_READ], y, mean[METRIC_READ_BYTES_PER_S], rate,
		   STYLE_READ);
	draw_value(canvas, &columns[TREE_COLUMN_WRITE], y, mean[METRIC_WRITE_BYTES_PER_S], rate,
		   STYLE_WRITE);
	if (row->kind == ROW_NODE)
		return;
	draw_value(canvas, &columns[TREE_COLUMN_IOPS], y,
		   round((double)mean[METRIC_READ_IOPS] + mean[METRIC_WRITE_IOPS]), format_count,
		   STYLE_TEXT);
	draw_value(canvas, &columns[TREE_COLUMN_LATENCY], y, mean_latency_us(mean), format_latency,
		   STYLE_TEXT);
	draw_value(canvas, &columns[TREE_COLUMN_QUEUE], y, mean[METRIC_QUEUE_DEPTH], format_count,
		   STYLE_TEXT);
}

static void draw_sparkline(struct canvas *canvas, struct rect cell, const struct app *app,
			   const struct outline_row *row)
{
	struct history_point points[MAX_SPARK_CELLS];
	float rates[MAX_SPARK_CELLS];
	struct moment last = timeline_moment(&app->timeline);

	cell = rect_take_right(&cell, MAX_SPARK_CELLS);
	last.step_ticks *= SPARK_STEPS_PER_CELL;
	row_history_read(app->history, app->machine, row, last, points, (size_t)cell.width);
	for (int x = 0; x < cell.width; x++) {
		float read = points[x].peak[METRIC_READ_BYTES_PER_S];
		float write = points[x].peak[METRIC_WRITE_BYTES_PER_S];

		rates[x] = write > read ? -write : read;
	}
	sparkline_draw(canvas, cell, rates, (double)row->ceiling_bytes_per_s ?: QUIET_BYTES_PER_S);
}

/* A link is full duplex, so its load is that of the busier direction. */
static double link_share(const struct outline_row *row, const float *mean)
{
	return fmaxf(mean[METRIC_READ_BYTES_PER_S], mean[METRIC_WRITE_BYTES_PER_S]) /
	       (double)row->ceiling_bytes_per_s;
}

void activity_draw(struct canvas *canvas, const struct column *columns, struct rect line,
		   const struct app *app, const struct outline_row *row)
{
	const char *error = app_counter_error(app, row);
	struct rect cell = column_cell(&columns[TREE_COLUMN_ACTIVITY], line.y);
	struct rect busy = column_cell(&columns[TREE_COLUMN_BUSY], line.y);
	struct history_point now;

	if (error) {
		rect_take_left(&line, cell.x - line.x);
		canvas_text_right(canvas, &line, STYLE_DIM, error);
		return;
	}
	row_history_read(app->history, app->machine, row, timeline_moment(&app->timeline), &now, 1);
	if (row->kind != ROW_NODE ||
	    now.mean[METRIC_READ_BYTES_PER_S] + now.mean[METRIC_WRITE_BYTES_PER_S] > 0)
		draw_values(canvas, columns, line.y, row, now.mean);
	if (row->kind != ROW_NODE) {
		draw_sparkline(canvas, cell, app, row);
		gauge_draw_busy(canvas, busy, now.mean[METRIC_BUSY_PERCENT]);
	} else if (row->ceiling_bytes_per_s) {
		gauge_draw_link_load(canvas, busy, link_share(row, now.mean));
	}
}

bool full_link_draw(struct canvas *canvas, struct rect border, const struct app *app)
{
	for (size_t i = 0; i < app->outline->row_count; i++) {
		const struct outline_row *row = &app->outline->rows[i];
		struct history_point now;
		char text[256] = "";

		if (row->kind != ROW_NODE || !row->ceiling_bytes_per_s)
			continue;
		row_history_read(app->history, app->machine, row, timeline_moment(&app->timeline),
				 &now, 1);

		double read = now.mean[METRIC_READ_BYTES_PER_S],
		       write = now.mean[METRIC_WRITE_BYTES_PER_S];

		if (!(link_share(row, now.mean) >= LINK_FULL_SHARE))
			continue;
		text_append(text, sizeof(text), "The link of %s %s is full: %s at %s of %s",
			    row->place, row->title, read >= write ? "reading" : "writing",
			    format_rate(fmax(read, write)).text,
			    format_rate((double)row->ceiling_bytes_per_s).text);
		box_title(canvas, &border, STYLE_WARNING, text);
		return true;
	}
	return false;
}
