/* The pop-up with a process's open files. */
#include "internal.h"

#include "ssdtop/base/text.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <wchar.h>

#define MIN_POP_UP_WIDTH 78

enum { COLUMN_PATH, COLUMN_DRIVE, COLUMN_MODE, COLUMN_SIZE, COLUMN_POSITION, COLUMN_COUNT };

/* A path that is too long loses directories from its start. */
static void draw_path(struct canvas *canvas, struct rect cell, const char *path)
{
	const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
	int room = cell.width - text_columns(name), excess = text_columns(path) - cell.width;

	if (slash && room >= 2) {
		struct rect directory = rect_take_left(&cell, room + min_int(excess, 0));

		if (excess > 0) {
			canvas_text(canvas, &directory, STYLE_DIM, "…");
			for (int skipped = 0; skipped <= excess && path < slash;)
				skipped += max_int(0, wcwidth(text_next_shown(&path)));
		}
		canvas_printf(canvas, &directory, STYLE_DIM, "%.*s", (int)(name - path), path);
	}
	file_name_draw(canvas, &cell, name);
}

/* A file that is being appended to is always at 100 %, which would read as "done". */
static struct short_text format_position(const struct open_file *file)
{
	struct short_text out = { "–" };

	if (file->is_writable && file->size_bytes > 0 && file->position_bytes >= file->size_bytes)
		text_copy(out.text, sizeof(out.text), "at end");
	else if (file->size_bytes > 0 && file->position_bytes >= 0)
		snprintf(out.text, sizeof(out.text), "%.0f %%",
			 floor(fmin(file->position_bytes / file->size_bytes, 1) * 100));
	return out;
}

static void draw_file(struct canvas *canvas, const struct column *columns, int y,
		      const struct listed_file *row)
{
	static const char *const modes[2][2] = { { "–", "write" }, { "read", "both" } };
	const struct open_file *file = &row->file;
	struct rect path = column_cell(&columns[COLUMN_PATH], y);

	canvas_text(canvas, &path, STYLE_GOOD, row->is_moving ? "▶ " : "  ");
	draw_path(canvas, path, file->path);
	column_text(canvas, &columns[COLUMN_DRIVE], y, *file->device ? STYLE_TEXT : STYLE_DIM,
		    *file->device ? file->device : "–");
	column_text(canvas, &columns[COLUMN_MODE], y, file->is_writable ? STYLE_WRITE : STYLE_READ,
		    modes[file->is_readable][file->is_writable]);
	column_text(canvas, &columns[COLUMN_SIZE], y, STYLE_TEXT,
		    format_size(file->size_bytes).text);
	column_text(canvas, &columns[COLUMN_POSITION], y, row->is_moving ? STYLE_STRONG : STYLE_DIM,
		    format_position(file).text);
}

static void draw_table(struct canvas *canvas, struct rect area, struct app *app, const char *title)
{
	const struct process_files *files = &app->process_view.files;
	const struct file_scan *scan = files->latest;
	struct column columns[COLUMN_COUNT] = {
		[COLUMN_PATH] = { "", 0, 20, 20, 0, false, 0, 0 },
		[COLUMN_DRIVE] = { "drive", 2, 8, 8, 2, false, 0, 0 },
		[COLUMN_MODE] = { "mode", 3, 5, 5, 3, false, 0, 0 },
		[COLUMN_SIZE] = { "size", 4, 9, 9, 4, true, 0, 0 },
		[COLUMN_POSITION] = { "position", 1, 9, 9, 1, true, 0, 0 },
	};
	int count = (int)scan->files.count;
	struct box box = pop_up_box_draw(canvas, area,
					 max_int(MIN_POP_UP_WIDTH, area.width * 3 / 4), count + 2);
	int first = app->pop_up_scroll =
		clamp_int(app->pop_up_scroll, 0, count - box.inside.height);
	struct list list = { .selected = first, .first = first };

	app->pop_up_scrolls = count > box.inside.height;
	box_title(canvas, &box.top, STYLE_STRONG, title);
	columns_fit(columns, COLUMN_COUNT, box.inside);
	columns_stretch(columns, COLUMN_COUNT, box.inside, COLUMN_PATH);
	list_begin(canvas, &box, columns, COLUMN_COUNT, &list, count);
	for (int row = list.first; list_line(&box, &list, row).height; row++)
		draw_file(canvas, columns, list_line(&box, &list, row).y, &scan->rows[row]);
	if (process_files_is_stuck(files))
		box_title_right(canvas, &box.bottom, STYLE_WARNING,
				"Not up to date: a file does not answer");
	else if (scan->files.is_cut)
		box_title_right(canvas, &box.bottom, STYLE_WARNING,
				"It has more files open than these");
	if (scan->rows[0].is_moving)
		box_title(canvas, &box.bottom, STYLE_DIM, "▶ moving");
}

/* Why there is no table. */
static const char *format_status(struct arena *arena, const struct process_files *files)
{
	if (process_files_is_stuck(files))
		return "Still waiting for the list: the process, or a file of it, does not answer.";
	if (!files->latest)
		return "Reading…";
	switch (files->latest->error) {
	case 0:
		return "It has no files open.";
	case -ESRCH:
		return "This process has ended.";
	case -EACCES:
		return "This process is another user's, or protected: only root sees its files.";
	default:
		return arena_printf(arena, "Its files cannot be listed: %s.",
				    strerror(-files->latest->error));
	}
}

static void add_recorded(struct arena *arena, struct detail_list *sheet,
			 const struct process_row *row)
{
	const struct transfer *transfer = row->transfer;

	if (*row->drives)
		detail_list_add(arena, sheet, "Drives", row->drives);
	if (transfer && *transfer->file)
		detail_list_add(arena, sheet, "File", transfer->file);
	if (transfer && !isnan(transfer->done_percent))
		detail_list_add(
			arena, sheet, "Done",
			arena_printf(arena, "%.0f %% of the file", floor(transfer->done_percent)));
	if (transfer && transfer->left_s > 0)
		detail_list_add(arena, sheet, "Time left",
				arena_strdup(arena, format_time_left(transfer->left_s).text));
	detail_list_add(arena, sheet, "Has read",
			arena_strdup(arena, format_capacity(row->entry->read_bytes).text));
	detail_list_add(arena, sheet, "Has written",
			arena_strdup(arena, format_capacity(row->entry->written_bytes).text));
	detail_list_add(arena, sheet, "", "");
}

static struct detail_list replay_sheet(struct arena *arena, struct app *app)
{
	const struct process_view *view = &app->process_view;
	struct process_rows rows =
		process_rows(arena, &app_usage(app)->processes, NULL, &view->order);
	struct detail_list sheet = { 0 };

	for (int i = 0; i < rows.count; i++) {
		if (process_is_same(&rows.items[i].entry->process, &view->files.process))
			add_recorded(arena, &sheet, &rows.items[i]);
	}
	detail_list_add(arena, &sheet, "", "A recording does not list open files.");
	return sheet;
}

void file_list_draw(struct canvas *canvas, struct rect area, struct app *app)
{
	const struct process_files *files = &app->process_view.files;
	struct arena *arena = arena_new();
	const char *title =
		arena_printf(arena, "Files of %s, pid %d", files->process.name, files->process.pid);
	struct detail_list sheet = { 0 };

	if (files->latest && files->latest->files.count) {
		draw_table(canvas, area, app, title);
	} else {
		if (app->replay)
			sheet = replay_sheet(arena, app);
		else
			detail_list_add(arena, &sheet, "", format_status(arena, files));
		app->pop_up_scrolls = sheet_pop_up(canvas, area, title, sheet, &app->pop_up_scroll);
	}
	arena_free(arena);
}
