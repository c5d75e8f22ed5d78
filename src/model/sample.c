#include "ssdtop/model/sample.h"

#include "ssdtop/base/named_array.h"
#include "ssdtop/base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

/* The `stat` file: see the kernel's Documentation/block/stat.rst. */

#define KERNEL_SECTOR_BYTES 512 /* also on drives with 4096-byte sectors */
#define COUNTER_WRAP (UINT64_C(1) << 32)
#define MAX_STEP_BACK_MS 60000

enum stat_field {
	FIELD_READ = 0, /* each group: requests, merges, sectors, milliseconds */
	FIELD_WRITE = 4,
	FIELD_IN_FLIGHT = 8,
	FIELD_BUSY_MS = 9,
	FIELD_QUEUE_MS = 10,
	FIELD_DISCARD = 11,
	FIELD_FLUSHES = 15,
	FIELD_FLUSH_MS = 16,
	FIELD_COUNT,
};

const struct device_sample *sample_device(const struct sample *sample, const char *name)
{
	return NAMED_FIND(sample->devices, sample->device_count, name, 0);
}

double thermal_limit_celsius(const struct thermal_sample *thermal)
{
	return fmin(thermal->warning_celsius, thermal->critical_celsius);
}

double filesystem_used_percent(const struct filesystem_space *filesystem)
{
	return 100 * filesystem->used_bytes /
	       (filesystem->used_bytes + filesystem->available_bytes);
}

struct sample sample_unknown(struct device_sample *devices)
{
	return (struct sample){ .time_s = NAN,
				.unix_time_s = NAN,
				.interval_s = NAN,
				.devices = devices,
				.total_read_bytes_per_s = NAN,
				.total_write_bytes_per_s = NAN,
				.system = { NAN, NAN, NAN, NAN, NAN, NAN } };
}

struct device_sample device_sample_unknown(const char *name, enum counter_state state)
{
	struct device_sample device = {
		.state = state,
		.thermal = { .celsius = NAN,
			     .warning_celsius = NAN,
			     .critical_celsius = NAN,
			     .age_s = NAN,
			     .status = HEALTH_UNSUPPORTED },
		.smart = { .age_s = NAN, .status = HEALTH_UNSUPPORTED },
		.space = { NAN, NAN, NAN },
	};

	text_copy(device.name, sizeof(device.name), name);
	for (int metric = 0; metric < METRIC_COUNT; metric++)
		device.values[metric] = NAN;
	return device;
}

static void add_known(double *total, double value)
{
	if (!isnan(value))
		*total = isnan(*total) ? value : *total + value;
}

void sample_add_to_total(struct sample *sample, const struct device_sample *drive)
{
	add_known(&sample->total_read_bytes_per_s, drive->values[METRIC_READ_BYTES_PER_S]);
	add_known(&sample->total_write_bytes_per_s, drive->values[METRIC_WRITE_BYTES_PER_S]);
}

static struct request_counts from_group(const uint64_t *group)
{
	return (struct request_counts){ group[0], group[2] * KERNEL_SECTOR_BYTES, group[3] };
}

bool io_counts_parse(const char *text, struct io_counts *counts)
{
	uint64_t fields[FIELD_COUNT] = { 0 };
	size_t found = 0;

	for (char *end; found < FIELD_COUNT; text = end) {
		while (*text == ' ' || *text == '\t')
			text++;
		if (!isdigit((unsigned char)*text))
			break;
		fields[found++] = strtoull(text, &end, 10);
	}
	*counts = (struct io_counts){
		.read = from_group(&fields[FIELD_READ]),
		.write = from_group(&fields[FIELD_WRITE]),
		.discard = from_group(&fields[FIELD_DISCARD]),
		.flush = { .requests = fields[FIELD_FLUSHES], .time_ms = fields[FIELD_FLUSH_MS] },
		.busy_ms = fields[FIELD_BUSY_MS],
		.queue_ms = fields[FIELD_QUEUE_MS],
		.in_flight = fields[FIELD_IN_FLIGHT],
	};
	return found > FIELD_QUEUE_MS;
}

/* Times are truncated to 32 bits on every kernel. A small step back is not 49 days forward. */
static uint64_t subtract_time(uint64_t now_ms, uint64_t before_ms)
{
	uint64_t change_ms = (now_ms - before_ms) % COUNTER_WRAP;

	return change_ms > COUNTER_WRAP - MAX_STEP_BACK_MS ? 0 : change_ms;
}

/* Counts wrap on 32-bit kernels only, and then from near the top to near the bottom. */
static bool subtract_count(uint64_t now, uint64_t before, uint64_t wrap, uint64_t *change)
{
	*change = now >= before ? now - before : now + wrap - before;
	return now >= before || (before < wrap && *change < wrap / 4);
}

static bool subtract_requests(const struct request_counts *now, const struct request_counts *before,
			      struct request_counts *change)
{
	change->time_ms = subtract_time(now->time_ms, before->time_ms);
	return subtract_count(now->requests, before->requests, COUNTER_WRAP, &change->requests) &&
	       subtract_count(now->bytes, before->bytes, COUNTER_WRAP * KERNEL_SECTOR_BYTES,
			      &change->bytes) &&
	       (now->bytes >= before->bytes || change->requests > 0);
}

bool io_counts_subtract(const struct io_counts *now, const struct io_counts *before,
			struct io_counts *change)
{
	change->busy_ms = subtract_time(now->busy_ms, before->busy_ms);
	change->queue_ms = subtract_time(now->queue_ms, before->queue_ms);
	change->in_flight = now->in_flight;
	return subtract_requests(&now->read, &before->read, &change->read) &&
	       subtract_requests(&now->write, &before->write, &change->write) &&
	       subtract_requests(&now->discard, &before->discard, &change->discard) &&
	       subtract_requests(&now->flush, &before->flush, &change->flush);
}

static void add_requests(struct request_counts *sum, const struct request_counts *more)
{
	sum->requests += more->requests;
	sum->bytes += more->bytes;
	sum->time_ms += more->time_ms;
}

void io_counts_add(struct io_counts *sum, const struct io_counts *more)
{
	add_requests(&sum->read, &more->read);
	add_requests(&sum->write, &more->write);
	add_requests(&sum->discard, &more->discard);
	add_requests(&sum->flush, &more->flush);
	sum->busy_ms += more->busy_ms;
	sum->queue_ms += more->queue_ms;
	sum->in_flight += more->in_flight;
}

int process_compare_busiest(const void *a, const void *b)
{
	const struct process_sample *first = a, *second = b;
	double difference = process_bytes_per_s(first) - process_bytes_per_s(second);

	return difference > 0 ? -1 : difference < 0 ? 1 : first->pid - second->pid;
}
