/* The four graphs of the selected row, and their time axis. */
#include "../widgets/internal.h"
#include "internal.h"

#include "ssdtop/base/text.h"

#include <math.h>
#include <stdlib.h>

#define CELLS_PER_MARK 11
#define WIDTH_FOR_TWO 76
#define HEIGHT_FOR_FOUR 20
#define HEIGHT_FOR_FRAMES 11
#define FRAME_COLUMNS 3
#define LABEL_WIDTH 9

static struct short_text clock_text(const struct timeline *timeline, int64_t tick, bool fraction)
{
	double unix_time_s = history_unix_time_s(timeline->history, tick);
	struct short_text text = format_clock(unix_time_s);

	if (fraction && tick > 0)
		text_append(text.text, sizeof(text.text), ".%02d",
			    (int)(fmod(unix_time_s, 1) * 100));
	return text;
}

static struct rect centred(const char *text, int x, struct rect border)
{
	int width = text_columns(text) + 2;

	return (struct rect){ x - width / 2, border.y, width, border.height };
}

static bool overlap(struct rect a, struct rect b)
{
	return a.x < b.x + b.width && b.x < a.x + a.width;
}

static int cursor_column(struct rect plot, const struct timeline *timeline)
{
	return plot.x + plot.width - 1 - timeline_cursor_offset(timeline) / DOTS_ACROSS;
}

void cursor_line_draw(struct canvas *canvas, struct rect plot, const struct timeline *timeline)
{
	int x = cursor_column(plot, timeline);

	for (int y = plot.y; timeline->has_cursor && x >= plot.x && y < plot.y + plot.height; y++) {
		struct cell *behind = canvas_cell(canvas, x, y);

		if (behind &&
		    (behind->glyph == L' ' || behind->glyph == L'╌' || behind->glyph == L'┄'))
			behind->glyph = L'│';
		if (behind)
			behind->style = STYLE_CURSOR;
	}
}

/* Returns the part of the border that it takes. */
static struct rect draw_cursor_time(struct canvas *canvas, struct rect plot, struct rect border,
				    const struct timeline *timeline)
{
	struct short_text time =
		clock_text(timeline, timeline->cursor_tick, timeline->interval_s < 1);
	struct rect place =
		centred(time.text, max_int(cursor_column(plot, timeline), plot.x), border);

	place.x = clamp_int(place.x, border.x, border.x + border.width - place.width);
	place.width = min_int(place.width, border.width);

	struct rect taken = place;

	box_title(canvas, &place, STYLE_BADGE, time.text);
	return taken;
}

void time_axis_draw(struct canvas *canvas, struct rect plot, struct rect border,
		    const struct timeline *timeline)
{
	double cell_s = timeline_span_s(timeline) / plot.width;
	double step_s = scale_time_step_s(cell_s * CELLS_PER_MARK);
	struct rect cursor = { 0 };

	cursor_line_draw(canvas, plot, timeline);
	if (timeline->has_cursor)
		cursor = draw_cursor_time(canvas, plot, border, timeline);

	struct short_text edge = timeline->paused
					 ? clock_text(timeline, timeline_end_tick(timeline), false)
					 : (struct short_text){ "now" };
	struct rect place = rect_take_right(&border, text_columns(edge.text) + 2);

	if (!overlap(place, cursor))
		box_title(canvas, &place, STYLE_DIM, edge.text);
	for (int mark = 1; mark * step_s <= cell_s * plot.width; mark++) {
		char text[48] = "";

		text_append(text, sizeof(text), "-%s", format_duration(mark * step_s).text);
		place = centred(text, plot.x + plot.width - (int)lround(mark * step_s / cell_s),
				border);
		if (place.x >= border.x && place.x + place.width <= border.x + border.width &&
		    !overlap(place, cursor)) {
			border.width = place.x - border.x;
			box_title(canvas, &place, STYLE_DIM, text);
		}
	}
}

static struct short_text format_iops(double iops)
{
	return format_count(iops >= 10 ? round(iops) : iops);
}

static const struct graph_kind kinds[GRAPH_COUNT] = {
	[GRAPH_THROUGHPUT] = { "throughput", METRIC_READ_BYTES_PER_S, METRIC_WRITE_BYTES_PER_S,
			       format_rate, 1e6, chart_draw_linear, "↑", "↓", false },
	[GRAPH_LATENCY] = { "latency (means)", METRIC_READ_LATENCY_US, METRIC_WRITE_LATENCY_US,
			    format_latency, 0, chart_draw_logarithmic, "─", "┄", true },
	[GRAPH_IOPS] = { "IOPS", METRIC_READ_IOPS, METRIC_WRITE_IOPS, format_iops, 100,
			 chart_draw_linear, "↑", "↓", false },
	[GRAPH_QUEUE] = { "queue depth", METRIC_QUEUE_DEPTH, NO_METRIC, format_count, 2,
			  chart_draw_linear, "", "", false },
};

static struct short_text legend_text(const struct graph_kind *kind,
				     const struct history_point *point, enum metric metric,
				     const char *mark, const char *name)
{
	struct short_text legend = { "" };
	/* A drive that was sampled but had no requests has no latency. */
	bool idle = isnan(point->mean[metric]) && !isnan(point->mean[METRIC_READ_IOPS]);
	bool stuck = point->mean[METRIC_QUEUE_DEPTH] >= 0.5 && point->mean[METRIC_READ_IOPS] == 0 &&
		     point->mean[METRIC_WRITE_IOPS] == 0;

	text_append(legend.text, sizeof(legend.text), "%s%s%s %s", mark, *mark ? " " : "", name,
		    idle ? (stuck ? "none done" : "idle") : kind->format(point->mean[metric]).text);
	return legend;
}

/* The values at the cursor, or the latest; and the peak, where a point merges several samples. */
static void draw_legend(const struct graph *graph, struct rect line,
			const struct history_point *point)
{
	const struct graph_kind *kind = graph->kind;
	float peak = point->peak[kind->first], mean = point->mean[kind->first];

	if (kind->second == NO_METRIC) {
		canvas_text(graph->canvas, &line, STYLE_QUEUE,
			    legend_text(kind, point, kind->first, "", "in flight").text);
	} else {
		struct rect first = rect_take_left(&line, min_int(20, line.width / 2));

		canvas_text(graph->canvas, &first, STYLE_READ,
			    legend_text(kind, point, kind->first, kind->first_mark, "read").text);
		canvas_text(
			graph->canvas, &line, STYLE_WRITE,
			legend_text(kind, point, kind->second, kind->second_mark, "write").text);
		peak = fmaxf(peak, point->peak[kind->second]);
		mean = fmaxf(mean, point->mean[kind->second]);
	}
	if (peak > mean * 1.01 && line.width >= 16) {
		canvas_text_right(graph->canvas, &line, STYLE_TEXT, kind->format(peak).text);
		canvas_text_right(graph->canvas, &line, STYLE_DIM, "peak ");
	}
}

/* Divides a box into the labels, the axis and the plot. */
static void place_plot(struct graph *graph, struct rect inside)
{
	inside.x--;
	inside.width += 2;
	graph->plot = rect_take_right(&inside, graph->point_count / DOTS_ACROSS);
	canvas_fill(graph->canvas, rect_take_right(&inside, 1), L'│', STYLE_BORDER);
	graph->labels = inside;
}

static void draw_graph(struct graph *graph, struct rect area, const struct app *app,
		       const struct history_point *now)
{
	const struct outline_row *row = app_selection(app);
	const char *error = app_counter_error(app, row);
	struct canvas *canvas = graph->canvas;
	struct box box = box_draw(canvas, area, STYLE_BORDER);
	bool is_latency = graph->kind == &kinds[GRAPH_LATENCY];
	bool is_traced = is_latency && traced_graph_applies(app);
	char title[32] = "", text[64] = "";

	box_title(canvas, &box.top, STYLE_STRONG, row_short_name(row));
	box.top.x--;
	if (is_traced)
		text_append(title, sizeof(title), "%s latency %s",
			    request_kind_name(app->traced_kind),
			    app->timeline.has_cursor ? "at cursor" : "in view");
	else if (is_latency && app_game(app))
		text_append(title, sizeof(title), "latency (means and stalls)");
	box_title(canvas, &box.top, STYLE_TEXT, *title ? title : graph->kind->title);
	if (graph->kind->marks_trims && now->discarded_bytes > 0)
		text_append(text, sizeof(text), "TRIM %s",
			    format_capacity(now->discarded_bytes).text);
	if (error || *text)
		box_title_right(canvas, &box.top, error ? STYLE_WARNING : STYLE_TRIM,
				error ? error : text);
	if (is_traced)
		heat_map_draw_key(canvas, &box.top);
	else if (is_latency && app->may_trace && !app->wants_tracing && app->view == VIEW_OVERVIEW)
		box_title_right(canvas, &box.top, STYLE_DIM, "T traces every request");

	struct rect legend = rect_take_top(&box.inside, 1);

	place_plot(graph, box.inside);
	if (is_traced) {
		traced_graph_draw(graph, legend, app);
	} else {
		graph->kind->draw(graph);
		draw_legend(graph, legend, now);
	}
	if (graph->kind->marks_trims) {
		chart_mark_trims(graph);
		episodes_draw(canvas, graph->plot, app);
	}
	time_axis_draw(canvas, graph->plot, box.bottom, &app->timeline);
	canvas_add_hotspot(canvas, graph->plot, HOTSPOT_PLOT, 0);
}

/* Takes its rows off `area`. Its box has no bottom: the next graph's top stands there. */
static void draw_frames(struct graph graph, struct rect *area, struct app *app)
{
	struct rect place = rect_take_top(area, area->height * 4 / 9);

	place.height++;

	struct box box = box_draw(graph.canvas, place, STYLE_BORDER);

	place_plot(&graph, box.inside);
	graph.axis = &app->frame_axis;
	frame_graph_draw(&graph, box.top, app);
	canvas_add_hotspot(graph.canvas, graph.plot, HOTSPOT_PLOT, 0);
}

static void read_points(const struct app *app, struct moment last, struct history_point *points,
			int count)
{
	row_history_read(app->history, app->machine, app_selection(app), last, points,
			 (size_t)count);
	if (app_game(app))
		episodes_add_stalls(app, last, points, count);
}

void graphs_draw(struct canvas *canvas, struct rect area, struct app *app)
{
	const struct outline_row *row = app_selection(app);
	bool has_frames = app_game(app) && area.height >= HEIGHT_FOR_FRAMES;
	int across = !has_frames && area.width >= WIDTH_FOR_TWO ? 2 : 1;
	int down = !has_frames && area.height >= HEIGHT_FOR_FOUR ? 2 : 1;
	int plot_width = area.width / across - FRAME_COLUMNS - LABEL_WIDTH - units_binary_rates();

	if (!row || app->from_file || area.height < GRAPHS_MIN_HEIGHT || plot_width < 4)
		return;

	struct timeline *timeline = &app->timeline;
	struct graph graph = { .canvas = canvas, .point_count = plot_width * DOTS_ACROSS };
	struct history_point now, *points = xcalloc((size_t)graph.point_count, sizeof(*points));

	timeline->point_count = graph.point_count;
	read_points(app,
		    (struct moment){ timeline_end_tick(timeline), timeline_step_ticks(timeline) },
		    points, graph.point_count);
	read_points(app, timeline_moment(timeline), &now, 1);
	if (has_frames)
		draw_frames(graph, &area, app);
	graph.points = points;

	struct rect joint = area;

	app->graphs_across = across;
	app->graphs_in_view = across * down;
	if (app->graphs_in_view == GRAPH_COUNT)
		app->first_graph = 0;
	for (int y = 0, id = app->first_graph; y < down; y++) {
		/* The upper pair matters most, so it gets more of the height. */
		struct rect band =
			rect_take_top(&area, y + 1 < down ? area.height * 4 / 7 : area.height);

		for (int x = 0; x < across; x++, id = (id + 1) % GRAPH_COUNT) {
			graph.kind = &kinds[id];
			graph.axis = &app->axes[id];
			graph.ceiling =
				id == GRAPH_THROUGHPUT ? (double)row->ceiling_bytes_per_s : 0;
			draw_graph(&graph, rect_take_left(&band, band.width / (across - x)), app,
				   &now);
		}
	}
	if (has_frames) {
		canvas_put(canvas, joint.x, joint.y, L'├', STYLE_BORDER);
		canvas_put(canvas, joint.x + joint.width - 1, joint.y, L'┤', STYLE_BORDER);
	}
	free(points);
}
