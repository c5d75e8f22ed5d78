/* What every drive and array did in one interval. The screen and `watch` consume these. */
#pragma once

#include "ssdtop/model/event.h"
#include "ssdtop/model/game.h"
#include "ssdtop/model/latency_buckets.h"
#include "ssdtop/model/smart.h"
#include "ssdtop/model/transfer.h"

#include <stdbool.h>
#include <stdint.h>

/* Of completed requests. */
struct request_counts {
	uint64_t requests, bytes, time_ms;
};

/* The counters in a block device's `stat` file, or their change between two polls. */
struct io_counts {
	struct request_counts read, write, discard, flush;
	uint64_t busy_ms;   /* with any request in flight, in whole jiffies */
	uint64_t queue_ms;  /* summed over all requests */
	uint64_t in_flight; /* at the later poll; not a difference */
};

/* From the text of a `stat` file. Fields that an older kernel lacks are 0. */
bool io_counts_parse(const char *text, struct io_counts *counts);

/* Handles fields that wrap at 32 bits. False if the counters went backwards, which means that
 * another device has taken the name. */
bool io_counts_subtract(const struct io_counts *now, const struct io_counts *before,
			struct io_counts *change);

void io_counts_add(struct io_counts *sum, const struct io_counts *more);

/* A histogram of traced requests' latency, from issue to completion. Zeroed, it is empty. */
struct latencies {
	uint64_t requests, max_ns;
	uint64_t buckets[LATENCY_BUCKETS];
};

struct traced_requests {
	struct latencies kinds[REQUEST_KIND_COUNT];
};

const char *request_kind_name(enum request_kind kind); /* "read" */

double latency_bucket_middle_ns(int bucket);

void latencies_merge(struct latencies *into, const struct latencies *from);

/* NAN without requests. `share` is 0.99 for the 99th percentile, and 1 for the maximum. */
double latencies_percentile_us(const struct latencies *latencies, double share);

/* The percentiles that ssdtop reports. */
enum { PERCENTILE_50, PERCENTILE_99, PERCENTILE_999, PERCENTILE_MAX, PERCENTILE_COUNT };

extern const struct percentile {
	const char *title, *key;
	double share;
} percentiles[PERCENTILE_COUNT];

enum metric {
	METRIC_READ_BYTES_PER_S,
	METRIC_WRITE_BYTES_PER_S,
	METRIC_DISCARD_BYTES_PER_S,
	METRIC_READ_IOPS,
	METRIC_WRITE_IOPS,
	METRIC_READ_LATENCY_US, /* means; NAN without requests */
	METRIC_WRITE_LATENCY_US,
	METRIC_QUEUE_DEPTH,  /* the mean number of requests in flight */
	METRIC_BUSY_PERCENT, /* of the time, with any in flight; 100 is not saturation */
	METRIC_COUNT,
};

enum counter_state {
	COUNTERS_NEW, /* first read: no rates yet */
	COUNTERS_OK,
	COUNTERS_OFF, /* queue/iostats is 0 */
	COUNTERS_UNREADABLE,
};

/* Why the last attempt to read health data failed. An earlier reading may still be known. */
enum health_status {
	HEALTH_OK,
	HEALTH_UNSUPPORTED,
	HEALTH_USB_BRIDGE,
	HEALTH_NEEDS_ROOT,
	HEALTH_ASLEEP,
	HEALTH_MAY_BE_ASLEEP, /* an idle hard disk; only root can query its power mode */
	HEALTH_NOT_LIVE,
	HEALTH_UNDER_TEST,
	HEALTH_WAITING, /* a command is in flight */
	HEALTH_FAILED,
	HEALTH_STATUS_COUNT,
};

/* A drive's latest reading, which may be old. NAN where unknown. */
struct thermal_sample {
	double celsius, warning_celsius, critical_celsius;
	double threshold_celsius; /* at which an NVMe drive starts to throttle; 0: unknown */
	double age_s;
	bool is_resetting;  /* its controller is not live */
	bool was_asked;     /* ssdtop sent it a command, or waited for one, in this interval */
	bool is_throttling; /* its throttle time counter just rose; needs root */
	enum health_status status;
};

struct smart_sample {
	const struct smart *latest; /* NULL before the first reading */
	double age_s;
	enum health_status status;
};

/* The filesystems on a drive or an array, as df counts them. NAN where unknown. */
struct space_sample {
	double used_bytes, total_bytes; /* the total leaves out what is reserved for root */
	double fullest_percent;         /* of any one writable filesystem */
};

#define SPACE_FULL_PERCENT 90

/* One filesystem, however often it is mounted. A ZFS pool counts as one. */
struct filesystem_space {
	char name[DEVICE_NAME_SIZE]; /* the mount_top() of its mounts */
	double used_bytes, available_bytes;
};

struct filesystem_list {
	const struct filesystem_space *items; /* those that have answered */
	size_t count;
};

double filesystem_used_percent(const struct filesystem_space *filesystem);

/* Of the whole machine. NAN where unknown. */
struct system_sample {
	double dirty_bytes, writeback_bytes;              /* page cache: dirty, and being written */
	double some_waiting_percent, all_waiting_percent; /* I/O pressure (PSI) in the interval */
	double dirtied_bytes_per_s;                       /* rate at which page cache is dirtied */
	double dirty_limit_bytes; /* above this, the kernel throttles writers */
};

#define ERROR_TEXT_SIZE 256

enum tracing_state { TRACING_OFF, TRACING_STARTING, TRACING_ON, TRACING_FAILED };

struct tracing_sample {
	enum tracing_state state;
	char error[ERROR_TEXT_SIZE]; /* why it failed, and how to fix that */
};

/* The latency probe's reads in the interval. */
struct probe_sample {
	char device[DEVICE_NAME_SIZE]; /* empty: it is off */
	char dir[128];                 /* of its file; empty until that is written */
	char error[ERROR_TEXT_SIZE];   /* why it cannot run, and how to fix that */
	double mean_us, slowest_us;    /* the slowest may still be in flight */
};

/* A pause is a time with requests in flight and no completions. A group is one long pause, or
 * several less than PAUSE_GROUP_GAP_S apart. */
struct pause_group {
	double from_s, until_s;
	float longest_s;
	float idle_before_s; /* how long the drive was idle before the first pause */
	int ended_count;     /* pauses that have ended */
	bool held_reads;     /* reads were among the delayed requests */
};

#define PAUSE_GROUP_GAP_S 1.0

/* The pauses found by polling within the interval. */
struct pause_sample {
	bool was_silent;                  /* a pause of any length was seen, or ended */
	bool is_ongoing;                  /* the last group has not ended */
	bool is_undecided;                /* the next poll may confirm a pause that has ended */
	const struct pause_group *groups; /* valid until the next poll */
	size_t group_count;
	double wake_up_s; /* upper bound on the time spent waking from power-saving states */
};

struct device_sample {
	char name[DEVICE_NAME_SIZE];
	enum counter_state state;
	bool first;                  /* a new device: earlier samples of this name were another's */
	double values[METRIC_COUNT]; /* NAN: unknown */
	struct io_counts counts;     /* the source of `values`; all 0 unless COUNTERS_OK */
	struct io_counts since_boot; /* or since hot-plug; live samples only */
	struct pause_sample pause;
	double slowest_read_us;   /* a lower bound that the counters prove; 0: none */
	double visible_freeze_ms; /* a freeze that held up a read this long is a stall; 0: unknown
				   */
	const double *peaks;      /* max of each value, if merged from several samples; else NULL */
	struct thermal_sample thermal;
	struct smart_sample smart;
	struct space_sample space;
	const struct traced_requests *traced; /* completed in the interval; NULL: not traced */
};

/* A poll this late counts as unwatched time, whatever the counters say. */
#define UNWATCHED_DELAY_S 0.5

struct sample {
	double time_s; /* interval's end, since monitoring began; includes suspend */
	double unix_time_s;
	double interval_s;  /* the time that the rates cover */
	double unwatched_s; /* the part not polled: process stopped, or system suspended */
	struct device_sample *devices;
	size_t device_count;
	/* Physical drives only, so each byte counts once. NAN if none has values. */
	double total_read_bytes_per_s, total_write_bytes_per_s;
	struct system_sample system;
	struct tracing_sample tracing;
	struct probe_sample probe;
	struct process_list processes;
	struct transfer_list transfers;
	struct filesystem_list filesystems; /* live samples only */
	struct game_sample game;
	struct event_list ended, ongoing; /* each event appears in `ended` exactly once */
};

const struct device_sample *sample_device(const struct sample *sample, const char *name);

/* The lowest limit that the drive reports, or NAN. */
double thermal_limit_celsius(const struct thermal_sample *thermal);

/* An empty sample with all values NAN. `devices` is the storage for its devices. */
struct sample sample_unknown(struct device_sample *devices);

/* A device sample with all values NAN. */
struct device_sample device_sample_unknown(const char *name, enum counter_state state);

/* Adds a drive's known rates to the totals, which start as NAN. */
void sample_add_to_total(struct sample *sample, const struct device_sample *drive);
