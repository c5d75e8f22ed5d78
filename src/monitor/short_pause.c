/* Finds a pause that spans one poll or a few, from the differences of the counters. No I/O.
 *
 * Such a pause has up to three parts: its head, in the gap before the first poll that saw it in
 * flight; the gaps in which nothing completed; and its tail, in the gap in which it ended. The
 * busy time (io_ticks) that other requests do not explain gives the head and the tail. That counts
 * jiffies, and before Linux 6.10 a whole one for each request that starts, so the time that the
 * reads report must bear it out. */
#include "internal.h"

#include <math.h>

#define MS_PER_S 1000.0
#define BUSY_ERROR_S 0.005
#define LENGTH_ERROR_S 0.003
#define USUAL_DECAY 0.9 /* per poll gap */
/* Slow requests in a row can fill a gap just as one pause does, so a tail is evidence only up to
 * the length of a fast gap, which is too short for a stall. */
#define MAX_TAIL_EVIDENCE_S 0.042
#define MAX_REQUESTS_FOR_MEAN 4 /* with more, a high mean may come from a deep queue */
/* A healthy SSD may take this long over the bytes: of one queue, and of a steady stream. */
#define QUEUE_BYTES_PER_S 100e6
#define STREAM_BYTES_PER_S 400e6

static double seconds(uint64_t ms)
{
	return (double)ms / MS_PER_S;
}

static double clamp(double value, double min, double max)
{
	return fmin(fmax(value, min), max);
}

static double usual_read_s(const struct usual_load *usual)
{
	return usual->reads > 0 ? usual->read_time_s / usual->reads : 0;
}

/* The share of these requests in one of the usual load's sums. */
static double usual_share_s(const struct usual_load *usual, double sum_s, uint64_t requests)
{
	return usual->requests > 0 ? (double)requests * sum_s / usual->requests : 0;
}

void usual_load_add(struct usual_load *usual, const struct io_counts *change)
{
	usual->requests = usual->requests * USUAL_DECAY + (double)completions(change).requests;
	usual->busy_s = usual->busy_s * USUAL_DECAY + seconds(change->busy_ms);
	usual->queue_s = usual->queue_s * USUAL_DECAY + seconds(change->queue_ms);
	if (!change->read.requests)
		return;
	usual->reads = usual->reads * USUAL_DECAY + (double)change->read.requests;
	usual->read_time_s = usual->read_time_s * USUAL_DECAY + seconds(change->read.time_ms);
}

/* Whether the reads took several times as long as usual, by more than noise. */
bool usual_load_has_faster_reads(const struct usual_load *usual, const struct io_counts *change)
{
	return seconds(change->read.time_ms) >
	       2 * usual_read_s(usual) * (double)change->read.requests + MIN_STALL_S / 5;
}

struct short_pause short_pause_find(const struct pause_finder *finder,
				    const struct counter_poll *poll, double min_s)
{
	const struct usual_load *usual = &finder->usual;
	const struct io_counts *onset = &finder->onset.change, *end = &poll->change;
	struct request_counts done = completions(end);
	double reads = (double)end->read.requests, read_s = seconds(end->read.time_ms);
	double waiting = (double)(finder->in_flight - finder->miscounted);

	if (!reads || !usual_load_has_faster_reads(usual, end))
		return (struct short_pause){ 0 };

	double gap_s = poll->after_s - finder->polled_s;
	double silent_s = finder->is_waiting ? finder->polled_s - finder->waiting_from_s : 0;
	double onset_busy_s = waiting ? fmin(seconds(onset->busy_ms), finder->onset_gap_s) : 0;
	double end_busy_s = fmin(seconds(end->busy_ms), gap_s);

	double head_s = fmax(
		onset_busy_s - usual_share_s(usual, usual->busy_s, completions(onset).requests), 0);
	/* Busy time that no completed request accounts for is the age of one still in flight. */
	double proven_head_s = clamp(onset_busy_s - seconds(onset->queue_ms), 0, head_s);
	/* Requests that catch up run back to back, so they are not charged a jiffy each. */
	double tail_s = fmax(end_busy_s - usual_share_s(usual, fmin(usual->busy_s, usual->queue_s),
							done.requests - 1),
			     0);
	double busy_s = head_s + silent_s + tail_s;

	/* Exact for one reader. Several may have begun to wait at different times. */
	double excess_s = read_s - (reads - 1) * usual_read_s(usual);
	double each_s = excess_s / clamp(waiting, 1, reads);
	double length_s =
		fmin(clamp(each_s, busy_s, busy_s + BUSY_ERROR_S), fmin(excess_s, 3 * each_s));

	double stream_s = (double)done.bytes / STREAM_BYTES_PER_S;
	double queue_s =
		(double)done.bytes / (double)done.requests * fmax(waiting, 1) / QUEUE_BYTES_PER_S;
	double evidence_s = (silent_s ? head_s : proven_head_s) + silent_s +
			    clamp(end_busy_s - stream_s, 0, fmin(tail_s, MAX_TAIL_EVIDENCE_S));

	/* In a slowdown, head and tail are full of other slow requests. */
	if (finder->were_reads_slow)
		evidence_s = proven_head_s + silent_s;
	if (done.requests <= MAX_REQUESTS_FOR_MEAN)
		evidence_s = fmax(evidence_s, read_s / reads);
	if (finder->were_reads_slow)
		length_s = fmin(length_s, evidence_s);
	/* While a poll was late, the whole machine may have stood still. */
	if (length_s < min_s - LENGTH_ERROR_S || length_s < 2 * queue_s ||
	    evidence_s - finder->late_s < min_s - BUSY_ERROR_S)
		return (struct short_pause){ 0 };

	/* If no poll saw it, the middle of the gap is the best guess. */
	double until_s =
		finder->polled_s + (waiting ? tail_s : fmin((gap_s + length_s) / 2, gap_s));

	return (struct short_pause){
		.from_s = until_s - length_s,
		.until_s = until_s,
		.idle_before_s = fmax(until_s - length_s - finder->completion_until_s, 0),
		.proven_s = fmin(proven_head_s + silent_s, each_s) - BUSY_ERROR_S,
	};
}
