/* Turns counter differences into rates, latencies and queue depths. */
#include "internal.h"

#include <math.h>
#include <string.h>

#define US_PER_MS 1000.0
#define MS_PER_S 1000.0
#define MIN_SUSPEND_S 0.1

/* The bounds of the true mean, given that the total time is off by up to 1 ms. */
static double min_mean_ms(struct latency_run run)
{
	return (run.time_ms - 1) / run.requests;
}

static double max_mean_ms(struct latency_run run)
{
	return (run.time_ms + 1) / run.requests;
}

/* Adds earlier runs to `sum` until the rounding error is small, and returns the mean. */
static double widened_mean_ms(const struct latency_window *window, struct latency_run sum)
{
	double min_ms = min_mean_ms(sum), max_ms = max_mean_ms(sum);

	for (size_t i = 0; i < COUNT_OF(window->runs) && sum.time_ms < LATENCY_MIN_TOTAL_MS; i++) {
		struct latency_run wider = { sum.requests + window->runs[i].requests,
					     sum.time_ms + window->runs[i].time_ms };

		/* Clearly different earlier latencies would hide a spike, or prolong one. */
		if (min_mean_ms(wider) >= max_ms || max_mean_ms(wider) <= min_ms)
			return sum.time_ms > 0 ? sum.time_ms / sum.requests : max_ms / 2;
		sum = wider;
		min_ms = fmax(min_ms, min_mean_ms(sum));
		max_ms = fmin(max_ms, max_mean_ms(sum));
	}
	if (sum.time_ms == 0)
		return NAN;
	return fmin(fmax(sum.time_ms / sum.requests, min_ms), max_ms);
}

static void push_run(struct latency_window *window, struct latency_run run)
{
	struct latency_run *newest = &window->runs[0];

	if (newest->time_ms > 0) {
		memmove(newest + 1, newest, sizeof(window->runs) - sizeof(*newest));
		*newest = (struct latency_run){ 0 };
	}
	newest->requests += run.requests;
	newest->time_ms += run.time_ms;
}

double latency_next_us(struct latency_window *window, const struct request_counts *interval)
{
	if (!interval->requests)
		return NAN;

	struct latency_run run = { (double)interval->requests, (double)interval->time_ms };
	double mean_ms = widened_mean_ms(window, run);

	push_run(window, run);
	return mean_ms * US_PER_MS;
}

static uint64_t completed_requests(const struct io_counts *change)
{
	return change->read.requests + change->write.requests + change->discard.requests +
	       change->flush.requests;
}

/* A request's time is counted when it ends, so a hung drive would seem to have an empty queue. */
static double queue_depth(const struct meter *meter, double interval_s)
{
	if (completed_requests(&meter->change) == 0)
		return fmin((double)meter->previous_in_flight, (double)meter->change.in_flight);
	return (double)meter->change.queue_ms / MS_PER_S / interval_s;
}

static void compute_metrics(struct meter *meter, double interval_s, double *values)
{
	const struct io_counts *change = &meter->change;

	values[METRIC_READ_BYTES_PER_S] = (double)change->read.bytes / interval_s;
	values[METRIC_WRITE_BYTES_PER_S] = (double)change->write.bytes / interval_s;
	values[METRIC_DISCARD_BYTES_PER_S] = (double)change->discard.bytes / interval_s;
	values[METRIC_READ_IOPS] = (double)change->read.requests / interval_s;
	values[METRIC_WRITE_IOPS] = (double)change->write.requests / interval_s;
	values[METRIC_READ_LATENCY_US] = latency_next_us(&meter->read_latency, &change->read);
	values[METRIC_WRITE_LATENCY_US] = latency_next_us(&meter->write_latency, &change->write);
	values[METRIC_QUEUE_DEPTH] = queue_depth(meter, interval_s);
	/* Whole jiffies can add up to more than the interval. */
	values[METRIC_BUSY_PERCENT] =
		100 * fmin((double)change->busy_ms / MS_PER_S / interval_s, 1);
}

static void use_member_latency(const struct meter *array, const struct device_sample *devices,
			       enum metric latency, enum metric iops, double *values)
{
	double weighted_us = 0, weight = 0;

	for (size_t i = 0; i < array->member_count; i++) {
		const double *member = devices[array->members[i]].values;

		if (!isnan(member[latency])) {
			weighted_us += member[latency] * member[iops];
			weight += member[iops];
		}
	}
	if (values[iops] > 0 && weight > 0)
		values[latency] = weighted_us / weight;
}

static void use_member_load(const struct meter *array, const struct device_sample *devices,
			    double *values)
{
	double depth = 0;

	/* While the array is idle, any I/O on its drives is not the array's. */
	if (completed_requests(&array->change) == 0 && array->change.in_flight == 0)
		return;
	for (size_t i = 0; i < array->member_count; i++) {
		const double *member = devices[array->members[i]].values;

		depth += member[METRIC_QUEUE_DEPTH];
		values[METRIC_BUSY_PERCENT] =
			fmax(values[METRIC_BUSY_PERCENT], member[METRIC_BUSY_PERCENT]);
	}
	if (!isnan(depth))
		values[METRIC_QUEUE_DEPTH] = depth;
}

/* md times its requests in jiffies, and in Linux 5.10 not at all. */
static void use_member_times(const struct meter *array, const struct device_sample *devices,
			     double *values)
{
	use_member_latency(array, devices, METRIC_READ_LATENCY_US, METRIC_READ_IOPS, values);
	use_member_latency(array, devices, METRIC_WRITE_LATENCY_US, METRIC_WRITE_IOPS, values);
	use_member_load(array, devices, values);
}

void meter_add(struct meter *meter, enum counter_state state, const struct counter_poll *poll)
{
	if (!meter->has_polled)
		meter->change = (struct io_counts){ 0 };
	if (!meter->has_polled || meter->state == COUNTERS_OK)
		meter->state = state;
	meter->has_polled = true;
	meter->change.in_flight = 0;
	io_counts_add(&meter->change, &poll->change);
	if (state == COUNTERS_OK)
		pause_update(&meter->pauses, &meter->pause_policy, poll);
	else
		meter->pauses = (struct pause_finder){ 0 };
}

void meters_measure(struct meter *meters, size_t meter_count, struct timestamps start,
		    struct timestamps end, struct sample *sample)
{
	double elapsed_s = end.time_s - start.time_s, awake_s = end.awake_s - start.awake_s;
	/* There is no telling on which side of a suspend the requests ran. */
	bool suspended = elapsed_s - awake_s > MIN_SUSPEND_S;

	sample->time_s = end.time_s;
	sample->unix_time_s = end.unix_time_s;
	sample->interval_s = elapsed_s;
	sample->device_count = meter_count;
	sample->system = (struct system_sample){ NAN, NAN, NAN, NAN, NAN, NAN };
	sample->total_read_bytes_per_s = sample->total_write_bytes_per_s = NAN;
	for (size_t i = 0; i < meter_count; i++) {
		struct meter *meter = &meters[i];
		struct device_sample *device = &sample->devices[i];

		*device = device_sample_unknown(meter->name, meter->state);
		device->first = meter->first;
		if (device->state == COUNTERS_OK && (suspended || elapsed_s <= 0))
			device->state = COUNTERS_NEW;
		if (meter->first || device->state != COUNTERS_OK)
			meter->read_latency = meter->write_latency = (struct latency_window){ 0 };
		if (device->state != COUNTERS_OK)
			meter->pauses = (struct pause_finder){ 0 };
		if (device->state == COUNTERS_OK) {
			pause_take(&meter->pauses, device);
			device->counts = meter->change;
			compute_metrics(meter, elapsed_s, device->values);
			if (meter->member_count)
				use_member_times(meter, sample->devices, device->values);
		}
		if (meter->physical)
			sample_add_to_total(sample, device);
		meter->previous_in_flight = meter->change.in_flight;
		meter->first = meter->has_polled = false;
	}
}
