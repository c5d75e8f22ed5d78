#include "internal.h"

#include "ssdtop/base/text.h"

#include <math.h>
#include <wchar.h>

#define MIN_FRAMED_WIDTH 12

struct box box_draw(struct canvas *canvas, struct rect area, enum style border)
{
	canvas_fill(canvas, area, L' ', STYLE_TEXT);
	if (area.height < 3 || area.width < MIN_FRAMED_WIDTH)
		return (struct box){ .inside = area };

	struct rect top = rect_take_top(&area, 1), bottom = rect_take_bottom(&area, 1);

	canvas_fill(canvas, top, L'─', border);
	canvas_fill(canvas, bottom, L'─', border);
	canvas_fill(canvas, rect_take_left(&top, 1), L'╭', border);
	canvas_fill(canvas, rect_take_right(&top, 1), L'╮', border);
	canvas_fill(canvas, rect_take_left(&bottom, 1), L'╰', border);
	canvas_fill(canvas, rect_take_right(&bottom, 1), L'╯', border);
	canvas_fill(canvas, rect_take_left(&area, 1), L'│', border);
	canvas_fill(canvas, rect_take_right(&area, 1), L'│', border);
	rect_take_left(&area, 1);
	rect_take_right(&area, 1);
	return (struct box){ top, bottom, area };
}

void box_title(struct canvas *canvas, struct rect *border, enum style style, const char *text)
{
	if (border->width < 4 || !*text)
		return;
	canvas_text(canvas, border, style, " ");
	border->width--;
	canvas_text(canvas, border, style, text);
	border->width++;
	canvas_text(canvas, border, style, " ");
}

bool box_title_right(struct canvas *canvas, struct rect *border, enum style style, const char *text)
{
	int width = text_columns(text) + 2;

	if (width > border->width)
		return false;

	struct rect place = rect_take_right(border, width);

	box_title(canvas, &place, style, text);
	return true;
}

void box_scrollbar(struct canvas *canvas, const struct box *box, int first, int shown, int total)
{
	struct rect track = box->inside;

	if (total <= shown || !box->top.height)
		return;

	int length = max_int(1, track.height * shown / total);
	int offset = (track.height - length) * first / (total - shown);

	canvas_fill(canvas, (struct rect){ track.x + track.width + 1, track.y + offset, 1, length },
		    L'┃', STYLE_DIM);
}

enum style meter_style_at(enum style style, double fraction)
{
	if (style < STYLE_LOAD_METER)
		return style;
	return style + (int)fmin(fmax(fraction, 0) * METER_STEPS, METER_STEPS - 1);
}

void meter_draw(struct canvas *canvas, struct rect line, double fraction, enum style style)
{
	static const wchar_t eighths[] = LOWER_EIGHTHS;

	if (line.width == 1 && fraction > 0) {
		canvas_fill(canvas, line,
			    eighths[lround(fmin(fraction, 1) * (double)(wcslen(eighths) - 1))],
			    meter_style_at(style, fraction));
		return;
	}

	int filled = fraction > 0 ? max_int(1, (int)lround(fmin(fraction, 1) * line.width)) : 0;

	for (int i = 0; line.height > 0 && i < line.width; i++) {
		/* The last cell has the colour of the value itself, however short the meter. */
		double position = i == filled - 1 ? fraction : (i + 0.5) / line.width;

		canvas_put(canvas, line.x + i, line.y, i < filled ? L'■' : L'┄',
			   i < filled ? meter_style_at(style, position) : STYLE_BORDER);
	}
}
