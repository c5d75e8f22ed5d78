/* The graphs of the selected row, or of a copy's two ends: their places, titles and legends. */
#include "../widgets/internal.h"
#include "internal.h"

#include "ssdtop/base/text.h"

#include <math.h>
#include <stdlib.h>

#define MIN_WIDTH 16
#define WIDTH_FOR_TWO 76
#define WIDTH_FOR_HINT 50
#define WIDTH_FOR_COPY_TITLE 44
#define COLUMNS_PER_ROW_TO_STACK 4
#define HEIGHT_FOR_FRAMES 11
#define BORDER_COLUMNS 2
#define LEGEND_SIZE (DEVICE_NAME_SIZE + 48)

struct graph_kind {
	const char *title;
	const char *qualifier; /* follows the title where there is room */
	enum metric metrics[MAX_SERIES];
	struct short_text (*format)(double value);
	int value_width; /* the most that `format` takes */
	double min_top;  /* 0 for a log scale */
	enum style border;
};

/* What one series is drawn from. Outside a copy, both have the same. */
struct graph_input {
	const struct outline_row *row;
	struct history_point *points; /* one for each column */
	struct history_point now;     /* at the cursor, or the latest */
};

/* A series' value in a border. */
struct legend {
	const char *mark, *drive, *name; /* each may be empty */
	struct short_text value;
	enum style style;
};

/* What the top border holds. A legend that it lacks goes into the bottom one. */
struct title_form {
	bool has_title, has_qualifier, names_drive, has_both_legends;
	bool has_mark; /* before the upper legend, if there is room */
};

static struct short_text format_iops(double iops)
{
	return format_count(iops >= 10 ? round(iops) : iops);
}

// clang-format off
static const struct graph_kind kinds[GRAPH_COUNT] = {
	[GRAPH_THROUGHPUT] = { "throughput", "",
			       { METRIC_READ_BYTES_PER_S, METRIC_WRITE_BYTES_PER_S },
			       format_rate, 9, 1e6, STYLE_BORDER_THROUGHPUT },
	[GRAPH_LATENCY] = { "latency", "(means)",
			    { METRIC_READ_LATENCY_US, METRIC_WRITE_LATENCY_US },
			    format_latency, 7, 0, STYLE_BORDER_LATENCY },
	[GRAPH_IOPS] = { "IOPS", "", { METRIC_READ_IOPS, METRIC_WRITE_IOPS },
			 format_iops, 5, 100, STYLE_BORDER_THROUGHPUT },
	[GRAPH_QUEUE] = { "queue", "depth", { METRIC_QUEUE_DEPTH, METRIC_QUEUE_DEPTH },
			  format_count, 4, 2, STYLE_BORDER_LATENCY },
};
// clang-format on

/* The first that fits is used. */
static const struct title_form title_forms[] = {
	{ .has_title = true, .has_qualifier = true, .names_drive = true, .has_both_legends = true },
	{ .has_title = true, .has_qualifier = true, .names_drive = true },
	{ .has_title = true, .names_drive = true },
	{ .has_title = true },
	{ .names_drive = true },
	{ 0 },
};

static bool is_copy(const struct graph_input *inputs)
{
	return inputs[0].row != inputs[1].row;
}

static struct legend legend_of(const struct graph *graph, const struct graph_input *inputs,
			       int index)
{
	const struct series *series = &graph->series[index];
	const float *mean = inputs[index].now.mean;
	const double *tops = graph->axis->tops;
	struct legend legend = { "", is_copy(inputs) ? row_short_name(inputs[index].row) : "",
				 series->name, graph->format(mean[series->metric]), series->style };
	bool is_stuck = mean[METRIC_QUEUE_DEPTH] >= 0.5 && mean[METRIC_READ_IOPS] == 0 &&
			mean[METRIC_WRITE_IOPS] == 0;

	/* A drive that was sampled but had no requests has no latency. */
	if (isnan(mean[series->metric]) && !isnan(mean[METRIC_READ_IOPS]))
		text_copy(legend.value.text, sizeof(legend.value.text),
			  is_stuck ? "none done" : "idle");
	if (graph->min_top && graph->series_count > 1) {
		if (tops[index])
			legend.mark = index && tops[0] ? "↓" : "↑";
		else
			legend.style = STYLE_DIM;
	}
	return legend;
}

/* With the space that follows it. */
static int word_width(const char *word)
{
	return *word ? text_columns(word) + 1 : 0;
}

/* Without its mark. It is the same for every value, so that the border's form holds still. */
static int legend_width(const struct legend *legend, const struct graph_kind *kind,
			bool names_drive)
{
	int value_width = kind->value_width + (kind->format == format_rate && units_binary_rates());

	return names_drive * word_width(legend->drive) + word_width(legend->name) + value_width + 1;
}

static void format_legend(char text[LEGEND_SIZE], const struct legend *legend, bool names_drive)
{
	const char *words[] = { legend->mark, names_drive ? legend->drive : "", legend->name };

	*text = 0;
	for (size_t i = 0; i < COUNT_OF(words); i++) {
		if (*words[i])
			text_append(text, LEGEND_SIZE, "%s ", words[i]);
	}
	text_append(text, LEGEND_SIZE, "%s", legend->value.text);
}

/* Draws a word of a title, one space after the last. */
static void continue_title(struct canvas *canvas, struct rect *border, enum style style,
			   const char *text)
{
	if (!*text || border->width < 3)
		return;
	border->x--;
	border->width++;
	box_title(canvas, border, style, text);
}

/* Where a point merges several samples, or holds a stall. Goes into whichever border has room. */
static void draw_peak(const struct graph *graph, struct box *box, const struct graph_input *inputs)
{
	float peak = 0, mean = 0;
	char text[48] = "";

	for (int i = 0; i < graph->series_count; i++) {
		peak = fmaxf(peak, inputs[i].now.peak[graph->series[i].metric]);
		mean = fmaxf(mean, inputs[i].now.mean[graph->series[i].metric]);
	}
	if (peak <= mean * 1.01)
		return;
	text_append(text, sizeof(text), "peak %s", graph->format(peak).text);
	if (!box_title_right(graph->canvas, &box->top, STYLE_TEXT, text) &&
	    box->bottom.width > 2 * word_width(text))
		box_title(graph->canvas, &box->bottom, STYLE_TEXT, text);
}

static struct title_form choose_form(const struct graph *graph, const struct graph_kind *kind,
				     const char *qualifier, const struct legend *legends, int width)
{
	const struct legend *widest = &legends[0];
	int mark_width = kind->min_top ? word_width("↑") : 0;

	for (int i = 1; i < graph->series_count; i++) {
		if (legend_width(&legends[i], kind, true) > legend_width(widest, kind, true))
			widest = &legends[i];
	}
	for (size_t i = 0; i < COUNT_OF(title_forms); i++) {
		struct title_form form = title_forms[i];
		int needed = form.has_title * word_width(kind->title) +
			     form.has_qualifier * word_width(qualifier);

		for (int j = 0; form.has_both_legends && j < graph->series_count; j++)
			needed += mark_width + legend_width(&legends[j], kind, true) + 1;
		if (!form.has_both_legends)
			needed += legend_width(widest, kind, form.names_drive);
		form.has_mark = form.has_both_legends || needed + mark_width <= width;
		if (needed <= width)
			return form;
	}
	return title_forms[COUNT_OF(title_forms) - 1];
}

/* The title and the values. `box` keeps what is left of its borders. */
static void draw_titles(const struct graph *graph, struct box *box, const struct graph_kind *kind,
			const char *qualifier, const struct graph_input *inputs)
{
	struct canvas *canvas = graph->canvas;
	struct legend legends[MAX_SERIES] = { legend_of(graph, inputs, 0),
					      legend_of(graph, inputs, 1) };
	char text[LEGEND_SIZE];
	struct title_form form = choose_form(graph, kind, qualifier, legends, box->top.width);
	/* With room for one, the top border has the series that rises. */
	int upper = !form.has_both_legends && graph->axis->tops[1] && !graph->axis->tops[0];

	continue_title(canvas, &box->top, STYLE_TEXT, form.has_title ? kind->title : "");
	continue_title(canvas, &box->top, STYLE_TEXT, form.has_qualifier ? qualifier : "");
	if (graph->series_count > 1) {
		format_legend(text, &legends[!upper], form.names_drive);
		if (form.has_both_legends)
			box_title_right(canvas, &box->top, legends[!upper].style, text);
		else
			box_title(canvas, &box->bottom, legends[!upper].style, text);
	}
	if (!form.has_mark)
		legends[upper].mark = "";
	format_legend(text, &legends[upper], form.names_drive);
	if (!box_title_right(canvas, &box->top, legends[upper].style, text))
		continue_title(canvas, &box->top, legends[upper].style, text);
	draw_peak(graph, box, inputs);
}

static void set_series(struct graph *graph, enum graph_id id, const struct graph_input *inputs)
{
	static const struct series directions[MAX_SERIES] = {
		{ .name = "read", .style = STYLE_READ, .gradient = STYLE_READ_METER },
		{ .name = "write",
		  .style = STYLE_WRITE,
		  .gradient = STYLE_WRITE_METER,
		  .is_heavy = true },
	};
	static const struct series queue = { .name = "in flight",
					     .style = STYLE_QUEUE,
					     .gradient = STYLE_BUSY_METER };

	/* The kernel counts one queue for both directions. */
	graph->series_count = id == GRAPH_QUEUE && !is_copy(inputs) ? 1 : MAX_SERIES;
	for (int i = 0; i < MAX_SERIES; i++) {
		struct series *series = &graph->series[i];

		*series = graph->series_count == 1 ? queue : directions[i];
		series->points = inputs[i].points;
		series->metric = kinds[id].metrics[i];
		if (id == GRAPH_QUEUE && is_copy(inputs))
			series->name = "";
		if (id == GRAPH_THROUGHPUT)
			series->ceiling = row_ceiling_bytes_per_s(inputs[i].row, i == 0);
	}
}

static void draw_heat_map(struct graph *graph, struct rect border, const struct app *app,
			  const struct graph_input *inputs)
{
	const struct outline_row *row = inputs[app->traced_kind != REQUEST_READ].row;
	char title[48] = "";

	text_append(title, sizeof(title), "%s latency %s", request_kind_name(app->traced_kind),
		    app->timeline.has_cursor ? "at cursor" : "in view");
	box_title(graph->canvas, &border, STYLE_STRONG, row_short_name(row));
	continue_title(graph->canvas, &border, STYLE_TEXT, title);
	traced_graph_draw(graph, border, app, row);
}

static void draw_drive_names(const struct graph *graph, struct rect *border, const struct app *app,
			     enum graph_id id, const struct graph_input *inputs)
{
	/* The graph beside it has the names, which leaves room to say what this one shows. */
	if (is_copy(inputs) && id % app->graphs_in_view && border->width < WIDTH_FOR_COPY_TITLE) {
		rect_take_left(border, 1);
		return;
	}
	box_title(graph->canvas, border, STYLE_STRONG, row_short_name(inputs[0].row));
	if (is_copy(inputs)) {
		continue_title(graph->canvas, border, STYLE_STRONG, "→");
		continue_title(graph->canvas, border, STYLE_STRONG, row_short_name(inputs[1].row));
	}
}

static void draw_chart(const struct graph *graph, struct box *box, enum graph_id id,
		       const struct app *app, const struct graph_input *inputs)
{
	const struct graph_kind *kind = &kinds[id];
	const char *error = app_counter_error(app, app_selection(app));
	struct canvas *canvas = graph->canvas;

	if (kind->min_top)
		chart_draw_linear(graph);
	else
		chart_draw_logarithmic(graph);
	draw_drive_names(graph, &box->top, app, id, inputs);
	if (error) {
		continue_title(canvas, &box->top, STYLE_TEXT, kind->title);
		box_title_right(canvas, &box->top, STYLE_WARNING, error);
		return;
	}
	draw_titles(graph, box, kind,
		    id == GRAPH_LATENCY && app_game(app) ? "(means and stalls)" : kind->qualifier,
		    inputs);
}

static void draw_trace_hint(const struct graph *graph, const struct app *app)
{
	static const char hint[] = "T traces every request ";
	struct rect plot = graph->plot;

	if (app->may_trace && !app->wants_tracing && app->view == VIEW_OVERVIEW &&
	    plot.width >= WIDTH_FOR_HINT)
		plot_try_text(graph->canvas, plot, plot.x + plot.width - text_columns(hint), plot.y,
			      STYLE_DIM, hint);
}

static void draw_graph(struct canvas *canvas, struct rect area, enum graph_id id, struct app *app,
		       const struct graph_input *inputs)
{
	struct box box = box_draw(canvas, area, kinds[id].border);
	struct graph graph = { .canvas = canvas,
			       .plot = box_inside_unpadded(&box),
			       .axis = &app->axes[id],
			       .format = kinds[id].format,
			       .min_top = kinds[id].min_top };

	set_series(&graph, id, inputs);
	if (id == GRAPH_LATENCY && traced_graph_applies(app))
		draw_heat_map(&graph, box.top, app, inputs);
	else
		draw_chart(&graph, &box, id, app, inputs);
	if (id == GRAPH_LATENCY) {
		chart_mark_trims(&graph);
		episodes_draw(canvas, graph.plot, app, is_copy(inputs) ? inputs[0].row : NULL);
		draw_trace_hint(&graph, app);
	}
	time_axis_draw(canvas, graph.plot, box.bottom, &app->timeline);
	canvas_add_hotspot(canvas, graph.plot, HOTSPOT_PLOT, 0);
}

/* Its box has no bottom: the next graph's top stands there. */
static void draw_with_frames(struct canvas *canvas, struct rect area, struct app *app,
			     const struct graph_input *inputs)
{
	enum style border = kinds[app->first_graph].border;
	struct rect place = rect_take_top(&area, area.height * 4 / 9);

	place.height++;

	struct box box = box_draw(canvas, place, border);
	struct graph graph = { .canvas = canvas,
			       .plot = box_inside_unpadded(&box),
			       .axis = &app->frame_axis };

	frame_graph_draw(&graph, box.top, app);
	canvas_add_hotspot(canvas, graph.plot, HOTSPOT_PLOT, 0);
	draw_graph(canvas, area, app->first_graph, app, inputs);
	canvas_put(canvas, area.x, area.y, L'├', border);
	canvas_put(canvas, area.x + area.width - 1, area.y, L'┤', border);
}

static void read_points(const struct app *app, const struct outline_row *row, struct moment last,
			struct history_point *points, int count)
{
	row_history_read(app->history, app->machine, row, last, points, (size_t)count);
	if (app_game(app))
		episodes_add_stalls(app, last, points, count);
}

/* The caller frees its points. */
static struct graph_input read_input(const struct app *app, const struct outline_row *row)
{
	struct time_map map = timeline_map(&app->timeline);
	struct graph_input input = {
		.row = row, .points = xcalloc((size_t)map.column_count, sizeof(*input.points))
	};

	read_points(app, row, timeline_moment(&app->timeline), &input.now, 1);
	read_points(app, row, (struct moment){ timeline_end_tick(&app->timeline), map.step_ticks },
		    input.points, map.point_count);
	for (int x = map.column_count - 1; map.point_count < map.column_count && x >= 0; x--) {
		int point = time_map_point_at(&map, x);

		input.points[x] = input.points[point];
		/* A stretched point's TRIM still counts once. */
		if (x != time_map_columns_of(&map, map.first_tick + point * map.step_ticks).middle)
			input.points[x].discarded_bytes = 0;
	}
	return input;
}

/* NULL unless the graphs follow a copy. */
static const struct outline_row *copy_source_row(const struct app *app)
{
	const char *name = app_copy_source(app);

	for (size_t i = 0; name && i < app->outline->row_count; i++) {
		const struct outline_row *row = &app->outline->rows[i];

		if (text_equal(row_device_name(row), name))
			return row;
	}
	return NULL;
}

void graphs_draw(struct canvas *canvas, struct rect area, struct app *app)
{
	const struct outline_row *row = app_selection(app);

	if (!row || app->from_file || area.height < GRAPHS_MIN_HEIGHT || area.width < MIN_WIDTH)
		return;

	bool has_frames = app_game(app) && area.height >= HEIGHT_FOR_FRAMES;
	bool is_stacked = !has_frames && area.height >= 2 * GRAPHS_MIN_HEIGHT &&
			  (area.width < WIDTH_FOR_TWO ||
			   area.width <= area.height * COLUMNS_PER_ROW_TO_STACK);
	bool is_side_by_side = !has_frames && !is_stacked && area.width >= WIDTH_FOR_TWO;
	int width = is_side_by_side ? area.width / 2 : area.width;

	app->timeline.column_count = width - BORDER_COLUMNS;
	app->graphs_in_view = is_stacked || is_side_by_side ? 2 : 1;

	const struct outline_row *source = copy_source_row(app);
	struct graph_input inputs[MAX_SERIES];
	enum graph_id first = app->first_graph - app->first_graph % app->graphs_in_view;

	inputs[1] = read_input(app, row);
	inputs[0] = source && source != row ? read_input(app, source) : inputs[1];
	if (is_side_by_side) {
		draw_graph(canvas, rect_take_left(&area, width), first, app, inputs);
		draw_graph(canvas, rect_take_right(&area, width), first + 1, app, inputs);
	} else if (is_stacked) {
		draw_graph(canvas, rect_take_top(&area, (area.height + 1) / 2), first, app, inputs);
		draw_graph(canvas, area, first + 1, app, inputs);
	} else if (has_frames) {
		draw_with_frames(canvas, area, app, inputs);
	} else {
		draw_graph(canvas, area, first, app, inputs);
	}
	if (is_copy(inputs))
		free(inputs[0].points);
	free(inputs[1].points);
}
