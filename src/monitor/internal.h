/* What the files of src/monitor share. */
#pragma once

#include "ssdtop/model/process.h"
#include "ssdtop/model/sample.h"
#include "ssdtop/monitor/counters.h"
#include "ssdtop/monitor/discovery.h"
#include "ssdtop/sys/sysfile.h"

/* discovery.c: the steps that turn the probed machine into the one that is shown. */

/* `earlier`, unless NULL, is a scan to compare the error counts with. */
void discovery_finish(struct machine *machine, const struct discovery_options *options,
		      const struct machine *earlier);

/* meter.c: mean latency from counters that the kernel prints in whole milliseconds. A run of
 * intervals is off by less than 1 ms in total, so earlier ones are added until that is
 * negligible. */

#define LATENCY_MIN_TOTAL_MS 20 /* for an error below 5 % */

struct latency_run {
	double requests, time_ms;
};

/* Newest first. All but the newest hold at least 1 ms, so there are always enough. */
struct latency_window {
	struct latency_run runs[LATENCY_MIN_TOTAL_MS + 1];
};

/* Adds an interval and returns its mean latency. Never 0: NAN without requests, and until the
 * device has counted its first millisecond. */
double latency_next_us(struct latency_window *window, const struct request_counts *interval);

/* pause.c: finds pauses, the times when a device had requests in flight and completed none. */

/* One read of the counters, made between `before_s` and `after_s`. */
struct counter_poll {
	struct io_counts change; /* since the previous poll */
	double before_s, after_s;
	double late_s; /* after it was due */
};

/* What counts as a pause on one device. */
struct pause_policy {
	bool finds_short; /* those below LONG_PAUSE_S */
	bool polls_fast;  /* while it is being read */
	bool can_sleep;
	double unseen_s; /* without fast polls; 0 for an array, whose drives have their own */
};

/* `drive` is NULL for an array. */
struct pause_policy pause_policy_of(const struct drive *drive, double interval_s);

/* Decaying sums over the poll gaps without a pause. */
struct usual_load {
	double requests, busy_s, queue_s, reads, read_time_s;
};

struct short_pause {
	double from_s, until_s; /* both 0: none */
	double idle_before_s;
	double proven_s; /* a read waited at least this long */
	double max_s;    /* and none longer than this */
};

#define MAX_PAUSE_GROUPS 32 /* per interval; the last absorbs any more */
#define PAUSE_POLL_PERIOD_S 0.02

/* Starts zeroed. */
struct pause_finder {
	bool has_polled;
	double polled_s;
	uint64_t in_flight, miscounted; /* at the last poll; how many of them are not real */
	double completion_from_s, completion_until_s; /* the last poll gap with a completion */
	double latencies_ms[2];                       /* mean of the last two such gaps */
	double recent_busy_s, recent_requests;        /* decaying sums */

	bool is_waiting;                        /* requests are in flight and none completes */
	double waiting_from_s, waiting_until_s; /* the part that the polls prove */
	uint64_t initial_waiting;               /* requests in flight when the wait began */
	double observed_wait_s;                 /* summed over all requests */

	/* For short pauses. */
	struct usual_load usual;
	struct counter_poll onset; /* the last poll that was not within a wait */
	double onset_gap_s;
	double late_s;       /* of the polls from `onset` on */
	double fast_until_s; /* 0 before the first read */
	bool has_completed;
	bool was_pause, were_reads_slow; /* in the last gap with completions; with reads */
	struct short_pause undecided;

	/* Since the last pause_take(). */
	struct pause_sample found;
	double slowest_read_s;
	double visible_s;  /* the shortest freeze that would have been found; 0 without reads */
	double unproven_s; /* the longest that may have happened and was not */
	struct pause_group groups[MAX_PAUSE_GROUPS];
};

void pause_update(struct pause_finder *finder, const struct pause_policy *policy,
		  const struct counter_poll *poll);

/* Whether to poll at the rate of event_fast_polls_per_interval(). */
bool pause_needs_fast_polls(const struct pause_finder *finder);

/* Whether to poll every PAUSE_POLL_PERIOD_S, so that later requests do not blur a pause's
 * length. */
bool pause_may_end_soon(const struct pause_finder *finder);

/* Sets the device's `pause`, `slowest_read_us` and `visible_freeze_ms`. */
void pause_take(struct pause_finder *finder, struct device_sample *device);

/* short_pause.c: pauses too short for the polls alone to prove. */

/* A flush is left out, as its time is also in the write that asked for it. */
static inline struct request_counts completions(const struct io_counts *change)
{
	return (struct request_counts){
		.requests =
			change->read.requests + change->write.requests + change->discard.requests,
		.bytes = change->read.bytes + change->write.bytes,
		.time_ms = change->read.time_ms + change->write.time_ms + change->discard.time_ms,
	};
}

/* The pause of at least `min_s` that ended before `poll`, which the finder has not yet taken in. */
struct short_pause short_pause_find(const struct pause_finder *finder,
				    const struct counter_poll *poll, double min_s);

void usual_load_add(struct usual_load *usual, const struct io_counts *change);
bool usual_load_has_faster_reads(const struct usual_load *usual, const struct io_counts *change);

/* meter.c: turns counter differences into a sample. No I/O. */

/* One moment, by three clocks. */
struct timestamps {
	double time_s;  /* since monitoring began; includes suspend */
	double awake_s; /* excludes suspend */
	double unix_time_s;
};

/* One drive or array. */
struct meter {
	char name[DEVICE_NAME_SIZE];
	bool physical;
	struct pause_policy pause_policy;
	size_t *members; /* an array's active drives, as indexes of earlier meters */
	size_t member_count;

	/* Accumulated over the current interval. */
	enum counter_state state;
	struct io_counts change;
	bool first, has_polled;

	/* Carried from one interval to the next. */
	struct latency_window read_latency, write_latency;
	uint64_t previous_in_flight;
	struct pause_finder pauses;
};

/* Adds one poll to the current interval. */
void meter_add(struct meter *meter, enum counter_state state, const struct counter_poll *poll);

/* `sample->devices` must have room for every meter. */
void meters_measure(struct meter *meters, size_t meter_count, struct timestamps start,
		    struct timestamps end, struct sample *sample);

/* From /etc/passwd alone, as a directory service may hang; else the number. */
void user_name(int64_t uid, char name[USER_NAME_SIZE]);
