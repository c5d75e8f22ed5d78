/* Keys of the Processes view. */
#include "internal.h"

static bool in_processes(const struct app *app)
{
	return app_in_view(app) && app->view == VIEW_PROCESSES && !app->from_file;
}

static bool has_filter(const struct app *app)
{
	return app_is_filtering(app) || (in_processes(app) && *app->process_view.order.filter);
}

static bool has_process(const struct app *app)
{
	return in_processes(app) && app->lists[VIEW_PROCESSES].length;
}

static void show_files(struct app *app, int key)
{
	(void)key;
	app->process_view.files.process = app->process_view.selected;
	action_show_pop_up(app, POP_UP_FILES);
}

static void start_or_end_filter(struct app *app, int key)
{
	app->process_view.is_filtering = key == '/';
	app->process_view.idle.is_wanted |= key == '/' && app->monitor;
	if (key == INPUT_ESCAPE)
		app->process_view.order.filter[0] = '\0';
}

static void sort(struct app *app, int key)
{
	struct process_order *order = &app->process_view.order;
	unsigned step = key == 's' ? 1 : key == 'S' ? PROCESS_KEY_COUNT - 1 : 0;

	process_order_choose(order, (order->key + step) % PROCESS_KEY_COUNT);
}

// clang-format off
static const struct action rows[] = {
	{ { INPUT_ENTER }, app_is_filtering, start_or_end_filter, "Enter", "keep the filter", 0, NULL, NULL },
	{ { INPUT_ENTER }, has_process, show_files, "Enter", "files", 1,
	  "Enter", "In Processes: list the selected process's open files" },
	{ { INPUT_ESCAPE }, has_filter, start_or_end_filter, "Esc", "show all", 0, NULL, NULL },
	{ { '/' }, in_processes, start_or_end_filter, "/", "filter", 1,
	  "/", "In Processes: filter by name, pid, user, drive or file" },
	{ { 's', 'S' }, in_processes, sort, "s", "sort", 1,
	  "s S  I", "In Processes: sort by the next or previous column; invert" },
	{ { 'I' }, in_processes, sort, "I", "invert", 3, NULL, NULL },
};
// clang-format on

const struct action_table process_actions = { rows, COUNT_OF(rows) };
