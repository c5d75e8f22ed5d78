/* The recordings, newest first, above the whole verdict of the selected one. */
#include "internal.h"

#include "ssdtop/base/text.h"
#include "ssdtop/document/format.h"

#include <string.h>

/* The verdict's box keeps this height if it can, so that the list does not jump. */
#define VERDICT_ROWS 5
#define MIN_LIST_HEIGHT 3
#define FRAME_COLUMNS 4

enum { COLUMN_DATE, COLUMN_GAME, COLUMN_LENGTH, COLUMN_VERDICT, COLUMN_COUNT };

static void fit_columns(struct column *columns, const struct catalog *catalog, struct rect line)
{
	static const struct column table[COLUMN_COUNT] = {
		[COLUMN_DATE] = { "", 0, 16, 17, 4, false, 0, 0 },
		[COLUMN_GAME] = { "game", 1, 6, 6, 3, false, 0, 0 },
		[COLUMN_LENGTH] = { "length", 3, 6, 6, 3, true, 0, 0 },
		[COLUMN_VERDICT] = { " verdict", 2, 26, 26, 3, false, 0, 0 },
	};

	memcpy(columns, table, sizeof(table));
	for (size_t i = 0; i < catalog->count; i++) {
		const struct catalog_entry *entry = &catalog->entries[i];

		column_widen(&columns[COLUMN_GAME],
			     min_int(text_columns(entry->game), line.width / 4));
		column_widen(&columns[COLUMN_LENGTH],
			     text_columns(format_play_time(entry->duration_s).text));
	}
	columns[COLUMN_LENGTH].min_width = columns[COLUMN_LENGTH].full_width;
	columns_fit(columns, COLUMN_COUNT, line);
	columns_stretch(columns, COLUMN_COUNT, line, COLUMN_VERDICT);
}

static void draw_row(struct canvas *canvas, struct arena *arena, const struct column *columns,
		     int y, const struct catalog_entry *entry)
{
	column_text(canvas, &columns[COLUMN_DATE], y, STYLE_DIM,
		    format_date(entry->started_unix_s).text);
	column_text(canvas, &columns[COLUMN_GAME], y, *entry->game ? STYLE_STRONG : STYLE_DIM,
		    *entry->game ? entry->game : "–");
	column_text(canvas, &columns[COLUMN_LENGTH], y, STYLE_TEXT,
		    format_play_time(entry->duration_s).text);
	column_text(canvas, &columns[COLUMN_VERDICT], y,
		    entry->stutter_counts[STUTTER_DRIVE] ? STYLE_WARNING
		    : *entry->text                       ? STYLE_TEXT
							 : STYLE_DIM,
		    arena_printf(arena, " %s", catalog_format_outcome(arena, entry)));
}

static void draw_verdict(struct canvas *canvas, struct rect *area, struct arena *arena,
			 const struct catalog_entry *entry)
{
	const char *text = catalog_format_verdict(arena, entry);
	int rows = canvas_paragraph(NULL, (struct rect){ .width = area->width - FRAME_COLUMNS }, 0,
				    STYLE_TEXT, text);
	int height = max_int(rows, min_int(VERDICT_ROWS, area->height / 4)) + 2;

	if (area->height < height + MIN_LIST_HEIGHT)
		return;

	struct box box = box_draw(canvas, rect_take_bottom(area, height), STYLE_BORDER_PROCESSES);

	box_title(canvas, &box.top, STYLE_DIM, entry->name);
	canvas_paragraph(canvas, box.inside, 0, STYLE_TEXT, text);
}

static struct detail_list list_notes(struct arena *arena, const struct recording_browser *browser)
{
	const struct catalog *catalog = browser->catalog;
	struct detail_list notes = { 0 };

	if (browser->failure.code)
		detail_list_add(arena, &notes, "!", browser->failure.text);
	else if (*browser->wanted_name)
		detail_list_add(arena, &notes, "",
				arena_printf(arena, "Opening %s…", browser->wanted_name));
	else if (!catalog)
		detail_list_add(arena, &notes, "", "Reading the recordings…");
	else if (!catalog->count)
		detail_list_add(
			arena, &notes, "",
			"None yet. To record a game, select it in Processes (5) and press a, "
			"or give it this launch option in Steam: ssdtop record -- %command%");
	if (catalog && catalog->record_failure.code)
		detail_list_add(arena, &notes, "!", catalog->record_failure.text);
	return notes;
}

void recording_list_draw(struct canvas *canvas, struct rect area, struct app *app)
{
	static const struct catalog empty;
	struct recording_browser *browser = &app->recordings;
	const struct catalog *catalog = browser->catalog ?: &empty;
	const struct catalog_entry *selected = recording_browser_selection(browser);
	struct arena *arena = arena_new();
	struct detail_list notes = list_notes(arena, browser);
	struct column columns[COLUMN_COUNT];

	if (selected)
		draw_verdict(canvas, &area, arena, selected);

	struct box box = box_draw(canvas, area, STYLE_BORDER_PROCESSES);
	int note_rows = min_int(sheet_draw(NULL, box.inside, notes, 0), box.inside.height - 1);

	box_title(canvas, &box.top, STYLE_STRONG, "Recordings");
	if (catalog->unread_count)
		box_title_right(canvas, &box.bottom, STYLE_DIM,
				arena_printf(arena, "%zu to read", catalog->unread_count));
	sheet_draw(canvas, catalog->count ? rect_take_bottom(&box.inside, note_rows) : box.inside,
		   notes, 0);
	fit_columns(columns, catalog, box.inside);
	list_begin(canvas, &box, columns, catalog->count ? COLUMN_COUNT : 0, &browser->rows,
		   (int)catalog->count);
	for (int row = browser->rows.first; list_line(&box, &browser->rows, row).height; row++) {
		struct rect line = list_line(&box, &browser->rows, row);

		draw_row(canvas, arena, columns, line.y, &catalog->entries[row]);
		list_finish_row(canvas, line, &browser->rows, row, HOTSPOT_ITEM);
	}
	arena_free(arena);
}
