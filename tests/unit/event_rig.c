#include "event_rig.h"

#include "ssdtop/base/text.h"

#define JIFFY_MS 4

struct rig rig;
static const char *names[] = { "a", "b", "md0" };

double rig_random(void)
{
	rig.seed = rig.seed * 6364136223846793005U + 1442695040888963407U;
	return (double)(rig.seed >> 40) / (1 << 24);
}

struct rig_tree *rig_edit(void)
{
	struct rig_tree *tree = &rig.trees[rig.tree == rig.trees];

	*tree = *rig.tree;
	tree->node_list[0] = &tree->chipset;
	tree->array_list[0] = &tree->array;
	tree->array.members = tree->members;
	tree->machine.nodes = tree->node_list;
	tree->machine.drives = tree->drive_list;
	tree->machine.arrays = tree->array_list;
	for (size_t i = 0; i < RIG_DRIVES; i++) {
		tree->members[i].drive = tree->drive_list[i] = &tree->drives[i];
		tree->drives[i].parent = &tree->chipset;
	}
	return rig.tree = tree;
}

static void set_policies(void)
{
	for (size_t i = 0; i <= RIG_DRIVES; i++)
		rig.meters[i].pause_policy = pause_policy_of(
			i < RIG_DRIVES ? &rig.tree->drives[i] : NULL, rig.interval_s);
}

void rig_follow(void)
{
	set_policies();
	detector_set_machine(rig.detector, &rig.tree->machine);
}

void rig_start(double interval_s)
{
	const struct pcie_link link = { 3, 4, 3, 4, 3, 4, false, false };
	struct rig_tree *tree = rig.trees;

	rig_stop();
	memset(&rig, 0, sizeof(rig));
	rig.interval_s = interval_s;
	rig.system = (struct system_sample){ .dirty_bytes = NAN, .writeback_bytes = NAN };
	rig.sample.devices = rig.devices;
	rig.tree = tree;
	tree->machine = (struct machine){ .node_count = 1, .drive_count = 2, .array_count = 1 };
	tree->chipset = (struct node){ .id = "chipset",
				       .kind = NODE_CHIPSET,
				       .name = "B550",
				       .link = link,
				       .ceiling_bytes_per_s = pcie_bytes_per_s(3, 4) };
	tree->array = (struct array){ .name = "md0",
				      .state = ARRAY_HEALTHY,
				      .member_count = 2,
				      .drive_names = names,
				      .drive_count = 2 };
	for (size_t i = 0; i <= RIG_DRIVES; i++) {
		rig.drives[i] = (struct rig_drive){
			.request_s = 300e-6,
			.bytes_per_s = 500e6,
			.flush_s = 3e-3,
			.slowness = 1,
			.state = COUNTERS_OK,
			.thermal = device_sample_unknown("", COUNTERS_OK).thermal,
		};
		text_copy(rig.meters[i].name, DEVICE_NAME_SIZE, names[i]);
	}
	for (size_t i = 0; i < RIG_DRIVES; i++) {
		tree->drives[i] = (struct drive){ .name = names[i],
						  .id = names[i],
						  .transport = TRANSPORT_NVME,
						  .link = link,
						  .ceiling_bytes_per_s = pcie_bytes_per_s(3, 4) };
		tree->members[i].device = names[i];
		rig.meters[i].physical = true;
	}
	rig.detector = detector_new(&rig_edit()->machine);
	set_policies();
}

void rig_stop(void)
{
	detector_free(rig.detector);
	rig.detector = NULL;
}

static struct request_counts *counts_of(struct io_counts *counts, enum operation operation)
{
	return (struct request_counts *[]){ &counts->read, &counts->write, &counts->flush,
					    &counts->discard }[operation];
}

static void start_next(struct rig_drive *drive)
{
	const struct rig_job *job = &drive->queue[drive->head].was;
	double service_s = job->operation == FLUSHES
				   ? drive->flush_s
				   : drive->request_s + (double)job->bytes / drive->bytes_per_s;

	drive->done_s = drive->now_s + service_s * drive->slowness * (0.7 + 0.6 * rig_random());
}

/* Gives the time at which a resting job goes on. */
static double send_requests(struct rig_drive *drive)
{
	double next_s = INFINITY;

	for (int i = 0; i < RIG_JOBS; i++) {
		const struct rig_job *job = &drive->jobs[i];

		if (job->rest_s && drive->in_flight[i])
			continue;
		if (drive->resume_s[i] > drive->now_s) {
			next_s = fmin(next_s, drive->resume_s[i]);
			continue;
		}
		for (; drive->in_flight[i] < job->depth; drive->in_flight[i]++) {
			size_t at = (drive->head + drive->waiting) % RIG_QUEUE;

			drive->queue[at].job = i;
			drive->queue[at].was = *job;
			drive->queue[at].sent_s = drive->now_s;
			if (drive->charges_starts &&
			    floor(drive->now_s * 1000 / JIFFY_MS) != drive->start_jiffy) {
				drive->start_jiffy = floor(drive->now_s * 1000 / JIFFY_MS);
				drive->busy_s += JIFFY_MS / 1000.0;
			}
			if (!drive->waiting++)
				start_next(drive);
		}
	}
	return next_s;
}

static void finish_request(struct rig_drive *drive)
{
	const struct rig_job *job = &drive->queue[drive->head].was;
	struct request_counts *counts = counts_of(&drive->counts, job->operation);
	int index = drive->queue[drive->head].job;

	counts->requests++;
	counts->bytes += job->bytes;
	drive->times_s[job->operation] += drive->now_s - drive->queue[drive->head].sent_s;
	if (job->operation == READS)
		drive->longest_read_s = fmax(drive->longest_read_s,
					     drive->now_s - drive->queue[drive->head].sent_s);
	drive->in_flight[index]--;
	drive->resume_s[index] = drive->now_s + job->rest_s;
	drive->head = (drive->head + 1) % RIG_QUEUE;
	if (--drive->waiting)
		start_next(drive);
}

static void advance(struct rig_drive *drive, double until_s)
{
	while (drive->now_s < until_s) {
		double next_s = fmin(send_requests(drive), until_s);
		double done_s = fmax(drive->done_s, drive->frozen_until_s);

		if (drive->waiting) {
			next_s = fmin(next_s, done_s);
			drive->start_jiffy = floor(next_s * 1000 / JIFFY_MS);
			drive->busy_s += (floor(next_s * 1000 / JIFFY_MS) -
					  floor(drive->now_s * 1000 / JIFFY_MS)) *
					 JIFFY_MS / 1000;
		}
		drive->now_s = next_s;
		if (drive->waiting && done_s <= next_s)
			finish_request(drive);
	}
}

static void poll(struct rig_drive *drive, struct meter *meter)
{
	struct counter_poll poll = { .before_s = rig.now_s,
				     .after_s = rig.now_s,
				     .late_s = rig.now_s - rig.due_s };
	double all_s = 0;

	for (enum operation operation = 0; operation < OPERATION_COUNT; operation++) {
		counts_of(&drive->counts, operation)->time_ms =
			(uint64_t)(drive->times_s[operation] * 1000);
		all_s += drive->times_s[operation];
	}
	drive->counts.queue_ms = (uint64_t)(all_s * 1000);
	drive->counts.busy_ms = (uint64_t)round(drive->busy_s * 1000);
	drive->counts.in_flight = drive->waiting + drive->phantoms;
	if (drive->state == COUNTERS_OK)
		io_counts_subtract(&drive->counts, &drive->looked, &poll.change);
	drive->looked = drive->counts;
	meter_add(meter, drive->state, &poll);
}

static void keep_events(void)
{
	size_t open_count = 0;

	for (size_t i = 0; i < rig.sample.ended.count + rig.sample.ongoing.count; i++) {
		bool is_over = i < rig.sample.ended.count;
		const struct event *event =
			is_over ? &rig.sample.ended.items[i]
				: &rig.sample.ongoing.items[i - rig.sample.ended.count];

		if (event->id >= RIG_EVENTS || rig.has_ended[event->id] ||
		    !(event->duration_ms >= 0) ||
		    event->started_s + event->duration_ms / 1000 > rig.now_s + 1e-6)
			cr_assert_fail("at %g s: %s", rig.now_s, event->text);
		rig.is_open[event->id] = !is_over;
		rig.has_ended[event->id] = is_over;
		if (is_over)
			rig.ended[rig.ended_count++] = *event;
	}
	for (size_t id = 0; id < RIG_EVENTS; id++)
		open_count += rig.is_open[id];
	if (open_count != rig.sample.ongoing.count)
		cr_assert_fail("an event vanished at %g s", rig.now_s);
}

static void take_sample(void)
{
	double before_s = rig.now_s - rig.interval_s;

	meters_measure(rig.meters, RIG_DRIVES + 1, (struct timestamps){ before_s, before_s, 0 },
		       (struct timestamps){ rig.now_s, rig.now_s, 1e9 + rig.now_s }, &rig.sample);
	for (size_t i = 0; i <= RIG_DRIVES; i++)
		rig.devices[i].thermal = rig.drives[i].thermal;
	if (rig.tree->machine.drive_count < RIG_DRIVES)
		rig.devices[1] = rig.devices[RIG_DRIVES];
	rig.slowest_read_s = fmax(rig.slowest_read_s, rig.devices[0].slowest_read_us / 1e6);
	rig.visible_freeze_ms = fmax(rig.visible_freeze_ms, rig.devices[0].visible_freeze_ms);
	rig.sample.system = rig.system;
	rig.sample.processes = rig.processes;
	detector_update(rig.detector, &rig.sample);
	keep_events();
}

/* On the sampler's grid. */
static double next_poll_s(void)
{
	int polls = event_polls_per_interval(rig.interval_s);

	for (size_t i = 0; i < RIG_DRIVES; i++) {
		if (pause_needs_fast_polls(&rig.meters[i].pauses))
			polls = event_fast_polls_per_interval(rig.interval_s);
	}
	return (floor(rig.now_s / rig.interval_s * polls + 1e-6) + 1) * rig.interval_s / polls;
}

void rig_run(double seconds)
{
	for (double until_s = rig.now_s + seconds; rig.now_s < until_s;) {
		rig.due_s = rig.due_s ?: next_poll_s();

		double poll_s = fmax(rig.due_s, rig.stopped_until_s);

		rig.now_s = fmin(poll_s, until_s);
		for (size_t i = 0; i <= RIG_DRIVES; i++) {
			advance(&rig.drives[i], rig.now_s);
			if (rig.now_s == poll_s)
				poll(&rig.drives[i], &rig.meters[i]);
		}
		if (rig.now_s < poll_s)
			break;
		rig.due_s = 0;
		if (rig.now_s / rig.interval_s + 1e-6 >= (double)(rig.samples + 1)) {
			rig.samples = (uint64_t)(rig.now_s / rig.interval_s + 1e-6);
			take_sample();
		}
	}
}

void rig_freeze(struct rig_drive *drive, double seconds)
{
	drive->frozen_until_s = rig.now_s + seconds;
	rig_run(seconds);
}

void rig_slow(struct rig_drive *drive, double slowness, double seconds)
{
	drive->slowness = slowness;
	rig_run(seconds);
	drive->slowness = 1;
}

void rig_trim(struct rig_drive *drive, uint64_t bytes)
{
	drive->counts.discard.requests++;
	drive->counts.discard.bytes += bytes;
}

size_t rig_count(enum event_kind kind)
{
	size_t count = 0;

	for (size_t i = 0; i < rig.ended_count; i++)
		count += rig.ended[i].kind == kind;
	return count;
}

const struct event *rig_only(enum event_kind kind)
{
	const struct event *event = rig.ended;

	cr_assert_eq(rig_count(kind), 1, "%zu of kind %s; the first of all: %s", rig_count(kind),
		     event_kind_name(kind), event->text);
	while (event->kind != kind)
		event++;
	return event;
}

void rig_assert_calm(void)
{
	const struct event *event = rig.sample.ongoing.count ? rig.sample.ongoing.items : rig.ended;

	cr_assert_eq(rig.ended_count + rig.sample.ongoing.count, 0, "at %g s: %s. %s",
		     event->started_s, event->text, event->evidence);
}
