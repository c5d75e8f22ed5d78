#include "ssdtop/model/event.h"

#include <math.h>

const char *const event_kind_names[EVENT_KIND_COUNT] = {
	[EVENT_STALL] = "stall",
	[EVENT_SPIKE] = "spike",
	[EVENT_TRIM] = "trim",
	[EVENT_WRITE_CLIFF] = "write-cliff",
	[EVENT_LINK_FULL] = "link-full",
	[EVENT_THROTTLE] = "throttle",
	[EVENT_LINK_CHANGE] = "link-change",
	[EVENT_SLOW_MEMBER] = "slow-member",
	[EVENT_ARRAY] = "array",
	[EVENT_HOT_PLUG] = "hot-plug",
	[EVENT_RESET] = "reset",
};

const char *event_kind_name(enum event_kind kind)
{
	return event_kind_names[kind];
}

const char *const event_cause_names[CAUSE_COUNT] = {
	[CAUSE_TRIM] = "trim",           [CAUSE_FLUSH] = "flush",
	[CAUSE_WRITEBACK] = "writeback", [CAUSE_OTHER_PROCESS] = "other-process",
	[CAUSE_HEAT] = "heat",           [CAUSE_WAKE_UP] = "wake-up",
	[CAUSE_REBUILD] = "rebuild",     [CAUSE_LINK] = "link",
};

const char *event_cause_name(enum event_cause cause)
{
	return event_cause_names[cause];
}

/* Each poll is a CPU wake-up, so a longer interval also polls less often. */
int event_polls_per_interval(double interval_s)
{
	double max_gap_s = interval_s <= 0.25 ? 0.125 : 0.25;

	return (int)ceil(interval_s / max_gap_s);
}

/* Less than MIN_STALL_S apart, so that every stall is in flight at a poll. */
int event_fast_polls_per_interval(double interval_s)
{
	return interval_s <= 0.25 ? (int)ceil(interval_s / 0.042)
				  : event_polls_per_interval(interval_s);
}

/* A stall is detected once it spans two polls, which takes up to two gaps. The margin over
 * LONG_PAUSE_S allows for the error in its measured length. */
double event_unseen_stall_ms(double interval_s)
{
	double gap_s = interval_s / event_polls_per_interval(interval_s);

	return fmax(2 * gap_s, 1.25 * LONG_PAUSE_S) * 1000;
}
