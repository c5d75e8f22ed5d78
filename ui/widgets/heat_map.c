#include "internal.h"

#include "ssdtop/base/text.h"

#include <math.h>

#define MIN_HEIGHT_FOR_MARKS 4

/* A single slow request among a million still shows. */
static const struct {
	double min_share;
	wchar_t glyph;
	const char *label;
} levels[HEAT_STEPS] = {
	{ 0, L'·', "<1% " },
	{ 0.01, L'▪', "<10% " },
	{ 0.1, L'▒', "<50% " },
	{ 0.5, L'█', "more " },
};

static void draw_cell(struct canvas *canvas, int x, int y, double share)
{
	int level = HEAT_STEPS - 1;

	while (share < levels[level].min_share)
		level--;
	canvas_put(canvas, x, y, levels[level].glyph, STYLE_HEAT_GRADIENT + level);
}

static void draw_column(struct canvas *canvas, int x, const int *bucket_rows,
			const struct latencies *column)
{
	uint64_t in_row = 0;

	for (int i = 0; column->requests && i < LATENCY_BUCKETS; i++) {
		in_row += column->buckets[i];
		if (in_row && (i + 1 == LATENCY_BUCKETS || bucket_rows[i + 1] != bucket_rows[i])) {
			draw_cell(canvas, x, bucket_rows[i],
				  (double)in_row / (double)column->requests);
			in_row = 0;
		}
	}
}

void heat_map_draw(const struct graph *graph, const struct latencies *all, heat_map_reader *read,
		   const void *context)
{
	struct rect area = graph->plot;
	int bucket_rows[LATENCY_BUCKETS];

	graph->axis->range = scale_log_range(graph->axis->range, latencies_percentile_us(all, 0),
					     latencies_percentile_us(all, 1));
	rect_take_top(&area, area.height >= MIN_HEIGHT_FOR_MARKS);
	for (int i = 0; i < LATENCY_BUCKETS; i++)
		bucket_rows[i] = chart_log_row(graph, area, latency_bucket_middle_ns(i) / 1000);
	for (int x = 0; all->requests && x < area.width; x++) {
		struct latencies column = { 0 };

		read(context, x, &column);
		draw_column(graph->canvas, area.x + x, bucket_rows, &column);
	}
	chart_label_log_axis(graph, area, false);
}

void heat_map_draw_key(struct canvas *canvas, struct rect *border)
{
	int width = 1;

	for (int level = 0; level < HEAT_STEPS; level++)
		width += 1 + text_columns(levels[level].label);
	if (width > border->width)
		return;

	struct rect line = rect_take_right(border, width);

	canvas_text(canvas, &line, STYLE_DIM, " ");
	for (int level = 0; level < HEAT_STEPS; level++) {
		canvas_fill(canvas, rect_take_left(&line, 1), levels[level].glyph,
			    STYLE_HEAT_GRADIENT + level);
		canvas_text(canvas, &line, STYLE_DIM, levels[level].label);
	}
}
