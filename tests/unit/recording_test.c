#include "ssdtop/codec/json_reader.h"

#include "ssdtop/base/text.h"
#include "ssdtop/base/units.h"
#include "ssdtop/history/history.h"
#include "ssdtop/record/recorder.h"
#include "ssdtop/record/recording.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#define SAMPLE_COUNT 6
#define RATE 1004321.0 /* rounding alone would always lose the same part of it */

/* Open in two ways at once: by a descriptor, and by a name for ssdtop. */
struct file {
	int fd;
	char path[64];
};

static struct smart smart;
static struct traced_requests traced;
static const double peaks[METRIC_COUNT] = { 5e9, 0, 0, 1, 0, 2, 0, 3 };
static const struct process_sample process = { 7, "ga\"me", "sda", 2e6, 1e3, .user = "alice" };

static struct device_sample device_at(int tick)
{
	struct device_sample device = device_sample_unknown("sda", COUNTERS_OK);

	device.values[METRIC_READ_BYTES_PER_S] = RATE;
	device.values[METRIC_WRITE_BYTES_PER_S] = 0;
	device.values[METRIC_READ_LATENCY_US] = 85.26;
	device.thermal = (struct thermal_sample){ 48.85, 80, NAN, .age_s = 3 + tick / 4.0 };
	device.smart = (struct smart_sample){ &smart, 9 + tick / 4.0, HEALTH_OK };
	if (tick >= 2 && tick < 5)
		device.space = (struct space_sample){ 25e9, 100e9, 40 };
	device.peaks = tick == 1 ? peaks : NULL;
	device.traced = tick == 2 ? &traced : NULL;
	return device;
}

static struct event event_at(int tick)
{
	return (struct event){ (uint64_t)tick,        EVENT_STALL,        "sda",
			       .started_s = 0.125,    .duration_ms = 840, .cause = CAUSE_TRIM,
			       .text = "sda stalled", .slowdown = NAN,    .processes = { process },
			       .process_count = 1 };
}

static void make_readings(void)
{
	smart = smart_unknown();
	smart.values[SMART_WRITTEN_BYTES] = 87654321098765;
	smart.alarms[ALARM_SPARE] = true;
	for (uint64_t ns = 50000; ns < 9000000; ns += ns / 9) {
		struct latencies *reads = &traced.kinds[REQUEST_READ];

		reads->buckets[latency_bucket(ns)] += 100000000 / ns;
		reads->requests += 100000000 / ns;
		reads->max_ns = ns;
	}
}

static struct file record(int sample_count)
{
	struct file file = { .path = "/tmp/ssdtop-recording-XXXXXX" };
	struct machine *machine = machine_new();

	make_readings();
	close(mkstemp(file.path));

	struct recorder *recorder = recorder_start(
		&(struct recorder_options){ { file.path, .overwrites = true }, .interval_s = 0.25 },
		machine, 1e9);

	for (int tick = 1; tick <= sample_count; tick++) {
		struct device_sample device = device_at(tick);
		struct sample sample = sample_unknown(&device);
		struct event event = event_at(tick);

		sample.time_s = tick / 4.0;
		sample.unix_time_s = 1e9 + sample.time_s;
		sample.interval_s = 0.25;
		sample.device_count = 1;
		sample.processes = (struct process_list){ &process, 1, true };
		sample.ended = (struct event_list){ &event, tick % 2 };
		cr_assert_eq(recorder_add(recorder, &sample, NULL), 0);
	}
	recorder_finish(recorder);
	cr_assert_eq(async_writer_wait(recorder_async_writer(recorder), -1, NULL), 0);
	recorder_free(recorder);
	machine_free(machine);
	file.fd = open(file.path, O_RDWR);
	unlink(file.path);
	snprintf(file.path, sizeof(file.path), "/proc/self/fd/%d", file.fd);
	return file;
}

static struct file in_memory(const char *bytes, size_t size)
{
	struct file file = { .fd = memfd_create("recording", 0) };

	cr_assert_eq(write(file.fd, bytes, size), (ssize_t)size);
	snprintf(file.path, sizeof(file.path), "/proc/self/fd/%d", file.fd);
	return file;
}

static size_t unpack(struct file file, char *text, unsigned capacity)
{
	gzFile packed = gzopen(file.path, "r");
	int size = gzread(packed, text, capacity);

	gzclose(packed);
	return size > 0 ? (size_t)size : 0;
}

static const struct sample *next(struct recording *recording)
{
	const struct sample *sample;

	cr_assert_geq(recording_next(recording, &sample, NULL), 0);
	return sample;
}

Test(recording, samples_come_back_with_the_readings_that_were_written_once)
{
	struct error err;
	struct recording *recording = recording_open(record(SAMPLE_COUNT).path, &err);
	const struct sample *sample = next(recording);

	cr_assert_eq(sample->devices[0].peaks[METRIC_READ_BYTES_PER_S], 5e9);
	cr_assert_str_eq(sample->ended.items[0].processes[0].name, "ga\"me");
	cr_assert(sample->ended.items[0].cause == CAUSE_TRIM &&
		  isnan(sample->ended.items[0].slowdown));
	cr_assert(sample->processes.others_hidden && !*sample->processes.items[0].user);

	const struct latencies *reads = &next(recording)->devices[0].traced->kinds[REQUEST_READ];

	cr_assert_eq(reads->requests, traced.kinds[REQUEST_READ].requests);
	for (int i = 0; i < PERCENTILE_COUNT; i++) {
		double us =
			latencies_percentile_us(&traced.kinds[REQUEST_READ], percentiles[i].share);

		cr_assert_float_eq(latencies_percentile_us(reads, percentiles[i].share), us,
				   us / 200);
	}

	struct recording *copy = recording_copy(recording);

	recording_close(recording);

	const struct device_sample *device = next(copy)->devices;

	cr_assert(!device->peaks && !device->traced && isnan(device->values[METRIC_READ_IOPS]));
	cr_assert_eq(device->values[METRIC_READ_LATENCY_US], 85.3);
	cr_assert(device->thermal.celsius == 48.85 && isnan(device->thermal.critical_celsius));
	cr_assert(device->thermal.age_s == 3.75 && device->smart.age_s == 9.75);
	cr_assert_eq(device->smart.latest->values[SMART_WRITTEN_BYTES], 87654321098765);
	cr_assert(device->smart.latest->alarms[ALARM_SPARE]);
	recording_close(copy);
}

Test(recording, used_space_holds_until_it_changes)
{
	struct error err;
	struct recording *recording = recording_open(record(SAMPLE_COUNT).path, &err);

	for (int tick = 1; tick <= SAMPLE_COUNT; tick++) {
		struct space_sample space = next(recording)->devices[0].space;

		if (tick >= 2 && tick < 5)
			cr_assert(space.used_bytes == 25e9 && space.total_bytes == 100e9 &&
				  space.fullest_percent == 40);
		else
			cr_assert(isnan(space.total_bytes) && isnan(space.fullest_percent));
	}
	recording_close(recording);
}

Test(recording, rounded_rates_add_up_to_the_bytes_moved)
{
	struct error err;
	struct recording *recording = recording_open(record(400).path, &err);
	double bytes = 0;

	for (const struct sample *sample; (sample = next(recording));)
		bytes += sample->devices[0].values[METRIC_READ_BYTES_PER_S] * sample->interval_s;
	cr_assert_float_eq(bytes, RATE * 100, RATE / 100);
	cr_assert_null(recording_error(recording));
	recording_close(recording);
}

/* zlib's own reader tells how many lines are whole. */
static void check_cut(struct file file)
{
	static char text[16 * KIB];
	size_t size = unpack(file, text, sizeof(text));
	int whole_lines = 0, count = 0;
	struct error err;
	struct recording *recording = recording_open(file.path, &err);

	for (size_t i = 0; i < size; i++)
		whole_lines += text[i] == '\n';
	if (!recording) {
		cr_assert(!whole_lines && strstr(err.text, "cut off"), "%s", err.text);
		return;
	}
	for (const struct sample *sample; (sample = next(recording));) {
		if (sample->ended.count != (size_t)++count % 2 ||
		    (sample->ended.count && sample->ended.items[0].id != (uint64_t)count))
			cr_assert_fail("sample %d has other events", count);
	}
	/* A line that lacks only its newline counts too. */
	cr_assert(count >= fmin(whole_lines - 1, SAMPLE_COUNT) && count <= whole_lines &&
		  text_equal(recording_error(recording), "it is cut off"));
	recording_close(recording);
}

Test(recording, cut_at_any_byte_it_opens_as_far_as_it_goes_and_says_so)
{
	static char text[16 * KIB];
	struct file packed = record(SAMPLE_COUNT);
	const struct file files[] = { packed,
				      in_memory(text, unpack(packed, text, sizeof(text)) - 1) };

	for (size_t i = 0; i < COUNT_OF(files); i++) {
		for (off_t size = lseek(files[i].fd, 0, SEEK_END); --size > 0;) {
			if (ftruncate(files[i].fd, size) == 0)
				check_cut(files[i]);
		}
	}
}

Test(recording, with_any_byte_changed_it_is_read_or_refused)
{
	static const char spoilers[] = "\"\\{}[],:-e9\n";
	static char text[16 * KIB];
	size_t size = unpack(record(2), text, sizeof(text)), refused = 0;

	for (size_t at = 0; at < size; at++) {
		struct file file = in_memory(text, size);
		struct error err;
		const struct sample *sample;
		int outcome = (int)pwrite(file.fd, &spoilers[at % sizeof(spoilers)], 1, (off_t)at);
		struct recording *recording = recording_open(file.path, &err);

		while (recording && outcome > 0)
			outcome = recording_next(recording, &sample, &err);
		refused += !recording || outcome < 0 || recording_error(recording);
		recording_close(recording);
		close(file.fd);
	}
	cr_assert(refused > size / 4 && refused < size);
}

Test(recording, the_parser_is_strict)
{
	static const char *const good[] = { "{}",
					    " [ 1 , -0.5e+3,\"\\u00e9\",null,{\"a\":[true]} ]\r" };
	static const char *const bad[] = { "",       "[1,]",  "{\"a\":1,}", "{a:1}",   "[01]",
					   "[1.]",   "[-]",   "[1e]",       "[nul]",   "\"\\x\"",
					   "\"\t\"", "[1 2]", "{} {}",      "\"\\u12", "[}" };

	for (size_t i = 0; i < COUNT_OF(good) + COUNT_OF(bad); i++) {
		const char *text = i < COUNT_OF(good) ? good[i] : bad[i - COUNT_OF(good)];
		struct json_reader json = json_reader_start(text, strlen(text));

		json_read_skip(&json);
		json_reader_finish(&json);
		cr_expect_eq(json.error, i < COUNT_OF(good) ? JSON_OK : JSON_MALFORMED, "%s", text);
	}
}

Test(recording, numbers_are_read_in_every_spelling)
{
	static const char *const texts[] = {
		"0.25", "1798188762.099",           "1.5E+9",
		"2e-3", "123456789012345678901234", "0.00000000000000000000001"
	};

	for (size_t i = 0; i < COUNT_OF(texts); i++) {
		struct json_reader json = json_reader_start(texts[i], strlen(texts[i]));
		double value = json_read_number(&json, 0, INFINITY);

		cr_expect_float_eq(value / strtod(texts[i], NULL), 1, 1e-14);
	}
}

Test(recording, a_history_keeps_the_peak_of_a_merged_sample)
{
	struct history *history = history_new(&(struct history_options){ .interval_s = 0.25 });
	struct device_sample device = device_at(1);
	struct sample sample = { 4, .interval_s = 4, .devices = &device, .device_count = 1 };
	struct history_point point;

	history_add(history, &sample);
	for (int64_t step = 1; step <= 16; step *= 4) {
		history_read(history, "sda", 8, step, &point, 1);
		cr_assert_float_eq(point.mean[METRIC_READ_BYTES_PER_S], RATE, 1);
		cr_assert_eq(point.peak[METRIC_READ_BYTES_PER_S], 5e9F);
	}
	history_free(history);
}
