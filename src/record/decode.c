/* Turns a recording's line into a full sample, by restoring what the encoder left out. */
#include "internal.h"

#include "ssdtop/base/memory.h"
#include "ssdtop/base/named_array.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void forget_readings(struct known_device *known)
{
	struct device_sample blank = device_sample_unknown(NULL, COUNTERS_OK);

	known->thermal = blank.thermal;
	known->smart = blank.smart;
	known->space = blank.space;
	known->has_smart_values = false;
}

/* NULL if there are too many. */
static struct known_device *find_or_add_device(struct decoder *decoder, const char *name,
					       size_t hint)
{
	struct known_device *known = NAMED_FIND(decoder->known, decoder->known_count, name, hint);

	if (known || decoder->known_count == MAX_DEVICES)
		return known;
	known = NAMED_APPEND(decoder->known, decoder->known_count, name);
	forget_readings(known);
	return known;
}

static void match_devices(struct decoder *decoder, struct json_reader *json)
{
	const struct sample *sample = &decoder->line.sample;
	size_t *indexes =
		arena_alloc(decoder->buffers.arena, sample->device_count * sizeof(*indexes));

	decoder->known_indexes = indexes;
	for (size_t i = 0; i < sample->device_count; i++) {
		const char *name = sample->devices[i].name;
		struct known_device *known =
			find_or_add_device(decoder, name, i ? indexes[i - 1] + 1 : 0);

		if (!known || !*name || known->line_number == decoder->line_number) {
			json->key = known ? "name" : "devices";
			json_reader_fail(json, known ? JSON_OUT_OF_RANGE : JSON_TOO_MANY);
			return;
		}
		known->line_number = decoder->line_number;
		indexes[i] = (size_t)(known - decoder->known);
	}
}

void decode_line(struct decoder *decoder, struct json_reader *json)
{
	decoder->line_number++;
	sample_line_read(json, &decoder->line, &decoder->buffers);
	if (json->error == JSON_WRONG_TYPE && !json->depth) /* the line is no object */
		json->error = JSON_MALFORMED;
	if (!json->error)
		match_devices(decoder, json);
}

static void restore_readings(struct device_sample *device, struct known_device *known,
			     double time_s)
{
	if (device->first)
		forget_readings(known);
	if (device->thermal.status != HEALTH_UNCHANGED) {
		known->thermal = device->thermal;
		known->thermal.age_s -= time_s;
	}
	if (device->smart.status != HEALTH_UNCHANGED) {
		known->smart = device->smart;
		known->smart.age_s -= time_s;
		if (device->smart.latest)
			known->smart_values = *device->smart.latest;
		known->has_smart_values = device->smart.latest;
	}
	if (device->space.total_bytes != SPACE_UNCHANGED)
		known->space = device->space;
	device->space = known->space;
	device->thermal = known->thermal;
	device->thermal.age_s += time_s;
	device->smart = known->smart;
	device->smart.age_s += time_s;
	device->smart.latest = known->has_smart_values ? &known->smart_values : NULL;
}

static uint64_t to_count(double value)
{
	return value > 0 && value < 1e18 ? (uint64_t)(value + 0.5) : 0;
}

static struct request_counts counts_of(double iops, double bytes_per_s, double latency_us,
				       double interval_s)
{
	return (struct request_counts){ to_count(iops * interval_s),
					to_count(bytes_per_s * interval_s),
					to_count(iops * interval_s * latency_us / 1000) };
}

static void rebuild_counts(struct device_sample *device, double interval_s)
{
	const double *values = device->values;

	device->counts.read = counts_of(values[METRIC_READ_IOPS], values[METRIC_READ_BYTES_PER_S],
					values[METRIC_READ_LATENCY_US], interval_s);
	device->counts.write =
		counts_of(values[METRIC_WRITE_IOPS], values[METRIC_WRITE_BYTES_PER_S],
			  values[METRIC_WRITE_LATENCY_US], interval_s);
	device->counts.discard.bytes = to_count(values[METRIC_DISCARD_BYTES_PER_S] * interval_s);
	device->counts.busy_ms = to_count(values[METRIC_BUSY_PERCENT] / 100 * interval_s * 1000);
	device->counts.queue_ms = to_count(values[METRIC_QUEUE_DEPTH] * interval_s * 1000);
}

/* Drops events that this version cannot show, such as a newer kind. One without a wall-clock time
 * gets it from the sample. */
static void complete_events(struct event_list *list, const struct sample *sample)
{
	struct event *events = (struct event *)list->items; /* in the decoder's arena */
	size_t kept = 0;

	for (size_t i = 0; i < list->count; i++) {
		struct event event = events[i];

		if (!event.id || event.kind == EVENT_KIND_COUNT || isnan(event.started_s))
			continue;
		if (isnan(event.started_unix_s))
			event.started_unix_s =
				fmax(sample->unix_time_s - sample->time_s + event.started_s, 0);
		events[kept++] = event;
	}
	list->count = kept;
}

void decode_complete(struct decoder *decoder)
{
	struct sample *sample = &decoder->line.sample;

	complete_events(&sample->ended, sample);
	complete_events(&sample->ongoing, sample);
	for (size_t i = 0; i < sample->device_count; i++) {
		struct device_sample *device = &sample->devices[i];

		restore_readings(device, &decoder->known[decoder->known_indexes[i]],
				 sample->time_s);
		rebuild_counts(device, sample->interval_s);
		if (device->traced)
			sample->tracing.state = TRACING_ON;
	}
}

struct decoder decoder_copy(const struct decoder *decoder)
{
	struct decoder copy = { .known = xcalloc(decoder->known_count + 1, sizeof(*copy.known)),
				.known_count = decoder->known_count,
				.line_number = decoder->line_number };

	if (copy.known_count)
		memcpy(copy.known, decoder->known, copy.known_count * sizeof(*copy.known));
	return copy;
}

void decoder_release(struct decoder *decoder)
{
	sample_buffers_release(&decoder->buffers);
	free(decoder->known);
}
