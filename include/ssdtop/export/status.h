/* One-line summaries of the latest samples, for a desktop bar and for a game's overlay. No I/O
 * but to the given stream. */
#pragma once

#include "ssdtop/model/machine.h"
#include "ssdtop/model/sample.h"

#include <stdio.h>

struct status;

struct status *status_new(void);
void status_free(struct status *status); /* accepts NULL */

/* Of a sample with a game, only the stalls of the game's drives count. */
void status_add(struct status *status, const struct machine *machine, const struct sample *sample);

/* Whether a stall or a wait of the game has begun or grown since the last line. */
bool status_has_new_delay(const struct status *status);

/* Each gives the means since the last line, and starts new ones. `sample` is the last one added. */

/* {"text", "tooltip", "class"} and a newline. */
void status_print_waybar(FILE *out, struct status *status, const struct machine *machine,
			 const struct sample *sample);

struct status_line {
	char text[60]; /* ASCII; with a newline in place of the terminator, at most 60 bytes */
};

/* "nvme1n1 120 MB/s 410 us | stall 180 ms 20 s ago". It leaves out writes, which include its own,
 * and stops changing once the drives are idle. */
struct status_line status_format_line(struct status *status, const struct sample *sample);
