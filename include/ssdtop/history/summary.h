/* Totals of a stream of samples: bytes moved, peaks, stalls, and whether a drive was the limit.
 * No I/O. */
#pragma once

#include "ssdtop/base/json.h"
#include "ssdtop/history/event_log.h"
#include "ssdtop/history/game_log.h"
#include "ssdtop/model/machine.h"

#define SUMMARY_MIN_S 0.5 /* for a verdict without an event */

#define SUMMARY_MAX_EVENTS 4096

/* NAN where nothing is known. */
struct device_summary {
	char name[DEVICE_NAME_SIZE];
	double read_bytes, written_bytes, discarded_bytes;
	double peaks[METRIC_COUNT];
	struct read_totals reads;
	bool is_drive;
	bool may_hide_busy; /* a long interval held enough work for a busy second */
	/* Busy: requests were in flight much of the time, or it was near its ceiling. */
	double busy_s, longest_busy_s;
	double latest_busy_s; /* the current busy period */
};

struct summary {
	double interval_s;
	uint64_t sample_count;
	double started_s, started_unix_s, duration_s; /* 0 before the first sample */
	/* Physical drives, each byte once. NAN if none has counters. */
	double read_bytes, written_bytes, peak_read_bytes_per_s, peak_write_bytes_per_s;
	struct device_summary *devices;
	size_t device_count;
	struct event_log *events;
	struct game_log *game_log;
	const struct game_report *game; /* after summary_judge_game(); NULL: none */
	struct arena *arena;
};

enum summary_verdict {
	SUMMARY_UNKNOWN, /* nothing was seen, but not everything was watched */
	SUMMARY_NEVER_THE_LIMIT,
	SUMMARY_BUSY, /* no slowdown, but a drive was saturated */
	SUMMARY_SLOWED,
	SUMMARY_STALLED,
};

void summary_start(struct summary *summary, double interval_s, size_t max_events);
void summary_add(struct summary *summary, const struct machine *machine,
		 const struct sample *sample);
void summary_judge_game(struct summary *summary); /* once all samples and frames are added */
void summary_release(struct summary *summary);    /* accepts a zeroed one */

enum summary_verdict summary_verdict(const struct summary *summary);

/* False for a sample too short for reliable rates, as the last one may be. */
bool summary_takes_peaks(const struct summary *summary, const struct sample *sample);

/* Whether every slowdown, or else the busiest device, was a drive that the game had no file on. */
bool summary_spares_game(const struct summary *summary);

/* The one that was busy the longest, and one that may have been. NULL if there is none. */
const struct device_summary *summary_busiest(const struct summary *summary);
const struct device_summary *summary_maybe_busy(const struct summary *summary);
