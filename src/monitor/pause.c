/* Finds pauses by polling the in-flight count. Polls prove only part of a pause; the rest of its
 * length is estimated from the time that its requests report on completion. No I/O. */
#include "internal.h"

#include <math.h>

#define MS_PER_S 1000.0
#define MAX_POLL_DELAY_S 1.0 /* after a longer gap, the whole machine may have been frozen */
#define MEAN_TIME_CONSTANT_S 10.0
#define MIN_TIMES_MEAN 4
#define FAST_POLL_AFTER_S 0.04
#define FAST_AFTER_READ_S 3.0 /* a game reads in bursts */
#define MAX_FAST_GAP_S 0.065
#define MIN_LATE_S 0.015 /* less is the scheduler's ordinary delay */
#define MAX_DRAIN_MS 12
#define WAKE_UP_MARGIN 1.25
#define VISIBLE_STEP_MS 50 /* a figure that seldom changes compresses well */

struct pause_policy pause_policy_of(const struct drive *drive, double interval_s)
{
	/* Like md, zram times its requests in jiffies. */
	bool finds_short = drive && !drive_is_slow_medium(drive) &&
			   drive->transport != TRANSPORT_ZRAM && drive->transport != TRANSPORT_RAM;

	return (struct pause_policy){
		.finds_short = finds_short,
		.polls_fast = finds_short &&
			      interval_s / event_fast_polls_per_interval(interval_s) < MIN_STALL_S,
		.can_sleep = drive_can_sleep(drive),
		.unseen_s = drive ? event_unseen_stall_ms(interval_s) / MS_PER_S : 0,
	};
}

/* On a drive where every request is slow, waiting for the next one is not a pause. */
static double min_pause_s(const struct pause_finder *finder, double floor_s)
{
	double mean_s =
		finder->recent_requests > 0 ? finder->recent_busy_s / finder->recent_requests : 0;

	return fmin(fmax(MIN_TIMES_MEAN * mean_s, floor_s), SURE_STALL_S);
}

static struct pause_group *record_pause(struct pause_finder *finder, double from_s, double until_s,
					double idle_before_s)
{
	size_t *count = &finder->found.group_count;

	if (!*count || (from_s - finder->groups[*count - 1].until_s >= PAUSE_GROUP_GAP_S &&
			*count < MAX_PAUSE_GROUPS))
		finder->groups[(*count)++] = (struct pause_group){
			.from_s = from_s,
			.idle_before_s = (float)fmax(idle_before_s, 0),
		};

	struct pause_group *group = &finder->groups[*count - 1];

	group->until_s = until_s;
	group->longest_s = fmaxf(group->longest_s, (float)(until_s - from_s));
	return group;
}

/* Linux lets an NVMe drive take 15 ms to wake after 100 ms idle, and 100 ms after 2 s (APST).
 * Polling sees a little less idle time than there was. */
static double max_wake_up_s(double idle_s)
{
	return idle_s >= 1.5 ? 0.1 : idle_s >= 0.1 ? 0.015 : 0;
}

/* The kernel adds a request's whole time when it completes. Subtract the normal latency and the
 * wait that the polls saw, and the rest lies before and after those polls. */
static double estimate_length_s(const struct pause_finder *finder, struct request_counts done)
{
	double proven_s = finder->waiting_until_s - finder->waiting_from_s;
	double waiting = (double)(finder->in_flight - finder->miscounted);
	double share = fmin(fmax((double)done.requests, 1) / waiting, 1); /* that has completed */
	double usual_ms = fmin(finder->latencies_ms[0], finder->latencies_ms[1]);
	double excess_s =
		((double)done.time_ms - ((double)done.requests - 1) * usual_ms) / MS_PER_S;
	double unobserved_s = excess_s / share - finder->observed_wait_s;

	return proven_s + fmax(unobserved_s * 2 / ((double)finder->initial_waiting + waiting), 0);
}

/* Returns whether it was a long pause. `timed` is what the busy time says of it, if anything. */
static bool end_wait(struct pause_finder *finder, const struct counter_poll *poll,
		     struct short_pause timed)
{
	struct request_counts done = completions(&poll->change);
	double proven_s = finder->waiting_until_s - finder->waiting_from_s;

	/* No completed request had waited that long, so the in-flight count was wrong. */
	if ((double)poll->change.queue_ms < proven_s * MS_PER_S / 2) {
		finder->miscounted += finder->initial_waiting;
		return false;
	}

	double length_s = estimate_length_s(finder, done);
	double waited = fmax(fmin((double)finder->initial_waiting, (double)done.requests), 1);
	/* Under a steady load, their total time is one span that ends at this poll. */
	double from_s = poll->after_s - fmax((double)done.time_ms / waited / MS_PER_S, length_s);

	from_s = fmin(fmax(from_s, finder->completion_from_s), finder->waiting_from_s);

	double until_s = fmin(fmax(from_s + length_s, finder->waiting_until_s), poll->after_s);

	from_s = fmax(from_s, until_s - length_s);
	/* Between fast polls, that is closer where several readers began to wait one by one. */
	if (timed.until_s - timed.from_s > proven_s &&
	    fmax(finder->onset_gap_s, poll->after_s - finder->polled_s) <= MAX_FAST_GAP_S) {
		from_s = timed.from_s;
		until_s = timed.until_s;
	}
	if (until_s - from_s < min_pause_s(finder, LONG_PAUSE_S))
		return false;

	struct pause_group *group =
		record_pause(finder, from_s, until_s, from_s - finder->completion_until_s);

	group->ended_count++;
	group->held_reads |= (double)poll->change.read.time_ms >= proven_s * MS_PER_S;
	if (poll->change.read.time_ms == poll->change.queue_ms)
		finder->slowest_read_s = fmax(finder->slowest_read_s,
					      fmin(proven_s, (double)done.time_ms / MS_PER_S));
	return true;
}

static void record_short_pause(struct pause_finder *finder, struct short_pause pause)
{
	struct pause_group *group =
		record_pause(finder, pause.from_s, pause.until_s, pause.idle_before_s);

	group->ended_count++;
	group->held_reads = true;
	finder->slowest_read_s = fmax(finder->slowest_read_s, pause.proven_s);
}

/* Whether this gap only completed the rest of the requests that waited in the last one's pause. */
static bool is_draining(const struct pause_finder *finder, const struct counter_poll *poll)
{
	return finder->was_pause && finder->in_flight > finder->miscounted &&
	       poll->change.busy_ms <= MAX_DRAIN_MS;
}

/* A pause that only one poll saw may be the start of a slowdown, so the next gap must be normal. */
static void decide_short_pause(struct pause_finder *finder, const struct counter_poll *poll)
{
	const struct io_counts *change = &poll->change;
	bool is_silent = !completions(change).requests && finder->in_flight > finder->miscounted;

	if (is_silent ||
	    (usual_load_has_faster_reads(&finder->usual, change) && !is_draining(finder, poll)))
		finder->unproven_s = fmax(finder->unproven_s, finder->undecided.max_s);
	else
		record_short_pause(finder, finder->undecided);
	finder->undecided = (struct short_pause){ 0 };
}

/* The shortest pause that neither the drive's usual speed nor its waking up explains. */
static double min_short_pause_s(const struct pause_finder *finder,
				const struct pause_policy *policy)
{
	double idle_s = finder->has_completed ? finder->onset.after_s - finder->completion_until_s
					      : INFINITY;

	return fmax(min_pause_s(finder, MIN_STALL_S),
		    policy->can_sleep ? WAKE_UP_MARGIN * max_wake_up_s(idle_s) : 0);
}

/* Keeps what the reads of this gap prove, and what would have gone unseen in it. */
static void add_reads(struct pause_finder *finder, const struct pause_policy *policy,
		      const struct counter_poll *poll)
{
	const struct request_counts *read = &poll->change.read;
	bool is_fast = policy->polls_fast &&
		       poll->after_s - poll->late_s - finder->polled_s <= MAX_FAST_GAP_S;
	double visible_s =
		is_fast ? min_short_pause_s(finder, policy) : min_pause_s(finder, policy->unseen_s);

	if (policy->unseen_s)
		finder->visible_s = fmin(finder->visible_s ?: INFINITY, visible_s);
	/* The kernel rounds the sum to milliseconds. */
	finder->slowest_read_s =
		fmax(finder->slowest_read_s,
		     ((double)read->time_ms - 1) / MS_PER_S / (double)read->requests);
	if (policy->polls_fast)
		finder->fast_until_s = poll->after_s + FAST_AFTER_READ_S;
}

/* Looks for a pause that ended in this gap, and returns whether there may be one. */
static bool find_pause(struct pause_finder *finder, const struct pause_policy *policy,
		       const struct counter_poll *poll)
{
	struct short_pause pause = { 0 };

	if (policy->finds_short)
		pause = short_pause_find(finder, poll, min_short_pause_s(finder, policy));
	if (finder->is_waiting && end_wait(finder, poll, pause))
		return true;
	if (!policy->finds_short)
		return false;
	pause.max_s = fmin(fmin((double)poll->change.read.time_ms / MS_PER_S, policy->unseen_s),
			   poll->after_s - finder->onset.after_s + finder->onset_gap_s);
	if (!pause.until_s) {
		finder->unproven_s = fmax(finder->unproven_s, pause.max_s);
		return false;
	}
	if (finder->is_waiting)
		record_short_pause(finder, pause);
	else
		finder->undecided = pause;
	return true;
}

static void on_completions(struct pause_finder *finder, const struct pause_policy *policy,
			   const struct counter_poll *poll)
{
	struct request_counts done = completions(&poll->change);
	double from_s = finder->is_waiting ? finder->waiting_from_s : finder->polled_s;
	double busy_s = fmin((double)poll->change.queue_ms / MS_PER_S, poll->after_s - from_s);
	bool is_drain = !finder->is_waiting && is_draining(finder, poll);
	bool is_pause = is_drain || find_pause(finder, policy, poll);

	if (poll->change.read.requests) {
		add_reads(finder, policy, poll);
		finder->were_reads_slow =
			!is_pause && usual_load_has_faster_reads(&finder->usual, &poll->change);
	}
	if (!is_pause)
		usual_load_add(&finder->usual, &poll->change);
	finder->found.wake_up_s += max_wake_up_s(from_s - finder->completion_until_s);
	if (finder->is_waiting) {
		finder->found.was_silent = true;
	} else if (!is_pause) {
		finder->latencies_ms[1] = finder->latencies_ms[0];
		finder->latencies_ms[0] = (double)done.time_ms / fmax((double)done.requests, 1);
	}
	finder->is_waiting = false;
	finder->was_pause = is_pause && !is_drain;
	finder->has_completed = true;

	double decay = MEAN_TIME_CONSTANT_S / (MEAN_TIME_CONSTANT_S + busy_s);

	finder->recent_busy_s = finder->recent_busy_s * decay + busy_s;
	finder->recent_requests = finder->recent_requests * decay + (double)done.requests;
	finder->completion_from_s = finder->polled_s;
	finder->completion_until_s = poll->after_s;
}

static void on_no_completions(struct pause_finder *finder, const struct counter_poll *poll)
{
	if (!finder->is_waiting) {
		if (poll->before_s - finder->polled_s > MAX_POLL_DELAY_S)
			return;
		finder->is_waiting = true;
		finder->waiting_from_s = finder->polled_s;
		finder->initial_waiting = finder->in_flight - finder->miscounted;
		finder->observed_wait_s = 0;
	}

	double waiting = (double)(finder->in_flight + poll->change.in_flight) / 2 -
			 (double)finder->miscounted;

	finder->observed_wait_s += waiting * (poll->after_s - finder->polled_s);
	finder->waiting_until_s = poll->before_s;
	finder->found.was_silent = true;
}

void pause_update(struct pause_finder *finder, const struct pause_policy *policy,
		  const struct counter_poll *poll)
{
	const struct io_counts *change = &poll->change;
	double late_s = poll->late_s >= MIN_LATE_S ? poll->late_s : 0;

	if (finder->undecided.until_s)
		decide_short_pause(finder, poll);
	finder->late_s += late_s;
	if (!finder->has_polled)
		finder->completion_from_s = finder->completion_until_s = poll->after_s;
	else if (completions(change).requests + change->flush.requests > 0)
		on_completions(finder, policy, poll);
	else if (finder->in_flight > finder->miscounted && change->in_flight > finder->miscounted)
		on_no_completions(finder, poll);
	else
		finder->is_waiting = finder->was_pause = false;
	if (!finder->is_waiting) {
		finder->onset = *poll;
		finder->onset_gap_s = finder->has_polled ? poll->after_s - finder->polled_s : 0;
		finder->late_s = change->in_flight ? late_s : 0;
	}
	finder->has_polled = true;
	finder->polled_s = poll->after_s;
	finder->in_flight = change->in_flight;
	if (finder->miscounted > change->in_flight)
		finder->miscounted = change->in_flight;
}

bool pause_needs_fast_polls(const struct pause_finder *finder)
{
	return finder->polled_s < finder->fast_until_s;
}

bool pause_may_end_soon(const struct pause_finder *finder)
{
	double proven_s = finder->waiting_until_s - finder->waiting_from_s;

	return finder->is_waiting && proven_s >= FAST_POLL_AFTER_S && proven_s < SURE_STALL_S;
}

void pause_take(struct pause_finder *finder, struct device_sample *device)
{
	double from_s = finder->waiting_from_s, until_s = finder->waiting_until_s;
	bool is_ongoing =
		finder->is_waiting && until_s - from_s >= min_pause_s(finder, LONG_PAUSE_S);
	double visible_ms = round(fmax(finder->visible_s, finder->unproven_s) * MS_PER_S);

	if (is_ongoing)
		record_pause(finder, from_s, until_s, from_s - finder->completion_until_s);
	device->pause = finder->found;
	device->pause.is_ongoing = is_ongoing;
	device->pause.is_undecided = finder->undecided.until_s > 0;
	device->pause.groups = finder->groups;
	device->slowest_read_us = finder->slowest_read_s * 1e6;
	device->visible_freeze_ms = ceil(visible_ms / VISIBLE_STEP_MS) * VISIBLE_STEP_MS;
	finder->found = (struct pause_sample){ 0 };
	finder->slowest_read_s = finder->visible_s = finder->unproven_s = 0;
}
