/* Traffic is made in integers, so that no figure depends on the maths library. */
#include "workstation.h"

#include "ssdtop/base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define TICKS_PER_S 4
/* The program is stopped between these two ticks. */
#define STOPPED_TICK 400
#define RESUMED_TICK 412
#define COPY_TICK 800
#define THERMAL_TICKS 20
#define SMART_TICKS 240

enum device { NVME0, NVME1, SDA, SDB, MD0, DEVICE_COUNT };

static const char *const device_names[] = { "nvme0n1", "nvme1n1", "sda", "sdb", "md0" };

/* The figures are per tick, at full load. */
static const struct job {
	const char *name, *user;
	int pid, from_tick, until_tick;
	enum device device;
	enum request_kind kind;
	uint64_t requests, request_bytes, latency_us;
	bool is_bursty;
} jobs[] = {
	{ "firefox", "ada", 2301, 1, 999, NVME0, REQUEST_READ, 900, 16 * KIB, 110, true },
	{ "postgres", "postgres", 812, 1, 999, NVME0, REQUEST_WRITE, 240, 8 * KIB, 60, true },
	{ "game", "ada", 4410, 120, 700, NVME1, REQUEST_READ, 1500, 128 * KIB, 240, true },
	{ "rsync", "root", 3977, 60, 340, MD0, REQUEST_WRITE, 200, 512 * KIB, 5200, false },
	{ "mpv", "ada", 5120, 500, 999, MD0, REQUEST_READ, 12, 128 * KIB, 700, false },
	{ "cp", "ada", 6001, COPY_TICK, 999, NVME0, REQUEST_READ, 700, 512 * KIB, 420, false },
	{ "cp", "ada", 6001, COPY_TICK, 999, NVME1, REQUEST_WRITE, 700, 512 * KIB, 2800, false },
};

/* Each is ongoing from `from_tick`, and has ended at `until_tick`. */
static const struct incident {
	enum event_kind kind;
	enum event_cause cause;
	enum device device;
	int from_tick, until_tick;
	uint64_t slowdown, discarded_gb;
	const char *text, *evidence;
} incidents[] = {
	{ EVENT_TRIM, CAUSE_NONE, NVME1, 240, 248, 0, 32, "nvme1n1 trimmed 32 GB", "" },
	{ EVENT_SPIKE, CAUSE_TRIM, NVME1, 242, 282, 9, 32,
	  "nvme1n1 was 9 times slower for 10 s, after a TRIM of 32 GB",
	  "32 GB were discarded 0.5 s before" },
	{ EVENT_STALL, CAUSE_NONE, SDB, 600, 602, 0, 0, "sdb stalled 500 ms", "" },
	{ EVENT_THROTTLE, CAUSE_HEAT, NVME1, 880, 890, 2, 0, "nvme1n1 throttled at 71 °C",
	  "Its limit is 70 °C" },
	{ EVENT_TRIM, CAUSE_NONE, NVME0, 914, 916, 0, 6, "nvme0n1 trimmed 6 GB", "" },
	{ EVENT_STALL, CAUSE_TRIM, NVME0, 916, 921, 0, 6,
	  "nvme0n1 stalled 1.25 s, during a TRIM of 6 GB", "6 GB were discarded 0.5 s before" },
	{ EVENT_SPIKE, CAUSE_FLUSH, NVME0, 932, 938, 12, 0,
	  "nvme0n1 was 12 times slower for 1.5 s, during a flush", "48 flushes took 3 ms each" },
};

static const struct incident *incident_at(enum event_kind kind, enum device device, int tick)
{
	for (const struct incident *it = incidents; it < incidents + COUNT_OF(incidents); it++) {
		if (it->kind == kind && it->device == device && tick >= it->from_tick &&
		    tick < it->until_tick)
			return it;
	}
	return NULL;
}

/* A slow wave with noise on it. A bursty job all but rests for a third of the time. */
static uint64_t load_percent(const struct job *job, int tick)
{
	uint32_t noise = (uint32_t)(tick + job->pid) * 2654435761U >> 16;
	int phase = (tick + job->pid) % 120, wave = MIN(phase, 120 - phase);

	if (!job->is_bursty)
		return 80 + (uint64_t)wave / 6 + noise % 11;
	return tick / 5 % 3 ? 25 + (uint64_t)wave + noise % 16 : 1 + noise % 3;
}

static uint64_t requests_of(const struct job *job, int tick)
{
	if (tick < job->from_tick || tick >= job->until_tick ||
	    incident_at(EVENT_STALL, job->device, tick))
		return 0;
	return job->requests * load_percent(job, tick) / 100;
}

/* Rare requests are the slow ones, so a mean by request differs from a mean by time. */
static uint64_t latency_us_of(const struct job *job, enum device device, int tick)
{
	const struct incident *slow =
		incident_at(EVENT_SPIKE, device, tick) ?: incident_at(EVENT_THROTTLE, device, tick);
	uint64_t load = load_percent(job, tick);

	return job->latency_us * (load < 10 ? 800 : 50 + load) / 100 * (slow ? slow->slowdown : 1);
}

struct traffic {
	struct request_counts counts[REQUEST_KIND_COUNT];
	uint64_t time_us[REQUEST_KIND_COUNT];
	struct traced_requests traced;
};

static void add_traced(struct latencies *latencies, uint64_t requests, uint64_t latency_ns)
{
	if (!requests)
		return;
	latencies->requests += requests;
	latencies->buckets[latency_bucket(latency_ns)] += requests;
	latencies->max_ns = MAX(latencies->max_ns, latency_ns);
}

static void add_requests(struct traffic *traffic, enum request_kind kind, uint64_t requests,
			 uint64_t request_bytes, uint64_t latency_us)
{
	struct latencies *latencies = &traffic->traced.kinds[kind];
	uint64_t fast = requests / 3, slow = requests / 10, tail = requests / 80;

	traffic->time_us[kind] += requests * latency_us;
	traffic->counts[kind].requests += requests;
	traffic->counts[kind].bytes += requests * request_bytes;
	traffic->counts[kind].time_ms = traffic->time_us[kind] / 1000;
	add_traced(latencies, fast, latency_us * 400);
	add_traced(latencies, requests - fast - slow - tail, latency_us * 900);
	add_traced(latencies, slow, latency_us * 2400);
	add_traced(latencies, tail, latency_us * 11000);
}

static void add_traffic(struct traffic *traffic, enum device device, int tick)
{
	const struct incident *trim = incident_at(EVENT_TRIM, device, tick);
	const struct incident *spike = incident_at(EVENT_SPIKE, device, tick);
	const struct incident *stall = incident_at(EVENT_STALL, device, tick - 1);

	if (incident_at(EVENT_STALL, device, tick))
		return;
	for (const struct job *job = jobs; job < jobs + COUNT_OF(jobs); job++) {
		/* The mirror writes to both members, and reads from the second. */
		bool is_member = job->device == MD0 &&
				 (device == SDB || (device == SDA && job->kind == REQUEST_WRITE));

		if (job->device == device || is_member)
			add_requests(traffic, job->kind, requests_of(job, tick), job->request_bytes,
				     latency_us_of(job, device, tick));
	}
	if (trim)
		add_requests(traffic, REQUEST_DISCARD, 100,
			     trim->discarded_gb * 10000000 /
				     (uint64_t)(trim->until_tick - trim->from_tick),
			     1800);
	if (spike && spike->cause == CAUSE_FLUSH)
		add_requests(traffic, REQUEST_FLUSH, 8, 0, 3000);
	if (stall)
		add_requests(traffic, REQUEST_READ, 4, 16 * KIB,
			     (uint64_t)(tick - stall->from_tick) * 1000000 / TICKS_PER_S);
}

static void set_figures(struct device_sample *device, const struct traffic *traffic,
			double interval_s)
{
	const struct request_counts *counts = traffic->counts;
	uint64_t queue_us = 0;

	for (int kind = 0; kind < REQUEST_KIND_COUNT; kind++) {
		queue_us += traffic->time_us[kind];
		if (kind <= REQUEST_DISCARD)
			device->values[METRIC_READ_BYTES_PER_S + kind] =
				(double)counts[kind].bytes / interval_s;
		if (kind > REQUEST_WRITE)
			continue;
		device->values[METRIC_READ_IOPS + kind] =
			(double)counts[kind].requests / interval_s;
		if (counts[kind].requests)
			device->values[METRIC_READ_LATENCY_US + kind] =
				(double)traffic->time_us[kind] / (double)counts[kind].requests;
	}
	device->values[METRIC_QUEUE_DEPTH] = (double)queue_us / 1e6 / interval_s;
	device->values[METRIC_BUSY_PERCENT] = 100 * fmin(device->values[METRIC_QUEUE_DEPTH], 1);
	device->counts = (struct io_counts){
		.read = counts[REQUEST_READ],
		.write = counts[REQUEST_WRITE],
		.discard = counts[REQUEST_DISCARD],
		.flush = counts[REQUEST_FLUSH],
		.busy_ms = MIN(queue_us / 1000, (uint64_t)(interval_s * 1000)),
		.queue_ms = queue_us / 1000,
	};
	for (int i = 0; i < 1000; i++)
		io_counts_add(&device->since_boot, &device->counts);
}

/* The mirror's members hold no filesystem of their own. */
static struct space_sample space_of(enum device device)
{
	switch (device) {
	case NVME0:
		return (struct space_sample){ 412e9, 934e9, 58 };
	case NVME1:
		return (struct space_sample){ 1570e9, 1870e9, 84 };
	case MD0:
		return (struct space_sample){ 215e9, 934e9, 23 };
	default:
		return (struct space_sample){ NAN, NAN, NAN };
	}
}

static struct thermal_sample thermal_at(enum device device, int tick)
{
	int read_tick = tick - tick % THERMAL_TICKS;
	int celsius = 34 + (device <= NVME1 ? 9 : 0) + (int)device + read_tick / 100 % 4;

	if (device == NVME1 && read_tick > COPY_TICK)
		celsius = 71 - abs(read_tick - 880) / (read_tick < 880 ? 4 : 10);
	return (struct thermal_sample){
		.celsius = celsius,
		.warning_celsius = 70,
		.critical_celsius = device <= NVME1 ? 85 : NAN,
		.age_s = (tick - read_tick) * RIG_INTERVAL_S,
		.is_throttling = incident_at(EVENT_THROTTLE, device, tick),
	};
}

static struct smart_sample smart_at(struct arena *arena, enum device device, int tick)
{
	struct smart *smart = arena_alloc(arena, sizeof(*smart));
	double *values = smart->values;
	int reading = tick / SMART_TICKS;

	*smart = smart_unknown();
	values[SMART_LIFE_USED_PERCENT] = 3 + 4 * device;
	values[SMART_WRITTEN_BYTES] = 41e12 + 17e12 * device + 2e9 * reading;
	values[SMART_UNSAFE_SHUTDOWNS] = 41 - 9 * device;
	values[SMART_POWER_ON_HOURS] = 8200 + 3100 * device;
	values[SMART_POWER_CYCLES] = 930 + 210 * device;
	if (device <= NVME1) {
		values[SMART_SPARE_PERCENT] = 100;
		values[SMART_MIN_SPARE_PERCENT] = 10;
		values[SMART_MEDIA_ERRORS] = 0;
		values[SMART_THROTTLED_S] = 340 * device;
		values[SMART_OVERHEATED_S] = 120 * device;
	} else {
		values[SMART_REALLOCATED_SECTORS] = device == SDB ? 24 : 0;
		values[SMART_PENDING_SECTORS] = 0;
		values[SMART_CRC_ERRORS] = device == SDB ? 7 : 0;
	}
	return (struct smart_sample){ smart, tick % SMART_TICKS * RIG_INTERVAL_S, HEALTH_OK };
}

static struct device_sample device_at(struct arena *arena, enum device index, int tick,
				      double interval_s)
{
	struct device_sample device = device_sample_unknown(device_names[index], COUNTERS_OK);
	struct traffic *traffic = arena_alloc(arena, sizeof(*traffic));

	add_traffic(traffic, index, tick);
	set_figures(&device, traffic, interval_s);
	device.first = tick == 1;
	if (index == MD0)
		return device;
	device.traced = &traffic->traced;
	device.thermal = thermal_at(index, tick);
	device.space = space_of(index);
	device.smart = smart_at(arena, index, tick);
	return device;
}

static struct process_list processes_at(struct arena *arena, int tick, double interval_s)
{
	struct process_sample *items = arena_alloc(arena, COUNT_OF(jobs) * sizeof(*items));
	size_t count = 0;

	for (const struct job *job = jobs; job < jobs + COUNT_OF(jobs); job++) {
		double bytes = (double)(requests_of(job, tick) * job->request_bytes);
		bool is_known = count && items[count - 1].pid == job->pid;

		if (!bytes)
			continue;

		struct process_sample *process = is_known ? &items[count - 1] : &items[count++];

		process->pid = job->pid;
		process->start_ticks = 100 * (uint64_t)job->pid;
		*(job->kind == REQUEST_READ ? &process->read_bytes_per_s
					    : &process->write_bytes_per_s) = bytes / interval_s;
		text_copy(process->name, sizeof(process->name), job->name);
		text_copy(process->user, sizeof(process->user), job->user);
		text_copy(process->device, sizeof(process->device),
			  is_known ? "" : device_names[job->device]);
	}
	qsort(items, count, sizeof(*items), process_compare_busiest);
	return (struct process_list){ items, count, false };
}

/* The copy's file takes two minutes. The game maps its own, so there is no position. */
static struct transfer_list transfers_at(struct arena *arena, int tick)
{
	struct transfer *transfer = arena_alloc(arena, sizeof(*transfer));
	int done_ticks = tick - COPY_TICK, all_ticks = 120 * TICKS_PER_S;
	int done_percent = 100 * done_ticks / all_ticks;

	*transfer = (struct transfer){ .pid = 4410,
				       .source = "nvme1n1",
				       .done_percent = NAN,
				       .left_s = NAN,
				       .cpu_percent = NAN,
				       .file_bytes = NAN };
	if (done_ticks < 0)
		return (struct transfer_list){ transfer, tick >= 120 && tick < 700 };
	transfer->pid = 6001;
	strcpy(transfer->source, "nvme0n1");
	strcpy(transfer->target, "nvme1n1");
	strcpy(transfer->file, "pakchunk0-WindowsNoEditor.pak");
	transfer->done_percent = done_percent;
	transfer->left_s = (all_ticks - done_ticks) * RIG_INTERVAL_S;
	return (struct transfer_list){ transfer, 1 };
}

static struct event event_of(struct arena *arena, const struct incident *incident, int tick)
{
	int ticks = MIN(tick + 1, incident->until_tick) - incident->from_tick;
	double started_s = (incident->from_tick - 1) * RIG_INTERVAL_S;
	double duration_ms = ticks * RIG_INTERVAL_S * 1000;
	struct process_list busiest = processes_at(arena, incident->from_tick - 1, RIG_INTERVAL_S);
	struct event event = {
		.id = (uint64_t)(incident - incidents) + 1,
		.kind = incident->kind,
		.started_s = started_s,
		.started_unix_s = RIG_START_UNIX_S + started_s,
		.duration_ms = duration_ms,
		.longest_pause_ms = incident->kind == EVENT_STALL ? duration_ms : NAN,
		.begins_to_last = ticks == TICKS_PER_S && tick < incident->until_tick,
		.cause = incident->cause,
		.slowdown = incident->slowdown ? (double)incident->slowdown : NAN,
		.discarded_bytes =
			incident->discarded_gb ? 1e9 * (double)incident->discarded_gb : NAN,
	};

	text_copy(event.device, sizeof(event.device), device_names[incident->device]);
	text_copy(event.text, sizeof(event.text), incident->text);
	text_copy(event.evidence, sizeof(event.evidence), incident->evidence);
	while (event.process_count < MIN(busiest.count, 2)) {
		event.processes[event.process_count] = busiest.items[event.process_count];
		event.process_count++;
	}
	return event;
}

static struct event_list events_at(struct arena *arena, int tick, bool ended)
{
	struct event *items = arena_alloc(arena, COUNT_OF(incidents) * sizeof(*items));
	size_t count = 0;

	for (const struct incident *it = incidents; it < incidents + COUNT_OF(incidents); it++) {
		if (ended ? tick == it->until_tick : tick >= it->from_tick && tick < it->until_tick)
			items[count++] = event_of(arena, it, tick);
	}
	return (struct event_list){ items, count };
}

static struct system_sample system_at(const struct sample *sample, int tick)
{
	bool is_copying = tick >= COPY_TICK;

	return (struct system_sample){
		.dirty_bytes = is_copying ? MIN(4e7 * (tick - COPY_TICK + 1), 2.4e9) : 3e6,
		.writeback_bytes = is_copying ? 1.6e8 : 0,
		.some_waiting_percent = is_copying ? 38 + tick % 7 : 1.5,
		.all_waiting_percent = is_copying ? 21 + tick % 5 : 0,
		.dirtied_bytes_per_s = sample->total_write_bytes_per_s,
		.dirty_limit_bytes = 3.2e9,
	};
}

struct sample *workstation_sample_at(struct screen_rig *rig, int tick)
{
	if (tick > STOPPED_TICK && tick < RESUMED_TICK)
		return NULL;

	struct arena *arena = rig->arena;
	struct sample *sample = arena_alloc(arena, sizeof(*sample));

	*sample = sample_unknown(arena_alloc(arena, DEVICE_COUNT * sizeof(*sample->devices)));
	sample->time_s = tick * RIG_INTERVAL_S;
	sample->unix_time_s = RIG_START_UNIX_S + sample->time_s;
	if (tick == RESUMED_TICK)
		sample->unwatched_s = (RESUMED_TICK - STOPPED_TICK - 1) * RIG_INTERVAL_S;
	sample->interval_s = RIG_INTERVAL_S + sample->unwatched_s;
	sample->device_count = DEVICE_COUNT;
	for (enum device i = 0; i < DEVICE_COUNT; i++) {
		sample->devices[i] = device_at(arena, i, tick, sample->interval_s);
		if (i != MD0)
			sample_add_to_total(sample, &sample->devices[i]);
	}
	sample->system = system_at(sample, tick);
	sample->tracing.state = TRACING_ON;
	sample->processes = processes_at(arena, tick, sample->interval_s);
	sample->transfers = transfers_at(arena, tick);
	sample->ended = events_at(arena, tick, true);
	sample->ongoing = events_at(arena, tick, false);
	return sample;
}

struct sample *workstation_untraced_sample_at(struct screen_rig *rig, int tick)
{
	struct sample *sample = workstation_sample_at(rig, tick);

	if (!sample)
		return NULL;
	sample->tracing.state = TRACING_OFF;
	for (size_t i = 0; i < sample->device_count; i++)
		sample->devices[i].traced = NULL;
	return sample;
}
