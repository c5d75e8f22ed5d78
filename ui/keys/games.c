/* Keys that record a running game, and those of the list of recordings. */
#include "internal.h"

static bool in_list(const struct app *app)
{
	return app->pop_up == POP_UP_RECORDINGS;
}

static bool has_entry(const struct app *app)
{
	return in_list(app) && recording_browser_selection(&app->recordings);
}

/* Not during a test, which reading the files would disturb. */
static bool can_list(const struct app *app)
{
	return app_is_live(app) && !app_is_testing(app);
}

static bool has_verdict(const struct app *app)
{
	return can_list(app) && *app->games.verdict_name;
}

static bool has_notice(const struct app *app)
{
	return app_is_live(app) && *app->games.notice;
}

static bool has_process(const struct app *app)
{
	return app_is_live(app) && app->view == VIEW_PROCESSES && app->lists[VIEW_PROCESSES].length;
}

static bool can_attach(const struct app *app)
{
	return has_process(app) && !app->games.recorder;
}

static bool is_attached(const struct app *app)
{
	return app_is_live(app) && app->games.recorder;
}

static void open_list(struct app *app, int key)
{
	action_show_pop_up(app, POP_UP_RECORDINGS);
	recording_browser_list(&app->recordings);
	if (key == 'v')
		recording_browser_replay(&app->recordings, app->games.verdict_name);
	if (*app->games.verdict_name)
		game_recorder_dismiss(&app->games);
}

static void close_list(struct app *app, int key)
{
	(void)key;
	app->pop_up = key == '?' ? POP_UP_HELP : POP_UP_NONE;
	recording_browser_close(&app->recordings);
}

static void move_in_list(struct app *app, int key)
{
	struct list *rows = &app->recordings.rows;

	app->recordings.failure.code = 0;
	list_select(rows, rows->selected + action_row_step(key, rows->rows_in_view));
}

static void replay_entry(struct app *app, int key)
{
	const struct catalog_entry *entry = recording_browser_selection(&app->recordings);

	(void)key;
	if (entry && !*app->recordings.wanted_name)
		recording_browser_replay(&app->recordings, entry->name);
}

static void attach(struct app *app, int key)
{
	(void)key;
	game_recorder_attach(&app->games, &app->process_view.selected);
}

static void stop_recorder(struct app *app, int key)
{
	(void)key;
	game_recorder_stop(&app->games);
}

static void dismiss(struct app *app, int key)
{
	(void)key;
	game_recorder_dismiss(&app->games);
}

// clang-format off
static const struct action list_rows[] = {
	{ { INPUT_ENTER }, has_entry, replay_entry, "Enter", "replay", 0, NULL, NULL },
	{ { INPUT_ENTER }, in_list, replay_entry, NULL, NULL, 0, NULL, NULL },
	{ { INPUT_DOWN, INPUT_UP, 'j', 'k' }, has_entry, move_in_list, "↑↓", "select", 1, NULL, NULL },
	{ { INPUT_PAGE_DOWN, INPUT_PAGE_UP, INPUT_HOME, INPUT_END }, has_entry, move_in_list,
	  NULL, NULL, 0, NULL, NULL },
	{ { INPUT_ESCAPE, 'q', 'G', '?' }, in_list, close_list, "Esc", "close", 0, NULL, NULL },
};

static const struct action rows[] = {
	{ { 'G' }, has_verdict, open_list, "G", "recordings", 1, NULL, NULL },
	{ { 'G' }, can_list, open_list, "G", "recordings", 5,
	  "G", "List the recordings of games and others; Enter replays one" },
	{ { 'v' }, has_verdict, open_list, "v", "replay", 0,
	  "v", "Replay the game whose verdict is shown" },
	{ { 'a' }, can_attach, attach, "a", "record game", 1,
	  "a A", "In Processes: record the selected game until it ends; stop" },
	{ { 'a' }, has_process, attach, NULL, NULL, 0, NULL, NULL },
	{ { 'A' }, is_attached, stop_recorder, "A", "stop recording", 1, NULL, NULL },
	{ { INPUT_ESCAPE }, has_notice, dismiss, "Esc", "dismiss", 1, NULL, NULL },
};
// clang-format on

const struct action_table recording_list_actions = { list_rows, COUNT_OF(list_rows) };
const struct action_table game_actions = { rows, COUNT_OF(rows) };
