/* Event detection: detector.c keeps a device_state for each drive and array, and passes every
 * sample to one small detector for each kind of event. No I/O. man/ssdtop-events.7 gives the rules.
 *
 * Times ending in from_s or until_s are on the clock of sample.time_s. Every state struct starts
 * zeroed. */
#pragma once

#include "ssdtop/base/text.h"
#include "ssdtop/base/units.h"
#include "ssdtop/model/machine.h"
#include "ssdtop/model/sample.h"

#include <math.h>

/* One step of an exponential moving average. */
static inline void update_mean(double *mean, double value, double weight)
{
	*mean += (value - *mean) * weight;
}

/* baseline.c: a drive's normal latency under each of its recent kinds of load. */

#define BASELINE_LOADS 8

enum request_class { CLASS_READ, CLASS_WRITE, CLASS_FLUSH, CLASS_COUNT };

/* An I/O pattern, and the mean latency that the drive had under it. */
struct load {
	double shares[CLASS_COUNT];      /* fraction of all requests */
	double sizes_bytes[CLASS_COUNT]; /* mean request size */
	double depth, min_depth;         /* mean queue depth while busy, and its lower bound */
	double latency_us;
};

struct load_history {
	struct load load;
	double observed_s, last_seen_s;
};

struct baseline {
	struct load_history loads[BASELINE_LOADS];
};

/* At least one read or write must have completed in the interval. */
struct load baseline_load_of(const struct io_counts *counts, double interval_s);

/* The max latency expected for `load`; INFINITY if no comparable load has been seen. */
double baseline_expected_us(const struct baseline *baseline, const struct load *load, double now_s);

void baseline_learn(struct baseline *baseline, const struct load *seen, double interval_s,
		    double now_s);

/* event_queue.c: collects the detectors' events for the next sample. */

/* The time span of an event in progress, or of a candidate that has not been reported yet. */
struct episode {
	bool is_open;
	double from_s, until_s;
	uint64_t id; /* 0 until it is reported */
	double unix_offset_s;
	bool is_long_lasting; /* has reached LONG_LASTING_S */
};

struct event_vector {
	struct event *items;
	size_t count, capacity;
};

struct event_queue {
	double now_s, interval_s, unix_offset_s; /* of the latest sample */
	uint64_t last_id;
	struct event_vector ongoing, ended, delivered;
};

void event_queue_begin(struct event_queue *queue, const struct sample *sample);
void event_queue_deliver(struct event_queue *queue, struct sample *sample);
void event_queue_release(struct event_queue *queue);

/* Returns a new event for the caller to fill in, valid until the next call. Call it once per sample
 * while the episode lasts. `is_over` ends the event and zeroes the episode. */
struct event *event_queue_add(struct event_queue *queue, struct episode *episode,
			      enum event_kind kind, const char *device, bool is_over);

/* Opens the episode at the start of the latest interval, or else extends it to its end. */
void episode_extend(struct episode *episode, const struct event_queue *queue);

static inline double episode_length_s(const struct episode *episode)
{
	return episode->until_s - episode->from_s;
}

/* Appends to a char array, such as an event's text. */
#define APPEND(field, ...) text_append(field, sizeof(field), __VA_ARGS__)

/* context.c: gathers what else happened during an event, and infers a cause from it. */

#define EVENT_CONTEXT_PROCESSES 6

struct device_state;

/* Discards over a span of time. */
struct burst {
	double from_s, until_s, bytes;
	double time_ms; /* that its discards took, added up */
};

struct event_context {
	double duration_s;
	struct io_counts counts;
	double all_read_bytes, all_written_bytes;               /* on all physical drives */
	double prior_read_bytes_per_s, prior_write_bytes_per_s; /* before the event */
	double unwritten_bytes, writeback_bytes; /* peak dirty + writeback; peak writeback */
	double hot_celsius, limit_celsius;       /* 0 unless near its limit */
	double warm_celsius;  /* 0 unless an NVMe drive may have been throttling below that */
	double idle_before_s; /* of a stall */
	struct burst trim;    /* the largest that may be the cause */
	char syncing_array[DEVICE_NAME_SIZE], sync_action[16]; /* empty if none */
	bool happens_without_trim; /* recent stalls like this one followed no TRIM */
	bool is_slow_medium;       /* may take seconds to wake up */
	bool link_was_full, link_changed, was_sensor_read, was_resetting, was_throttling;
	struct process_sample
		processes[EVENT_CONTEXT_PROCESSES]; /* the rate fields hold total bytes */
	size_t process_count;
};

/* Adds the latest interval. */
void event_context_add(struct event_context *context, const struct device_state *state,
		       const struct sample *sample);

/* Call this after the event's last interval too: the kernel counts a TRIM piece by piece. */
void event_context_add_trim(struct event_context *context, const struct device_state *state,
			    const struct episode *episode);

/* Copies the busiest processes into the event. */
void event_context_set_processes(const struct event_context *context, struct event *event);

/* Also sets the cause, appends it to the event's text, and writes the evidence. */
void event_context_explain(const struct event_context *context, struct event *event);

/* Each detector's state for one drive or array. */

#define TRIM_WINDOW_S 4

struct trim_state {
	struct episode episode;
	struct burst seconds[TRIM_WINDOW_S]; /* ring buffer, one slot per second */
	struct burst burst;                  /* the latest */
	double last_active_s;                /* when discards last ran or may have been queued */
	struct event_context context;
};

struct stall_state {
	struct episode episode;
	struct event_context context;
	double longest_s; /* of its pauses */
	int ended_count;  /* pauses that have ended */
	bool is_ongoing;
	struct burst last_trim; /* this and the next two: of the last stall reported */
	double last_until_s, last_longest_s;
};

/* Recent stalls that no TRIM explains. */
struct stall_history {
	int count;
	double until_s, longest_s;
};

/* A window of one or more sample intervals, with enough requests for a meaningful mean. */
struct spike_window {
	double length_s, slowdown;
};

struct spike_state {
	struct episode episode;
	struct event_context context;
	struct baseline baseline;
	struct io_counts pending, slow_counts; /* of the window being filled; of all slow windows */
	double pending_s, pending_wake_up_s;
	struct spike_window first, last;   /* of the slow windows */
	struct spike_window before, after; /* their neighbours */
	double slow_from_s, slow_until_s;  /* from `first` to `last` */
	double slow_s;
	double log_slowdown_s, log_expected_us_s; /* time-weighted sums, for geometric means */
	double normal_s, unevaluated_s;           /* since the last slow window */
	double follows_stall_s;                   /* the length of a stall that led into it */
	bool became_baseline;                     /* lasted so long that it is the new normal */
	bool has_starved_reads; /* the slow requests are reads behind heavy writes */
};

/* `fast_` describes the writes before the drop, and `slow_` those after it. */
struct cliff_state {
	struct episode episode;
	struct event_context context;
	double fast_s, fast_bytes, fast_bytes_per_s, fast_depth, fast_size_bytes;
	double fast_busy_share;
	double fast_others_per_write; /* reads and flushes */
	double slow_s, slow_bytes, recovered_s, idle_s;
	double unlike_s; /* slow, but under another load than when it was fast */
};

struct thermal_state {
	struct episode throttle, reset;
	double max_celsius, limit_celsius;
	bool is_reported_by_drive, is_past_threshold;
};

struct lag_state {
	struct episode episode;
	char array[DEVICE_NAME_SIZE];
	double rounds, latency_us, next_slowest_us;
	struct episode round; /* arrays only: the current comparison period */
};

struct device_state {
	char name[DEVICE_NAME_SIZE];

	/* From the machine. */
	const struct drive *drive;   /* NULL for an array */
	const struct array *syncing; /* a resyncing array: this one, or one that uses this drive */
	struct device_state **members;   /* an array's member drives */
	struct io_counts *member_counts; /* of each member, in the current round */
	size_t member_count;
	int known_gen; /* PCIe generation, ignoring power saving at idle */
	bool gen_seen_under_load;
	double link_downgraded_s;

	/* Of the latest interval. */
	const struct device_sample *latest;
	bool shares_full_link;
	double last_waiting_s; /* when requests were last in flight with none completing */
	double sensor_read_s;  /* the end of the last interval in which ssdtop read its sensor */
	double sampled_s, mean_read_bytes_per_s, mean_write_bytes_per_s;

	struct trim_state trim;
	double slower_s; /* how long latency has been even mildly above the baseline */
	struct stall_state stall;
	struct stall_history stall_history;
	struct spike_state spike;
	struct cliff_state cliff;
	struct thermal_state thermal;
	struct lag_state lag;
};

/* Each `_update` needs a sample with valid counters. Each `_end` reports an open event as over. */
void trim_update(struct device_state *state, const struct sample *sample,
		 struct event_queue *queue);
void trim_end(struct device_state *state, struct event_queue *queue);
void stall_update(struct device_state *state, const struct sample *sample,
		  struct event_queue *queue);
void stall_end(struct device_state *state, struct event_queue *queue);
void spike_update(struct device_state *state, const struct sample *sample,
		  struct event_queue *queue);
void spike_end(struct device_state *state, struct event_queue *queue);
void cliff_update(struct device_state *state, const struct sample *sample,
		  struct event_queue *queue);
void cliff_end(struct device_state *state, struct event_queue *queue);

/* Works without valid counters. */
void thermal_update(struct device_state *state, struct event_queue *queue);
void thermal_end(struct device_state *state, struct event_queue *queue);

/* Call lag_compare() for each array, then lag_report() for each drive. */
void lag_compare(struct device_state *array_state, const struct array *array,
		 struct event_queue *queue);
void lag_report(struct device_state *state, struct event_queue *queue);
void lag_end(struct device_state *state, struct event_queue *queue);

/* Whether the last TRIM burst is recent enough to explain an event that starts at `from_s`. */
bool trim_is_recent(const struct device_state *state, double from_s);

/* Whether the drive was mostly busy with large writes. */
bool cliff_is_bulk_write(const struct io_counts *counts, double interval_s);

/* The drive's throttling threshold if it reports one, or else its temperature limit. */
double thermal_throttle_celsius(const struct thermal_sample *thermal);
bool thermal_is_near_limit(const struct device_state *state);
bool thermal_is_warm(const struct device_state *state); /* NVMe, threshold unknown: may throttle */

/* changes.c: instantaneous events, from the differences between two machine snapshots. */

void changes_report_hotplug(const struct drive *drive, bool is_present, struct event_queue *queue);

/* `state->drive` is already the new one. If `before` is NULL, only records the link. */
void changes_report_link(struct device_state *state, const struct drive *before,
			 struct event_queue *queue);

void changes_report_arrays(const struct machine *before, const struct machine *now,
			   struct event_queue *queue);

/* detector.c: the interface for the rest of the monitor. */

struct detector;

/* A machine must stay valid until detector_set_machine() has been called with the next. */
struct detector *detector_new(const struct machine *machine);
void detector_free(struct detector *detector); /* accepts NULL */

/* Differences from the previous machine are reported with the next sample. */
void detector_set_machine(struct detector *detector, const struct machine *machine);

/* Sets the sample's `ended` and `ongoing`, valid until the next call. Its devices must be the
 * machine's drives, then its arrays. */
void detector_update(struct detector *detector, struct sample *sample);

/* links.c: saturated links, either shared or slower than their one drive. */

struct link_watch {
	const char *id;
	char device[DEVICE_NAME_SIZE]; /* a node's name, or its one drive's */
	const char *description;
	double ceiling_bytes_per_s;
	bool is_shared;
	struct device_state **drives;
	size_t drive_count;

	struct episode episode;
	double full_s, full_bytes;
	size_t max_active_drives;
};

struct link_list {
	struct link_watch *items;
	size_t count;
};

/* Lists the links to watch. Open events carry over from unchanged `old` links; the others end. */
struct link_list links_find(struct arena *arena, const struct machine *machine,
			    struct device_state *drives, struct link_list old,
			    struct event_queue *queue);

void links_update(struct link_list links, struct event_queue *queue);
