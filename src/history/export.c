/* Turns a history back into samples. */
#include "internal.h"

#include "ssdtop/base/text.h"

#include <math.h>
#include <sys/param.h>

struct device_kind {
	bool is_drive, is_physical;
};

struct history_snapshot {
	struct arena *arena;
	struct history *history;
	struct sample latest;
	struct device_kind *kinds; /* of its devices */
};

/* What a device's sample only points to. */
struct device_buffers {
	double peaks[METRIC_COUNT];
	struct traced_requests *traced; /* NULL until its first traced request */
};

struct exporter {
	const struct history *history;
	const struct sample *latest;
	const struct device_kind *kinds;
	struct arena *arena;
	int64_t first_tick, last_tick, step_ticks; /* of the point */
	bool is_last;
	struct sample sample;
	struct device_buffers *buffers;
	struct event *events;
};

static void read_traced(struct exporter *exporter, struct device_sample *device,
			struct device_buffers *buffers)
{
	struct traced_requests traced = { 0 };
	uint64_t requests = 0;

	for (int kind = 0; kind < REQUEST_KIND_COUNT; kind++) {
		history_read_latencies(exporter->history, device->name, kind, exporter->first_tick,
				       exporter->last_tick, &traced.kinds[kind]);
		requests += traced.kinds[kind].requests;
	}
	if (requests && !buffers->traced)
		buffers->traced = arena_alloc(exporter->arena, sizeof(traced));
	if (buffers->traced)
		*buffers->traced = traced;
	device->traced = buffers->traced;
}

static void read_health(const struct exporter *exporter, struct device_sample *device,
			const struct device_sample *now)
{
	double time_s = exporter->sample.time_s, ago_s = exporter->latest->time_s - time_s;
	const struct temperature_point *reading =
		history_temperature_at(exporter->history, device->name, time_s);

	device->thermal = now->thermal;
	device->smart = now->smart;
	if (exporter->is_last)
		return;
	device->thermal.is_throttling = false;
	device->thermal.celsius = reading ? reading->celsius : NAN;
	device->thermal.age_s = reading ? time_s - reading->time_s : NAN;
	device->thermal.status = reading ? HEALTH_OK : now->thermal.status ?: HEALTH_WAITING;
	device->smart.age_s -= ago_s;
	if (device->smart.age_s < 0)
		device->smart = (struct smart_sample){ .age_s = NAN, .status = HEALTH_WAITING };
}

/* A history keeps only the totals of these, so each sample gets the worst bound. */
static void read_waits(const struct exporter *exporter, struct device_sample *device)
{
	const struct read_totals *reads = &event_log_totals(exporter->history->events)->reads;

	if (device->values[METRIC_READ_IOPS] > 0)
		device->visible_freeze_ms = reads->max_visible_ms;
	if (exporter->is_last && text_equal(device->name, reads->slowest_device))
		device->slowest_read_us = reads->slowest_us;
}

static void read_device(struct exporter *exporter, size_t index)
{
	const struct device_sample *now = &exporter->latest->devices[index];
	struct device_sample *device = &exporter->sample.devices[index];
	struct device_buffers *buffers = &exporter->buffers[index];
	struct history_point point;

	history_read(exporter->history, now->name, exporter->last_tick, exporter->step_ticks,
		     &point, 1);
	*device =
		device_sample_unknown(now->name, !isnan(point.mean[METRIC_READ_IOPS]) ? COUNTERS_OK
						 : now->state == COUNTERS_OK          ? COUNTERS_NEW
										      : now->state);
	for (int metric = 0; metric < METRIC_COUNT; metric++) {
		device->values[metric] = point.mean[metric];
		buffers->peaks[metric] = point.peak[metric];
	}
	device->peaks = exporter->step_ticks > 1 ? buffers->peaks : NULL;
	if (exporter->history->has_latencies)
		read_traced(exporter, device, buffers);
	if (exporter->kinds[index].is_drive)
		read_waits(exporter, device);
	read_health(exporter, device, now);
	if (exporter->is_last) /* a history keeps no earlier figures */
		device->space = now->space;
	if (exporter->kinds[index].is_physical)
		sample_add_to_total(&exporter->sample, device);
}

static void read_events(struct exporter *exporter)
{
	const struct event_log *log = exporter->history->events;
	struct sample *sample = &exporter->sample;
	double from_s = (double)(exporter->first_tick - 1) * exporter->history->options.interval_s;
	bool is_first = exporter->first_tick == history_first_tick(exporter->history);
	size_t count = 0;

	for (size_t age = event_log_count(log); age-- > 0;) {
		const struct logged_event *item = event_log_at(log, age);
		double end_s = item->event.started_s + item->event.duration_ms / 1000;

		if (!item->is_ongoing && (end_s > from_s || (is_first && end_s == from_s)) &&
		    (end_s <= sample->time_s || exporter->is_last))
			exporter->events[count++] = item->event;
	}
	sample->ended = (struct event_list){ exporter->events, count };
	if (exporter->is_last)
		sample->ongoing = exporter->latest->ongoing;
}

static void read_point(struct exporter *exporter, int64_t first_tick)
{
	const struct history *history = exporter->history;
	double tick_s = exporter->history->options.interval_s;
	struct sample *sample = &exporter->sample;

	exporter->first_tick = first_tick;
	exporter->step_ticks = history_finest_step(history, first_tick);
	exporter->last_tick =
		MIN(first_tick | (exporter->step_ticks - 1), history_last_tick(history));
	exporter->is_last = exporter->last_tick == history_last_tick(history);
	*sample = sample_unknown(sample->devices);
	sample->time_s = (double)exporter->last_tick * tick_s;
	sample->unix_time_s = history_unix_time_s(history, exporter->last_tick);
	sample->interval_s = (double)(exporter->last_tick - first_tick + 1) * tick_s;
	sample->unwatched_s =
		event_log_unwatched_s(exporter->history->events, (double)(first_tick - 1) * tick_s,
				      exporter->is_last ? INFINITY : sample->time_s);
	sample->device_count = exporter->latest->device_count;
	for (size_t i = 0; i < sample->device_count; i++)
		read_device(exporter, i);
	read_events(exporter);
}

/* Without the pointers that the export does not follow. */
static struct device_sample copy_device(struct arena *arena, const struct device_sample *device)
{
	struct device_sample copy = *device;

	copy.pause = (struct pause_sample){ 0 };
	copy.peaks = NULL;
	copy.traced = NULL;
	if (device->smart.latest)
		copy.smart.latest = ARENA_COPY(arena, device->smart.latest, 1);
	return copy;
}

struct history_snapshot *history_snapshot_new(const struct history *history,
					      const struct machine *machine,
					      const struct sample *latest)
{
	struct arena *arena = arena_new();
	struct history_snapshot *snapshot = arena_alloc(arena, sizeof(*snapshot));
	struct sample *copy = &snapshot->latest;
	size_t count = latest->device_count;

	snapshot->arena = arena;
	snapshot->history = history_copy(history);
	snapshot->kinds = arena_alloc(arena, count * sizeof(*snapshot->kinds));
	*copy = sample_unknown(arena_alloc(arena, count * sizeof(*copy->devices)));
	copy->time_s = latest->time_s;
	copy->device_count = count;
	copy->ongoing.count = latest->ongoing.count;
	if (latest->ongoing.count)
		copy->ongoing.items =
			ARENA_COPY(arena, latest->ongoing.items, latest->ongoing.count);
	for (size_t i = 0; i < count; i++) {
		const struct drive *drive = machine_drive(machine, latest->devices[i].name);

		copy->devices[i] = copy_device(arena, &latest->devices[i]);
		snapshot->kinds[i].is_drive = drive != NULL;
		snapshot->kinds[i].is_physical = drive && drive_is_physical(drive);
	}
	return snapshot;
}

void history_snapshot_free(struct history_snapshot *snapshot)
{
	history_free(snapshot->history);
	arena_free(snapshot->arena);
}

void history_export(const struct history_snapshot *snapshot,
		    bool (*emit)(void *context, const struct sample *sample), void *context)
{
	const struct history *history = snapshot->history;
	const struct sample *latest = &snapshot->latest;
	struct arena *arena = arena_new();
	size_t count = latest->device_count;
	struct exporter exporter = {
		.history = history,
		.latest = latest,
		.kinds = snapshot->kinds,
		.arena = arena,
		.last_tick = history_first_tick(history) - 1,
		.sample.devices = arena_alloc(arena, count * sizeof(struct device_sample)),
		.buffers = arena_alloc(arena, count * sizeof(struct device_buffers)),
		.events =
			arena_alloc(arena, event_log_count(history->events) * sizeof(struct event)),
	};

	do
		read_point(&exporter, exporter.last_tick + 1);
	while (emit(context, &exporter.sample) && !exporter.is_last);
	arena_free(arena);
}
