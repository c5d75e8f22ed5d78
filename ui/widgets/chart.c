#include "internal.h"

#include "ssdtop/base/text.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* In cells. On a drive that stalls, the kernel counts one TRIM in several parts. */
#define TRIM_MERGE_GAP_CELLS 4
/* A filesystem mounted with `discard` sends smaller ones all the time. */
#define MIN_LABELLED_TRIM_BYTES 10e6
/* Requests that come in bursts still make a line. */
#define MAX_JOINED_GAP_CELLS 4
#define HEIGHT_FOR_GRID 8
#define HEIGHT_FOR_MIDDLE_LABEL 8
#define MAX_LABEL_WIDTH 7 /* "100 ms " */

void chart_label_row(const struct graph *graph, int y, const char *text)
{
	struct rect line = { graph->plot.x, y, graph->plot.width, 1 };

	canvas_text(graph->canvas, &line, STYLE_DIM, text);
	canvas_text(graph->canvas, &line, STYLE_DIM, " ");
}

/* Dashed, so that it cannot be taken for data. */
static void draw_grid_line(const struct graph *graph, int y)
{
	plot_backdrop(graph->canvas, (struct rect){ graph->plot.x, y, graph->plot.width, 1 }, L'┄',
		      STYLE_BORDER);
}

/* 0 without data. */
static double max_peak(const struct graph *graph, const struct series *series)
{
	float max = 0;

	for (int x = 0; x < graph->plot.width; x++) {
		float peak = series->points[x].peak[series->metric];

		max = peak > max ? peak : max;
	}
	return max;
}

static void draw_ceiling(const struct graph *graph, const struct plot *plot, double ceiling,
			 double top)
{
	struct rect line = { plot->area.x, plot_row(plot, ceiling / top), plot->area.width, 1 };
	char label[48] = "";

	/* Beside the label of a higher top, it would seem to be that value. */
	if (ceiling < top && line.y == plot_row(plot, 1))
		return;
	text_append(label, sizeof(label), "%s ceiling ", graph->format(ceiling).text);
	plot_try_text(graph->canvas, line, line.x, line.y, STYLE_DIM, label);
	plot_backdrop(graph->canvas, line, L'╌', STYLE_DIM);
}

static void label_bars(const struct graph *graph, const struct plot *plot, double ceiling,
		       double top)
{
	if (ceiling > 0 && ceiling <= top)
		draw_ceiling(graph, plot, ceiling, top);
	/* It has no grid line, which would look like the ceiling. */
	if (plot->area.height >= HEIGHT_FOR_MIDDLE_LABEL &&
	    !(ceiling > 0 && plot_row(plot, ceiling / top) == plot_row(plot, 0.5)))
		chart_label_row(graph, plot_row(plot, 0.5), graph->format(top / 2).text);
	chart_label_row(graph, plot_row(plot, 1), graph->format(top).text);
}

/* Where a point merges several samples, the bar is their mean, and a whisker reaches the peak. */
static void draw_bars(const struct graph *graph, const struct plot *plot, int index)
{
	const struct series *series = &graph->series[index];
	double top = graph->axis->tops[index] ?: graph->min_top;

	for (int x = 0; x < graph->plot.width; x++) {
		float mean = series->points[x].mean[series->metric];
		float peak = series->points[x].peak[series->metric];

		if ((peak - mean) / top * plot->area.height >= 1) {
			int base_y = plot_row(plot, 0), peak_y = plot_row(plot, peak / top);

			canvas_fill(graph->canvas,
				    (struct rect){ plot->area.x + x, min_int(base_y, peak_y), 1,
						   abs(peak_y - base_y) + 1 },
				    L'┊', series->style);
		} else if (mean == 0 && !plot->inverted) {
			plot_bar(plot, x, DBL_MIN, STYLE_BORDER);
		}
		plot_bar(plot, x, mean / top, series->gradient);
	}
	label_bars(graph, plot, series->ceiling, top);
}

void chart_draw_linear(const struct graph *graph)
{
	struct plot upper = { graph->canvas, graph->plot, false };
	double peaks[MAX_SERIES] = { 0 }, *tops = graph->axis->tops;
	bool binary = graph->format == format_rate && units_binary_rates();

	for (int i = 0; i < graph->series_count; i++)
		peaks[i] = max_peak(graph, &graph->series[i]);
	for (int i = 0; i < MAX_SERIES; i++)
		tops[i] = scale_mirrored_top(tops[i], peaks[i], peaks[!i], graph->min_top,
					     graph->series[i].ceiling, binary);
	if (!tops[0] || !tops[1]) {
		draw_bars(graph, &upper, tops[1] > 0);
		return;
	}

	struct plot lower = { graph->canvas, graph->plot, true };

	upper.area =
		rect_take_top(&lower.area, scale_upper_rows(graph->plot.height, tops[0], tops[1]));
	draw_bars(graph, &upper, 0);
	draw_bars(graph, &lower, 1);
}

int chart_log_row(const struct graph *graph, struct rect rows, double value)
{
	struct log_range range = graph->axis->range;
	double fraction = log(value / range.low) / log(range.high / range.low);
	int last = max_int(rows.height - 1, 0);

	return rows.y + last - clamp_int((int)lround(fraction * last), 0, last);
}

static bool has_label(const struct graph *graph, struct rect rows, int y)
{
	const struct cell *cell = canvas_cell(graph->canvas, rows.x, y);

	return y >= rows.y && y < rows.y + rows.height && cell && cell->style == STYLE_DIM;
}

void chart_label_log_axis(const struct graph *graph, struct rect rows, bool has_grid)
{
	static const int digits[] = { 1, 2, 5 }; /* the first has the first claim to a row */
	struct log_range range = graph->axis->range;

	if (rows.height < 1)
		return;
	if (rows.height > 1)
		chart_label_row(graph, rows.y + rows.height - 1, graph->format(range.low).text);
	chart_label_row(graph, rows.y, graph->format(range.high).text);
	for (size_t i = 0; i < COUNT_OF(digits); i++) {
		for (int power = (int)floor(log10(range.low)); power < log10(range.high); power++) {
			double value = digits[i] * pow(10, power);
			int y = chart_log_row(graph, rows, value);

			if (has_label(graph, rows, y - 1) || has_label(graph, rows, y) ||
			    has_label(graph, rows, y + 1))
				continue;
			chart_label_row(graph, y, graph->format(value).text);
			if (has_grid && i == 0)
				draw_grid_line(graph, y);
		}
	}
}

struct line_end {
	int column, y;
};

/* Returns where it ends; the column is -1 without data. */
static struct line_end draw_line(const struct graph *graph, const struct series *series)
{
	struct plot plot = { graph->canvas, graph->plot, false };
	struct line_end last = { -1, 0 };

	for (int x = 0; x < graph->plot.width && graph->plot.height > 0; x++) {
		double value = series->points[x].peak[series->metric];

		if (!(value > 0))
			continue;

		int y = chart_log_row(graph, graph->plot, value);

		if (last.column < 0 || x - last.column > MAX_JOINED_GAP_CELLS)
			last = (struct line_end){ x - 1, y };
		/* A gap keeps the lower level, so that a spike looks no longer than it was. */
		for (int gap_x = last.column + 1; gap_x < x; gap_x++) {
			int lower_y = max_int(last.y, y);

			plot_line_step(&plot, gap_x, last.y, lower_y, series->style,
				       series->is_heavy);
			last.y = lower_y;
		}
		plot_line_step(&plot, x, last.y, y, series->style, series->is_heavy);
		last = (struct line_end){ x, y };
	}
	return last;
}

/* On the side that faces away from the other line, if there is room. */
static void name_line(const struct graph *graph, const struct series *series, struct line_end end,
		      bool is_upper)
{
	static const int rows_away[] = { 1, -1, 2, -2 };
	struct rect plot = graph->plot;
	int x = plot.x + max_int(end.column + 1 - text_columns(series->name), 0);

	for (size_t i = 0; i < COUNT_OF(rows_away); i++) {
		int name_y = end.y + (is_upper ? -rows_away[i] : rows_away[i]);

		if (!plot_try_text(graph->canvas, plot, x, name_y, series->style, series->name))
			continue;
		/* An event's label right after it would read as one phrase. */
		plot_try_text(graph->canvas, plot, x + text_columns(series->name), name_y,
			      series->style, "   ");
		return;
	}
}

static struct log_range next_log_range(const struct graph *graph)
{
	float lowest = INFINITY, highest = 0;

	for (int i = 0; i < graph->series_count; i++) {
		for (int x = 0; x < graph->plot.width; x++) {
			float peak = graph->series[i].points[x].peak[graph->series[i].metric];

			lowest = peak > 0 && peak < lowest ? peak : lowest;
			highest = peak > highest ? peak : highest;
		}
	}
	return scale_log_range(graph->axis->range, highest > 0 ? lowest : NAN, highest);
}

void chart_draw_logarithmic(const struct graph *graph)
{
	struct line_end ends[MAX_SERIES] = { 0 };

	graph->axis->range = next_log_range(graph);
	for (int i = graph->series_count - 1; i >= 0; i--)
		ends[i] = draw_line(graph, &graph->series[i]);
	chart_label_log_axis(graph, graph->plot, graph->plot.height >= HEIGHT_FOR_GRID);
	for (int i = 0; i < MAX_SERIES; i++) {
		if (i < graph->series_count && ends[i].column >= 0)
			name_line(graph, &graph->series[i], ends[i], ends[i].y + i <= ends[!i].y);
	}
}

static double discarded_bytes_in(const struct graph *graph, int column)
{
	const struct series *series = graph->series;
	double bytes = series[0].points[column].discarded_bytes;

	if (graph->series_count > 1 && series[1].points != series[0].points)
		bytes += series[1].points[column].discarded_bytes;
	return bytes;
}

/* Left of the marks from column `start` to before `end`. It may go right of them only if no other
 * mark follows, whose label it would seem to be. */
static void label_trims(const struct graph *graph, int start, int end, double bytes)
{
	struct rect plot = graph->plot;
	char text[48] = "";

	text_append(text, sizeof(text), " TRIM %s ", format_capacity(bytes).text);
	for (int y = plot.y; y < plot.y + 2; y++) {
		if (plot_try_text(graph->canvas, plot, plot.x + start - text_columns(text), y,
				  STYLE_TRIM, text))
			return;
	}
	for (int column = end; column < plot.width; column++) {
		if (discarded_bytes_in(graph, column) >= MIN_LABELLED_TRIM_BYTES)
			return;
	}
	plot_try_text(graph->canvas, plot, plot.x + max_int(end, MAX_LABEL_WIDTH), plot.y,
		      STYLE_TRIM, text);
}

void chart_mark_trims(const struct graph *graph)
{
	struct rect plot = graph->plot;
	int run_start = -1, run_end = 0;
	double run_bytes = 0;

	/* All marks come first, so that no label takes the place of one. */
	for (int column = 0; column < plot.width; column++) {
		const struct cell *cell = canvas_cell(graph->canvas, plot.x + column, plot.y);
		bool is_on_label = cell && cell->style == STYLE_DIM;
		double bytes = discarded_bytes_in(graph, column);

		if (bytes > 0)
			canvas_put(graph->canvas, plot.x + column, plot.y + is_on_label,
				   bytes < MIN_LABELLED_TRIM_BYTES ? L'▾' : L'▼',
				   bytes < MIN_LABELLED_TRIM_BYTES ? STYLE_SHADE : STYLE_TRIM);
	}
	for (int column = 0; column <= plot.width + TRIM_MERGE_GAP_CELLS; column++) {
		double bytes = column < plot.width ? discarded_bytes_in(graph, column) : 0;

		if (bytes >= (run_start < 0 ? MIN_LABELLED_TRIM_BYTES : 1)) {
			run_start = run_start < 0 ? column : run_start;
			run_end = column + 1;
			run_bytes += bytes;
		} else if (run_start >= 0 && column - run_end >= TRIM_MERGE_GAP_CELLS) {
			label_trims(graph, run_start, run_end, run_bytes);
			run_start = -1;
			run_bytes = 0;
		}
	}
}
