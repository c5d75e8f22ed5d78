/* Who is using the drives, how a copy is going, and what can be unplugged. No I/O. */
#pragma once

#include "ssdtop/history/copy.h"
#include "ssdtop/history/process_table.h"
#include "ssdtop/history/unplug.h"

struct usage_snapshot {
	struct process_table processes;
	struct copy_verdict copy;
	struct unplug_table unplug;
};

struct usage_snapshot usage_snapshot_copy(const struct usage_snapshot *snapshot);
void usage_snapshot_release(struct usage_snapshot *snapshot); /* accepts a zeroed one */

struct usage;

struct usage *usage_new(void);
void usage_free(struct usage *usage); /* accepts NULL */

/* Only a copy from or to one of these counts. The list ends with NULL, and must outlive it. */
void usage_focus(struct usage *usage, const char *const *devices);

void usage_add(struct usage *usage, const struct machine *machine, const struct sample *sample);

/* While frozen, usage_current() stays as it was; added samples still count. */
void usage_set_frozen(struct usage *usage, bool is_frozen);
const struct usage_snapshot *usage_current(const struct usage *usage);

/* Continues from a snapshot. The copy verdict needs some seconds of samples to settle again. */
void usage_restore(struct usage *usage, const struct usage_snapshot *snapshot);
