#include "internal.h"

#include "ssdtop/base/memory.h"
#include "ssdtop/base/named_array.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define MAX_DEPARTED 4 /* removed devices whose series are still held */

struct history *history_new(const struct history_options *options)
{
	struct history *history = xcalloc(1, sizeof(*history));
	double span_s = options->span_s ?: HISTORY_MAX_TICKS * options->interval_s;

	history->options = *options;
	while (ldexp((HISTORY_POINTS - 1) * options->interval_s, history->top_tier) < span_s)
		history->top_tier++;
	if (options->max_events)
		history->events = event_log_new(options->max_events);
	return history;
}

struct history *history_copy(const struct history *history)
{
	struct history *copy = xcalloc(1, sizeof(*copy));

	*copy = *history;
	copy->events = history->events ? event_log_copy(history->events) : NULL;
	copy->devices = xcalloc(history->device_count, sizeof(*copy->devices));
	for (size_t i = 0; i < history->device_count; i++) {
		const struct device_history *from = &history->devices[i];
		struct device_history *device = &copy->devices[i];

		*device = *from;
		device->metrics = series_copy(from->metrics);
		for (int kind = 0; kind < REQUEST_KIND_COUNT; kind++)
			device->latencies[kind] = latency_series_copy(&from->latencies[kind]);
		device->temperatures = temperature_series_copy(from->temperatures);
	}
	return copy;
}

static void clear_device(struct device_history *device)
{
	series_free(device->metrics);
	device->metrics = NULL;
	for (int kind = 0; kind < REQUEST_KIND_COUNT; kind++)
		latency_series_clear(&device->latencies[kind]);
	temperature_series_clear(&device->temperatures);
}

void history_free(struct history *history)
{
	if (!history)
		return;
	for (size_t i = 0; i < history->device_count; i++)
		clear_device(&history->devices[i]);
	free(history->devices);
	event_log_free(history->events);
	free(history);
}

struct device_history *history_find_device(const struct history *history, const char *name,
					   size_t hint)
{
	return NAMED_FIND(history->devices, history->device_count, name, hint);
}

struct device_history *history_find_or_add_device(struct history *history, const char *name,
						  size_t hint)
{
	return history_find_device(history, name, hint)
		       ?: NAMED_APPEND(history->devices, history->device_count, name);
}

/* Drops the device that left first, if it left too long ago or too many have left. */
static bool drop_one_departed(struct history *history)
{
	struct device_history *oldest = NULL;
	size_t departed = 0;

	for (size_t i = 0; i < history->device_count; i++) {
		struct device_history *device = &history->devices[i];

		departed += device->seen_tick < history->last_tick;
		if (!oldest || device->seen_tick < oldest->seen_tick)
			oldest = device;
	}
	if (!oldest ||
	    (departed <= MAX_DEPARTED && oldest->seen_tick >= history_first_tick(history)))
		return false;
	clear_device(oldest);
	*oldest = history->devices[--history->device_count];
	return true;
}

static int64_t first_tick_of(const struct sample *sample, double interval_s, int64_t before)
{
	int64_t start_tick = llround((sample->time_s - sample->interval_s) / interval_s);

	return MAX(start_tick, before) + 1;
}

int64_t history_tick_of(const struct sample *sample, double interval_s, int64_t before)
{
	int64_t first_tick = first_tick_of(sample, interval_s, before);
	int64_t end_tick = llround(sample->time_s / interval_s);

	return MAX(end_tick, first_tick);
}

/* A late sample covers all the ticks that were missed. */
void history_add(struct history *history, const struct sample *sample)
{
	const struct history_options *options = &history->options;
	int64_t first_tick = first_tick_of(sample, options->interval_s, history->last_tick);
	int64_t last_tick = history_tick_of(sample, options->interval_s, history->last_tick);
	double tick_s = sample->interval_s / (double)(last_tick - first_tick + 1);

	history->start_tick = history->start_tick ?: first_tick;
	history->last_tick = last_tick;
	history->unix_offset_s = sample->unix_time_s - sample->time_s;
	for (size_t i = 0; i < sample->device_count; i++) {
		const struct device_sample *from = &sample->devices[i];
		struct device_history *device = history_find_or_add_device(history, from->name, i);

		if (from->first && options->span_s)
			clear_device(device);
		if (!device->metrics)
			device->metrics = series_new(history->top_tier, first_tick - 1);
		series_extend(device->metrics, first_tick, last_tick, from, tick_s);
		if (from->traced && options->max_latency_bytes)
			history_append_latencies(history, device, from->traced);
		device->seen_tick = last_tick;
	}
	history_add_temperatures(history, sample);
	history_compact_latencies(history);
	if (history->events)
		event_log_add(history->events, sample);
	while (!options->keeps_departed && drop_one_departed(history))
		continue;
}

const struct event_log *history_events(const struct history *history)
{
	return history->events;
}

int64_t history_first_tick(const struct history *history)
{
	int64_t oldest_tick = series_tier_start(history->top_tier, history->last_tick);

	return MAX(history->start_tick, oldest_tick);
}

int64_t history_last_tick(const struct history *history)
{
	return history->last_tick;
}

double history_unix_time_s(const struct history *history, int64_t tick)
{
	return history->unix_offset_s + (double)tick * history->options.interval_s;
}

static int64_t held_step(const struct history *history, int64_t tick)
{
	int tier = 0;

	tick = MAX(tick, history->start_tick);
	while (tier < history->top_tier && tick < series_tier_start(tier, history->last_tick))
		tier++;
	return INT64_C(1) << tier;
}

int64_t history_finest_step(const struct history *history, int64_t tick)
{
	return history->has_every_step ? 1 : held_step(history, tick);
}

bool history_holds(const struct history *history, int64_t tick, int64_t step_ticks)
{
	return held_step(history, tick) <= step_ticks;
}

void history_set_detail(struct history *history, const struct history *detail, bool covers_view)
{
	history->has_every_step = true;
	history->detail = detail;
	history->detail_covers_view = detail && covers_view;
}

static struct history_point point_of(const struct device_history *device, int64_t tick,
				     int64_t step_ticks)
{
	return series_point(device ? device->metrics : NULL, tick & -step_ticks, step_ticks);
}

/* For a point that the history itself holds only as a part of a wider one. */
static struct history_point finer_point(const struct history *history,
					const struct device_history *device, int64_t tick,
					int64_t step_ticks)
{
	const struct history *detail = history->detail;
	int64_t last_tick = tick + step_ticks - 1;

	if (last_tick < history->start_tick)
		return point_of(NULL, tick, step_ticks);
	if (detail && MAX(tick, history->start_tick) >= detail->start_tick &&
	    (last_tick <= detail->last_tick || detail->last_tick == history->last_tick) &&
	    history_holds(detail, tick, step_ticks))
		return point_of(history_find_device(detail, device->name, 0), tick, step_ticks);
	return point_of(device, tick, held_step(history, tick));
}

void history_read(const struct history *history, const char *name, int64_t last_tick,
		  int64_t step_ticks, struct history_point *points, size_t point_count)
{
	const struct device_history *device = history_find_device(history, name, 0);
	int64_t tick = (last_tick & -step_ticks) - ((int64_t)point_count - 1) * step_ticks;

	for (size_t i = 0; i < point_count; i++, tick += step_ticks)
		points[i] = device && history->has_every_step &&
					    !history_holds(history, tick, step_ticks)
				    ? finer_point(history, device, tick, step_ticks)
				    : point_of(device, tick, step_ticks);
}

static float known_sum(float a, float b)
{
	return isnan(a) ? b : isnan(b) ? a : a + b;
}

static void add_latency(struct history_point *sum, const struct history_point *point,
			enum metric latency, enum metric iops)
{
	float sum_iops = sum->mean[iops], point_iops = point->mean[iops];

	if (isnan(sum->mean[latency]))
		sum->mean[latency] = point->mean[latency];
	else if (!isnan(point->mean[latency]) && sum_iops + point_iops > 0)
		sum->mean[latency] =
			(sum->mean[latency] * sum_iops + point->mean[latency] * point_iops) /
			(sum_iops + point_iops);
}

void history_point_add_stall(struct history_point *point, const struct event *stall)
{
	float *read = &point->peak[METRIC_READ_LATENCY_US];
	float *write = &point->peak[METRIC_WRITE_LATENCY_US];
	float *peak = *write > 0 && !(*read > 0) ? write : read;

	*peak = fmaxf(*peak, (float)stall->longest_pause_ms * 1000);
}

void history_point_add(struct history_point *sum, const struct history_point *point)
{
	add_latency(sum, point, METRIC_READ_LATENCY_US, METRIC_READ_IOPS);
	add_latency(sum, point, METRIC_WRITE_LATENCY_US, METRIC_WRITE_IOPS);
	for (int metric = 0; metric < METRIC_COUNT; metric++) {
		if (metric != METRIC_READ_LATENCY_US && metric != METRIC_WRITE_LATENCY_US)
			sum->mean[metric] = known_sum(sum->mean[metric], point->mean[metric]);
		/* The drives' peaks need not have coincided, so they are not added. */
		sum->peak[metric] =
			fmaxf(fmaxf(sum->peak[metric], point->peak[metric]), sum->mean[metric]);
	}
	sum->discarded_bytes += point->discarded_bytes;
}
