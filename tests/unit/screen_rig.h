/* The screen without a terminal: a scene's samples and keys go in, and a canvas comes out. */
#pragma once

#include "../../ui/internal.h"
#include "../../ui/term/canvas.h"

#include "ssdtop/record/recorder.h"

#define RIG_INTERVAL_S 0.25
#define RIG_START_UNIX_S 1.7e9

struct screen_rig {
	struct app app;
	struct canvas canvas;
	struct machine *machine;
	struct arena *arena; /* holds the samples */
	struct recording *recording;
	char state_dir[64];

	/* Ticks count from 1. NULL for a tick without a sample. */
	struct sample *(*sample_at)(struct screen_rig *rig, int tick);
	int live_ticks, recorded_ticks;
	bool follows; /* the busiest drive; otherwise keys start from the system's */
};

/* Each stores two quick tests and two TRIM tests of the first drive, as results 1 to 4.
 * The first scene has awkward text in every name and figures of every size. */
void screen_rig_start(struct screen_rig *rig, int drive_count);
void screen_rig_start_workstation(struct screen_rig *rig);
void screen_rig_stop(struct screen_rig *rig);

/* Each goes through the same samples. */
void screen_rig_watch(struct screen_rig *rig);
void screen_rig_replay(struct screen_rig *rig);

/* Watches, saves the history with its key, and replays that file. */
void screen_rig_replay_saved_history(struct screen_rig *rig);

struct recorder *screen_rig_start_recorder(struct screen_rig *rig);
/* Frees the recorder, opens its file as `rig->recording`, and returns the file's path. */
const char *screen_rig_finish_recorder(struct screen_rig *rig, struct recorder *recorder);

void screen_rig_draw(struct screen_rig *rig, int width, int height);

/* Acts on the last frame, and waits for any stored results that the key has asked for. */
void screen_rig_press(struct screen_rig *rig, int key);
