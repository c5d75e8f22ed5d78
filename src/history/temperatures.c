#include "internal.h"

#include "ssdtop/base/memory.h"
#include "ssdtop/base/named_array.h"

#include <stdlib.h>
#include <string.h>

#define MAX_POINTS 384
/* A reading's time is derived from its age, so it jitters from sample to sample. */
#define SAME_READING_S 0.5

struct saved_temperatures {
	char name[DEVICE_NAME_SIZE];
	struct temperature_series series;
};

struct temperature_snapshot {
	struct saved_temperatures *devices;
	size_t count;
};

void temperature_series_clear(struct temperature_series *series)
{
	free(series->points);
	*series = (struct temperature_series){ 0 };
}

static void append(struct temperature_series *series, struct temperature_point point)
{
	if (series->count &&
	    point.time_s - series->points[series->count - 1].time_s < SAME_READING_S)
		return;
	if (series->count == MAX_POINTS)
		memmove(series->points, series->points + 1, --series->count * sizeof(point));
	else
		series->points = xreallocarray(series->points, series->count + 1, sizeof(point));
	series->points[series->count++] = point;
}

void history_add_temperatures(struct history *history, const struct sample *sample)
{
	for (size_t i = 0; i < sample->device_count; i++) {
		const struct device_sample *device = &sample->devices[i];
		double age_s = device->thermal.age_s;
		bool is_new = age_s <= sample->interval_s + SAME_READING_S;

		if (!is_new && !device->first)
			continue;

		struct temperature_series *series =
			&history_find_or_add_device(history, device->name, i)->temperatures;

		if (device->first)
			temperature_series_clear(series);
		if (is_new || age_s >= 0)
			append(series,
			       (struct temperature_point){ (float)(sample->time_s - age_s),
							   (float)device->thermal.celsius });
	}
	for (size_t i = 0; i < history->device_count; i++) {
		struct device_history *device = &history->devices[i];

		if (device->temperatures.count &&
		    !NAMED_FIND(sample->devices, sample->device_count, device->name, i))
			temperature_series_clear(&device->temperatures);
	}
}

struct temperature_series history_temperatures(const struct history *history, const char *name)
{
	const struct device_history *device = history_find_device(history, name, 0);

	return device ? device->temperatures : (struct temperature_series){ 0 };
}

bool history_has_temperatures(const struct history *history)
{
	for (size_t i = 0; i < history->device_count; i++) {
		if (history->devices[i].temperatures.count)
			return true;
	}
	return false;
}

const struct temperature_point *history_temperature_at(const struct history *history,
						       const char *name, double time_s)
{
	struct temperature_series series = history_temperatures(history, name);

	for (size_t i = series.count; i-- > 0;) {
		if (series.points[i].time_s <= time_s)
			return &series.points[i];
	}
	return NULL;
}

struct temperature_series temperature_series_copy(struct temperature_series series)
{
	size_t size = series.count * sizeof(*series.points);

	series.points = size ? memcpy(xcalloc(1, size), series.points, size) : NULL;
	return series;
}

struct temperature_snapshot *history_save_temperatures(const struct history *history)
{
	struct temperature_snapshot *snapshot = xcalloc(1, sizeof(*snapshot));

	for (size_t i = 0; i < history->device_count; i++) {
		const struct device_history *device = &history->devices[i];

		if (device->temperatures.count)
			NAMED_APPEND(snapshot->devices, snapshot->count, device->name)->series =
				temperature_series_copy(device->temperatures);
	}
	return snapshot;
}

void history_restore_temperatures(struct history *history,
				  const struct temperature_snapshot *snapshot)
{
	for (size_t i = 0; i < history->device_count; i++)
		temperature_series_clear(&history->devices[i].temperatures);
	for (size_t i = 0; i < snapshot->count; i++)
		history_find_or_add_device(history, snapshot->devices[i].name, i)->temperatures =
			temperature_series_copy(snapshot->devices[i].series);
}

void temperature_snapshot_free(struct temperature_snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->count; i++)
		temperature_series_clear(&snapshot->devices[i].series);
	free(snapshot->devices);
	free(snapshot);
}
