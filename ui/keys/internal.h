/* What the tables of actions share. */
#pragma once

#include "dispatch.h"

struct action_table {
	const struct action *rows;
	size_t count;
};

extern const struct action_table pop_up_actions, process_actions, result_actions, test_actions,
	list_actions, latency_actions, recording_actions, last_actions, view_actions, hint_actions,
	recording_list_actions, game_actions;

/* Conditions for `action.applies`. */
bool app_has_offer(const struct app *app); /* a test is being planned, or awaits confirmation */
bool app_has_pop_up(const struct app *app);
bool app_in_view(const struct app *app); /* no pop-up has the keyboard */
bool app_is_live(const struct app *app); /* the same, and not showing a file */
bool app_has_selection(const struct app *app);
bool app_is_testing(const struct app *app);
bool app_can_test(const struct app *app);
bool app_in_menu(const struct app *app);
bool app_is_labelling(const struct app *app);
bool app_is_filtering(const struct app *app);

/* How many rows a key moves by. */
int action_row_step(int key, int page_rows);

/* Selects the previous or next drive or array. */
void action_select_next_target(struct app *app, int key);

void action_move_cursor(struct app *app, int key);
void action_show_pop_up(struct app *app, enum pop_up pop_up);

/* Asks to confirm the test chosen in the menu, or the quick test in other views. */
void action_offer_test(struct app *app, int key);
