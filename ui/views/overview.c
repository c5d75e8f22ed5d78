/* The Overview: the tree, findings, graphs, busiest processes and the latest event. */
#include "internal.h"

#define MIN_WIDTH_FOR_DETAILS 180
#define MIN_HEIGHT_FOR_DETAILS 40
#define DETAILS_WIDTH 60
#define DETAILS_HEIGHT 13
#define MIN_TREE_HEIGHT 6
#define GRAPHS_PREFERRED_HEIGHT 10
#define MIN_BOX_HEIGHT 3
#define MAX_SENTENCE_HEIGHT 4
#define ROWS_PER_FINDINGS_ROW 12
#define GAME_GRAPHS_HEIGHT 19

enum part { PART_TREE, PART_FINDINGS, PART_GRAPHS, PART_PROCESSES, PART_COUNT };

/* The heights never depend on what is going on, so that nothing jumps. */
struct layout {
	bool is_shown[PART_COUNT];
	int heights[PART_COUNT];
	int spare_rows;
};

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

/* Towards that height, as far as the spare rows go. */
static void grow(struct layout *layout, enum part part, int height)
{
	int rows = layout->is_shown[part]
			   ? clamp_int(height - layout->heights[part], 0, layout->spare_rows)
			   : 0;

	layout->heights[part] += rows;
	layout->spare_rows -= rows;
}

/* To that height, or not at all. */
static void grow_whole(struct layout *layout, enum part part, int height)
{
	if (height - layout->heights[part] <= layout->spare_rows)
		grow(layout, part, height);
}

static bool shows_details(struct rect area, const struct app *app)
{
	return area.width >= MIN_WIDTH_FOR_DETAILS && area.height >= MIN_HEIGHT_FOR_DETAILS &&
	       app_selection(app) && !app->from_file;
}

/* What every panel needs to be of any use, in the order in which a small window gets it. */
static void give_minimums(struct layout *layout, struct rect area, const struct app *app)
{
	int tree_height = tree_panel_short_height(app);

	grow(layout, PART_TREE, min_int(tree_height, MIN_TREE_HEIGHT));
	grow_whole(layout, PART_GRAPHS, GRAPHS_MIN_HEIGHT);
	layout->is_shown[PART_GRAPHS] = layout->heights[PART_GRAPHS] > 0;
	grow(layout, PART_FINDINGS, app->outline->remarks.count > 0);
	grow(layout, PART_PROCESSES, 1);
	grow(layout, PART_TREE, min_int(tree_height, area.height / 3));
	grow_whole(layout, PART_PROCESSES, MIN_BOX_HEIGHT);
	layout->is_shown[PART_PROCESSES] = layout->heights[PART_PROCESSES] >= MIN_BOX_HEIGHT;
	grow(layout, PART_TREE, min_int(tree_height, area.height / 2));
}

/* The tree comes first, but a long one scrolls rather than push out what is happening now. */
static void share_rows(struct layout *layout, struct rect area, const struct app *app)
{
	int tree_height = tree_panel_height(app);
	int sentence_height =
		min_int(findings_tallest_height(area.width, app), MAX_SENTENCE_HEIGHT);

	give_minimums(layout, area, app);
	grow(layout, PART_GRAPHS, GRAPHS_MIN_HEIGHT + 1);
	grow(layout, PART_FINDINGS, sentence_height);
	grow(layout, PART_PROCESSES, MIN_BOX_HEIGHT + 1);
	grow(layout, PART_GRAPHS, max_int(GRAPHS_PREFERRED_HEIGHT, area.height * 3 / 10));
	grow(layout, PART_PROCESSES, (area.height + 1) / 4);
	grow(layout, PART_TREE, max_int(tree_height, shows_details(area, app) * DETAILS_HEIGHT));
	grow(layout, PART_GRAPHS, (area.height + 2) / 3);
	grow(layout, PART_FINDINGS,
	     findings_height(area.width, area.height / ROWS_PER_FINDINGS_ROW, app));
	if (area.width >= TREE_GAUGES_MIN_WIDTH && !app->from_file &&
	    layout->spare_rows >= TREE_GAUGES_HEIGHT)
		grow(layout, PART_TREE, tree_height + TREE_GAUGES_HEIGHT);
	grow(layout, PART_GRAPHS, area.height / 2);
	grow(layout, PART_PROCESSES, area.height / 3);
	grow(layout, PART_GRAPHS, area.height);
	grow(layout, PART_PROCESSES, area.height);
	grow(layout, PART_FINDINGS,
	     findings_height(area.width, layout->heights[PART_FINDINGS] + layout->spare_rows, app));
	grow(layout, PART_TREE, area.height);
}

static struct layout lay_out(struct rect area, const struct app *app)
{
	unsigned hidden = app_has_panels(app) ? app->hidden_panels : 0;
	struct layout layout = { .spare_rows = area.height };

	layout.is_shown[PART_GRAPHS] = !(hidden & 1U << PANEL_GRAPHS) && app_selection(app);
	layout.is_shown[PART_PROCESSES] = !(hidden & 1U << PANEL_PROCESSES) && app_has_panels(app);
	layout.is_shown[PART_TREE] = layout.is_shown[PART_FINDINGS] =
		!(hidden & 1U << PANEL_DRIVES) ||
		!(layout.is_shown[PART_PROCESSES] ||
		  (layout.is_shown[PART_GRAPHS] && area.height >= GRAPHS_MIN_HEIGHT));
	share_rows(&layout, area, app);
	return layout;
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
		int max_finding_rows =
			clamp_int(spare_rows - tree_height, 0, area.height / ROWS_PER_FINDINGS_ROW);
		int finding_rows = findings_height(area.width, max_finding_rows, app);
		struct rect top =
			rect_take_top(&area, min_int(tree_height + finding_rows, spare_rows));

		findings_draw(canvas, rect_take_bottom(&top, finding_rows), app);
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

	struct rect event_line = rect_take_bottom(&area, event_line_height(area, app));

	unplug_note_draw(canvas, &event_line, app);
	latency_notes_draw(canvas, &area, app);

	bool has_details = shows_details(area, app);
	struct layout layout = lay_out(area, app);
	struct rect tree = rect_take_top(&area, layout.heights[PART_TREE]);
	struct rect findings = rect_take_top(&area, layout.heights[PART_FINDINGS]);
	struct rect graphs = rect_take_top(&area, layout.heights[PART_GRAPHS]);
	struct rect processes = rect_take_top(&area, layout.heights[PART_PROCESSES]);

	if (processes.height > 1 || !copy_line_draw(canvas, event_line, app))
		event_line_draw(canvas, event_line, app);
	usage_panel_draw(canvas, processes, app);
	findings_draw(canvas, findings, app);
	if (graphs.height && app->from_file)
		draw_details(canvas, graphs, app);
	else if (graphs.height)
		graphs_draw(canvas, graphs, app);
	if (!tree.height)
		return;
	if (has_details)
		draw_details(canvas, rect_take_right(&tree, DETAILS_WIDTH), app);
	tree_panel_draw(canvas, tree, app);
}
