#include "../../src/monitor/trace/internal.h"
#include "../../ui/term/terminal.h"
#include "../../ui/widgets/internal.h"

#include "ssdtop/base/text.h"

#include "ssdtop/history/history.h"

#include <criterion/criterion.h>
#include <locale.h>
#include <math.h>
#include <wchar.h>

static void add(struct latencies *latencies, double us, uint64_t count)
{
	struct latencies more = { .requests = count, .max_ns = (uint64_t)(us * 1000) };

	more.buckets[latency_bucket(more.max_ns)] = count;
	latencies_merge(latencies, &more);
}

Test(latencies, a_bucket_stands_for_its_values_within_four_percent)
{
	for (uint64_t ns = 1024; ns >> LATENCY_RANGE_BITS == 0; ns += ns / 200) {
		cr_assert_lt(latency_bucket(ns), LATENCY_BUCKETS);
		cr_assert_float_eq(latency_bucket_middle_ns((int)latency_bucket(ns)) / (double)ns,
				   1, 0.032);
	}
	cr_expect_eq(latency_bucket(0), 0);
	cr_expect_eq(latency_bucket(UINT64_MAX), LATENCY_BUCKETS - 1);
}

Test(latencies, percentiles_find_the_tail)
{
	struct latencies latencies = { 0 };

	cr_expect(isnan(latencies_percentile_us(&latencies, 0.5)));
	add(&latencies, 80, 9800);
	add(&latencies, 2000, 180);
	add(&latencies, 45000, 19);
	add(&latencies, 840001, 1);
	cr_expect_float_eq(latencies_percentile_us(&latencies, 0.5), 80, 3);
	cr_expect_float_eq(latencies_percentile_us(&latencies, 0.99), 2000, 64);
	cr_expect_float_eq(latencies_percentile_us(&latencies, 0.999), 45000, 1440);
	cr_expect_eq(latencies_percentile_us(&latencies, 1), 840001);
}

Test(latencies, a_reading_survives_a_wrap_and_a_stray_maximum)
{
	struct kernel_histogram live = { 0 }, seen;
	struct latencies change;
	uint64_t bucket = latency_bucket(300000);

	live.buckets[bucket] = UINT32_MAX - 1;
	seen = live;
	live.buckets[bucket] += 5;
	live.max_ns = 300000;
	histogram_read_change(&live, &seen, &change);
	cr_expect(change.requests == 5 && change.max_ns == 300000 && live.max_ns == 0);
	live.buckets[bucket]++;
	live.max_ns = 9000000;
	histogram_read_change(&live, &seen, &change);
	cr_expect_float_eq((double)change.max_ns, 300000, 9600);
	histogram_read_change(&live, &seen, &change);
	cr_expect(change.requests == 0 && change.max_ns == 0);
}

static struct history *history;

static void start_history(size_t max_bytes)
{
	history = history_new(&(struct history_options){ 1, 3600, .max_latency_bytes = max_bytes });
}

static void free_history(void)
{
	history_free(history);
}

TestSuite(latency_history, .fini = free_history);

static void add_tick(double us, uint64_t count, bool first)
{
	struct traced_requests traced = { 0 };
	struct device_sample device = device_sample_unknown("sda", COUNTERS_OK);
	struct sample sample = { .time_s = (double)history_last_tick(history) + 1,
				 .interval_s = 1,
				 .devices = &device,
				 .device_count = 1 };

	add(&traced.kinds[REQUEST_WRITE], us, count);
	device.traced = &traced;
	device.first = first;
	history_add(history, &sample);
}

static struct latencies writes_in(int64_t first_tick, int64_t last_tick)
{
	struct latencies sum = { 0 };

	history_read_latencies(history, "sda", REQUEST_WRITE, first_tick, last_tick, &sum);
	return sum;
}

Test(latency_history, old_ticks_merge_without_loss_and_go_at_last)
{
	start_history(SIZE_MAX);
	for (int tick = 1; tick <= 3000; tick++)
		add_tick(tick == 41 ? 900000 : 100, tick == 41 ? 1 : 10000000, false);
	cr_assert_eq(history_finest_step(history, 41), 4);
	cr_expect_eq(writes_in(40, 43).requests, 30000001);
	cr_expect_eq(writes_in(40, 43).max_ns, 900000000);
	cr_expect_eq(writes_in(41, 41).requests, 0, "it was not merged");
	cr_expect_eq(writes_in(44, 3000).max_ns, 100000);
	cr_expect_eq(writes_in(2990, 2990).requests, 10000000);
	for (int tick = 3001; tick <= 5000; tick++)
		add_tick(100, 1, false);
	cr_expect_eq(writes_in(0, 800).requests, 0);
}

Test(latency_history, the_oldest_ticks_go_to_keep_a_limit)
{
	start_history(30000);
	for (int tick = 1; tick <= 1024; tick++)
		add_tick(100, 1, false);

	uint64_t held = writes_in(0, 1024).requests;

	cr_expect(held > 400 && held < 600, "%d are held", (int)held);
	cr_expect_eq(writes_in(1025 - (int64_t)held, 1024).requests, held, "not the newest");
}

Test(latency_history, another_drive_of_the_same_name_starts_anew)
{
	start_history(SIZE_MAX);
	add_tick(5000, 7, true);
	add_tick(100, 2, true);
	cr_expect_eq(writes_in(0, 2).requests, 2);
}

static void read_column(const void *columns, int column, struct latencies *sum)
{
	latencies_merge(sum, (const struct latencies *)columns + column);
}

Test(heat_map, shares_are_told_apart_in_ascii_on_a_log_axis)
{
	static const wchar_t *const wanted[] = { L"            ", L" 1 s    .   ", L"          : ",
						 L"          *#", L" 200 us # # " };
	static struct latencies columns[11], all;
	struct canvas canvas = { 0 };
	struct graph graph = { .canvas = &canvas,
			       .format = format_latency,
			       .axis = &(struct axis){ .tops = { 0 } },
			       .plot = { 1, 0, 11, 5 } };

	cr_assert_not_null(setlocale(LC_CTYPE, "C.UTF-8"));
	text_set_ascii(true);
	add(&columns[7], 300, 1000000);
	add(&columns[7], 840000, 1);
	add(&columns[9], 300, 75);
	add(&columns[9], 3000, 20);
	add(&columns[9], 30000, 5);
	add(&columns[10], 2000, 1);
	for (int x = 0; x < 11; x++)
		latencies_merge(&all, &columns[x]);
	canvas_reset(&canvas, 12, 5);
	heat_map_draw(&graph, &all, read_column, columns);
	for (int y = 0; y < canvas.height; y++) {
		wchar_t row[13] = L"";

		for (int x = 0; x < canvas.width; x++)
			row[x] = glyph_in_set(canvas_cell(&canvas, x, y)->glyph, GLYPHS_ASCII);
		cr_expect(wcscmp(row, wanted[y]) == 0, "row %d is '%ls'", y, row);
	}
	canvas_release(&canvas);
}
