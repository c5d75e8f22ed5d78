/* How full the filesystems are, read off the caller's thread and without waking a drive. */
#pragma once

#include "ssdtop/model/machine.h"
#include "ssdtop/model/sample.h"

struct space;

/* Neither keeps a pointer into the machine. */
struct space *space_new(const struct machine *machine);
void space_set_machine(struct space *space, const struct machine *machine);
void space_free(struct space *space); /* never waits; accepts NULL */

/* Starts the first readings, and waits for them. The list is valid until the next update. */
struct filesystem_list space_wait(struct space *space, double timeout_s);

/* Fills `space` and `filesystems` of a sample of the machine's drives and arrays, in their order.
 * Starts the readings that are due. Returns whether any has ended. */
bool space_update(struct space *space, struct sample *sample);
