/* Something that happened to a drive, an array or a shared link. Plain data, without pointers. */
#pragma once

#include "ssdtop/model/process.h"

enum event_kind {
	EVENT_STALL,
	EVENT_SPIKE,
	EVENT_TRIM,
	EVENT_WRITE_CLIFF,
	EVENT_LINK_FULL,
	EVENT_THROTTLE,
	EVENT_LINK_CHANGE,
	EVENT_SLOW_MEMBER,
	EVENT_ARRAY,
	EVENT_HOT_PLUG,
	EVENT_RESET,
	EVENT_KIND_COUNT,
};

enum event_cause {
	CAUSE_NONE, /* no evidence for any cause */
	CAUSE_TRIM,
	CAUSE_FLUSH,
	CAUSE_WRITEBACK,
	CAUSE_OTHER_PROCESS,
	CAUSE_HEAT,
	CAUSE_WAKE_UP,
	CAUSE_REBUILD,
	CAUSE_LINK,
	CAUSE_COUNT,
};

#define TRIM_BURST_BYTES (64 << 20) /* smaller bursts never count as a cause */
#define MAX_EVENT_PROCESSES 3

struct event {
	uint64_t id; /* from 1; unchanged when the event ends */
	enum event_kind kind;
	char device[DEVICE_NAME_SIZE];
	double started_s, started_unix_s; /* on the clocks of sample.time_s and unix_time_s */
	double duration_ms;
	double longest_pause_ms; /* of a stall, which may be several pauses; otherwise NAN */
	bool begins_to_last;     /* set once: in the first sample after it has lasted 1 s */
	enum event_cause cause;
	char text[192];         /* "nvme1n1 stalled 840 ms, during a TRIM of 31 GB" */
	char evidence[256];     /* what happened at the same time; may be empty */
	double slowdown;        /* latency / the drive's usual latency, or NAN */
	double discarded_bytes; /* of this TRIM, or the TRIM that caused it; or NAN */
	struct process_sample processes[MAX_EVENT_PROCESSES]; /* the busiest while it lasted */
	size_t process_count;
};

static inline double event_until_s(const struct event *event)
{
	return event->started_s + event->duration_ms / 1000;
}

struct event_list {
	const struct event *items;
	size_t count;
};

/* The names used in JSON. CAUSE_NONE returns NULL. */
extern const char *const event_kind_names[EVENT_KIND_COUNT], *const event_cause_names[CAUSE_COUNT];
const char *event_kind_name(enum event_kind kind);
const char *event_cause_name(enum event_cause cause);

/* A short delay, of the kind that makes a game stutter. */
static inline bool event_is_stall_or_spike(const struct event *event)
{
	return event->kind == EVENT_STALL || event->kind == EVENT_SPIKE;
}

static inline bool event_is_slowdown(enum event_kind kind)
{
	return kind != EVENT_TRIM && kind != EVENT_LINK_CHANGE && kind != EVENT_ARRAY &&
	       kind != EVENT_HOT_PLUG;
}

#define MIN_STALL_S 0.05 /* on an SSD, if it held up a read */
#define LONG_PAUSE_S 0.2 /* otherwise */
#define SURE_STALL_S 2.0 /* a pause this long is a stall even on a slow drive */

/* How often the counters are polled per sample interval, to catch short stalls. */
int event_polls_per_interval(double interval_s);

/* The same for an SSD that is being read. */
int event_fast_polls_per_interval(double interval_s);

/* The longest stall that can go undetected at this sample interval, on any drive and load. */
double event_unseen_stall_ms(double interval_s);
