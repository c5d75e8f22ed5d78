/* Random access to a recording, in bounded memory. One pass builds a history of all of it and a
 * seek index. The samples at the cursor and the graphs' finer points are read again on demand. */
#pragma once

#include "ssdtop/history/usage.h"
#include "ssdtop/record/recording.h"

struct replay;

/* Reads `recording`, which must be a file, to its end. NULL on failure. */
struct replay *replay_open(struct recording *recording, struct error *err);
void replay_close(struct replay *replay);

double replay_interval_s(const struct replay *replay);
const char *replay_error(const struct replay *replay); /* why it ends early, or "" */

/* Valid until replay_close(). The usage and the temperatures are those at the cursor. */
struct history *replay_history(const struct replay *replay);
struct usage *replay_usage(const struct replay *replay);

const struct game_log *replay_game_log(const struct replay *replay);
const struct game_report *replay_game(const struct replay *replay); /* or NULL */

/* Moves the cursor, which starts before the first sample. False if it was there already. */
bool replay_seek(struct replay *replay, int64_t tick);

/* At the cursor; valid until it moves. The sample is NULL if the file has since been damaged. */
const struct sample *replay_sample(const struct replay *replay);
const struct machine *replay_machine(const struct replay *replay);

/* The points that the graphs show, as for history_read(). */
struct replay_view {
	int64_t last_tick, step_ticks;
	int point_count;
};

/* Loads the points in view into the history. It works for a short time slice only: call it again
 * while replay_is_loading(). */
void replay_load_view(struct replay *replay, struct replay_view view);
bool replay_is_loading(const struct replay *replay);
