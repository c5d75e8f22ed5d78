/* The Overview: the tree, findings, graphs, busiest processes and the latest event. */
#include "internal.h"

#define MIN_WIDTH_FOR_DETAILS 180
#define MIN_HEIGHT_FOR_DETAILS 40
#define DETAILS_WIDTH 60
#define DETAILS_HEIGHT 13
#define GRAPHS_PREFERRED_HEIGHT 9
#define MIN_ROWS_PER_FINDINGS_ROW 5
#define MAX_ROWS_PER_FINDINGS_ROW 9
#define MIN_TREE_HEIGHT 6
#define GAME_GRAPHS_HEIGHT 19

static void draw_details(struct canvas *canvas, struct rect area, const struct app *app)
{
	const struct outline_row *row = app_selection(app);
	struct arena *arena = arena_new();
	struct box box = box_draw(canvas, area, STYLE_BORDER_DRIVES);

	box_title(canvas, &box.top, STYLE_STRONG, row_short_name(row));
	if (sheet_draw(canvas, box.inside, outline_details(arena, app->machine, app->sample, row),
		       0) > box.inside.height)
		box_title_right(canvas, &box.bottom, STYLE_DIM, "Enter shows the rest");
	arena_free(arena);
}

static int graphs_preferred_height(struct rect area)
{
	return max_int(GRAPHS_PREFERRED_HEIGHT, area.height / 3);
}

/* Enough for a few findings and for any one sentence. More get only what the tree can spare. */
static int findings_max_height(struct rect area, const struct app *app)
{
	int spare_rows = area.height - tree_panel_height(app) - graphs_preferred_height(area);
	int needed_rows =
		findings_min_height(area.width, (area.height + 1) / MAX_ROWS_PER_FINDINGS_ROW, app);

	return min_int(max_int(spare_rows, needed_rows),
		       (area.height + 1) / MIN_ROWS_PER_FINDINGS_ROW);
}

/* The verdict and the graphs come first. The other panels get what they leave. */
static void draw_game(struct canvas *canvas, struct rect area, struct app *app)
{
	stutter_line_draw(canvas, &area, app);
	latency_notes_draw(canvas, &area, app);
	if (!app_selection(app) || area.height < GRAPHS_MIN_HEIGHT) {
		tree_panel_draw(canvas, area, app);
		return;
	}

	int tree_height = tree_panel_height(app);
	int spare_rows = area.height - GAME_GRAPHS_HEIGHT;

	if (spare_rows >= min_int(tree_height, MIN_TREE_HEIGHT)) {
		int max_finding_rows = clamp_int(spare_rows - tree_height, 0,
						 area.height / MAX_ROWS_PER_FINDINGS_ROW);
		int finding_rows = findings_height(area.width, max_finding_rows, app);
		struct rect top =
			rect_take_top(&area, min_int(tree_height + finding_rows, spare_rows));

		findings_draw(canvas, &top, max_finding_rows, app);
		tree_panel_draw(canvas, top, app);
	}
	graphs_draw(canvas, area, app);
}

void overview_draw(struct canvas *canvas, struct rect area, struct app *app)
{
	game_verdict_draw(canvas, &area, app);
	if (app_game(app)) {
		draw_game(canvas, area, app);
		return;
	}

	int usage_height = usage_panel_height(area.height - tree_panel_height(app), app);
	struct rect event_line = rect_take_bottom(&area, event_line_height(area, app));

	unplug_note_draw(canvas, &event_line, app);
	if (usage_height > 1 || !copy_line_draw(canvas, event_line, app))
		event_line_draw(canvas, event_line, app);
	usage_panel_draw(canvas, rect_take_bottom(&area, usage_height), app);
	latency_notes_draw(canvas, &area, app);

	int max_finding_rows = findings_max_height(area, app);
	int finding_rows = findings_height(area.width, max_finding_rows, app);
	int tree_height = tree_panel_height(app) + finding_rows;
	bool shows_details = area.width >= MIN_WIDTH_FOR_DETAILS &&
			     area.height >= MIN_HEIGHT_FOR_DETAILS && !app->from_file;

	if (!app_selection(app) ||
	    area.height <
		    min_int(tree_height, MIN_TREE_HEIGHT + finding_rows) + GRAPHS_MIN_HEIGHT) {
		findings_draw(canvas, &area, max_finding_rows, app);
		tree_panel_draw(canvas, area, app);
		return;
	}

	/* The tree comes first, but a long one scrolls rather than push the graphs out. */
	int graphs_height = clamp_int(area.height - MIN_TREE_HEIGHT - finding_rows,
				      GRAPHS_MIN_HEIGHT, graphs_preferred_height(area));
	struct rect top = rect_take_top(
		&area, min_int(max_int(tree_height, shows_details * DETAILS_HEIGHT + finding_rows),
			       area.height - graphs_height));

	findings_draw(canvas, &top, max_finding_rows, app);
	if (shows_details)
		draw_details(canvas, rect_take_right(&top, DETAILS_WIDTH), app);
	if (app->from_file)
		draw_details(canvas, area, app);
	else
		graphs_draw(canvas, area, app);
	tree_panel_draw(canvas, top, app);
}
