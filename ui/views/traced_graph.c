/* The latency graph while tracing: the selection's heat map, under its percentiles. Also the
 * Overview's notes on tracing and the probe. */
#include "../widgets/internal.h"
#include "internal.h"

#include "ssdtop/base/text.h"

#define GAP 2
#define PERCENTILES_WIDTH 54
#define MAX_NOTE_ROWS 2
#define HEIGHT_FOR_NOTE 6

struct heat_map_source {
	const struct app *app;
	const struct outline_row *row;
	struct time_map map;
};

static void read_points(const struct heat_map_source *source, int first_point, int last_point,
			struct latencies *sum)
{
	const struct app *app = source->app;
	const struct outline_row *row = source->row;
	int64_t first = source->map.first_tick + first_point * source->map.step_ticks;
	int64_t last = source->map.first_tick + (last_point + 1) * source->map.step_ticks - 1;
	const struct machine *machine = app->machine;

	if (row_device_name(row))
		history_read_latencies(app->history, row_device_name(row), app->traced_kind, first,
				       last, sum);
	for (size_t i = 0; row->kind == ROW_NODE && i < machine->drive_count; i++) {
		if (drive_is_below(machine->drives[i], row->node))
			history_read_latencies(app->history, machine->drives[i]->name,
					       app->traced_kind, first, last, sum);
	}
}

static void read_column(const void *context, int column, struct latencies *sum)
{
	const struct heat_map_source *source = context;
	int point = time_map_point_at(&source->map, column);

	read_points(source, point, point, sum);
}

static void draw_percentiles(struct canvas *canvas, struct rect line, const struct latencies *sum)
{
	struct short_text values[PERCENTILE_COUNT];
	int widths[PERCENTILE_COUNT], width = -GAP;

	for (int i = 0; i < PERCENTILE_COUNT; i++) {
		values[i] = format_latency(latencies_percentile_us(sum, percentiles[i].share));
		widths[i] =
			text_columns(percentiles[i].title) + 1 + text_columns(values[i].text) + GAP;
		width += widths[i];
	}
	if (width > line.width)
		widths[PERCENTILE_999] = 0;
	for (int i = 0; i < PERCENTILE_COUNT; i++) {
		struct rect cell = rect_take_left(&line, widths[i]);

		canvas_printf(canvas, &cell, STYLE_DIM, "%s ", percentiles[i].title);
		canvas_text(canvas, &cell, STYLE_TEXT, values[i].text);
	}
}

bool traced_graph_applies(const struct app *app)
{
	const char *name = row_device_name(app_selection(app));

	if (!app->sample || app->sample->tracing.state != TRACING_ON)
		return false;

	const struct device_sample *device = name ? sample_device(app->sample, name) : NULL;

	return !device || device->traced;
}

void traced_graph_draw(struct graph *graph, struct rect border, const struct app *app,
		       const struct outline_row *row)
{
	const struct timeline *timeline = &app->timeline;
	struct heat_map_source source = { app, row, timeline_map(timeline) };
	int cursor = time_map_column_of(&source.map, timeline->cursor_tick);
	struct latencies sum = { 0 };
	struct rect legend;

	heat_map_draw_key(graph->canvas, &border);
	if (border.width > PERCENTILES_WIDTH) {
		legend = rect_take_left(&border, PERCENTILES_WIDTH);
		canvas_fill(graph->canvas, legend, L' ', STYLE_TEXT);
	} else {
		legend = rect_take_top(&graph->plot, 1);
	}
	rect_take_left(&legend, 1);
	read_points(&source, 0, source.map.point_count - 1, &sum);
	heat_map_draw(graph, &sum, read_column, &source);
	if (timeline->has_cursor && cursor >= 0) {
		sum = (struct latencies){ 0 };
		read_column(&source, cursor, &sum);
	}
	if (sum.requests)
		draw_percentiles(graph->canvas, legend, &sum);
	else
		canvas_printf(graph->canvas, &legend, STYLE_DIM, "no %s was traced",
			      request_kind_name(app->traced_kind));
}

static void draw_note(struct canvas *canvas, struct rect *area, enum style style, const char *text)
{
	if (area->height < HEIGHT_FOR_NOTE)
		return;

	struct rect inside = { area->x + 1, 0, area->width - 1, MAX_NOTE_ROWS };

	inside.height = min_int(canvas_paragraph(NULL, inside, 0, style, text), MAX_NOTE_ROWS);
	inside.y = rect_take_bottom(area, inside.height).y;
	canvas_paragraph(canvas, inside, 0, style, text);
}

static void draw_probe(struct canvas *canvas, struct rect *area, const struct probe_sample *probe)
{
	char text[2 * ERROR_TEXT_SIZE] = "";

	if (*probe->error) {
		text_append(text, sizeof(text), "No probe: %s.", probe->error);
		draw_note(canvas, area, STYLE_WARNING, text);
		return;
	}
	if (*probe->dir)
		text_append(text, sizeof(text),
			    "Probe of %s: mean %s, slowest %s. It wrote %s to a nameless file in "
			    "%s, and "
			    "keeps the drive awake.",
			    probe->device, format_latency(probe->mean_us).text,
			    format_latency(probe->slowest_us).text,
			    format_size(LIGHT_PROBE_FILE_BYTES).text, probe->dir);
	else
		text_append(
			text, sizeof(text),
			"Probe of %s: writing %s to a nameless file. It will keep the drive awake.",
			probe->device, format_size(LIGHT_PROBE_FILE_BYTES).text);
	draw_note(canvas, area, STYLE_TEXT, text);
}

void latency_notes_draw(struct canvas *canvas, struct rect *area, const struct app *app)
{
	char text[2 * ERROR_TEXT_SIZE] = "";

	if (app->sample && *app->sample->probe.device && (app->probe || !app->monitor))
		draw_probe(canvas, area, &app->sample->probe);
	if (app->sample && app->sample->tracing.state == TRACING_FAILED && app->wants_tracing) {
		text_append(text, sizeof(text), "Means only: %s.", app->sample->tracing.error);
		draw_note(canvas, area, STYLE_WARNING, text);
	}
}
