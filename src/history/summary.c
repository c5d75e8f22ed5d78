#include "ssdtop/history/summary.h"

#include "ssdtop/base/named_array.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A reader that waits for every request, and does little else, keeps about 0.4 to 0.9 in flight. */
#define BUSY_QUEUE_DEPTH 0.3
#define BUSY_CEILING_SHARE 0.75
/* A drive that is busy for less than both of these is not reported as busy. */
#define NOTABLE_BUSY_S 1.0
#define NOTABLE_BUSY_SHARE 0.2
#define MIN_PEAK_S 0.125

void summary_start(struct summary *summary, double interval_s, size_t max_events)
{
	*summary = (struct summary){ .interval_s = interval_s,
				     .read_bytes = NAN,
				     .written_bytes = NAN,
				     .peak_read_bytes_per_s = NAN,
				     .peak_write_bytes_per_s = NAN,
				     .events = event_log_new(max_events),
				     .game_log = game_log_new(),
				     .arena = arena_new() };
}

void summary_release(struct summary *summary)
{
	event_log_free(summary->events);
	game_log_free(summary->game_log);
	arena_free(summary->arena);
	free(summary->devices);
}

static struct device_summary *device_named(struct summary *summary, const char *name, size_t hint)
{
	struct device_summary *device =
		NAMED_FIND(summary->devices, summary->device_count, name, hint);

	if (device)
		return device;
	device = NAMED_APPEND(summary->devices, summary->device_count, name);
	device->read_bytes = device->written_bytes = device->discarded_bytes = NAN;
	for (int metric = 0; metric < METRIC_COUNT; metric++)
		device->peaks[metric] = NAN;
	return device;
}

static void add_bytes(double *sum, double bytes_per_s, double interval_s)
{
	if (!isnan(bytes_per_s))
		*sum = (isnan(*sum) ? 0 : *sum) + bytes_per_s * interval_s;
}

static void update_max(double *peak, double value)
{
	if (value > *peak || isnan(*peak))
		*peak = value;
}

/* With the values multiplied by `factor`. */
static bool is_busy(const struct machine *machine, const char *name, const double *values,
		    double factor)
{
	double bytes_per_s =
		factor * fmax(values[METRIC_READ_BYTES_PER_S], values[METRIC_WRITE_BYTES_PER_S]);

	if (factor * values[METRIC_QUEUE_DEPTH] >= BUSY_QUEUE_DEPTH)
		return true;

	const struct drive *drive = bytes_per_s > 0 ? machine_drive(machine, name) : NULL;

	return drive && drive->ceiling_bytes_per_s &&
	       bytes_per_s >= BUSY_CEILING_SHARE * (double)drive->ceiling_bytes_per_s;
}

static void add_device(struct device_summary *sum, const struct machine *machine,
		       const struct device_sample *device, double interval_s, bool has_peaks)
{
	const double *values = device->values;

	add_bytes(&sum->read_bytes, values[METRIC_READ_BYTES_PER_S], interval_s);
	add_bytes(&sum->written_bytes, values[METRIC_WRITE_BYTES_PER_S], interval_s);
	add_bytes(&sum->discarded_bytes, values[METRIC_DISCARD_BYTES_PER_S], interval_s);
	for (int metric = 0; has_peaks && metric < METRIC_COUNT; metric++)
		update_max(&sum->peaks[metric], (device->peaks ?: values)[metric]);
	if (!device->peaks && interval_s > 2 * NOTABLE_BUSY_S)
		sum->may_hide_busy |=
			is_busy(machine, device->name, values, interval_s / NOTABLE_BUSY_S);
	if (!is_busy(machine, device->name, device->peaks ?: values, 1)) {
		sum->latest_busy_s = 0;
		return;
	}
	if (device->peaks) /* a merged sample may have been busy in part */
		interval_s *= fmin(values[METRIC_QUEUE_DEPTH] / BUSY_QUEUE_DEPTH, 1);
	sum->busy_s += interval_s;
	sum->latest_busy_s += interval_s;
	update_max(&sum->longest_busy_s, sum->latest_busy_s);
}

/* In a merged sample the drives peaked at unknown times, so their peaks cannot be added.
 */
static void update_total_peaks(struct summary *summary, const struct machine *machine,
			       const struct device_sample *device)
{
	const struct drive *drive = machine_drive(machine, device->name);

	if (!drive || !drive_is_physical(drive))
		return;
	update_max(&summary->peak_read_bytes_per_s, device->peaks[METRIC_READ_BYTES_PER_S]);
	update_max(&summary->peak_write_bytes_per_s, device->peaks[METRIC_WRITE_BYTES_PER_S]);
}

bool summary_takes_peaks(const struct summary *summary, const struct sample *sample)
{
	return sample->interval_s >= fmin(summary->interval_s / 2, MIN_PEAK_S) ||
	       !summary->sample_count;
}

/* A sample that is too short for a peak still adds bytes, and no peak may lie below its mean. */
static void raise_peaks_to_means(struct summary *summary)
{
	double seconds = summary->duration_s;

	update_max(&summary->peak_read_bytes_per_s, summary->read_bytes / seconds);
	update_max(&summary->peak_write_bytes_per_s, summary->written_bytes / seconds);
	for (size_t i = 0; i < summary->device_count; i++) {
		struct device_summary *device = &summary->devices[i];

		update_max(&device->peaks[METRIC_READ_BYTES_PER_S], device->read_bytes / seconds);
		update_max(&device->peaks[METRIC_WRITE_BYTES_PER_S],
			   device->written_bytes / seconds);
		update_max(&device->peaks[METRIC_DISCARD_BYTES_PER_S],
			   device->discarded_bytes / seconds);
	}
}

void summary_add(struct summary *summary, const struct machine *machine,
		 const struct sample *sample)
{
	double interval_s = sample->interval_s;
	bool has_peaks = summary_takes_peaks(summary, sample);

	if (!summary->sample_count++) {
		summary->started_s = sample->time_s - interval_s;
		summary->started_unix_s = sample->unix_time_s - interval_s;
	}
	summary->duration_s = sample->time_s - summary->started_s;
	add_bytes(&summary->read_bytes, sample->total_read_bytes_per_s, interval_s);
	add_bytes(&summary->written_bytes, sample->total_write_bytes_per_s, interval_s);
	if (has_peaks) {
		update_max(&summary->peak_read_bytes_per_s, sample->total_read_bytes_per_s);
		update_max(&summary->peak_write_bytes_per_s, sample->total_write_bytes_per_s);
	}
	for (size_t i = 0; i < sample->device_count; i++) {
		const struct device_sample *device = &sample->devices[i];
		struct device_summary *sum = device_named(summary, device->name, i);

		if (sample->game.is_followed && !sum->is_drive)
			sum->is_drive = machine_drive(machine, device->name);
		add_device(sum, machine, device, interval_s, has_peaks);
		read_totals_add(&sum->reads, device, 1, interval_s - sample->unwatched_s);
		if (device->peaks)
			update_total_peaks(summary, machine, device);
	}
	if (!has_peaks)
		raise_peaks_to_means(summary);
	event_log_add(summary->events, sample);
	game_log_add(summary->game_log, machine, sample);
}

/* The game's drives move to the front. */
void summary_judge_game(struct summary *summary)
{
	summary->game = game_log_report(summary->arena, summary->game_log);
	for (size_t i = summary->game ? summary->game->drives.count : 0; i-- > 0;) {
		struct device_summary *device = NAMED_FIND(summary->devices, summary->device_count,
							   summary->game->drives.names[i], 0);

		if (!device)
			continue;

		struct device_summary moved = *device;

		memmove(summary->devices + 1, summary->devices,
			(size_t)(device - summary->devices) * sizeof(moved));
		summary->devices[0] = moved;
	}
}

static bool is_other_drive(const struct summary *summary, const char *name)
{
	const struct device_summary *device =
		NAMED_FIND(summary->devices, summary->device_count, name, 0);

	return device && device->is_drive && !name_list_has(summary->game->drives, name);
}

bool summary_spares_game(const struct summary *summary)
{
	const uint64_t *counts = event_log_totals(summary->events)->counts;
	const struct device_summary *busiest = summary_busiest(summary);
	uint64_t slowdowns = 0, elsewhere = 0;

	if (!summary->game || !summary->game->drives.count || summary->game->worst)
		return false;
	for (int kind = 0; kind < EVENT_KIND_COUNT; kind++)
		slowdowns += event_is_slowdown(kind) ? counts[kind] : 0;
	for (size_t age = 0; age < event_log_count(summary->events); age++) {
		const struct event *event = &event_log_at(summary->events, age)->event;

		elsewhere +=
			event_is_slowdown(event->kind) && is_other_drive(summary, event->device);
	}
	return slowdowns ? elsewhere == slowdowns
			 : busiest && is_other_drive(summary, busiest->name);
}

const struct device_summary *summary_busiest(const struct summary *summary)
{
	const struct device_summary *busiest = NULL;

	for (size_t i = 0; i < summary->device_count; i++) {
		const struct device_summary *device = &summary->devices[i];

		/* A game's drives come first, and are judged before the others. */
		if (busiest && summary->game && is_other_drive(summary, device->name) &&
		    !is_other_drive(summary, busiest->name))
			continue;
		if ((device->longest_busy_s >= NOTABLE_BUSY_S ||
		     device->busy_s >= NOTABLE_BUSY_SHARE * summary->duration_s) &&
		    (!busiest || device->busy_s > busiest->busy_s))
			busiest = device;
	}
	return busiest;
}

const struct device_summary *summary_maybe_busy(const struct summary *summary)
{
	for (size_t i = 0; i < summary->device_count; i++) {
		if (summary->devices[i].may_hide_busy)
			return &summary->devices[i];
	}
	return NULL;
}

enum summary_verdict summary_verdict(const struct summary *summary)
{
	const struct event_totals *totals = event_log_totals(summary->events);
	const uint64_t *counts = totals->counts;
	bool has_counters = false;

	if (counts[EVENT_STALL])
		return SUMMARY_STALLED;
	for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
		if (counts[kind] && event_is_slowdown(kind))
			return SUMMARY_SLOWED;
	}
	if (summary->game && summary->game->worst)
		return SUMMARY_SLOWED;
	if (summary->duration_s < SUMMARY_MIN_S)
		return SUMMARY_UNKNOWN;
	if (summary_busiest(summary))
		return SUMMARY_BUSY;
	for (size_t i = 0; i < summary->device_count; i++)
		has_counters |= !isnan(summary->devices[i].read_bytes);
	if (!has_counters || *totals->device_without_counters || totals->unwatched_s > 0 ||
	    summary_maybe_busy(summary))
		return SUMMARY_UNKNOWN;
	return SUMMARY_NEVER_THE_LIMIT;
}
