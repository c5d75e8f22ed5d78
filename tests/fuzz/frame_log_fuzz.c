/* A MangoHud log, plain or compressed, in any encoding. */
#include "private_root.h"

#include "ssdtop/record/frame_log.h"

#include <math.h>

void fuzz(struct arena *arena, struct input input)
{
	const char *path = private_write(arena, "/game_2026-03-01_21-14-03.csv", input);
	struct frame_log log;
	const char *warning;
	struct error err;
	double sum_s = 0;

	if (frame_log_read(arena, path, &log, &warning, &err)) {
		require_one_line(&err);
		return;
	}
	if (warning)
		require_clean(warning);
	REQUIRE(log.count && log.count <= MAX_FRAMES && log.lead_s >= 0);
	for (size_t i = 0; i < log.count; i++) {
		REQUIRE(log.frames_ms[i] > 0 && isfinite(log.frames_ms[i]));
		sum_s += log.frames_ms[i] / 1000.0;
	}
	REQUIRE(fabs(log.lead_s + sum_s - log.length_s) <= log.length_s * 1e-6);
}
