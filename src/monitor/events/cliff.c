/* Write cliffs: a sustained write falls to a fraction of its speed while the demand stays the same,
 * as when an SSD's SLC cache fills. */
#include "internal.h"

#define MIN_WRITE_BYTES (32 * KIB)
#define MIN_BUSY_SHARE 0.5
#define MAX_SLOW_RATIO 0.6
#define MIN_DEMAND_RATIO 0.7
#define AMPLE_QUEUED_BYTES (2.0 * MIB) /* the kernel shortens a slow drive's queue */
#define MAX_EXTRA_OTHERS_PER_WRITE 0.25
#define MIN_FAST_S 0.45
#define MIN_FAST_BYTES (64.0 * MIB)
#define FAST_TIME_CONSTANT_S 10.0 /* a disk slows gradually towards its inner tracks */
#define MAX_UNLIKE_S 0.6
#define MIN_SLOW_S 2.0
#define END_AFTER_RECOVERED_S 2.0
#define END_AFTER_IDLE_S 2.0

bool cliff_is_bulk_write(const struct io_counts *counts, double interval_s)
{
	const struct request_counts *write = &counts->write;

	return write->requests && write->bytes >= write->requests * MIN_WRITE_BYTES &&
	       (double)write->time_ms >= MIN_BUSY_SHARE * interval_s * 1000 &&
	       write->bytes >= counts->read.bytes;
}

static void report(struct device_state *state, struct event_queue *queue, bool is_over)
{
	struct cliff_state *cliff = &state->cliff;
	double slow_bytes_per_s = cliff->slow_bytes / cliff->slow_s;
	struct event *event =
		event_queue_add(queue, &cliff->episode, EVENT_WRITE_CLIFF, state->name, is_over);

	event->slowdown = cliff->fast_bytes_per_s / slow_bytes_per_s;
	APPEND(event->text, "%s's writes fell from %s to %s after %s", state->name,
	       format_rate(cliff->fast_bytes_per_s).text, format_rate(slow_bytes_per_s).text,
	       format_capacity(cliff->fast_bytes).text);
	event_context_explain(&cliff->context, event);
	if (event->cause == CAUSE_NONE)
		APPEND(event->evidence, "%s",
		       cliff->context.warm_celsius
			       ? " Or its write cache is full."
			       : "Writes were waiting all along, so the drive's "
				 "write cache is probably full.");
}

void cliff_end(struct device_state *state, struct event_queue *queue)
{
	if (state->cliff.episode.id)
		report(state, queue, true);
	state->cliff = (struct cliff_state){ 0 };
}

static void add_fast(struct cliff_state *cliff, double bytes, double depth, double size_bytes,
		     double others_per_write, double busy_share, double interval_s)
{
	double weight = interval_s / (interval_s + fmin(cliff->fast_s, FAST_TIME_CONSTANT_S));

	update_mean(&cliff->fast_bytes_per_s, bytes / interval_s, weight);
	update_mean(&cliff->fast_depth, depth, weight);
	update_mean(&cliff->fast_size_bytes, size_bytes, weight);
	update_mean(&cliff->fast_others_per_write, others_per_write, weight);
	update_mean(&cliff->fast_busy_share, busy_share, weight);
	cliff->fast_s += interval_s;
	cliff->fast_bytes += bytes + cliff->slow_bytes;
	cliff->episode = (struct episode){ 0 };
	cliff->slow_s = cliff->slow_bytes = 0;
}

static void add_writes(struct device_state *state, const struct sample *sample,
		       const struct event_queue *queue)
{
	struct cliff_state *cliff = &state->cliff;
	const struct io_counts *counts = &state->latest->counts;
	double bytes = (double)counts->write.bytes, interval_s = sample->interval_s;
	double depth = (double)counts->write.time_ms / 1000 / interval_s;
	double size_bytes = bytes / (double)counts->write.requests;
	double others_per_write = (double)(counts->read.requests + counts->flush.requests) /
				  (double)counts->write.requests;
	bool is_slow = bytes / interval_s <= MAX_SLOW_RATIO * cliff->fast_bytes_per_s;
	double busy_share = fmin((double)counts->busy_ms / 1000 / interval_s, 1);
	/* A drive that idles between bursts is limited by the writer. */
	bool is_slow_while_busy = bytes / interval_s * cliff->fast_busy_share <=
				  MAX_SLOW_RATIO * cliff->fast_bytes_per_s * busy_share;
	bool has_same_demand =
		is_slow_while_busy &&
		(depth >= MIN_DEMAND_RATIO * cliff->fast_depth ||
		 depth * size_bytes >= AMPLE_QUEUED_BYTES) &&
		size_bytes >= MIN_DEMAND_RATIO * cliff->fast_size_bytes &&
		others_per_write <= cliff->fast_others_per_write + MAX_EXTRA_OTHERS_PER_WRITE;

	if (cliff->episode.id && !is_slow) {
		cliff->recovered_s += interval_s;
	} else if (cliff->episode.id ||
		   (is_slow && has_same_demand && cliff->fast_s >= MIN_FAST_S &&
		    cliff->fast_bytes >= MIN_FAST_BYTES)) {
		if (!cliff->episode.is_open)
			cliff->context = (struct event_context){ 0 };
		episode_extend(&cliff->episode, queue);
		cliff->slow_s += interval_s;
		cliff->slow_bytes += bytes;
		cliff->recovered_s = 0;
		event_context_add(&cliff->context, state, sample);
		event_context_add_trim(&cliff->context, state, &cliff->episode);
	} else if (is_slow && !has_same_demand && cliff->unlike_s + interval_s <= MAX_UNLIKE_S) {
		cliff->unlike_s += interval_s; /* writeback's queue runs low between its batches */
	} else {
		cliff->unlike_s = 0;
		if (is_slow && !has_same_demand)
			cliff->fast_s = 0; /* a different load: measure its speed afresh */
		add_fast(cliff, bytes, depth, size_bytes, others_per_write, busy_share, interval_s);
	}
}

/* Writes that slow down because they share the drive with reads or flushes are not a cliff. */
static bool is_write_only(const struct io_counts *counts, double interval_s)
{
	return cliff_is_bulk_write(counts, interval_s) &&
	       counts->read.bytes <= counts->write.bytes / 8 &&
	       counts->read.requests <= 2 * counts->write.requests &&
	       (double)counts->flush.time_ms < interval_s * 1000 / 4;
}

void cliff_update(struct device_state *state, const struct sample *sample,
		  struct event_queue *queue)
{
	struct cliff_state *cliff = &state->cliff;
	const struct io_counts *counts = &state->latest->counts;

	if (is_write_only(counts, sample->interval_s)) {
		cliff->idle_s = 0;
		add_writes(state, sample, queue);
	} else if (!cliff->fast_s) {
		return;
	} else if (!state->latest->pause.group_count &&
		   !(cliff->episode.id && cliff_is_bulk_write(counts, sample->interval_s))) {
		cliff->idle_s += sample->interval_s;
	}
	if (cliff->idle_s >= END_AFTER_IDLE_S || cliff->recovered_s >= END_AFTER_RECOVERED_S)
		cliff_end(state, queue);
	else if (cliff->slow_s >= MIN_SLOW_S)
		report(state, queue, false);
}
