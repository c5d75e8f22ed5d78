/* Keeps the state of each device across hotplug, and runs the detectors on each sample. */
#include "internal.h"

#include <stdlib.h>

#define MEAN_RATE_TIME_CONSTANT_S 10.0

/* Rebuilt for each machine. `states` holds its drives, then its arrays. */
struct device_table {
	const struct machine *machine;
	struct arena *arena;
	struct device_state *states;
	size_t count;
	struct link_list links;
};

struct detector {
	struct name_list game_drives; /* of the last sample */
	struct device_table table;
	struct event_queue queue;
};

static void end_counter_events(struct device_state *state, struct event_queue *queue)
{
	trim_end(state, queue);
	stall_end(state, queue);
	spike_end(state, queue);
	cliff_end(state, queue);
}

/* Moves the device's state out of the old table; false if the device is new. Devices mostly keep
 * their index, so the search starts at `hint`. */
static bool carry_over_state(struct device_state *state, struct device_table *old, const char *name,
			     const struct drive *drive, size_t hint)
{
	for (size_t i = 0; i < old->count; i++) {
		struct device_state *previous = &old->states[(hint + i) % old->count];

		if (text_equal(previous->name, name) && !previous->drive == !drive &&
		    (!drive || text_equal(previous->drive->id ?: "", drive->id ?: ""))) {
			*state = *previous;
			state->syncing = NULL;
			state->member_count = 0;
			previous->name[0] = '\0';
			return true;
		}
	}
	state->link_downgraded_s = state->last_waiting_s = state->sensor_read_s = -INFINITY;
	text_copy(state->name, sizeof(state->name), name);
	return false;
}

static void add_array(struct device_table *table, struct device_table *old,
		      const struct array *array)
{
	struct device_state *state = &table->states[table->count];

	carry_over_state(state, old, array->name, NULL, table->count++);
	state->lag.round.is_open = false;
	state->members =
		arena_alloc(table->arena, array->drive_count * sizeof(struct device_state *));
	state->member_counts =
		arena_alloc(table->arena, array->drive_count * sizeof(*state->member_counts));
	if (array->sync.action)
		state->syncing = array;
	for (size_t i = 0; i < table->machine->drive_count; i++) {
		struct device_state *member = &table->states[i];

		if (array_uses(array, member->drive)) {
			state->members[state->member_count++] = member;
			member->syncing = state->syncing ?: member->syncing;
		}
	}
}

static void end_removed_devices(struct device_table *old, struct event_queue *queue)
{
	for (size_t i = 0; i < old->count; i++) {
		struct device_state *state = &old->states[i];

		if (!state->name[0])
			continue;
		end_counter_events(state, queue);
		thermal_end(state, queue);
		lag_end(state, queue);
		if (state->drive)
			changes_report_hotplug(state->drive, false, queue);
	}
}

void detector_set_machine(struct detector *detector, const struct machine *machine)
{
	struct device_table *old = &detector->table,
			    table = { .machine = machine, .arena = arena_new() };
	struct event_queue *queue = &detector->queue;
	bool *is_new = arena_alloc(table.arena, machine->drive_count * sizeof(bool));

	table.states = arena_alloc(table.arena, (machine->drive_count + machine->array_count) *
							sizeof(*table.states));
	for (size_t i = 0; i < machine->drive_count; i++) {
		struct device_state *state = &table.states[table.count++];
		const struct drive *drive = machine->drives[i];

		is_new[i] = !carry_over_state(state, old, drive->name, drive, i);

		const struct drive *before = state->drive;

		state->drive = drive;
		changes_report_link(state, before, queue);
	}
	for (size_t i = 0; i < machine->array_count; i++)
		add_array(&table, old, machine->arrays[i]);
	table.links = links_find(table.arena, machine, table.states, old->links, queue);
	end_removed_devices(old, queue);
	for (size_t i = 0; old->machine && i < machine->drive_count; i++) {
		const struct drive *drive = machine->drives[i];
		/* A game's loop device was there all along, but not shown. */
		bool was_hidden = !drive_is_physical(drive) &&
				  name_list_has(detector->game_drives, drive->name);

		if (is_new[i] && !was_hidden)
			changes_report_hotplug(drive, true, queue);
	}
	if (old->machine)
		changes_report_arrays(old->machine, machine, queue);
	arena_free(old->arena);
	detector->table = table;
}

struct detector *detector_new(const struct machine *machine)
{
	struct detector *detector = xcalloc(1, sizeof(*detector));

	detector_set_machine(detector, machine);
	return detector;
}

void detector_free(struct detector *detector)
{
	if (!detector)
		return;
	arena_free(detector->table.arena);
	event_queue_release(&detector->queue);
	free(detector);
}

static void update_mean_rates(struct device_state *state, double interval_s)
{
	const struct io_counts *counts = &state->latest->counts;
	double history_s = fmin(state->sampled_s, MEAN_RATE_TIME_CONSTANT_S);

	state->mean_read_bytes_per_s =
		(state->mean_read_bytes_per_s * history_s + (double)counts->read.bytes) /
		(history_s + interval_s);
	state->mean_write_bytes_per_s =
		(state->mean_write_bytes_per_s * history_s + (double)counts->write.bytes) /
		(history_s + interval_s);
	state->sampled_s += interval_s;
}

static void run_counter_detectors(struct device_state *state, const struct sample *sample,
				  struct event_queue *queue)
{
	const struct device_sample *device = state->latest;

	if (device->first || device->state != COUNTERS_OK)
		end_counter_events(state, queue);
	if (device->first) {
		state->spike.baseline = (struct baseline){ 0 };
		state->trim = (struct trim_state){ 0 };
	}
	if (device->state != COUNTERS_OK)
		return;
	if (device->pause.was_silent)
		state->last_waiting_s = sample->time_s;
	if (device->thermal.was_asked)
		state->sensor_read_s = sample->time_s;
	trim_update(state, sample, queue);
	stall_update(state, sample, queue);
	/* An array's slowdowns are reported on its member drives. */
	if (state->drive) {
		spike_update(state, sample, queue);
		cliff_update(state, sample, queue);
	}
	update_mean_rates(state, sample->interval_s);
}

void detector_update(struct detector *detector, struct sample *sample)
{
	struct device_table *table = &detector->table;
	struct event_queue *queue = &detector->queue;
	size_t drive_count = table->machine->drive_count;

	detector->game_drives = sample->game.drives;
	event_queue_begin(queue, sample);
	for (size_t i = 0; i < table->count; i++) {
		table->states[i].latest = &sample->devices[i];
		table->states[i].shares_full_link = false;
	}
	links_update(table->links, queue);
	for (size_t i = 0; i < table->count; i++)
		run_counter_detectors(&table->states[i], sample, queue);
	for (size_t i = drive_count; i < table->count; i++)
		lag_compare(&table->states[i], table->machine->arrays[i - drive_count], queue);
	for (size_t i = 0; i < drive_count; i++) {
		thermal_update(&table->states[i], queue);
		lag_report(&table->states[i], queue);
	}
	event_queue_deliver(queue, sample);
}
