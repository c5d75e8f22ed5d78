#include "internal.h"

void row_draw_link(struct canvas *canvas, struct rect cell, const struct outline_row *row)
{
	enum style style = row->kind == ROW_DRIVE ? STYLE_GOOD : STYLE_DIM;

	if (row->alert)
		style = row->array && row->array->degraded ? STYLE_FAULT : STYLE_WARNING;
	canvas_text(canvas, &cell, style, row->alert ? "!" : " ");
	canvas_text(canvas, &cell, style, row->link);
}

void rows_draw(struct canvas *canvas, struct box box, const struct column *columns,
	       int column_count, struct app *app, draw_row_function *draw_row)
{
	struct list *list = &app->rows;

	list_begin(canvas, &box, columns, column_count, list, (int)app->outline->row_count);
	for (int index = list->first; list_line(&box, list, index).height; index++) {
		struct rect line = list_line(&box, list, index);

		draw_row(canvas, columns, line, app, &app->outline->rows[index]);
		list_finish_row(canvas, line, list, index, HOTSPOT_ROW);
	}
}
