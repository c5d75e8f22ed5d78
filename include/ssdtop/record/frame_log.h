/* MangoHud's frame logs, versions 0.6 to 0.8: reading one, and finding those of a run. */
#pragma once

#include "ssdtop/base/error.h"
#include "ssdtop/model/game.h"

/* Each frame's time is the step in `elapsed`, so that the frames add up to the log's length.
 * The first row only marks their start, since its own frame may span the program's.
 * `warning` is set to NULL, or to a sentence if only the log's end is missing. Errors name the file
 * and the cause. */
int frame_log_read(struct arena *arena, const char *path, struct frame_log *log,
		   const char **warning, struct error *err);

/* The paths of the logs that those programs have written since the start, oldest first. */
struct name_list frame_log_find(struct arena *arena, const struct frame_log_hints *hints);
