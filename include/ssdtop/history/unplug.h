/* Whether a drive on a cable or a memory card can be pulled out. No I/O. */
#pragma once

#include "ssdtop/model/machine.h"
#include "ssdtop/model/sample.h"

#define MAX_UNPLUG_DRIVES 16

enum unplug_state {
	UNPLUG_UNKNOWN, /* not watched for long enough, or without counters */
	UNPLUG_WRITING,
	UNPLUG_READING,
	UNPLUG_UNWRITTEN, /* dirty pages may be its own */
	UNPLUG_MOUNTED,
	UNPLUG_IN_USE, /* by a volume, as swap, or by a mount that is not in our table */
	UNPLUG_IDLE,   /* but it could be open unseen, and RAM holds data for some drive */
	UNPLUG_SAFE,
	UNPLUG_STATE_COUNT,
};

extern const char *const unplug_state_names[UNPLUG_STATE_COUNT]; /* NULL for unknown */

struct unplug_drive {
	char name[DEVICE_NAME_SIZE];
	enum unplug_state state;
	bool is_news; /* it was written to or unmounted, so the user may be waiting for it */

	/* The evidence. Times are -INFINITY for never. */
	double watched_since_s, read_s, written_s, unmounted_s;
	double dirtied_s; /* the last sign of dirty pages for it; reset once they must be written */
	double suspected_s; /* dirty pages grew, for any drive */
	double flushed_s;   /* by an unmount */
	bool was_mounted, is_unmounting;
};

/* Plain data. Zeroed, it has seen no sample. */
struct unplug_table {
	struct unplug_drive drives[MAX_UNPLUG_DRIVES];
	size_t count;
	double backlog_bytes;        /* dirty or under writeback */
	double lowest_backlog_bytes; /* since it last grew */
	double unexplained_bytes;    /* its growth with no known target, not yet charged */
};

void unplug_table_add(struct unplug_table *table, const struct machine *machine,
		      const struct sample *sample);

/* NULL for a fixed drive. */
const struct unplug_drive *unplug_table_find(const struct unplug_table *table, const char *name);

#define UNPLUG_TEXT_SIZE 128

/* One sentence; empty while the state is unknown. */
void unplug_describe(char text[UNPLUG_TEXT_SIZE], const struct unplug_drive *drive);
