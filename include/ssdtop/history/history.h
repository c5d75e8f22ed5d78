/* All time series of a stream of samples, in bounded memory: each device's metrics, traced
 * latencies and temperatures, and the events. Recent samples are kept as they came, older ones are
 * merged. No I/O.
 *
 * Time is counted in ticks: tick N is the interval that ends near time_s = N * interval_s. */
#pragma once

#include "ssdtop/history/event_log.h"
#include "ssdtop/model/machine.h"
#include "ssdtop/model/sample.h"

/* At every step, this many of the newest points are held, as far back as the span goes. */
#define HISTORY_POINTS 1024
/* The span of a history without a `span_s`. */
#define HISTORY_MAX_TICKS (1 << 23)

struct history_options {
	double interval_s;
	/* 0, for a recording: back to the start, also for a device that was replaced. */
	double span_s;
	size_t max_events;        /* 0: no event log */
	size_t max_latency_bytes; /* past this, the oldest traced latencies go; 0: none are kept */
	bool keeps_departed;      /* every removed device, not just the last few */
};

struct history;

struct history *history_new(const struct history_options *options);
void history_free(struct history *history); /* accepts NULL */

void history_add(struct history *history, const struct sample *sample);

const struct event_log *history_events(const struct history *history);

/* Time */

/* The tick that a sample ends on, after one that ended on `before`. */
int64_t history_tick_of(const struct sample *sample, double interval_s, int64_t before);

int64_t history_first_tick(const struct history *history); /* the oldest still held */
int64_t history_last_tick(const struct history *history);  /* 0 before the first sample */

/* By the wall clock of the last sample: setting the clock shifts the whole history. */
double history_unix_time_s(const struct history *history, int64_t tick);

/* The smallest step, a power of two in ticks, at which `tick` can be read. */
int64_t history_finest_step(const struct history *history, int64_t tick);

/* Metrics */

/* Some ticks of one device, merged. Values are NAN where unknown. */
struct history_point {
	float mean[METRIC_COUNT]; /* latencies are weighted by requests */
	float peak[METRIC_COUNT]; /* the max of the samples, so that zooming out keeps spikes */
	float discarded_bytes;    /* 0 without a TRIM */
};

/* Fills `points`, oldest first. Each covers `step_ticks`, a power of two, from a multiple of it,
 * so a graph's columns do not shimmer as it scrolls; the last one holds `last_tick`.
 * `name` is a drive or an array. */
void history_read(const struct history *history, const char *name, int64_t last_tick,
		  int64_t step_ticks, struct history_point *points, size_t point_count);

/* Adds another device's point for the same ticks. */
void history_point_add(struct history_point *sum, const struct history_point *point);

/* A sample's mean hides a short stall. Raises the peak latency to the stall's longest pause: that
 * of reads, unless there were only writes. */
void history_point_add_stall(struct history_point *point, const struct event *stall);

/* Traced latencies */

/* Adds the requests that completed in these ticks, both included, to `sum`. */
void history_read_latencies(const struct history *history, const char *name, enum request_kind kind,
			    int64_t first_tick, int64_t last_tick, struct latencies *sum);

/* Temperatures: about an hour of readings. They are few and irregular, so they have no ticks. */

struct temperature_point {
	float time_s, celsius;
};

struct temperature_series {
	struct temperature_point *points; /* oldest first */
	size_t count;
};

struct temperature_series history_temperatures(const struct history *history, const char *name);
bool history_has_temperatures(const struct history *history);

/* The latest reading up to that time, or NULL. */
const struct temperature_point *history_temperature_at(const struct history *history,
						       const char *name, double time_s);

/* Export */

/* A copy of a live history that shares no memory with it, so another thread can export it.
 * `latest` is the last sample that was added; it supplies the devices and whatever is not a
 * series. */
struct history_snapshot;

struct history_snapshot *history_snapshot_new(const struct history *history,
					      const struct machine *machine,
					      const struct sample *latest);
void history_snapshot_free(struct history_snapshot *snapshot);

/* Turns the history back into samples, oldest first, until `emit` returns false. Merged points
 * become longer samples that keep their peaks. Only the processes in events are known. */
void history_export(const struct history_snapshot *snapshot,
		    bool (*emit)(void *context, const struct sample *sample), void *context);

/* Replay. Once a whole recording has been added, parts of it are read again. */

/* Whether the samples that were added hold `tick` at that step. */
bool history_holds(const struct history *history, int64_t tick, int64_t step_ticks);

/* Makes every step readable. Points too fine for `history` then come from `detail`, a history of a
 * part of the same samples, or NULL; where that lacks them too, coarser ones stand in. Traced
 * latencies all come from one of the two: from `detail` if it `covers_view`. */
void history_set_detail(struct history *history, const struct history *detail, bool covers_view);

/* Temperatures are kept only for the last hour, so a replay rewinds them to a snapshot and adds
 * those of the samples up to its cursor. */
struct temperature_snapshot;

struct temperature_snapshot *history_save_temperatures(const struct history *history);
void history_restore_temperatures(struct history *history,
				  const struct temperature_snapshot *snapshot);
void history_add_temperatures(struct history *history, const struct sample *sample);
void temperature_snapshot_free(struct temperature_snapshot *snapshot);
