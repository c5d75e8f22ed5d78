#include "ssdtop/history/usage.h"

#include "ssdtop/base/memory.h"

#include <math.h>
#include <stdlib.h>

struct usage {
	struct usage_snapshot live, frozen;
	bool is_frozen;
	const char *const *focus;
	struct copy_window *window;
};

struct usage_snapshot usage_snapshot_copy(const struct usage_snapshot *snapshot)
{
	struct usage_snapshot copy = *snapshot;

	copy.processes = process_table_copy(&snapshot->processes);
	return copy;
}

void usage_snapshot_release(struct usage_snapshot *snapshot)
{
	process_table_release(&snapshot->processes);
}

struct usage *usage_new(void)
{
	struct usage *usage = xcalloc(1, sizeof(*usage));

	usage->live.copy = (struct copy_verdict){ .unwritten_bytes = NAN,
						  .left_s = NAN,
						  .waiting_percent = NAN };
	usage->window = copy_window_new(usage->focus);
	return usage;
}

void usage_focus(struct usage *usage, const char *const *devices)
{
	usage->focus = devices;
	copy_window_free(usage->window);
	usage->window = copy_window_new(devices);
}

void usage_free(struct usage *usage)
{
	if (!usage)
		return;
	usage_snapshot_release(&usage->live);
	usage_snapshot_release(&usage->frozen);
	copy_window_free(usage->window);
	free(usage);
}

void usage_add(struct usage *usage, const struct machine *machine, const struct sample *sample)
{
	process_table_add(&usage->live.processes, sample);
	unplug_table_add(&usage->live.unplug, machine, sample);

	struct copy_verdict copy =
		copy_window_add(usage->window, machine, sample, &usage->live.processes);

	/* The figures change with the processes' rates, slowly enough to be read. */
	if (usage->live.processes.step_s == 0 || copy.is_copying != usage->live.copy.is_copying ||
	    copy.cause.limit != usage->live.copy.cause.limit)
		usage->live.copy = copy;
}

void usage_set_frozen(struct usage *usage, bool is_frozen)
{
	if (is_frozen && !usage->is_frozen)
		usage->frozen = usage_snapshot_copy(&usage->live);
	if (!is_frozen)
		usage_snapshot_release(&usage->frozen);
	usage->is_frozen = is_frozen;
}

const struct usage_snapshot *usage_current(const struct usage *usage)
{
	return usage->is_frozen ? &usage->frozen : &usage->live;
}

void usage_restore(struct usage *usage, const struct usage_snapshot *snapshot)
{
	usage_snapshot_release(&usage->live);
	usage->live = usage_snapshot_copy(snapshot);
	copy_window_free(usage->window);
	usage->window = copy_window_new(usage->focus);
}
