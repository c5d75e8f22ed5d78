/* Keys that make a recording, and keys of a replay. */
#include "internal.h"

static bool is_recording(const struct app *app)
{
	return app_in_view(app) && app->screen_recorder.recording;
}

static bool can_save(const struct app *app)
{
	return app_is_live(app) && app->sample && !app->screen_recorder.saving;
}

static bool in_replay(const struct app *app)
{
	return app_in_view(app) && app->replay;
}

static bool is_playing(const struct app *app)
{
	return in_replay(app) && app->playback.is_playing;
}

static bool has_events(const struct app *app)
{
	return in_replay(app) && app_event_count(app);
}

static bool has_stutters(const struct app *app)
{
	return in_replay(app) && app_game(app) && app_game(app)->stutter_count;
}

static void toggle_recording(struct app *app, int key)
{
	(void)key;
	if (app->screen_recorder.recording)
		screen_recorder_stop(&app->screen_recorder);
	else
		screen_recorder_start(&app->screen_recorder, app->machine,
				      app->timeline.interval_s);
}

static void save_history(struct app *app, int key)
{
	(void)key;
	screen_recorder_save_history(app);
}

static void toggle_playing(struct app *app, int key)
{
	(void)key;
	playback_toggle_playing(app);
}

static void go_to_event(struct app *app, int key)
{
	playback_go_to_event(app, key == ']' || key == 'n' ? 1 : -1);
}

static void go_to_stutter(struct app *app, int key)
{
	app_set_view(app, VIEW_OVERVIEW);
	playback_go_to_stutter(app, key == 's' ? 1 : -1);
}

static void go_to_end(struct app *app, int key)
{
	playback_go_to(app, key == '>');
}

static void show_whole(struct app *app, int key)
{
	(void)key;
	app->playback.wants_whole = true;
}

// clang-format off
static const struct action rows[] = {
	{ { 'R' }, is_recording, toggle_recording, "R", "stop recording", 1, NULL, NULL },
	{ { 'R' }, app_is_live, toggle_recording, "R", "record", 7,
	  "R", "Record until pressed again; 'ssdtop replay' shows it" },
	{ { 'W' }, can_save, save_history, NULL, NULL, 0,
	  "W", "Save the history so far, up to an hour, as a recording" },
	{ { ' ', 'p' }, is_playing, toggle_playing, "Space", "pause", 1, NULL, NULL },
	{ { ' ', 'p' }, in_replay, toggle_playing, "Space", "play", 1, NULL, NULL },
	{ { 's', 'S' }, has_stutters, go_to_stutter, "s S", "stutters", 0,
	  "s S", "In a game's replay: go to the next stutter, or back" },
	{ { ']', '[', 'n', 'N' }, has_events, go_to_event, "[ ]", "events", 1,
	  "[ ]  N n", "In a replay: go to the event before, or the next" },
	{ { 'z' }, in_replay, show_whole, "z", "all", 4, "z", "In a replay: zoom out to all of it" },
	{ { '<', '>' }, in_replay, go_to_end, NULL, NULL, 0,
	  "< >", "In a replay: go to the start or the end; Space plays" },
	{ { INPUT_LEFT, INPUT_RIGHT, 'h', 'l' }, in_replay, action_move_cursor, "←→", "time", 1, NULL, NULL },
	{ { INPUT_FAR_LEFT, INPUT_FAR_RIGHT, 'H', 'L' }, in_replay, action_move_cursor, NULL, NULL, 0,
	  NULL, NULL },
};
// clang-format on

const struct action_table recording_actions = { rows, COUNT_OF(rows) };
