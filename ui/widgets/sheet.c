#include "internal.h"

#include "ssdtop/base/text.h"

#define POP_UP_WIDTH 78
#define FRAME_COLUMNS 4

int sheet_draw(struct canvas *canvas, struct rect area, struct detail_list sheet, int scroll)
{
	int label_width = 0, rows = 0;

	for (size_t i = 0; i < sheet.count; i++)
		label_width = max_int(label_width, text_columns(sheet.items[i].label) + 2);
	label_width = min_int(label_width, area.width / 3);
	for (size_t i = 0; i < sheet.count; i++) {
		const struct detail *item = &sheet.items[i];
		struct rect text = area,
			    label = rect_take_left(&text, *item->label ? label_width : 0);
		int row = rows - scroll;

		label.y += row;
		label.width--;
		if (canvas && row >= 0 && row < area.height)
			canvas_text(canvas, &label, *item->label == '!' ? STYLE_WARNING : STYLE_KEY,
				    item->label);
		rows += canvas_paragraph(canvas, text, row, STYLE_TEXT, item->text);
	}
	return rows;
}

struct box pop_up_box_draw(struct canvas *canvas, struct rect area, int width, int height)
{
	width = min_int(width, area.width);
	height = min_int(height, area.height);

	struct rect frame = { area.x + (area.width - width) / 2,
			      area.y + (area.height - height) / 2, width, height };
	struct rect margin = { frame.x - 1, frame.y, frame.width + 2, frame.height };

	canvas_restyle(canvas, area, STYLE_BORDER);
	canvas_fill(canvas, margin, L' ', STYLE_TEXT);
	canvas_add_hotspot(canvas, frame, HOTSPOT_NONE, 0);
	return box_draw(canvas, frame, STYLE_KEY);
}

bool sheet_pop_up(struct canvas *canvas, struct rect area, const char *title,
		  struct detail_list sheet, int *scroll)
{
	int width = min_int(POP_UP_WIDTH, area.width);
	int rows = sheet_draw(NULL, (struct rect){ .width = width - FRAME_COLUMNS }, sheet, 0);
	struct box box = pop_up_box_draw(canvas, area, width, rows + 2);

	*scroll = clamp_int(*scroll, 0, rows - box.inside.height);
	box_title(canvas, &box.top, STYLE_STRONG, title);
	sheet_draw(canvas, box.inside, sheet, *scroll);
	box_scrollbar(canvas, &box, *scroll, box.inside.height, rows);
	return rows > box.inside.height;
}
