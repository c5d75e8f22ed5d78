/* Draws a whole frame: the header, the current view, any pop-up and the key bar. */
#include "../keys/dispatch.h"
#include "internal.h"

#include "ssdtop/base/text.h"

#define TOTALS_WIDTH 34
#define HEADER_GAP 2
#define MIN_BOARD_WIDTH 10
#define MAX_KEY_BAR_SPACING 2
#define MAX_KEY_BAR_ITEMS 40

/* Below these heights, every row is better spent on drives. */
#define HEIGHT_FOR_KEY_BAR 6
#define HEIGHT_FOR_HEADER 9

/* If the names do not all fit, only the current view's is shown. */
static void draw_tabs(struct canvas *canvas, struct rect *line, const struct app *app)
{
	int full_width = 0;

	for (int view = 0; view < VIEW_COUNT; view++)
		full_width += text_columns(views[view].name) + 4;

	bool all_named = full_width <= line->width;

	for (int view = 0; view < VIEW_COUNT; view++) {
		const char *name = all_named || view == (int)app->view ? views[view].name : "";
		struct rect tab = *line;

		if (line->width < text_columns(name) + 3 + (*name != '\0'))
			return;
		canvas_printf(canvas, line, STYLE_KEY, " %d", view + 1);
		canvas_printf(canvas, line, STYLE_DIM, "%s%s ", *name ? " " : "", name);
		tab.width -= line->width;
		if (view == (int)app->view)
			canvas_restyle(canvas, tab, STYLE_SELECTED);
		canvas_add_hotspot(canvas, tab, HOTSPOT_KEY, '1' + view);
	}
}

static void draw_badges(struct canvas *canvas, struct rect *line, const struct app *app)
{
	char text[48] = "";

	if (app->from_file)
		canvas_text_right(canvas, line, STYLE_BADGE, " FROM A FILE ");
	if (app->timeline.paused && !app->replay)
		canvas_text_right(canvas, line, STYLE_BADGE, " PAUSED ");
	if (app->screen_recorder.recording || app->games.recorder)
		canvas_text_right(canvas, line, STYLE_FAULT, " ● REC ");
	if (app->probe && !light_probe_has_failed(app->probe))
		canvas_text_right(canvas, line, STYLE_BADGE, " PROBING ");
	if (test_runner_is_running(&app->test_runner)) {
		text_append(text, sizeof(text), " testing %.0f %% ",
			    app->test_runner.progress.fraction * 100);
		canvas_text_right(canvas, line, STYLE_WARNING, text);
	}
}

static void draw_totals(struct canvas *canvas, struct rect line, const struct sample *sample)
{
	canvas_text(canvas, &line, STYLE_DIM, " read ");

	struct rect read = rect_take_left(&line, 11);

	canvas_text(canvas, &read, STYLE_READ, format_rate(sample->total_read_bytes_per_s).text);
	canvas_text(canvas, &line, STYLE_DIM, "write ");
	canvas_text(canvas, &line, STYLE_WRITE, format_rate(sample->total_write_bytes_per_s).text);
}

static void draw_header(struct canvas *canvas, struct rect line, const struct app *app)
{
	const char *board = app->machine->board_name;

	canvas_text(canvas, &line, STYLE_KEY, " ssdtop ");
	draw_badges(canvas, &line, app);
	draw_tabs(canvas, &line, app);
	rect_take_left(&line, HEADER_GAP);
	rect_take_right(&line, 1);

	int board_width = text_columns(board ?: "");
	struct rect place = rect_take_right(&line, board_width);

	if (board && place.width >= min_int(board_width, MIN_BOARD_WIDTH))
		canvas_words(canvas, &place, STYLE_STRONG, board);
	if (app->sample && (!app->timeline.paused || app->replay) &&
	    line.width >= TOTALS_WIDTH + HEADER_GAP)
		draw_totals(canvas, rect_take_right(&line, TOTALS_WIDTH + HEADER_GAP), app->sample);
}

static bool fit_key_bar(struct column *items, const struct action *const *actions, int count,
			struct rect line, int spacing)
{
	bool all_fit = true;

	/* Ranks are made distinct, so that items are dropped one at a time. */
	for (int i = 0; i < count; i++)
		items[i] = (struct column){
			.rank = 1 + actions[i]->bar_rank * count + i,
			.min_width = text_columns(actions[i]->bar_keys) + 1 +
				     text_columns(actions[i]->bar_label) + spacing,
		};
	line.width += spacing - 1;
	columns_fit(items, count, line);
	for (int i = 0; i < count; i++)
		all_fit &= items[i].width > 0;
	return all_fit;
}

static void draw_key_bar(struct canvas *canvas, struct rect line, const struct app *app)
{
	const struct action *actions[MAX_KEY_BAR_ITEMS] = { 0 };
	struct column items[MAX_KEY_BAR_ITEMS];
	int count = 0;

	for (size_t i = 0, end = action_count();
	     line.height && i < end && count < MAX_KEY_BAR_ITEMS; i++) {
		const struct action *action = action_at(i);

		if (action->bar_label && action_is_offered(app, action))
			actions[count++] = action;
	}
	rect_take_left(&line, 1);
	if (!fit_key_bar(items, actions, count, line, MAX_KEY_BAR_SPACING))
		fit_key_bar(items, actions, count, line, 1);
	for (int i = 0; i < count; i++) {
		struct rect cell = column_cell(&items[i], line.y);

		if (!cell.width)
			continue;
		/* The last one's spacing need not fit. */
		cell.width = min_int(cell.width, line.x + line.width - cell.x);
		canvas_add_hotspot(canvas, cell, HOTSPOT_KEY, actions[i]->keys[0]);
		canvas_text(canvas, &cell, STYLE_KEY, actions[i]->bar_keys);
		canvas_text(canvas, &cell, STYLE_TEXT, " ");
		canvas_text(canvas, &cell, STYLE_TEXT, actions[i]->bar_label);
	}
}

const struct view views[VIEW_COUNT] = {
	[VIEW_OVERVIEW] = { "Overview", overview_draw, true },
	[VIEW_SLOTS] = { "Slots", slots_draw, true },
	[VIEW_TESTS] = { "Tests", tests_draw, true },
	[VIEW_EVENTS] = { "Events", events_draw, false },
	[VIEW_PROCESSES] = { "Processes", processes_draw, false },
	[VIEW_HEALTH] = { "Health", health_draw, false },
};

void frame_draw(struct canvas *canvas, struct app *app)
{
	struct rect area = { 0, 0, canvas->width, canvas->height };
	struct rect header = rect_take_top(&area, canvas->height >= HEIGHT_FOR_HEADER);
	struct rect key_bar = rect_take_bottom(&area, canvas->height >= HEIGHT_FOR_KEY_BAR);

	if (app->replay)
		replay_bar_draw(canvas, rect_take_top(&area, canvas->height >= HEIGHT_FOR_KEY_BAR),
				app);
	if (app->hint && key_bar.height) {
		struct rect line = rect_take_bottom(&area, 1);

		canvas_printf(canvas, &line, STYLE_WARNING, " %s", app->hint);
	}
	screen_recorder_notice_draw(canvas, &area, app);
	app->graphs_in_view = 0;
	if (app->pop_up == POP_UP_RECORDINGS) {
		app->pop_up_scrolls = false;
		recording_list_draw(canvas, area, app);
	} else {
		views[app->view].draw(canvas, area, app);
		pop_up_draw(canvas, area, app);
	}
	draw_header(canvas, header, app);
	draw_key_bar(canvas, key_bar, app);
}
