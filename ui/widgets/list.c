#include "internal.h"

#include "ssdtop/base/text.h"

/* `end` is the column after the previous heading. Two headings that only a space would part are
 * moved apart, or else have a piece of the border between them. */
static void draw_heading(struct canvas *canvas, const struct column *column, struct rect border,
			 int *end)
{
	int width = text_columns(column->heading);
	int x = column->x + (column->right_aligned ? column->width - width : 0);
	bool is_crowded = width && x == *end + 1 && *column->heading != ' ';
	bool can_move = !column->right_aligned && column->width > width;
	struct rect place = { x - 1 + (is_crowded && can_move), border.y, width + 2,
			      border.height };

	if (!width || !border.height || column->width < width || place.x < border.x)
		return;

	const struct cell *corner = canvas_cell(canvas, border.x + border.width, border.y);
	enum style frame_style = corner && corner->glyph == L'╮' ? corner->style : STYLE_BORDER;

	*end = place.x + 1 + width;
	box_title(canvas, &place, STYLE_DIM, column->heading);
	if (is_crowded && !can_move)
		canvas_put(canvas, x - 1, border.y, L'─', frame_style);
}

void list_begin(struct canvas *canvas, const struct box *box, const struct column *columns,
		int column_count, struct list *list, int length)
{
	int shown = box->inside.height, heading_end = 0;

	for (int i = 0; i < column_count; i++)
		draw_heading(canvas, &columns[i], box->top, &heading_end);
	list->length = length;
	list->rows_in_view = shown;
	list_select(list, list->selected);
	list->first = clamp_int(list->first, list->selected - shown + 1, list->selected);
	list->first = clamp_int(list->first, 0, length - shown);
	box_scrollbar(canvas, box, list->first, shown, length);
}

struct rect list_line(const struct box *box, const struct list *list, int row)
{
	int offset = row - list->first;

	return (struct rect){ box->inside.x, box->inside.y + offset, box->inside.width,
			      offset >= 0 && offset < box->inside.height && row < list->length };
}

void list_finish_row(struct canvas *canvas, struct rect line, const struct list *list, int row,
		     enum hotspot_kind kind)
{
	canvas_add_hotspot(canvas, line, kind, row);
	if (row == list->selected)
		canvas_highlight(canvas, line);
}

void list_select(struct list *list, int row)
{
	list->selected = clamp_int(row, 0, list->length - 1);
}
