/* The Slots view: every slot, what it holds, and the path to the selected one. */
#include "internal.h"

#include "ssdtop/base/text.h"
#include "ssdtop/topology/format.h"

#include <string.h>

#define MIN_LIST_HEIGHT 6

enum {
	COLUMN_PLACE,
	COLUMN_LANES,
	COLUMN_OFFERS,
	COLUMN_HOLDS,
	COLUMN_LINK,
	COLUMN_SHARING,
	COLUMN_COUNT
};

static const char *holds_of(struct arena *arena, const struct outline_row *row)
{
	return format_join(arena, row->name, " ", row->title);
}

static const char *sharing_of(struct arena *arena, const struct app *app,
			      const struct outline_row *row)
{
	return row->port ? format_slot_sharing(arena, app->machine, row->port) : "";
}

static void fit_columns(struct column *columns, const struct app *app, struct rect line)
{
	static const struct column table[COLUMN_COUNT] = {
		[COLUMN_PLACE] = { "", 0, 18, 0, 5, false, 0, 0 },
		[COLUMN_LANES] = { "lanes", 2, 8, 8, 2, false, 0, 0 },
		[COLUMN_OFFERS] = { "offers", 3, 9, 9, 3, false, 0, 0 },
		[COLUMN_HOLDS] = { "holds", 1, 20, 0, 5, false, 0, 0 },
		[COLUMN_LINK] = { " link", 4, 10, 10, 4, false, 0, 0 },
		[COLUMN_SHARING] = { "sharing", 5, 12, 0, 6, false, 0, 0 },
	};
	struct arena *arena = arena_new();

	memcpy(columns, table, sizeof(table));
	for (size_t i = 0; i < app->outline->row_count; i++) {
		const struct outline_row *row = &app->outline->rows[i];

		column_widen(&columns[COLUMN_PLACE], text_columns(row->place) + 1);
		column_widen(&columns[COLUMN_HOLDS],
			     min_int(text_columns(holds_of(arena, row)) + 1, 40));
		column_widen(&columns[COLUMN_SHARING], text_columns(sharing_of(arena, app, row)));
	}
	for (int i = 0; i < COLUMN_COUNT; i++)
		columns[i].min_width = min_int(columns[i].min_width, columns[i].full_width);
	columns_fit(columns, COLUMN_COUNT, line);
	arena_free(arena);
}

static void draw_row(struct canvas *canvas, const struct column *columns, struct rect line,
		     const struct app *app, const struct outline_row *row)
{
	enum attach attach = row->drive ? row->drive->attach : row->node->attach;
	enum style holds = row->drive                ? STYLE_TEXT
			   : row->node->is_free_slot ? STYLE_GOOD
						     : STYLE_DIM;
	struct arena *arena = arena_new();

	column_text(canvas, &columns[COLUMN_PLACE], line.y, STYLE_STRONG, row->place);
	column_text(canvas, &columns[COLUMN_LANES], line.y,
		    attach == ATTACH_CPU ? STYLE_CPU : STYLE_CHIPSET, format_attach(attach));
	column_text(canvas, &columns[COLUMN_OFFERS], line.y, STYLE_TEXT,
		    format_slot_link(arena, row));
	column_text(canvas, &columns[COLUMN_HOLDS], line.y, holds, holds_of(arena, row));
	row_draw_link(canvas, column_cell(&columns[COLUMN_LINK], line.y), row);

	struct column sharing = columns[COLUMN_SHARING];
	const char *text = sharing_of(arena, app, row);

	/* What an empty slot would cost matters most, so it may use the room of the link. */
	if (sharing.width && text_columns(text) > sharing.width && !row->link[0] &&
	    columns[COLUMN_LINK].width) {
		sharing.width += sharing.x - columns[COLUMN_LINK].x;
		sharing.x = columns[COLUMN_LINK].x;
	}
	column_text(canvas, &sharing, line.y, STYLE_DIM, text);
	arena_free(arena);
}

static const char *footnote_of(const struct app *app)
{
	if (app->machine->root_may_name_slots)
		return ROOT_HINT;
	if (!app->machine->board_is_known)
		return "firmware may hide empty slots";
	return outline_has_guessed_name(app->outline) ? "~ is inferred, or from memory" : "";
}

void slots_draw(struct canvas *canvas, struct rect area, struct app *app)
{
	struct column columns[COLUMN_COUNT];

	if (app_selection(app) && area.height >= MIN_LIST_HEIGHT + path_panel_height(app)) {
		int list_height =
			min_int(tree_panel_height(app), area.height - path_panel_height(app));

		path_panel_draw(canvas, rect_take_bottom(&area, area.height - list_height), app);
	}

	struct box box = box_draw(canvas, area, STYLE_BORDER_DRIVES);

	box_title(canvas, &box.top, STYLE_STRONG, "Slots");
	if (*footnote_of(app))
		box_title_right(canvas, &box.bottom, STYLE_DIM, footnote_of(app));
	fit_columns(columns, app, box.inside);
	rows_draw(canvas, box, columns, COLUMN_COUNT, app, draw_row);
}
