/* The full-screen monitor. */
#pragma once

#include "ssdtop/monitor/monitor.h"
#include "ssdtop/record/recording.h"

struct screen_options {
	struct monitor_options monitor;
	const struct machine *machine; /* another machine's tree to show instead */
	struct recording *recording;   /* or one to replay: a file, with a sample, not yet read */
	const char *device;            /* the drive or array to open on; NULL: follow the busiest */
	bool no_color, no_mouse, no_save, trace;
};

/* Whether the terminal named by $TERM can show the screen; if not, `err` says why. */
bool screen_is_possible(struct error *err);

/* Returns when the user quits or the terminal goes away: 0, or a negative errno. */
int screen_run(const struct screen_options *options, struct error *err);
