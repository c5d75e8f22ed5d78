#include "../../src/monitor/internal.h"

#include <criterion/criterion.h>
#include <math.h>

enum { SDA, SDB, LOOP, MD, METER_COUNT };

static struct meter meters[METER_COUNT];
static struct device_sample devices[METER_COUNT];
static struct sample sample = { .devices = devices };

static void set_up(void)
{
	static size_t members[] = { SDA, SDB };

	for (int i = 0; i < METER_COUNT; i++)
		meters[i] = (struct meter){ .state = COUNTERS_OK, .physical = i <= SDB };
	meters[MD].members = members;
	meters[MD].member_count = COUNT_OF(members);
}

TestSuite(meter, .init = set_up);

static void measure_by_clocks(double elapsed_s, double awake_s, double wall_s)
{
	meters_measure(meters, METER_COUNT, (struct timestamps){ 10, 500, 1e9 },
		       (struct timestamps){ 10 + elapsed_s, 500 + awake_s, 1e9 + wall_s }, &sample);
}

static void measure(double elapsed_s)
{
	measure_by_clocks(elapsed_s, elapsed_s, elapsed_s);
}

static void assert_value(int device, enum metric metric, double expected)
{
	cr_assert_float_eq(devices[device].values[metric], expected, 1e-6, "metric %d is %f",
			   metric, devices[device].values[metric]);
}

static void assert_unknown(int device, enum counter_state state)
{
	cr_assert_eq(devices[device].state, state);
	for (int metric = 0; metric < METRIC_COUNT; metric++)
		cr_assert(isnan(devices[device].values[metric]));
}

Test(meter, busy_time_is_at_most_the_interval)
{
	meters[SDA].change = (struct io_counts){ .read = { 1, 512, 250 }, .busy_ms = 260 };
	measure(0.25);
	assert_value(SDA, METRIC_BUSY_PERCENT, 100);
}

Test(meter, counts_become_rates)
{
	static const double expected[METRIC_COUNT] = { 4000, 8000, 12000, 400, 200,
						       500,  4000, 1.2,   40 };

	meters[SDA].change = (struct io_counts){ .read = { 100, 1000, 50 },
						 .write = { 50, 2000, 200 },
						 .discard = { 1, 3000, 50 },
						 .busy_ms = 100,
						 .queue_ms = 300 };
	measure(0.25);
	for (int metric = 0; metric < METRIC_COUNT; metric++)
		assert_value(SDA, metric, expected[metric]);
	assert_value(SDB, METRIC_READ_BYTES_PER_S, 0);
	cr_assert(isnan(devices[SDB].values[METRIC_READ_LATENCY_US]));
}

Test(meter, the_total_is_of_physical_drives_only)
{
	for (int i = 0; i < METER_COUNT; i++)
		meters[i].change.write = (struct request_counts){ 1, 1000 << i, 1 };
	measure(1);
	cr_assert_eq(sample.total_write_bytes_per_s, 3000);
	cr_assert_eq(sample.total_read_bytes_per_s, 0);
}

Test(meter, without_accounting_figures_and_total_are_unknown)
{
	meters[SDA].state = COUNTERS_OFF;
	meters[SDB].state = COUNTERS_UNREADABLE;
	measure(1);
	assert_unknown(SDA, COUNTERS_OFF);
	assert_unknown(SDB, COUNTERS_UNREADABLE);
	cr_assert(isnan(sample.total_read_bytes_per_s) && isnan(sample.total_write_bytes_per_s));
}

Test(meter, a_late_sample_is_over_the_time_that_passed)
{
	meters[SDA].change.read = (struct request_counts){ 10, 8000, 1 };
	measure(8);
	assert_value(SDA, METRIC_READ_BYTES_PER_S, 1000);
	cr_assert_eq(sample.interval_s, 8);
}

Test(meter, a_suspend_gives_no_rate)
{
	meters[SDA].change.read = (struct request_counts){ 10, 8000, 1 };
	measure_by_clocks(600, 0.25, 600);
	assert_unknown(SDA, COUNTERS_NEW);
	cr_assert_eq(sample.time_s, 610);
	measure(1);
	assert_value(SDA, METRIC_READ_BYTES_PER_S, 8000);
}

Test(meter, setting_the_wall_clock_changes_no_rate)
{
	meters[SDA].change.read = (struct request_counts){ 10, 8000, 1 };
	for (int hours = -1; hours <= 1; hours += 2) {
		measure_by_clocks(1, 1, hours * 3600);
		assert_value(SDA, METRIC_READ_BYTES_PER_S, 8000);
		cr_assert_eq(sample.unix_time_s, 1e9 + hours * 3600);
		cr_assert_eq(sample.time_s, 11);
	}
}

Test(meter, an_array_has_its_own_rates_and_its_members_times)
{
	meters[SDA].change = (struct io_counts){ .read = { 300, 500, 30 }, .queue_ms = 30 };
	meters[SDB].change = (struct io_counts){ .read = { 100, 500, 50 }, .queue_ms = 50 };
	meters[SDB].change.write = (struct request_counts){ 5, 500, 50 };
	meters[MD].change.read = (struct request_counts){ 200, 1000, 0 };
	measure(1);
	assert_value(MD, METRIC_READ_BYTES_PER_S, 1000);
	assert_value(MD, METRIC_READ_IOPS, 200);
	assert_value(MD, METRIC_READ_LATENCY_US, 200);
	assert_value(MD, METRIC_QUEUE_DEPTH, 0.08);
	cr_assert(isnan(devices[MD].values[METRIC_WRITE_LATENCY_US]));
}

Test(meter, an_idle_array_does_not_borrow_from_busy_members)
{
	meters[SDA].change = (struct io_counts){ .read = { 300, 500, 30 }, .queue_ms = 30 };
	measure(1);
	assert_value(MD, METRIC_QUEUE_DEPTH, 0);
	cr_assert(isnan(devices[MD].values[METRIC_READ_LATENCY_US]));
}

Test(meter, an_array_falls_back_on_its_own_times)
{
	meters[SDA].state = meters[SDB].state = COUNTERS_OFF;
	meters[MD].change = (struct io_counts){ .read = { 100, 500, 400 }, .queue_ms = 400 };
	measure(1);
	assert_value(MD, METRIC_READ_LATENCY_US, 4000);
	assert_value(MD, METRIC_QUEUE_DEPTH, 0.4);
}

Test(meter, a_hung_drive_shows_its_queue)
{
	meters[SDA].change.in_flight = 32;
	measure(1);
	assert_value(SDA, METRIC_QUEUE_DEPTH, 0);
	measure(1);
	assert_value(SDA, METRIC_QUEUE_DEPTH, 32);
}

Test(meter, another_drive_inherits_no_latency)
{
	meters[SDA].change.read = (struct request_counts){ 100, 500, 2 };
	measure(1);
	meters[SDA].first = true;
	meters[SDA].change.read = (struct request_counts){ 10, 500, 0 };
	measure(1);
	cr_assert(devices[SDA].first);
	cr_assert(isnan(devices[SDA].values[METRIC_READ_LATENCY_US]));
	measure(1);
	cr_assert_not(devices[SDA].first);
}
