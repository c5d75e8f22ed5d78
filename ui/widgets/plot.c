#include "internal.h"

#include "ssdtop/base/text.h"

#include <math.h>

int plot_dots_high(const struct plot *plot)
{
	return plot->area.height * DOTS_UP;
}

static int row_of_dot(const struct plot *plot, int dot)
{
	int level = dot / DOTS_UP;

	return plot->area.y + (plot->inverted ? level : plot->area.height - 1 - level);
}

void plot_span(const struct plot *plot, int x, int low, int high, enum style style)
{
	if (x < 0 || x >= plot->area.width * DOTS_ACROSS)
		return;
	high = min_int(high, plot_dots_high(plot) - 1);
	if (plot->inverted && low == 0 && high >= 0) {
		low = 1;
		high = max_int(high, 1);
	}
	for (int dot = max_int(low, 0); dot <= high;) {
		struct cell *cell = canvas_cell(plot->canvas, plot->area.x + x / DOTS_ACROSS,
						row_of_dot(plot, dot));
		int last = min_int(high, dot - dot % DOTS_UP + DOTS_UP - 1);

		for (; cell && dot <= last; dot++) {
			int row = plot->inverted ? dot % DOTS_UP : DOTS_UP - 1 - dot % DOTS_UP;

			*cell = (struct cell){ braille_with_dot(cell->glyph, x % DOTS_ACROSS, row),
					       style };
		}
		dot = last + 1;
	}
}

void plot_bar(const struct plot *plot, int x, double fraction, enum style gradient)
{
	if (!(fraction > 0))
		return;

	int dots = max_int(1, (int)lround(fmin(fraction, 1) * plot_dots_high(plot)));

	for (int level = 0; level < plot->area.height && level * DOTS_UP < dots; level++) {
		int shade = (2 * level + 1) * GRADIENT_STEPS / (2 * plot->area.height);

		plot_span(plot, x, level * DOTS_UP, min_int(dots, (level + 1) * DOTS_UP) - 1,
			  gradient + shade);
	}
}

static int dot_at(const struct plot *plot, double fraction)
{
	int dots = plot_dots_high(plot);

	return clamp_int((int)lround(fraction * dots) - 1, 0, dots - 1);
}

int plot_row(const struct plot *plot, double fraction)
{
	return row_of_dot(plot, dot_at(plot, fraction));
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
	if (!cell || (cell->style != STYLE_READ && cell->style != STYLE_WRITE))
		return false;
	return text_is_ascii() || is_braille(cell->glyph);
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
