/* What the files of src/history share. */
#pragma once

#include "ssdtop/history/copy.h"
#include "ssdtop/history/history.h"

/* history.c */

/* A device's traced requests of one kind, oldest first. A tick without requests has no entry. */
struct latency_series {
	struct packed_histogram **histograms;
	size_t count, capacity;
};

struct device_history {
	char name[DEVICE_NAME_SIZE];
	int64_t seen_tick;
	struct series *metrics; /* NULL if a replay added the device for its temperatures only */
	struct latency_series latencies[REQUEST_KIND_COUNT];
	struct temperature_series temperatures;
};

struct history {
	struct history_options options;
	int top_tier;
	int64_t start_tick, last_tick;
	double unix_offset_s;
	struct device_history *devices;
	size_t device_count;
	struct event_log *events;
	bool has_latencies;
	int64_t latency_first_tick, latency_compacted_tick;
	/* See history_set_detail(). */
	const struct history *detail;
	bool has_every_step, detail_covers_view;
};

struct history *history_copy(const struct history *history); /* not of a replay's */

/* `hint` is as for NAMED_FIND. */
struct device_history *history_find_device(const struct history *history, const char *name,
					   size_t hint);
struct device_history *history_find_or_add_device(struct history *history, const char *name,
						  size_t hint);

/* latencies.c */

void history_append_latencies(struct history *history, struct device_history *device,
			      const struct traced_requests *traced);
void history_compact_latencies(struct history *history); /* if it is due */
struct latency_series latency_series_copy(const struct latency_series *series);
void latency_series_clear(struct latency_series *series);

/* temperatures.c */

struct temperature_series temperature_series_copy(struct temperature_series series);
void temperature_series_clear(struct temperature_series *series);

/* series.c: the metrics of one device.
 *
 * Tier N is made of points of 2^N ticks. Tier 0 holds the newest HISTORY_POINTS ticks. Each further
 * tier takes what falls out of the one before and so reaches twice as far back with half as many
 * points. Every tick is in exactly one tier; reading merges the finer ones as needed. */

struct series;

struct series *series_new(int top_tier, int64_t last_tick);
struct series *series_copy(const struct series *series); /* NULL stays NULL */
void series_free(struct series *series);

/* The oldest tick in `tier` or a finer one. May be negative. */
int64_t series_tier_start(int tier, int64_t last_tick);

/* Moves on to `last_tick`. The new ticks from `first_tick` on get the device's values, for
 * `tick_s` each; those before it stay unknown. */
void series_extend(struct series *series, int64_t first_tick, int64_t last_tick,
		   const struct device_sample *device, double tick_s);

/* `series` may be NULL. Ticks that are only held at a coarser step are unknown. */
struct history_point series_point(const struct series *series, int64_t first_tick,
				  int64_t step_ticks);

/* copy.c gathers this evidence as moving averages, and copy_limit.c judges it. */

/* One direction of one device. */
struct copy_flow {
	double bytes_per_s, requests_per_s;
	double depth; /* mean requests in flight */
};

struct copy_end {
	const char *name; /* NULL: there is none, or more than one */
	bool has_counters;
	struct copy_flow flow, flushes;
	double busy_share; /* of the time, in this direction */
};

/* The process that writes, from the polls of its descriptors. */
struct copy_writer {
	int poll_count; /* 0: no process is known */
	double cpu_percent;
	double wait_shares[WAIT_COUNT];
	int file_count; /* polls that found a file in hand */
	double small_file_share;
	bool reads_source;   /* and not another process, which feeds it */
	bool has_unseen_end; /* on storage whose counters are not known */
	enum write_mode mode;
};

struct copy_evidence {
	struct copy_end source, target;
	struct copy_writer writer;
	double issued_bytes_per_s; /* by the program, to RAM or to the target */
	bool has_stopped;          /* it issues no more */
	bool is_unfinished;        /* its file had seconds to go when it was last seen */
	bool is_buffered;
	double owed_bytes;      /* issued, and not yet seen on the target */
	bool has_backlog;       /* pages have been under writeback for a while */
	bool is_throttled;      /* RAM holds all that the kernel allows */
	bool is_filling_ram;    /* quickly, so that the target's turn is about to come */
	double waiting_percent; /* I/O pressure, or NAN */
};

/* copy_limit.c */

/* Whether `part` is the drive or array `whole`, or one of its members. */
bool device_is_part_of(const struct machine *machine, const char *part, const char *whole);

struct copy_cause copy_find_cause(const struct machine *machine,
				  const struct copy_evidence *evidence, struct event_list ongoing);
