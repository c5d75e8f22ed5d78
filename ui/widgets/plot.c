#include "internal.h"

#include "ssdtop/base/text.h"

#include <math.h>
#include <wchar.h>

#define EIGHTHS 8
#define LIGHT_LINE L"─│╯╭╮╰"
#define HEAVY_LINE L"━┃┛┏┓┗"

/* The order of the glyphs above. */
enum line_part { LINE_LEVEL, LINE_UPRIGHT, LINE_RISES, LINE_RISEN, LINE_FALLS, LINE_FALLEN };

static int row_of_level(const struct plot *plot, int level)
{
	return plot->area.y + (plot->inverted ? level : plot->area.height - 1 - level);
}

static int eighths_at(const struct plot *plot, double fraction)
{
	return max_int(1, (int)lround(fmin(fraction, 1) * plot->area.height * EIGHTHS));
}

int plot_row(const struct plot *plot, double fraction)
{
	return row_of_level(plot, (eighths_at(plot, fraction) - 1) / EIGHTHS);
}

void plot_bar(const struct plot *plot, int column, double fraction, enum style style)
{
	const wchar_t *blocks = plot->inverted ? UPPER_EIGHTHS L"█" : LOWER_EIGHTHS L"█";
	int eighths = fraction > 0 && plot->area.height > 0 ? eighths_at(plot, fraction) : 0;

	for (int level = 0; level * EIGHTHS < eighths; level++) {
		wchar_t glyph = blocks[min_int(eighths - level * EIGHTHS, EIGHTHS) - 1];

		/* A seam between it and the plot above, as colour may be off. */
		if (plot->inverted && level == 0 && glyph == L'█')
			glyph = L'▇';
		canvas_put(plot->canvas, plot->area.x + column, row_of_level(plot, level), glyph,
			   meter_style_at(style, (level + 0.5) / plot->area.height));
	}
}

void plot_line_step(const struct plot *plot, int column, int from_y, int to_y, enum style style,
		    bool is_heavy)
{
	const wchar_t *glyphs = is_heavy ? HEAVY_LINE : LIGHT_LINE;
	bool rises = to_y < from_y;

	for (int y = min_int(from_y, to_y); y <= max_int(from_y, to_y); y++) {
		struct cell *cell = canvas_cell(plot->canvas, plot->area.x + column, y);
		enum line_part part = from_y == to_y ? LINE_LEVEL
				      : y == from_y  ? (rises ? LINE_RISES : LINE_FALLS)
				      : y == to_y    ? (rises ? LINE_RISEN : LINE_FALLEN)
						     : LINE_UPRIGHT;

		/* Two lines on one row take turns, so that neither hides the other. */
		if (cell && (cell->glyph == L' ' || part != LINE_LEVEL ||
			     (column % 2 && cell->glyph == (is_heavy ? L'─' : L'━'))))
			*cell = (struct cell){ glyphs[part], style };
	}
}

void sparkline_draw(struct canvas *canvas, struct rect line, const float *rates, double min_top)
{
	struct plot plot = { canvas, line, false };
	float top = (float)min_top;

	for (int x = 0; x < line.width; x++)
		top = fabsf(rates[x]) > top ? fabsf(rates[x]) : top;
	canvas_fill(canvas, line, L'▁', STYLE_BORDER);
	/* The top eighth stays blank, or the rows of a table would merge. */
	for (int x = 0; x < line.width; x++)
		plot_bar(&plot, x, sqrtf(fabsf(rates[x]) / top) * (EIGHTHS - 1) / EIGHTHS,
			 rates[x] > 0 ? STYLE_READ : STYLE_WRITE);
}

/* A space within a label has the label's style. */
static bool is_blank(const struct cell *cell)
{
	return cell->glyph == L' ' && cell->style == STYLE_TEXT;
}

static bool is_background(const struct cell *cell)
{
	return cell &&
	       (is_blank(cell) || cell->style == STYLE_BORDER || cell->style == STYLE_SHADE);
}

void plot_backdrop(struct canvas *canvas, struct rect area, wchar_t glyph, enum style style)
{
	for (int y = area.y; y < area.y + area.height; y++) {
		for (int x = area.x; x < area.x + area.width; x++) {
			struct cell *cell = canvas_cell(canvas, x, y);

			if (cell && is_blank(cell))
				*cell = (struct cell){ glyph, style };
		}
	}
}

static bool is_line(const struct cell *cell)
{
	return cell && (cell->style == STYLE_READ || cell->style == STYLE_WRITE) &&
	       wcschr(LIGHT_LINE HEAVY_LINE, cell->glyph);
}

void plot_shade(struct canvas *canvas, struct rect area)
{
	int bottom = area.y + area.height;

	for (int x = area.x; x < area.x + area.width; x++) {
		int top = area.y;

		while (top < bottom && !is_line(canvas_cell(canvas, x, top)))
			top++;
		for (int y = top < bottom ? top : area.y; y < bottom; y++) {
			if (is_background(canvas_cell(canvas, x, y)))
				canvas_put(canvas, x, y, L'░', STYLE_SHADE);
		}
	}
}

bool plot_try_text(struct canvas *canvas, struct rect area, int x, int y, enum style style,
		   const char *text)
{
	struct rect line = { x, y, text_columns(text), 1 };

	if (x < area.x || x + line.width > area.x + area.width || y < area.y ||
	    y >= area.y + area.height)
		return false;
	for (int i = 0; i < line.width; i++) {
		if (!is_background(canvas_cell(canvas, x + i, y)))
			return false;
	}
	canvas_text(canvas, &line, style, text);
	return true;
}
