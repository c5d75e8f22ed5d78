#include "internal.h"

#include "../widgets/internal.h"

#include "ssdtop/base/text.h"
#include "ssdtop/document/format.h"

#include <math.h>
#include <string.h>

#define NEAR_LIMIT_CELSIUS 5
#define STALE_AFTER_S 75 /* a busy hard disk is read once a minute */
#define JOINED_WITHIN_S 15
#define MIN_SPAN_S 45
#define AXIS_STEP_CELSIUS 10

struct thermal_plot {
	struct plot plot;
	double low_celsius, high_celsius, end_s, span_s;
};

struct device_sample app_drive_readings(const struct app *app, const struct drive *drive)
{
	const struct device_sample *device =
		app->sample ? sample_device(app->sample, drive->name) : NULL;

	if (device)
		return *device;

	struct device_sample none = device_sample_unknown(drive->name, COUNTERS_NEW);

	none.thermal.status = none.smart.status = HEALTH_WAITING;
	return none;
}

static enum style thermal_style(const struct thermal_sample *thermal, double celsius)
{
	double limit = thermal_limit_celsius(thermal);

	if (isnan(limit))
		return STYLE_TEXT;
	return celsius >= limit                        ? STYLE_FAULT
	       : celsius >= limit - NEAR_LIMIT_CELSIUS ? STYLE_WARNING
						       : STYLE_GOOD;
}

struct short_text thermal_cell_text(const struct thermal_sample *thermal, bool is_short)
{
	enum style style = thermal_style(thermal, thermal->celsius);
	bool is_stale = thermal->age_s > STALE_AFTER_S;
	const char *mark = style == STYLE_FAULT ? "!!" : style == STYLE_WARNING ? "!" : "";
	struct short_text figure = format_celsius(thermal->celsius), text = { "" };
	char *unit = strchr(figure.text, ' ');

	if (is_short && unit)
		text_copy(unit, sizeof("°"), text_is_ascii() ? "C" : "°");
	text_append(text.text, sizeof(text.text), "%s%s%s", is_stale ? "(" : mark, figure.text,
		    is_stale ? ")" : "");
	return text;
}

enum style thermal_cell_style(const struct thermal_sample *thermal)
{
	return thermal->age_s > STALE_AFTER_S || isnan(thermal->celsius)
		       ? STYLE_DIM
		       : thermal_style(thermal, thermal->celsius);
}

void thermal_cell_draw(struct canvas *canvas, const struct column *column, int y,
		       const struct thermal_sample *thermal)
{
	column_text(canvas, column, y, thermal_cell_style(thermal),
		    thermal_cell_text(thermal, false).text);
}

struct thermal_sample thermal_at_moment(const struct app *app, const struct drive *drive)
{
	struct thermal_sample thermal = app_drive_readings(app, drive).thermal;

	if (app->timeline.paused && !app->replay) {
		double time_s =
			(double)timeline_moment(&app->timeline).tick * app->timeline.interval_s;
		const struct temperature_point *reading =
			history_temperature_at(app->history, drive->name, time_s);

		thermal.celsius = reading ? reading->celsius : NAN;
		thermal.age_s = reading ? time_s - reading->time_s : NAN;
	}
	return thermal;
}

struct short_text thermal_age_text(double age_s)
{
	struct short_text text =
		format_duration(age_s < 120 ? floor(age_s) : 60 * floor(age_s / 60));

	if (!isnan(age_s))
		text_append(text.text, sizeof(text.text), " ago");
	return text;
}

static double fraction_of(const struct thermal_plot *graph, double celsius)
{
	return (celsius - graph->low_celsius) / (graph->high_celsius - graph->low_celsius);
}

static int column_of(const struct thermal_plot *graph, double time_s)
{
	int columns = graph->plot.area.width;

	return columns - 1 -
	       (int)lround(fmin((graph->end_s - time_s) / graph->span_s, 2) * columns);
}

/* Readings at the fastest polling rate are joined. Any other stands alone, as a narrow bar. */
static void draw_readings(const struct thermal_plot *graph, struct temperature_series series,
			  const struct thermal_sample *thermal)
{
	for (size_t i = 0; i < series.count; i++) {
		const struct temperature_point *now = &series.points[i];
		const struct temperature_point *before =
			i && now->time_s - now[-1].time_s <= JOINED_WITHIN_S ? now - 1 : now;
		int to = column_of(graph, now->time_s);
		int from = min_int(column_of(graph, before->time_s), to - 1);

		for (int x = max_int(from + 1, 0); x <= min_int(to, graph->plot.area.width - 1);
		     x++) {
			double celsius =
				before->celsius +
				(double)(now->celsius - before->celsius) * (x - from) / (to - from);

			plot_bar(&graph->plot, x, fraction_of(graph, celsius),
				 thermal_style(thermal, celsius));
		}
	}
}

static void draw_limit(const struct thermal_plot *graph, const char *name, double celsius,
		       enum style style)
{
	if (isnan(celsius))
		return;

	struct rect line = { graph->plot.area.x,
			     plot_row(&graph->plot, fraction_of(graph, celsius)),
			     graph->plot.area.width, 1 };

	canvas_printf(graph->plot.canvas, &line, style, "%s %s ", name,
		      format_celsius(celsius).text);
	plot_backdrop(graph->plot.canvas, line, L'╌', STYLE_DIM);
}

/* A limit's line has a label of its own. */
static bool is_on_row(const struct thermal_plot *graph, double limit_celsius, int y)
{
	return !isnan(limit_celsius) &&
	       plot_row(&graph->plot, fraction_of(graph, limit_celsius)) == y;
}

static void draw_axis(const struct thermal_plot *graph, const struct thermal_sample *thermal)
{
	struct rect area = graph->plot.area;
	int range = (int)(graph->high_celsius - graph->low_celsius);
	int step = AXIS_STEP_CELSIUS * (1 + 3 * range / (2 * AXIS_STEP_CELSIUS * area.height + 1));
	struct graph labels = { .canvas = graph->plot.canvas, .plot = area };

	for (int above = 0; above <= range; above += step) {
		double celsius = graph->low_celsius + above;
		int y = plot_row(&graph->plot, fraction_of(graph, celsius));

		if (!is_on_row(graph, thermal->warning_celsius, y) &&
		    !is_on_row(graph, thermal->critical_celsius, y))
			chart_label_row(&labels, y, format_celsius(celsius).text);
	}
}

static void fit_range(struct thermal_plot *graph, struct temperature_series series,
		      const struct thermal_sample *thermal)
{
	double low = fmin(30, thermal->warning_celsius);
	double high = fmax(50, fmax(thermal->warning_celsius, thermal->critical_celsius));

	for (size_t i = 0; i < series.count; i++) {
		low = fmin(low, series.points[i].celsius - 1);
		high = fmax(high, series.points[i].celsius + 1);
	}
	graph->low_celsius = AXIS_STEP_CELSIUS * floor(low / AXIS_STEP_CELSIUS);
	graph->high_celsius = AXIS_STEP_CELSIUS * ceil(high / AXIS_STEP_CELSIUS);
}

/* Ends at the latest sample, zoomed out until the oldest reading shows. */
static struct timeline fit_timeline(const struct app *app, int columns, double oldest_s)
{
	struct timeline timeline = { .history = app->history,
				     .interval_s = app->timeline.interval_s,
				     .column_count = columns,
				     .paused = app->replay != NULL,
				     .end_tick = app->timeline.cursor_tick };
	double wanted_s = fmin(fmax(app->sample->time_s - oldest_s, MIN_SPAN_S), TIMELINE_SPAN_S);

	while (timeline_span_s(&timeline) < wanted_s)
		timeline.zoom++;
	return timeline;
}

static const char *why_no_reading(enum health_status status)
{
	switch (status) {
	case HEALTH_UNSUPPORTED:
		return "No sensor: the kernel offers no temperature for this drive.";
	case HEALTH_NEEDS_ROOT:
		return "No sensor without root. For a SATA drive, 'modprobe drivetemp' adds one.";
	default:
		return health_status_sentence(status);
	}
}

void thermal_graph_draw(struct canvas *canvas, struct rect area, const struct app *app,
			const struct drive *drive)
{
	struct temperature_series series = history_temperatures(app->history, drive->name);
	struct thermal_sample thermal = app_drive_readings(app, drive).thermal;
	struct box box = box_draw(canvas, area, STYLE_BORDER);
	char text[96] = "";

	box_title(canvas, &box.top, STYLE_STRONG, drive->name);
	box.top.x--;
	box_title(canvas, &box.top, STYLE_TEXT, "temperature");
	if (!series.count || isnan(thermal.celsius)) {
		canvas_paragraph(canvas, box.inside, 0, STYLE_TEXT, why_no_reading(thermal.status));
		return;
	}
	text_append(text, sizeof(text), "%s, %s", format_celsius(thermal.celsius).text,
		    thermal_age_text(thermal.age_s).text);
	box_title_right(canvas, &box.top, thermal_style(&thermal, thermal.celsius), text);
	if (thermal.status || thermal.is_throttling)
		box_title_right(canvas, &box.top, STYLE_WARNING,
				thermal.status ? health_status_label(thermal.status)
					       : "throttling");
	if (!box.top.height || box.inside.height < 2)
		return;
	box.inside = box_inside_unpadded(&box);

	struct timeline timeline = fit_timeline(app, box.inside.width, series.points[0].time_s);
	struct thermal_plot graph = { { canvas, box.inside, false },
				      .end_s = app->sample->time_s,
				      .span_s = timeline_span_s(&timeline) };

	fit_range(&graph, series, &thermal);
	draw_readings(&graph, series, &thermal);
	draw_axis(&graph, &thermal);
	draw_limit(&graph, "limit", thermal.warning_celsius, STYLE_WARNING);
	draw_limit(&graph, "critical", thermal.critical_celsius, STYLE_FAULT);
	time_axis_draw(canvas, box.inside, box.bottom, &timeline);
}
