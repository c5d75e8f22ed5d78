#include "internal.h"

#include "ssdtop/base/text.h"

#include <math.h>

/* In cells. On a drive that stalls, the kernel counts one TRIM in several parts. */
#define TRIM_MERGE_GAP_CELLS 4
/* Requests that come in bursts still make a line. */
#define MAX_JOINED_GAP_DOTS 8
#define HEIGHT_FOR_GRID 8
#define HEIGHT_FOR_MIDDLE_LABEL 8
#define MIN_ROWS_PER_LABEL 2
#define MAX_LABEL_WIDTH 7 /* "100 ms " */

static int dot_count(const struct graph *graph)
{
	return graph->plot.width * DOTS_ACROSS;
}

void chart_label_row(const struct graph *graph, int y, const char *text)
{
	struct rect line = { graph->plot.x, y, graph->plot.width, 1 };

	canvas_text(graph->canvas, &line, STYLE_DIM, text);
	canvas_text(graph->canvas, &line, STYLE_DIM, " ");
}

/* Not braille, so that it cannot be taken for data. */
static void draw_grid_line(const struct graph *graph, int y)
{
	plot_backdrop(graph->canvas, (struct rect){ graph->plot.x, y, graph->plot.width, 1 }, L'┄',
		      STYLE_BORDER);
}

/* 0 without data. */
static double max_peak(const struct graph *graph, const struct series *series)
{
	float max = 0;

	for (int x = 0; x < dot_count(graph); x++) {
		float peak = series->points[x].peak[series->metric];

		max = peak > max ? peak : max;
	}
	return max;
}

static void draw_ceiling(const struct graph *graph, const struct plot *plot, double ceiling,
			 double top)
{
	struct rect line = { plot->area.x, plot_row(plot, ceiling / top), plot->area.width, 1 };
	int label_width = text_columns(graph->format(top).text) + 1;

	plot_try_text(graph->canvas, line, line.x + label_width, line.y, STYLE_DIM, "ceiling ");
	plot_backdrop(graph->canvas, line, L'╌', STYLE_DIM);
}

static void label_bars(const struct graph *graph, const struct plot *plot, double ceiling,
		       double top)
{
	if (ceiling > 0 && ceiling <= top)
		draw_ceiling(graph, plot, ceiling, top);
	/* It has no grid line, which would look like the ceiling. */
	if (plot->area.height >= HEIGHT_FOR_MIDDLE_LABEL)
		chart_label_row(graph, plot_row(plot, 0.5), graph->format(top / 2).text);
	chart_label_row(graph, plot_row(plot, 1), graph->format(top).text);
}

/* Where a point merges several samples, the mean is in colour and the peak stands behind it. */
static void draw_bars(const struct graph *graph, const struct plot *plot, int index)
{
	const struct series *series = &graph->series[index];
	double top = graph->axis->tops[index] ?: graph->min_top;

	for (int x = 0; x < dot_count(graph); x++) {
		float mean = series->points[x].mean[series->metric];
		float peak = series->points[x].peak[series->metric];

		if (peak > mean)
			plot_span(plot, x, 0, (int)lround(peak / top * plot_dots_high(plot)) - 1,
				  STYLE_DIM);
		else if (mean == 0 && !plot->inverted)
			plot_span(plot, x, 0, 0, STYLE_BORDER);
	}
	for (int x = 0; x < dot_count(graph); x++)
		plot_bar(plot, x, series->points[x].mean[series->metric] / top, series->gradient);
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

/* The dot, or with `levels` rows the row, that holds a value; counted from the bottom. */
static int log_level(const struct graph *graph, double value, int levels)
{
	struct decades range = graph->axis->decades;
	double fraction = (log10(value) - range.low) / (range.high - range.low);

	return clamp_int((int)(fraction * levels), 0, levels - 1);
}

static int decade_row(const struct graph *graph, struct rect rows, int decade)
{
	if (decade == graph->axis->decades.high)
		return graph->plot.y;
	return rows.y + rows.height - 1 - log_level(graph, pow(10, decade), rows.height);
}

/* How many powers of ten lie between two labels. */
static int decade_step(const struct graph *graph)
{
	struct decades range = graph->axis->decades;
	int rows = max_int(graph->plot.height, 1);

	return ((range.high - range.low) * MIN_ROWS_PER_LABEL + rows - 1) / rows;
}

void chart_label_decades(const struct graph *graph, struct rect rows)
{
	struct decades range = graph->axis->decades;
	int step = decade_step(graph);

	for (int decade = range.high; decade >= range.low; decade -= step)
		chart_label_row(graph, decade_row(graph, rows, decade),
				graph->format(pow(10, decade)).text);
}

/* One dot column of a line that comes from height `from`. It is two dots thick, as one looks
 * dotted. ASCII has the series' initial instead. */
static void draw_line_step(const struct plot *plot, const struct series *series, int x, int from,
			   int to)
{
	int low = min_int(from, to), high = max_int(from, to);

	if (!text_is_ascii()) {
		plot_span(plot, x, low - 1, max_int(high, 1), series->style);
		return;
	}
	for (int level = low / DOTS_UP; level <= high / DOTS_UP; level++)
		canvas_put(plot->canvas, plot->area.x + x / DOTS_ACROSS,
			   plot->area.y + plot->area.height - 1 - level, series->name[0],
			   series->style);
}

struct dot {
	int x, y;
};

/* Returns where it ends; x is -1 without data. */
static struct dot draw_line(const struct graph *graph, const struct series *series)
{
	struct plot plot = { graph->canvas, graph->plot, false };
	struct dot last = { -1, 0 };

	for (int x = 0; x < dot_count(graph); x++) {
		double value = series->points[x].peak[series->metric];

		if (!(value > 0))
			continue;

		int y = log_level(graph, value, plot_dots_high(&plot));

		if (last.x < 0 || x - last.x > MAX_JOINED_GAP_DOTS)
			last = (struct dot){ max_int(x - 2, -1), y };
		/* A gap keeps the lower level, so that a spike looks no longer than it was. */
		for (int gap_x = last.x + 1; gap_x < x; gap_x++) {
			int level = min_int(last.y, y);

			draw_line_step(&plot, series, gap_x, last.y, level);
			last.y = level;
		}
		draw_line_step(&plot, series, x, last.y, y);
		last = (struct dot){ x, y };
	}
	return last;
}

/* On the side that faces away from the other line, if there is room. */
static void name_line(const struct graph *graph, const struct series *series, struct dot end,
		      bool is_upper)
{
	static const int rows_away[] = { 1, -1, 2, -2 };
	struct rect plot = graph->plot;
	int x = plot.x + max_int(end.x / DOTS_ACROSS + 1 - text_columns(series->name), 0);
	int y = plot.y + plot.height - 1 - end.y / DOTS_UP;

	for (size_t i = 0; i < COUNT_OF(rows_away); i++) {
		int name_y = y + (is_upper ? -rows_away[i] : rows_away[i]);

		if (!plot_try_text(graph->canvas, plot, x, name_y, series->style, series->name))
			continue;
		/* An event's label right after it would read as one phrase. */
		plot_try_text(graph->canvas, plot, x + text_columns(series->name), name_y,
			      series->style, "   ");
		return;
	}
}

static struct decades next_log_range(const struct graph *graph)
{
	float lowest = INFINITY, highest = 0;

	for (int i = 0; i < graph->series_count; i++) {
		for (int x = 0; x < dot_count(graph); x++) {
			float peak = graph->series[i].points[x].peak[graph->series[i].metric];

			lowest = peak > 0 && peak < lowest ? peak : lowest;
			highest = peak > highest ? peak : highest;
		}
	}
	return scale_log_range(graph->axis->decades, highest > 0 ? lowest : NAN, highest);
}

void chart_draw_logarithmic(const struct graph *graph)
{
	struct decades range = graph->axis->decades = next_log_range(graph);
	struct dot ends[MAX_SERIES] = { 0 };
	int step = decade_step(graph);

	for (int i = graph->series_count - 1; i >= 0; i--)
		ends[i] = draw_line(graph, &graph->series[i]);
	for (int decade = range.high - step;
	     decade > range.low && graph->plot.height >= HEIGHT_FOR_GRID; decade -= step)
		draw_grid_line(graph, decade_row(graph, graph->plot, decade));
	chart_label_decades(graph, graph->plot);
	for (int i = 0; i < MAX_SERIES && !text_is_ascii(); i++) {
		if (i < graph->series_count && ends[i].x >= 0)
			name_line(graph, &graph->series[i], ends[i], ends[i].y >= ends[!i].y + i);
	}
}

static double discarded_bytes_in(const struct graph *graph, int column)
{
	const struct series *series = graph->series;
	double bytes = 0;

	for (int x = column * DOTS_ACROSS; x < (column + 1) * DOTS_ACROSS; x++) {
		bytes += series[0].points[x].discarded_bytes;
		if (graph->series_count > 1 && series[1].points != series[0].points)
			bytes += series[1].points[x].discarded_bytes;
	}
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
		if (discarded_bytes_in(graph, column) > 0)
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

		if (discarded_bytes_in(graph, column) > 0)
			canvas_put(graph->canvas, plot.x + column, plot.y + is_on_label, L'▼',
				   STYLE_TRIM);
	}
	for (int column = 0; column <= plot.width + TRIM_MERGE_GAP_CELLS; column++) {
		double bytes = column < plot.width ? discarded_bytes_in(graph, column) : 0;

		if (bytes > 0) {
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
