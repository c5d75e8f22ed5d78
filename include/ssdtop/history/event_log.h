/* The events of a stream of samples, in fixed memory. */
#pragma once

#include "ssdtop/base/memory.h"
#include "ssdtop/model/sample.h"

struct logged_event {
	struct event event;
	bool is_ongoing;
};

/* What the reads of one device, or of all, could show. Zeroed, there were none. */
struct read_totals {
	double read_s;                        /* the samples with reads */
	double slowest_us, slowest_traced_us; /* a lower bound from the counters; exact */
	bool has_untraced;
	char slowest_device[DEVICE_NAME_SIZE];
	/* The range of the samples' visible_freeze_ms, and for how long it was at its min. */
	double min_visible_ms, max_visible_ms, at_min_s;
};

/* Adds one sample of these devices. */
void read_totals_add(struct read_totals *totals, const struct device_sample *devices, size_t count,
		     double interval_s);

/* NAN if unknown. It is exact unless `has_untraced`, and then a lower bound. */
double read_totals_slowest_us(const struct read_totals *totals);

/* The shortest freeze that could be seen at best, or at worst. NAN without reads. */
double read_totals_visible_ms(const struct read_totals *totals, double interval_s, bool at_worst);

/* Since the first sample, including evicted events. */
struct event_totals {
	double watched_s, unwatched_s;
	char device_without_counters[DEVICE_NAME_SIZE]; /* one that had no counters for a while, or
							   empty */
	uint64_t counts[EVENT_KIND_COUNT];
	struct read_totals reads;
	struct event longest_stall, latest_stall_or_spike; /* id 0: none */
};

struct event_log;

/* Past `max_events`, the least severe of the older half is evicted. Ongoing events and the worst
 * of each kind go last. */
struct event_log *event_log_new(size_t max_events);
struct event_log *event_log_copy(const struct event_log *log);
void event_log_free(struct event_log *log); /* accepts NULL */

void event_log_add(struct event_log *log, const struct sample *sample);

size_t event_log_count(const struct event_log *log);
const struct logged_event *event_log_at(const struct event_log *log, size_t age); /* 0: newest */
const struct event_totals *event_log_totals(const struct event_log *log);

/* All events: ongoing ones and the worst of each kind, then stalls, spikes, other slowdowns and
 * the rest, each with the longest first. A stall ranks by its longest pause. */
const struct logged_event **event_log_by_severity(struct arena *arena, const struct event_log *log);
void event_log_sort_by_start(const struct logged_event **items, size_t count);

/* The unwatched time that ended after `from_s` and by `until_s`. */
double event_log_unwatched_s(const struct event_log *log, double from_s, double until_s);
